/* The inputs of a batch of changes, as they were read. graph/batch.h applies them. */
#pragma once

#include "graph/batch.h"
#include "io/read/read.h"

/* Starts zeroed, and an input that the request lacks stays so. One thread at a time. */
struct batch_inputs {
    /* From read_graph() or read_inline(), with `directed` as the graph has it and never
     * CHOICE_AUTO. Read `inserts` with weights if the graph has them, and `deletes` without. */
    struct read_result deletes, inserts;
    struct read_result labels; /* From one of the next two functions. */
    struct batch batch;        /* From batch_of_inputs(), except for `keeps_weights`. */
};

/* Rows of id and label, after `inserts` has been read. A blank label takes the vertex's away.
 * `known` are the ids of any recent version of the graph; they only help to tell a header from a
 * row, and are not kept. */
bool batch_read_labels(struct batch_inputs *inputs, const struct descriptor *input,
                       struct ids *known, struct budget *budget, struct control *control,
                       struct error *err);
bool batch_read_inline_labels(struct batch_inputs *inputs, edge_getter *get, void *context,
                              uint64_t count, struct budget *budget, struct control *control,
                              struct error *err);

/* If any input was read with `may_leave_ids`, this comes next, with the ids of the version that the
 * batch will follow. Where that has all of an input's ids, they need no numbers of their own. */
bool batch_look_up_bare_ids(struct batch_inputs *inputs, const struct ids *ids,
                            struct host_work work);

/* Once all are read. The batch lasts as long as they do. */
struct batch *batch_of_inputs(struct batch_inputs *inputs);

/* Accepts a zeroed value, and leaves one. */
void batch_inputs_free(struct batch_inputs *inputs);
