#include "io/read/arrow/table.h"

#include "runtime/counted.h"
#include "runtime/steps.h"

#include <inttypes.h>

/* A slice's buffers stay in cache, and its first row is the first bit of a byte of validity. */
enum { SLICE_ROWS = 1 << 14 };

enum {
    PREFIX_BYTES = 8, /* A message's marker and length, or a file's magic and padding. */
    FILE_MAGIC_BYTES = sizeof ARROW_FILE_MAGIC - 1,
    /* A compressed batch of up to so many rows is one slice, which the thread that reads it
       unpacks. */
    PRIVATE_ROWS = 1 << 18,
};

static bool refuse_short(const struct arrow_table *table, const char *where, struct error *err)
{
    return error_set(err, ERR_BAD_INPUT,
                     "the Arrow data is truncated: it ends %s, after %" PRIu64 " rows; check that "
                     "it is complete, and that its writer was closed",
                     where, table->rows);
}

/* Moves `next` on over bytes that must be there. */
static bool advance(struct arrow_table *table, uint64_t bytes, struct error *err)
{
    uint64_t end;
    if (__builtin_add_overflow(table->next, bytes, &end) || end > INT64_MAX)
        return error_malformed_arrow(err, "a size or an offset is negative");
    if (!arrow_input_extend(&table->input, end, err))
        return false;
    if (end > table->input.size)
        return refuse_short(table,
                            table->next == table->input.size && bytes == PREFIX_BYTES
                                ? "without the end-of-stream marker"
                                : "inside a message",
                            err);
    table->next = end;
    /* Else a small footer could list one large batch a million times. */
    table->spanned += bytes;
    return table->spanned <= table->input.size || error_malformed_arrow(err, "its batches overlap");
}

/* `*into` is counted memory, or NULL. */
static bool take(struct arrow_table *table, size_t bytes, char **into, struct error *err)
{
    struct arrow_range range = {table->next, bytes};
    return advance(table, bytes, err) && COUNTED_GROW(table->input.budget, *into, bytes, err) &&
           arrow_input_read(&table->input, range, *into, err);
}

/* `*length` is 0 for the end-of-stream marker. */
static bool take_metadata(struct arrow_table *table, uint32_t *length, struct error *err)
{
    if (!take(table, PREFIX_BYTES, &table->metadata, err))
        return false;
    if (memcmp(table->metadata, ARROW_MARKER, strlen(ARROW_MARKER)) != 0)
        return error_malformed_arrow(err, "a message does not start with the marker");
    memcpy(length, table->metadata + PREFIX_BYTES - sizeof *length, sizeof *length);
    return take(table, *length, &table->metadata, err);
}

/* A file is read by its footer. Polars writes no stream inside it, and may put dictionaries last.
 */
static bool open_file(struct arrow_table *table, struct error *err)
{
    struct arrow_input *input = &table->input;
    if (!arrow_input_extend(input, UINT64_MAX, err))
        return false;
    uint32_t length;
    char tail[sizeof length + FILE_MAGIC_BYTES] = {0};
    uint64_t end = minus(input->size, sizeof tail);
    if (end >= PREFIX_BYTES &&
        !arrow_input_read(input, (struct arrow_range){end, sizeof tail}, tail, err))
        return false;
    if (memcmp(tail + sizeof length, ARROW_FILE_MAGIC, FILE_MAGIC_BYTES) != 0)
        return error_set(
            err, ERR_BAD_INPUT,
            "the Arrow file does not end with its footer, so it is truncated or has "
            "been added to; check that it is complete, and that its writer was closed");
    memcpy(&length, tail, sizeof length);
    if (length > end)
        return error_malformed_arrow(err, "the footer is longer than the file");
    table->next = end - length;
    return take(table, length, &table->footer_bytes, err) &&
           arrow_decode_footer(table->footer_bytes, length, &table->footer, &table->schema,
                               input->budget, err);
}

