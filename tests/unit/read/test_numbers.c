/* Arrays of numbers: text, .npy, and changes of type. */
#include "io/read/values.h"
#include "tests/unit/read/load.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool read_array(struct load *load, const struct descriptor *input, void *result)
{
    struct number_array *array = result;
    bool ok = read_numbers(input, (struct number_options){NULL}, &load->budget, &load->control,
                           array, &load->err);
    ck_assert(ok || (!array->items && budget_used(&load->budget) == 0));
    return ok;
}

static bool read_text(struct load *load, const char *text, struct number_array *array)
{
    return deliver(load, text, strlen(text), read_array, array);
}

static void expect_numbers(struct number_array *array, enum number_type type, const char *expected)
{
    ck_assert_int_eq(array->type, type);
    struct text text = {0};
    text_add(&text, "", 0);
    for (uint32_t i = 0; i < array->count; i++) {
        text_add(&text, " ", i > 0);
        if (type == NUMBER_INT64)
            text_print(&text, "%" PRId64, ((int64_t *)array->items)[i]);
        else if (type == NUMBER_UINT64)
            text_print(&text, "%" PRIu64, ((uint64_t *)array->items)[i]);
        else
            text_print(&text, "%g", ((double *)array->items)[i]);
    }
    ck_assert_str_eq(text.bytes, expected);
    free(text.bytes);
    numbers_free(array);
}

static const struct {
    const char *text;
    enum number_type type;
    const char *numbers;
} readable[] = {
    {"7", NUMBER_INT64, "7"},
    {"\xef\xbb\xbfkey\r\n3\r\n\r\n# note\r\n-1 # low\r\n+007", NUMBER_INT64, "3 -1 7"},
    {"Report for 2024\n\"\"\nkey\n1,\n2,\n", NUMBER_INT64, "1 2"},
    {"1, 2,3\n", NUMBER_INT64, "1 2 3"},
    {" 1  2\t3\n", NUMBER_INT64, "1 2 3"},
    {"-9223372036854775808 9223372036854775807", NUMBER_INT64,
     "-9223372036854775808 9223372036854775807"},
    {"1 18446744073709551615", NUMBER_UINT64, "1 18446744073709551615"},
    {"1 18446744073709551616", NUMBER_FLOAT64, "1 1.84467e+19"},
    {"-1 9223372036854775808", NUMBER_FLOAT64, "-1 9.22337e+18"},
    {"NaN\n-inf\n2\n1e-3\n", NUMBER_FLOAT64, "nan -inf 2 0.001"},
    {"-inf\n1\n", NUMBER_FLOAT64, "-inf 1"},
    {"key\n+Infinity\n-inf\n1\n", NUMBER_FLOAT64, "inf -inf 1"},
    {"Week 12\n1\n", NUMBER_INT64, "1"},
    {"Report\nWeek 12\n长度\n1\n", NUMBER_INT64, "1"},
    {"0 -0", NUMBER_FLOAT64, "0 -0"},
    {"1,5;2;0,25\n", NUMBER_FLOAT64, "1.5 2 0.25"},
};

START_TEST(reads_text)
{
    struct load load = {.delivery = _i % 2};
    struct number_array array;
    ck_assert_msg(read_text(&load, readable[_i].text, &array), "%s", load.err.message);
    expect_numbers(&array, readable[_i].type, readable[_i].numbers);
    load_free(&load);
}
END_TEST

static const struct bad_text refused[] = {
    {"", 0, "empty"},
    {"ash\nelm\n", 1, "does not start with a number"},
    {"1,2\n3,4\n", 1, "ambiguous"},
    {"1\n2,5\n", 2, "ambiguous"},
    {"key,note\n1,fine\n", 2, "column of numbers alone"},
    {"1x\n2\n", 1, "'1x' is not a number"},
    {"NA\n2\n", 1, "'NA' is not a number"},
    {"<NA>\n2\n", 1, "is not a number"},
    {"-∞\n2\n", 1, "is not a number"},
    {"key\n３０\n2\n", 2, "is not a number"},
    {"key\nabout 30\n2\n", 2, "could be a title"},
    {"1\n#N/A\n2\n", 2, "spreadsheet"},
    {"key\n\"\"\n2\n", 2, "missing"},
    {"1,,2\n", 1, "missing"},
    {"1\n9007199254740993\n0.5\n", 2, "would be rounded"},
    {"18446744073709551617\n", 1, "would be rounded"},
    {"1,234;5\n", 1, "decimals or thousands"},
};

