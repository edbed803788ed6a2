#include "io/read/arrow/slices.h"
#include "io/read/collect/labelling.h"
#include "io/read/formats/foreign.h"
#include "io/read/layout/find_layout.h"
#include "io/read/layout/separator.h"
#include "io/read/read.h"
#include "io/read/text/row.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* So many rows that all miss the graph are a mistake, and not a list of its isolated vertices. */
enum { FEWEST_UNKNOWN_ROWS = 16 };

struct label_file {
    struct layout layout;
    struct table_kind kind;
    struct labelling labelling;
    struct skipped_rows headers;

    uint64_t first_line;
    bool has_label_column, meets_graph, has_id_as_real;
};

/* A short row may have lost a blank label with its separator, or be split at the wrong thing. */
static bool is_whole(const struct label_file *file, const struct row *row, struct field id)
{
    const struct layout *layout = &file->layout;
    if (layout->separator == SEPARATOR_BLANKS) /* With blanks, an empty field cannot be seen. */
        return row->fields >=
                   (layout->width == UINT32_MAX ? layout->shape.most_fields : layout->width) ||
               (row->fields == 1 && (field_is_number(id) || is_known_id(&file->kind, id, 0)));
    return row->fields > layout->columns[VALUE_COLUMN] || field_is_number(id) ||
           is_known_id(&file->kind, id, 0);
}

/* As pandas writes the vertex 7 in a column of floats: 7.0. */
static bool is_vertex_as_real(const struct table_kind *kind, struct field id)
{
    double value = field_is_number(id) && field_holds(id, '.') ? strtod(id.text, NULL) : NAN;
    uint32_t vertex;
    return fabs(value) < 0x1p63 &&
           ids_find(kind->known, (struct id){.integer = (int64_t)value}, &vertex);
}

static bool add_pair(struct label_file *file, struct id id, struct id label, uint64_t place,
                     struct error *err)
{
    uint32_t vertex;
    file->meets_graph = file->meets_graph || ids_find(file->kind.known, id, &vertex);
    return labelling_add(&file->labelling, id, label, place, err);
}

static bool add_row(struct label_file *file, const struct row *row, struct error *err)
{
    const struct layout *layout = &file->layout;
    struct field fields[2] = {row_field(row, layout->columns[ID_COLUMN]),
                              row_field(row, layout->columns[VALUE_COLUMN])};
    if (repeats_header(layout, fields)) {
        skipped_rows_add(&file->headers, &(struct error){.line = row->line});
        return true;
    }
    if (is_only_separators(row))
        return true;
    if (row->width > layout->width)
        return error_on_line(err, row->line,
                             "%s has %u fields when split at %s, but should have %u; put a label "
                             "that holds the separator in double quotes, or choose among more "
                             "columns with label_columns",
                             quote_line(row->start).text, row->width,
                             separator_name(layout->separator).text, layout->width);
    if (!is_whole(file, row, fields[ID_COLUMN]))
        return error_on_line(err, row->line,
                             "%s has too few fields when split at %s; give it an id and a label "
                             "(\"\" for none), or start it with # if it is a remark",
                             quote_line(row->start).text, separator_name(layout->separator).text);
    const char *fault = fields[ID_COLUMN].length ? cell_fault(layout, fields[ID_COLUMN]) : NULL;
    if (fault)
        return error_on_line(err, row->line, "the id %s %s", quote_field(fields[ID_COLUMN]).text,
                             fault);
    if (cell_is_missing(layout, fields[VALUE_COLUMN]))
        fields[VALUE_COLUMN].length = 0;
    if (fields[ID_COLUMN].length && looks_badly_split(layout, fields[ID_COLUMN]))
        return error_on_line(err, row->line,
                             "%s seems to be split in the wrong place; use one separator "
                             "throughout, or put the id in double quotes",
                             quote_line(row->start).text);

    for (size_t i = 0; file->kind.options->escaped && i < 2; i++)
        fields[i] = without_formula_guard(fields[i]);
    file->has_id_as_real |= !file->meets_graph && is_vertex_as_real(&file->kind, fields[ID_COLUMN]);
    struct id id = field_to_id(fields[ID_COLUMN]);
    file->first_line = file->first_line ? file->first_line : row->line;
    file->has_label_column |= row->fields > layout->columns[VALUE_COLUMN];
    return add_pair(file, id, field_to_id(fields[VALUE_COLUMN]), row->line, err);
}

