#include "io/read/formats/edge_rows.h"

#include "io/read/collect/body.h"
#include "io/read/collect/integer_rows.h"
#include "io/read/layout/separator.h"
#include "io/read/text/row.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct rows_left_out {
    struct skipped_rows bad, headers;
    uint64_t comments;
    uint64_t marked; /* These were not left out, though they start as comments do. */
};

struct table {
    const struct layout *layout;
    const struct read_options *options;
    struct rows_left_out *left_out; /* Under the collection's lock. */
};

static const char *const end_names[2] = {"source", "target"};

struct edge_row {
    struct row row;
    struct field ends[2], weight;
    struct field surplus;     /* The first field beyond the layout's width that is not empty. */
    bool has_name;            /* As it is written, without a prefix. */
    bool has_late_attributes; /* NetworkX's, with more than two fields before them. */
    bool lacks_data;          /* It has failed, and no other reading would make an edge of it. */
};

/* Reads the row, which has just begun, to its end. */
static void split_edge(const struct layout *layout, struct edge_row *edge)
{
    edge->ends[0] = edge->ends[1] = edge->weight = edge->surplus = (struct field){0};
    edge->has_name = edge->has_late_attributes = edge->lacks_data = false;
    for (struct field field; row_next(&edge->row, &field);) {
        uint32_t column = edge->row.fields - 1;
        if (column > 2 && edge->row.ended && layout->separator == SEPARATOR_BLANKS)
            edge->has_late_attributes =
                !field.quoted && *field.text == '{' && layout->columns[1] == 1;
        if (column == layout->columns[0])
            edge->ends[0] = field;
        else if (column == layout->columns[1])
            edge->ends[1] = field;
        else if (layout->weighted && column == layout->columns[WEIGHT_COLUMN])
            edge->weight = field;
        else if (column >= layout->width && edge->surplus.length == 0)
            edge->surplus = field;
    }
}

/* A dash for a missing id, or the rule under the header of a Markdown table. */
static bool is_placeholder(struct field field)
{
    return !field.quoted && (*field.text == '-' || *field.text == ':') &&
           strspn(field.text, "-:") >= field.length && memchr(field.text, '-', field.length);
}

static bool refuse_missing(const struct layout *layout, struct edge_row *edge, struct error *err)
{
    size_t end = edge->ends[0].length ? 1 : 0;
    const struct row *row = &edge->row;
    edge->lacks_data =
        row->fields > 1 || is_line_end(row->start[strcspn(row->start, ",;:|\t \r\n")]);
    if (row->fields > layout->columns[end])
        return error_on_line(
            err, row->line,
            "the %s is empty in %s; fill it in, remove the row, or give columns or separator",
            end_names[end], quote_line(row->start).text);
    return error_on_line(err, row->line,
                         "%s has %u field%s when split at %s, so it has no %s; correct the row, "
                         "start it with # if it is a remark, or give separator or columns",
                         quote_line(row->start).text, row->fields, row->fields == 1 ? "" : "s",
                         separator_name(layout->separator).text, end_names[end]);
}

/* Rows may differ in width after two integers, or if what follows the ids starts as a weight or as
 * attributes do. Otherwise the likely cause is a separator inside an id. */
static bool check_width(const struct layout *layout, const struct edge_row *edge, struct error *err)
{
    const struct row *row = &edge->row;
    bool blanks = layout->separator == SEPARATOR_BLANKS, is_strict = layout->width_is_strict;
    if (layout->width == UINT32_MAX || (!is_strict && !edge->has_name) ||
        (edge->surplus.length == 0 &&
         !(blanks && (row->width < layout->width || edge->has_late_attributes))))
        return true;
    uint32_t next =
        1 + (layout->columns[0] > layout->columns[1] ? layout->columns[0] : layout->columns[1]);
    struct field third = row_field(row, blanks ? next : layout->width);
    if (!is_strict &&
        (third.length == 0
             ? !blanks || layout->shape.numbers >> next % COLUMNS_TESTED & 1
             : *third.text == '{' || (field_is_number(third) && !edge->has_late_attributes)))
        return true;
    return error_on_line(
        err, row->line,
        "%s has %u fields when split at %s, but %s %u, so an id may hold the separator; put such "
        "ids in double quotes, or if no id holds it give columns as positions to ignore the rest",
        quote_line(row->start).text, row->width, separator_name(layout->separator).text,
        is_strict                   ? "the header has"
        : edge->has_late_attributes ? "an edge with attributes has"
                                    : "other rows have",
        edge->has_late_attributes ? 3 : layout->width);
}

