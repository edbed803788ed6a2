/* Exact counts, wide enough for every map of the largest pattern into the largest graph. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef unsigned __int128 uint128_t;

/* Maps of 64 vertices into fewer than 2^31 number below 2^1984; 33 words print in 636 digits. */
enum { COUNT_WORDS = 33, COUNT_DIGITS = 640, WORD_DIGITS = 20 };

/* Least significant word first. A zeroed value is 0. */
struct count {
    uint64_t words[COUNT_WORDS];
};

struct count count_of(uint128_t value);
/* False if it does not fit. */
bool count_to_uint64(const struct count *count, uint64_t *value);

void count_add(struct count *count, const struct count *other);
void count_add_wide(struct count *count, uint128_t value);
/* Adds `times` the number of ways to choose `chosen` of `items`. */
void count_add_choices(struct count *count, uint64_t times, uint32_t items, uint32_t chosen);
/* False if `other` is larger. The count then wraps round, and adding enough brings it back. */
bool count_subtract(struct count *count, const struct count *other);
void count_multiply(struct count *count, uint64_t factor);
/* Returns the remainder. */
uint64_t count_divide(struct count *count, uint64_t divisor);

void count_format(const struct count *count, char text[COUNT_DIGITS + 1]);
/* The same for a number of any length, which is left as 0. `room` has WORD_DIGITS for each word and
 * one more, and the digits are returned at its end. */
char *count_spend_on_digits(uint64_t *words, size_t length, char *room);
