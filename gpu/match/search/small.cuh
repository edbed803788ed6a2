/* Grows the trie by several levels in one launch, for as long as they are small. A launch and a
 * wait take longer than a few hundred candidates do, and expand.cuh needs two of each for a level.
 * One block does the same work, and leaves the same trie, so either can carry on from the other. */
#pragma once

#include "gpu/match/portion.cuh"
#include "gpu/match/search/candidates.cuh"

enum { MOST_SMALL_LEVELS = 8, MOST_SMALL_NODES = 512 };

struct small_descent {
    struct condition conditions[MOST_SMALL_LEVELS]; /* None may reuse a level. */
    int levels;
    int narrowed_level; /* Of the search, or -1. There no vertex passes but those of `only`. */
    struct portion only;

    uint32_t most_nodes; /* At least the frontier's count, and at most its capacity. */
    /* A level with more candidates ends the descent, unless this says to try the first of them. */
    bool samples;

    /* Those of struct search. */
    uint64_t *nodes, *starts;
    uint32_t *origins;

    uint32_t
        most_rows; /* To list if it gets to the end. 0 unless that is the search's last level. */
    struct columns columns;
};

/* In the stream's mailbox. */
struct small_report {
    struct small_level {
        uint64_t candidates;
        uint32_t tried, count;
    } levels[MOST_SMALL_LEVELS]; /* Up to the first without nodes. */
    uint32_t rows;
    uint32_t cells[MAILBOX_BYTES / sizeof(uint32_t) - 64]; /* [depth][rows] */
};
static_assert(sizeof(struct small_report) <= MAILBOX_BYTES);

/* Waits. The report lasts until the stream is next used, and is NULL if that has failed. */
const struct small_report *small_descend(struct gpu_stream *stream,
                                         const struct search_graph *graph, struct frontier frontier,
                                         const struct small_descent *descent);