/* The mistakes that no single row shows. A batch has no `vertices`: all its rows may be new. */
static bool check_file(const struct label_file *file, uint32_t vertices, struct error *err)
{
    uint64_t rows = file->labelling.count;
    if (rows == 0)
        return file->layout.has_header || file->kind.options->batch_for || error_no_rows(err);
    if (!file->has_label_column && !file->layout.has_header)
        return error_on_line(err, file->first_line,
                             "the labels have only one column; put the id of a vertex before each "
                             "label, with a comma, a tab or a space between them");
    return file->meets_graph ||
           (!file->has_id_as_real && (rows < FEWEST_UNKNOWN_ROWS || vertices == 0)) ||
           error_on_line(err, file->first_line,
                         "none of the %" PRIu64 " rows of labels names a vertex of the graph; put "
                         "the id first, and spell it as the edges do",
                         rows);
}

static bool read_text_rows(struct head *head, struct label_file *file, struct error *err)
{
    if (!find_layout(head, &file->kind, 0, &file->layout, err))
        return false;
    for (struct row row;
         head_next_row(head, file->layout.separator, &file->layout.shape, &row, err);) {
        if (row.filled == 0)
            return true;
        if (!add_row(file, &row, err))
            break;
    }
    return false;
}

static bool add_slice(void *context, const struct arrow_slice *slice, struct collector *collector,
                      struct error *err)
{
    (void)collector;
    struct label_file *file = context;
    for (size_t row = 0; row < slice->count; row++) {
        char digits[2][ARROW_DIGITS_BYTES];
        struct id pair[2];
        if (!arrow_id(slice, ID_COLUMN, row, digits[0], &pair[0], err) ||
            !arrow_label(slice, VALUE_COLUMN, row, digits[1], &pair[1], err))
            return false;
        for (size_t i = 0; file->kind.options->escaped && i < 2; i++)
            pair[i] = id_without_formula_guard(pair[i]);
        if (!add_pair(file, pair[0], pair[1], slice->first + row, err))
            return false;
    }
    return true;
}

static bool read_arrow_rows(struct head *head, struct label_file *file, struct error *err)
{
    struct collection *pairs = &file->labelling.pairs;
    const uint32_t *columns = file->layout.columns;
    struct arrow_table table;
    bool ok =
        arrow_table_open(&table, head->source, &head->magic, head->budget, pairs->control, err) &&
        find_named_layout(&table.schema.header, &file->kind, &file->layout, err) &&
        arrow_table_choose(&table, columns[ID_COLUMN], ARROW_AS_ID, err) &&
        arrow_table_choose(&table, columns[VALUE_COLUMN], ARROW_AS_LABEL, err) &&
        arrow_read_slices(&table, true, add_slice, file, pairs, err);
    arrow_table_close(&table);
    return ok;
}

static bool read_table_of_labels(struct head *head, const struct ids *batch_for,
                                 struct control *control, struct read_result *graph,
                                 struct error *err)
{
    const struct label_options *given = &graph->label_options;
    struct read_options options = {.comments = given->comments,
                                   .has_columns = given->has_columns,
                                   .columns = {given->columns[0], given->columns[1]},
                                   .escaped = given->escaped,
                                   .batch_for = batch_for};
    struct label_file file = {
        .kind = {&options, label_naming, "label", batch_for ? batch_for : graph->ids}};
    bool is_arrow = head->magic.content == CONTENT_ARROW;
    bool ok = labelling_init(&file.labelling, is_arrow ? PLACES_ARE_ROWS : PLACES_ARE_LINES,
                             head->budget, control, err) &&
              (is_arrow ? read_arrow_rows : read_text_rows)(head, &file, err) &&
              check_file(&file, graph->edges.vertices, err) &&
              labelling_apply(&file.labelling, graph, err);
    report_repeated_headers(&file.headers, WARNING_HEADER_AMONG_LABELS, graph);
    graph->title_lines += file.layout.title_lines;
    graph->has_label_columns = true;
    memcpy(graph->label_columns, file.layout.used, sizeof graph->label_columns);
    labelling_free(&file.labelling);
    return ok;
}

bool read_labels(const struct descriptor *input, const struct ids *batch_for,
                 struct control *control, struct read_result *graph, struct error *err)
{
    struct head head;
    if (!head_open(&head, input, graph->budget, control, err))
        return false;
    bool ok = head_begin(&head, graph->encoding, err),
         is_text = head.magic.content != CONTENT_ARROW;
    ok = ok &&
         (!is_text ||
          (head_fill(&head, err) && refuse_binary(&head.lines, "CSV", true, err) &&
           head_skip_comments(&head, NULL, graph->label_options.comments != CHOICE_YES, err) &&
           refuse_json(&head.lines, "label", err))) &&
         ((is_text && batch_for && head_is_empty(&head)) ||
          read_table_of_labels(&head, batch_for, control, graph, err));
    graph->comment_lines += head.comments;
    return head_close(&head, ok, err);
}
