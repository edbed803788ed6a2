/* Arrays of numbers in memory, and conversion between their types. */
#pragma once

#include "runtime/budget.h"
#include "runtime/column.h"
#include "runtime/mapped.h"

struct number_array {
    enum number_type type;
    uint32_t count; /* At most MAX_ITEMS. */
    void *items;
    struct budget *budget;
};

/* How to read an array. The last two only save time, and only on some inputs. */
struct number_options {
    const enum number_type *type; /* NULL to keep the input's own. */
    bool may_narrow;              /* NUMBER_INT32 will do for NUMBER_INT64 if it holds them all. */
    struct mapped *mapped; /* If this gets any runs, they hold the items, and the array only has
                              room for them. */
};

/* The type that holds a file's numbers of so many bytes. */
static inline enum number_type number_type_for(bool is_real, bool is_signed, size_t bytes)
{
    bool is_wide = bytes > sizeof(uint32_t);
    if (is_real)
        return is_wide ? NUMBER_FLOAT64 : NUMBER_FLOAT32;
    if (is_signed)
        return is_wide ? NUMBER_INT64 : NUMBER_INT32;
    return is_wide ? NUMBER_UINT64 : NUMBER_UINT32;
}

/* Fails unless an array can have so many. */
bool numbers_check_count(uint64_t count, struct error *err);
/* Uninitialised items. On failure `array` is left zeroed. */
bool numbers_new(struct number_array *array, enum number_type type, uint64_t count,
                 struct budget *budget, struct error *err);
/* False if item `i` cannot have this value; except that a real may be rounded to NUMBER_FLOAT32. */
bool numbers_put(const struct number_array *array, uint32_t i, long double value,
                 bool value_is_real);
/* Such as "a 32-bit integer". */
const char *numbers_type_name(enum number_type type);
/* Says that `what`[i] is a value that `type` cannot hold. Returns false. */
bool numbers_refuse(const char *what, uint32_t i, long double value, bool value_is_real,
                    enum number_type type, struct error *err);
/* Fails, naming the item as `what`[i], if one would change its value; except that a real may be
 * rounded to NUMBER_FLOAT32. */
bool numbers_convert(struct number_array *array, enum number_type type, const char *what,
                     struct error *err);
/* Accepts a zeroed value, and leaves one. */
void numbers_free(struct number_array *array);
