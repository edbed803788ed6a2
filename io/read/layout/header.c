#include "io/read/layout/header.h"

#include "io/read/text/decimal.h"

#include <stdio.h>
#include <string.h>

/* With fewer rows below it, a first row can stand out by chance. */
enum { FEWEST_TELLING_ROWS = 8 };

/* In a table of vertices, a row that names one is data. */
static bool is_vertex_row(const struct sample *sample, const struct row *row)
{
    return sample->kind->value && is_known_id(sample->kind, row_field(row, sample->columns[0]), 0);
}

/* "node1 node2" is an edge if it is followed by the likes of "node3 node4". */
static bool starts_alike(struct field name, struct field below)
{
    if (below.length >= name.length)
        below.length = --name.length;
    return fields_equal(name, below);
}

static bool has_usual_names(const struct sample *sample, const struct row *row)
{
    const struct table_kind *kind = sample->kind;
    struct named_column found[2];
    find_usual_names(kind, row, found);
    enum naming naming = found[0].naming < found[1].naming ? found[0].naming : found[1].naming;
    uint32_t columns[2] = {found[0].position, found[1].position};
    if (naming <= NAMED_BY_LETTER)
        return false;
    struct field first = row_field(row, columns[0]);
    if (kind->value) /* A vertex may be called "user", and have the label "group". */
        return kind->naming == weight_naming || found[1].naming == NAMED_PLAINLY ||
               !is_known_id(kind, first, 0);
    /* The words of a title, as in "Flights from Oslo to Rome", are not over columns. */
    if ((!sample_lines_up(sample, row) && columns[0] + columns[1] > 1) ||
        (naming == NAMED_BY_NUMBER &&
         (row + 1 == sample->end || starts_alike(first, row_field(row + 1, columns[0])))))
        return false;
    return naming > NAMED_LOOSELY || (row == sample->rows && !sample_recurs(sample, row, columns));
}

const struct row *find_named_header(const struct sample *sample)
{
    const struct row *last = sample->rows + MOST_TITLE_ROWS;
    for (const struct row *row = sample->rows; row < sample->end && row <= last; row++)
        if (chooses_by_name(sample->kind->options) ? names_columns(sample->kind, row)
                                                   : has_usual_names(sample, row))
            return row;
    return NULL;
}

bool has_row_numbers(const struct sample *sample, const struct row *header)
{
    bool is_unnamed = header->fields > 2 && row_field(header, 0).length == 0;
    uint64_t number, last = 0;
    for (const struct row *row = header + 1; row < sample->end; row++, last = number)
        if (row->fields != header->fields + !is_unnamed ||
            !field_to_count(row_field(row, 0), &number) ||
            !(is_unnamed || row_field(row, 0).quoted || number == last + 1))
            return false;
    return header + 1 < sample->end && header->filled >= 2;
}

static bool has_number_ids(const struct sample *sample, const struct row *row)
{
    return field_is_number(row_field(row, sample->columns[0])) &&
           (sample->kind->value || field_is_number(row_field(row, sample->columns[1])));
}

static bool ids_are_numbers_from(const struct sample *sample, const struct row *first,
                                 const uint32_t columns[2])
{
    return sample_has_numbers(sample, first, columns[0]) &&
           (sample->kind->value || sample_has_numbers(sample, first, columns[1]));
}

/* Whether the row is text that no other row shows to be data. */
static bool is_foreign_text(const struct sample *sample, const struct row *row)
{
    return !row->fault && row->filled >= 2 && row_numbers(row, sample->columns) == 0 &&
           !is_vertex_row(sample, row) && !sample_recurs(sample, row, sample->columns);
}

static int count_usual_names(const struct sample *sample, const struct row *row)
{
    return find_usual_names(sample->kind, row, (struct named_column[2]){0});
}

/* Text above numbers, or one usual name: of an attribute, or in a table of vertices any. */
static bool is_other_header(const struct sample *sample, const struct row *row)
{
    if (has_row_numbers(sample, row) &&
        (field_is_word(row_field(row, 1), "0") ? field_is_word(row_field(row, 2), "1")
                                               : !row_numbers(row, (uint32_t[]){0, 1})))
        return true;
    bool is_between = row->width > 2 && names_attribute(row_field(row, 1));
    bool is_telling = sample->kind->value ? count_usual_names(sample, row) : is_between;
    for (uint32_t column = 0; column < row->width && column < COLUMNS_TESTED; column++) {
        struct field name = row_field(row, column);
        if (field_is_number(name) || field_is_date(name))
            return false;
        is_telling = is_telling || (name.length && !field_stands_for_number(name) &&
                                    sample_has_numbers(sample, row + 1, column));
    }
    return is_telling && is_foreign_text(sample, row);
}

/* Whether a row is shaped unlike the table and does not start as data between numbers would. */
static bool is_title_like(const struct sample *sample, const struct row *row)
{
    if (row->fault || is_vertex_row(sample, row))
        return false;
    if (row->filled < 2)
        return !field_is_number(row_field(row, row->width - 1));
    return !has_number_ids(sample, row) && row->fields != sample->usual_fields &&
           row->width != sample->usual_width;
}

/* `reason`, which may be empty, says why the row could be data. */
static bool refuse_row(const struct sample *sample, const struct row *row, const char *reason,
                       bool as_title, struct error *err)
{
    const char *value = sample->kind->value;
    error_on_line(err, row->line, "%s could be %s%s, or %s; ", quote_line(row->start).text,
                  value ? "a vertex's row" : "an edge", reason,
                  as_title ? "a title; start a title with #" : "a header");
    if (value)
        error_append(err, "name the columns id and %s, in place of a header or above the first row",
                     value);
    else
        error_append(err, "give %sheader=false if it is an edge",
                     as_title ? "" : "header=true if it is a header, or ");
    return false;
}

