#include "jobs/numbers.h"

#include "jobs/input.h"
#include "protocol/params.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct parsed {
    bool is_real;
    long double value; /* Exact for every 64-bit integer. */
};

static bool parse_string(const char *text, struct parsed *number)
{
    const char *digits = text + (text[0] == '-');
    number->is_real = strcmp(text, "nan") == 0 || strcmp(digits, "inf") == 0;
    if (number->is_real) {
        number->value = strtod(text, NULL);
        return true;
    }
    errno = 0;
    number->value = digits > text ? (long double)strtoll(text, NULL, 10) : strtoull(text, NULL, 10);
    return errno == 0 && digits[0] && !digits[strspn(digits, "0123456789")];
}

static bool parse(const json_t *value, struct parsed *number)
{
    number->is_real = json_is_real(value);
    number->value =
        number->is_real ? (long double)json_real_value(value) : json_integer_value(value);
    return json_is_string(value) ? parse_string(json_string_value(value), number)
                                 : json_is_number(value);
}

static bool choose_type(const json_t *values, const char *parameter, enum number_type *type,
                        struct error *err)
{
    bool any_real = false, any_negative = false, any_huge = false;
    for (size_t i = 0; i < json_array_size(values); i++) {
        struct parsed number;
        if (!parse(json_array_get(values, i), &number))
            return error_set(err, ERR_BAD_INPUT,
                             "%s[%zu] is not a number; a string here must be \"nan\", \"inf\", "
                             "\"-inf\" or an integer of at most 64 bits",
                             parameter, i);
        any_real |= number.is_real;
        any_negative |= number.value < 0;
        any_huge |= number.value > INT64_MAX;
    }
    if (any_real || (any_negative && any_huge))
        *type = NUMBER_FLOAT64;
    else
        *type = any_huge ? NUMBER_UINT64 : NUMBER_INT64;
    return true;
}

/* The JSON parser has rounded a real to a double, and from 2^53 on that skips integers. */
static bool may_have_lost_digits(const struct parsed *number, enum number_type type)
{
    return number->is_real && !number_is_real(type) && fabsl(number->value) >= 0x1p53 &&
           fabsl(number->value) <= 0x1p64;
}

static bool take_inline(const json_t *values, const char *parameter, const enum number_type *wanted,
                        struct budget *budget, struct number_array *array, struct error *err)
{
    enum number_type type = NUMBER_INT64;
    if (!choose_type(values, parameter, &type, err) ||
        !numbers_new(array, wanted ? *wanted : type, json_array_size(values), budget, err))
        return false;
    for (uint32_t i = 0; i < array->count; i++) {
        struct parsed number;
        parse(json_array_get(values, i), &number);
        if (may_have_lost_digits(&number, array->type))
            return error_set(err, ERR_BAD_INPUT,
                             "%s[%u] is a real too large to be sure of its last digits; write it "
                             "as an integer",
                             parameter, i);
        if (numbers_put(array, i, number.value, number.is_real))
            continue;
        if (wanted)
            return numbers_refuse(parameter, i, number.value, number.is_real, *wanted, err);
        return error_set(err, ERR_BAD_INPUT,
                         "%s[%u] is an integer that float64 would round, and no integer type "
                         "holds all the others; write it as a real if rounding will do",
                         parameter, i);
    }
    return true;
}

bool numbers_of_input(struct job_context *context, int input, struct number_options options,
                      struct number_array *array)
{
    const char *parameter = job_drivers[context->args.job]->inputs[input];
    const json_t *values = param_value(context->params, parameter);
    struct budget *budget = context->budget;
    const enum number_type *wanted = options.type;
    if (json_is_array(values))
        return take_inline(values, parameter, wanted, budget, array, context->err);
    if (!read_numbers(&context->inputs[input], options, budget, context->control, array,
                      context->err))
        return input_blame(context->err, parameter);
    return !wanted || numbers_convert(array, *wanted, parameter, context->err);
}
