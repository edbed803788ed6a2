/* Edge lists, CSV and TSV: a row for each edge, with its ids in two of the columns. */
#include "graph/read/body.h"
#include "graph/read/edge_weights.h"
#include "graph/read/format.h"
#include "graph/read/id_text.h"
#include "graph/read/integer_rows.h"
#include "graph/read/layout.h"
#include "graph/read/numbering.h"
#include "graph/read/separator.h"
#include "graph/read/weight_column.h"

#include <inttypes.h>
#include <string.h>

static const char *const end_names[2] = {"source", "target"};

struct edge_row {
    struct row row;
    struct field ends[2], weight;
    struct field surplus; /* The first field beyond the layout's width that is not empty. */
};

static struct edge_row split_edge(const struct layout *layout, const struct lines *lines)
{
    struct edge_row edge = {.row = row_begin(lines, layout->separator)};
    for (struct field field; row_next(&edge.row, &field);) {
        uint32_t column = edge.row.fields - 1;
        if (column == layout->columns[0])
            edge.ends[0] = field;
        else if (column == layout->columns[1])
            edge.ends[1] = field;
        else if (layout->weighted && column == layout->columns[WEIGHT_COLUMN])
            edge.weight = field;
        else if (column >= layout->width && edge.surplus.length == 0)
            edge.surplus = field;
    }
    return edge;
}

/* A dash for a missing id, or the rule under the header of a Markdown table. */
static bool is_placeholder(struct field field)
{
    return !field.quoted && strspn(field.text, "-:") >= field.length &&
           memchr(field.text, '-', field.length);
}

static bool refuse_missing(const struct layout *layout, const struct edge_row *edge,
                           struct error *err)
{
    size_t end = edge->ends[0].length ? 1 : 0;
    const struct row *row = &edge->row;
    if (row->fields > layout->columns[end])
        return error_at_line(
            err, row->line,
            "the %s is empty in %s; fill it in, remove the row, or give columns or separator",
            end_names[end], quote_line(row->start).text);
    return error_at_line(err, row->line,
                         "%s has %u field%s when split at %s, so it has no %s; correct the row, "
                         "start it with # if it is a remark, or give separator or columns",
                         quote_line(row->start).text, row->fields, row->fields == 1 ? "" : "s",
                         separator_name(layout->separator).text, end_names[end]);
}

/* More fields than usual are harmless after two integers, or if they start as a weight does.
 * Otherwise the likely cause is a separator inside an id. */
static bool check_surplus(const struct layout *layout, const struct edge_row *edge,
                          const struct id ends[2], struct error *err)
{
    struct field surplus = edge->surplus;
    if (surplus.length == 0 ||
        (!layout->width_is_strict &&
         ((!ends[0].name && !ends[1].name) || field_is_number(surplus) || *surplus.text == '{')))
        return true;
    return error_at_line(
        err, edge->row.line,
        "%s has %u fields when split at %s, but %s %u; put ids that hold the "
        "separator in double quotes, or give columns as positions to ignore the rest",
        quote_line(edge->row.start).text, edge->row.width, separator_name(layout->separator).text,
        layout->width_is_strict ? "the header has" : "other rows have", layout->width);
}

static bool check_name(const struct layout *layout, const struct edge_row *edge, size_t end,
                       struct error *err)
{
    struct field field = edge->ends[end];
    const char *fault = id_name_fault(field.text, field.length);
    if (!fault && looks_badly_split(layout, field))
        fault = "seems to be split in the wrong place; give separator, put the id in double "
                "quotes, or give columns to skip an arrow";
    return !fault || error_at_line(err, edge->row.line, "the %s %s %s", end_names[end],
                                   quote_field(field).text, fault);
}

/* In a wider row, the field in the weight's place may be only part of it, as in "a,b,1,5". */
static bool read_weight(const struct layout *layout, const struct edge_row *edge,
                        struct collector *collector, double *weight, struct error *err)
{
    const struct row *row = &edge->row;
    if (layout->weighted_width && row->width > layout->weighted_width)
        return error_at_line(
            err, row->line,
            "%s has %u fields when split at %s, but other rows have %u; write "
            "the weight with a decimal point, or give columns as source, target and weight",
            quote_line(row->start).text, row->width, separator_name(layout->separator).text,
            layout->weighted_width);
    return collector_read_weight(collector, weight_in(edge->weight, layout->separator), row->line,
                                 weight, err);
}

static bool parse_edge(const struct layout *layout, struct lines *lines,
                       struct collector *collector, struct error *err)
{
    struct edge_row edge = split_edge(layout, lines);
    *lines = edge.row.rest;
    if (!row_check(&edge.row, err))
        return false;
    if (edge.row.filled == 0 || repeats_header(layout, edge.ends))
        return true;
    if (edge.ends[0].length == 0 || edge.ends[1].length == 0)
        return is_only_separators(&edge.row) || refuse_missing(layout, &edge, err);
    if (is_placeholder(edge.ends[0]) && is_placeholder(edge.ends[1]))
        return error_at_line(err, edge.row.line,
                             "%s has dashes for ids; remove the row, or put them in double quotes",
                             quote_line(edge.row.start).text);

