/* Arrays of numbers, in .npy files and in text. The switch tN asks for a type. */
#include "io/read/values.h"
#include "tests/fuzz/trial.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Writing is slow, so a stretched array is not written out. */
enum { MOST_REWRITTEN_ITEMS = 64 };

static long double item(const struct number_array *array, uint32_t i)
{
    switch (array->type) {
    case NUMBER_INT32:
        return ((const int32_t *)array->items)[i];
    case NUMBER_UINT32:
        return ((const uint32_t *)array->items)[i];
    case NUMBER_FLOAT32:
        return ((const float *)array->items)[i];
    case NUMBER_INT64:
        return ((const int64_t *)array->items)[i];
    case NUMBER_UINT64:
        return ((const uint64_t *)array->items)[i];
    default:
        return ((const double *)array->items)[i];
    }
}

static struct bytes as_text(const struct number_array *array)
{
    struct bytes text;
    FILE *out = open_memstream(&text.at, &text.length);
    REQUIRE(out);
    for (uint32_t i = 0; i < array->count; i++) {
        if (number_is_real(array->type))
            fprintf(out, "%.*Le\n", DBL_DECIMAL_DIG, item(array, i));
        else
            fprintf(out, "%.0Lf\n", item(array, i));
    }
    fclose(out);
    return text;
}

/* The C library writes the numbers out, and the reader must get each one back. */
static bool read_again(struct trial *trial, const struct number_array *array)
{
    struct bytes text = as_text(array);
    struct descriptor input = trial_input(trial, text);
    struct number_array again;
    bool ok = read_numbers(&input, (struct number_options){NULL}, &trial->budget, &trial->control,
                           &again, &trial->err);
    REQUIRE(ok ? again.count == array->count : trial_was_cut_off(trial));
    for (uint32_t i = 0; i < again.count; i++)
        REQUIRE(item(&again, i) == item(array, i) ||
                (isnan(item(&again, i)) && isnan(item(array, i))));
    numbers_free(&again);
    free(text.at);
    return ok;
}

static bool read_array(struct trial *trial)
{
    static const enum number_type types[] = {NUMBER_INT32, NUMBER_UINT32, NUMBER_FLOAT32,
                                             NUMBER_INT64, NUMBER_UINT64, NUMBER_FLOAT64};
    const struct script *script = trial->script;
    const enum number_type *wanted = script->has['t'] ? &SCRIPT_CHOICE(script, 't', types) : NULL;
    struct descriptor input = trial_input(trial, script->parts[0]);
    struct number_array array;
    if (!read_numbers(&input, (struct number_options){wanted}, &trial->budget, &trial->control,
                      &array, &trial->err)) {
        REQUIRE(!array.items && array.count == 0);
        return false;
    }
    bool ok = !wanted || numbers_convert(&array, *wanted, "keys", &trial->err);
    if (ok && array.count > 0) {
        REQUIRE(!wanted || array.type == *wanted);
        trial_note(trial, &array.type, sizeof array.type);
        trial_note(trial, array.items, array.count * number_bytes(array.type));
        ok = array.count > MOST_REWRITTEN_ITEMS || read_again(trial, &array);
    }
    numbers_free(&array);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    run_trials(data, size, read_array);
    return 0;
}
