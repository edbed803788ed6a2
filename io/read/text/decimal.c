#include "io/read/text/decimal.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    GROUP_DIGITS = 3,
    EXACT_DIGITS = 15,   /* Every integer of so many digits is a double. */
    EXACT_POWERS = 27,   /* Up to this, a power of 5 fits an int64_t. */
    LONGEST_NUMBER = 512 /* printf's %f writes the largest double in 316 bytes. */
};

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold any int64_t");

static size_t count_digits(const char *at, const char *end)
{
    const char *start = at;
    while (at < end && is_digit(*at))
        at++;
    return (size_t)(at - start);
}

static void note_mark(struct field field, const char *digits, const char *mark, uint64_t line,
                      struct decimal_marks *marks)
{
    const char *end = field.text + field.length;
    bool doubtful = mark > digits && mark - digits <= GROUP_DIGITS && *digits != '0' &&
                    end - mark == GROUP_DIGITS + 1 && count_digits(mark + 1, end) == GROUP_DIGITS;
    enum decimal_mark kind = *mark == ',' ? MARK_COMMA : MARK_POINT;
    struct mark_use *use = doubtful ? &marks->doubtful[kind] : &marks->sure[kind];
    if (use->line)
        return;
    use->line = line;
    if (doubtful)
        memcpy(use->text, field.text, field.length);
}

/* Dividing one exact number by another rounds once, as strtod() does, in a fraction of its time. A
 * long double's quotient is rounded again, which can go wrong only midway between two doubles. */
static bool convert_short(const char *at, const char *end, double *magnitude)
{
    if (end - at > EXACT_POWERS)
        return false;
    bool is_exact_double = end - at <= EXACT_DIGITS;
    uint64_t digits = 0, fives = 0;
    double twos = 0;
    for (; at < end; at++) {
        if (is_digit(*at) && digits < INT64_MAX / 10) {
            digits = digits * 10 + (uint64_t)(*at - '0');
            fives *= 5;
            twos *= 2;
        } else if (*at == '.' || *at == ',') {
            fives = 1;
            twos = 1;
        } else {
            return false;
        }
    }
    if (!fives || is_exact_double) {
        *magnitude = fives ? (double)(int64_t)digits / ((double)(int64_t)fives * twos)
                           : (double)(int64_t)digits;
        return true;
    }
    long double quotient = (long double)(int64_t)digits / ((long double)(int64_t)fives * twos);
    *magnitude = (double)quotient;
    long double mirrored = 2 * quotient - *magnitude;
    return quotient == *magnitude || mirrored != (double)mirrored;
}

static char *copy_with_point(struct field field, char text[LONGEST_NUMBER + 1])
{
    for (size_t i = 0; i < field.length; i++)
        text[i] = field.text[i] == ',' ? '.' : field.text[i];
    text[field.length] = '\0';
    return text;
}

long double field_to_long_real(struct field field)
{
    char text[LONGEST_NUMBER + 1];
    return strtold(copy_with_point(field, text), NULL);
}

const char *field_to_real(struct field field, uint64_t line, struct decimal_marks *marks,
                          double *value)
{
    if (field.length == 0)
        return "is missing; fill it in, or remove its row";
    bool negative = field.text[0] == '-', has_sign = negative || field.text[0] == '+';
    struct field digits = {field.text + has_sign, field.length - has_sign, false};
    const char *end = field.text + field.length;

    if (field.length <= LONGEST_NUMBER && field_is_number(field)) {
        const char *mark = digits.text + count_digits(digits.text, end);
        if (mark < end && (*mark == '.' || *mark == ','))
            note_mark(field, digits.text, mark, line, marks);
        char text[LONGEST_NUMBER + 1];
        if (!convert_short(digits.text, end, value))
            *value = strtod(copy_with_point(digits, text), NULL);
        if (isinf(*value))
            return "is too large for a 64-bit float; scale the numbers down";
    } else if (field_is_any(digits, "inf infinity")) {
        *value = INFINITY;
    } else if (field_is_word(digits, "nan")) {
        *value = NAN;
    } else {
        return "is not a number; write it like 1234.5 or 1.2e3, without units or thousands "
               "separators";
    }
    *value = negative ? -*value : *value;
    return NULL;
}

bool field_stands_for_number(struct field field)
{
    bool has_sign = field.length > 1 && (*field.text == '-' || *field.text == '+');
    struct field word = {field.text + has_sign, field.length - has_sign, false};
    return field_is_any(word,
                        "nan nan(ind) inf infinity na n/a #n/a <na> nat null none true false");
}

static const char *weight_fault(double weight)
{
    if (!isfinite(weight))
        return "is not finite; correct it, or remove its row";
    return weight < 0 ? "is negative; weights must be 0 or more" : NULL;
}

bool check_weight(double weight, struct error *err)
{
    const char *fault = weight_fault(weight);
    return !fault || error_set(err, ERR_BAD_INPUT, "the weight %g %s", weight, fault);
}

const char *field_to_weight(struct field field, uint64_t line, struct decimal_marks *marks,
                            double *weight)
{
    const char *fault = field_to_real(field, line, marks, weight);
    fault = fault ? fault : weight_fault(*weight);
    /* The row may be skipped, and then its mark is no evidence about the others. */
    for (size_t kind = 0; fault && kind < MARK_KINDS; kind++) {
        if (marks->sure[kind].line == line)
            marks->sure[kind] = (struct mark_use){0};
        if (marks->doubtful[kind].line == line)
            marks->doubtful[kind] = (struct mark_use){0};
    }
    return fault;
}

static void keep_earlier(struct mark_use *kept, const struct mark_use *other)
{
    if (other->line && (!kept->line || other->line < kept->line))
        *kept = *other;
}

void decimal_marks_merge(struct decimal_marks *into, const struct decimal_marks *from)
{
    for (size_t kind = 0; kind < MARK_KINDS; kind++) {
        keep_earlier(&into->sure[kind], &from->sure[kind]);
        keep_earlier(&into->doubtful[kind], &from->doubtful[kind]);
    }
}

bool decimal_marks_check(const struct decimal_marks *marks, char separator, struct error *err)
{
    bool has_points = marks->sure[MARK_POINT].line, has_commas = marks->sure[MARK_COMMA].line;
    /* Semicolons separate fields in the countries where points set off thousands. */
    bool is_decimal[MARK_KINDS] = {[MARK_POINT] = !has_commas && (has_points || separator != ';'),
                                   [MARK_COMMA] = has_commas && !has_points};
    for (size_t kind = 0; kind < MARK_KINDS; kind++) {
        const struct mark_use *use = &marks->doubtful[kind];
        if (use->line && !is_decimal[kind])
            return error_on_line(err, use->line,
                                 "the %s in '%s' could mark decimals or thousands; leave out "
                                 "thousands separators, use one decimal mark throughout, and if "
                                 "this is a fraction write it as '%s0'",
                                 kind == MARK_COMMA ? "comma" : "point", use->text, use->text);
    }
    return true;
}
