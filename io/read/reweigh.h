/* The weights of the version that a batch makes. */
#pragma once

#include "io/read/keyed_weights.h"
#include "io/read/translation.h"

/* In a row, in place of a weight, which is never negative. */
#define DELETION (-1.0)

struct reweighing {
    const struct edge_list *deletes; /* In the graph's numbers. */
    struct weights *inserted;        /* As their reader gave them; NULL if there are none. */
    const struct translation *of_inserted;
    uint32_t vertices; /* Of the new version. */
    bool directed;
    bool keeps_present; /* Otherwise an inserted weight adds to the one that its edge has. */
};

/* An item for each edge whose weight has changed, come or gone: its new weight or DELETION, under
 * its weight_key() with one more bit below, which is set if the edge was there before. */
struct weight_changes {
    struct keyed_weight *items; /* Counted memory. */
    uint64_t count;
};

/* If there are changes, replaces `*weights` by the new ones, and frees it. The caller frees
 * changes->items, even after a failure. */
bool reweigh(struct weights **weights, const struct reweighing *batch,
             struct weight_changes *changes, struct batch_work work);
