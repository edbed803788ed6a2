/* A warm start has a row for every vertex, so the rows are parsed on every core, as edges are: each
 * is collected as a weighed edge from its vertex to 0. */

#include "io/read/arrow/slices.h"
#include "io/read/collect/body.h"
#include "io/read/formats/foreign.h"
#include "io/read/layout/find_layout.h"
#include "io/read/layout/header.h"
#include "io/read/layout/separator.h"
#include "io/read/text/row.h"
#include "io/read/values.h"
#include "runtime/counted.h"

/* Every id here must be a vertex and every weight a number, so the right way to split the rows is
 * the one under which most of them are. That settles "New York" and "oak;0,5". */
struct reading {
    char separator; /* 0 if none gives a sound row. */
    bool ids_alone;
    size_t rows;
};

static struct reading best_reading(const struct lines *lines, const struct table_kind *kind)
{
    struct reading best = {0};
    struct sample sample;
    for (const char *separator = "\t,;| "; *separator; separator++) {
        sample_take(&sample, kind, lines, *separator);
        size_t alone = 0, weighed = 0;
        for (const struct row *row = sample.rows; row < sample.end; row++) {
            if (row->fault || !is_known_id(kind, row_field(row, row->margin), 0))
                continue;
            alone += row->filled == 1;
            weighed += row->filled == 2 && field_is_number(row_field(row, row->width - 1));
        }
        /* One weight shows that the others are missing. */
        if (alone + weighed > best.rows)
            best = (struct reading){*separator, weighed == 0, alone + weighed};
    }
    return best;
}

static bool is_id_header(const struct row *row, const struct table_kind *kind)
{
    struct named_column found[2];
    find_usual_names(kind, row, found);
    return row->filled == 1 && found[ID_COLUMN].naming &&
           !is_known_id(kind, row_field(row, row->margin), 0);
}

/* An id that is misspelt must not pass for a title, so a title ends at a header or at numbers. */
static const struct row *find_first_id(const struct sample *sample)
{
    const struct row *rows = sample->rows;
    for (const struct row *row = rows; row < sample->end && row <= rows + MOST_TITLE_ROWS; row++) {
        struct field field = row_field(row, row->margin);
        if (is_id_header(row, sample->kind))
            return row + 1;
        if (field_is_number(field))
            return sample_has_numbers(sample, row, row->width - 1) ? row : rows;
        if (row->fault || is_known_id(sample->kind, field, 0) || is_digit(*field.text))
            break;
    }
    return rows;
}

/* As find_layout(). `*ids_alone` tells that the rows have no weights. */
static bool find_weights_layout(struct head *head, const struct table_kind *kind,
                                struct layout *layout, bool *ids_alone, struct error *err)
{
    struct reading reading = best_reading(&head->lines, kind);
    struct sample sample;
    sample_take(&sample, kind, &head->lines, reading.separator ? reading.separator : '\t');
    const struct row *first = find_first_id(&sample);
    bool is_headed_list = first > sample.rows && is_id_header(first - 1, kind);
    *ids_alone =
        (reading.separator ? reading.ids_alone : is_headed_list) && !find_named_header(&sample);
    if (!*ids_alone)
        return find_layout(head, kind, reading.separator, layout, err);

    uint32_t column = first < sample.end && first->filled == 1 ? first->margin : 0;
    *layout = (struct layout){.separator = sample.separator,
                              .columns = {column, column + 1},
                              .width = column + 1,
                              .shape = sample.shape};
    if (first > sample.rows)
        head_skip_to(head, first - 1);
    return true;
}

struct weights_file {
    struct table_kind kind;
    uint64_t *comments; /* Added to atomically. */
    struct layout layout;
    bool ids_alone;
};

/* No parameter says whether the file is our own CSV output, so the graph's ids must. */
static bool find_vertex(const struct weights_file *file, struct field id, uint64_t line,
                        uint32_t *vertex, struct error *err)
{
    if (id.length == 0)
        return error_on_line(err, line, "the id is empty; fill it in, or remove its row");
    field_unescape(&id);
    id.quoted = false;
    struct field bare = without_formula_guard(id);
    if (bare.length < id.length && !is_known_id(&file->kind, id, 0))
        id = bare;
    else if (bare.length < id.length && is_known_id(&file->kind, bare, 0))
        return error_on_line(err, line,
                             "%s is ambiguous: it is a vertex, and also how CSV output writes the "
                             "vertex %s; give the weights inline",
                             quote_field(id).text, quote_field(bare).text);
    struct error cause;
    if (find_weighed_vertex(file->kind.known, id_from_text(id.text, id.length), vertex, &cause))
        return true;
    error_on_line(err, line, "%s", cause.message);
    err->kind = cause.kind;
    return error_name_vertex(err, id_from_text(id.text, id.length));
}

static bool add_weight(uint32_t vertex, double weight, uint64_t line, struct collector *collector,
                       struct error *err)
{
    return collector_add(collector, (struct id[2]){{.integer = vertex}}, err) &&
           collector_weigh(collector, weight, line, err);
}

