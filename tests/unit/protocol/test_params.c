#include "protocol/params.h"
#include "tests/unit/suite.h"

#include <string.h>

/* Parameters are JSON with ` for the double quote. */
static json_t *parse(const char *text)
{
    char copy[256] = {0};
    for (size_t i = 0; text[i]; i++)
        copy[i] = text[i] == '`' ? '"' : text[i];
    json_t *value = json_loads(copy, JSON_ALLOW_NUL, NULL);
    ck_assert_msg(value, "not JSON: %s", copy);
    return value;
}

static const struct {
    const char *method, *params;
    const char *why; /* Part of the message, or NULL if the parameters are good. */
} cases[] = {
    {"server.info", "{}", NULL},
    {"server.info", "[]", NULL},
    {"graph.info", "[]", "'graph' is missing"},
    {"graph.info", "[`g`]", "by name"},
    {"graph.info", "{`graph`: `größe 7`, `fds`: null}", NULL},
    {"graph.info", "{}", "'graph' is missing"},
    {"graph.info", "{`graph`: null}", "'graph' is missing"},
    {"graph.info", "{`grph`: `g`}", "'grph'; did you mean 'graph'? graph.info takes graph, fds"},
    {"graph.info", "{`name`: `g`}", "unknown parameter 'name'; graph.info takes graph, fds"},
    {"triangles", "{`graph`: `g`, `per`: `Edge`}", "the string 'Edge'; did you mean 'edge'?"},
    {"graph.info", "{`graph`: `g`, `top`: null}", "unknown parameter 'top'"},
    {"graph.info", "{`\\u001b[2J`: 1}", "'\\x1b[2J'"},
    {"graph.info", "{`graph`: 7}", "without control characters; got 7"},
    {"graph.info", "{`graph`: ``}", "1 to 255 bytes"},
    {"graph.info", "{`graph`: `a\\nb`}", "'a\\x0ab'"},
    {"graph.info", "{`graph`: `a\\u009b`}", "'a\\x9b'"},
    {"triangles", "{`graph`: `g`, `top`: 1e6, `priority`: -100, `async`: false}", NULL},
    {"triangles", "{`graph`: `g`, `top`: 9223372036854775807}", NULL},
    {"triangles", "{`graph`: `g`, `top`: 9223372036854775808.0}", "'top' must be an integer"},
    {"triangles", "{`graph`: `g`, `top`: 1.5}", "got 1.5"},
    {"triangles", "{`graph`: `g`, `top`: `1`}", "got the string '1'"},
    {"triangles", "{`graph`: `g`, `priority`: 101}", "from -100 to 100; got 101"},
    {"triangles", "{`graph`: `g`, `async`: 1}", "'async' must be true or false"},
    {"triangles", "{`graph`: `g`, `per`: `face`}", "one of 'vertex', 'edge'"},
    {"triangles", "{`graph`: `g`, `output`: `/a`}", NULL},
    {"triangles", "{`graph`: `g`, `output`: `/a\\u0000b`}", "'output' must be a path"},
    {"triangles", "{`graph`: `g`, `output`: {`fd`: 1}, `fds`: 2}", NULL},
    {"triangles", "{`graph`: `g`, `output`: {`fd`: 1}, `fds`: 1}", "descriptor 1, but 'fds' is 1"},
    {"graph.load", "{`graph`: `g`, `edges`: [[1, 2], false]}", NULL},
    {"graph.load", "{`graph`: `g`, `edges`: {`fd`: 0}}", "'fds' is 0"},
    {"graph.load", "{`graph`: `g`, `edges`: {`fd`: 0}, `fds`: 17}", "'fds' must be"},
    {"graph.load", "{`graph`: `g`, `edges`: {`fd`: -1}, `fds`: 1}", "'edges' must be"},
    {"graph.load", "{`graph`: `g`, `edges`: {`fd`: 4294967296}, `fds`: 1}", "'edges' must be"},
    {"graph.load", "{`graph`: `g`, `edges`: {`fd`: 0, `x`: 1}, `fds`: 1}", "'edges' must be"},
    {"graph.load", "{`graph`: `g`, `path`: ``}", "not empty"},
    {"graph.load", "{`graph`: `g`, `path`: `p`, `columns`: [`from`, 3]}", NULL},
    {"graph.load", "{`graph`: `g`}", "exactly one of 'edges' and 'path'"},
    {"graph.load", "{`graph`: `g`, `edges`: [], `labels`: `A`}", "pairs of id and label"},
    {"graph.load", "{`graph`: `g`, `edges`: [], `labels`: {`fd`: 0}}", "'fds' is 0"},
    {"match", "{`graph`: `g`, `pattern`: null}", "exactly one of 'pattern' and 'pattern_graph'"},
    {"match", "{`graph`: `g`, `pattern`: `a`, `pattern_graph`: `p`}", "exactly one of"},
    {"match", "{`graph`: `g`, `pattern_graph`: {`fd`: 0}, `fds`: 1, `limit`: 0}", NULL},
    {"match", "{`graph`: `g`, `pattern_graph`: [[1, 2]]}", "a graph's name, or a descriptor"},
    {"match", "{`graph`: `g`, `pattern`: `fd`, `pin`: {`fd`: 7}}", NULL},
    {"match", "{`graph`: `g`, `pattern`: `a`, `pin`: [7]}", "an object of pattern vertices"},
    {"match", "{`graph`: `g`, `pattern`: `a`, `per`: `vertex`, `top`: 1}", NULL},
    {"graph.load", "{`graph`: `g`, `columns`: [0, -1]}", "got -1 as a column"},
    {"graph.load", "{`graph`: `g`, `columns`: [0, 1, 2, 3]}", "an array of length 4"},
    {"graph.load", "{`graph`: `g`, `columns`: [0, 1, null]}", "got null as a column"},
    {"graph.load", "{`graph`: `g`, `path`: `p`, `columns`: [0, 1, `km`]}", NULL},
    {"rank.pagerank", "{`graph`: `g`, `damping`: 0, `tolerance`: 1e300}", NULL},
    {"rank.pagerank", "{`graph`: `g`, `damping`: 1}", "at least 0 and below 1; got 1"},
    {"rank.pagerank", "{`graph`: `g`, `tolerance`: -1e-9}", "at least 0; got -1e-09"},
    {"rank.pagerank", "{`graph`: `g`, `damping`: `0.5`}", "got the string '0.5'"},
    {"rank.pagerank", "{`graph`: `g`, `start`: {`a`: 1}}", "pairs of id and weight"},
    {"rank.list", "{}", "exactly one of 'successors' and 'graph'"},
    {"rank.tree", "{`graph`: `g`, `root`: -7}", NULL},
    {"rank.tree", "{`graph`: `g`, `root`: 1.5}", "an integer or a string"},
    {"sort", "{`keys`: 3}", "an array of numbers"},
};

