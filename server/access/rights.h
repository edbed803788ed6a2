/* Who may do what. A name can change hands, and a reload can change who administers, so nothing is
 * remembered: ask at the moment of acting. Refusals are ERR_DENIED. Loop thread only. */
#pragma once

#include "server/catalog/catalog.h"
#include "server/users/credentials.h"

/* Whoever sent a request, and the graphs that they can name. */
struct caller {
    struct credentials *peer;
    struct account *account;
    struct catalog *catalog;
};

enum right { RIGHT_READ, RIGHT_CHANGE };

/* Root, the daemon's own user, and the members of admin-group. */
bool rights_administer(const struct caller *caller);
/* It is that user, or an administrator. */
bool rights_act_for(const struct caller *caller, const struct account *owner);

bool rights_allow(const struct caller *caller, enum right right, const struct version *version);

/* As catalog_find() and catalog_acquire(), for a caller that must have `right`. */
struct version *rights_find_graph(const struct caller *caller, enum right right, const char *name,
                                  struct error *err);
struct version *rights_acquire_graph(const struct caller *caller, enum right right,
                                     const char *name, struct error *err);

/* As catalog_accepts(), for a new graph of this caller's. */
bool rights_check_name(const struct caller *caller, const char *name, bool replace,
                       struct error *err);

/* Whether the daemon may open a path that this caller names. */
bool rights_check_path(const struct caller *caller, const char *parameter, struct error *err);
/* Whether the daemon has no right that the caller lacks. */
bool rights_cover_daemon(const struct caller *caller);
