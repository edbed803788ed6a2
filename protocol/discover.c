/* jansson's constructors take NULL for a failed part and fail in turn, releasing what they were
 * given, so a shortage of memory anywhere surfaces as a NULL document. */
#include "protocol/discover.h"

#include "protocol/methods.h"

static const char openrpc_version[] = "1.2.6";

/* Takes both references, and returns the array or NULL. */
static json_t *append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *integer_schema(json_int_t min, json_int_t max)
{
    return json_pack("{ss sI sI}", "type", "integer", "minimum", min, "maximum", max);
}

static json_t *real_schema(json_int_t min, json_int_t below)
{
    return json_pack("{ss sI so*}", "type", "number", "minimum", min, "exclusiveMaximum",
                     below ? json_integer(below) : NULL);
}

static json_t *text_schema(void)
{
    return json_pack("{ss si}", "type", "string", "minLength", 1);
}

static json_t *choice_schema(const char *const *choices)
{
    json_t *names = json_array();
    for (; *choices; choices++)
        names = append(names, json_string(*choices));
    return json_pack("{ss so}", "type", "string", "enum", names);
}

static json_t *columns_schema(json_t *item, int most)
{
    return json_pack("{ss so si si}", "type", "array", "items", item, "minItems", 2, "maxItems",
                     most);
}

static json_t *either_schema(json_t *first, json_t *second)
{
    return json_pack("{s[oo]}", "oneOf", first, second);
}

static json_t *descriptor_schema(void)
{
    return json_pack("{ss s{so} s[s] sb}", "type", "object", "properties", "fd",
                     integer_schema(0, MAX_REQUEST_FDS - 1), "required", "fd",
                     "additionalProperties", false);
}

static json_t *pair_list_schema(void)
{
    return json_pack("{ss s{ss si}}", "type", "array", "items", "type", "array", "minItems", 2);
}

/* The strings are for what JSON has no number for, such as "nan". */
static json_t *number_list_schema(void)
{
    return json_pack("{ss s{s[ss]}}", "type", "array", "items", "type", "number", "string");
}

static json_t *name_schema(void)
{
    return json_pack("{ss si si ss}", "type", "string", "minLength", 1, "maxLength", MAX_NAME_BYTES,
                     "pattern", "^[^\\u0000-\\u001f\\u007f-\\u009f]+$");
}

static json_t *pins_schema(void)
{
    return json_pack("{ss s{s[ss]}}", "type", "object", "additionalProperties", "type", "integer",
                     "string");
}

static json_t *param_schema(const struct param *param)
{
    switch (param->type) {
    case PARAM_BOOLEAN:
        return json_pack("{ss}", "type", "boolean");
    case PARAM_INTEGER:
        return integer_schema(param->min, param->max);
    case PARAM_REAL:
        return real_schema(param->min, param->max);
    case PARAM_STRING:
        if (param->may_be_empty)
            return json_pack("{ss}", "type", "string");
        return param->choices ? choice_schema(param->choices) : text_schema();
    case PARAM_NAME:
        return name_schema();
    case PARAM_ID:
        return either_schema(integer_schema(INT64_MIN, INT64_MAX), text_schema());
    case PARAM_COLUMNS:
        return columns_schema(either_schema(text_schema(), integer_schema(0, INT32_MAX)),
                              param->max ? 2 : 3);
    case PARAM_EDGES:
    case PARAM_LABELS:
    case PARAM_WEIGHTS:
        return either_schema(pair_list_schema(), descriptor_schema());
    case PARAM_NUMBERS:
        return either_schema(number_list_schema(), descriptor_schema());
    case PARAM_GRAPH:
        return either_schema(name_schema(), descriptor_schema());
    case PARAM_PINS:
        return pins_schema();
    case PARAM_OUTPUT:
        return either_schema(text_schema(), descriptor_schema());
    }
    return NULL;
}

static json_t *append_params(json_t *list, const struct method *method, bool required)
{
    const struct param *param;
    for (size_t i = 0; (param = method_param_at(method, i)); i++)
        if (param->required == required)
            list = append(list, json_pack("{ss ss sb so}", "name", param->name, "description",
                                          param->help, "required", required, "schema",
                                          param_schema(param)));
    return list;
}

static json_t *describe_method(const struct method *method)
{
    /* OpenRPC wants the required parameters before the others. */
    json_t *params = append_params(append_params(json_array(), method, true), method, false);
    json_t *result = json_pack("{ss ss s{ss}}", "name", "result", "description", method->result,
                               "schema", "type", "object");
    return json_pack("{ss ss ss so so}", "name", method->name, "summary", method->summary,
                     "paramStructure", "by-name", "params", params, "result", result);
}

json_t *discover_document(void)
{
    json_t *list = json_array();
    for (size_t i = 0; method_at(i); i++)
        list = append(list, describe_method(method_at(i)));
    return json_pack("{ss s{ss ss ss} so}", "openrpc", openrpc_version, "info", "title", "gqd",
                     "description",
                     "A graph query daemon: JSON-RPC 2.0 on a Unix socket, one JSON text per line.",
                     "version", GQD_VERSION, "methods", list);
}
