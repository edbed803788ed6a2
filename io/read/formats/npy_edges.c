/* Edges in a .npy file. Each thread in turn takes the next chunk of rows, and reads it into a
 * buffer that stays in cache. A stream is read by the job's own thread, while others convert.
 * If it comes column by column, all before its last one is held. */
#include "io/read/collect/numbering.h"
#include "io/read/formats/format.h"
#include "io/read/formats/npy_rows.h"
#include "runtime/counted.h"
#include "runtime/parallel.h"
#include "runtime/steps.h"

#include <inttypes.h>
#include <stdalign.h>
#include <string.h>

/* What a thread reads at once, small enough to stay in cache while it is converted. */
enum { CHUNK_BYTES = 256 << 10 };

struct worker {
    alignas(64) struct collector collector;
    char *buffer;
    struct npy_rows rows;
};

struct array {
    struct source *source;
    const struct read_options *options;
    struct collection *collection;
    struct npy_header header;
    struct npy_layout layout;
    bool seekable;
    size_t pieces, chunk_rows; /* A chunk is read in one piece, or in one for each column. */

    char *held; /* The start of a stream. */
    uint64_t held_bytes;
    struct worker *workers;

    pthread_mutex_t lock;
    uint64_t next_row;
    uint64_t row_limit; /* Of the first chunk that failed, or else the number of edges. */
    struct error failure;
};

static bool refuse_short(const struct array *array, struct error *err)
{
    return error_set(err, ERR_BAD_INPUT,
                     "the .npy header declares %" PRIu64 " edges, but the file ends before they "
                     "do; check that it is complete",
                     array->layout.edges);
}

static bool read_bytes(const struct array *array, uint64_t start, size_t length, char *into,
                       struct error *err)
{
    size_t got;
    return source_read(array->source, array->header.offset + start, into, length, &got, err) &&
           (got == length || refuse_short(array, err));
}

static uint64_t last_piece_start(const struct array *array)
{
    uint64_t start = 0;
    for (size_t i = 0; array->layout.by_columns && i < array->pieces; i++)
        start = array->layout.columns[i].start > start ? array->layout.columns[i].start : start;
    return start;
}

/* The header's size is only a claim, so memory is taken in step with what arrives. */
static bool hold_first_columns(struct array *array, struct error *err)
{
    for (uint64_t left = last_piece_start(array); left > 0;) {
        size_t length = left < CHUNK_BYTES ? left : CHUNK_BYTES;
        char *held =
            counted_grow(array->collection->budget, array->held, array->held_bytes + length, err);
        if (!held)
            return false;
        array->held = held;
        if (!read_bytes(array, array->held_bytes, length, held + array->held_bytes, err))
            return false;
        array->held_bytes += length;
        left -= length;
    }
    return true;
}

static bool read_chunk(const struct array *array, char *buffer, struct npy_rows *rows,
                       struct error *err)
{
    const struct npy_layout *layout = &array->layout;
    size_t length = rows->count * layout->stride;
    for (size_t i = 0; i < layout->column_count; i++)
        rows->items[i] = buffer + (layout->by_columns ? i * length : layout->columns[i].start);
    for (size_t i = 0; i < array->pieces; i++) {
        uint64_t start =
            (layout->by_columns ? layout->columns[i].start : 0) + rows->first * layout->stride;
        if (start < array->held_bytes)
            memcpy(buffer + i * length, array->held + start, length);
        else if (!read_bytes(array, start, length, buffer + i * length, err))
            return false;
    }
    return true;
}

/* Of several errors, the first in the array is kept. */
static void fail_at(struct array *array, uint64_t row, const struct error *err)
{
    pthread_mutex_lock(&array->lock);
    if (row < array->row_limit) {
        array->row_limit = row;
        array->failure = *err;
    }
    pthread_mutex_unlock(&array->lock);
}

static bool take_rows(struct array *array, struct npy_rows *rows)
{
    pthread_mutex_lock(&array->lock);
    rows->first = array->next_row;
    uint64_t left = rows->first < array->row_limit ? array->row_limit - rows->first : 0;
    rows->count = left < array->chunk_rows ? left : array->chunk_rows;
    array->next_row += rows->count;
    pthread_mutex_unlock(&array->lock);
    return left > 0;
}

