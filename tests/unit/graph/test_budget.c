#include "runtime/budget.h"
#include "runtime/parallel.h"
#include "tests/unit/suite.h"

START_TEST(a_refusal_takes_nothing_and_says_what_is_left)
{
    struct budget budget = {.limit = 100};
    struct error err;
    ck_assert(budget_take(&budget, 60, "this", &err));
    ck_assert(!budget_take(&budget, 41, "this", &err));
    ck_assert(err.kind == ERR_OUT_OF_MEMORY && err.needed == 41 && err.available == 40);
    ck_assert(budget_take(&budget, 40, "this", &err));
    ck_assert(budget_take(&budget, 0, "this", &err));
    budget_give(&budget, 60);
    ck_assert_uint_eq(budget_used(&budget), 40);
}
END_TEST

START_TEST(a_huge_request_does_not_wrap_round)
{
    struct budget budget = {.limit = 100, .used = 10};
    struct error err;
    ck_assert(!budget_take(&budget, UINT64_MAX - 5, "this", &err));
    ck_assert_uint_eq(budget_used(&budget), 10);
}
END_TEST

static _Atomic uint64_t granted;

static void take_until_refused(void *budget, uint32_t thread)
{
    (void)thread;
    for (struct error err; budget_take(budget, 2, "this", &err); granted++)
        budget_give(budget, 1);
}

START_TEST(threads_together_get_exactly_the_limit)
{
    enum { LIMIT = 200000 };
    struct budget budget = {.limit = LIMIT};
    parallel_run(4, take_until_refused, &budget);
    ck_assert_uint_eq(budget_used(&budget), granted);
    ck_assert(granted == LIMIT - 1);
}
END_TEST

START_TEST(each_part_leaves_room_for_the_next)
{
    struct budget whole = {.limit = 1600, .setting = "host-memory"};
    struct budget parts[] = {budget_part(&whole), budget_part(&whole), budget_part(&whole)};
    static const uint64_t shares[] = {1500, 50, 25};
    struct error err;
    for (size_t i = 0; i < 3; i++) {
        ck_assert(!budget_take(&parts[i], shares[i] + 1, "this", &err));
        ck_assert(err.available == shares[i] && err.setting == whole.setting);
        for (uint64_t taken = 0; taken < shares[i]; taken += 5)
            ck_assert(budget_take(&parts[i], 5, "this", &err));
        ck_assert_uint_eq(budget_left(&parts[i]), 0);
    }
    ck_assert_uint_eq(budget_used(&whole), 1575);
    budget_give(&parts[0], 1500);
    ck_assert_uint_eq(budget_left(&parts[1]), 1425);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_part_leaves_room_for_the_next);
    tcase_add_test(tests, a_refusal_takes_nothing_and_says_what_is_left);
    tcase_add_test(tests, a_huge_request_does_not_wrap_round);
    tcase_add_test(tests, threads_together_get_exactly_the_limit);
}
