/* A slice stands alone: strings behind views and values in dictionaries are copied into it. So a
 * stream can move on to its next batch while other threads still read slices of the last. */
#include "io/read/arrow/slices.h"

#include "io/read/collect/chunk_reader.h"
#include "runtime/counted.h"
#include "runtime/parallel.h"
#include "runtime/steps.h"

enum { LEAST_THREAD_ROWS = 1 << 14, SERIAL_SLICES = 4 };

/* One thread's counted memory for a column, by buffer. */
struct rooms {
    char *read[ARROW_TEXT + 1], *gathered[ARROW_TEXT + 1];
};

struct slicer {
    struct chunk_reader reader;
    struct arrow_table *table;
    arrow_slice_reader *read;
    void *context;
    struct slicer_thread {
        struct arrow_slice slice;
        struct rooms rooms[ARROW_MOST_COLUMNS];
    } * threads;
};

/* The last of `count` items whose key, a uint64_t at `keys` in the first, is at most `key`. */
static size_t find_last_up_to(const uint64_t *keys, size_t stride, size_t count, uint64_t key)
{
    size_t low = 0;
    for (size_t half; (half = count / 2); count -= half)
        low += keys[(low + half) * stride / sizeof *keys] <= key ? half : 0;
    return low;
}

/* For cells that have their type. */
static bool read_cells(const struct arrow_table *table, const struct arrow_part *part,
                       uint64_t first, size_t count, char *rooms[], struct arrow_cells *cells,
                       struct error *err)
{
    const struct arrow_type *type = &cells->type;
    if (type->kind == ARROW_NULLS)
        return true;
    const struct arrow_buffer *buffers = &table->buffers[part->buffer];
    bool has_offsets = type->kind == ARROW_STRINGS;
    struct arrow_range bits = {first / 8, divide_up(count, 8)};
    struct arrow_range values = {first * type->bytes, (count + has_offsets) * type->bytes};
    if ((part->has_nulls &&
         !(cells->validity = arrow_buffer_read(&table->input, &buffers[ARROW_VALIDITY], bits,
                                               &rooms[ARROW_VALIDITY], err))) ||
        !(cells->values = arrow_buffer_read(&table->input, &buffers[ARROW_VALUES], values,
                                            &rooms[ARROW_VALUES], err)))
        return false;
    cells->view_buffers = buffers + ARROW_TEXT;
    cells->view_buffer_count = part->text_buffers;
    if (!has_offsets)
        return true;
    uint64_t start = arrow_offset(cells, 0), end = arrow_offset(cells, count);
    if (start > end || end > buffers[ARROW_TEXT].bytes)
        return error_malformed_arrow(err, "strings lie outside their buffer");
    cells->text_range = (struct arrow_range){start, end - start};
    cells->text = arrow_buffer_read(&table->input, &buffers[ARROW_TEXT], cells->text_range,
                                    &rooms[ARROW_TEXT], err);
    return cells->text != NULL;
}

static bool refuse_string(struct error *err)
{
    return error_malformed_arrow(err, "a string lies outside its buffer");
}

/* The instalment of a dictionary that the last index was in. */
struct dictionary_cursor {
    const struct arrow_table *table;
    const struct arrow_part *entries;
    size_t entry_count;
    uint64_t first, rows;
    struct arrow_cells cells;
};

static bool look_up(struct dictionary_cursor *cursor, uint64_t index, struct arrow_cell *cell,
                    struct error *err)
{
    if (index - cursor->first >= cursor->rows) {
        const struct arrow_part *part = cursor->entries;
        if (part)
            part += find_last_up_to(&part->first, sizeof *part, cursor->entry_count, index);
        if (!part || index - part->first >= part->rows)
            return error_malformed_arrow(err, "an index is not in its dictionary");
        cursor->first = part->first;
        cursor->rows = part->rows;
        cursor->cells.validity = NULL;
        char *unused[ARROW_TEXT + 1]; /* A dictionary's buffers are held. */
        if (!read_cells(cursor->table, part, 0, part->rows, unused, &cursor->cells, err))
            return false;
    }
    return arrow_cell_at(&cursor->cells, index - cursor->first, cell) || refuse_string(err);
}

/* Replaces cells of indexes or views with plain ones. `cursor` is NULL without a dictionary. On
 * failure `*row` is the row at fault. */
static bool gather(struct dictionary_cursor *cursor, size_t count, struct budget *budget,
                   char *rooms[], struct arrow_cells *cells, size_t *row, struct error *err)
{
    struct arrow_type type = cursor ? cursor->cells.type : cells->type;
    bool is_text = arrow_is_text(&type);
    if (is_text)
        type = (struct arrow_type){ARROW_STRINGS, type.name, sizeof(uint64_t)};
    if (!COUNTED_GROW(budget, rooms[ARROW_VALIDITY], divide_up(count, 8), err) ||
        !COUNTED_GROW(budget, rooms[ARROW_VALUES], (count + 1) * type.bytes, err) ||
        !COUNTED_GROW(budget, rooms[ARROW_TEXT], 0, err))
        return false;
    uint8_t *validity = memset(rooms[ARROW_VALIDITY], 0xff, divide_up(count, 8));
    char *values = memset(rooms[ARROW_VALUES], 0, type.bytes);
    uint64_t length = 0;
    bool has_nulls = false;
    for (size_t i = 0; i < count; *row = ++i) {
        struct arrow_cell cell;
        if (!arrow_cell_at(cells, i, &cell))
            return refuse_string(err);
        if (cursor && cell.bytes &&
            !look_up(cursor, (uint64_t)arrow_integer(&cells->type, cell.bytes), &cell, err))
            return false;
        if (!cell.bytes) {
            validity[i / 8] &= ~(1U << i % 8);
            has_nulls = true;
        } else if (!is_text) {
            memcpy(values + i * type.bytes, cell.bytes, type.bytes);
        } else {
            size_t kept = smaller(cell.length, MAX_ID_TEXT_BYTES + 1); /* Enough to be refused. */
            if (!COUNTED_GROW(budget, rooms[ARROW_TEXT], length + kept, err))
                return false;
            memcpy(rooms[ARROW_TEXT] + length, cell.bytes, kept);
            length += kept;
        }
        if (is_text)
            memcpy(values + (i + 1) * sizeof length, &length, sizeof length);
    }
    *cells = (struct arrow_cells){
        type, has_nulls ? rooms[ARROW_VALIDITY] : NULL, values, rooms[ARROW_TEXT], {0, length}};
    return true;
}

