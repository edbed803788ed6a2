/* Edges in an Arrow table. */
#include "io/read/arrow/slices.h"
#include "io/read/formats/format.h"
#include "io/read/formats/number_columns.h"
#include "io/read/layout/find_layout.h"
#include "runtime/arithmetic.h"

#include <stdio.h>

struct arrow_edges {
    struct arrow_table table;
    struct read_options options;  /* With the prefixes of any id spaces. */
    struct skipped_rows *skipped; /* Under the collection's lock. */
};

/* Room for the text of an id that is not in the table as it is. */
struct spelling {
    char digits[ARROW_DIGITS_BYTES], prefixed[MAX_ID_TEXT_BYTES];
};

static bool read_end(const struct read_options *options, const struct arrow_slice *slice,
                     size_t end, size_t row, struct spelling *room, struct id *id,
                     struct error *err)
{
    if (!arrow_id(slice, end, row, room->digits, id, err))
        return false;
    if (options->escaped)
        *id = id_without_formula_guard(*id);
    if (options->prefixes[end]) {
        struct id text = id_as_name(*id, room->digits);
        if (!field_to_prefixed_id((struct field){(char *)text.name, text.length, false},
                                  options->prefixes[end], room->prefixed, id)) {
            error_set(err, ERR_BAD_INPUT,
                      "the id %s is longer than %d bytes with its prefix; shorten either",
                      quote_id(text).text, MAX_ID_TEXT_BYTES);
            return arrow_name_cell(slice, end, row, err);
        }
    }
    return check_declared(options, *id, err) || arrow_name_cell(slice, end, row, err);
}

/* A row that fails as ERR_BAD_INPUT leaves nothing in the collector. */
static bool add_row(const struct read_options *options, const struct arrow_slice *slice, size_t row,
                    struct collector *collector, struct error *err)
{
    struct spelling rooms[2];
    struct id ends[2];
    double weight = 0;
    return read_end(options, slice, 0, row, &rooms[0], &ends[0], err) &&
           read_end(options, slice, 1, row, &rooms[1], &ends[1], err) &&
           (!options->weighted || arrow_weight(slice, WEIGHT_COLUMN, row, &weight, err)) &&
           collector_add(collector, ends, err) &&
           (!options->weighted || collector_weigh(collector, weight, slice->first + row + 1, err));
}

/* For a row that has failed with `err`. */
static bool skip_row(const struct arrow_edges *edges, uint64_t row, struct collection *collection,
                     struct error *err)
{
    if (err->kind != ERR_BAD_INPUT || !edges->options.skips_bad_rows)
        return false;
    err->line = row;
    pthread_mutex_lock(&collection->lock);
    skipped_rows_add(edges->skipped, err);
    pthread_mutex_unlock(&collection->lock);
    return true;
}

/* Its type is zeroed unless the rows are numbers that a .npy file could hold too. */
static struct number_column number_column_of(const struct arrow_cells *cells, size_t first,
                                             size_t count)
{
    const struct arrow_type *type = &cells->type;
    if ((type->kind != ARROW_INTEGERS && type->kind != ARROW_REALS) || type->scale != 0 ||
        type->bytes > sizeof(int64_t))
        return (struct number_column){0};
    for (size_t byte = first / 8; cells->validity && byte < divide_up(first + count, 8); byte++)
        if ((uint8_t)cells->validity[byte] != UINT8_MAX)
            return (struct number_column){0};
    char kind = (char)(type->kind == ARROW_REALS ? 'f' : type->is_signed ? 'i' : 'u');
    return (struct number_column){
        {.kind = kind, .bytes = type->bytes}, cells->values + first * type->bytes, type->bytes};
}

