/* The sorts and the scan, at key widths and sizes that small graphs never reach. */
#include "cpu/runtime/arithmetic.h"
#include "cpu/sort/list.h"
#include "cpu/sort/offsets.h"
#include "cpu/sort/records.h"
#include "tests/unit/cpu/fixture.h"

#include <stdlib.h>
#include <string.h>

enum { MOST = 3000 };
static const uint32_t counts[] = {0, 1, 2, 16, 17, 64, 500, MOST};
enum { COUNTS = sizeof counts / sizeof *counts };

static int by_id(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

START_TEST(lists_sort_as_qsort_does)
{
    uint64_t state = 1;
    for (uint32_t bits = 0; bits < 32; bits++) {
        uint32_t ids[MOST], spare[MOST], expected[MOST], largest = (1U << bits) - 1;
        for (uint32_t i = 0; i < counts[_i]; i++)
            expected[i] = ids[i] = random_next(&state) & largest;
        qsort(expected, counts[_i], sizeof *expected, by_id);
        list_sort(ids, counts[_i], largest, spare);
        ck_assert_int_eq(memcmp(ids, expected, counts[_i] * sizeof *ids), 0);
    }
}
END_TEST

static bool precedes(struct record a, struct record b)
{
    return a.key < b.key || (a.key == b.key && a.value < b.value);
}

START_TEST(records_sort_stably_within_their_bound)
{
    static const uint64_t largest_keys[] = {0, 1, 0xff, 0xfff, 0x1ffffffff, UINT64_MAX};
    struct fixture fixture;
    fixture_open(&fixture, crowded_tuning(), 0);
    uint64_t state = 2, keys[MOST];
    for (size_t k = 0; k < sizeof largest_keys / sizeof *largest_keys; k++) {
        struct arrays arrays = {0};
        struct records records = records_add(&fixture.call, &arrays, counts[_i]);
        for (uint32_t i = 0; i < records.count; i++) {
            keys[i] = random_next(&state) & largest_keys[k];
            records.items[i] = (struct record){keys[i], i};
        }
        ck_assert(records_sort(&fixture.call, &records, largest_keys[k]));
        for (uint32_t i = 0; i < records.count; i++)
            if (records.items[i].key != keys[records.items[i].value] ||
                (i && !precedes(records.items[i - 1], records.items[i])))
                ck_abort_msg("record %u is out of place", i);
        arrays_free(&fixture.call, &arrays);
    }
    ck_assert_uint_le(fixture.engine->ops->memory(fixture.engine).peak,
                      records_bytes(fixture.call.tuning, counts[_i]));
    fixture_close(&fixture);
}
END_TEST

START_TEST(offsets_pass_32_bits)
{
    struct cpu_tuning tuning = crowded_tuning();
    tuning.grain = 1; /* The largest count then has more shares than a scan has parts. */
    struct fixture fixture;
    fixture_open(&fixture, tuning, 0);
    uint64_t state = 3, offsets[MOST + 1], expected[MOST + 1] = {0}, expected_longest = 0;
    uint32_t lists = counts[_i], longest;
    for (uint32_t i = 0; i < lists; i++) {
        offsets[i] = random_below(&state, 2) * random_below(&state, MAX_VERTICES);
        expected[i + 1] = expected[i] + offsets[i];
        expected_longest = larger(expected_longest, offsets[i]);
    }
    ck_assert(offsets_from_lengths(&fixture.call, offsets, lists, &longest));
    ck_assert_int_eq(memcmp(offsets, expected, (lists + 1) * sizeof *offsets), 0);
    ck_assert_uint_eq(longest, expected_longest);
    for (uint32_t i = 0; i < lists; i++)
        if (offsets[i] < offsets[i + 1]) {
            ck_assert_uint_eq(list_holding(offsets, lists, offsets[i]), i);
            ck_assert_uint_eq(list_holding(offsets, lists, offsets[i + 1] - 1), i);
        }
    fixture_close(&fixture);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, lists_sort_as_qsort_does, 0, COUNTS);
    tcase_add_loop_test(tests, records_sort_stably_within_their_bound, 0, COUNTS);
    tcase_add_loop_test(tests, offsets_pass_32_bits, 0, COUNTS);
}
