#include "graph/read/read.h"
#include "server/methods/creation.h"
#include "server/methods/handlers.h"
#include "server/rpc/client.h"
#include "server/server.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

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

static bool check_source(const struct request *request, struct error *err)
{
    json_t *edges = param_value(request->params, "edges");
    if (!edges == !param_value(request->params, "path"))
        return error_set(err, ERR_INVALID_PARAMS, "give exactly one of 'edges' and 'path'");
    if (!edges)
        return client_may_name_paths(request->client, "path", err);
    if (json_is_array(edges))
        return check_inline(request->params, err);
    int fd = request->fds[param_descriptor(request->params, "edges")];
    return (fcntl(fd, F_GETFL) & O_ACCMODE) != O_WRONLY ||
           error_set(err, ERR_INVALID_PARAMS, "the descriptor for 'edges' is not open for reading");
}

static bool begin(struct job *job)
{
    return check_source(job->request, &job->err) &&
           creation_begin(job, &((struct load *)job->state)->made);
}

/* As in a file, whatever follows the two ids is passed over. */
static bool get_inline_edge(void *edges, uint64_t index, struct id ends[2], struct error *err)
{
    const json_t *row = json_array_get(edges, index);
    if (json_array_size(row) < 2)
        return error_set(err, ERR_BAD_INPUT, "edges[%" PRIu64 "] is not a pair such as [1,2]",
                         index);
    for (size_t i = 0; i < 2; i++) {
        const json_t *id = json_array_get(row, i);
        if (!json_is_integer(id) && !json_is_string(id))
            return error_set(err, ERR_BAD_INPUT,
                             "edges[%" PRIu64 "][%zu] is not an id; write an integer or a string",
                             index, i);
        ends[i] =
            (struct id){json_string_value(id), json_string_length(id), json_integer_value(id)};
    }
    return true;
}

static enum choice choice_of(const json_t *params, const char *name)
{
    if (!param_value(params, name))
        return CHOICE_AUTO;
    return param_flag(params, name) ? CHOICE_YES : CHOICE_NO;
}

static struct read_options options_of(const json_t *params)
{
    const json_t *columns = param_value(params, "columns");
    struct read_options options = {
        .format = param_string(params, "format"),
        .separator = param_string(params, "separator"),
        .directed = choice_of(params, "directed"),
        .header = choice_of(params, "header"),
        .has_columns = columns,
    };
    for (size_t i = 0; columns && i < 2; i++) {
        const json_t *column = json_array_get(columns, i);
        options.columns[i] =
            (struct column_choice){json_string_value(column), (uint32_t)json_number_value(column)};
    }
    return options;
}

static bool read_file(struct job *job, struct read_result *input)
{
    const struct request *request = job->request;
    const char *path = param_string(request->params, "path");
    struct read_options options = options_of(request->params);
    struct descriptor from = {.idle_ms = job->server->options->idle_ms, .control = &job->control};
    if (!path)
        from.fd = request->fds[param_descriptor(request->params, "edges")];
    else if (!descriptor_open(&from, path, O_RDONLY, &job->err))
        return false;
    bool ok =
        read_graph(&from, &options, &job->server->host_memory, &job->control, input, &job->err);
    if (path)
        close(from.fd);
    if (path && !ok && job->err.kind == ERR_BAD_INPUT) {
        uint64_t line = job->err.line;
        error_set(&job->err, ERR_BAD_INPUT, "%s: %s", quote_string(path).text, job->err.message);
        job->err.line = line;
    }
    return ok;
}

static bool read_edges(struct job *job)
{
    struct load *load = job->state;
    const json_t *params = job->request->params;
    json_t *edges = param_value(params, "edges");
    bool ok = json_is_array(edges)
                  ? read_inline(get_inline_edge, edges, json_array_size(edges),
                                param_flag(params, "directed"), &job->server->host_memory,
                                &job->control, &load->input, &job->err)
                  : read_file(job, &load->input);
    load->made.ids = load->input.ids;
    load->input.ids = NULL;
    return ok;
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
    .read = read_edges,
    .bytes = bytes,
    .step = step,
    .finish = finish,
    .release = release,
};