static bool add_slice(void *context, const struct arrow_slice *slice, struct collector *collector,
                      struct error *err)
{
    const struct arrow_edges *edges = context;
    const struct read_options *options = &edges->options;
    bool has_prefix = options->prefixes[0] || options->prefixes[1];
    for (size_t first = 0; first < slice->count; first += PLAIN_ROWS) {
        size_t count = smaller(slice->count - first, PLAIN_ROWS);
        struct number_column columns[ARROW_MOST_COLUMNS];
        for (size_t i = 0; i < edges->table.column_count; i++)
            columns[i] = number_column_of(&slice->cells[i], first, count);
        struct plain_rows plain;
        if (!has_prefix && load_plain_rows(columns, count, options, &plain)) {
            if (!collect_plain_rows(&plain, slice->first + first, collector, err))
                return false;
            continue;
        }
        for (size_t row = first; row < first + count; row++)
            if (!add_row(options, slice, row, collector, err) &&
                !skip_row(edges, slice->first + row, collector->into, err))
                return false;
    }
    return true;
}

/* A text table's rows could confirm such a guess, but here other columns are not read. */
static void warn_of_guess(const struct arrow_table *table, const struct layout *layout,
                          struct read_result *result)
{
    const struct arrow_field *fields = table->schema.fields;
    for (uint32_t other = 0; other < layout->open_width; other++) {
        bool is_spare = !(layout->attributes >> other & 1);
        for (size_t i = 0; i < table->column_count; i++)
            is_spare &= other != layout->columns[i];
        for (size_t end = 0; is_spare && end < 2; end++)
            if (fields[other].type.kind == fields[layout->columns[end]].type.kind)
                snprintf(result->warnings[WARNING_FIRST_ROW], sizeof *result->warnings,
                         "the first two of the columns %s were taken for the source and the "
                         "target, though another has the same type; give columns to be sure",
                         quote_line(table->schema.header.start).text);
    }
}

static bool choose_columns(struct arrow_edges *edges, struct read_result *result, struct error *err)
{
    struct read_options *options = &edges->options;
    struct table_kind kind = {options, end_naming, .known = options->batch_for,
                              .has_no_options = options->is_pattern};
    struct layout layout;
    if (!find_named_layout(&edges->table.schema.header, &kind, &layout, err))
        return false;
    result->column_count = 2U + layout.weighted;
    for (size_t i = 0; i < result->column_count; i++)
        if (!arrow_table_choose(&edges->table, layout.columns[i],
                                i == WEIGHT_COLUMN ? ARROW_AS_WEIGHT : ARROW_AS_ID, err))
            return false;
    result->header = true;
    result->skips_bad_rows = options->skips_bad_rows;
    memcpy(result->columns, layout.used, sizeof result->columns);
    memcpy(result->id_spaces, layout.id_spaces, sizeof result->id_spaces);
    if (!options->prefixes[0] && !options->prefixes[1])
        warn_of_guess(&edges->table, &layout, result);
    for (size_t end = 0; end < 2; end++)
        if (*result->id_spaces[end])
            options->prefixes[end] = result->id_spaces[end];
    return true;
}

bool read_arrow_edges(struct head *head, const struct read_options *options,
                      struct collection *collection, struct read_result *result, struct error *err)
{
    struct arrow_edges edges = {.options = *options, .skipped = &result->skipped};
    bool ok = arrow_table_open(&edges.table, head->source, &head->magic, collection->budget,
                               collection->control, err) &&
              choose_columns(&edges, result, err) &&
              arrow_read_slices(&edges.table, false, add_slice, &edges, collection, err);
    arrow_table_close(&edges.table);
    if (!ok)
        return false;
    if (result->skipped.count > 0 && collection->edges.count == 0)
        return error_set(err, ERR_BAD_INPUT, "%s; there is no good row to load",
                         result->skipped.first[0].message);
    warn_of_skipped_rows(collection->edges.count, result);
    collection->edges.directed = options->directed == CHOICE_YES;
    return (!options->has_vertex_count ||
            declare_vertices(collection, 0, options->vertex_count, result, err)) &&
           finish_rows(collection, options, result, err);
}
