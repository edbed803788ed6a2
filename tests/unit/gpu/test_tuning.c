#include "gpu/tuning.h"
#include "tests/unit/suite.h"

#include <string.h>

START_TEST(a_setting_changes_only_its_own_threshold)
{
    struct error err;
    struct tuning standard, changed;
    ck_assert(tuning_parse(&standard, NULL, &err));
    ck_assert(tuning_parse(&changed, "heavy_degree=7,tile_bytes=5000000000", &err));
    standard.heavy_degree = 7;
    standard.tile_bytes = 5000000000;
    ck_assert_mem_eq(&standard, &changed, sizeof standard);
}
END_TEST

static const struct {
    const char *text, *named;
} mistakes[] = {
    {"heavy=7", "'heavy'"},           {"heavy_degree", "'heavy_degree'"},
    {"heavy_degree=", "from 1"},      {"heavy_degree=7x", "from 1"},
    {"head_limit=65536", "to 65535"}, {"slice_us=1,bitmap_warps=0", "bitmap_warps"},
};

START_TEST(a_mistake_is_named)
{
    struct error err;
    struct tuning tuning;
    ck_assert(!tuning_parse(&tuning, mistakes[_i].text, &err));
    ck_assert_msg(strstr(err.message, mistakes[_i].named), "%s", err.message);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_setting_changes_only_its_own_threshold);
    tcase_add_loop_test(tests, a_mistake_is_named, 0, sizeof mistakes / sizeof *mistakes);
}
