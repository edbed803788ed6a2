/* Applies log records to a snapshot on the host, in memory that does not depend on their number.
 * Ids and labels change record by record, which costs what each touches. Edges are collected in a
 * window, and change in place, in one pass whenever that is full. */
#pragma once

#include "server/store/format/footprint.h"
#include "server/store/format/record.h"
#include "server/store/format/snapshot.h"

struct replay {
    struct snapshot *snapshot;
    bool weighted, only_lists;
    uint32_t vertices, most_vertices;
    uint64_t least_window_rows;
    struct keyed_values rows; /* The window: arcs that records delete or insert, in their order. */
    uint64_t insertions;      /* Among those. */
    struct footprint footprint; /* Of all that it has been through, unless `only_lists`. */
    struct host_work work;
};

/* `snapshot` was read with `options`, whose `most_vertices` are all that the records may bring it
 * to. With `spare_arcs` the window takes so many rows, even if the footprint allows for fewer.
 * After any failure below the snapshot is fit only to be freed. */
struct replay replay_begin(struct snapshot *snapshot, const struct snapshot_options *options,
                           bool weighted, struct host_work work);
/* Safe on any bytes. */
bool replay_add(struct replay *replay, struct record_key key, struct record record);
bool replay_finish(struct replay *replay);
void replay_free(struct replay *replay);
