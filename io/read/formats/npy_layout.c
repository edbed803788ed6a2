#include "io/read/formats/npy_layout.h"

#include "io/read/text/column_names.h"

#include <inttypes.h>
#include <string.h>

/* The fields of a record. Their names make a row, so that they are understood as a header's are. */
struct record {
    uint32_t field_count;
    uint64_t bytes;
    struct row header;
    char names[NPY_LONGEST_DICTIONARY + 1 + LINES_PADDING];
};

static bool refuse_type(const struct npy_type *type, struct error *err)
{
    return error_set(err, ERR_BAD_INPUT,
                     "the .npy array has the type %s, which cannot be read; convert it with "
                     "astype() to an integer type, float32, float64 or str",
                     quote_field(type->text).text);
}

static bool measure_record(char *fields, struct record *record, struct error *err)
{
    char *end = record->names;
    for (struct npy_field field;;) {
        if (!npy_next_field(&fields, &field, err))
            return false;
        if (!fields)
            break;
        if (field.type.bytes == 0)
            return refuse_type(&field.type, err);
        record->bytes += field.type.bytes;
        record->field_count += field.name.length > 0;
        end = field.name.length ? put_column_name(end, field.name.text, field.name.length) : end;
    }
    record->header = row_of_column_names(record->names, end);
    return true;
}

/* For fields that have been measured, and a position among them. */
static struct npy_column field_at(char *fields, uint32_t position)
{
    struct npy_field field = {0};
    struct error unused;
    uint64_t start = 0;
    while (npy_next_field(&fields, &field, &unused) && (!field.name.length || position-- > 0))
        start += field.type.bytes;
    return (struct npy_column){field.type, start};
}

static bool refuse_doubt(const struct record *record, const char *what, struct error *err)
{
    return error_set(err, ERR_BAD_INPUT,
                     "cannot tell %s among the fields %s of the .npy array; give columns", what,
                     quote_line(record->header.start).text);
}

static bool choose_ends(const struct record *record, uint32_t positions[2], struct error *err)
{
    struct named_column found[2];
    int named =
        find_usual_names(&(struct table_kind){.naming = end_naming}, &record->header, found);
    if (named == 0)
        return true;
    if (named == 1 || found[0].has_rival || found[1].has_rival)
        return (record->field_count == 2 && found[0].position == 0 &&
                (!found[1].naming || found[1].position == 1)) ||
               refuse_doubt(record, "the source and the target", err);
    positions[0] = found[0].position;
    positions[1] = found[1].position;
    return true;
}

/* `record` is NULL for a plain array, whose columns have no names. */
static bool choose_weight(const struct record *record, uint64_t count,
                          const struct read_options *options, uint32_t positions[NPY_COLUMNS],
                          struct error *err)
{
    if (count == 2)
        return error_set(err, ERR_BAD_INPUT,
                         "the .npy array has only a source and a target for each edge; give it "
                         "the shape (m, 3) or a field 'weight'%s",
                         weights_alternative(options));
    if (count == NPY_COLUMNS) {
        positions[NPY_WEIGHT] = 0 + 1 + 2 - positions[0] - positions[1];
        return true;
    }
    if (!record)
        return error_set(err, ERR_INVALID_PARAMS,
                         "the .npy array has %" PRIu64 " columns; give the weight's as the third "
                         "of columns",
                         count);
    struct named_column found = find_weight_name(&record->header, positions);
    positions[NPY_WEIGHT] = found.position;
    return (found.naming && !found.has_rival) || refuse_doubt(record, "the weight", err);
}

static bool choose_columns(const struct record *record, uint64_t count,
                           const struct read_options *options, uint32_t positions[NPY_COLUMNS],
                           struct error *err)
{
    size_t chosen = chosen_columns(options);
    struct table_kind kind = {.options = options};
    if (!use_chosen_columns(record ? &record->header : NULL, &kind, positions, err) ||
        !check_positions(&kind, positions, count, "the .npy array", err))
        return false;
    return (chosen || !record || choose_ends(record, positions, err)) &&
           (!options->weighted || chosen == NPY_COLUMNS ||
            choose_weight(record, count, options, positions, err));
}

