#include "jobs/fault.h"
#include "jobs/input.h"
#include "jobs/rank_tree/rank_tree.h"
#include "jobs/reply_values.h"
#include "protocol/params.h"
#include "runtime/counted.h"

enum { RESULT_ARRAYS = 4, PARENT_COLUMN = 1 };

static void fill_rows(void *source, struct chunk *chunk)
{
    const struct tree_job *forest = source;
    for (uint64_t row = 0; row < chunk->count; row++) {
        uint32_t vertex = id_vertex_at(forest->places, (uint32_t)(chunk->first + row));
        bool is_root = forest->parents[vertex] == NO_NODE;
        const uint32_t cells[] = {vertex, is_root ? vertex : forest->parents[vertex],
                                  forest->depths[vertex], forest->preorders[vertex],
                                  forest->sizes[vertex]};
        for (size_t i = 0; i < sizeof cells / sizeof *cells; i++)
            ((uint32_t *)chunk->columns[i].values)[row] = cells[i];
        vector_set_null(chunk->columns[PARENT_COLUMN], row, is_root);
    }
}

static bool begin(struct job_context *context)
{
    struct tree_job *forest = context->args.query = context->state;
    context->table.rows = context->graph.vertices;
    context->table.fill = fill_rows;
    context->resolves = !context->only_estimate;
    forest->root = NO_NODE;
    struct id id;
    if (!input_id(param_value(context->params, "root"), &id) ||
        ids_find(context->graph.annotations->ids, id, &forest->root))
        return true;
    error_set(context->err, ERR_NOT_FOUND, "the graph has no vertex %s; correct 'root'",
              input_show_id(id).text);
    return error_name_vertex(context->err, id);
}

static bool resolve(struct job_context *context)
{
    return flat_places(&context->graph, &((struct tree_job *)context->state)->places);
}

/* One allocation, which starts with the parents. */
static bool allocate(struct job_context *context)
{
    struct tree_job *forest = context->state;
    size_t vertices = context->graph.vertices;
    forest->parents =
        counted_alloc(context->budget, RESULT_ARRAYS * vertices * sizeof(uint32_t), context->err);
    if (!forest->parents)
        return false;
    forest->depths = forest->parents + vertices;
    forest->preorders = forest->depths + vertices;
    forest->sizes = forest->preorders + vertices;
    return true;
}

static void word_failure(struct job_context *context)
{
    fault_word(context, ((struct tree_job *)context->state)->fault,
               "is on a cycle, so the graph is no forest; remove an edge of each cycle");
}

static json_t *describe(const struct job_context *context)
{
    return json_pack("{so}", "trees", reply_count(((struct tree_job *)context->state)->trees));
}

static void release(void *state)
{
    counted_free(((struct tree_job *)state)->parents);
}

const struct job_driver rank_tree_driver = {
    .state_bytes = sizeof(struct tree_job),
    .begin = begin,
    .resolve = resolve,
    .allocate = allocate,
    .word_failure = word_failure,
    .describe = describe,
    .release = release,
};