    struct id ends[2];
    for (size_t end = 0; end < 2; end++) {
        field_unescape(&edge.ends[end]);
        ends[end] = id_from_text(edge.ends[end].text, edge.ends[end].length);
        if (ends[end].name && !check_name(layout, &edge, end, err))
            return false;
    }
    if (!check_surplus(layout, &edge, ends, err))
        return false;
    if (!layout->weighted)
        return collector_add(collector, ends, err);
    double weight = 0;
    return read_weight(layout, &edge, collector, &weight, err) &&
           collector_add(collector, ends, err) &&
           collector_weigh(collector, weight, edge.row.line, err);
}

static bool parse_edges(const void *context, struct lines *lines, struct collector *collector,
                        struct error *err)
{
    const struct layout *layout = context;
    bool has_fast_path = layout->columns[0] == 0 && layout->columns[1] == 1 && !layout->weighted;
    struct integer_rows usual = {.separator = layout->separator,
                                 .count = TOKEN_SERIAL,
                                 .most_fields =
                                     layout->width_is_strict ? layout->width : UINT32_MAX};
    while (!has_fast_path || take_integer_rows(&usual, lines, collector, err)) {
        if (lines->at >= lines->end)
            return true;
        if (!parse_edge(layout, lines, collector, err))
            break;
    }
    return false;
}

/* A first row of "VERTICES EDGES" or "ROWS COLUMNS ENTRIES", if that is what it is. */
struct size_row {
    uint64_t line, vertices, edges;
};

static struct size_row as_size_row(struct lines lines, char separator)
{
    while (lines.at < lines.end && row_begin(&lines, separator).ended)
        lines_skip(&lines);
    if (lines.at == lines.end)
        return (struct size_row){0};
    struct row row = row_begin(&lines, separator);
    uint64_t counts[3] = {0};
    for (struct field field; row_next(&row, &field);)
        if (row.fields > 3 || !field_to_count(field, &counts[row.fields - 1]))
            return (struct size_row){0};
    if (row.fields < 2 || (row.fields == 3 && counts[0] != counts[1]))
        return (struct size_row){0};
    return (struct size_row){row.line, counts[0], counts[row.fields - 1]};
}

/* Only the whole table can tell. The first row was sizes if it counts the other rows, and no id
 * but that count is above its vertices. Among a few edges this can happen by chance. */
static bool check_size_row(struct size_row size, const struct edge_list *edges,
                           const struct ids *ids, struct error *err)
{
    enum { FEWEST_EDGES = 16 };
    if (size.edges < FEWEST_EDGES || size.edges + 1 != edges->count ||
        size.edges <= size.vertices + 1 || ids_longest_name(ids) > 0)
        return true;
    uint32_t top = edges->vertices - 1;
    top -= top > 0 && (uint64_t)ids_get(ids, top).integer == size.edges;
    return (uint64_t)ids_get(ids, top).integer > size.vertices ||
           error_at_line(err, size.line,
                         "this row seems to give the sizes (%" PRIu64 " vertices, %" PRIu64
                         " edges) and not an edge; give header=true to skip it, or header=false "
                         "to keep it",
                         size.vertices, size.edges);
}

bool read_table(struct head *head, const struct read_options *options,
                struct collection *collection, struct read_result *result, struct error *err)
{
    struct layout layout;
    if (!find_layout(&head->lines, head->complete, options, &layout, err))
        return false;
    struct size_row size = {0};
    if (!layout.has_header && options->header == CHOICE_AUTO && !options->format)
        size = as_size_row(head->lines, layout.separator);
    if (!parse_body(head, layout.separator, parse_edges, &layout, collection, err) ||
        !decimal_marks_check(&collection->marks, layout.separator, err))
        return false;
    if (collection->edges.count == 0 && !layout.has_header)
        return error_no_rows(err);
    if (!(result->ids = number_vertices(collection, err)) ||
        !check_size_row(size, &collection->edges, result->ids, err))
        return false;

    collection->edges.directed = options->directed == CHOICE_YES;
    if (options->weighted &&
        !(result->weights = merge_collected_weights(collection, false, options->repeats, err)))
        return false;
    bool bare =
        layout.separator == SEPARATOR_BLANKS || (layout.separator == '\t' && !layout.has_header);
    if (!result->format)
        result->format = bare ? "edgelist" : "csv";
    result->separator[0] = layout.separator;
    result->header = layout.has_header;
    result->title_lines = layout.title_lines;
    return true;
}
