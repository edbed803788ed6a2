#include "protocol/extensions.h"
#include "server/methods/creation.h"
#include "server/methods/handlers.h"
#include "server/methods/input.h"
#include "server/rpc/client.h"
#include "server/server.h"

#include <fcntl.h>
#include <unistd.h>

enum { WEIGHT_COLUMN = 2 };

struct load {
    struct creation made;
    struct read_result input;
};

static bool check_inline(const json_t *params, struct error *err)
{
    static const char *const for_files[] = {"format", "header", "separator", "columns"};
    for (size_t i = 0; i < sizeof for_files / sizeof *for_files; i++)
        if (param_value(params, for_files[i]))
            return error_set(err, ERR_INVALID_PARAMS,
                             "'%s' describes a file, but the edges are inline; leave it out",
                             for_files[i]);
    return true;
}

static bool check_source(struct job *job)
{
    const struct request *request = job->request;
    if (param_value(request->params, "path"))
        return client_may_name_paths(request->client, "path", &job->err);
    if (json_is_array(param_value(request->params, "edges")))
        return check_inline(request->params, &job->err);
    return input_check_readable(job, "edges");
}

/* Whoever speaks of weights and forgets `weighted` would get wrong scores without a word. */
static bool check_weight_options(const json_t *params, struct error *err)
{
    bool has_column = json_array_size(param_value(params, "columns")) > WEIGHT_COLUMN;
    if (param_value(params, "weighted") || !(has_column || param_value(params, "repeats")))
        return true;
    return error_set(err, ERR_INVALID_PARAMS,
                     "%s is about weights; add weighted=true, or leave it out",
                     has_column ? "the third of 'columns'" : "'repeats'");
}

static bool begin(struct job *job)
{
    job->reads = true;
    return check_source(job) && check_weight_options(job->request->params, &job->err) &&
           input_check_readable(job, "labels") &&
           creation_begin(job, &((struct load *)job->state)->made);
}

static bool get_edge(void *rows, uint64_t index, struct id pair[2], struct error *err)
{
    return input_row_id(rows, index, 0, "an id", &pair[0], err) &&
           input_row_id(rows, index, 1, "an id", &pair[1], err);
}

static bool get_edge_weight(void *rows, uint64_t index, double *weight, struct error *err)
{
    return input_row_weight(rows, index, WEIGHT_COLUMN, weight, err);
}

static bool get_label(void *rows, uint64_t index, struct id pair[2], struct error *err)
{
    return input_row_id(rows, index, 0, "an id", &pair[0], err) &&
           input_row_id(rows, index, 1, "a label", &pair[1], err);
}

static enum repeats repeats_of(const json_t *params)
{
    static const char *const words[] = {
        [REPEATS_AUTO] = "auto", [REPEATS_SUM] = "sum", [REPEATS_FIRST] = "first", NULL};
    return param_word(params, "repeats", words, REPEATS_AUTO);
}

static struct read_options options_of(const json_t *params)
{
    const json_t *columns = param_value(params, "columns");
    struct read_options options = {
        .format = param_string(params, "format"),
        .separator = param_string(params, "separator"),
        .directed = input_choice(params, "directed"),
        .header = input_choice(params, "header"),
        .has_columns = columns,
        .weighted = param_flag(params, "weighted"),
        .repeats = repeats_of(params),
    };
    options.has_weight_column = options.weighted && json_array_size(columns) > WEIGHT_COLUMN;
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const json_t *column = json_array_get(columns, i);
        options.columns[i] =
            (struct column_choice){json_string_value(column), (uint32_t)json_number_value(column)};
    }
    return options;
}

static bool read_file(struct job *job, struct read_result *input)
{
    const char *path = param_string(job->request->params, "path");
    struct read_options options = options_of(job->request->params);
    struct descriptor from = input_descriptor(job, "edges");
    if (path && !descriptor_open(&from, path, O_RDONLY, &job->err))
        return false;
    if (path && !options.format)
        options.format = extension_input_format(path);
    bool ok =
        read_graph(&from, &options, &job->server->host_memory, &job->control, input, &job->err);
    if (path)
        close(from.fd);
    if (path && !ok)
        input_blame(&job->err, quote_string(path).text);
    return ok;
}

static bool load_edges(struct job *job, struct read_result *input)
{
    const json_t *params = job->request->params;
    bool weighted = param_flag(params, "weighted");
    struct input_rows edges = {param_value(params, "edges"), "edges",
                               weighted ? "[1,2,0.5]" : "[1,2]"};
    if (!json_is_array(edges.rows))
        return read_file(job, input);
    return read_inline(get_edge, &edges, json_array_size(edges.rows),
                       param_flag(params, "directed"), &job->server->host_memory, &job->control,
                       input, &job->err) &&
           (!weighted || read_inline_weights(get_edge_weight, &edges, repeats_of(params),
                                             &job->control, input, &job->err));
}

static bool load_labels(struct job *job, struct read_result *input)
{
    struct input_rows labels = {param_value(job->request->params, "labels"), "labels", "[1,\"A\"]"};
    if (!labels.rows)
        return true;
    struct descriptor from = input_descriptor(job, "labels");
    bool ok = json_is_array(labels.rows)
                  ? read_inline_labels(get_label, &labels, json_array_size(labels.rows),
                                       &job->control, input, &job->err)
                  : read_labels(&from, &job->control, input, &job->err);
    return ok || input_blame_parameter(&job->err, "labels");
}

static bool read_input(struct job *job)
{
    struct load *load = job->state;
    if (!load_edges(job, &load->input) || !load_labels(job, &load->input))
        return false;
    load->made.ids = load->input.ids;
    load->made.labels = load->input.labels;
    load->made.weights = load->input.weights;
    load->input.ids = NULL;
    load->input.labels = NULL;
    load->input.weights = NULL;
    return true;
}

static uint64_t bytes(struct job *job)
{
    struct load *load = job->state;
    return load->made.engine->ops->build_bytes(load->made.engine, &load->input.edges);
}

static enum step step(struct job *job, struct lane *lane)
{
    struct load *load = job->state;
    load->made.graph = lane->engine->ops->build(lane, &load->input.edges, &job->err);
    return load->made.graph ? STEP_DONE : STEP_FAILED;
}

static json_t *finish(struct job *job)
{
    struct load *load = job->state;
    const struct read_result *input = &load->input;
    json_t *result = creation_publish(job, &load->made);
    json_object_update_new(result, json_pack("{ss? sb ss?}", "format", input->format, "header",
                                             input->header, "separator",
                                             input->separator[0] ? input->separator : NULL));
    if (input->title_lines)
        json_object_set_new(result, "title_lines", reply_count(input->title_lines));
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
    .step = step,
    .finish = finish,
    .release = release,
};