bool arrow_table_open(struct arrow_table *table, struct source *source, const struct magic *magic,
                      struct budget *budget, const struct control *control, struct error *err)
{
    *table = (struct arrow_table){.control = control};
    if (!arrow_input_open(&table->input, source, magic, budget, err))
        return false;
    if (*magic->bytes == *ARROW_FILE_MAGIC)
        return open_file(table, err);
    uint32_t length = 0;
    return take_metadata(table, &length, err) &&
           arrow_decode_schema(table->metadata, length, &table->schema, budget, err);
}

static void drop_buffers(struct arrow_table *table, size_t first)
{
    while (table->buffer_count > first)
        counted_free(table->buffers[--table->buffer_count].held);
}

void arrow_table_close(struct arrow_table *table)
{
    drop_buffers(table, 0);
    counted_free(table->buffers);
    counted_free(table->batches);
    for (size_t i = 0; i < table->column_count; i++)
        counted_free(table->columns[i].entries);
    counted_free(table->metadata);
    counted_free(table->footer_bytes);
    arrow_schema_free(&table->schema);
    arrow_input_close(&table->input);
}

static bool can_serve(const struct arrow_type *type, enum arrow_use use)
{
    switch (type->kind) {
    case ARROW_INTEGERS:
        return use == ARROW_AS_WEIGHT ||
               (type->scale == 0 && (use != ARROW_AS_NUMBER || type->bytes <= sizeof(int64_t)));
    case ARROW_STRINGS:
    case ARROW_STRING_VIEWS:
        return use == ARROW_AS_ID || use == ARROW_AS_LABEL;
    default:
        return type->kind != ARROW_UNREADABLE;
    }
}

bool arrow_table_choose(struct arrow_table *table, uint32_t position, enum arrow_use use,
                        struct error *err)
{
    static const char *const refusals[] = {
        [ARROW_AS_ID] = "an id; cast it to integers or strings, or choose another column",
        [ARROW_AS_LABEL] = "a label; cast it to integers or strings, or choose another column",
        [ARROW_AS_WEIGHT] = "a weight; cast it to numbers, or choose another column",
        [ARROW_AS_NUMBER] = "read as an array; cast it to int64, float32 or float64",
    };
    struct arrow_column *column = &table->columns[table->column_count++];
    *column = (struct arrow_column){&table->schema.fields[position],
                                    quote_field(row_field(&table->schema.header, position))};
    return can_serve(&column->field->type, use) ||
           error_set(err, ERR_BAD_INPUT, "column %s has the type %s, which cannot be %s",
                     column->name.text, column->field->type.name, refusals[use]);
}

/* Fails unless the message lists what the schema needs. */
static bool check_extent(const struct arrow_message *message, struct arrow_extent needed,
                         struct error *err)
{
    for (size_t i = 0; i < message->extent.view_columns; i++)
        needed.buffers += smaller(message->view_buffers[i], UINT32_MAX);
    return memcmp(&needed, &message->extent, sizeof needed) == 0 ||
           error_malformed_arrow(err, "a batch does not have the columns of the schema");
}

/* For the message that was taken last. */
static bool list_buffer(struct arrow_table *table, const struct arrow_message *message,
                        struct arrow_range range, bool is_shared, struct error *err)
{
    if (range.start > message->body_bytes || range.bytes > message->body_bytes - range.start)
        return error_malformed_arrow(err, "a buffer lies outside its batch");
    if (!COUNTED_GROW(table->input.budget, table->buffers, table->buffer_count + 1, err))
        return false;
    range.start += table->next - message->body_bytes;
    struct arrow_buffer *buffer = &table->buffers[table->buffer_count++];
    *buffer = (struct arrow_buffer){range, message->codec, .is_shared = is_shared};
    return arrow_buffer_measure(&table->input, buffer, err);
}

/* A batch of a stream is dropped while its last slices are still read, so it shares nothing. */
static bool is_shared(const struct arrow_table *table, const struct arrow_message *message)
{
    return message->kind == ARROW_DICTIONARY ||
           (message->codec != ARROW_PLAIN && message->rows > PRIVATE_ROWS && table->input.is_whole);
}

