#include "server/output/sink.h"

#include "runtime/steps.h"
#include "server/output/options.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

/* Fewer rows at a time are not worth a thread and a memory file of their own. */
enum { LEAST_PART_ROWS = 1 << 15 };

static const char *how_to_get_fewer(bool is_listing)
{
    return is_listing ? "lower 'limit'" : "page through the rows with 'top' and 'offset'";
}

bool sink_check_reply_rows(uint64_t rows, bool is_listing, struct error *err)
{
    return rows <= MAX_REPLY_ROWS ||
           error_set(err, ERR_TOO_LARGE,
                     "the reply would hold %" PRIu64
                     " rows%s, and takes at most %d; %s, or give 'output'",
                     rows, is_listing ? " or more" : "", MAX_REPLY_ROWS,
                     how_to_get_fewer(is_listing));
}

static bool write_head(struct sink *sink, struct outlet *outlet, uint64_t rows, struct error *err)
{
    struct block *block = encoders_spare_block(&sink->encoders, err);
    return block && encode_head(&sink->encoders.encoding, block, rows, err) &&
           outlet_write(outlet, block, err);
}

static bool write_tail(struct sink *sink, struct outlet *outlet, struct error *err)
{
    struct block *block = encoders_spare_block(&sink->encoders, err);
    return block && encode_tail(&sink->encoders.encoding, block, err) &&
           outlet_write(outlet, block, err);
}

/* ---- The head of an .npy file, if it was written before the number of rows was known */

static bool rewrites_head(const struct sink *sink)
{
    return format_is_npy(sink->encoders.encoding.format) &&
           (sink->parcel || sink->encoders.total_rows == UNKNOWN_ROWS);
}

static bool check_rewritable(struct sink *sink, struct error *err)
{
    int fd = sink->outlets->to.fd;
    /* A file that is open for appending can be sought in, but takes every write at its end. */
    bool can_seek = sink->parcel || ((sink->head_position = lseek(fd, 0, SEEK_CUR)) >= 0 &&
                                     !(fcntl(fd, F_GETFL) & O_APPEND));
    return (can_seek && sink->encoders.encoding.compression == COMPRESSION_NONE) ||
           error_set(err, ERR_INVALID_PARAMS,
                     "npy starts with the number of rows, which is filled in last, so 'output' "
                     "cannot be a pipe, be compressed or be open for appending; give a plain file, "
                     "or choose arrow, csv or jsonl");
}

static bool seek(int fd, off_t position, struct error *err)
{
    return (position >= 0 && lseek(fd, position, SEEK_SET) >= 0) ||
           error_set(err, ERR_STORAGE, "cannot seek in the output: %s", strerror(errno));
}

/* The client shares the descriptor's position, and finds it after the last row. */
static bool rewrite_head(struct sink *sink, const struct outlet *outlet, struct error *err)
{
    int fd = outlet->to.fd;
    off_t end = lseek(fd, 0, SEEK_CUR);
    return seek(fd, sink->head_position, err) &&
           write_head(sink, &(struct outlet){outlet->to}, outlet->rows, err) && seek(fd, end, err);
}

static bool complete(struct sink *sink, struct outlet *outlet, struct error *err)
{
    sink->job->escaped_cells += outlet->escaped;
    return write_tail(sink, outlet, err) &&
           (!rewrites_head(sink) || rewrite_head(sink, outlet, err));
}

/* ---- Memory files */

static bool open_part(struct sink *sink, size_t i, struct error *err)
{
    struct outlet *outlet = &sink->outlets[i];
    if (outlet->budget)
        return true;
    if ((outlet->to.fd = memfd_create("gqd-table", MFD_CLOEXEC | MFD_ALLOW_SEALING)) < 0)
        return error_set(err, ERR_BUSY, "cannot make a memory file: %s; retry", strerror(errno));
    outlet->budget = &sink->parcel->account->host_memory;
    return write_head(sink, outlet, 0, err);
}

/* Only the last part is given an odd number of rows, so the rows of all the others fill whole
 * pages, and a client can map them side by side. */
static bool add_to_parts(struct sink *sink, const struct chunk *chunk, struct row_range range,
                         struct error *err)
{
    size_t count = sink->job->request->most_parts;
    uint64_t share =
        round_up(larger(divide_up(range.count, count), LEAST_PART_ROWS), MAPPED_ALIGNMENT);
    struct row_range ranges[MAX_REQUEST_FDS];
    for (size_t i = 0; i < count; i++) {
        uint64_t rows = i + 1 == count ? range.count : range.count > share ? share : 0;
        ranges[i] = (struct row_range){range.first, rows};
        range = (struct row_range){range.first + rows, range.count - rows};
        if (rows && !open_part(sink, i, err))
            return false;
    }
    return encoders_write_apart(&sink->encoders, chunk, ranges, sink->outlets, count, err);
}

