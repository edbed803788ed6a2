#include "server/output/sink.h"

#include "io/write/npy.h"
#include "runtime/arithmetic.h"
#include "server/access/rights.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
    FLUSH_BYTES = 256 << 10, /* Few writes, and little memory held for a slow reader. */
    ROWS_PER_CHECK = 4096,   /* Of whether the job was stopped. */
};

const char *sink_choose_format(struct job *job, enum output_kind kind, const char *given)
{
    const char *path = param_string(job->request->params, "output");
    struct name_refusal refusal;
    const char *format = extension_output_format(path, kind, given, &refusal);
    if (!format)
        error_set(&job->err, ERR_INVALID_PARAMS, "%s", refusal.text);
    return format;
}

bool sink_check(struct job *job)
{
    struct request *request = job->request;
    const char *format = param_string(request->params, "output_format");
    if (!param_value(request->params, "output"))
        return !format ||
               error_set(&job->err, ERR_INVALID_PARAMS, "'output_format' needs 'output'");
    int index = param_descriptor(request->params, "output");
    if (index < 0) /* An export has further formats, and chooses among them itself. */
        return rights_check_path(request->caller, "output", &job->err) &&
               (job->method == &methods[METHOD_GRAPH_EXPORT] ||
                sink_choose_format(job, OUTPUT_TABLE, format));
    return descriptor_is_open_for(request->fds[index], O_WRONLY) ||
           error_set(&job->err, ERR_INVALID_PARAMS,
                     "the descriptor for 'output' is not open for writing");
}

static const char *how_to_get_fewer(const struct job *job)
{
    return job->method->has_table ? "page through the rows with 'top' and 'offset'"
                                  : "lower 'limit'";
}

bool sink_check_reply_rows(struct job *job, uint64_t rows)
{
    return rows <= MAX_REPLY_ROWS ||
           error_set(&job->err, ERR_TOO_LARGE,
                     "the reply would hold %" PRIu64
                     " rows%s, and takes at most %d; %s, or give 'output'",
                     rows, job->method->has_table ? "" : " or more", MAX_REPLY_ROWS,
                     how_to_get_fewer(job));
}

bool sink_flush(struct sink *sink)
{
    struct text *text = sink->text;
    if (!sink->has_output || !text->length)
        return true;
    size_t length = text->length;
    text->length = 0;
    return descriptor_write(&sink->to, text->bytes, length, &sink->job->err);
}

/* Room for one more piece of the table, which ends with end_piece(). */
static char *begin_piece(struct sink *sink, size_t bytes)
{
    struct job *job = sink->job;
    if (sink->text->length >= FLUSH_BYTES && !sink_flush(sink))
        return NULL;
    if (sink->text->length + bytes <= MAX_REPLY_BYTES)
        return text_room(sink->text, bytes, &job->err);
    error_set(&job->err, ERR_TOO_LARGE, "a reply takes at most %d bytes; %s, or give 'output'",
              MAX_REPLY_BYTES, how_to_get_fewer(job));
    return NULL;
}

static void end_piece(struct sink *sink, const char *end)
{
    sink->text->length = (size_t)(end - sink->text->bytes);
}

static bool add_head(struct sink *sink, uint64_t rows)
{
    char *at = begin_piece(sink, format_bound(sink->table));
    if (at)
        end_piece(sink,
                  format_head(at, sink->format, sink->table, rows, &sink->job->escaped_cells));
    return at;
}

enum table_format sink_output_format(const json_t *params)
{
    struct name_refusal unused; /* sink_check() has passed the name. */
    return format_named(extension_output_format(param_string(params, "output"), OUTPUT_TABLE,
                                                param_string(params, "output_format"), &unused));
}

static bool open_output(struct sink *sink)
{
    struct job *job = sink->job;
    struct request *request = job->request;
    int index = param_descriptor(request->params, "output");
    sink->to =
        (struct descriptor){.idle_ms = (int)job->settings->idle_ms, .control = &job->control};
    if (index >= 0) { /* Closed here, so that a pipe's reader sees its end before the reply. */
        sink->to.fd = request->fds[index];
        request->fds[index] = -1;
    }
    sink->has_output =
        index >= 0 ||
        output_open(&sink->file, &sink->to, param_string(request->params, "output"), &job->err);
    return sink->has_output;
}