/* Sets the rest of a part that has its `first`. */
static bool list_part(struct arrow_table *table, const struct arrow_message *message,
                      const struct arrow_type *type, struct arrow_extent before,
                      struct arrow_part *part, struct error *err)
{
    struct arrow_node node = message->nodes[before.nodes];
    if (node.rows != message->rows || node.rows > INT64_MAX - part->first || node.nulls > node.rows)
        return error_malformed_arrow(err, "a batch and its column disagree on their rows");
    part->rows = node.rows;
    part->has_nulls = node.nulls > 0;
    part->buffer = table->buffer_count;
    if (type->kind == ARROW_NULLS || node.rows == 0)
        return true;
    bool has_views = type->kind == ARROW_STRING_VIEWS, has_offsets = type->kind == ARROW_STRINGS;
    part->text_buffers = has_views ? message->view_buffers[before.view_columns] : has_offsets;
    for (size_t i = 0; i < before.view_columns; i++)
        before.buffers += message->view_buffers[i];
    for (size_t i = 0; i < ARROW_TEXT + part->text_buffers; i++) {
        bool is_needed = i != ARROW_VALIDITY || part->has_nulls;
        if (!list_buffer(table, message,
                         is_needed ? message->buffers[before.buffers + i] : (struct arrow_range){0},
                         is_shared(table, message) || (has_views && i >= ARROW_TEXT), err))
            return false;
    }
    const struct arrow_buffer *buffers = &table->buffers[part->buffer];
    return (buffers[ARROW_VALUES].bytes / type->bytes >= node.rows + has_offsets &&
            (!part->has_nulls || buffers[ARROW_VALIDITY].bytes >= divide_up(node.rows, 8))) ||
           error_malformed_arrow(err, "a buffer is too short for its rows");
}

static bool list_entries(struct arrow_table *table, const struct arrow_message *message,
                         struct arrow_column *column, struct error *err)
{
    const struct arrow_type *type = &column->field->type;
    size_t buffers = type->kind == ARROW_NULLS ? 0 : ARROW_TEXT + (type->kind == ARROW_STRINGS);
    struct arrow_extent extent = {1, buffers, type->kind == ARROW_STRING_VIEWS};
    if (!check_extent(message, extent, err) ||
        !COUNTED_GROW(table->input.budget, column->entries, column->entry_count + 1, err))
        return false;
    if (message->is_delta ? column->entry_count == 0 : table->footer_bytes && column->entry_count)
        return error_malformed_arrow(err, "a dictionary is missing, or comes twice in a file");
    if (!message->is_delta)
        column->dictionary = column->entry_count;
    struct arrow_part *part = &column->entries[column->entry_count++];
    part->first = message->is_delta ? part[-1].first + part[-1].rows : 0;
    return list_part(table, message, type, (struct arrow_extent){0}, part, err);
}

static bool name_column(const struct arrow_table *table, const struct arrow_column *column,
                        struct error *err)
{
    return error_name_place(err, "from row %" PRIu64 ": column %s", table->rows, column->name.text);
}

static bool list_dictionary(struct arrow_table *table, const struct arrow_message *message,
                            struct error *err)
{
    for (size_t i = 0; i < table->column_count; i++) {
        struct arrow_column *column = &table->columns[i];
        if (column->field->index.kind && column->field->dictionary == message->dictionary &&
            !list_entries(table, message, column, err))
            return name_column(table, column, err);
    }
    return true;
}