/* Whether the rows above `data` are lines of text, over a table of numbers that has no header. */
static bool are_titles_alone(const struct sample *sample, const struct row *data)
{
    for (const struct row *row = sample->rows; row < data; row++) {
        bool weighted_edge = row->width == 3 && field_is_number(row_field(row, 2));
        if (row->filled >= 2 && (weighted_edge || row_numbers(row, sample->columns)))
            return false;
    }
    return data > sample->rows && ids_are_numbers_from(sample, data, sample->columns) &&
           has_number_ids(sample, data);
}

/* Whether a vertex of the graph that a batch is for could have been written as a name, and not as a
 * number after its column's prefix. */
static bool has_written_names(const struct read_options *options)
{
    const char *source = options->prefixes[0] ? options->prefixes[0] : "";
    const char *target = options->prefixes[1] ? options->prefixes[1] : "";
    uint64_t numbered = 0;
    for (size_t end = strcmp(source, target) == 0; end < 2; end++) {
        for (int digit = 0; *(end ? target : source) && digit <= 9; digit++) {
            char start[MAX_ID_TEXT_BYTES + sizeof "9"];
            snprintf(start, sizeof start, "%s%d", end ? target : source, digit);
            numbered += ids_count_starting(options->batch_for, start, strlen(start));
        }
    }
    return ids_count_starting(options->batch_for, "", 0) > numbered;
}

/* A header in unusual words would become a row of data. */
static bool check_first_row(const struct sample *sample, struct error *err)
{
    const struct row *first = sample->rows;
    bool of_edges = !sample->kind->value;
    bool stands_out = of_edges ? ids_are_numbers_from(sample, first + 1, sample->columns)
                               : sample->end - first > FEWEST_TELLING_ROWS;
    for (const struct row *row = first + 1; stands_out && !of_edges && row < sample->end; row++)
        stands_out = is_vertex_row(sample, row);
    return !stands_out || !is_foreign_text(sample, first) ||
           refuse_row(sample, first, "", of_edges, err);
}

bool find_preamble(const struct sample *sample, struct preamble *preamble, struct error *err)
{
    const struct read_options *options = sample->kind->options;
    const uint32_t *columns = sample->columns;
    *preamble = (struct preamble){.data = sample->rows};
    if (options->header == CHOICE_NO || sample->end == sample->rows)
        return true;

    const struct row *named = find_named_header(sample), *row = sample->rows;
    if (named) {
        *preamble = (struct preamble){named, named + 1, !chooses_by_name(options)};
        for (; row < named; row++) {
            bool is_whole = row_field(row, columns[0]).length && row_field(row, columns[1]).length;
            if (is_vertex_row(sample, row) || (is_whole && !is_title_like(sample, row) &&
                                               (has_number_ids(sample, row) ||
                                                !ids_are_numbers_from(sample, named + 1, columns))))
                return refuse_row(sample, row, " above a header", true, err);
        }
        return true;
    }
    while (row < sample->rows + MOST_TITLE_ROWS && row + 1 < sample->end &&
           is_title_like(sample, row) && !has_row_numbers(sample, row))
        row++;
    /* As "u,v" or "node1,node2" is in an empty batch for a graph of integers. */
    bool is_lone_header = options->batch_for && sample->end == sample->rows + 1 &&
                          !sample->kind->value && ids_count(options->batch_for) &&
                          !has_written_names(options) && count_usual_names(sample, row) == 2;
    if (is_lone_header || is_other_header(sample, row)) {
        *preamble = (struct preamble){row, row + 1, true};
        if (options->header == CHOICE_YES)
            return true;
        if (row + 1 < sample->end && is_other_header(sample, row + 1) &&
            !fields_equal(row_field(row, columns[0]), row_field(row + 1, columns[0])))
            return refuse_row(sample, row, " above a header", true, err);
        return !looks_like_code(row_field(row, columns[0])) ||
               !looks_like_code(row_field(row, columns[1])) ||
               refuse_row(sample, row, "", false, err);
    }
    if (are_titles_alone(sample, row)) {
        bool has_header = options->header == CHOICE_YES || row[-1].filled >= 2;
        *preamble = (struct preamble){has_header ? row - 1 : NULL, row};
    } else if (options->header == CHOICE_YES) {
        const struct row *header = sample->rows;
        while (header < row && header->filled < 2)
            header++;
        *preamble = (struct preamble){header, header + 1};
    }
    return preamble->data > sample->rows || check_first_row(sample, err);
}

bool check_preamble(const struct sample *sample, const struct preamble *preamble,
                    const uint32_t columns[2], struct error *err)
{
    const struct table_kind *kind = sample->kind;
    const struct read_options *options = kind->options;
    if (!options->batch_for)
        return true;
    const struct row *header = preamble->header;
    bool is_given = header && (options->header == CHOICE_YES || chooses_by_name(options));
    const struct row *end = is_given ? header : preamble->data;
    for (const struct row *row = sample->rows; !kind->value && row < end; row++) {
        for (size_t i = 0; i < 2; i++) {
            struct field field = row_field(row, columns[i]);
            char reason[sizeof(struct quoted) + sizeof ", since  is a vertex"];
            sprintf(reason, ", since %s is a vertex", quote_field(field).text);
            if (is_known_id(kind, field, i))
                return refuse_row(sample, row, reason, row != header, err);
        }
    }
    /* Where ids are both names and numbers, "alice bob" above "1 2" is no sign of a header. */
    return !header || is_given || !has_written_names(options) ||
           count_usual_names(sample, header) ||
           !(kind->value || ids_are_numbers_from(sample, preamble->data, columns)) ||
           refuse_row(sample, header, ", since some vertices have names", false, err);
}
