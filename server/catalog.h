/* Named graphs. Loop thread only; a job's threads may read the version that it holds. */
#pragma once

#include "graph/engine.h"
#include "graph/ids.h"
#include "graph/weights.h"
#include "protocol/methods.h"
#include "server/limits.h"
#include "server/loop/chores.h"

#include <jansson.h>
#include <sys/types.h>

/* A graph as one name had it at one time. It lives until its name and its last job let go. */
struct version {
    char *name;
    uint64_t number;
    uid_t owner;
    struct engine *engine;
    struct graph *graph;
    struct ids *ids;
    struct labels *labels;   /* NULL if it has none. */
    struct weights *weights; /* Likewise. */

    bool is_named; /* False once dropped or replaced. */
    size_t references;
    size_t running_jobs; /* Admitted to the engine, and so relying on its derived forms. */
    uint64_t last_used;
};

struct catalog {
    struct engine *engine;
    struct chores *chores;
    struct version *named[MAX_GRAPHS]; /* Sorted by name. */
    size_t count;
    uint64_t bytes; /* Of the named graphs, without their derived forms. */
    /* New names start above this, so a name's version only grows although it is forgotten. */
    uint64_t highest_dropped;
    uint64_t uses;
};

/* Borrowed; NULL with `err` set if there is no such name. */
struct version *catalog_find(const struct catalog *catalog, const char *name, struct error *err);

/* Whether catalog_publish() would succeed now. */
bool catalog_accepts(const struct catalog *catalog, const char *name, bool replace,
                     struct error *err);

/* Takes ownership of `graph` and all that follows it on success, and returns the version, borrowed.
 */
struct version *catalog_publish(struct catalog *catalog, const char *name, bool replace,
                                uid_t owner, struct graph *graph, struct ids *ids,
                                struct labels *labels, struct weights *weights, struct error *err);

/* `version` must be named. This never frees a graph that a job still holds. */
void catalog_drop(struct catalog *catalog, struct version *version);

/* As catalog_find(), but returns a reference to hand to catalog_release(). */
struct version *catalog_acquire(struct catalog *catalog, const char *name, struct error *err);
void catalog_release(struct catalog *catalog, struct version *version);

/* Starts to free the derived forms of the least recently used graph, other than `spared`, that no
 * running job relies on. False if there is none. */
bool catalog_evict_forms(struct catalog *catalog, const struct version *spared);

/* What graph.info tells, copied so that any thread may put it in words. */
struct version_facts {
    uint64_t number, edges, bytes, derived_bytes;
    uint32_t vertices, labels;
    uid_t owner;
    bool directed, weighted;
    char name[MAX_NAME_BYTES + 1];
};

struct version_facts version_facts(const struct version *version);
json_t *version_facts_describe(const struct version_facts *facts);
/* Both in one. */
json_t *version_describe(const struct version *version);
