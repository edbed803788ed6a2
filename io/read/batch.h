/* Holds a batch of changes against what the host knows of a graph, and makes the same for the next
 * version. Runs off the loop thread.
 *
 * A batch is read first, at whatever pace its inputs come, and each input gets ids of its own. It
 * is resolved later, against the version that it is to follow. That costs what the batch touches,
 * averaged over the batches. */
#pragma once

#include "io/read/read.h"
#include "io/read/reweigh.h"

/* What a version has beside its lists. Versions share memory, but each frees its own three, on any
 * thread and in any order. */
struct annotations {
    struct ids *ids;
    struct labels *labels;   /* NULL if no vertex has one. */
    struct weights *weights; /* NULL unless the graph is weighted. */
};

/* The same three, to be freed once more. */
struct annotations annotations_retain(const struct annotations *annotations);
/* Accepts a zeroed value, and leaves one. */
void annotations_free(struct annotations *annotations);

/* Starts zeroed, and an input that the request lacks stays so. One thread at a time. */
struct batch {
    /* From read_graph() or read_inline(), with `directed` as the graph has it and never
     * CHOICE_AUTO. Read `inserts` with weights if the graph has them, and `deletes` without. */
    struct read_result deletes, inserts;
    struct read_result labels; /* From one of the next two functions. */
    bool keeps_weights;        /* As REPEATS_FIRST asks. */

    struct weight_changes reweighed; /* From batch_resolve(), if the graph has weights. */
};

/* Rows of id and label, after `inserts` has been read. A blank label takes the vertex's away.
 * `known` are the ids of any recent version of the graph; they only help to tell a header from a
 * row, and are not kept. */
bool batch_read_labels(struct batch *batch, const struct descriptor *input, struct ids *known,
                       struct budget *budget, struct control *control, struct error *err);
bool batch_read_inline_labels(struct batch *batch, edge_getter *get, void *context, uint64_t count,
                              struct budget *budget, struct control *control, struct error *err);

/* Once for a batch. Fills `next`, and puts `deletes.edges` and `inserts.edges` into its vertex
 * numbers, ready for an update_job with ids_count(next->ids) vertices. They stay the batch's.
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
 * left zeroed, and the batch is fit only to be freed. */
bool batch_resolve(struct batch *batch, const struct annotations *current, bool directed,
                   struct budget *budget, struct control *control, struct annotations *next,
                   struct error *err);

/* Accepts a zeroed value, and leaves one. */
void batch_free(struct batch *batch);
