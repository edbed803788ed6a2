#include "query/count.h"

#include <stdio.h>

/* The largest power of ten in a word. */
#define GROUP_BASE UINT64_C(10000000000000000000)
enum { GROUP_DIGITS = 19 };

static size_t used_words(const uint64_t *words, size_t length)
{
    while (length > 0 && !words[length - 1])
        length--;
    return length;
}

struct count count_of(uint128_t value)
{
    return (struct count){{(uint64_t)value, (uint64_t)(value >> 64)}};
}

bool count_to_uint64(const struct count *count, uint64_t *value)
{
    *value = count->words[0];
    return used_words(count->words, COUNT_WORDS) <= 1;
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

static uint64_t divide_words(uint64_t *words, size_t length, uint64_t divisor)
{
    uint64_t remainder = 0;
    while (length-- > 0) {
        uint128_t part = (uint128_t)remainder << 64 | words[length];
        words[length] = (uint64_t)(part / divisor);
        remainder = (uint64_t)part - words[length] * divisor;
    }
    return remainder;
}

uint64_t count_divide(struct count *count, uint64_t divisor)
{
    return divide_words(count->words, used_words(count->words, COUNT_WORDS), divisor);
}

char *count_spend_on_digits(uint64_t *words, size_t length, char *room)
{
    char *first = room + length * WORD_DIGITS;
    *first = '\0';
    do {
        uint64_t group = divide_words(words, used_words(words, length), GROUP_BASE);
        length = used_words(words, length);
        for (int i = 0; i == 0 || group || (length && i < GROUP_DIGITS); i++, group /= 10)
            *--first = (char)('0' + group % 10);
    } while (length);
    return first;
}

void count_format(const struct count *count, char text[COUNT_DIGITS + 1])
{
    struct count rest = *count;
    char room[COUNT_WORDS * WORD_DIGITS + 1];
    snprintf(text, COUNT_DIGITS + 1, "%s", count_spend_on_digits(rest.words, COUNT_WORDS, room));
}
