#include "runtime/counted.h"
#include "server/methods/flat.h"
#include "server/methods/handlers.h"
#include "server/methods/input.h"
#include "server/methods/rank/fault.h"
#include "server/output/delivery.h"

enum { RESULT_ARRAYS = 4 };

static const struct table_column columns[] = {{"vertex", COLUMN_VERTEX},
                                              {"parent", COLUMN_OPTIONAL_VERTEX},
                                              {"depth", COLUMN_COUNT},
                                              {"preorder", COLUMN_COUNT},
                                              {"size", COLUMN_COUNT}};

struct rooting {
    struct tree_job forest; /* Its arrays are one allocation, which starts with the parents. */
    struct row_range range;
};

static bool find_root(struct job *job, uint32_t *root)
{
    struct id id;
    *root = NO_NODE;
    if (!input_id(param_value(job->request->params, "root"), &id) ||
        ids_find(job->version->annotations.ids, id, root))
        return true;
    error_set(&job->err, ERR_NOT_FOUND, "the graph has no vertex %s; correct 'root'",
              input_show_id(id).text);
    return error_name_vertex(&job->err, id);
}

static bool begin(struct job *job)
{
    struct rooting *rooting = job->state;
    if (!delivery_begin_by_vertex(job, &rooting->range))
        return false;
    job->resolves = job->version->is_updated && !job->only_estimate;
    return find_root(job, &rooting->forest.root);
}

static bool resolve(struct job *job)
{
    return flat_places(job, job->version, &((struct rooting *)job->state)->forest.places);
}

static uint64_t bytes(struct job *job)
{
    struct engine *engine = job->engine;
    return engine->ops->rank_tree_bytes(engine, job->version->csr.graph);
}

static bool allocate_rows(struct job *job, struct tree_job *forest)
{
    size_t vertices = job->version->vertices;
    forest->parents =
        counted_alloc(job->host_memory, RESULT_ARRAYS * vertices * sizeof(uint32_t), &job->err);
    if (!forest->parents)
        return false;
    forest->depths = forest->parents + vertices;
    forest->preorders = forest->depths + vertices;
    forest->sizes = forest->preorders + vertices;
    return true;
}

static enum step step(struct job *job, struct stream *stream)
{
    struct tree_job *forest = &((struct rooting *)job->state)->forest;
    if (!control_check(&job->control, &job->err) || !allocate_rows(job, forest))
        return STEP_FAILED;
    if (stream->engine->ops->rank_tree(stream, job->version->csr.graph, forest, &job->err))
        return STEP_DONE;
    fault_word_for_forest(job, forest->fault);
    return STEP_FAILED;
}

static void get_row(const void *source, uint64_t row, union cell *cells)
{
    const struct rooting *rooting = source;
    const struct tree_job *forest = &rooting->forest;
    uint32_t vertex = id_vertex_at(forest->places, (uint32_t)(rooting->range.first + row));
    uint32_t parent = forest->parents[vertex];
    cells[0].vertex = vertex;
    cells[1].optional.is_null = parent == NO_NODE;
    cells[1].optional.vertex = parent == NO_NODE ? vertex : parent;
    cells[2].count = forest->depths[vertex];
    cells[3].count = forest->preorders[vertex];
    cells[4].count = forest->sizes[vertex];
}

static bool write_rows(struct job *job)
{
    const struct rooting *rooting = job->state;
    struct table table = {
        .columns = columns,
        .column_count = sizeof columns / sizeof *columns,
        .ids = job->version->annotations.ids,
        .rows = rooting->range.count,
        .get_row = get_row,
        .source = rooting,
    };
    return delivery_write(job, &table, job->version->vertices);
}

static json_t *finish(struct job *job)
{
    const struct rooting *rooting = job->state;
    json_t *result = json_pack("{so}", "trees", reply_count(rooting->forest.trees));
    delivery_describe(job, job->version->vertices, result);
    return result;
}

static void release(void *state)
{
    counted_free(((struct rooting *)state)->forest.parents);
}

const struct job_type rank_tree_job = {
    .state_bytes = sizeof(struct rooting),
    .begin = begin,
    .resolve = resolve,
    .bytes = bytes,
    .step = step,
    .write = write_rows,
    .finish = finish,
    .release = release,
};
