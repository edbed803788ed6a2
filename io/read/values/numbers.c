#include "io/read/values/numbers.h"
#include "runtime/chunk.h"
#include "runtime/counted.h"
#include "runtime/parallel.h"
#include "runtime/steps.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold a key of any type exactly");

static const struct {
    const char *name;
    long double lowest, highest;
} types[] = {
    [NUMBER_INT32] = {"a 32-bit integer", INT32_MIN, INT32_MAX},
    [NUMBER_UINT32] = {"an unsigned 32-bit integer", 0, UINT32_MAX},
    [NUMBER_FLOAT32] = {"a 32-bit float", -FLT_MAX, FLT_MAX},
    [NUMBER_INT64] = {"a 64-bit integer", INT64_MIN, INT64_MAX},
    [NUMBER_UINT64] = {"an unsigned 64-bit integer", 0, UINT64_MAX},
    [NUMBER_FLOAT64] = {"a 64-bit float", -DBL_MAX, DBL_MAX},
};

bool numbers_check_count(uint64_t count, struct error *err)
{
    return count <= MAX_ITEMS ||
           error_set(err, ERR_TOO_LARGE,
                     "there are %" PRIu64 " numbers, but an array can have at most %u; split it",
                     count, MAX_ITEMS);
}

bool numbers_new(struct number_array *array, enum number_type type, uint64_t count,
                 struct budget *budget, struct error *err)
{
    *array = (struct number_array){0};
    if (!numbers_check_count(count, err))
        return false;
    void *items = counted_alloc(budget, count * number_bytes(type), err);
    if (items)
        *array = (struct number_array){type, (uint32_t)count, items, budget};
    return items != NULL;
}

void numbers_free(struct number_array *array)
{
    counted_free(array->items);
    *array = (struct number_array){0};
}

static inline long double item(const struct number_array *array, uint32_t i)
{
    union number number = number_at(array->type, array->items, i);
    if (number_is_real(array->type))
        return number.real;
    return number_is_signed(array->type) ? (long double)number.integer : number.natural;
}

/* The value must be in the type's range. Returns what was stored. */
static inline long double set_item(const struct number_array *array, uint32_t i, long double value)
{
    switch (array->type) {
    case NUMBER_INT32:
        return ((int32_t *)array->items)[i] = (int32_t)value;
    case NUMBER_UINT32:
        return ((uint32_t *)array->items)[i] = (uint32_t)value;
    case NUMBER_FLOAT32:
        return ((float *)array->items)[i] = (float)value;
    case NUMBER_INT64:
        return ((int64_t *)array->items)[i] = (int64_t)value;
    case NUMBER_UINT64:
        return ((uint64_t *)array->items)[i] = (uint64_t)value;
    default:
        return ((double *)array->items)[i] = (double)value;
    }
}

inline bool numbers_put(const struct number_array *array, uint32_t i, long double value,
                        bool value_is_real)
{
    if (number_is_real(array->type) && value_is_real)
        return isinf(set_item(array, i, value)) == isinf(value);
    return value >= types[array->type].lowest && value <= types[array->type].highest &&
           set_item(array, i, value) == value;
}

const char *numbers_type_name(enum number_type type)
{
    return types[type].name;
}

bool numbers_refuse(const char *what, uint32_t i, long double value, bool value_is_real,
                    enum number_type type, struct error *err)
{
    return error_set(err, ERR_BAD_INPUT, "%s[%u] is %.*Lg, which %s cannot hold; correct it", what,
                     i, value_is_real ? DBL_DIG : DECIMAL_DIG, value, types[type].name);
}

struct conversion {
    const struct number_array *from;
    struct number_array *to;
    uint32_t parts;
    uint32_t *misfits; /* The first of each part, or the array's count. */
};

/* Between integer types, without the cost of long doubles. Stops at `end`, or at an item that the
 * general way must judge. */
static uint32_t convert_integers(struct number_array from, struct number_array to, uint32_t i,
                                 uint32_t end)
{
    int64_t lowest = number_is_signed(from.type) ? (int64_t)types[to.type].lowest : 0;
    int64_t highest = (int64_t)fminl(types[to.type].highest, INT64_MAX);
    for (; i < end; i++) {
        int64_t value = number_at(from.type, from.items, i).integer;
        if (value < lowest || value > highest)
            break;
        if (number_bytes(to.type) == sizeof value)
            ((int64_t *)to.items)[i] = value;
        else
            ((uint32_t *)to.items)[i] = (uint32_t)value;
    }
    return i;
}

static void convert_part(void *context, uint32_t part)
{
    const struct conversion *conversion = context;
    struct number_array from = *conversion->from, to = *conversion->to;
    uint32_t i = (uint64_t)from.count * part / conversion->parts;
    uint32_t end = (uint64_t)from.count * (part + 1) / conversion->parts;
    if (!number_is_real(from.type) && !number_is_real(to.type))
        i = convert_integers(from, to, i, end);
    while (i < end && numbers_put(&to, i, item(&from, i), number_is_real(from.type)))
        i++;
    conversion->misfits[part] = i < end ? i : from.count;
}

bool numbers_convert(struct number_array *array, enum number_type type, const char *what,
                     struct error *err)
{
    if (array->type == type)
        return true;
    struct number_array converted;
    if (!numbers_new(&converted, type, array->count, array->budget, err))
        return false;
    uint32_t count = array->count, misfit = count;
    uint32_t parts = count < PARALLEL_ITEMS ? 1 : parallel_threads(), misfits[parts];
    parallel_run(parts, convert_part, &(struct conversion){array, &converted, parts, misfits});
    for (uint32_t part = 0; part < parts && misfit == count; part++)
        misfit = misfits[part];

    if (misfit < count) {
        numbers_free(&converted);
        return numbers_refuse(what, misfit, item(array, misfit), number_is_real(array->type), type,
                              err);
    }
    numbers_free(array);
    *array = converted;
    return true;
}
