#include "io/read/batch.h"

#include "graph/update.h"
#include "io/read/relabel.h"
#include "runtime/counted.h"

#include <inttypes.h>

struct annotations annotations_retain(const struct annotations *annotations)
{
    return (struct annotations){ids_retain(annotations->ids), labels_retain(annotations->labels),
                                weights_retain(annotations->weights)};
}

void annotations_free(struct annotations *annotations)
{
    ids_free(annotations->ids);
    labels_free(annotations->labels);
    weights_free(annotations->weights);
    *annotations = (struct annotations){0};
}

void batch_free(struct batch *batch)
{
    read_result_free(&batch->deletes);
    read_result_free(&batch->inserts);
    read_result_free(&batch->labels);
    counted_free(batch->reweighed.items);
    *batch = (struct batch){0};
}

bool batch_read_labels(struct batch *batch, const struct descriptor *input, struct ids *known,
                       struct budget *budget, struct control *control, struct error *err)
{
    batch->labels.budget = budget;
    struct batch_work work = {budget, control, err};
    struct translation inserted = {0};
    struct ids *likely = ids_retain(known);
    bool ok = !batch->inserts.ids || translation_admit(&inserted, &batch->inserts, &likely, work);
    counted_free(inserted.table);
    ok = ok && read_batch_labels(input, likely, control, &batch->labels, err);
    ids_free(likely);
    return ok;
}

bool batch_read_inline_labels(struct batch *batch, edge_getter *get, void *context, uint64_t count,
                              struct budget *budget, struct control *control, struct error *err)
{
    batch->labels.budget = budget;
    return read_inline_labels(get, context, count, control, &batch->labels, err);
}

static bool check_batch(const struct batch *batch, bool directed, bool weighted, struct error *err)
{
    const struct edge_list *deletes = &batch->deletes.edges, *inserts = &batch->inserts.edges;
    if (deletes->count + inserts->count > MAX_BATCH_EDGES)
        return error_set(err, ERR_TOO_LARGE,
                         "the batch has %" PRIu64 " edges, but one can have at most %" PRIu64
                         "; send it in parts",
                         deletes->count + inserts->count, MAX_BATCH_EDGES);
    bool is_turned = (deletes->count > 0 && deletes->directed != directed) ||
                     (inserts->count > 0 && inserts->directed != directed);
    bool lacks_weights = weighted && inserts->count > 0 && !batch->inserts.weights;
    return !(is_turned || lacks_weights) ||
           error_set(err, ERR_CONFLICT,
                     "the graph was replaced by one that is %s while the batch was being read; "
                     "send the batch again",
                     !is_turned ? "weighted"
                     : directed ? "directed"
                                : "undirected");
}

static bool resolve_deletes(struct read_result *deletes, const struct ids *ids,
                            struct batch_work work)
{
    struct translation translation = {0};
    bool ok = !deletes->ids || (translation_find(&translation, deletes, ids, work) &&
                                translate_edges(&translation, &deletes->edges, work));
    counted_free(translation.table);
    return ok;
}

/* Adds the input's vertices and labels to `next`, and renumbers its edges. */
static bool admit(struct read_result *input, struct translation *translation,
                  struct annotations *next, struct batch_work work)
{
    return !input->ids || (translation_admit(translation, input, &next->ids, work) &&
                           translate_edges(translation, &input->edges, work) &&
                           (!input->gives_labels || relabel(&next->labels, ids_count(next->ids),
                                                            input, translation, work)));
}

static bool resolve_weights(struct batch *batch, const struct translation *inserted, bool directed,
                            struct annotations *next, struct batch_work work)
{
    struct reweighing reweighing = {
        &batch->deletes.edges, batch->inserts.weights, inserted, ids_count(next->ids), directed,
        batch->keeps_weights};
    return !next->weights || reweigh(&next->weights, &reweighing, &batch->reweighed, work);
}

bool batch_resolve(struct batch *batch, const struct annotations *current, bool directed,
                   struct budget *budget, struct control *control, struct annotations *next,
                   struct error *err)
{
    struct batch_work work = {budget, control, err};
    struct translation inserted = {0}, labelled = {0};
    *next = annotations_retain(current);
    /* Weights go before labels, whose new vertices may free the ids that `inserted` borrows. */
    bool ok = control_check(control, err) &&
              check_batch(batch, directed, current->weights != NULL, err) &&
              resolve_deletes(&batch->deletes, current->ids, work) &&
              admit(&batch->inserts, &inserted, next, work) &&
              resolve_weights(batch, &inserted, directed, next, work) &&
              admit(&batch->labels, &labelled, next, work) &&
              labels_cover(&next->labels, ids_count(next->ids), work);
    counted_free(inserted.table);
    counted_free(labelled.table);
    if (ok)
        batch->deletes.edges.vertices = batch->inserts.edges.vertices = ids_count(next->ids);
    else
        annotations_free(next);
    return ok;
}
