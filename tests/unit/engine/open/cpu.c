#include "tests/unit/engine/open/open.h"

#include "cpu/cpu.h"
#include "cpu/tuning.h"
#include "tests/unit/suite.h"

/* Variant 0 is the engine as shipped. These send small graphs down the other paths. They have no
 * patience, so a search with memory to spare follows a second plan. */
static const struct cpu_tuning tunings[] = {
    /* Parallel loops everywhere, units that cut lists in two, and rows of bits for most. Updates
     * stay on the heap. */
    {.threads = 3,
     .vectors = VECTORS_AVX2,
     .slice_ms = 1,
     .grain = 200,
     .unit_edges = 37,
     .hub_row_factor = 64,
     .window_ids = 100,
     .heap_percent = 1000000,
     .list_price_percent = 100},
    /* Slices of one unit, rows of bits for few, and candidates a handful at a time. Small graphs
     * go on the heap for a few updates, and then fold. */
    {.threads = 1,
     .vectors = VECTORS_NONE,
     .grain = 50,
     .unit_edges = 100,
     .hub_row_factor = 1,
     .window_ids = 3,
     .heap_percent = 300,
     .list_price_percent = 300000},
};

bool test_engine_is_slow(void)
{
    return false;
}

int test_engine_variants(void)
{
    return 1 + sizeof tunings / sizeof *tunings;
}

struct engine *open_test_engine(int variant, uint64_t budget)
{
    struct error err;
    struct engine *engine = variant ? cpu_engine_open_tuned(budget, &tunings[variant - 1], &err)
                                    : cpu_engine_open(budget, &err);
    ck_assert_msg(engine, "%s", err.message);
    return engine;
}
