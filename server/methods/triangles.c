#include "server/jobs/graph_wait.h"
#include "server/jobs/host_indexes.h"
#include "server/methods/flat.h"
#include "server/methods/handlers.h"
#include "server/output/delivery.h"
#include "server/persistence/persistence.h"

#include <stdlib.h>

/* Indexed by their enums. The method table lets no other word through. */
static const char *const strategies[] = {"auto", "one-phase", "two-phase", "bitmap", NULL};
static const char *const orientations[] = {"auto", "id", "degree", NULL};
static const char *const details[] = {"graph", "vertex", "edge", NULL};

static const struct table_column vertex_columns[] = {
    {"vertex", COLUMN_VERTEX}, {"triangles", COLUMN_COUNT}, {"clustering", COLUMN_REAL}};
static const struct table_column edge_columns[] = {
    {"source", COLUMN_VERTEX}, {"target", COLUMN_VERTEX}, {"triangles", COLUMN_COUNT}};

struct triangle_job {
    struct triangle_query query;
    struct triangle_run *run;
    uint64_t next_unit;
    struct triangle_run outcome; /* A copy that outlives `run`. */

    struct triangle_rows rows;
    void *row_memory;
    uint64_t row_bytes;
    struct budget *budget;
};

static bool begin(struct job *job)
{
    struct triangle_job *count = job->state;
    const json_t *params = job->request->params;
    count->query =
        (struct triangle_query){.strategy = param_word(params, "strategy", strategies, 0),
                                .orientation = param_word(params, "orientation", orientations, 0),
                                .per = param_word(params, "per", details, PER_GRAPH)};
    count->budget = job->host_memory;
    if (!delivery_begin(job, count->query.per != PER_GRAPH, "add per=vertex or per=edge"))
        return false;
    job->version = job_acquire_graph(job, job->graph);
    job->resolves = job->version && job->version->is_updated && count->query.per != PER_GRAPH;
    return job->version;
}

static bool resolve(struct job *job)
{
    return flat_places(job, job->version, &((struct triangle_job *)job->state)->query.places);
}

static uint64_t bytes(struct job *job)
{
    struct engine *engine = job->engine;
    return engine->ops->triangles_bytes(engine, job->version->csr.graph,
                                        &((struct triangle_job *)job->state)->query);
}

static uint64_t host_bytes(struct job *job)
{
    return host_indexes_guess(job, &triangle_blocks_index);
}

static bool allocate_rows(struct job *job, struct triangle_job *count)
{
    struct row_range range;
    if (!delivery_range(job, count->run->total_rows, &range))
        return false;
    struct triangle_rows *rows = &count->rows;
    bool per_vertex = count->query.per == PER_VERTEX;
    size_t row_size = per_vertex ? sizeof(uint64_t) + 2 * sizeof(uint32_t)
                                 : sizeof(struct edge) + sizeof(uint32_t);
    if (!budget_take(count->budget, range.count * row_size, "the table", &job->err))
        return false;
    count->row_bytes = range.count * row_size;
    if (!(count->row_memory = malloc(count->row_bytes + 1)))
        return error_no_host_memory(&job->err);

    *rows = (struct triangle_rows){.first = range.first, .count = range.count};
    if (per_vertex) {
        rows->vertex_triangles = count->row_memory;
        rows->vertices = (uint32_t *)(rows->vertex_triangles + range.count);
        rows->degrees = rows->vertices + range.count;
    } else {
        rows->edges = count->row_memory;
        rows->edge_triangles = (uint32_t *)(rows->edges + range.count);
    }
    return true;
}

static enum step count_some(struct job *job, struct triangle_job *count, struct stream *stream)
{
    const struct engine_ops *ops = stream->engine->ops;
    if (!control_check(&job->control, &job->err))
        return STEP_FAILED;
    if (!count->run) {
        count->run =
            ops->triangles_prepare(stream, job->version->csr.graph, &count->query, &job->err);
        return count->run && (!job->writes || allocate_rows(job, count)) ? STEP_MORE : STEP_FAILED;
    }
    struct triangle_run *run = count->run;
    if (count->next_unit < run->units) {
        control_report(&job->control, "counting", count->next_unit, run->units);
        if (!ops->triangles_run(stream, run, &count->next_unit, run->units, &job->err))
            return STEP_FAILED;
        return count->next_unit < run->units || job->writes ? STEP_MORE : STEP_DONE;
    }
    return !job->writes || ops->triangles_rows(stream, run, &count->rows, &job->err) ? STEP_DONE
                                                                                     : STEP_FAILED;
}

static enum step step(struct job *job, struct stream *stream)
{
    struct triangle_job *count = job->state;
    enum step outcome = count_some(job, count, stream);
    if (outcome != STEP_MORE && count->run) {
        count->outcome = *count->run;
        stream->engine->ops->triangles_free(stream, count->run);
        count->run = NULL;
    }
    return outcome;
}

static void get_vertex_row(const void *source, uint64_t row, union cell *cells)
{
    const struct triangle_rows *rows = source;
    uint64_t degree = rows->degrees[row], pairs = degree * (degree - 1) / 2;
    cells[0].vertex = rows->vertices[row];
    cells[1].count = rows->vertex_triangles[row];
    cells[2].real = pairs ? (double)cells[1].count / (double)pairs : 0;
}

static void get_edge_row(const void *source, uint64_t row, union cell *cells)
{
    const struct triangle_rows *rows = source;
    cells[0].vertex = rows->edges[row].source;
    cells[1].vertex = rows->edges[row].target;
    cells[2].count = rows->edge_triangles[row];
}

static bool write_rows(struct job *job)
{
    struct triangle_job *count = job->state;
    bool per_vertex = count->query.per == PER_VERTEX;
    struct table table = {
        .columns = per_vertex ? vertex_columns : edge_columns,
        .column_count = sizeof vertex_columns / sizeof *vertex_columns,
        .ids = job->version->annotations.ids,
        .rows = count->rows.count,
        .get_row = per_vertex ? get_vertex_row : get_edge_row,
        .source = &count->rows,
    };
    return delivery_write(job, &table, count->outcome.total_rows);
}

static json_t *finish(struct job *job)
{
    const struct triangle_run *outcome = &((struct triangle_job *)job->state)->outcome;
    job->version->knows_triangles = true;
    job->version->triangles = outcome->triangles;
    persistence_note_triangles(job->persistence, job->version);
    json_t *result = json_pack("{so ss ss}", "triangles", reply_count(outcome->triangles),
                               "strategy", strategies[outcome->query.strategy], "orientation",
                               orientations[outcome->query.orientation]);
    if (job->writes)
        delivery_describe(job, outcome->total_rows, result);
    return result;
}

static void release(void *state)
{
    struct triangle_job *count = state;
    free(count->row_memory);
    budget_give(count->budget, count->row_bytes);
}

const struct job_type triangles_job = {
    .state_bytes = sizeof(struct triangle_job),
    .begin = begin,
    .resolve = resolve,
    .bytes = bytes,
    .host_bytes = host_bytes,
    .step = step,
    .write = write_rows,
    .finish = finish,
    .release = release,
};
