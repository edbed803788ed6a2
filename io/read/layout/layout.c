#include "io/read/layout/layout.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool repeats_header(const struct layout *layout, const struct field fields[2])
{
    for (size_t i = 0; i < 2; i++)
        if (!layout->header_names[i].text[0] ||
            fields[i].quoted != layout->header_names[i].quoted ||
            !field_is_word(fields[i], layout->header_names[i].text))
            return false;
    return true;
}

void report_repeated_headers(const struct skipped_rows *headers, enum read_warning warning,
                             struct read_result *result)
{
    bool are_labels = warning == WARNING_HEADER_AMONG_LABELS;
    result->headers_repeated += headers->count;
    if (headers->count)
        snprintf(result->warnings[warning], sizeof *result->warnings,
                 "%sline %" PRIu64 ": the header comes again and was passed over (%" PRIu64
                 " in all); to keep such a row, %squote it differently from the header",
                 are_labels ? "labels: " : "", headers->first[0].line, headers->count,
                 are_labels ? "" : "give columns by name, or ");
}

bool looks_badly_split(const struct layout *layout, struct field field)
{
    if (!layout->separator_guessed || field.quoted)
        return false;
    if (field.text[0] == '(' || field.text[0] == '[')
        return !memchr(field.text, field.text[0] == '(' ? ')' : ']', field.length);
    char last = field.text[field.length - 1];
    bool blanks = layout->separator == SEPARATOR_BLANKS;
    if (last == ',' || last == ';')
        return blanks || field_is_number((struct field){field.text, field.length - 1, false});
    return blanks && field.length <= 3 && strspn(field.text, "-<>=|:") >= field.length;
}

bool cell_is_missing(const struct layout *layout, struct field cell)
{
    return layout->quotes_names && !cell.quoted && field_is_missing_value(cell);
}

const char *cell_fault(const struct layout *layout, struct field cell)
{
    const struct table_kind *kind = layout->shape.kind;
    if (cell.quoted || (*cell.text != '#' && !is_digit(*cell.text) && !layout->quotes_names))
        return NULL;
    if (field_is_failed_formula(cell))
        return "is a spreadsheet's error; correct the cell, or put it in double quotes";
    if (cell_is_missing(layout, cell))
        return "is a missing value, since the names are in quotes and it is not; fill it in, or "
               "put it in double quotes if it is a name";
    /* R writes 100000 as 1e+05. Our own output, which may have such a name, names its format. */
    if (layout->has_integers && is_digit(*cell.text) && field_holds(cell, '+') &&
        field_is_number(cell) && !kind->options->format && !is_known_id(kind, cell, 0))
        return "is in scientific notation, though other ids are integers; write it in plain "
               "digits (in R, after options(scipen=99)), or in double quotes if it is a name";
    return NULL;
}
