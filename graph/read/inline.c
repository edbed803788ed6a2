#include "graph/read/id_text.h"
#include "graph/read/labelling.h"
#include "graph/read/numbering.h"
#include "graph/read/read.h"

#include <inttypes.h>

enum { ITEMS_PER_REPORT = 1 << 12 };

static bool report_and_check(struct control *control, uint64_t done, uint64_t count,
                             struct error *err)
{
    if (done % ITEMS_PER_REPORT != 0)
        return true;
    control_report(control, "reading", done, count);
    return control_check(control, err);
}

static bool settle_end(struct id *id, uint64_t index, struct error *err)
{
    const char *fault = id_settle(id);
    return !fault || error_set(err, ERR_BAD_INPUT, "edges[%" PRIu64 "]: the id %s %s", index,
                               quote_id(*id).text, fault);
}

static bool collect_inline(edge_getter *get, void *context, uint64_t count,
                           struct collection *collection, struct error *err)
{
    struct collector collector = {.into = collection};
    bool ok = true;
    for (uint64_t i = 0; ok && i < count; i++) {
        /* The getter's names need not outlast its next call, hence the flush. */
        struct id ends[2] = {0};
        ok = report_and_check(collection->control, i, count, err) && get(context, i, ends, err) &&
             settle_end(&ends[0], i, err) && settle_end(&ends[1], i, err) &&
             collector_add(&collector, ends, err) && collector_flush(&collector, err);
    }
    collector_close(&collector);
    return ok;
}

bool read_inline(edge_getter *get, void *context, uint64_t count, bool directed,
                 struct budget *budget, struct control *control, struct read_result *result,
                 struct error *err)
{
    *result = (struct read_result){0};
    struct collection collection;
    if (collection_init(&collection, budget, control, err) &&
        collect_inline(get, context, count, &collection, err))
        result->ids = number_vertices(&collection, err);
    if (result->ids) {
        result->budget = budget;
        result->edges = collection_take_edges(&collection);
        result->edges.directed = directed;
    }
    collection_free(&collection);
    return result->ids != NULL;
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
