#include "server/settings.h"
#include "server/tally.h"
#include "tests/unit/suite.h"

START_TEST(a_job_is_in_the_first_bucket_that_holds_it)
{
    struct tally tally = {0};
    tally_job(&tally, METHOD_GRAPH_LOAD, ERR_NONE, 0);
    tally_job(&tally, METHOD_GRAPH_LOAD, ERR_NONE, tally_bound_seconds[1]);
    tally_job(&tally, METHOD_GRAPH_LOAD, ERR_STORAGE, 1e6);
    const struct method_tally *sorts = &tally.jobs[METHOD_GRAPH_LOAD];
    for (size_t i = 0; i <= TALLY_BOUNDS; i++)
        ck_assert_uint_eq(sorts->buckets[i], i <= 1 || i == TALLY_BOUNDS);
    ck_assert_uint_eq(sorts->outcomes[ERR_NONE], 2);
    ck_assert_uint_eq(sorts->outcomes[ERR_STORAGE], 1);
    ck_assert_double_eq(sorts->seconds, tally_bound_seconds[1] + 1e6);
}
END_TEST

START_TEST(each_limit_is_a_setting_and_is_counted_by_itself)
{
    enum limit limit = _i;
    ck_assert_ptr_nonnull(setting_find(limit_settings[limit]));
    struct tally tally = {0};
    struct error err;
    error_set(&err, ERR_BUSY, "no");
    tally_refusal(&tally, &err);
    limit_blame(&err, limit);
    tally_refusal(&tally, &err);
    for (size_t other = 0; other < LIMIT_COUNT; other++)
        ck_assert_uint_eq(tally.refusals[other], other == limit);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_job_is_in_the_first_bucket_that_holds_it);
    tcase_add_loop_test(tests, each_limit_is_a_setting_and_is_counted_by_itself, 0, LIMIT_COUNT);
}