static bool parse_row(const struct weights_file *file, const struct row *row,
                      struct collector *collector, struct error *err)
{
    const struct layout *layout = &file->layout;
    struct field fields[2] = {row_field(row, layout->columns[ID_COLUMN]),
                              row_field(row, layout->columns[VALUE_COLUMN])};
    if (row->filled == 0 || repeats_header(layout, fields) || is_only_separators(row))
        return true;
    if (row->width > layout->width)
        return error_on_line(err, row->line,
                             "%s has %u fields when split at %s, but should have %u; give each id "
                             "a row of its own, put fields that hold the separator in double "
                             "quotes, or add a header that names the columns id and weight",
                             quote_line(row->start).text, row->width,
                             separator_name(layout->separator).text, layout->width);
    uint32_t vertex = 0;
    double weight = 1;
    if (!find_vertex(file, fields[ID_COLUMN], row->line, &vertex, err) ||
        (!file->ids_alone &&
         !collector_read_weight(collector, fields[VALUE_COLUMN], row->line, &weight, err)))
        return false;
    return add_weight(vertex, weight, row->line, collector, err);
}

static bool parse_rows(const void *context, struct lines *lines, struct collector *collector,
                       struct error *err)
{
    const struct weights_file *file = context;
    uint64_t comments = 0;
    while (lines->at < lines->end) {
        struct row row = row_begin(lines, file->layout.separator);
        if (!settle_comment(&file->layout.shape, &row, &comments, err))
            return false;
        row_finish(&row);
        *lines = row.rest;
        if (!row_check(&row, err) || !parse_row(file, &row, collector, err))
            return false;
    }
    __atomic_add_fetch(file->comments, comments, __ATOMIC_RELAXED);
    return true;
}

static bool read_text_rows(struct head *head, struct weights_file *file,
                           struct collection *collection, struct error *err)
{
    return head_fill(head, err) && refuse_binary(&head->lines, "CSV", false, err) &&
           head_skip_comments(head, NULL, true, err) && refuse_json(&head->lines, "weight", err) &&
           find_weights_layout(head, &file->kind, &file->layout, &file->ids_alone, err) &&
           parse_body(head, file->layout.separator, parse_rows, file, collection, err) &&
           decimal_marks_check(&collection->marks, file->layout.separator, err);
}

static bool add_slice(void *context, const struct arrow_slice *slice, struct collector *collector,
                      struct error *err)
{
    const struct weights_file *file = context;
    for (size_t row = 0; row < slice->count; row++) {
        char digits[ARROW_DIGITS_BYTES];
        struct id id;
        uint32_t vertex;
        double weight = 1;
        if (!arrow_id(slice, ID_COLUMN, row, digits, &id, err))
            return false;
        if (!find_weighed_vertex(file->kind.known, id, &vertex, err))
            return arrow_name_cell(slice, ID_COLUMN, row, err);
        if ((!file->ids_alone && !arrow_weight(slice, VALUE_COLUMN, row, &weight, err)) ||
            !add_weight(vertex, weight, slice->first + row + 1, collector, err))
            return false;
    }
    return true;
}

/* A lone column holds ids, unless it is named as weights are. Beside an index of pandas it must be
 * named as ids are, since they may be in the index. */
static bool has_ids_alone(const struct arrow_schema *schema, const struct table_kind *kind)
{
    struct named_column found[2];
    find_usual_names(kind, &schema->header, found);
    return schema->header.fields == 1 && !found[VALUE_COLUMN].naming &&
           (schema->field_count == 1 || found[ID_COLUMN].naming);
}

static bool read_arrow_rows(struct head *head, struct weights_file *file,
                            struct collection *collection, struct error *err)
{
    const uint32_t *columns = file->layout.columns;
    struct arrow_table table;
    bool ok = arrow_table_open(&table, head->source, &head->magic, head->budget,
                               collection->control, err);
    file->ids_alone = ok && has_ids_alone(&table.schema, &file->kind);
    ok = ok &&
         (file->ids_alone ||
          find_named_layout(&table.schema.header, &file->kind, &file->layout, err)) &&
         arrow_table_choose(&table, columns[ID_COLUMN], ARROW_AS_ID, err) &&
         (file->ids_alone ||
          arrow_table_choose(&table, columns[VALUE_COLUMN], ARROW_AS_WEIGHT, err)) &&
         arrow_read_slices(&table, false, add_slice, file, collection, err);
    arrow_table_close(&table);
    return ok;
}

static bool read_rows(struct head *head, const struct ids *ids, struct control *control,
                      struct read_distribution *result, struct error *err)
{
    /* A marked line that is shaped like a row is one: if it names no vertex, it fails as such. */
    struct read_options options = {.comments = CHOICE_NO};
    struct weights_file file = {
        .kind = {&options, weight_naming, "weight", ids, .has_no_options = true},
        .comments = &head->comments};
    struct keyed_values rows = {
        .keying = keying_of_vertices(ids_count(ids)), .budget = head->budget, .control = control};
    struct collection collection;
    bool ok = collection_init(&collection, head->budget, control, err) &&
              (head->magic.content == CONTENT_ARROW ? read_arrow_rows : read_text_rows)(
                  head, &file, &collection, err) &&
              collection_list_weights(&collection, &rows, err);
    collection_free(&collection);
    ok = ok && make_distribution(&rows, result, err);
    result->comment_lines = head->comments;
    counted_free(rows.items);
    return ok;
}

bool read_distribution(const struct descriptor *input, const struct ids *ids, const char *what,
                       struct budget *budget, struct control *control,
                       struct read_distribution *result, struct error *err)
{
    *result = (struct read_distribution){0};
    struct head head;
    bool ok = head_open(&head, input, budget, control, err);
    if (ok) {
        ok = head_begin(&head, NULL, err) && read_rows(&head, ids, control, result, err);
        ok = head_close(&head, ok, err);
    }
    if (!ok) {
        read_distribution_free(result);
        error_name_place(err, "%s", what);
    }
    return ok;
}
