#include "server/methods/flat.h"
#include "server/methods/handlers.h"
#include "server/methods/input.h"
#include "server/methods/rank/fault.h"
#include "server/methods/rank/list_input.h"
#include "server/output/delivery.h"

static const struct table_column chain_columns[] = {
    {"vertex", COLUMN_VERTEX}, {"head", COLUMN_VERTEX}, {"rank", COLUMN_COUNT}};

struct list_ranking {
    struct number_array successors, weights, ranks, heads;
    struct list_job lists;
    struct row_range range;
    struct id_places places;
};

static bool begin_chains(struct job *job, struct list_ranking *ranking)
{
    if (param_value(job->request->params, "weights"))
        return error_set(&job->err, ERR_INVALID_PARAMS,
                         "'weights' goes with 'successors', not with 'graph'; leave it out");
    if (!delivery_begin_by_vertex(job, &ranking->range))
        return false;
    ranking->lists.count = job->version->vertices;
    job->resolves = job->version->is_updated && !job->only_estimate;
    return job->version->directed ||
           error_set(&job->err, ERR_INVALID_PARAMS,
                     "the graph %s is undirected, so its chains have no heads; load it with "
                     "directed=true, or use rank.tree",
                     quote_string(job->graph).text);
}

static bool begin(struct job *job)
{
    if (job->graph[0])
        return begin_chains(job, job->state);
    job->reads = true;
    return input_check_readable(job, "successors") && input_check_readable(job, "weights") &&
           delivery_begin(job, true, NULL);
}

static bool read_lists(struct job *job)
{
    struct list_ranking *ranking = job->state;
    struct list_job *lists = &ranking->lists;
    if (!list_read_successors(job, &ranking->successors))
        return false;
    lists->successors = ranking->successors.items;
    lists->count = ranking->successors.count;
    if (job->writes && !delivery_range(job, lists->count, &ranking->range))
        return false;

    enum number_type rank_type = NUMBER_UINT32;
    if (param_value(job->request->params, "weights")) {
        if (!list_read_weights(job, lists->count, &ranking->weights))
            return false;
        rank_type = ranking->weights.type;
        lists->weight_type = rank_type == NUMBER_FLOAT64 ? WEIGHTS_REAL : WEIGHTS_INTEGER;
        lists->weights = ranking->weights.items;
    }
    return numbers_new(&ranking->ranks, rank_type, lists->count, job->host_memory, &job->err);
}

static bool resolve(struct job *job)
{
    return flat_places(job, job->version, &((struct list_ranking *)job->state)->places);
}

/* A graph can move until its job is admitted, and admission asks this last. */
static uint64_t bytes(struct job *job)
{
    struct engine *engine = job->engine;
    struct list_job *lists = &((struct list_ranking *)job->state)->lists;
    lists->graph = job->version ? job->version->csr.graph : NULL;
    return engine->ops->rank_lists_bytes(engine, lists);
}

static bool allocate_chain_rows(struct job *job, struct list_ranking *ranking)
{
    struct budget *budget = job->host_memory;
    return numbers_new(&ranking->ranks, NUMBER_UINT32, ranking->lists.count, budget, &job->err) &&
           numbers_new(&ranking->heads, NUMBER_UINT32, ranking->lists.count, budget, &job->err);
}

static enum step step(struct job *job, struct stream *stream)
{
    struct list_ranking *ranking = job->state;
    struct list_job *lists = &ranking->lists;
    if (!control_check(&job->control, &job->err) ||
        (job->version && !allocate_chain_rows(job, ranking)))
        return STEP_FAILED;
    lists->ranks = ranking->ranks.items;
    lists->heads = ranking->heads.items;
    if (stream->engine->ops->rank_lists(stream, lists, &job->err))
        return STEP_DONE;
    fault_word_for_lists(job, lists->fault);
    return STEP_FAILED;
}

static void get_chain_row(const void *source, uint64_t row, union cell *cells)
{
    const struct list_ranking *ranking = source;
    uint32_t vertex = id_vertex_at(ranking->places, (uint32_t)(ranking->range.first + row));
    cells[0].vertex = vertex;
    cells[1].vertex = ranking->lists.heads[vertex];
    cells[2].count = ((const uint32_t *)ranking->lists.ranks)[vertex];
}

static bool write_chains(struct job *job, const struct list_ranking *ranking)
{
    struct table table = {
        .columns = chain_columns,
        .column_count = sizeof chain_columns / sizeof *chain_columns,
        .ids = job->version->annotations.ids,
        .rows = ranking->range.count,
        .get_row = get_chain_row,
        .source = ranking,
    };
    return delivery_write(job, &table, ranking->lists.count);
}

static bool write_ranks(struct job *job)
{
    const struct list_ranking *ranking = job->state;
    if (job->version)
        return write_chains(job, ranking);
    struct array_set set = {
        .arrays = {{"ranks", "rank", ranking->ranks.type, ranking->ranks.items}},
        .count = 1,
        .length = ranking->lists.count,
        .position_column = "node",
    };
    return delivery_write_arrays(job, &set);
}

static json_t *finish(struct job *job)
{
    const struct list_job *lists = &((struct list_ranking *)job->state)->lists;
    json_t *result = json_pack("{so}", "lists", reply_count(lists->lists));
    (job->version ? delivery_describe : delivery_describe_arrays)(job, lists->count, result);
    return result;
}

static void release(void *state)
{
    struct list_ranking *ranking = state;
    numbers_free(&ranking->successors);
    numbers_free(&ranking->weights);
    numbers_free(&ranking->ranks);
    numbers_free(&ranking->heads);
}

const struct job_type rank_list_job = {
    .state_bytes = sizeof(struct list_ranking),
    .begin = begin,
    .read = read_lists,
    .resolve = resolve,
    .bytes = bytes,
    .step = step,
    .write = write_ranks,
    .finish = finish,
    .release = release,
};
