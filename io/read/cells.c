#include "io/read/cells.h"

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