START_TEST(names_the_cause_in_text)
{
    struct load load = {0};
    struct number_array array;
    expect_refusal(&load, read_text(&load, refused[_i].text, &array), refused[_i].line,
                   refused[_i].words);
}
END_TEST

START_TEST(long_rows_and_columns_agree_with_strtod)
{
    enum { NUMBERS = 120000 };
    struct text text = {0};
    for (uint64_t i = 0, seed = 3; i < NUMBERS; i++)
        text_print(&text, "%.*f%c", (int)(i % 14), (double)(int32_t)random_next(&seed) / 977,
                   _i ? ',' : '\n');
    struct load load = {.delivery = _i};
    struct number_array array;
    ck_assert_msg(read_text(&load, text.bytes, &array), "%s", load.err.message);
    ck_assert_uint_eq(array.count, NUMBERS);
    char *at = text.bytes;
    for (uint32_t i = 0; i < NUMBERS; i++, at++)
        if (((double *)array.items)[i] != strtod(at, &at))
            ck_abort_msg("number %u differs", i);
    numbers_free(&array);
    free(text.bytes);
}
END_TEST

static struct text npy_start(int version, const char *type, const char *shape)
{
    char dictionary[128];
    uint8_t length[4] = {(uint8_t)snprintf(
        dictionary, sizeof dictionary, "{'descr': '%s', 'fortran_order': False, 'shape': %s, }  \n",
        type, shape)};
    struct text text = {0};
    text_add(&text, "\x93NUMPY", 6);
    text_add(&text, (uint8_t[]){version, 0}, 2);
    text_add(&text, length, version == 1 ? 2 : 4);
    text_add(&text, dictionary, length[0]);
    return text;
}

static const struct {
    const char *name;
    enum number_type type;
    uint32_t count;
} npy_types[] = {
    {"|i1", NUMBER_INT32, 2200000}, {"|u1", NUMBER_UINT32, 300},  {"<i2", NUMBER_INT32, 70000},
    {">i2", NUMBER_INT32, 300},     {">u2", NUMBER_UINT32, 300},  {"<i4", NUMBER_INT32, 1100000},
    {">u4", NUMBER_UINT32, 70000},  {">i8", NUMBER_INT64, 300},   {"<u8", NUMBER_UINT64, 0},
    {"<f4", NUMBER_FLOAT32, 1},     {">f8", NUMBER_FLOAT64, 300}, {"<f16", NUMBER_FLOAT64, 9000},
};

static int npy_value(char kind, uint32_t index)
{
    return (int)(index % 251) - (kind == 'u' ? 0 : 125);
}

/* For a little-endian host. */
static void add_item(struct text *text, const char *type, size_t size, int value)
{
    union {
        int64_t integer;
        float single;
        double real;
        long double extended;
        char bytes[sizeof(long double)];
    } item = {.bytes = {0}};
    if (type[1] != 'f')
        item.integer = value;
    else if (size == sizeof(float))
        item.single = (float)value;
    else if (size == sizeof(double))
        item.real = value;
    else
        item.extended = value;
    for (size_t i = 0; i < size; i++)
        text_add(text, &item.bytes[type[0] == '>' ? size - 1 - i : i], 1);
}

