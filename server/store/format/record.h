/* One batch as the log keeps it: in the graph's vertex numbers, so that replaying it depends on no
 * reader and no guess. */
#pragma once

#include "graph/batch.h"

/* A record is good only in its own place in the log. */
struct record_key {
    uint64_t graph, version;
};

static inline uint64_t record_salt(struct record_key key)
{
    return (key.graph << 32) + key.version;
}

struct record_head {
    struct record_key key;
    uint64_t id_groups, deletes, inserts, label_groups;
};

struct record {
    unsigned char *bytes; /* Counted memory. */
    uint64_t length;
    uint64_t relabelling_bytes; /* For a struct footprint. Only record_encode() sets it. */
};

/* For a batch that batch_resolve() has taken from `old_vertices` to `next`. The caller frees
 * record->bytes, even after a failure. Off the loop. */
bool record_encode(struct record *record, struct record_key key, const struct batch *batch,
                   uint32_t old_vertices, const struct annotations *next, struct host_work work);
