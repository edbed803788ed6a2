/* One immutable version of a named graph. It is freed when neither its name nor a job holds a
 * reference. Loop thread only, except where said. */
#pragma once

#include "graph/annotations.h"
#include "graph/model.h"
#include "protocol/methods.h"
#include "server/users/accounts.h"

#include <jansson.h>

/* A version's adjacency in CSR form: `graph` is the engine's copy, and `image` one in host memory.
 * Neither is set if it is only on the disk. */
struct csr_copies {
    struct graph *graph;
    struct graph_image *image;
};

/* An update keeps it, and a replacement brings its own. */
struct ownership {
    struct account *owner;
    bool is_shared; /* Any user may read the graph. */
};

struct version {
    /* These never change, so a job's threads may read them. */
    char *name;
    uint64_t number;
    struct ownership ownership;
    uint32_t vertices;
    uint64_t edges;
    uint32_t labels;
    bool directed, weighted;
    bool lost_edge_labels; /* Ignored unasked, so it cannot be a pattern. Not stored. */
    struct catalog *catalog;
    /* Nor do these, while a job holds it. No job begins on it before it is in memory. */
    bool is_updated;
    struct annotations annotations;

    /* An admitted job's threads may use `graph`, which stays while there is one. */
    struct csr_copies csr;
    size_t running_jobs;
    size_t pins;    /* See catalog_pin(). */
    bool is_moving; /* See server/jobs/mover.h. */

    _Atomic unsigned flattened; /* See jobs/job_graph.h. */
    /* The live triangle total, from which the next update counts on. No query is answered from
     * it. */
    bool knows_triangles;
    uint64_t triangles;

    bool is_named;           /* False once dropped, replaced or updated. */
    struct stored *stored;   /* If it is named, and in the state directory. */
    struct restore *restore; /* Under way, or NULL. */
    size_t references;
    uint64_t unmovable_for; /* The last job for which moving it to the host failed. */
    TAILQ_ENTRY(version) use_link;
};

/* Whether its graph stays in host memory even while jobs run on it: see graph/out_of_core/. */
bool version_is_out_of_core(const struct version *version);
/* Of the engine's budget, without indexes; 0 if it is on the host. */
uint64_t version_engine_bytes(const struct version *version);
uint64_t version_indexes_bytes(const struct version *version);
/* Of the host's budget, were it moved there. */
uint64_t version_image_bytes(const struct version *version);
/* What it takes where it is now. */
uint64_t version_bytes(const struct version *version);

bool version_is_on_disk(const struct version *version);
/* "engine", "hosted", "host" or "disk". */
const char *version_location(const struct version *version);

/* What graph.info tells, copied so that any thread may turn it into JSON. */
struct version_facts {
    uint64_t number, edges, bytes, derived_bytes;
    uint32_t vertices, labels;
    struct ownership ownership;
    bool directed, weighted, is_stored;
    uint64_t stored_bytes;
    const char *location;                         /* Static. */
    char damage[sizeof(struct error){0}.message]; /* Empty if none is known. */
    char name[MAX_NAME_BYTES + 1];
};

struct version_facts version_facts(const struct version *version);
json_t *version_facts_describe(const struct version_facts *facts);
/* Both in one. */
json_t *version_describe(const struct version *version);