START_TEST(reads_every_npy_type)
{
    const char *type = npy_types[_i / 2].name;
    uint32_t count = npy_types[_i / 2].count;
    char shape[32];
    snprintf(shape, sizeof shape,
             _i % 5 == 0   ? "(%u, 1)"
             : _i % 5 == 1 ? "(1L, %uL)"
                           : "(%u,)",
             count);
    struct text text = npy_start(1 + _i % 3, type, shape);
    size_t size = strtoul(type + 2, NULL, 10);
    for (uint32_t i = 0; i < count; i++)
        add_item(&text, type, size, npy_value(type[1], i));

    struct load load = {.delivery = _i % 2};
    struct number_array array;
    ck_assert_msg(deliver(&load, text.bytes, text.length, read_array, &array), "%s",
                  load.err.message);
    ck_assert(array.type == npy_types[_i / 2].type && array.count == count);
    ck_assert(numbers_convert(&array, NUMBER_INT64, "keys", &load.err));
    for (uint32_t i = 0; i < count; i++)
        if (((int64_t *)array.items)[i] != npy_value(type[1], i))
            ck_abort_msg("item %u differs", i);
    numbers_free(&array);
    ck_assert(!deliver(&load, text.bytes, text.length - 1, read_array, &array));
    free(text.bytes);
}
END_TEST

static const struct {
    int version;
    const char *type, *shape, *words;
} bad_npy[] = {
    {1, "<f8", "(2000000000,)", "declares 2000000000 numbers, but the file has 10000"},
    {1, "<f8", "(99999999999999999999,)", "declares 99999999999999999999"},
    {1, "<f8", "(9999,)", "goes on"},
    {1, "<f8", "(100, 100)", "(100, 100)"},
    {1, "<f8", "()", "one dimension"},
    {1, "<f8", "(-1,)", "damaged"},
    {1, "<f2", "(4,)", "'<f2'"},
    {1, "|O", "(4,)", "'|O'"},
    {4, "<f8", "(4,)", "version 4"},
};

START_TEST(refuses_npy_in_little_memory)
{
    static const double items[10000];
    struct text text =
        npy_start(bad_npy[_i / 2].version, bad_npy[_i / 2].type, bad_npy[_i / 2].shape);
    text_add(&text, items, sizeof items);
    struct load load = {.delivery = _i % 2, .budget.limit = 1 << 20};
    struct number_array array;
    ck_assert(!deliver(&load, text.bytes, text.length, read_array, &array));
    ck_assert_msg(strstr(load.err.message, bad_npy[_i / 2].words), "%s", load.err.message);
    free(text.bytes);
}
END_TEST

static const struct {
    const char *text;
    enum number_type type;
    const char *words; /* NULL if it converts. */
} conversions[] = {
    {"0.1 nan -inf", NUMBER_FLOAT32, NULL},
    {"-0 2147483647.0", NUMBER_INT32, NULL},
    {"1 2.5 3.5", NUMBER_INT64, "keys[1] is 2.5"},
    {"nan", NUMBER_INT32, "keys[0] is nan"},
    {"0 -1", NUMBER_UINT64, "keys[1] is -1"},
    {"2147483648", NUMBER_INT32, "keys[0] is 2147483648"},
    {"9223372036854775808.0", NUMBER_INT64, "keys[0]"},
    {"16777217", NUMBER_FLOAT32, "keys[0] is 16777217"},
    {"9007199254740993", NUMBER_FLOAT64, "keys[0] is 9007199254740993"},
    {"1e300", NUMBER_FLOAT32, "keys[0] is 1e+300"},
};

START_TEST(converts_only_what_keeps_its_value)
{
    struct load load = {0};
    struct number_array array;
    ck_assert(read_text(&load, conversions[_i].text, &array));
    bool ok = numbers_convert(&array, conversions[_i].type, "keys", &load.err);
    if (conversions[_i].words)
        expect_refusal(&load, ok, 0, conversions[_i].words);
    else
        ck_assert(ok && array.type == conversions[_i].type);
    numbers_free(&array);
    load_free(&load);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reads_text, 0, COUNT(readable));
    tcase_add_loop_test(tests, names_the_cause_in_text, 0, COUNT(refused));
    tcase_add_loop_test(tests, long_rows_and_columns_agree_with_strtod, 0, 2);
    tcase_add_loop_test(tests, reads_every_npy_type, 0, 2 * COUNT(npy_types));
    tcase_add_loop_test(tests, refuses_npy_in_little_memory, 0, 2 * COUNT(bad_npy));
    tcase_add_loop_test(tests, converts_only_what_keeps_its_value, 0, COUNT(conversions));
}
