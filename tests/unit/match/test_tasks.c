/* How a root's work is divided among tasks. */
#include "query/decompose/program.h"
#include "tests/unit/suite.h"

enum { MOST_PARTS = 12, HUBS = 7, VERTICES = 30 };

START_TEST(each_pair_under_a_root_is_taken_by_one_part)
{
    uint32_t parts = (uint32_t)_i, wrong = 0;
    for (uint32_t sharers = 1; sharers <= parts; sharers++) {
        struct segment segment = {0, parts, 3, 4, 1, parts, .hubs = HUBS, .sharers = sharers};
        for (uint32_t pair = 0; pair < VERTICES * VERTICES; pair++) {
            uint32_t fixed[] = {3, pair / VERTICES, pair % VERTICES}, at_first = 0, at_both = 0;
            for (uint32_t number = 0; number < parts; number++) {
                struct root_task task = root_task_at(&segment, 1, number);
                bool takes = task_takes(&task, 0, fixed, fixed[1]);
                at_first += takes;
                at_both += takes && task_takes(&task, 1, fixed, fixed[2]) &&
                           task_takes(&task, 2, fixed, pair);
            }
            wrong += at_both != 1 || at_first != (fixed[1] < HUBS ? sharers : 1);
        }
    }
    ck_assert_uint_eq(wrong, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_pair_under_a_root_is_taken_by_one_part, 1, MOST_PARTS + 1);
}
