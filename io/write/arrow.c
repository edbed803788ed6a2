#include "io/write/arrow.h"

#include "io/write/digits.h"
#include "runtime/arithmetic.h"

#include <nanoarrow/nanoarrow_ipc.h>

enum {
    BUFFER_ALIGNMENT = 8,
    /* These bound a record batch's metadata, which goes in front of a body that is made first. */
    METADATA_BYTES = 256,
    COLUMN_METADATA_BYTES = 64,
    /* A block is divided among its columns as if each text had this length. */
    USUAL_TEXT_BYTES = 16,
};

static enum ArrowType type_of(const struct table *table, const struct column *column)
{
    static const enum ArrowType types[] = {
        [NUMBER_INT32] = NANOARROW_TYPE_INT32,   [NUMBER_UINT32] = NANOARROW_TYPE_UINT32,
        [NUMBER_FLOAT32] = NANOARROW_TYPE_FLOAT, [NUMBER_INT64] = NANOARROW_TYPE_INT64,
        [NUMBER_UINT64] = NANOARROW_TYPE_UINT64, [NUMBER_FLOAT64] = NANOARROW_TYPE_DOUBLE};
    if (column_is_text(table, column))
        return NANOARROW_TYPE_STRING;
    return column->coding != CODING_NONE ? NANOARROW_TYPE_INT64 : types[column->type];
}

/* Puts the message that the encoder holds at `at`, or if `is_end`, just before it. */
static bool take_message(struct block *block, struct ArrowIpcEncoder *encoder, char *at,
                         bool is_end)
{
    struct ArrowBuffer message;
    ArrowBufferInit(&message);
    bool ok = ArrowIpcEncoderFinalizeBuffer(encoder, true, &message) == NANOARROW_OK;
    if (ok) {
        block->length = (size_t)message.size_bytes;
        block->bytes = memcpy(is_end ? at - block->length : at, message.data, block->length);
    }
    ArrowBufferReset(&message);
    return ok;
}

/* Every field is nullable, as other writers' are, so that their tables and ours can be joined. */
static bool describe(struct ArrowSchema *schema, const struct table *table)
{
    bool ok = ArrowSchemaSetTypeStruct(schema, (int64_t)table->column_count) == NANOARROW_OK;
    for (size_t i = 0; ok && i < table->column_count; i++)
        ok = ArrowSchemaSetType(schema->children[i], type_of(table, &table->columns[i])) ==
                 NANOARROW_OK &&
             ArrowSchemaSetName(schema->children[i], table->columns[i].name) == NANOARROW_OK;
    return ok;
}

bool arrow_put_head(struct block *block, const struct table *table)
{
    struct ArrowIpcEncoder encoder;
    if (ArrowIpcEncoderInit(&encoder) != NANOARROW_OK)
        return false;
    struct ArrowSchema schema;
    ArrowSchemaInit(&schema);
    bool ok = describe(&schema, table) &&
              ArrowIpcEncoderEncodeSchema(&encoder, &schema, NULL) == NANOARROW_OK &&
              take_message(block, &encoder, block->memory, false);
    ArrowSchemaRelease(&schema);
    ArrowIpcEncoderReset(&encoder);
    return ok;
}

/* A record batch in the making. Buffers that the chunk does not have as they are go in scratch. */
struct batch {
    const struct table *table;
    const struct chunk *chunk;
    struct row_range range; /* A column of long texts cuts it short. */
    uint64_t fitting_rows;
    size_t text_room; /* For each column of text. */
    char *free;
    struct ArrowArrayView columns[MAX_COLUMNS];
};

static void *take_scratch(struct batch *batch, size_t bytes)
{
    char *taken = batch->free;
    batch->free += round_up(bytes, BUFFER_ALIGNMENT);
    return taken;
}

static void gather_texts(struct batch *batch, size_t i, struct ArrowBufferView *buffers)
{
    int32_t *offsets = take_scratch(batch, (batch->range.count + 1) * sizeof *offsets);
    char *first = batch->free, *at = first, *full = first + batch->text_room;
    struct id ids[DECODED_CELLS];
    uint64_t row = 0;
    for (offsets[0] = 0; row < batch->range.count && at < full;) {
        struct row_range some = {batch->range.first + row,
                                 smaller(batch->range.count - row, DECODED_CELLS)};
        column_decode(batch->table, batch->chunk, i, some, ids);
        for (const struct id *id = ids; id < ids + some.count && at < full; id++) {
            at = id->name ? mempcpy(at, id->name, id->length) : put_signed(at, id->integer);
            offsets[++row] = (int32_t)(at - first);
        }
    }
    size_t bytes = (size_t)(at - first);
    batch->range.count = row;
    batch->fitting_rows = smaller(batch->fitting_rows, row * batch->text_room / larger(bytes, 1));
    buffers[1].data.data = offsets;
    buffers[2].data.data = take_scratch(batch, bytes);
}

