#include "io/read/values/number_list.h"

#include "runtime/chunk.h"
#include "runtime/counted.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

/* Whether the double nearest to a run of digits is that very integer. */
static bool is_exact(struct field digits, double real)
{
    if (digits.length <= DBL_DIG)
        return true;
    for (; digits.length > 1 && *digits.text == '0'; digits.length--)
        digits.text++;
    char text[DBL_MAX_10_EXP + 2];
    int length = snprintf(text, sizeof text, "%.0f", fabs(real));
    return fields_equal(digits, (struct field){text, (size_t)length, false});
}

/* field_to_count() gives UINT64_MAX for that number and for all above it. */
static bool overflows(struct field digits, uint64_t magnitude)
{
    uint64_t tens;
    return magnitude == UINT64_MAX && (digits.text[--digits.length] != '0' + UINT64_MAX % 10 ||
                                       !field_to_count(digits, &tens) || tens != UINT64_MAX / 10);
}

/* The first type that holds this integer and the list. Only a float keeps the sign of -0. */
static enum number_type type_with(const struct number_list *list, bool negative, uint64_t magnitude)
{
    enum number_type type = list->array.type;
    if (negative)
        return type == NUMBER_INT64 && magnitude - 1 <= INT64_MAX ? type : NUMBER_FLOAT64;
    if (type == NUMBER_INT64 && magnitude > INT64_MAX)
        return list->has_negative ? NUMBER_FLOAT64 : NUMBER_UINT64;
    return type;
}

static void change_type(struct number_array *array, enum number_type type)
{
    union number *items = array->items;
    for (uint32_t i = 0; type == NUMBER_FLOAT64 && i < array->count; i++)
        items[i].real =
            array->type == NUMBER_INT64 ? (double)items[i].integer : (double)items[i].natural;
    array->type = type;
}

/* Adds an uninitialised item. After a failure the array is fit only to be freed. */
static bool lengthen(struct number_array *array, struct error *err)
{
    if (array->count == MAX_ITEMS)
        return error_set(err, ERR_TOO_LARGE, "an array can have at most %u numbers; split it",
                         MAX_ITEMS);
    size_t bytes = ++array->count * number_bytes(array->type);
    return counted_grow(array->budget, &array->items, bytes, err);
}

/* `digits` is the field without its sign, and `real` the double nearest to it. */
static bool put_last(const struct number_array *array, struct field field, struct field digits,
                     double real)
{
    uint32_t last = array->count - 1;
    if (!number_is_real(array->type)) {
        bool double_will_do = digits.length <= DBL_DIG && fabs(real) < 0x1p53;
        return numbers_put(array, last, double_will_do ? real : field_to_long_real(field), true);
    }
    uint64_t magnitude;
    bool is_integer = field_to_count(digits, &magnitude);
    return (!is_integer || is_exact(digits, real)) && numbers_put(array, last, real, !is_integer);
}

bool number_list_add(struct number_list *list, struct field field, uint64_t line, struct error *err)
{
    if (field.length == 0)
        return error_on_line(err, line, "a number is missing; fill it in, or write nan");
    union number number;
    const char *fault = field_to_real(field, line, &list->marks, &number.real);
    if (fault)
        return error_on_line(err, line, "the value %s %s", quote_field(field).text, fault);

    bool negative = *field.text == '-', has_sign = negative || *field.text == '+';
    struct field digits = {field.text + has_sign, field.length - has_sign, false};
    if (list->keeps_type)
        return lengthen(&list->array, err) &&
               (put_last(&list->array, field, digits, number.real) ||
                error_on_line(err, line, "the value is %s, which %s cannot hold; correct it",
                              quote_field(field).text, numbers_type_name(list->array.type)));

    uint64_t magnitude;
    enum number_type type = NUMBER_FLOAT64;
    if (field_to_count(digits, &magnitude)) {
        if (!list->inexact_line && !is_exact(digits, number.real)) {
            list->inexact_line = line;
            list->inexact = quote_field(field);
        }
        if (!overflows(digits, magnitude))
            type = type_with(list, negative, magnitude);
    }
    if (type != NUMBER_FLOAT64)
        number.natural = negative ? 0 - magnitude : magnitude;
    else if (list->inexact_line)
        return error_on_line(err, list->inexact_line,
                             "the integer %s would be rounded, since no 64-bit integer type holds "
                             "all the numbers; write it with '.0' to allow that",
                             list->inexact.text);
    if (type != list->array.type)
        change_type(&list->array, type);
    list->has_negative |= negative;
    if (!lengthen(&list->array, err))
        return false;
    ((union number *)list->array.items)[list->array.count - 1] = number;
    return true;
}