static bool check_name(const struct layout *layout, struct edge_row *edge, size_t end,
                       struct id name, struct error *err)
{
    struct field field = edge->ends[end];
    const char *fault = id_name_fault(name.name, name.length);
    fault = fault ? fault : cell_fault(layout, field);
    if (!fault && looks_badly_split(layout, field))
        fault = "seems to be split in the wrong place; give separator, put the id in double "
                "quotes, or give columns to skip an arrow";
    edge->lacks_data = fault && (field_is_failed_formula(field) || cell_is_missing(layout, field));
    return !fault || error_on_line(err, edge->row.line, "the %s %s %s", end_names[end],
                                   quote_field(field).text, fault);
}

/* The field itself; or if it opens the attributes that NetworkX writes, the weight among them. */
static struct field weight_in(struct field field, char separator)
{
    static const char key[] = "'weight':";
    if (separator != SEPARATOR_BLANKS || field.length == 0 || field.quoted || *field.text != '{')
        return field;
    char *at = memmem(field.text, (size_t)(next_line(field.text) - field.text), key, strlen(key));
    if (!at)
        return (struct field){0};
    for (at += strlen(key); is_blank(*at);)
        at++;
    size_t length = 0;
    while (at[length] != ',' && at[length] != '}' && !is_line_end(at[length]))
        length++;
    return (struct field){at, length, false};
}

/* In a wider row, the field in the weight's place may be only part of it, as in "a,b,1,5". */
static bool read_weight(const struct layout *layout, struct edge_row *edge,
                        struct collector *collector, double *weight, struct error *err)
{
    const struct row *row = &edge->row;
    if (layout->weighted_width && row->width > layout->weighted_width)
        return error_on_line(
            err, row->line,
            "%s has %u fields when split at %s, but other rows have %u; write "
            "the weight with a decimal point, or give columns as source, target and weight",
            quote_line(row->start).text, row->width, separator_name(layout->separator).text,
            layout->weighted_width);
    struct field field = weight_in(edge->weight, layout->separator);
    if (collector_read_weight(collector, field, row->line, weight, err))
        return true;
    edge->lacks_data = field.length == 0 || field_is_missing_value(field);
    return false;
}

/* `room` is for an id with its prefix. */
static bool read_end(const struct table *table, struct edge_row *edge, size_t end,
                     char room[MAX_ID_TEXT_BYTES], struct id *id, struct error *err)
{
    struct field *field = &edge->ends[end];
    field_unescape(field);
    struct field text = table->options->escaped ? without_formula_guard(*field) : *field;
    *id = id_from_text(text.text, text.length);
    edge->has_name |= id->name != NULL;
    if (id->name && !check_name(table->layout, edge, end, *id, err))
        return false;
    const char *prefix = table->options->prefixes[end];
    return !prefix ||
           field_to_prefixed_id((struct field){text.text, text.length, false}, prefix, room, id) ||
           error_on_line(err, edge->row.line,
                         "the %s %s is longer than %d bytes with its prefix; shorten either",
                         end_names[end], quote_field(*field).text, MAX_ID_TEXT_BYTES);
}

/* A row that fails as ERR_BAD_INPUT leaves nothing in the collector. */
static bool parse_edge(const struct table *table, struct edge_row *edge,
                       struct collector *collector, struct error *err)
{
    const struct layout *layout = table->layout;
    if (!row_check(&edge->row, err))
        return false;
    if (edge->row.filled == 0)
        return true;
    if (edge->ends[0].length == 0 || edge->ends[1].length == 0)
        return is_only_separators(&edge->row) || refuse_missing(layout, edge, err);
    edge->lacks_data = is_placeholder(edge->ends[0]) && is_placeholder(edge->ends[1]);
    if (edge->lacks_data)
        return error_on_line(err, edge->row.line,
                             "%s has dashes for ids; remove the row, or put them in double quotes",
                             quote_line(edge->row.start).text);

    struct id ends[2];
    char room[2][MAX_ID_TEXT_BYTES];
    if (!read_end(table, edge, 0, room[0], &ends[0], err) ||
        !read_end(table, edge, 1, room[1], &ends[1], err) || !check_width(layout, edge, err))
        return false;
    if (!layout->weighted)
        return collector_add(collector, ends, err);
    double weight = 0;
    return read_weight(layout, edge, collector, &weight, err) &&
           collector_add(collector, ends, err) &&
           collector_weigh(collector, weight, edge->row.line, err);
}

static bool holds_line_end(struct field field)
{
    return count_line_ends(field.text, field.length) > 0;
}

/* Where an unmatched quote has joined lines, any number of good rows may be inside the bad one. */
static bool may_hold_other_rows(const struct edge_row *edge)
{
    return edge->row.rest.number - edge->row.line > 1 &&
           (edge->row.fault || holds_line_end(edge->ends[0]) || holds_line_end(edge->ends[1]) ||
            holds_line_end(edge->weight));
}

static bool add_advice(struct error *err, const char *advice)
{
    return error_on_line(err, err->line, "%s; %s", skipped_row_reason(err), advice);
}

