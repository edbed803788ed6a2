#include "server/base/counters.h"
#include "server/base/settings.h"
#include "tests/unit/suite.h"

START_TEST(a_job_is_in_the_first_bucket_that_holds_it)
{
    struct counters counters = {0};
    counters_add_job(&counters, METHOD_GRAPH_LOAD, ERR_NONE, 0);
    counters_add_job(&counters, METHOD_GRAPH_LOAD, ERR_NONE, duration_bounds[1]);
    counters_add_job(&counters, METHOD_GRAPH_LOAD, ERR_STORAGE, 1e6);
    const struct method_counters *loads = &counters.jobs[METHOD_GRAPH_LOAD];
    for (size_t i = 0; i <= DURATION_BOUNDS; i++)
        ck_assert_uint_eq(loads->buckets[i], i <= 1 || i == DURATION_BOUNDS);
    ck_assert_uint_eq(loads->outcomes[ERR_NONE], 2);
    ck_assert_uint_eq(loads->outcomes[ERR_STORAGE], 1);
    ck_assert_double_eq(loads->seconds, duration_bounds[1] + 1e6);
}
END_TEST

START_TEST(each_limit_is_a_setting_and_is_counted_by_itself)
{
    enum limit limit = _i;
    ck_assert_ptr_nonnull(setting_find(limit_settings[limit]));
    struct counters counters = {0};
    struct error err;
    error_set(&err, ERR_BUSY, "no");
    counters_add_refusal(&counters, &err);
    limit_blame(&err, limit);
    counters_add_refusal(&counters, &err);
    for (size_t other = 0; other < LIMIT_COUNT; other++)
        ck_assert_uint_eq(counters.refusals[other], other == limit);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_job_is_in_the_first_bucket_that_holds_it);
    tcase_add_loop_test(tests, each_limit_is_a_setting_and_is_counted_by_itself, 0, LIMIT_COUNT);
}
