#include "query/count.h"

#include <inttypes.h>
#include <stdio.h>

/* The largest power of ten in a word. */
#define GROUP_BASE UINT64_C(10000000000000000000)
enum { GROUP_DIGITS = 19 };

static int used_words(const struct count *count)
{
    int used = COUNT_WORDS;
    while (used > 0 && !count->words[used - 1])
        used--;
    return used;
}

struct count count_of(uint128_t value)
{
    return (struct count){{(uint64_t)value, (uint64_t)(value >> 64)}};
}

bool count_to_uint64(const struct count *count, uint64_t *value)
{
    *value = count->words[0];
    return used_words(count) <= 1;
}

void count_add(struct count *count, const struct count *other)
{
    uint128_t carry = 0;
    for (int i = 0; i < COUNT_WORDS; i++, carry >>= 64) {
        carry += (uint128_t)count->words[i] + other->words[i];
        count->words[i] = (uint64_t)carry;
    }
}

void count_add_wide(struct count *count, uint128_t value)
{
    for (int i = 0; i < COUNT_WORDS && value; i++) {
        uint128_t sum = (uint128_t)count->words[i] + (uint64_t)value;
        count->words[i] = (uint64_t)sum;
        value = (value >> 64) + (sum >> 64);
    }
}

void count_add_choices(struct count *count, uint64_t times, uint32_t items, uint32_t chosen)
{
    if (chosen > items || !times)
        return;
    if (chosen > items - chosen)
        chosen = items - chosen;
    struct count ways = count_of(times);
    for (uint32_t i = 1; i <= chosen; i++) {
        count_multiply(&ways, items - i + 1);
        count_divide(&ways, i); /* Exact: the result is `times` (items choose i). */
    }
    count_add(count, &ways);
}

bool count_subtract(struct count *count, const struct count *other)
{
    bool borrow = false;
    for (int i = 0; i < COUNT_WORDS; i++) {
        uint128_t taken = (uint128_t)other->words[i] + borrow;
        borrow = taken > count->words[i];
        count->words[i] -= (uint64_t)taken;
    }
    return !borrow;
}

void count_multiply(struct count *count, uint64_t factor)
{
    uint128_t carry = 0;
    for (int i = 0; i < COUNT_WORDS; i++, carry >>= 64) {
        carry += (uint128_t)count->words[i] * factor;
        count->words[i] = (uint64_t)carry;
    }
}

uint64_t count_divide(struct count *count, uint64_t divisor)
{
    uint64_t remainder = 0;
    for (int i = used_words(count) - 1; i >= 0; i--) {
        uint128_t part = (uint128_t)remainder << 64 | count->words[i];
        count->words[i] = (uint64_t)(part / divisor);
        remainder = (uint64_t)part - count->words[i] * divisor;
    }
    return remainder;
}

void count_format(const struct count *count, char text[COUNT_DIGITS + 1])
{
    uint64_t groups[COUNT_DIGITS / GROUP_DIGITS + 1];
    int group_count = 0;
    struct count rest = *count;
    do
        groups[group_count++] = count_divide(&rest, GROUP_BASE);
    while (used_words(&rest));

    text += sprintf(text, "%" PRIu64, groups[--group_count]);
    while (group_count)
        text += sprintf(text, "%0*" PRIu64, GROUP_DIGITS, groups[--group_count]);
}
