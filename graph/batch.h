/* Resolves a batch of changes against a version's annotations, and makes those of the next version.
 * Runs off the loop thread.
 *
 * A batch is read first, at whatever pace its inputs come, and each input gets ids of its own. It
 * is resolved later, against the version that it is to follow. That costs what the batch touches,
 * averaged over the batches. */
#pragma once

#include "graph/annotations.h"
#include "graph/keyed_values.h"

/* A small graph with vertex numbers of its own. It borrows all that it points to. */
struct batch_input {
    struct edge_list edges;
    /* One run in order. NULL if the batch lacks this input, or it has the graph's numbers. */
    const struct ids *ids;
    const struct property *labels;  /* NULL if no vertex has one. */
    bool gives_labels;              /* Each vertex gets its label here, or loses the one it has. */
    const struct property *weights; /* Flat, but an edge may have several; or NULL. */
};

struct batch {
    struct batch_input deletes, inserts, labels;
    bool keeps_weights; /* Of the edges that are there; otherwise an inserted weight is added. */

    /* Out: the net changes of the weights, as property_update() leaves them. The caller frees the
     * items, even after a failure. */
    struct keyed_values reweighed;
};

/* Once for a batch. Fills `next`, and renumbers `deletes.edges` and `inserts.edges` in place, ready
 * for an update_job with ids_count(next->ids) vertices.
 *
 * - Ids of `inserts` and `labels` that the graph lacks become vertices, numbered after the rest.
 * - Deletes with an id that the graph lacks are taken out.
 * - An inserted edge that is there, and is not deleted too, gains the inserted weight, unless
 *   `keeps_weights` is set.
 * - Labels that came with `inserts` apply first, and then those of `labels`.
 *
 * `current` does not change, and other threads may use it meanwhile. Freeing `next` undoes all.
 * Fails as ERR_TOO_LARGE beyond MAX_VERTICES or MAX_BATCH_EDGES, and as ERR_CONFLICT if the batch
 * was read with another direction, or without the weights that are needed. On failure `next` is
 * left zeroed. */
bool batch_resolve(struct batch *batch, const struct annotations *current, bool directed,
                   struct annotations *next, struct host_work work);
