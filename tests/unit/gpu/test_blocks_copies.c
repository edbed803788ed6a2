#include "tests/unit/gpu/copier.h"
#include "tests/unit/gpu/stream_rig.h"

#include <stdlib.h>

static struct rig rig;
static struct error err;

static void open_stream(void)
{
    rig_open_tuned(&rig, 128 << 20, NULL);
}

static void close_stream(void)
{
    rig_close(&rig);
}

static uint32_t word_at(uint64_t index)
{
    return (uint32_t)(index * 2654435761U);
}

static uint32_t *new_words(uint64_t count)
{
    uint32_t *words = calloc(count ? count : 1, sizeof *words);
    for (uint64_t i = 0; i < count; i++)
        words[i] = word_at(i);
    return words;
}

static void check_one_added(const uint32_t *words, uint64_t count)
{
    uint64_t right = 0;
    while (right < count && words[right] == word_at(right) + 1)
        right++;
    ck_assert_uint_eq(right, count);
}

enum { RANGES = 6 };

/* The last is enough for several threads, and for each to use its buffers more than once. */
static const uint64_t lengths[][RANGES] = {
    {0}, {1}, {0, 0, 1024, 0, 3}, {5000, 1, 0, 1023, 1025, 20000}, {3, 14000000, 0, 7, 1000001},
};

START_TEST(staged_copies_carry_every_range)
{
    uint64_t count = 0;
    for (int i = 0; i < RANGES; i++)
        count += lengths[_i][i];
    uint32_t *from = new_words(count);
    for (int again = 0; again < 2; again++) { /* The second time with the buffers of the first. */
        uint32_t *to = new_words(count);
        ck_assert_msg(add_one_staged(rig.stream, from, to, lengths[_i], RANGES, &err), "%s",
                      err.message);
        check_one_added(to, count);
        free(to);
    }
    free(from);
}
END_TEST

START_TEST(pinned_memory_has_room_for_what_was_asked)
{
    static const uint64_t counts[] = {1, 1024, 1025, 700000};
    const uint64_t count = counts[_i];
    struct budget budget = {.limit = UINT64_MAX};
    uint32_t *words = new_words(count);
    ck_assert_msg(add_one_pinned(rig.stream, words, count, &budget, &err), "%s", err.message);
    check_one_added(words, count);
    ck_assert_uint_eq(budget_used(&budget), 0);
    free(words);
}
END_TEST

START_TEST(pinned_memory_is_counted)
{
    const uint64_t count = 30001;
    struct budget budget = {.limit = count * sizeof(uint32_t) - 1};
    uint32_t *words = new_words(count);
    ck_assert(!add_one_pinned(rig.stream, words, count, &budget, &err));
    ck_assert_uint_eq(budget_used(&budget), 0);
    free(words);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_stream, close_stream);
    tcase_add_loop_test(tests, staged_copies_carry_every_range, 0,
                        sizeof lengths / sizeof *lengths);
    tcase_add_loop_test(tests, pinned_memory_has_room_for_what_was_asked, 0, 4);
    tcase_add_test(tests, pinned_memory_is_counted);
}
