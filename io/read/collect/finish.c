#include "io/read/collect/finish.h"

#include "graph/ids_table.h"
#include "io/read/collect/edge_weights.h"
#include "io/read/collect/numbering.h"
#include "runtime/arithmetic.h"
#include "runtime/engine.h"

static bool have_ids(struct collection *collection, struct read_result *result, struct error *err)
{
    return result->ids || (result->ids = number_vertices(collection, err));
}

static bool leave_to_engine(struct collection *collection, const struct read_options *options,
                            struct read_result *result)
{
    struct engine *engine = options->engine;
    if (!engine || (result->ids && !options->weighted))
        return false;
    struct edge_list edges = collection->edges;
    struct row_work work = {
        .weighted = options->weighted,
        .keeps_first = options->repeats == REPEATS_FIRST,
        .may_be_both_ways = options->repeats == REPEATS_AUTO && !edges.directed,
        .budget = collection->budget,
    };
    if (!result->ids) {
        bool is_wide = collection->wide_blocks > 0;
        uint64_t most = is_wide ? MAX_VERTICES : (uint64_t)collection->integer_bits + 1;
        work.id_bits = is_wide ? 64 : 32 - __builtin_clz(collection->integer_bits | 1);
        edges.vertices = (uint32_t)smaller(most, 2 * edges.count);
    }
    if (engine->ops->build_rows_bytes(engine, &edges, &work) > options->engine_bytes)
        return false;
    collection->edges = edges;
    work.runs = collection_take_runs(collection, &work.run_count);
    result->rows = work;
    return true;
}

static bool leave_bare(const struct collection *collection, const struct read_options *options,
                       struct read_result *result)
{
    result->id_bits = collection->integer_bits;
    return result->has_bare_ids = options->may_leave_ids && !options->weighted && !result->ids &&
                                  collection->wide_blocks == 0;
}

bool number_bare_ids(struct read_result *result, struct host_work work)
{
    struct collection collection;
    if (collection_init(&collection, work.budget, work.control, work.err)) {
        collection.edges = result->edges;
        collection.integer_bits = result->id_bits;
        result->ids = number_vertices(&collection, work.err);
        result->edges = collection.edges;
        collection.edges = (struct edge_list){0};
    }
    collection_free(&collection);
    result->has_bare_ids = false;
    return result->ids != NULL;
}

bool finish_rows(struct collection *collection, const struct read_options *options,
                 struct read_result *result, struct error *err)
{
    if (dictionary_size(collection->dictionary) > 0 && !have_ids(collection, result, err))
        return false;
    return leave_bare(collection, options, result) ||
           leave_to_engine(collection, options, result) ||
           (have_ids(collection, result, err) &&
            (!options->weighted ||
             merge_collected_weights(collection, false, options->repeats, result, err)));
}

bool finish_from_engine(struct read_result *result, uint32_t vertices, struct error *err)
{
    struct row_work *work = &result->rows;
    if (work->id_bits) {
        if (!(result->ids = ids_new_undeclared(err)))
            return false;
        id_run_take_integers(result->ids->newest, work->ids, vertices);
        work->ids = NULL;
    }
    enum choice both_ways = !work->may_be_both_ways ? CHOICE_AUTO
                            : work->is_both_ways    ? CHOICE_YES
                                                    : CHOICE_NO;
    return !work->weighted ||
           set_weights(result, work->by_edge, work->total_weight, both_ways, work->budget, err);
}
