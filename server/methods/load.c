#include "graph/out_of_core/graph.h"
#include "io/read/collect/finish.h"
#include "protocol/extensions.h"
#include "query/pattern.h"
#include "runtime/arithmetic.h"
#include "server/access/quota.h"
#include "server/access/rights.h"
#include "server/methods/creation.h"
#include "server/methods/graph_input.h"
#include "server/methods/handlers.h"

#include <fcntl.h>
#include <unistd.h>

struct load {
    struct creation made;
    struct read_result input;
    uint64_t spare_bytes; /* Of the engine's memory, for work on the rows. */
};

static bool check_source(struct job *job)
{
    const struct request *request = job->request;
    if (param_value(request->params, "path"))
        return rights_check_path(request->caller, "path", &job->err);
    if (json_is_array(param_value(request->params, "edges")))
        return graph_input_check_inline(request->params, &job->err);
    return input_check_readable(job, "edges");
}

/* A user who gives an option for weights but forgets `weighted` would silently get wrong scores. */
static bool check_weight_options(const json_t *params, struct error *err)
{
    const char *option = graph_input_unused_weight_option(params);
    return !option || error_set(err, ERR_INVALID_PARAMS,
                                "%s is about weights; add weighted=true, or leave it out", option);
}

/* The host can do that work too, so it must never be what makes a load wait or fail. Half of what
 * is free leaves a margin for what other jobs take while the input is read. */
static uint64_t spare_engine_bytes(const struct job *job)
{
    struct engine_memory memory = job->engine->ops->memory(job->engine);
    return smaller(minus(memory.budget, memory.used), quota_memory_left(job->account)) / 2;
}

static bool begin(struct job *job)
{
    const json_t *params = job->request->params;
    bool has_file = !json_is_array(param_value(params, "edges"));
    job->reads = true;
    ((struct load *)job->state)->spare_bytes = spare_engine_bytes(job);
    return check_source(job) && graph_input_check_encoding(params, has_file, &job->err) &&
           check_weight_options(params, &job->err) && input_check_readable(job, "labels") &&
           creation_begin(job);
}

static bool load_edges(struct job *job, struct read_result *input)
{
    const json_t *params = job->request->params;
    const char *path = param_string(params, "path");
    struct read_options options = graph_input_options(params, param_flag(params, "weighted"));
    /* Labels are read against the ids, and may add to them. */
    if (job->engine->ops->build_rows && !param_value(params, "labels")) {
        options.engine = job->engine;
        options.engine_bytes = ((struct load *)job->state)->spare_bytes;
    }
    if (!path)
        return graph_input_read(job, "edges", &options, input);
    struct descriptor from = input_descriptor(job, "edges");
    if (!descriptor_open(&from, path, O_RDONLY, &job->err))
        return false;
    if (!options.format)
        options.format = extension_input_format(path);
    bool ok = read_graph(&from, &options, job->host_memory, &job->control, input, &job->err);
    close(from.fd);
    return ok || input_blame(&job->err, quote_string(path).text);
}

static bool load_labels(struct job *job, struct read_result *input)
{
    struct input_rows labels = graph_input_label_rows(job->request->params);
    if (!labels.rows)
        return true;
    struct descriptor from = input_descriptor(job, "labels");
    graph_input_prepare_labels(job->request->params, input);
    bool ok = json_is_array(labels.rows)
                  ? read_inline_labels(graph_input_get_label, &labels, json_array_size(labels.rows),
                                       &job->control, input, &job->err)
                  : read_labels(&from, NULL, &job->control, input, &job->err);
    return ok || input_blame_parameter(&job->err, "labels");
}

static bool lost_edge_labels(const struct job *job)
{
    return ((struct load *)job->state)->input.lost_edge_labels &&
           !param_value(job->request->params, "edge_labels");
}

/* version->lost_edge_labels is not stored, so after a restart the graph could pass for a
 * pattern. */
static bool check_edge_labels(struct job *job, const struct read_result *input)
{
    return !lost_edge_labels(job) || !job->stores || input->edges.vertices > MAX_PATTERN_VERTICES ||
           error_set(&job->err, ERR_BAD_INPUT,
                     "the edges have labels, which cannot be stored or matched yet, and the graph "
                     "is small enough to be a pattern; give edge_labels=ignore to do without them");
}

static bool read_input(struct job *job)
{
    struct load *load = job->state;
    return load_edges(job, &load->input) && check_edge_labels(job, &load->input) &&
           load_labels(job, &load->input);
}

static uint64_t bytes(struct job *job)
{
    const struct read_result *input = &((struct load *)job->state)->input;
    struct engine *engine = job->engine;
    return has_row_work(input) ? engine->ops->build_rows_bytes(engine, &input->edges, &input->rows)
                               : engine->ops->build_bytes(engine, &input->edges);
}

static uint64_t host_bytes(struct job *job)
{
    struct graph_image bound = image_bound_of_edges(&((struct load *)job->state)->input.edges);
    return graph_image_bytes(bound.vertices, bound.arcs);
}

static bool build_from_rows(struct job *job, struct stream *stream)
{
    struct load *load = job->state;
    struct read_result *input = &load->input;
    const char *path = param_string(job->request->params, "path");
    load->made.graph =
        stream->engine->ops->build_rows(stream, &input->edges, &input->rows, &job->err);
    return load->made.graph && (finish_from_engine(input, load->made.graph->vertices, &job->err) ||
                                (path && input_blame(&job->err, quote_string(path).text)));
}

static enum step step(struct job *job, struct stream *stream)
{
    struct load *load = job->state;
    struct read_result *input = &load->input;
    if (!has_row_work(input))
        load->made.graph = stream->engine->ops->build(stream, &input->edges, &job->err);
    else if (!build_from_rows(job, stream))
        return STEP_FAILED;
    load->made.annotations = (struct annotations){input->ids, input->labels, input->weights};
    input->ids = NULL;
    input->labels = input->weights = NULL;
    if (job->stores)
        edge_blocks_free(&input->edges); /* The copy of the CSR needs their room. */
    return creation_end_step(job, stream);
}

static bool propose(struct job *job, struct plan *plan)
{
    if (!creation_propose(job, plan))
        return false;
    plan->next->lost_edge_labels = lost_edge_labels(job);
    return true;
}

static json_t *finish(struct job *job)
{
    struct load *load = job->state;
    json_t *result = creation_finish(job);
    json_object_update_new(result, graph_input_describe(&load->input));
    return result;
}

static void release(void *state)
{
    struct load *load = state;
    creation_release(&load->made);
    read_result_free(&load->input);
}

const struct job_type load_job = {
    .state_bytes = sizeof(struct load),
    .begin = begin,
    .read = read_input,
    .bytes = bytes,
    .host_bytes = host_bytes,
    .step = step,
    .store = creation_store,
    .propose = propose,
    .finish = finish,
    .release = release,
};