/* From here on the request closes the files, and gives back their bytes. */
static void move_parts_to_parcel(struct sink *sink)
{
    struct parcel *parcel = sink->parcel;
    for (struct outlet *outlet = sink->outlets; outlet < sink->outlets + MAX_REQUEST_FDS;
         outlet++) {
        if (outlet->budget)
            parcel->parts[parcel->count++] =
                (struct part){outlet->to.fd, outlet->rows, outlet->bytes};
        outlet->budget = NULL;
    }
}

/* Sealing looks at every page of a file. */
static bool seal(void *parcel, size_t i, struct error *err)
{
    int fd = ((struct parcel *)parcel)->parts[i].fd;
    return seek(fd, 0, err) &&
           (fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL) == 0 ||
            error_set(err, ERR_BUSY, "cannot seal a memory file: %s; retry", strerror(errno)));
}

static bool finish_parts(struct sink *sink, struct error *err)
{
    struct parcel *parcel = sink->parcel;
    if (!sink->rows && !open_part(sink, 0, err))
        return false;
    for (size_t i = 0; i < MAX_REQUEST_FDS; i++)
        if (sink->outlets[i].budget && !complete(sink, &sink->outlets[i], err))
            return false;
    move_parts_to_parcel(sink);
    enum table_format format = sink->encoders.encoding.format;
    parcel->format = format == FORMAT_EDGE_LIST
                         ? "edgelist"
                         : output_formats[format_is_npy(format) ? FORMAT_NPY : format];
    return run_steps(seal, parcel, parcel->count, sink->rows / MAX_REQUEST_FDS, &sink->job->control,
                     err);
}

/* ---- The sink */

static bool open_reply(struct sink *sink, bool is_listing, struct error *err)
{
    struct job *job = sink->job;
    sink->outlets->reply = job->rows ? job->rows : text_new(job->host_memory);
    sink->outlets->how_to_get_fewer = how_to_get_fewer(is_listing);
    job->rows = NULL;
    return sink->outlets->reply || error_no_host_memory(err);
}

static bool open_output(struct sink *sink, struct error *err)
{
    struct job *job = sink->job;
    struct request *request = job->request;
    sink->encoders.encoding.compression = output_compression(request->params);
    for (size_t i = 0; i < MAX_REQUEST_FDS; i++)
        sink->outlets[i].to =
            (struct descriptor){.idle_ms = (int)job->settings->idle_ms, .control = &job->control};
    if ((sink->parcel = request->parcel))
        return sink->encoders.encoding.is_mapped = true;
    int index = param_descriptor(request->params, "output");
    if (index >= 0) { /* Closed here, so that a pipe's reader sees its end before the reply. */
        sink->outlets->to.fd = request->fds[index];
        request->fds[index] = -1;
    }
    sink->has_file = index >= 0 || output_open(&sink->file, &sink->outlets->to,
                                               param_string(request->params, "output"), err);
    return sink->has_file;
}

bool sink_open(struct sink *sink, struct job *job, enum table_format format,
               const struct table *table, uint64_t rows, struct error *err)
{
    *sink = (struct sink){
        job, {{table, format, COMPRESSION_NONE}, job->host_memory, &job->control, rows}};
    return (format_is_member(format) ? open_reply(sink, rows == UNKNOWN_ROWS, err)
                                     : open_output(sink, err)) &&
           (!rewrites_head(sink) || check_rewritable(sink, err)) &&
           (sink->parcel || write_head(sink, sink->outlets, rows == UNKNOWN_ROWS ? 0 : rows, err));
}

bool sink_add(struct sink *sink, const struct chunk *chunk, struct row_range range,
              struct error *err)
{
    sink->rows += range.count;
    /* Only a listing can fail this: the rows of any other table were checked beforehand. */
    if (sink->outlets->reply && !sink_check_reply_rows(sink->rows, true, err))
        return false;
    return sink->parcel
               ? add_to_parts(sink, chunk, range, err)
               : encoders_write_in_order(&sink->encoders, chunk, range, sink->outlets, err);
}

bool sink_finish(struct sink *sink, struct error *err)
{
    struct job *job = sink->job;
    if (sink->parcel)
        return finish_parts(sink, err);
    if (!complete(sink, sink->outlets, err))
        return false;
    if (!sink->has_file) {
        job->rows = sink->outlets->reply;
        sink->outlets->reply = NULL;
        return true;
    }
    sink->has_file = false;
    return output_close(&sink->file, &sink->outlets->to, true, err);
}

void sink_close(struct sink *sink)
{
    struct error ignored;
    if (sink->has_file)
        output_close(&sink->file, &sink->outlets->to, false, &ignored);
    for (struct outlet *outlet = sink->outlets; outlet < sink->outlets + MAX_REQUEST_FDS; outlet++)
        if (outlet->budget) {
            close(outlet->to.fd);
            budget_give(outlet->budget, outlet->bytes);
        }
    text_release(sink->outlets->reply);
    encoders_free(&sink->encoders);
    *sink = (struct sink){0};
}
