#include "server/base/settings.h"
#include "tests/unit/suite.h"

static const struct {
    const char *text;
    uint64_t bytes;
} sizes[] = {
    {"1", 1},
    {"4096", 4096},
    {"100B", 100},
    {"010", 10},
    {"2k", 2048},
    {"512M", UINT64_C(512) << 20},
    {"512 MB", UINT64_C(512) << 20},
    {"1.5GiB", UINT64_C(3) << 29},
    {".5g", UINT64_C(1) << 29},
    {"80Gi", UINT64_C(80) << 30},
    {"3T", UINT64_C(3) << 40},
};

static const char *const not_sizes[] = {
    "",    "0",   "0G",   "0.5", "-1",   "+1",    " 1",   "G",   ".",        "1e9",
    "inf", "nan", "0x10", "1X",  "1GiX", "1.2.3", "1G2M", "1iB", "4194304T", "99999999999999999999",
};

START_TEST(sizes_are_in_powers_of_1024)
{
    uint64_t bytes = 0;
    ck_assert_msg(settings_parse_size(sizes[_i].text, &bytes), "refused '%s'", sizes[_i].text);
    ck_assert_uint_eq(bytes, sizes[_i].bytes);
}
END_TEST

START_TEST(anything_else_is_refused)
{
    uint64_t bytes = 7;
    ck_assert_msg(!settings_parse_size(not_sizes[_i], &bytes), "accepted '%s'", not_sizes[_i]);
    ck_assert_uint_eq(bytes, 7);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, sizes_are_in_powers_of_1024, 0, sizeof sizes / sizeof *sizes);
    tcase_add_loop_test(tests, anything_else_is_refused, 0, sizeof not_sizes / sizeof *not_sizes);
}
