#include "server/jobs/graph_wait.h"
#include "server/methods/compute.h"
#include "server/methods/export/losses.h"
#include "server/methods/export/views.h"
#include "server/methods/handlers.h"
#include "server/output/delivery.h"
#include "server/output/options.h"

static bool choose_format(struct job *job, struct export_state *export)
{
    const json_t *params = job->request->params;
    const char *name = param_string(params, "format");
    const char *as_table = param_string(params, "output_format");
    if (name && !export->has_output)
        return error_set(&job->err, ERR_INVALID_PARAMS, "'format' needs 'output'");
    if (name && as_table && strcmp(name, as_table) != 0)
        return error_set(&job->err, ERR_INVALID_PARAMS,
                         "'format' is %s but 'output_format' is %s; leave one out", name, as_table);
    if (!(name = output_choose_format(job, OUTPUT_GRAPH, name ? name : as_table)))
        return false;
    if (strcmp(name, "auto") == 0)
        name =
            export->per_vertex || ids_longest_name(job->version->annotations.ids) ? "arrow" : "npy";
    export->format = choice_index(name, export_formats);
    if (export->format == EXPORT_MTX && param_is_memory(params, "output"))
        return error_set(&job->err, ERR_INVALID_PARAMS,
                         "Matrix Market cannot be cut into memory files; give 'output' a file");
    return !export->per_vertex || export->format != EXPORT_MTX ||
           error_set(&job->err, ERR_INVALID_PARAMS,
                     "Matrix Market cannot hold the table of per=vertex; give format=csv");
}

static bool resolve(struct job *job)
{
    struct export_state *export = job->state;
    struct job_graph graph = compute_graph(job, job->version);
    return flat_places(&graph, &export->places) && flat_labels(&graph, &export->labels) &&
           (export->per_vertex || flat_weights(&graph, &export->weights));
}

static bool begin(struct job *job)
{
    static const char *const details[] = {"edge", "vertex", NULL};
    struct export_state *export = job->state;
    export->has_output = param_value(job->request->params, "output");
    export->per_vertex = param_word(job->request->params, "per", details, 0);
    if (!delivery_begin(job, true, NULL) ||
        !(export->version = job->version = job_acquire_graph(job, job->graph)) ||
        !choose_format(job, export))
        return false;
    job->skips_engine = export->per_vertex;
    job->resolves = job->version->is_updated && !job->only_estimate;
    struct row_range range;
    return job->only_estimate || (delivery_range(job, export_total_rows(export), &range) &&
                                  (job->resolves || resolve(job)));
}

static uint64_t bytes(struct job *job)
{
    (void)job;
    return 0;
}

/* With its own copy of the lists, or a hold on an out-of-core graph's, the job holds up no other
 * while it writes. */
static enum step step(struct job *job, struct stream *stream)
{
    struct export_state *export = job->state;
    control_report(&job->control, "copying", 0, 0);
    if (control_check(&job->control, &job->err))
        export->image = stream->engine->ops->to_image(stream, job->version->csr.graph,
                                                      job->host_memory, &job->err);
    return export->image ? STEP_DONE : STEP_FAILED;
}

static bool write_rows(struct job *job)
{
    struct export_state *export = job->state;
    struct budget *budget = job->host_memory;
    struct graph_image *image = export->image;
    export->image = NULL;
    control_report(&job->control, "ordering", 0, 0);
    return (export->per_vertex ||
            edge_rows_make(&export->edges, image, export->places, export->weights, budget,
                           &job->control, &job->err)) &&
           (!export->has_output || losses_count(export, budget, &job->control, &job->err)) &&
           views_write(job, export);
}

static json_t *finish(struct job *job)
{
    const struct export_state *export = job->state;
    json_t *result = json_object();
    delivery_describe(job, &(struct table){.rows = export_total_rows(export)}, result);
    if (export->has_output) {
        json_object_set_new(result, "format", json_string(export_formats[export->format]));
        losses_describe(export, job->escaped_cells > 0, result);
    }
    return result;
}

static void release(void *state)
{
    struct export_state *export = state;
    graph_image_free(export->image);
    edge_rows_free(&export->edges);
}

const struct job_type export_job = {
    .state_bytes = sizeof(struct export_state),
    .begin = begin,
    .resolve = resolve,
    .bytes = bytes,
    .step = step,
    .write = write_rows,
    .finish = finish,
    .release = release,
};
