#include "jobs/fault.h"
#include "jobs/rank_list/input.h"
#include "jobs/rank_list/rank_list.h"
#include "jobs/reply_values.h"
#include "protocol/params.h"

struct list_ranking {
    struct number_array successors, weights, ranks, heads;
    struct list_job lists;
    struct id_places places;
    struct column rank_column;
};

static void fill_chains(void *source, struct chunk *chunk)
{
    const struct list_ranking *ranking = source;
    for (uint64_t row = 0; row < chunk->count; row++) {
        uint32_t vertex = id_vertex_at(ranking->places, (uint32_t)(chunk->first + row));
        const uint32_t cells[] = {vertex, ranking->lists.heads[vertex],
                                  ((const uint32_t *)ranking->lists.ranks)[vertex]};
        for (size_t i = 0; i < sizeof cells / sizeof *cells; i++)
            ((uint32_t *)chunk->columns[i].values)[row] = cells[i];
    }
}

static bool begin(struct job_context *context)
{
    struct list_ranking *ranking = context->state;
    context->args.query = &ranking->lists;
    if (!context->graph.name)
        return true;
    if (param_value(context->params, "weights"))
        return error_set(context->err, ERR_INVALID_PARAMS,
                         "'weights' goes with 'successors', not with 'graph'; leave it out");
    context->table.rows = ranking->lists.count = context->graph.vertices;
    context->table.fill = fill_chains;
    context->resolves = !context->only_estimate;
    return context->graph.directed ||
           error_set(context->err, ERR_INVALID_PARAMS,
                     "the graph %s is undirected, so its chains have no heads; load it with "
                     "directed=true, or use rank.tree",
                     quote_string(context->graph.name).text);
}

static bool read_lists(struct job_context *context)
{
    struct list_ranking *ranking = context->state;
    struct list_job *lists = &ranking->lists;
    if (!list_read_successors(context, &ranking->successors))
        return false;
    lists->successors = ranking->successors.items;
    context->table.rows = lists->count = ranking->successors.count;
    if (!param_value(context->params, "weights"))
        return true;
    if (!list_read_weights(context, lists->count, &ranking->weights))
        return false;
    lists->weight_type = number_is_real(ranking->weights.type) ? WEIGHTS_REAL : WEIGHTS_INTEGER;
    lists->weights = ranking->weights.items;
    ranking->rank_column = *context->table.columns;
    ranking->rank_column.type = ranking->weights.type;
    context->table.columns = &ranking->rank_column;
    return true;
}

static bool resolve(struct job_context *context)
{
    return flat_places(&context->graph, &((struct list_ranking *)context->state)->places);
}

static bool allocate(struct job_context *context)
{
    struct list_ranking *ranking = context->state;
    struct list_job *lists = &ranking->lists;
    enum number_type type = lists->weight_type ? ranking->weights.type : NUMBER_UINT32;
    bool ok = numbers_new(&ranking->ranks, type, lists->count, context->budget, context->err) &&
              (!context->graph.name ||
               numbers_new(&ranking->heads, type, lists->count, context->budget, context->err));
    context->rows.columns->values = lists->ranks = ranking->ranks.items;
    lists->heads = ranking->heads.items;
    return ok;
}

static void word_failure(struct job_context *context)
{
    static const char *const problems[] = {
        [FAULT_OUT_OF_RANGE] = "has a successor that is no node; write -1 to end a list",
        [FAULT_TWO_SUCCESSORS] =
            "has two successors; a list cannot fork, so for a tree use rank.tree",
        [FAULT_TWO_PREDECESSORS] = "has two predecessors; lists cannot merge, so remove one link",
        [FAULT_CYCLE] = "is on a cycle; a list must end, so remove one link",
    };
    struct shape_fault fault = ((struct list_ranking *)context->state)->lists.fault;
    fault_word(context, fault, problems[fault.kind]);
}

static json_t *describe(const struct job_context *context)
{
    return json_pack("{so}", "lists",
                     reply_count(((struct list_ranking *)context->state)->lists.lists));
}

static void release(void *state)
{
    struct list_ranking *ranking = state;
    numbers_free(&ranking->successors);
    numbers_free(&ranking->weights);
    numbers_free(&ranking->ranks);
    numbers_free(&ranking->heads);
}

const struct job_driver rank_list_driver = {
    .state_bytes = sizeof(struct list_ranking),
    .inputs = {"successors", "weights"},
    .begin = begin,
    .read = read_lists,
    .resolve = resolve,
    .allocate = allocate,
    .word_failure = word_failure,
    .describe = describe,
    .release = release,
};
