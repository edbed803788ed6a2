#include "client/gqctl/call.h"

#include "client/gqctl/connection.h"
#include "client/gqctl/dot.h"
#include "client/gqctl/json_text.h"
#include "client/gqctl/output.h"
#include "client/gqctl/parquet.h"
#include "client/gqctl/progress.h"
#include "client/gqctl/remarks.h"
#include "client/gqctl/render.h"
#include "client/gqctl/request.h"
#include "client/gqctl/signals.h"
#include "protocol/params.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { SCREEN_ROWS = 20 };

struct call {
    const struct options *options;
    struct request request;
    struct converters converters;
    struct output table;  /* Open if the daemon writes rows to a descriptor of ours. */
    struct output result; /* Closed if the table has taken stdout. */
    bool json;            /* Even on a terminal. */
    size_t row_limit;
};

/* The daemon gets only a descriptor, so it cannot see the file's extension. */
static enum status name_output_format(struct request *request, const char *path)
{
    bool exports = request->method == &methods[METHOD_GRAPH_EXPORT];
    const char *given = param_string(request->params, "output_format"), *format;
    if (!given && exports)
        given = param_string(request->params, "format");
    enum status status =
        output_choose_format(path, exports ? OUTPUT_GRAPH : OUTPUT_TABLE, given, &format);
    const char *promised = extension_compression(path),
               *compression = param_string(request->params, "output_compression");
    if (status == STATUS_DONE && promised && !compression)
        status = request_set(request, "output_compression", json_string(promised));
    if (status != STATUS_DONE || given)
        return status;
    bool is_for_graphs = strcmp(format, "edgelist") == 0 || strcmp(format, "mtx") == 0;
    return request_set(request, is_for_graphs ? "format" : "output_format", json_string(format));
}

static enum status send_table_to(struct call *call, const char *path)
{
    struct request *request = &call->request;
    if (param_flag(request->params, "estimate")) /* No rows come, so the file must stay as it is. */
        return STATUS_DONE;
    if (parquet_is_asked(request, path))
        return parquet_write_output(&call->converters, request, path, &call->table);
    enum status status = name_output_format(request, path);
    if (status != STATUS_DONE)
        return status;
    /* Nobody will be here to rename the file, so the daemon must be the one to put it in place. */
    if (param_flag(request->params, "async") && output_is_renamed(path))
        return request_set_path(request, "output", path);
    status = output_open(&call->table, path);
    if (status != STATUS_DONE)
        return status;
    output_widen_pipe(fileno(call->table.stream));
    return request_set_descriptor(request, "output", fileno(call->table.stream));
}

static bool is_for_people(const struct call *call, FILE *stream)
{
    return !call->json && isatty(fileno(stream));
}

/* Decides where the table and the result go, and asks for no more rows than will be shown. */
static enum status plan_outputs(struct call *call)
{
    const char *path = call->options->output;
    struct request *request = &call->request;
    if (call->options->dot) {
        enum status status = dot_prepare(request, call->options);
        return status == STATUS_DONE ? output_open_for(&call->result, path, OUTPUT_DRAWING)
                                     : status;
    }
    bool has_table = request_has_table(request);
    bool is_bounded = param_value(request->params, "top") || param_value(request->params, "limit");
    call->row_limit = is_bounded ? SIZE_MAX : SCREEN_ROWS;
    if (path && has_table) {
        enum status status = send_table_to(call, path);
        bool has_stdout = call->table.stream == stdout;
        return status != STATUS_DONE || has_stdout ? status : output_open(&call->result, NULL);
    }
    if (path) {
        call->json = true;
        return output_open_for(&call->result, path, OUTPUT_RESULT);
    }
    enum status status = output_open(&call->result, NULL);
    /* An async job's rows are kept for whoever asks later. */
    if (status == STATUS_DONE && has_table && request->method->has_table &&
        !method_lists(request->method, request->params) && is_for_people(call, stdout) &&
        call->row_limit == SCREEN_ROWS && !param_flag(request->params, "async"))
        return request_set(request, "top", json_integer(SCREEN_ROWS));
    return status;
}

