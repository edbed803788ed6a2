#include "runtime/utf8.h"
#include "tests/unit/suite.h"

#include <string.h>

/* Writes `code` in `size` bytes, whether or not that is its proper form. */
static void encode(uint32_t code, size_t size, char *bytes)
{
    static const unsigned char leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
    for (size_t i = size - 1; i > 0; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3f));
    bytes[0] = (char)(leads[size] | code);
}

START_TEST(only_the_shortest_form_of_a_scalar_value_is_a_character)
{
    static const uint32_t ends[] = {0, 1 << 7, 1 << 11, 1 << 16, 1 << 21};
    size_t size = (size_t)_i;
    for (uint32_t code = 0; code < ends[size]; code++) {
        char bytes[4];
        encode(code, size, bytes);
        bool proper = code >= ends[size - 1] && code <= 0x10ffff && code >> 11 != 0xd800 >> 11;
        if (utf8_character_length(bytes, size) != (proper ? size : 0) ||
            utf8_character_length(bytes, size - 1) != 0)
            ck_abort_msg("U+%04X in %zu bytes", code, size);
    }
}
END_TEST

START_TEST(a_text_is_valid_only_if_all_of_it_is)
{
    static const char *const broken[] = {"a\x80",     "\xc3(", "\xe2\x82z",
                                         "é\xe2\x82", "\xff",  "\xf8\x88\x80\x80\x80"};
    ck_assert(utf8_valid("", 0));
    ck_assert(utf8_valid("aé€😀", strlen("aé€😀")));
    for (size_t i = 0; i < sizeof broken / sizeof *broken; i++)
        ck_assert_msg(!utf8_valid(broken[i], strlen(broken[i])), "accepted case %zu", i);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, only_the_shortest_form_of_a_scalar_value_is_a_character, 1, 5);
    tcase_add_test(tests, a_text_is_valid_only_if_all_of_it_is);
}
