#include "io/read/collect/edge_weights.h"
#include "io/read/collect/labelling.h"
#include "io/read/collect/numbering.h"
#include "io/read/read.h"
#include "io/read/values.h"
#include "runtime/counted.h"

#include <inttypes.h>

/* One item is too little work to report, or to look for a cancel after. */
enum { ITEMS_PER_REPORT = 1 << 12 };

static bool report_and_check(struct control *control, uint64_t done, uint64_t count,
                             struct error *err)
{
    if (done % ITEMS_PER_REPORT != 0)
        return true;
    control_report(control, "reading", done, count);
    return control_check(control, err);
}

static bool settle_end(struct id *id, const char *list, uint64_t index, struct error *err)
{
    const char *fault = id_settle(id);
    return !fault || error_set(err, ERR_BAD_INPUT, "%s[%" PRIu64 "]: the id %s %s", list, index,
                               quote_id(*id).text, fault);
}

static bool collect_inline(edge_getter *get, void *context, const char *list, uint64_t count,
                           struct collection *collection, struct error *err)
{
    struct collector collector = {.into = collection};
    bool ok = true;
    for (uint64_t i = 0; ok && i < count; i++) {
        /* The getter's names need not outlast its next call, hence the flush. */
        struct id ends[2] = {0};
        ok = report_and_check(collection->control, i, count, err) && get(context, i, ends, err) &&
             settle_end(&ends[0], list, i, err) && settle_end(&ends[1], list, i, err) &&
             collector_add(&collector, ends, err) && collector_flush(&collector, err);
    }
    collector_close(&collector);
    return ok;
}

bool read_inline(edge_getter *get, void *context, const char *list, uint64_t count, bool directed,
                 struct budget *budget, struct control *control, struct read_result *result,
                 struct error *err)
{
    *result = (struct read_result){0};
    struct collection collection;
    if (collection_init(&collection, budget, control, err) &&
        collect_inline(get, context, list, count, &collection, err))
        result->ids = number_vertices(&collection, err);
    if (result->ids) {
        result->budget = budget;
        result->edges = collection.edges;
        collection.edges = (struct edge_list){0};
        result->edges.directed = directed;
    }
    collection_free(&collection);
    return result->ids != NULL;
}

/* One collector filled the blocks, so they hold the edges in order. */
static bool weigh_inline(edge_weight_getter *get, void *context, const char *list,
                         const struct edge_list *edges, struct keyed_values *rows,
                         struct error *err)
{
    uint64_t row = 0;
    for (size_t b = 0; b < edges->block_count; b++) {
        for (size_t i = 0; i < edges->blocks[b].count; i++, row++) {
            struct keyed_value *item = &rows->items[row];
            item->key = key_of_edge(rows->keying, edges->blocks[b].edges[i]);
            if (!report_and_check(rows->control, row, rows->count, err) ||
                !get(context, row, &item->value.real, err))
                return false;
            if (!check_weight(item->value.real, err))
                return error_name_place(err, "%s[%" PRIu64 "]", list, row);
        }
    }
    return true;
}

bool read_inline_weights(edge_weight_getter *get, void *context, const char *list,
                         enum repeats repeats, struct control *control, struct read_result *graph,
                         struct error *err)
{
    struct keyed_values rows = {
        .keying = keying_of_edges(&graph->edges), .budget = graph->budget, .control = control};
    bool ok = keyed_values_reserve(&rows, graph->edges.count, err) &&
              weigh_inline(get, context, list, &graph->edges, &rows, err) &&
              merge_weights(&rows, repeats, graph, err);
    counted_free(rows.items);
    return ok;
}

bool read_inline_labels(edge_getter *get, void *context, uint64_t count, struct control *control,
                        struct read_result *graph, struct error *err)
{
    struct labelling labelling;
    bool ok = labelling_init(&labelling, PLACES_ARE_INDEXES, graph->budget, control, err);
    for (uint64_t i = 0; ok && i < count; i++) {
        struct id pair[2] = {0};
        ok = report_and_check(control, i, count, err) && get(context, i, pair, err) &&
             labelling_add(&labelling, pair[0], pair[1], i, err);
    }
    ok = ok && labelling_apply(&labelling, graph, err);
    labelling_free(&labelling);
    return ok;
}

static bool list_inline_weights(weight_getter *get, void *context, const struct ids *ids,
                                const char *what, struct keyed_values *rows, struct error *err)
{
    for (uint64_t i = 0; i < rows->count; i++) {
        struct keyed_value *item = &rows->items[i];
        struct id id = {0};
        struct edge edge = {0};
        if (!report_and_check(rows->control, i, rows->count, err) ||
            !get(context, i, &id, &item->value.real, err))
            return false;
        if (!find_weighed_vertex(ids, id, &edge.source, err) ||
            !check_weight(item->value.real, err))
            return error_name_place(err, "%s[%" PRIu64 "]", what, i);
        item->key = key_of_edge(rows->keying, edge);
    }
    return true;
}

bool read_inline_distribution(weight_getter *get, void *context, uint64_t count,
                              const struct ids *ids, const char *what, struct budget *budget,
                              struct control *control, struct read_distribution *result,
                              struct error *err)
{
    *result = (struct read_distribution){0};
    struct keyed_values rows = {
        .keying = keying_of_vertices(ids_count(ids)), .budget = budget, .control = control};
    bool ok = keyed_values_reserve(&rows, count, err) &&
              list_inline_weights(get, context, ids, what, &rows, err) &&
              (make_distribution(&rows, result, err) || error_name_place(err, "%s", what));
    counted_free(rows.items);
    return ok;
}