/* For a row that has failed with `err`. */
static bool skip_row(const struct read_options *options, const struct edge_row *edge,
                     struct skipped_rows *skipped, struct error *err)
{
    /* The text may have been cut off after a row that is too long. */
    if (err->kind != ERR_BAD_INPUT || row_is_too_long(&edge->row))
        return false;
    if (may_hold_other_rows(edge))
        return options->skips_bad_rows &&
               add_advice(err, "the row cannot be skipped, since its quote takes in later lines");
    if (!options->skips_bad_rows)
        return options->could_skip_bad_rows && edge->lacks_data &&
               add_advice(err, "bad_rows=skip passes over such rows");
    skipped_rows_add(skipped, err);
    return true;
}

static bool is_header_again(const struct layout *layout, const struct edge_row *edge)
{
    return repeats_header(layout, edge->ends) && !field_is_number(edge->weight) &&
           !edge->row.fault && !row_is_too_long(&edge->row);
}

static bool starts_with_ids(const struct table *table)
{
    return table->layout->columns[0] == 0 && table->layout->columns[1] == 1 &&
           !table->options->prefixes[0] && !table->options->prefixes[1];
}

/* Whether a row of just two integers, and a weight if one is wanted, is sure to be good. */
static bool takes_bare_numbers(const struct layout *layout)
{
    uint32_t fields = 2 + layout->weighted;
    return !strchr("0123456789.e-", layout->separator) &&
           (!layout->width_is_strict || layout->width == fields) &&
           (!layout->weighted || (layout->columns[WEIGHT_COLUMN] == WEIGHT_COLUMN &&
                                  (!layout->weighted_width || layout->weighted_width >= fields)));
}

static bool parse_lines(const struct table *table, struct lines *lines, struct collector *collector,
                        struct rows_left_out *left_out, struct error *err)
{
    const struct layout *layout = table->layout;
    bool takes_integers = starts_with_ids(table) && !layout->weighted;
    bool takes_numbers = starts_with_ids(table) && takes_bare_numbers(layout);
    struct integer_rows usual = {.separator = layout->separator,
                                 .count = TOKEN_SERIAL,
                                 .most_fields =
                                     layout->width_is_strict ? layout->width : UINT32_MAX};
    while ((!takes_integers || take_integer_rows(&usual, lines, collector, err)) &&
           (!takes_numbers ||
            take_number_rows(layout->separator, layout->weighted, lines, collector, err))) {
        if (lines->at >= lines->end)
            return true;
        struct edge_row edge;
        edge.row = row_begin(lines, layout->separator);
        if (edge.row.mark && !settle_comment(&layout->shape, &edge.row, &left_out->comments, err))
            break;
        split_edge(layout, &edge);
        *lines = edge.row.rest;
        if (is_header_again(layout, &edge))
            skipped_rows_add(&left_out->headers, &(struct error){.line = edge.row.line});
        else if (parse_edge(table, &edge, collector, err))
            left_out->marked += edge.row.mark && edge.row.filled;
        else if (!skip_row(table->options, &edge, &left_out->bad, err))
            break;
    }
    return false;
}

static bool parse_edges(const void *context, struct lines *lines, struct collector *collector,
                        struct error *err)
{
    const struct table *table = context;
    struct rows_left_out left_out = {0};
    bool ok = parse_lines(table, lines, collector, &left_out, err);
    if (left_out.bad.count || left_out.headers.count || left_out.comments || left_out.marked) {
        pthread_mutex_lock(&collector->into->lock);
        skipped_rows_merge(&table->left_out->bad, &left_out.bad);
        skipped_rows_merge(&table->left_out->headers, &left_out.headers);
        table->left_out->comments += left_out.comments;
        table->left_out->marked += left_out.marked;
        pthread_mutex_unlock(&collector->into->lock);
    }
    return ok;
}

bool read_edge_rows(struct head *head, const struct layout *layout,
                    const struct read_options *options, struct collection *collection,
                    struct read_result *result, struct error *err)
{
    struct rows_left_out left_out = {0};
    struct table table = {layout, options, &left_out};
    if (!parse_body(head, layout->separator, parse_edges, &table, collection, err))
        return false;
    result->skipped = left_out.bad;
    result->comment_lines = head->comments + left_out.comments;
    if (left_out.marked && options->comments == CHOICE_AUTO && !options->batch_for)
        snprintf(result->warnings[WARNING_MARKED_ROWS], sizeof *result->warnings,
                 "lines that start with # or %% but are shaped like the rest were read as rows "
                 "(%" PRIu64 " in all); give comments=true if they are comments",
                 left_out.marked);
    report_repeated_headers(&left_out.headers, WARNING_HEADER_AMONG_EDGES, result);
    if (left_out.bad.count == 0 || collection->edges.count > 0)
        return true;
    *err = left_out.bad.first[0];
    return add_advice(err, "there is no good row to load");
}