static const void *gather_numbers(struct batch *batch, size_t i)
{
    const struct column *column = &batch->table->columns[i];
    const char *values = batch->chunk->columns[i].values;
    struct row_range range = batch->range;
    if (values && column->coding == CODING_NONE)
        return values + range.first * number_bytes(column->type);
    uint64_t *numbers = take_scratch(batch, range.count * sizeof *numbers);
    if (values)
        column_decode_integers(batch->table, batch->chunk, i, range, (char *)numbers,
                               sizeof *numbers);
    else if (number_bytes(column->type) == sizeof *numbers)
        for (uint64_t row = 0; row < range.count; row++)
            numbers[row] = batch->chunk->first + range.first + row;
    else
        for (uint64_t row = 0; row < range.count; row++)
            ((uint32_t *)numbers)[row] = (uint32_t)(batch->chunk->first + range.first + row);
    return numbers;
}

/* Once the number of rows is settled. */
static void finish_column(struct batch *batch, size_t i)
{
    static const struct ArrowArray numbers = {.n_buffers = 2}, texts = {.n_buffers = 3};
    struct ArrowArrayView *view = &batch->columns[i];
    struct ArrowBufferView *buffers = view->buffer_views;
    int64_t rows = view->length = (int64_t)batch->range.count;
    bool is_text = view->storage_type == NANOARROW_TYPE_STRING;
    view->array = is_text ? &texts : &numbers;
    buffers[1].size_bytes = (rows + is_text) * view->layout.element_size_bits[1] / 8;
    buffers[2].size_bytes = is_text ? buffers[1].data.as_int32[rows] : 0;
    if (!batch->chunk->columns[i].validity)
        return;
    size_t bytes = divide_up(batch->range.count, 8);
    uint8_t *validity = memset(take_scratch(batch, bytes), 0, bytes);
    for (int64_t row = 0; row < rows; row++)
        ArrowBitSetTo(
            validity, row,
            !vector_is_null(batch->chunk->columns[i], batch->range.first + (uint64_t)row));
    buffers[0] = (struct ArrowBufferView){.data.data = validity, .size_bytes = (int64_t)bytes};
    view->null_count = rows - ArrowBitCountSet(validity, 0, rows);
}

static void gather(struct batch *batch, size_t room)
{
    const struct table *table = batch->table;
    size_t row_bytes = 0; /* Allows a byte for each bit of validity. */
    for (size_t i = 0; i < table->column_count; i++)
        row_bytes += table->columns[i].is_nullable + (column_is_text(table, &table->columns[i])
                                                          ? sizeof(int32_t) + USUAL_TEXT_BYTES
                                                          : sizeof(uint64_t));
    batch->fitting_rows = divide_up(room, larger(row_bytes, 1));
    batch->text_room = batch->fitting_rows * USUAL_TEXT_BYTES;
    batch->range.count = smaller(batch->range.count, batch->fitting_rows);
    for (size_t i = 0; i < table->column_count; i++) {
        struct ArrowArrayView *view = &batch->columns[i];
        ArrowArrayViewInitFromType(view, type_of(table, &table->columns[i]));
        if (view->storage_type == NANOARROW_TYPE_STRING)
            gather_texts(batch, i, view->buffer_views);
        else
            view->buffer_views[1].data.data = gather_numbers(batch, i);
    }
    for (size_t i = 0; i < table->column_count; i++)
        finish_column(batch, i);
}

bool arrow_put_rows(struct block *block, const struct table *table, const struct chunk *chunk,
                    struct row_range range)
{
    struct batch batch = {table, chunk, range, .free = block->scratch};
    gather(&batch, block->room);
    block->rows = batch.range.count;
    block->fitting_rows = batch.fitting_rows;

    struct ArrowArrayView *children[MAX_COLUMNS];
    for (size_t i = 0; i < table->column_count; i++)
        children[i] = &batch.columns[i];
    struct ArrowArrayView rows = {.storage_type = NANOARROW_TYPE_STRUCT,
                                  .length = (int64_t)block->rows,
                                  .n_children = (int64_t)table->column_count,
                                  .children = children};
    char *start = block->memory + METADATA_BYTES + table->column_count * COLUMN_METADATA_BYTES;
    /* The block has room for what gather() took, so this buffer never needs to grow. */
    struct ArrowBuffer body = {.data = (uint8_t *)start, .capacity_bytes = INT64_MAX};
    struct ArrowIpcEncoder encoder;
    if (ArrowIpcEncoderInit(&encoder) != NANOARROW_OK)
        return false;
    bool ok =
        ArrowIpcEncoderEncodeSimpleRecordBatch(&encoder, &rows, &body, NULL) == NANOARROW_OK &&
        take_message(block, &encoder, start, true);
    block->length += (size_t)body.size_bytes;
    ArrowIpcEncoderReset(&encoder);
    return ok;
}

char *arrow_put_tail(char *at)
{
    static const char end_of_stream[8] = "\xff\xff\xff\xff";
    return mempcpy(at, end_of_stream, sizeof end_of_stream);
}
