/* Named graphs, and the earlier versions that jobs still hold. It checks no rights, so requests go
 * through server/access/rights.h. Loop thread only. */
#pragma once

#include "server/base/limits.h"
#include "server/catalog/version.h"
#include "server/loop/cleanup.h"

struct catalog {
    struct engine *engine;
    struct cleanup_queue *cleanup;
    struct version *named[MAX_GRAPHS]; /* Sorted by name. */
    size_t count;
    TAILQ_HEAD(, version) by_use; /* Every version, named or not; least recently used first. */
    uint64_t engine_bytes;        /* Of the named graphs, without their indexes. */
    uint64_t image_bytes;         /* Of every version, moved or out of core. */
    /* A new name's versions start above this, so a name that is dropped and used again never
     * repeats a number. */
    uint64_t highest_dropped;
};

void catalog_init(struct catalog *catalog, struct engine *engine, struct cleanup_queue *cleanup);

/* Borrowed; NULL with `err` set if there is no such name. */
struct version *catalog_find(const struct catalog *catalog, const char *name, struct error *err);

/* Where `name` is or would go among `named`. */
size_t catalog_position(const struct catalog *catalog, const char *name);

/* What a user's graphs take of the state directory. */
uint64_t catalog_stored_bytes_of(const struct catalog *catalog, const struct account *owner);

/* Whether a new graph could have this name now. */
bool catalog_accepts(const struct catalog *catalog, const char *name, bool replace,
                     struct error *err);

/* The next version of a name that catalog_accepts(). Until it is published it owns nothing, and
 * free() undoes it. */
struct version *catalog_draft(struct catalog *catalog, const char *name, struct ownership ownership,
                              struct graph *graph, struct annotations annotations,
                              struct error *err);
/* The name must be as it was at the draft: see server/persistence/commits.h. */
void catalog_publish(struct catalog *catalog, struct version *draft);

/* Names a graph that is only on the disk. */
bool catalog_list_stored(struct catalog *catalog, struct stored *stored, struct account *owner,
                         struct error *err);
/* Takes ownership of what has been read for such a version. */
void catalog_restore(struct version *version, struct graph_image *image,
                     struct annotations annotations, bool was_replayed);

/* Leaves a stored version only on the disk. Nothing but its name may hold it. */
void catalog_evict(struct version *version);

/* `version` must be named. This never frees a graph that a job still holds. */
void catalog_drop(struct catalog *catalog, struct version *version);

/* As catalog_find(), but returns a reference to hand to catalog_release(), and counts as a use. */
struct version *catalog_acquire(struct catalog *catalog, const char *name, struct error *err);
/* One more reference. */
struct version *catalog_hold(struct version *version);
/* Accepts NULL. */
void catalog_release(struct version *version);

/* Lets another thread read a version's CSR, wherever that is, without being admitted. */
struct csr_copies catalog_pin(struct version *version);
void catalog_unpin(struct version *version);

/* These two take ownership of a copy of the version's CSR, and free the other copy unless it is
 * pinned. No job may be running on the version. */
void catalog_move_to_host(struct version *version, struct graph_image *image);
void catalog_move_to_engine(struct version *version, struct graph *graph);

/* Starts to free the indexes. No job may be running on the version. */
void catalog_free_indexes(struct version *version);

/* Whether it has indexes in host memory, and nothing is using them. */
bool catalog_has_idle_host_indexes(const struct version *version);
/* The least recently used such version other than `spared`, or NULL. */
struct version *catalog_with_idle_host_indexes(const struct catalog *catalog,
                                               const struct version *spared);
