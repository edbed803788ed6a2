/* Wide counts, and the tail's capped arithmetic held against them. */
#include "query/mask.h"
#include "query/tail.h"
#include "tests/unit/match/world.h"
#include "tests/unit/suite.h"

#include <string.h>

static struct count choices(uint32_t items, uint32_t chosen)
{
    struct count ways = {0};
    count_add_choices(&ways, 1, items, chosen);
    return ways;
}

static uint128_t capped(struct count count)
{
    struct count rest = count, cap = count_of(TOO_MANY);
    return count_subtract(&rest, &cap) ? TOO_MANY
                                       : (uint128_t)count.words[1] << 64 | count.words[0];
}

START_TEST(counts_are_written_in_decimal)
{
    struct count count = {0};
    assert_count(&count, "0");
    count = count_of(UINT64_C(10000000000000000000));
    assert_count(&count, "10000000000000000000");
    count = count_of(~(uint128_t)0);
    assert_count(&count, "340282366920938463463374607431768211455");
    count_add_wide(&count, ~(uint128_t)0);
    assert_count(&count, "680564733841876926926749214863536422910");
    count = choices(200, 100);
    assert_count(&count, "90548514656103281165404177077484163874504589675413336841320");
    count = count_of(1);
    count_add_choices(&count, 6, 3000, 3);
    count_add_choices(&count, 6, 2, 3);
    count_add_choices(&count, 4, 0, 0);
    assert_count(&count, "26973006005");
}
END_TEST

START_TEST(carries_and_borrows_cross_every_word)
{
    struct count count, top = {.words[COUNT_WORDS - 1] = 1}, one = count_of(1);
    count = top;
    ck_assert(count_subtract(&count, &one));
    ck_assert(count.words[0] == UINT64_MAX && count.words[COUNT_WORDS - 2] == UINT64_MAX);
    struct count wide = count;
    count_add(&count, &one);
    count_add_wide(&wide, 1);
    ck_assert(memcmp(&count, &top, sizeof top) == 0);
    ck_assert(memcmp(&wide, &top, sizeof top) == 0);
    ck_assert(!count_subtract(&one, &top));

    uint64_t value;
    ck_assert(!count_to_uint64(&top, &value));
    count = count_of(UINT64_MAX);
    ck_assert(count_to_uint64(&count, &value) && value == UINT64_MAX);

    char digits[COUNT_DIGITS + 1];
    memset(&count, 0xff, sizeof count);
    count_format(&count, digits);
    ck_assert_uint_eq(strlen(digits), 636);
}
END_TEST

START_TEST(every_map_of_the_largest_pattern_fits)
{
    struct count maps = choices(MAX_VERTICES, MAX_PATTERN_VERTICES);
    for (int i = 1; i <= MAX_PATTERN_VERTICES; i++)
        count_multiply(&maps, i);
    count_multiply(&maps, UINT64_MAX);
    count_add_wide(&maps, UINT64_MAX - 1);
    ck_assert_uint_eq(count_divide(&maps, UINT64_MAX), UINT64_MAX - 1);
    for (uint32_t i = 0; i < MAX_PATTERN_VERTICES; i++)
        ck_assert_uint_eq(count_divide(&maps, MAX_VERTICES - i), 0);
    assert_count(&maps, "1");
}
END_TEST

START_TEST(the_cap_absorbs_all_but_a_zero_factor)
{
    uint128_t word = (uint128_t)1 << 64;
    ck_assert(capped_sum(TOO_MANY - 2, 1) == TOO_MANY - 1);
    ck_assert(capped_sum(TOO_MANY - 1, TOO_MANY - 1) == TOO_MANY);
    ck_assert(capped_sum(TOO_MANY, TOO_MANY) == TOO_MANY);
    ck_assert(capped_product(TOO_MANY - 1, 1) == TOO_MANY - 1);
    ck_assert(capped_product(word, word / 2 - 1) == TOO_MANY - word);
    ck_assert(capped_product(word, word) == TOO_MANY);
    ck_assert(capped_product(1, TOO_MANY) == TOO_MANY);
    ck_assert(capped_product(TOO_MANY, 0) == 0 && capped_product(0, TOO_MANY) == 0);
}
END_TEST

START_TEST(capped_choices_are_exact_up_to_the_cap)
{
    for (uint64_t items = 0; items <= MAX_VERTICES; items += 1 + items / 16)
        for (uint32_t chosen = 0; chosen <= MAX_PATTERN_VERTICES; chosen++)
            if (capped_choices(items, chosen) != capped(choices(items, chosen)))
                ck_abort_msg("%u choose %u", (uint32_t)items, chosen);
    ck_assert(capped_choices(MAX_VERTICES, 4) == capped(choices(MAX_VERTICES, 4)));
}
END_TEST

static uint64_t count_disjoint_subsets(const uint32_t chosen[2], uint64_t first, uint64_t second)
{
    uint64_t ways = 0;
    for (uint64_t one = 0; one <= first; one++)
        if (mask_within(one, first) && mask_size(one) == (int)chosen[0])
            for (uint64_t other = 0; other <= second; other++)
                ways += mask_within(other, second & ~one) && mask_size(other) == (int)chosen[1];
    return ways;
}

START_TEST(a_tail_counts_disjoint_subsets)
{
    uint64_t random = 1;
    for (int round = 0; round < 1000; round++) {
        uint32_t chosen[2] = {1 + random_below(&random, 3), random_below(&random, 4)};
        uint64_t first = random_below(&random, 256);
        uint64_t second = chosen[1] ? random_below(&random, 256) : 0;
        ck_assert(
            tail_ways(chosen, mask_size(first), mask_size(second), mask_size(first & second)) ==
            count_disjoint_subsets(chosen, first, second));
    }
}
END_TEST

START_TEST(a_tail_of_the_largest_sets_is_exact_or_capped)
{
    const uint32_t all = MAX_VERTICES;
    struct count ways = choices(all, 4);
    count_multiply(&ways, 6);
    ck_assert(tail_ways((uint32_t[]){2, 2}, all, all, all) == capped(ways));
    ck_assert(tail_ways((uint32_t[]){1, 1}, all, all, all) == (uint64_t)all * (all - 1));
    ck_assert(tail_ways((uint32_t[]){32, 32}, all, all, all / 2) == TOO_MANY);
    ck_assert(tail_ways((uint32_t[]){32, 32}, all, 31, 31) == 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, counts_are_written_in_decimal);
    tcase_add_test(tests, carries_and_borrows_cross_every_word);
    tcase_add_test(tests, every_map_of_the_largest_pattern_fits);
    tcase_add_test(tests, the_cap_absorbs_all_but_a_zero_factor);
    tcase_add_test(tests, capped_choices_are_exact_up_to_the_cap);
    tcase_add_test(tests, a_tail_counts_disjoint_subsets);
    tcase_add_test(tests, a_tail_of_the_largest_sets_is_exact_or_capped);
}
