#include "graph/batch.h"

#include "graph/property_update.h"
#include "graph/translation.h"
#include "graph/update.h"
#include "runtime/counted.h"
#include "runtime/steps.h"

#include <inttypes.h>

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

static bool resolve_deletes(struct batch_input *deletes, const struct ids *ids,
                            struct host_work work)
{
    struct translation translation = {.from = deletes->ids};
    bool ok = !deletes->ids || (translation_find(&translation, deletes->edges.count, ids, work) &&
                                translate_edges(&translation, &deletes->edges, work));
    counted_free(translation.table);
    return ok;
}

/* The deletes as nulls and then the inserts, which is the order in which they apply. */
static bool list_weights(struct batch *batch, const struct translation *of_inserts,
                         struct error *err)
{
    struct keyed_values *rows = &batch->reweighed;
    const struct edge_list *deletes = &batch->deletes.edges;
    const struct overlay *inserted = batch->inserts.weights ? batch->inserts.weights->layers : NULL;
    if (!keyed_values_reserve(rows, deletes->count + (inserted ? inserted->count : 0), err))
        return false;
    struct keyed_value *out = rows->items;
    for (size_t b = 0; b < deletes->block_count; b++) {
        if (!control_check(rows->control, err))
            return false;
        struct edge_block block = deletes->blocks[b];
        for (size_t i = 0; i < block.count; i++)
            *out++ = (struct keyed_value){key_of_edge(rows->keying, block.edges[i]), NULL_DATUM};
    }
    for (uint64_t i = 0; inserted && i < inserted->count; i++) {
        if (!check_now_and_then(rows->control, i, err))
            return false;
        struct edge edge = translate_edge(of_inserts, edge_from_key(inserted->keys[i]));
        *out++ = (struct keyed_value){key_of_edge(rows->keying, edge), inserted->values[i]};
    }
    return true;
}

static bool reweigh(struct batch *batch, const struct translation *of_inserts, bool directed,
                    struct annotations *next, struct host_work work)
{
    struct edge_list shape = {.vertices = ids_count(next->ids), .directed = directed};
    batch->reweighed = (struct keyed_values){
        .keying = keying_of_edges(&shape), .budget = work.budget, .control = work.control};
    struct property *weights = property_next(next->weights, shape.vertices, work);
    bool ok = weights && list_weights(batch, of_inserts, work.err) &&
              property_update(&next->weights, weights, &batch->reweighed,
                              batch->keeps_weights ? datum_keep : datum_add_reals, work) &&
              weights_check_sum(next->weights, work.err);
    property_free(weights);
    return ok;
}

/* Adds the input's vertices and labels to `next`, and renumbers its edges. */
static bool admit(struct batch_input *input, struct translation *translation,
                  struct annotations *next, struct host_work work)
{
    uint64_t edges = input->gives_labels ? UINT64_MAX : input->edges.count;
    return !input->ids || (translation_admit(translation, edges, &next->ids, work) &&
                           translate_edges(translation, &input->edges, work) &&
                           (!input->gives_labels ||
                            annotations_relabel(next, translation->table, ids_count(input->ids),
                                                labels_of(input->labels), work)));
}

bool batch_resolve(struct batch *batch, const struct annotations *current, bool directed,
                   struct annotations *next, struct host_work work)
{
    struct translation inserted = {.from = batch->inserts.ids},
                       labelled = {.from = batch->labels.ids};
    *next = annotations_retain(current);
    /* Weights go before labels, whose new vertices may free the ids that `inserted` borrows. */
    bool ok = control_check(work.control, work.err) &&
              check_batch(batch, directed, current->weights != NULL, work.err) &&
              resolve_deletes(&batch->deletes, current->ids, work) &&
              admit(&batch->inserts, &inserted, next, work) &&
              (!next->weights || reweigh(batch, &inserted, directed, next, work)) &&
              admit(&batch->labels, &labelled, next, work) && annotations_cover_ids(next, work);
    counted_free(inserted.table);
    counted_free(labelled.table);
    if (ok)
        batch->deletes.edges.vertices = batch->inserts.edges.vertices = ids_count(next->ids);
    else
        annotations_free(next);
    return ok;
}