static bool wants_progress(const struct call *call)
{
    const struct options *options = call->options;
    return isatty(STDOUT_FILENO) && isatty(STDERR_FILENO) && call->table.stream != stdout &&
           !options->json && !options->silent && !options->verbose;
}

/* The daemon's write failed on our behalf, so end as that write would have ended us. */
static void end_if_reader_left(const struct output *table)
{
    struct pollfd watched = {.fd = table->stream ? fileno(table->stream) : -1};
    if (poll(&watched, 1, 0) > 0 && watched.revents & (POLLERR | POLLHUP))
        raise(SIGPIPE);
}

static enum status show_result(const struct call *call, json_t *result)
{
    FILE *stream = call->result.stream ? call->result.stream : stderr;
    json_t *of_job = json_object_get(result, "result"); /* Of job.wait and its kin. */
    remarks_show(of_job ? of_job : result, is_for_people(call, stream));
    if (call->options->dot)
        return dot_write(stream, result);
    if (!call->result.stream && call->options->silent)
        return STATUS_DONE;
    if (is_for_people(call, stream)) {
        json_object_del(result, "pattern"); /* The user has just written it. */
        return render_result(stream, call->request.method, result, call->row_limit)
                   ? STATUS_DONE
                   : fail_no_memory();
    }
    json_text_write(stream, result);
    return STATUS_DONE;
}

/* job.wait itself succeeds however the job ended, but a script wants to know. */
static enum status check_awaited_job(const struct request *request, const json_t *result)
{
    const char *state = json_string_value(json_object_get(result, "state"));
    if (request->method != &methods[METHOD_JOB_WAIT] || !state || strcmp(state, "done") == 0)
        return STATUS_DONE;
    const char *why =
        json_string_value(json_object_get(json_object_get(result, "error"), "message"));
    return fail(STATUS_FAILED, "the job ended as %s%s%s", state, why ? ": " : "", why ? why : "");
}

static enum status report_refusal(const struct gqd *gqd, const struct request *request)
{
    const char *message = gqd_error_message(gqd),
               *pattern = param_string(request->params, "pattern");
    enum status status = fail_as_client(gqd, request_file_at_fault(request, message));
    if (pattern && !failures_are_silent())
        mistake_point_out(stderr, pattern, message);
    return status;
}

static enum status exchange(struct gqd *gqd, struct call *call)
{
    struct request *request = &call->request;
    enum status status = connection_open(gqd, call->options);
    if (status != STATUS_DONE)
        return status;
    struct progress_bar bar = progress_start();
    json_t *result = gqd_call(gqd, request->name, request->params, request->fds, request->fd_count,
                              wants_progress(call) ? progress_update : NULL, &bar, NO_TIMEOUT);
    signals_limit_time(0, true);
    progress_finish(&bar);
    if (!result)
        end_if_reader_left(&call->table);
    status = parquet_finish(&call->converters, request, result != NULL);
    if (!result)
        return status == STATUS_DONE ? report_refusal(gqd, request) : status;
    status = output_close(&call->table, status);
    if (status == STATUS_DONE)
        status = show_result(call, result);
    if (status == STATUS_DONE)
        status = check_awaited_job(request, result);
    json_decref(result);
    return status;
}

enum status call_command(struct gqd *gqd, const struct options *options)
{
    struct call call = {.options = options, .json = options->json};
    enum status status = request_parse(&call.request, options);
    if (status == STATUS_DONE)
        status = plan_outputs(&call);
    if (status == STATUS_DONE)
        status = parquet_read_inputs(&call.converters, &call.request);
    if (status == STATUS_DONE)
        status = exchange(gqd, &call);
    parquet_abandon(&call.converters, &call.request);
    request_free(&call.request);
    return output_close(&call.result, output_close(&call.table, status));
}