static bool list_batch(struct arrow_table *table, const struct arrow_message *message,
                       struct error *err)
{
    bool is_private = message->codec != ARROW_PLAIN && !is_shared(table, message);
    struct arrow_batch batch = {.first_slice = table->slices,
                                .slice_rows = is_private ? message->rows : SLICE_ROWS};
    if (!check_extent(message, table->schema.extent, err))
        return error_name_place(err, "from row %" PRIu64, table->rows);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct arrow_column *column = &table->columns[i];
        const struct arrow_field *field = column->field;
        batch.parts[i] = (struct arrow_part){table->rows, .dictionary = column->dictionary,
                                             .dictionary_end = column->entry_count};
        if (!list_part(table, message, field->index.kind ? &field->index : &field->type,
                       field->before, &batch.parts[i], err))
            return name_column(table, column, err);
    }
    if (message->rows == 0)
        return true;
    /* Such a column has no buffers, so nothing would vouch for the number of rows. */
    if (table->columns[0].field->type.kind == ARROW_NULLS)
        return error_set(err, ERR_BAD_INPUT,
                         "row 0: column %s: every value is null; check what wrote the table",
                         table->columns[0].name.text);
    if (!COUNTED_GROW(table->input.budget, table->batches, table->batch_count + 1, err))
        return false;
    table->batches[table->batch_count++] = batch;
    table->rows += message->rows;
    table->slices += divide_up(message->rows, batch.slice_rows);
    return true;
}

static bool end_stream(struct arrow_table *table, struct error *err)
{
    table->has_ended = true;
    return arrow_input_extend(&table->input, table->next + 1, err) &&
           (table->input.size == table->next ||
            error_set(err, ERR_BAD_INPUT,
                      "the input goes on after the end of its Arrow stream; write all batches with "
                      "one writer, since streams cannot be joined"));
}

static bool list_message(struct arrow_table *table, struct error *err)
{
    struct arrow_footer *footer = &table->footer;
    enum arrow_message_kind due = footer->counts[ARROW_DICTIONARY] ? ARROW_DICTIONARY : ARROW_BATCH;
    bool is_file = table->footer_bytes != NULL;
    if (is_file) {
        table->has_ended = footer->counts[due]-- == 0;
        if (table->has_ended)
            return true;
        table->next = footer->blocks[due]++->start;
    }
    uint32_t length = 0;
    if (!take_metadata(table, &length, err))
        return false;
    if (length == 0 && !is_file)
        return end_stream(table, err);
    struct arrow_message message;
    if (!arrow_decode_message(table->metadata, length, &message, err))
        return error_name_place(err, "from row %" PRIu64, table->rows);
    if (is_file && message.kind != due)
        return error_malformed_arrow(err, "the footer mistakes a batch or a dictionary");
    return advance(table, message.body_bytes, err) &&
           (message.kind == ARROW_BATCH ? list_batch : list_dictionary)(table, &message, err);
}

struct holding {
    const struct arrow_input *input;
    struct arrow_buffer *buffers;
};

static bool hold_buffer(void *context, size_t index, struct error *err)
{
    const struct holding *holding = context;
    struct arrow_buffer *buffer = &holding->buffers[index];
    if (!buffer->is_shared)
        return true;
    if (!arrow_buffer_read(holding->input, buffer, (struct arrow_range){0, buffer->bytes},
                           &buffer->held, err))
        return false;
    counted_shrink(buffer->held, buffer->bytes);
    return true;
}

static bool hold_shared_buffers(struct arrow_table *table, size_t first, struct error *err)
{
    uint64_t bytes = 0;
    for (size_t i = first; i < table->buffer_count; i++)
        bytes += table->buffers[i].is_shared ? table->buffers[i].bytes : 0;
    if (first == table->buffer_count)
        return true;
    struct holding holding = {&table->input, table->buffers + first};
    return run_steps(hold_buffer, &holding, table->buffer_count - first, bytes / sizeof(uint64_t),
                     table->control, err);
}

bool arrow_table_list(struct arrow_table *table, struct error *err)
{
    bool lists_all = table->input.is_whole;
    if (table->batch_count > 0) {
        drop_buffers(table, table->batches[0].parts[0].buffer);
        table->batch_count = 0;
    }
    if (!lists_all)
        arrow_input_forget(&table->input);
    size_t first = table->buffer_count;
    while (!table->has_ended && (lists_all || table->batch_count == 0))
        if (!control_check(table->control, err) || !list_message(table, err))
            return false;
    return hold_shared_buffers(table, first, err);
}