/* A file that is open for appending can be sought in, but takes every write at its end. */
static bool mark_head(struct sink *sink)
{
    sink->rewrites_head = true;
    sink->head_position = lseek(sink->to.fd, 0, SEEK_CUR);
    return (sink->head_position >= 0 && !(fcntl(sink->to.fd, F_GETFL) & O_APPEND)) ||
           error_set(&sink->job->err, ERR_INVALID_PARAMS,
                     "npy starts with the number of rows, which is filled in last, so 'output' "
                     "cannot be a pipe or be open for appending; give a plain file, or choose csv "
                     "or jsonl");
}

bool sink_open(struct sink *sink, struct job *job, enum table_format format,
               const struct table *table, uint64_t rows)
{
    *sink = (struct sink){.job = job, .table = table, .format = format};
    if (format_is_member(format)) {
        sink->text = job->rows;
        job->rows = NULL;
    }
    if (!sink->text && !(sink->text = text_new(job->host_memory)))
        return error_no_host_memory(&job->err);
    if (!format_is_member(format) && !open_output(sink))
        return false;
    if (sink->format == FORMAT_NPY && rows == UNKNOWN_ROWS && !mark_head(sink))
        return false;
    return add_head(sink, rows == UNKNOWN_ROWS ? 0 : rows);
}

static bool add_npy_rows(struct sink *sink, const struct chunk *chunk, struct row_range range)
{
    const struct table *table = sink->table;
    size_t row_bytes = npy_row_bytes(table);
    sink->rows += range.count;
    if (table->arrays && table->column_count == 1) /* It is written from where it lies. */
        return sink_flush(sink) &&
               descriptor_write(&sink->to,
                                (const char *)chunk->columns->values + range.first * row_bytes,
                                range.count * row_bytes, &sink->job->err);
    for (uint64_t most = FLUSH_BYTES / row_bytes + 1; range.count;) {
        struct row_range part = {range.first, smaller(range.count, most)};
        char *at = begin_piece(sink, part.count * row_bytes);
        if (!at || !control_check(&sink->job->control, &sink->job->err))
            return false;
        end_piece(sink, npy_put_rows(at, table, chunk, part));
        range = (struct row_range){range.first + part.count, range.count - part.count};
    }
    return true;
}

bool sink_add(struct sink *sink, const struct chunk *chunk, struct row_range range)
{
    struct job *job = sink->job;
    if (!sink->has_output && !sink_check_reply_rows(job, sink->rows + range.count))
        return false;
    if (format_is_npy(sink->format))
        return add_npy_rows(sink, chunk, range);
    size_t bound = format_bound(sink->table);
    for (uint64_t done = 0; done < range.count; done++) {
        if (done % ROWS_PER_CHECK == 0 && !control_check(&job->control, &job->err))
            return false;
        char *at = begin_piece(sink, bound);
        if (!at)
            return false;
        end_piece(sink, format_row(at, sink->format, sink->table, chunk, range.first + done,
                                   sink->rows++ == 0, &job->escaped_cells));
    }
    return true;
}

static bool seek(struct sink *sink, off_t position)
{
    return (position >= 0 && lseek(sink->to.fd, position, SEEK_SET) >= 0) ||
           error_set(&sink->job->err, ERR_STORAGE, "cannot seek in the output: %s",
                     strerror(errno));
}

/* The client shares the descriptor's position, and finds it after the last row. */
static bool rewrite_head(struct sink *sink)
{
    off_t end = lseek(sink->to.fd, 0, SEEK_CUR);
    return seek(sink, sink->head_position) && add_head(sink, sink->rows) && sink_flush(sink) &&
           seek(sink, end);
}

bool sink_finish(struct sink *sink)
{
    char *at = begin_piece(sink, format_bound(sink->table));
    if (!at)
        return false;
    end_piece(sink, format_tail(at, sink->format));
    if (!sink->has_output) {
        sink->job->rows = sink->text;
        sink->text = NULL;
        return true;
    }
    if (!sink_flush(sink) || (sink->rewrites_head && !rewrite_head(sink)))
        return false;
    sink->has_output = false;
    return output_close(&sink->file, &sink->to, true, &sink->job->err);
}

void sink_close(struct sink *sink)
{
    struct error ignored;
    if (sink->has_output)
        output_close(&sink->file, &sink->to, false, &ignored);
    text_release(sink->text);
    *sink = (struct sink){0};
}
