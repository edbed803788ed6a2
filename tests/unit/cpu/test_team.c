/* What the parallel loops promise: each item once, slices without gaps, and prompt stops. */
#include "cpu/runtime/arrays.h"
#include "cpu/runtime/team.h"
#include "tests/unit/cpu/fixture.h"

enum { ITEMS = 1000 };

struct visits {
    uint32_t of_item[ITEMS];
    struct control *to_stop; /* By every share, unless NULL. */
};

static void visit(void *context, struct team_range range)
{
    struct visits *visits = context;
    for (uint64_t item = range.begin; item < range.end; item++)
        __atomic_fetch_add(&visits->of_item[item], 1, __ATOMIC_RELAXED);
    if (visits->to_stop)
        control_stop(visits->to_stop, ERR_TIMEOUT);
}

static void check_visited_up_to(const struct visits *visits, uint64_t end)
{
    for (uint32_t item = 0; item < ITEMS; item++)
        if (visits->of_item[item] != (item < end))
            ck_abort_msg("item %u was visited %u times", item, visits->of_item[item]);
}

START_TEST(uneven_lists_are_visited_once)
{
    struct fixture fixture;
    fixture_open(&fixture, crowded_tuning(), 0);
    uint64_t state = 1, offsets[ITEMS + 1] = {0};
    for (int i = 0; i < ITEMS; i++)
        offsets[i + 1] = offsets[i] + (i % 100 == 3 ? 5000 : random_below(&state, 3));
    struct visits visits = {0};
    ck_assert(team_for_lists(&fixture.call, offsets, ITEMS, visit, &visits));
    check_visited_up_to(&visits, ITEMS);
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_slice_without_time_still_advances)
{
    enum { END = 50 };
    struct cpu_tuning tuning = crowded_tuning();
    tuning.slice_ms = 0;
    struct fixture fixture;
    fixture_open(&fixture, tuning, 0);
    struct visits visits = {0};
    for (uint64_t next = 0; next < END;) {
        uint64_t before = next;
        ck_assert(team_slice(&fixture.call, &next, END, visit, &visits));
        ck_assert(before < next && next <= smaller(before + tuning.threads, END));
        check_visited_up_to(&visits, next);
    }
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_stop_ends_the_loop_and_fails_the_rest_of_the_call)
{
    struct fixture fixture;
    fixture_open(&fixture, crowded_tuning(), 0);
    struct visits visits = {.to_stop = &fixture.control};
    uint64_t next = 0;
    ck_assert(!team_slice(&fixture.call, &next, ITEMS, visit, &visits));
    ck_assert_uint_le(next, fixture.call.tuning->threads);

    struct arrays arrays = {0};
    ck_assert_ptr_null(arrays_add(&fixture.call, &arrays, 1, 1));
    ck_assert(!team_for(&fixture.call, ITEMS, visit, &visits));
    check_visited_up_to(&visits, next);
    ck_assert_int_eq(fixture.err.kind, ERR_TIMEOUT);
    fixture_close(&fixture);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, uneven_lists_are_visited_once);
    tcase_add_test(tests, a_slice_without_time_still_advances);
    tcase_add_test(tests, a_stop_ends_the_loop_and_fails_the_rest_of_the_call);
}
