#include "graph/read/id_text.h"
#include "graph/read/numbering.h"
#include "graph/read/read.h"

#include <inttypes.h>

enum { EDGES_PER_CHECK = 1 << 12 };

static bool settle_id(struct id *id, uint64_t index, struct error *err)
{
    if (id->name)
        *id = id_from_text(id->name, id->length);
    const char *fault = id->name ? id_name_fault(id->name, id->length) : NULL;
    return !fault || error_set(err, ERR_BAD_INPUT, "edges[%" PRIu64 "]: the id %s %s", index,
                               quote(id->name, id->length).text, fault);
}

static bool collect_inline(edge_getter *get, void *context, uint64_t count,
                           struct collection *collection, struct error *err)
{
    struct collector collector = {.into = collection};
    bool ok = true;
    for (uint64_t i = 0; ok && i < count; i++) {
        if (i % EDGES_PER_CHECK == 0) {
            control_report(collection->control, "reading", i, count);
            ok = control_check(collection->control, err);
        }
        /* The getter's names need not outlast its next call, hence the flush. */
        struct id ends[2] = {0};
        ok = ok && get(context, i, ends, err) && settle_id(&ends[0], i, err) &&
             settle_id(&ends[1], i, err) && collector_add(&collector, ends, err) &&
             collector_flush(&collector, err);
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
