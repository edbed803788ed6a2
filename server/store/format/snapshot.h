/* One version of a graph, whole, in a file. Any thread but the loop's. Failures are as in fields.h,
 * or for want of memory, or because the work was stopped. */
#pragma once

#include "graph/annotations.h"
#include "graph/image.h"

struct snapshot {
    struct graph_image *image;
    struct annotations annotations;
};

/* Accepts a zeroed value, and leaves one. */
void snapshot_free(struct snapshot *snapshot);

/* The size of the file. It reads only the counts of the image. */
bool snapshot_measure(const struct snapshot *snapshot, uint64_t *bytes, struct host_work work);
/* From the start of an empty file, without syncing it. `stamp` tells it from every other. */
bool snapshot_write(int fd, const struct snapshot *snapshot, uint64_t stamp, struct host_work work);

/* A zeroed value reads any sound snapshot as it is. */
struct snapshot_options {
    uint64_t stamp; /* If not 0, the file must have it. */
    /* For replay.h: the image gets offsets for so many vertices, and room before its neighbours. */
    uint32_t most_vertices;
    uint64_t spare_arcs;
    bool only_lists;        /* Leaves the annotations zeroed, and the rest of the file unread. */
    bool ignores_checksums; /* Lets a fuzzer reach the checks of structure, which suffice. */
};

/* Safe on any bytes, and so is using what it gives. On failure `snapshot` is left zeroed. */
bool snapshot_read(int fd, const struct snapshot_options *options, struct snapshot *snapshot,
                   struct host_work work);

/* Checks only the header, in constant time. */
bool snapshot_summary(int fd, uint64_t stamp, struct error *err);

/* Whether snapshot_write() could have left this file, were it interrupted or not. */
bool snapshot_is_recognised(int fd);
