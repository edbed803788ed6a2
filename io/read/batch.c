#include "io/read/batch.h"

#include "graph/translation.h"
#include "io/read/collect/finish.h"
#include "runtime/counted.h"

static struct batch_input input_of(const struct read_result *read)
{
    return (struct batch_input){read->edges, read->ids, read->labels, read->gives_labels,
                                read->weights};
}

static bool look_up(struct read_result *read, const struct ids *ids, struct host_work work)
{
    bool is_done = !read->has_bare_ids;
    return (is_done || translate_integers(ids, &read->edges, read->id_bits, &is_done, work)) &&
           (is_done || number_bare_ids(read, work));
}

bool batch_look_up_bare_ids(struct batch_inputs *inputs, const struct ids *ids,
                            struct host_work work)
{
    return look_up(&inputs->deletes, ids, work) && look_up(&inputs->inserts, ids, work);
}

struct batch *batch_of_inputs(struct batch_inputs *inputs)
{
    inputs->batch.deletes = input_of(&inputs->deletes);
    inputs->batch.inserts = input_of(&inputs->inserts);
    inputs->batch.labels = input_of(&inputs->labels);
    return &inputs->batch;
}

void batch_inputs_free(struct batch_inputs *inputs)
{
    read_result_free(&inputs->deletes);
    read_result_free(&inputs->inserts);
    read_result_free(&inputs->labels);
    counted_free(inputs->batch.reweighed.items);
    inputs->batch = (struct batch){0};
}

bool batch_read_labels(struct batch_inputs *inputs, const struct descriptor *input,
                       struct ids *known, struct budget *budget, struct control *control,
                       struct error *err)
{
    const struct read_result *inserts = &inputs->inserts;
    struct translation inserted = {.from = inserts->ids};
    struct ids *likely = ids_retain(known);
    bool ok = !inserts->ids || translation_admit(&inserted, inserts->edges.count, &likely,
                                                 (struct host_work){budget, control, err});
    counted_free(inserted.table);
    inputs->labels.budget = budget;
    ok = ok && read_labels(input, likely, control, &inputs->labels, err);
    ids_free(likely);
    return ok;
}

bool batch_read_inline_labels(struct batch_inputs *inputs, edge_getter *get, void *context,
                              uint64_t count, struct budget *budget, struct control *control,
                              struct error *err)
{
    inputs->labels.budget = budget;
    return read_inline_labels(get, context, count, control, &inputs->labels, err);
}
