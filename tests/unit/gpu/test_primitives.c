/* Scans and selections that take more than one call of CUB. */
#include "tests/unit/gpu/sequences.h"
#include "tests/unit/gpu/stream_rig.h"

#include <stdio.h>

static void check(struct rig *rig, enum primitive primitive, uint64_t count, uint64_t period)
{
    struct error err;
    struct verdict verdict;
    ck_assert_msg(run_primitive(rig->stream, primitive, count, period, &verdict, &err), "%s",
                  err.message);
    ck_assert_uint_eq(verdict.results,
                      primitive == EXCLUSIVE_SUM ? count : (count + period - 1) / period);
    ck_assert_uint_eq(verdict.wrong_results, 0);
}

/* Runs of equal items end before, at and after the end of a piece, and one spans several. */
START_TEST(pieces_join_up)
{
    static const uint64_t periods[] = {1, 2, 3, 11};
    struct rig rig;
    rig_open_tuned(&rig, 0, _i < PRIMITIVES ? "cub_items=2" : "cub_items=4");
    for (uint64_t count = 0; count < 15; count++)
        for (size_t i = 0; i < sizeof periods / sizeof *periods; i++)
            check(&rig, _i % PRIMITIVES, count, periods[i]);
    rig_close(&rig);
}
END_TEST

START_TEST(more_items_than_an_int_counts)
{
    const uint64_t count = (UINT64_C(1) << 31) + 12345;
    struct rig rig;
    rig_open_tuned(&rig, 0, "");
    if (rig.ops->memory(rig.engine).budget < 17 * count)
        puts("SKIPPED: 2^31 items, which need a card with 40 GB free");
    else
        for (enum primitive primitive = 0; primitive < PRIMITIVES; primitive++)
            for (uint64_t period = 1; period <= 3; period += 2)
                check(&rig, primitive, count, period);
    rig_close(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, pieces_join_up, 0, 2 * PRIMITIVES);
    tcase_add_test(tests, more_items_than_an_int_counts);
}
