#include "protocol/discover.h"
#include "protocol/methods.h"
#include "tests/unit/suite.h"

#include <stdlib.h>

static void check_params(const struct method *method, json_t *list)
{
    size_t i;
    json_t *item;
    int previous_required = true;
    json_array_foreach (list, i, item) {
        const char *name, *description;
        int required;
        json_t *schema;
        ck_assert_int_eq(json_unpack(item, "{ss ss sb so !}", "name", &name, "description",
                                     &description, "required", &required, "schema", &schema),
                         0);
        ck_assert_int_eq(required, method_param(method, name)->required);
        ck_assert_int_le(required, previous_required);
        ck_assert(json_object_get(schema, "type") || json_object_get(schema, "oneOf"));
        previous_required = required;
    }
    ck_assert(method_param_at(method, i - 1) && !method_param_at(method, i));
}

START_TEST(every_method_and_parameter_is_described)
{
    json_t *document = discover_document(), *list, *params, *schema;
    const char *text, *version, *name, *structure;
    ck_assert_int_eq(json_unpack(document, "{ss s{ss ss} so}", "openrpc", &text, "info", "title",
                                 &text, "version", &version, "methods", &list),
                     0);
    ck_assert_str_eq(version, GQD_VERSION);
    ck_assert_uint_eq(json_array_size(list), BUILTIN_METHODS + job_method_count);
    for (size_t i = 0; method_at(i); i++) {
        ck_assert_int_eq(json_unpack(json_array_get(list, i), "{ss ss so s{ss so}}", "name", &name,
                                     "paramStructure", &structure, "params", &params, "result",
                                     "name", &text, "schema", &schema),
                         0);
        ck_assert_str_eq(name, method_at(i)->name);
        ck_assert_str_eq(structure, "by-name");
        check_params(method_at(i), params);
    }
    json_decref(document);
}
END_TEST

START_TEST(schemas_carry_choices_and_ranges)
{
    json_t *document = discover_document();
    json_t *method = json_array_get(json_object_get(document, "methods"), METHOD_GRAPH_GENERATE);
    const char *first_kind;
    json_t *graph;
    json_int_t min, max;
    ck_assert_int_eq(json_unpack(method, "{s[o {s{s[s]}} {s{sI sI}}]}", "params", &graph, "schema",
                                 "enum", &first_kind, "schema", "minimum", &min, "maximum", &max),
                     0);
    const struct param *scale = method_param(&methods[METHOD_GRAPH_GENERATE], "scale");
    ck_assert_str_eq(first_kind, "kron");
    ck_assert(min == scale->min && max == scale->max);
    json_decref(document);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_method_and_parameter_is_described);
    tcase_add_test(tests, schemas_carry_choices_and_ranges);
}