START_TEST(parameters_are_checked_against_the_table)
{
    json_t *params = parse(cases[_i].params);
    char why[512] = "";
    bool ok = params_check(method_find(cases[_i].method), params, why, sizeof why);
    ck_assert_msg(cases[_i].why ? !ok && strstr(why, cases[_i].why) : ok, "%s gave: %s",
                  cases[_i].params, why);
    json_decref(params);
}
END_TEST

START_TEST(null_means_no_parameters)
{
    char why[512];
    ck_assert(params_check(method_find("graph.list"), NULL, why, sizeof why));
    ck_assert(!params_check(method_find("graph.info"), NULL, why, sizeof why));
    ck_assert_int_eq(param_integer(NULL, "top", 5), 5);
}
END_TEST

START_TEST(a_name_is_limited_in_bytes)
{
    char name[MAX_NAME_BYTES + 1], why[512];
    memset(name, 'n', sizeof name);
    for (int length = MAX_NAME_BYTES; length <= MAX_NAME_BYTES + 1; length++) {
        json_t *params = json_pack("{ss#}", "graph", name, length);
        ck_assert_int_eq(params_check(method_find("graph.info"), params, why, sizeof why),
                         length == MAX_NAME_BYTES);
        json_decref(params);
    }
}
END_TEST

START_TEST(long_text_is_cut_between_characters)
{
    char name[3001] = "", why[512];
    for (size_t i = 0; i + 1 < sizeof name; i++)
        name[i] = "€"[i % 3];
    json_t *params = json_pack("{si}", name, 1);
    for (size_t size = 1; size <= sizeof why; size++) {
        ck_assert(!params_check(method_find("graph.load"), params, why, size));
        ck_assert_uint_lt(strlen(why), size);
        json_t *as_utf8 = json_string(why);
        ck_assert_ptr_nonnull(as_utf8);
        json_decref(as_utf8);
    }
    ck_assert_ptr_nonnull(strstr(why, "€...'"));
    ck_assert_ptr_nonnull(strstr(why, ", fds"));
    json_decref(params);
}
END_TEST

START_TEST(readers_give_the_value_or_the_fallback)
{
    json_t *params = parse("{`s`: `x`, `n`: 1e6, `t`: true, `z`: null, `d`: {`fd`: 3}}");
    ck_assert_str_eq(param_string(params, "s"), "x");
    ck_assert_ptr_null(param_string(params, "d"));
    ck_assert_ptr_null(param_value(params, "z"));
    ck_assert_int_eq(param_integer(params, "n", 0), 1000000);
    ck_assert_int_eq(param_integer(params, "z", -4), -4);
    ck_assert(param_real(params, "n", 0) == 1e6 && param_real(params, "z", 0.5) == 0.5);
    ck_assert_int_eq(param_word(params, "s", (const char *const[]){"w", "x", NULL}, 9), 1);
    ck_assert_int_eq(param_word(params, "s", (const char *const[]){"w", NULL}, 9), 9);
    ck_assert(param_flag(params, "t") && !param_flag(params, "absent"));
    ck_assert_int_eq(param_descriptor(params, "d"), 3);
    ck_assert_int_eq(param_descriptor(params, "s"), -1);
    json_decref(params);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, parameters_are_checked_against_the_table, 0,
                        sizeof cases / sizeof *cases);
    tcase_add_test(tests, null_means_no_parameters);
    tcase_add_test(tests, a_name_is_limited_in_bytes);
    tcase_add_test(tests, long_text_is_cut_between_characters);
    tcase_add_test(tests, readers_give_the_value_or_the_fallback);
}