static bool check_strings(const struct arrow_cells *cells, size_t count, size_t *row,
                          struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (arrow_offset(cells, i) > arrow_offset(cells, i + 1)) {
            *row = i;
            return refuse_string(err);
        }
    }
    return true;
}

static bool read_column(const struct arrow_table *table, const struct arrow_part *part,
                        size_t index, struct slicer_thread *thread, size_t *row, struct error *err)
{
    const struct arrow_column *column = &table->columns[index];
    const struct arrow_field *field = column->field;
    struct arrow_cells *cells = &thread->slice.cells[index];
    struct rooms *rooms = &thread->rooms[index];
    struct budget *budget = table->input.budget;
    size_t count = thread->slice.count, entry_count = part->dictionary_end - part->dictionary;
    *cells = (struct arrow_cells){field->index.kind ? field->index : field->type};
    if (!read_cells(table, part, thread->slice.first - part->first, count, rooms->read, cells, err))
        return false;
    struct dictionary_cursor cursor = {table,
                                       entry_count ? column->entries + part->dictionary : NULL,
                                       entry_count, .cells.type = field->type};
    if (field->index.kind || field->type.kind == ARROW_STRING_VIEWS)
        return gather(field->index.kind ? &cursor : NULL, count, budget, rooms->gathered, cells,
                      row, err);
    return field->type.kind != ARROW_STRINGS || check_strings(cells, count, row, err);
}

static bool read_slice(struct chunk_reader *reader, struct chunk_worker *worker, struct error *err)
{
    struct slicer *slicer = (struct slicer *)reader;
    struct arrow_table *table = slicer->table;
    struct slicer_thread *thread = &slicer->threads[worker - reader->workers];
    thread->slice = (struct arrow_slice){table->columns};
    if (!control_check(table->control, err))
        return false;
    if (!reader->seekable) {
        if (worker->chunk == table->slices && !table->has_ended && !arrow_table_list(table, err))
            return false;
        chunk_pass_turn(reader, worker->chunk == table->slices);
        if (worker->chunk == table->slices)
            return true;
    }
    const struct arrow_batch *batch = table->batches;
    batch += find_last_up_to(&batch->first_slice, sizeof *batch, table->batch_count, worker->chunk);
    uint64_t first = (worker->chunk - batch->first_slice) * batch->slice_rows;
    thread->slice.first = batch->parts[0].first + first;
    thread->slice.count = smaller(batch->slice_rows, batch->parts[0].rows - first);
    for (size_t i = 0; i < table->column_count; i++) {
        size_t row = 0;
        if (!read_column(table, &batch->parts[i], i, thread, &row, err))
            return arrow_name_cell(&thread->slice, i, row, err);
    }
    return true;
}

static bool parse_slice(struct chunk_reader *reader, struct chunk_worker *worker, struct error *err)
{
    const struct slicer *slicer = (const struct slicer *)reader;
    const struct arrow_slice *slice = &slicer->threads[worker - reader->workers].slice;
    return slice->count == 0 || slicer->read(slicer->context, slice, &worker->collector, err);
}

bool arrow_read_slices(struct arrow_table *table, bool in_order, arrow_slice_reader *read,
                       void *context, struct collection *collection, struct error *err)
{
    if (table->batch_count == 0 && !arrow_table_list(table, err))
        return false;
    bool is_listed = table->has_ended;
    uint64_t wanted = is_listed ? table->rows / LEAST_THREAD_ROWS : STREAM_THREADS;
    size_t count = in_order ? 1 : larger(1, smaller(wanted, parallel_threads()));
    struct slicer slicer = {{collection, is_listed, read_slice, parse_slice,
                             is_listed ? table->slices : UINT64_MAX, is_listed ? table->rows : 0},
                            table,
                            read,
                            context};
    if (!COUNTED_GROW(collection->budget, slicer.threads, count, err))
        return false;
    bool ok = read_chunks(&slicer.reader, SERIAL_SLICES, count, err);
    for (size_t i = 0; i < count * ARROW_MOST_COLUMNS; i++) {
        struct rooms *rooms = &slicer.threads[i / ARROW_MOST_COLUMNS].rooms[i % ARROW_MOST_COLUMNS];
        for (size_t buffer = 0; buffer <= ARROW_TEXT; buffer++) {
            counted_free(rooms->read[buffer]);
            counted_free(rooms->gathered[buffer]);
        }
    }
    counted_free(slicer.threads);
    return ok;
}
