#include "runtime/error.h"
#include "runtime/utf8.h"
#include "tests/unit/suite.h"

#include <string.h>

START_TEST(a_new_error_replaces_the_old_and_may_quote_it)
{
    struct error err;
    ck_assert(!error_on_line(&err, UINT64_C(5000000000), "no %s", "target"));
    ck_assert(err.kind == ERR_BAD_INPUT && err.line == UINT64_C(5000000000));
    ck_assert(!error_set(&err, ERR_STORAGE, "file: %s", err.message));
    ck_assert_str_eq(err.message, "file: line 5000000000: no target");
    ck_assert(err.kind == ERR_STORAGE && err.line == 0);
}
END_TEST

START_TEST(a_refusal_for_memory_gives_both_figures)
{
    struct error err;
    ck_assert(!error_over_budget(&err, "this job", UINT64_C(6) << 30, 1 << 20));
    ck_assert(err.kind == ERR_OUT_OF_MEMORY);
    ck_assert(err.needed == UINT64_C(6) << 30 && err.available == 1 << 20);
    ck_assert_ptr_nonnull(strstr(err.message, "this job needs 6442450944 bytes"));
    ck_assert_ptr_nonnull(strstr(err.message, "1048576"));
}
END_TEST

START_TEST(a_long_message_is_cut_between_characters)
{
    struct error err;
    char text[2 * sizeof err.message], *at = text;
    while (at + sizeof "😀" <= text + sizeof text)
        at = stpcpy(at, "😀");
    error_set(&err, ERR_BAD_INPUT, "%*s%s", _i, "", text);
    ck_assert(utf8_valid(err.message, strlen(err.message)));
    ck_assert_uint_ge(strlen(err.message), sizeof err.message - strlen("😀"));
}
END_TEST

START_TEST(every_kind_has_a_name_of_its_own)
{
    for (enum error_kind kind = ERR_NONE; kind <= ERR_STORAGE; kind++)
        for (enum error_kind other = ERR_NONE; other < kind; other++)
            ck_assert_str_ne(error_kind_name(kind), error_kind_name(other));
}
END_TEST

START_TEST(quoting_escapes_what_cannot_be_shown)
{
    ck_assert_str_eq(quote_string("").text, "''");
    ck_assert_str_eq(quote_string("café\t\n\033\xff").text, "'café\\t\\x0a\\x1b\\xff'");
    ck_assert_str_eq(quote("a\0bc", 3).text, "'a\\x00b'");
    ck_assert_str_eq(quote("é", 1).text, "'\\xc3'");
    ck_assert_str_eq(quote_string("\xc2\x80\xc2\x9f\xc2\xa0").text,
                     "'\\xc2\\x80\\xc2\\x9f\xc2\xa0'");
}
END_TEST

START_TEST(any_bytes_are_quoted_as_one_line_of_utf8)
{
    uint64_t random = 1;
    for (int round = 0; round < 2000; round++) {
        char bytes[2 * sizeof(struct quoted)];
        size_t length = random_below(&random, sizeof bytes);
        for (size_t i = 0; i < length; i++)
            bytes[i] = (char)(random_below(&random, 4) ? 'a' : random_next(&random));
        struct quoted quoted = quote(bytes, length);
        size_t size = strnlen(quoted.text, sizeof quoted.text);
        ck_assert(size < sizeof quoted.text && utf8_valid(quoted.text, size));
        ck_assert(!strpbrk(quoted.text, "\n\r\t\033\177"));
        ck_assert(length < sizeof quoted.text || strcmp(quoted.text + size - 4, "...'") == 0);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_new_error_replaces_the_old_and_may_quote_it);
    tcase_add_test(tests, a_refusal_for_memory_gives_both_figures);
    tcase_add_loop_test(tests, a_long_message_is_cut_between_characters, 0, 4);
    tcase_add_test(tests, every_kind_has_a_name_of_its_own);
    tcase_add_test(tests, quoting_escapes_what_cannot_be_shown);
    tcase_add_test(tests, any_bytes_are_quoted_as_one_line_of_utf8);
}
