/* Edges in a .npy file. If a stream comes column by column, all before its last one is held. */
#include "io/read/collect/chunk_reader.h"
#include "io/read/collect/collection.h"
#include "io/read/formats/format.h"
#include "io/read/formats/npy_layout.h"
#include "io/read/formats/number_columns.h"
#include "runtime/arithmetic.h"
#include "runtime/counted.h"
#include "runtime/steps.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct npy_rows {
    const struct npy_layout *layout;
    const struct read_options *options;
    uint64_t first; /* In the array. */
    size_t count;
    char *items[NPY_COLUMNS]; /* Of the first row. They are written over. */
};

enum { DIGITS_BYTES = sizeof "18446744073709551615" };

/* What is not a character gives bytes that are not UTF-8 either. */
static char *put_utf8(char *at, uint32_t code)
{
    static const uint8_t first_bytes[] = {0, 0xc0, 0xe0, 0xf0};
    code = code > 0x10ffff ? 0x110000 : code;
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *at++ = (char)(first_bytes[more] | code >> 6 * more);
    while (more-- > 0)
        *at++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return at;
}

/* Text is padded with NULs. It becomes UTF-8 in place, which is never longer. */
static struct field load_text(const struct npy_type *type, char *item)
{
    size_t unit = type->kind == 'U' ? sizeof(uint32_t) : 1, length = type->bytes;
    while (length > 0 && load_bits(item + length - unit, unit, false) == 0)
        length -= unit;
    if (type->kind == 'S')
        return (struct field){item, length, false};
    char *end = item;
    for (size_t at = 0; at < length; at += unit)
        end = put_utf8(end, (uint32_t)load_bits(item + at, unit, type->swapped));
    return (struct field){item, (size_t)(end - item), false};
}

/* An integer above INT64_MAX is a name, and is spelt in `digits`. */
static bool load_id(const struct npy_type *type, char *item, char digits[DIGITS_BYTES],
                    struct id *id, struct error *err)
{
    if (type->kind == 'f')
        return real_to_id(load_real(type, item), type->bytes, "id", id, err);
    if (is_integer(type)) {
        uint64_t integer = load_integer(type, item);
        *id = (struct id){.integer = (int64_t)integer};
        if (type->kind == 'u' && integer > INT64_MAX)
            *id = (struct id){digits, (size_t)sprintf(digits, "%" PRIu64, integer), 0};
        return true;
    }
    struct field text = load_text(type, item);
    *id = (struct id){text.text, text.length, 0};
    const char *fault = id_settle(id);
    return !fault || error_set(err, ERR_BAD_INPUT, "the id %s %s", quote_id(*id).text, fault);
}

static bool weigh(const struct npy_rows *rows, size_t row, struct collector *collector,
                  struct error *err)
{
    const struct npy_type *type = &rows->layout->columns[NPY_WEIGHT].type;
    char *item = rows->items[NPY_WEIGHT] + row * rows->layout->stride;
    uint64_t place = rows->first + row + 1;
    double weight;
    if (type->kind == 'U' || type->kind == 'S') {
        struct field text = load_text(type, item);
        const char *fault = memchr(text.text, ',', text.length)
                                ? "holds a comma; convert the weights to numbers"
                                : field_to_weight(text, place, &collector->marks, &weight);
        if (fault)
            return error_set(err, ERR_BAD_INPUT, "the weight %s %s", quote_field(text).text, fault);
    } else {
        weight = load_real(type, item);
        if (!check_weight(weight, err))
            return false;
    }
    return collector_weigh(collector, weight, place, err);
}

static bool add_row(const struct npy_rows *rows, size_t row, struct collector *collector,
                    struct error *err)
{
    const struct npy_layout *layout = rows->layout;
    char digits[2][DIGITS_BYTES];
    struct id ends[2] = {0};
    for (size_t end = 0; end < 2; end++)
        if (!load_id(&layout->columns[end].type, rows->items[end] + row * layout->stride,
                     digits[end], &ends[end], err) ||
            !check_declared(rows->options, ends[end], err))
            return false;
    return collector_add(collector, ends, err) &&
           (!rows->options->weighted || weigh(rows, row, collector, err));
}

static bool collect_slice(const struct npy_rows *rows, size_t first, size_t count,
                          struct collector *collector, struct error *err)
{
    const struct npy_layout *layout = rows->layout;
    struct number_column columns[NPY_COLUMNS];
    for (size_t i = 0; i < NPY_COLUMNS; i++)
        columns[i] = (struct number_column){
            layout->columns[i].type, rows->items[i] + first * layout->stride, layout->stride};
    struct plain_rows plain;
    if (load_plain_rows(columns, count, rows->options, &plain))
        return collect_plain_rows(&plain, rows->first + first, collector, err);
    for (size_t row = first; row < first + count; row++)
        if (!add_row(rows, row, collector, err))
            return error_name_place(err, "%s %" PRIu64 " of the array",
                                    rows->layout->is_transposed ? "column" : "row",
                                    rows->first + row);
    return true;
}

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
        size_t length = smaller(left, CHUNK_BYTES);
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
    for (size_t i = 0; i < NPY_COLUMNS; i++)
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
    for (size_t first = 0; first < rows.count; first += PLAIN_ROWS)
        if (!collect_slice(&rows, first, smaller(rows.count - first, PLAIN_ROWS),
                           &worker->collector, err))
            return false;
    return true;
}

static bool collect_rows(struct array *array, struct error *err)
{
    uint64_t edges = array->layout.edges;
    array->pieces = array->layout.by_columns ? array->layout.column_count : 1;
    size_t most_rows = divide_up(CHUNK_BYTES, array->pieces * array->layout.stride);
    array->chunk_rows = smaller(edges, most_rows);
    array->reader.limit = divide_up(edges, most_rows);
    array->reader.expected_rows = array->reader.seekable ? edges : 0;
    bool ok = (array->reader.seekable || hold_first_columns(array, err)) &&
              read_chunks(&array->reader, 0, edges / PARALLEL_ITEMS, err);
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
    return (!options->has_vertex_count ||
            declare_vertices(collection, 0, options->vertex_count, result, err)) &&
           finish_rows(collection, options, result, err);
}
