#include "graph/read/header.h"

#include "graph/read/column_names.h"
#include "graph/read/decimal.h"

#include <inttypes.h>

enum { COLUMNS_TESTED = 16 }; /* For being numbers. */

size_t chosen_columns(const struct read_options *options)
{
    return options->has_columns ? 2U + (options->weighted && options->has_weight_column) : 0;
}

bool chooses_by_name(const struct read_options *options)
{
    for (size_t i = 0; i < chosen_columns(options); i++)
        if (options->columns[i].name)
            return true;
    return false;
}

static bool has_chosen_names(const struct row *row, const struct read_options *options)
{
    for (size_t i = 0; i < chosen_columns(options); i++)
        if (options->columns[i].name && !find_name(row, options->columns[i].name).naming)
            return false;
    return true;
}

/* "node1 node2" is an edge if it is followed by the likes of "node3 node4". */
static bool next_row_starts_alike(const struct sample *sample, size_t index, uint32_t column)
{
    if (index + 1 == sample->count)
        return true;
    struct field name = row_field(&sample->rows[index], column);
    struct field below = row_field(&sample->rows[index + 1], column);
    if (below.length >= name.length)
        below.length = --name.length;
    return fields_equal(name, below);
}

static bool has_usual_names(const struct sample *sample, size_t index)
{
    const struct row *row = &sample->rows[index];
    struct named_column found[2];
    find_usual_names(row, found);
    enum naming naming = found[0].naming < found[1].naming ? found[0].naming : found[1].naming;
    uint32_t columns[2] = {found[0].position, found[1].position};
    if (naming <= NAMED_BY_LETTER)
        return false;
    /* The words of a title, as in "Flights from Oslo to Rome", are not over columns. */
    if (sample->separator == SEPARATOR_BLANKS && row->width > sample->usual_width &&
        columns[0] + columns[1] > 1)
        return false;
    if (naming == NAMED_BY_NUMBER && next_row_starts_alike(sample, index, columns[0]))
        return false;
    return naming > NAMED_LOOSELY || (index == 0 && !sample_recurs(sample, index, columns));
}

size_t find_named_header(const struct sample *sample, const struct read_options *options)
{
    for (size_t i = 0; i < sample->count && i <= MOST_TITLE_ROWS; i++)
        if (chooses_by_name(options) ? has_chosen_names(&sample->rows[i], options)
                                     : has_usual_names(sample, i))
            return i;
    return sample->count;
}

static bool ids_are_numbers_from(const struct sample *sample, size_t first, const uint32_t ids[2])
{
    return sample_has_numbers_from(sample, first, ids[0]) &&
           sample_has_numbers_from(sample, first, ids[1]);
}

static bool is_text_above_numbers(const struct sample *sample, size_t index, const uint32_t ids[2])
{
    const struct row *header = &sample->rows[index];
    if (header->fault || row_numbers(header, ids) > 0 || sample_recurs(sample, index, ids))
        return false;
    bool above_numbers = false;
    for (uint32_t column = 0; column < header->width && column < COLUMNS_TESTED; column++) {
        struct field name = row_field(header, column);
        if (field_is_number(name))
            return false;
        above_numbers = above_numbers || (name.length && !field_stands_for_number(name) &&
                                          sample_has_numbers_from(sample, index + 1, column));
    }
    return above_numbers;
}

/* Whether a row is shaped unlike the table and does not start as an edge between numbers would. */
static bool is_title_like(const struct sample *sample, size_t index, const uint32_t ids[2])
{
    const struct row *row = &sample->rows[index];
    if (row->fault || (row->filled >= 2 && row_numbers(row, ids) == 2))
        return false;
    if (row->filled < 2)
        return !field_is_number(row_field(row, row->width - 1));
    return row->fields != sample->usual_fields && row->width != sample->usual_width;
}

static bool check_titles(const struct sample *sample, size_t header, const uint32_t ids[2],
                         struct error *err)
{
    for (size_t i = 0; i < header; i++) {
        const struct row *row = &sample->rows[i];
        if (row->filled < 2 || is_title_like(sample, i, ids) ||
            (row_numbers(row, ids) < 2 && ids_are_numbers_from(sample, header + 1, ids)))
            continue;
        return error_at_line(err, row->line,
                             "%s could be an edge, or a title above a header on line %" PRIu64
                             "; start a title with #, or give header=false",
                             quote_line(row->start).text, sample->rows[header].line);
    }
    return true;
}

/* Text that is like the first of many rows of numbers in shape, but is not their header. */
static bool check_first_edge(const struct sample *sample, const uint32_t ids[2], struct error *err)
{
    const struct row *row = &sample->rows[0];
    if (sample->count < 2 || row->filled < 2 || row_numbers(row, ids) > 0 ||
        !ids_are_numbers_from(sample, 1, ids) || sample_recurs(sample, 0, ids))
        return true;
    return error_at_line(err, row->line,
                         "%s could be an edge or a title, since the ids below are numbers; start "
                         "a title with #, or give header=false",
                         quote_line(row->start).text);
}

/* Lines of text over a table of numbers that has no header. */
static bool are_titles_alone(const struct sample *sample, size_t count, const uint32_t ids[2])
{
    if (count == 0 || !ids_are_numbers_from(sample, count, ids))
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct row *row = &sample->rows[i];
        bool weighted_edge = row->width == 3 && field_is_number(row_field(row, 2));
        if (row->filled >= 2 && (weighted_edge || row_numbers(row, ids) > 0))
            return false;
    }
    return row_numbers(&sample->rows[count], ids) == 2;
}

bool find_preamble(const struct sample *sample, const struct read_options *options,
                   struct preamble *preamble, struct error *err)
{
    *preamble = (struct preamble){0};
    if (options->header == CHOICE_NO || sample->count == 0)
        return true;
    uint32_t ids[2] = {sample->margin, sample->margin + 1};
    for (size_t end = 0; options->has_columns && !chooses_by_name(options) && end < 2; end++)
        ids[end] = options->columns[end].position;

    size_t named = find_named_header(sample, options);
    if (named < sample->count) {
        *preamble = (struct preamble){named, true, !chooses_by_name(options)};
        return check_titles(sample, named, ids, err);
    }
    size_t titles = 0;
    while (titles < MOST_TITLE_ROWS && titles + 1 < sample->count &&
           is_title_like(sample, titles, ids))
        titles++;
    if (is_text_above_numbers(sample, titles, ids)) {
        *preamble = (struct preamble){titles, true, true};
    } else if (are_titles_alone(sample, titles, ids)) {
        const struct row *last = &sample->rows[titles - 1];
        preamble->has_header = options->header == CHOICE_YES || last->filled >= 2;
        preamble->titles = titles - preamble->has_header;
    } else if (options->header == CHOICE_YES) {
        while (preamble->titles < titles && sample->rows[preamble->titles].filled < 2)
            preamble->titles++;
        preamble->has_header = true;
    } else {
        return check_first_edge(sample, ids, err);
    }
    return true;
}