static bool refuse_shape(const struct npy_header *header, struct error *err)
{
    return error_set(err, ERR_BAD_INPUT,
                     "the .npy array has the shape %s, but edges have (m, 2), (m, 3) or (2, m), or "
                     "are records in one dimension; choose among more columns with columns, or "
                     "list the edges of an adjacency matrix with numpy.argwhere()",
                     quote_field(header->shape).text);
}

static bool set_size(struct npy_layout *layout, uint64_t row_items, uint64_t item_bytes,
                     struct error *err)
{
    uint64_t row_bytes;
    if (__builtin_mul_overflow(row_items, item_bytes, &row_bytes) ||
        row_bytes > READ_MAX_LINE_BYTES)
        return error_set(err, ERR_BAD_INPUT,
                         "a row of the .npy array is longer than %d bytes; save only the source, "
                         "the target and the weight",
                         READ_MAX_LINE_BYTES);
    layout->stride = layout->by_columns ? item_bytes : row_bytes;
    return (!__builtin_mul_overflow(layout->edges, row_bytes, &layout->bytes) &&
            layout->bytes <= INT64_MAX) ||
           error_set(err, ERR_BAD_INPUT,
                     "the .npy header declares more edges than a file can hold; save the array "
                     "again");
}

static bool lay_out_records(const struct npy_header *header, const struct read_options *options,
                            struct npy_layout *layout, struct error *err)
{
    struct record record = {0};
    uint32_t positions[NPY_COLUMNS] = {0, 1};
    if (header->axes != 1)
        return refuse_shape(header, err);
    if (!measure_record(header->fields, &record, err))
        return false;
    if (record.field_count < 2)
        return error_set(err, ERR_BAD_INPUT,
                         "the records of the .npy array have fewer than two fields; give them a "
                         "source and a target");
    layout->edges = header->extents[0];
    if (!set_size(layout, 1, record.bytes, err) ||
        !choose_columns(&record, record.field_count, options, positions, err))
        return false;
    for (size_t i = 0; i < layout->column_count; i++)
        layout->columns[i] = field_at(header->fields, positions[i]);
    return true;
}

static bool lay_out_matrix(const struct npy_header *header, const struct read_options *options,
                           struct npy_layout *layout, struct error *err)
{
    const uint64_t *extents = header->extents;
    bool is_narrow = extents[1] == 2 || extents[1] == NPY_COLUMNS;
    layout->is_transposed = extents[0] == 2 && !is_narrow;
    layout->by_columns = layout->is_transposed != header->is_fortran;
    layout->edges = extents[layout->is_transposed];
    uint64_t count = extents[!layout->is_transposed];
    if (header->axes != 2 || count < 2 || (count > NPY_COLUMNS && !options->has_columns))
        return refuse_shape(header, err);
    uint32_t positions[NPY_COLUMNS] = {0, 1};
    if (!set_size(layout, count, header->type.bytes, err) ||
        !choose_columns(NULL, count, options, positions, err))
        return false;
    uint64_t spacing = header->type.bytes * (layout->by_columns ? layout->edges : 1);
    for (size_t i = 0; i < layout->column_count; i++)
        layout->columns[i] = (struct npy_column){header->type, positions[i] * spacing};
    return true;
}

bool find_npy_layout(const struct npy_header *header, const struct read_options *options,
                     struct npy_layout *layout, struct error *err)
{
    *layout = (struct npy_layout){.column_count = 2U + options->weighted};
    if (!(header->fields ? lay_out_records : lay_out_matrix)(header, options, layout, err))
        return false;
    for (size_t i = 0; i < layout->column_count; i++) {
        const struct npy_type *type = &layout->columns[i].type;
        bool is_text = (type->kind == 'U' || type->kind == 'S') && type->bytes > 0;
        if (!is_text && !npy_is_plain_number(type))
            return refuse_type(type, err);
    }
    return true;
}
