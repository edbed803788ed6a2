#include "io/read/arrow/cells.h"

#include "io/read/formats/number_columns.h"
#include "io/read/text/decimal.h"
#include "runtime/arithmetic.h"
#include "runtime/utf8.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

bool arrow_view_at(const struct arrow_cells *cells, size_t row, struct arrow_cell *cell)
{
    struct {
        uint32_t length, prefix, buffer, start;
    } view;
    const char *bytes = cells->values + row * sizeof view;
    memcpy(&view, bytes, sizeof view);
    *cell = (struct arrow_cell){bytes + sizeof view.length, view.length};
    if (view.length <= sizeof view - sizeof view.length)
        return true;
    if (view.buffer >= cells->view_buffer_count ||
        (uint64_t)view.start + view.length > cells->view_buffers[view.buffer].bytes)
        return false;
    cell->bytes = cells->view_buffers[view.buffer].held + view.start;
    return true;
}

bool arrow_name_cell(const struct arrow_slice *slice, size_t column, size_t row, struct error *err)
{
    return error_name_place(err, "row %" PRIu64 ": column %s", slice->first + row,
                            slice->columns[column].name.text);
}

static bool refuse_null(const char *what, struct error *err)
{
    return error_set(err, ERR_BAD_INPUT, "the %s is null; fill it in, or remove its row", what);
}

/* The text ends where `digits` does, without a NUL. */
static struct id spell(const struct arrow_type *type, __int128 integer,
                       char digits[ARROW_DIGITS_BYTES])
{
    bool is_negative = type->is_signed && integer < 0;
    unsigned __int128 rest = is_negative ? -(unsigned __int128)integer : (unsigned __int128)integer;
    char *end = digits + ARROW_DIGITS_BYTES, *at = end;
    do
        *--at = (char)('0' + rest % 10);
    while (rest /= 10);
    if (is_negative)
        *--at = '-';
    return (struct id){at, (size_t)(end - at), 0};
}

static double real_of(const struct arrow_type *type, const char *bytes)
{
    return type->bytes == sizeof(float) ? ARROW_LOAD(float, bytes) : ARROW_LOAD(double, bytes);
}

static bool cell_to_id(const struct arrow_type *type, struct arrow_cell cell, const char *what,
                       char digits[ARROW_DIGITS_BYTES], struct id *id, struct error *err)
{
    if (!cell.bytes)
        return refuse_null(what, err);
    if (type->kind == ARROW_REALS)
        return real_to_id(real_of(type, cell.bytes), type->bytes, what, id, err);
    if (type->kind == ARROW_INTEGERS) {
        __int128 integer = arrow_integer(type, cell.bytes);
        bool fits = integer == (int64_t)integer && (type->is_signed || integer >= 0);
        *id = fits ? (struct id){.integer = (int64_t)integer} : spell(type, integer, digits);
        return true;
    }
    *id = (struct id){cell.bytes, cell.length, 0};
    const char *fault = id_settle(id);
    if (fault && id->length <= MAX_ID_TEXT_BYTES && !utf8_valid(id->name, id->length))
        fault = "is not UTF-8; decode the column to strings"; /* No encoding can be given. */
    return !fault || error_set(err, ERR_BAD_INPUT, "the %s %s %s", what, quote_id(*id).text, fault);
}

bool arrow_id(const struct arrow_slice *slice, size_t column, size_t row,
              char digits[ARROW_DIGITS_BYTES], struct id *id, struct error *err)
{
    struct arrow_cell cell;
    arrow_cell_at(&slice->cells[column], row, &cell);
    return cell_to_id(&slice->cells[column].type, cell, "id", digits, id, err) ||
           arrow_name_cell(slice, column, row, err);
}

bool arrow_label(const struct arrow_slice *slice, size_t column, size_t row,
                 char digits[ARROW_DIGITS_BYTES], struct id *label, struct error *err)
{
    struct arrow_cell cell;
    arrow_cell_at(&slice->cells[column], row, &cell);
    *label = (struct id){""};
    return cell.length == 0 ||
           cell_to_id(&slice->cells[column].type, cell, "label", digits, label, err) ||
           arrow_name_cell(slice, column, row, err);
}

/* The nearest double. One division of two exact doubles gives that, and so does strtod(). */
static double decimal_to_real(const struct arrow_type *type, const char *bytes)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                    1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
    __int128 integer = arrow_integer(type, bytes);
    if (integer >= 0 && integer >> DBL_MANT_DIG == 0 &&
        (uint32_t)type->scale < sizeof powers / sizeof *powers)
        return (double)(int64_t)integer / powers[type->scale];
    char digits[ARROW_DIGITS_BYTES], text[ARROW_DIGITS_BYTES + INTEGER_TEXT_BYTES];
    struct id spelt = spell(type, integer, digits);
    snprintf(text, sizeof text, "%.*se%" PRId64, (int)spelt.length, spelt.name,
             -(int64_t)type->scale);
    return strtod(text, NULL);
}

bool arrow_weight(const struct arrow_slice *slice, size_t column, size_t row, double *weight,
                  struct error *err)
{
    const struct arrow_type *type = &slice->cells[column].type;
    struct arrow_cell cell;
    arrow_cell_at(&slice->cells[column], row, &cell);
    if (cell.bytes)
        *weight = (type->kind == ARROW_REALS ? real_of : decimal_to_real)(type, cell.bytes);
    return (cell.bytes ? check_weight(*weight, err) : refuse_null("weight", err)) ||
           arrow_name_cell(slice, column, row, err);
}
