#include "server/access/rights.h"

#include "protocol/spelling.h"
#include "runtime/fair_share.h"

#include <string.h>

enum { MAX_SEARCHED_BYTES = 16 * MAX_USER_GRAPHS }; /* Of names, for one suggestion. */

bool rights_cover_daemon(const struct caller *caller)
{
    return caller->peer->uid == 0 || caller->peer->is_daemon_user;
}

bool rights_administer(const struct caller *caller)
{
    uint64_t group = caller->account->settings->admin_group;
    return rights_cover_daemon(caller) ||
           (group != NO_GROUP && credentials_have_group(caller->peer, (gid_t)group));
}

bool rights_act_for(const struct caller *caller, const struct account *owner)
{
    return caller->account == owner || rights_administer(caller);
}

bool rights_allow(const struct caller *caller, enum right right, const struct version *version)
{
    return (right == RIGHT_READ && version->ownership.is_shared) ||
           rights_act_for(caller, version->ownership.owner);
}

/* Only a name that graph.list would show this caller. Those that sort nearest are tried first, and
 * among very many long ones the rest are not. */
static void suggest_graph(const struct caller *caller, const char *name, struct error *err)
{
    const struct catalog *catalog = caller->catalog;
    struct guess guess = guess_begin(name);
    size_t middle = catalog_position(catalog, name), searched = 0;
    for (size_t step = 0; step < 2 * catalog->count && searched < MAX_SEARCHED_BYTES; step++) {
        size_t at = step % 2 ? middle - 1 - step / 2 : middle + step / 2; /* May wrap below 0. */
        if (at >= catalog->count || !rights_allow(caller, RIGHT_READ, catalog->named[at]))
            continue;
        guess_consider(&guess, catalog->named[at]->name);
        searched += strlen(catalog->named[at]->name);
    }
    if (!guess.meant)
        return;
    error_set(err, ERR_NOT_FOUND, "there is no graph %s; did you mean %s?", quote_string(name).text,
              quote_string(guess.meant).text);
    error_name_missing(err, "graph", name, strlen(name));
}

struct version *rights_find_graph(const struct caller *caller, enum right right, const char *name,
                                  struct error *err)
{
    struct version *version = catalog_find(caller->catalog, name, err);
    if (!version)
        suggest_graph(caller, name, err);
    if (!version || rights_allow(caller, right, version))
        return version;
    error_set(err, ERR_DENIED, "the graph %s is another user's; %s", quote_string(name).text,
              right == RIGHT_READ ? "ask its owner to load it with shared=true"
                                  : "only its owner or an administrator may change it");
    return NULL;
}

struct version *rights_acquire_graph(const struct caller *caller, enum right right,
                                     const char *name, struct error *err)
{
    return rights_find_graph(caller, right, name, err) ? catalog_acquire(caller->catalog, name, err)
                                                       : NULL;
}

static bool check_name_quota(const struct caller *caller, struct error *err)
{
    size_t held = caller->account->graphs;
    return fair_share_left(held, MAX_GRAPHS - caller->catalog->count, MAX_GRAPHS) > 0 ||
           error_set(err, ERR_TOO_LARGE,
                     "you have %zu graphs, which is your share of the daemon's %d names; drop one",
                     held, MAX_GRAPHS);
}

bool rights_check_name(const struct caller *caller, const char *name, bool replace,
                       struct error *err)
{
    const struct version *old = catalog_find(caller->catalog, name, &(struct error){0});
    if (old && !rights_allow(caller, RIGHT_CHANGE, old))
        return error_set(err, replace ? ERR_DENIED : ERR_EXISTS,
                         "there is a graph %s already, and it is another user's; choose another "
                         "name",
                         quote_string(name).text);
    return (old || check_name_quota(caller, err)) &&
           catalog_accepts(caller->catalog, name, replace, err);
}

/* Root is refused too: the files would be opened with the rights of the daemon's user, and created
 * as theirs. */
bool rights_check_path(const struct caller *caller, const char *parameter, struct error *err)
{
    return caller->peer->is_daemon_user ||
           error_set(err, ERR_DENIED,
                     "a path in '%s' is for the daemon's own user only; pass a descriptor",
                     parameter);
}
