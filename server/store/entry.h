/* What the catalog on disk knows of a graph. */
#pragma once

#include "protocol/methods.h"

#include <stdint.h>

struct snapshot_file {
    uint64_t number, stamp, bytes;
};

/* In the order of the catalog's columns, and checksummed as it lies in memory. */
struct entry_numbers {
    uint64_t graph; /* The number of its first snapshot, so never another graph's. */
    uint64_t version, owner, shared;
    uint64_t vertices, edges, directed, weighted, labels;
    uint64_t knows_triangles, triangles;
    struct snapshot_file snapshot;
    uint64_t snapshot_version; /* The log has a record for each later one. */
    uint64_t log_bytes;
};

struct entry {
    struct entry_numbers is;
    char name[MAX_NAME_BYTES + 1];
};

/* These only ever grow. */
struct watermarks {
    uint64_t number;  /* Of any snapshot or graph that the catalog has had. */
    uint64_t version; /* Of any graph that it lacks. */
};

static inline uint64_t entry_bytes(const struct entry *entry)
{
    return entry->is.snapshot.bytes + entry->is.log_bytes;
}

static inline uint64_t entry_batches(const struct entry *entry)
{
    return entry->is.version - entry->is.snapshot_version;
}

static inline uint64_t entry_arcs(const struct entry *entry)
{
    return entry->is.edges * (entry->is.directed ? 1 : 2);
}