static bool read_next(void *context, uint32_t index)
{
    struct array *array = context;
    struct worker *worker = &array->workers[index];
    struct error err;
    if (!take_rows(array, &worker->rows))
        return false;
    size_t bytes = array->pieces * array->chunk_rows * array->layout.stride + LINES_PADDING;
    if (!worker->buffer)
        worker->buffer = counted_alloc(array->collection->budget, bytes, &err);
    if (worker->buffer && read_chunk(array, worker->buffer, &worker->rows, &err))
        return true;
    fail_at(array, worker->rows.first, &err);
    return false;
}

static void convert(void *context, uint32_t index)
{
    struct array *array = context;
    struct worker *worker = &array->workers[index];
    struct error err;
    if (!collect_npy_rows(&worker->rows, &worker->collector, &err))
        fail_at(array, worker->rows.first, &err);
}

static void work_on_file(void *array, uint32_t index)
{
    while (read_next(array, index))
        convert(array, index);
}

static void convert_all(struct array *array)
{
    int threads = collection_threads(array->collection, array->layout.edges / PARALLEL_ITEMS);
    struct worker workers[threads];
    for (int i = 0; i < threads; i++)
        workers[i] = (struct worker){.collector.into = array->collection,
                                     .rows = {.layout = &array->layout, .options = array->options}};
    array->workers = workers;
    if (array->seekable)
        parallel_run(threads, work_on_file, array);
    else
        parallel_stream(threads, read_next, convert, array);
    array->workers = NULL;
    for (int i = 0; i < threads; i++) {
        collector_close(&workers[i].collector);
        counted_free(workers[i].buffer);
    }
}

static bool collect_rows(struct array *array, struct error *err)
{
    uint64_t edges = array->row_limit = array->layout.edges;
    array->pieces = array->layout.by_columns ? array->layout.column_count : 1;
    array->chunk_rows = step_count(array->pieces * array->layout.stride, CHUNK_BYTES);
    array->chunk_rows = edges < array->chunk_rows ? edges : array->chunk_rows;
    pthread_mutex_init(&array->lock, NULL);
    bool ok = array->seekable || hold_first_columns(array, err);
    if (ok)
        convert_all(array);
    pthread_mutex_destroy(&array->lock);
    counted_free(array->held);
    if (ok && array->failure.kind)
        *err = array->failure;
    return ok && !array->failure.kind;
}

static bool refuse_long(const struct array *array, struct error *err)
{
    return error_set(err, ERR_BAD_INPUT,
                     "the .npy file goes on after the %" PRIu64 " edges that it declares; save "
                     "each array in a file of its own",
                     array->layout.edges);
}

static bool check_file_size(const struct array *array, struct error *err)
{
    uint64_t bytes = source_seekable_size(array->source) - array->header.offset;
    return bytes == array->layout.bytes ||
           (bytes < array->layout.bytes ? refuse_short : refuse_long)(array, err);
}

/* Columns that were not wanted may be left. */
static bool check_stream_end(const struct array *array, struct error *err)
{
    char unused[16 << 10];
    uint64_t at = array->held_bytes + array->layout.edges * array->layout.stride;
    for (size_t length; at < array->layout.bytes; at += length) {
        uint64_t left = array->layout.bytes - at;
        length = left < sizeof unused ? left : sizeof unused;
        if (!read_bytes(array, at, length, unused, err))
            return false;
    }
    size_t got;
    return source_read(array->source, array->header.offset + at, unused, 1, &got, err) &&
           (got == 0 || refuse_long(array, err));
}

bool read_npy_edges(struct head *head, const struct read_options *options,
                    struct collection *collection, struct read_result *result, struct error *err)
{
    struct array array = {.source = head->source,
                          .options = options,
                          .collection = collection,
                          .seekable = source_seekable_size(head->source) > 0};
    if (!read_npy_header(array.source, &array.header, err) ||
        !find_npy_layout(&array.header, options, &array.layout, err) ||
        (array.seekable && !check_file_size(&array, err)) || !collect_rows(&array, err) ||
        (!array.seekable && !check_stream_end(&array, err)))
        return false;

    collection->edges.directed = options->directed == CHOICE_YES;
    bool numbered = options->has_vertex_count
                        ? declare_vertices(collection, 0, options->vertex_count, result, err)
                        : (result->ids = number_vertices(collection, err)) != NULL;
    return numbered && collect_weights(collection, options, result, err);
}
