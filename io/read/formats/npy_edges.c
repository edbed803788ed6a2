/* Edges in a .npy file. If a stream comes column by column, all before its last one is held. */
#include "io/read/collect/chunk_reader.h"
#include "io/read/collect/numbering.h"
#include "io/read/formats/format.h"
#include "io/read/formats/npy_rows.h"
#include "runtime/counted.h"
#include "runtime/steps.h"

#include <inttypes.h>
#include <string.h>

struct array {
    struct chunk_reader reader;
    struct source *source;
    const struct read_options *options;
    struct npy_header header;
    struct npy_layout layout;
    size_t pieces, chunk_rows; /* A chunk is read in one piece, or in one for each column. */

    char *held; /* The start of a stream. */
    uint64_t held_bytes;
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
        if (!COUNTED_GROW(array->reader.collection->budget, array->held, array->held_bytes + length,
                          err) ||
            !read_bytes(array, array->held_bytes, length, array->held + array->held_bytes, err))
            return false;
        array->held_bytes += length;
        left -= length;
    }
    return true;
}

static struct npy_rows rows_of(const struct array *array, const struct chunk_worker *worker)
{
    const struct npy_layout *layout = &array->layout;
    struct npy_rows rows = {layout, array->options, .first = worker->chunk * array->chunk_rows};
    rows.count = step_end(worker->chunk, array->chunk_rows, layout->edges) - rows.first;
    for (size_t i = 0; i < layout->column_count; i++)
        rows.items[i] = worker->buffer + (layout->by_columns ? i * rows.count * layout->stride
                                                             : layout->columns[i].start);
    return rows;
}

static bool read_rows(struct chunk_reader *reader, struct chunk_worker *worker, struct error *err)
{
    const struct array *array = (const struct array *)reader;
    const struct npy_layout *layout = &array->layout;
    size_t bytes = array->pieces * array->chunk_rows * layout->stride + LINES_PADDING;
    if (!COUNTED_GROW(reader->collection->budget, worker->buffer, bytes, err))
        return false;
    struct npy_rows rows = rows_of(array, worker);
    size_t length = rows.count * layout->stride;
    for (size_t i = 0; i < array->pieces; i++) {
        uint64_t start =
            (layout->by_columns ? layout->columns[i].start : 0) + rows.first * layout->stride;
        if (start < array->held_bytes)
            memcpy(worker->buffer + i * length, array->held + start, length);
        else if (!read_bytes(array, start, length, worker->buffer + i * length, err))
            return false;
    }
    return true;
}

static bool parse_rows(struct chunk_reader *reader, struct chunk_worker *worker, struct error *err)
{
    struct npy_rows rows = rows_of((const struct array *)reader, worker);
    return collect_npy_rows(&rows, &worker->collector, err);
}

static bool collect_rows(struct array *array, struct error *err)
{
    uint64_t edges = array->layout.edges;
    array->pieces = array->layout.by_columns ? array->layout.column_count : 1;
    size_t most_rows = step_count(array->pieces * array->layout.stride, CHUNK_BYTES);
    array->chunk_rows = edges < most_rows ? edges : most_rows;
    array->reader.limit = step_count(most_rows, edges);
    bool ok = (array->reader.seekable || hold_first_columns(array, err)) &&
              read_chunks(&array->reader, UINT64_MAX, edges / PARALLEL_ITEMS, err);
    counted_free(array->held);
    return ok;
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
    bool seekable = source_seekable_size(head->source) > 0;
    struct array array = {
        {collection, seekable, read_rows, parse_rows}, head->source, .options = options};
    if (!read_npy_header(array.source, &array.header, err) ||
        !find_npy_layout(&array.header, options, &array.layout, err) ||
        (seekable && !check_file_size(&array, err)) || !collect_rows(&array, err) ||
        (!seekable && !check_stream_end(&array, err)))
        return false;

    collection->edges.directed = options->directed == CHOICE_YES;
    bool numbered = options->has_vertex_count
                        ? declare_vertices(collection, 0, options->vertex_count, result, err)
                        : (result->ids = number_vertices(collection, err)) != NULL;
    return numbered && collect_weights(collection, options, result, err);
}
