#include "server/table/delivery.h"

#include "server/rpc/client.h"
#include "server/server.h"
#include "server/table/format.h"
#include "server/table/output.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

enum { FLUSH_BYTES = 256 << 10, ROWS_PER_CHECK = 4096 };

static bool has(const struct job *job, const char *parameter)
{
    return param_value(job->request->params, parameter);
}

bool delivery_begin(struct job *job, bool has_table, const char *how_to_get_one)
{
    static const char *const parameters[] = {"top", "offset", "output", "output_format"};
    struct request *request = job->request;
    for (size_t i = 0; !has_table && i < sizeof parameters / sizeof *parameters; i++)
        if (has(job, parameters[i]))
            return error_set(&job->err, ERR_INVALID_PARAMS,
                             "'%s' applies to rows, and there are none; %s", parameters[i],
                             how_to_get_one);
    if (has(job, "output_format") && !has(job, "output"))
        return error_set(&job->err, ERR_INVALID_PARAMS, "'output_format' needs 'output'");
    job->writes = has_table && !job->only_estimate;

    int index = param_descriptor(request->params, "output");
    if (index >= 0 && (fcntl(request->fds[index], F_GETFL) & O_ACCMODE) == O_RDONLY)
        return error_set(&job->err, ERR_INVALID_PARAMS,
                         "the descriptor for 'output' is not open for writing");
    return index >= 0 || !has(job, "output") ||
           client_may_name_paths(request->client, "output", &job->err);
}

static bool replies_with_rows(const struct job *job)
{
    return !has(job, "output") || has(job, "top");
}

static struct row_range reply_range(const struct job *job, uint64_t total_rows)
{
    uint64_t offset = (uint64_t)param_integer(job->request->params, "offset", 0);
    uint64_t top = (uint64_t)param_integer(job->request->params, "top", INT64_MAX);
    uint64_t first = offset < total_rows ? offset : total_rows;
    return (struct row_range){first, top < total_rows - first ? top : total_rows - first};
}

bool delivery_range(struct job *job, uint64_t total_rows, struct row_range *range)
{
    struct row_range replied = reply_range(job, total_rows);
    *range = has(job, "output") ? (struct row_range){0, total_rows} : replied;
    return !replies_with_rows(job) || replied.count <= MAX_REPLY_ROWS ||
           error_set(&job->err, ERR_TOO_LARGE,
                     "the reply would hold %" PRIu64 " rows, and takes at most %d; page through "
                     "them with 'top' and 'offset', or give 'output'",
                     replied.count, MAX_REPLY_ROWS);
}

/* Makes room for one more piece of the table, by writing `text` out if there is somewhere to. */
static char *next_room(struct job *job, struct text *text, const struct descriptor *to,
                       size_t bytes)
{
    if (to && text->length >= FLUSH_BYTES) {
        if (!descriptor_write(to, text->bytes, text->length, &job->err))
            return NULL;
        text->length = 0;
    }
    if (text->length + bytes <= MAX_REPLY_BYTES)
        return text_room(text, bytes, &job->err);
    error_set(&job->err, ERR_TOO_LARGE,
              "a reply takes at most %d bytes; page through the rows with 'top' and 'offset', or "
              "give 'output'",
              MAX_REPLY_BYTES);
    return NULL;
}

/* Leaves the rows in `text` if `to` is NULL. */
static bool render(struct job *job, const struct table *table, struct row_range range,
                   enum table_format format, struct text *text, const struct descriptor *to)
{
    if (!text)
        return error_no_host_memory(&job->err);
    size_t bound = format_bound(table);
    char *at = next_room(job, text, to, bound);
    if (at)
        at = format_head(at, format, table);
    for (uint64_t done = 0; at; done++) {
        text->length = (size_t)(at - text->bytes);
        if (done % ROWS_PER_CHECK == 0) {
            control_report(&job->control, "writing", done, range.count);
            if (!control_check(&job->control, &job->err))
                return false;
        }
        if (!(at = next_room(job, text, to, bound)) || done == range.count)
            break;
        at = format_row(at, format, table, range.first + done, done == 0);
    }
    if (!at)
        return false;
    text->length = (size_t)(format_tail(at, format) - text->bytes);
    return !to || descriptor_write(to, text->bytes, text->length, &job->err);
}

static enum table_format output_format(const json_t *params)
{
    const char *name = param_string(params, "output_format"),
               *path = param_string(params, "output");
    const char *dot = path ? strrchr(path, '.') : NULL;
    if (!name)
        name = dot ? dot + 1 : "csv";
    if (strcasecmp(name, "jsonl") == 0 || strcasecmp(name, "ndjson") == 0)
        return FORMAT_JSONL;
    return strcasecmp(name, "npy") == 0 ? FORMAT_NPY : FORMAT_CSV;
}

static bool write_output(struct job *job, const struct table *table)
{
    struct request *request = job->request;
    struct descriptor to = {.idle_ms = job->server->options->idle_ms, .control = &job->control};
    struct output_file file = {0};
    int index = param_descriptor(request->params, "output");
    if (index >= 0) { /* Closed here, so that a pipe's reader sees its end before the reply. */
        to.fd = request->fds[index];
        request->fds[index] = -1;
    } else if (!output_open(&file, &to, param_string(request->params, "output"), &job->err)) {
        return false;
    }
    struct text *buffer = text_new(&job->server->host_memory);
    bool complete = render(job, table, (struct row_range){0, table->rows},
                           output_format(request->params), buffer, &to);
    text_release(buffer);
    return output_close(&file, &to, complete, &job->err);
}

bool delivery_write(struct job *job, const struct table *table, uint64_t total_rows)
{
    bool has_output = has(job, "output"), ok = true;
    if (replies_with_rows(job)) {
        struct row_range range =
            has_output ? reply_range(job, total_rows) : (struct row_range){0, table->rows};
        job->rows = text_new(&job->server->host_memory);
        ok = render(job, table, range, FORMAT_JSON_ARRAY, job->rows, NULL);
    }
    if (ok && (!has_output || write_output(job, table)))
        return true;
    text_release(job->rows);
    job->rows = NULL;
    return false;
}

void delivery_describe(const struct job *job, uint64_t total_rows, json_t *result)
{
    json_object_set_new(result, "total_rows", reply_count(total_rows));
    if (has(job, "output"))
        json_object_set_new(result, "rows_written", reply_count(total_rows));
}
