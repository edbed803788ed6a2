/* jansson's constructors take NULL for a failed part and fail in turn, releasing what they were
 * given, so a shortage of memory anywhere surfaces as a NULL document. */
#include "protocol/discover.h"

#include "protocol/extensions.h"
#include "protocol/methods.h"

#include <stdio.h>

static const char openrpc_version[] = "1.2.6";

/* Takes both references, and returns the array or NULL. */
static json_t *append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

/* The same for an object. */
static json_t *add(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *word_list(const char *const *words)
{
    json_t *list = json_array();
    for (; *words; words++)
        list = append(list, json_string(*words));
    return list;
}

static json_t *integer_schema(json_int_t min, json_int_t max)
{
    return json_pack("{ss sI sI}", "type", "integer", "minimum", min, "maximum", max);
}

static json_t *text_schema(void)
{
    return json_pack("{ss si}", "type", "string", "minLength", 1);
}

static json_t *either_schema(json_t *first, json_t *second)
{
    return json_pack("{s[oo]}", "oneOf", first, second);
}

static json_t *descriptor_schema(bool is_input)
{
    return json_pack("{ss s{so so*} s[s] sb}", "type", "object", "properties", "fd",
                     integer_schema(0, MAX_REQUEST_FDS - 1), "parts",
                     is_input ? integer_schema(1, MAX_REQUEST_FDS) : NULL, "required", "fd",
                     "additionalProperties", false);
}

static json_t *bulk_schema(const struct param *param, json_t *item)
{
    return json_pack("{ss s[{ss so} o]}", "title", param_wordings[param->type].title, "oneOf",
                     "type", "array", "items", item, descriptor_schema(true));
}

static json_t *name_schema(void)
{
    return json_pack("{ss si si ss}", "type", "string", "minLength", 1, "maxLength", MAX_NAME_BYTES,
                     "pattern", "^[^\\u0000-\\u001f\\u007f-\\u009f]+$");
}

static json_t *param_schema(const struct param *param)
{
    switch (param->type) {
    case PARAM_BOOLEAN:
        return json_pack("{ss}", "type", "boolean");
    case PARAM_INTEGER:
        return integer_schema(param->min, param->max);
    case PARAM_REAL:
        return json_pack("{ss sI so*}", "type", "number", "minimum", (json_int_t)param->min,
                         "exclusiveMaximum", param->max ? json_integer(param->max) : NULL);
    case PARAM_STRING:
        if (param->may_be_empty)
            return json_pack("{ss}", "type", "string");
        return param->choices
                   ? json_pack("{ss so}", "type", "string", "enum", word_list(param->choices))
                   : text_schema();
    case PARAM_NAME:
        return name_schema();
    case PARAM_ID:
        return either_schema(integer_schema(INT64_MIN, INT64_MAX), text_schema());
    case PARAM_COLUMNS:
        return json_pack("{ss so si si}", "type", "array", "items",
                         either_schema(text_schema(), integer_schema(0, INT32_MAX)), "minItems", 2,
                         "maxItems", param->max ? 2 : 3);
    case PARAM_EDGES:
    case PARAM_LABELS:
    case PARAM_WEIGHTS:
        return bulk_schema(param, json_pack("{ss si}", "type", "array", "minItems", 2));
    case PARAM_NUMBERS: /* The strings are for what JSON has no number for, such as "nan". */
        return bulk_schema(param, json_pack("{s[ss]}", "type", "number", "string"));
    case PARAM_GRAPH:
        return either_schema(name_schema(), descriptor_schema(true));
    case PARAM_PINS:
        return json_pack("{ss s{s[sss] s{s[ss]}}}", "type", "object", "additionalProperties",
                         "type", "integer", "string", "array", "items", "type", "integer",
                         "string");
    case PARAM_OUTPUT:
        return json_pack("{s[oo{ss s{s{sb}} s[s] sb}]}", "oneOf", text_schema(),
                         descriptor_schema(false), "type", "object", "properties", "memory",
                         "const", true, "required", "memory", "additionalProperties", false);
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

/* A type, or a list of two or three. The title tells apart what the types do not. */
static json_t *value_schema(const char *title, const char *type, bool or_string, bool or_null)
{
    json_t *types = or_string || or_null ? json_pack("[s s* s*]", type, or_string ? "string" : NULL,
                                                     or_null ? "null" : NULL)
                                         : json_string(type);
    return json_pack("{ss* so}", "title", title, "type", types);
}

/* Gives an object's schema these properties, and allows no others. */
static json_t *close_object(json_t *schema, json_t *properties)
{
    return add(add(schema, "properties", properties), "additionalProperties", json_false());
}

static json_t *array_schema(json_t *item)
{
    return json_pack("{ss so}", "type", "array", "items", item);
}

static json_t *with_text(json_t *schema, const char *key, const char *text)
{
    return text ? add(schema, key, json_string(text)) : schema;
}

static json_t *add_members(json_t *properties, const struct members *list, bool by_reference);

static json_t *member_schema(const struct members *members)
{
    static const char *const types[] = {
        [VALUE_BOOLEAN] = "boolean", [VALUE_INTEGER] = "integer", [VALUE_COUNT] = "integer",
        [VALUE_REAL] = "number",     [VALUE_STRING] = "string",   [VALUE_ID] = "integer",
        [VALUE_PAIR] = "array",      [VALUE_OBJECT] = "object"};
    const char *title = members->type == VALUE_COUNT ? "count" : NULL;
    json_t *schema = value_schema(title, types[members->type], title || members->type == VALUE_ID,
                                  members->is_nullable);
    if (members->parts)
        schema = close_object(schema, add_members(json_object(), members->parts, false));
    return with_text(members->is_array ? array_schema(schema) : schema, "description",
                     members->help);
}

/* A reference is to the document's components. */
static json_t *add_members(json_t *properties, const struct members *list, bool by_reference)
{
    char name[64];
    for (int length; list && list->names; list++)
        for (const char *at = list->names; sscanf(at, "%63s%n", name, &length) == 1; at += length)
            properties =
                add(properties, name,
                    by_reference ? json_pack("{ss+}", "$ref", "#/components/schemas/", name)
                                 : member_schema(list));
    return properties;
}

static json_t *cell_schema(const struct column *column)
{
    static const char *const number_types[] = {"int32", "uint32", "float32",
                                               "int64", "uint64", "float64"};
    bool is_real = number_is_real(column->type), nullable = column->is_nullable;
    json_t *schema =
        column->coding == CODING_IDS      ? value_schema("id", "integer", true, nullable)
        : column->coding == CODING_LABELS ? value_schema("label", "string", false, nullable)
        : column->coding == CODING_TEXTS  ? value_schema("text", "string", false, nullable)
        : column->coding == CODING_COUNTS ? value_schema("count", "integer", true, nullable)
        : column->type_varies             ? value_schema("number", "number", true, nullable)
                                          : value_schema(number_types[column->type],
                                             is_real ? "number" : "integer", false, nullable);
    return with_text(schema, "description", column->description);
}

static json_t *row_schema(const struct result_table *table)
{
    json_t *schema = json_pack("{ss ss* ss*}", "type", "object", "x-when", table->when, "x-equals",
                               table->equals);
    size_t named = table->column_count - table->repeats_column;
    json_t *cells = json_object(), *required = json_array();
    for (size_t i = 0; i < named; i++) {
        const struct column *column = &table->columns[i];
        cells = add(cells, column->name, cell_schema(column));
        if (i + table->may_lack_last_column < table->column_count)
            required = append(required, json_string(column->name));
    }
    schema = close_object(add(schema, "required", required), cells);
    if (!table->repeats_column)
        return schema;
    const struct column *repeated = &table->columns[named];
    return add(with_text(schema, "x-repeated", repeated->name), "additionalProperties",
               cell_schema(repeated));
}

static json_t *add_tables(json_t *properties, const struct result_table *table)
{
    json_t *rows = json_array();
    for (; table && table->columns; table++) {
        if (!table->arrays)
            rows = append(rows, row_schema(table));
        for (size_t i = 0; table->arrays && i < table->column_count; i++) {
            json_t *array =
                with_text(array_schema(cell_schema(&table->columns[i])), "x-when", table->when);
            properties = add(properties, table->arrays[i],
                             with_text(array, "x-column", table->columns[i].name));
        }
    }
    if (!rows || json_array_size(rows) > 0)
        return add(properties, "rows", array_schema(json_pack("{so}", "anyOf", rows)));
    json_decref(rows);
    return properties;
}

/* Where a method declares a member that is also a shared one, its own comes last and stands. */
static json_t *result_schema(const struct method *method)
{
    json_t *properties = add_members(json_object(), method->is_job ? job_members : NULL, true);
    properties = add_members(properties, method->has_table ? table_members : NULL, true);
    properties = add_members(properties, method->has_output ? output_members : NULL, true);
    for (size_t i = 0; i < RESULT_LISTS; i++)
        properties = add_members(properties, method->result[i], false);
    return close_object(json_pack("{ss}", "type", "object"),
                        add_tables(properties, method->tables));
}

/* With async, a job replies with its status. */
static json_t *reply_schema(const struct method *method)
{
    return method->is_job ? json_pack("{s[o {ss}]}", "anyOf", result_schema(method), "$ref",
                                      "#/components/schemas/job_status")
                          : result_schema(method);
}

static json_t *describe_method(const struct method *method)
{
    /* OpenRPC wants the required parameters before the others. */
    json_t *params = append_params(append_params(json_array(), method, true), method, false);
    return json_pack("{ss ss ss so s{ss so} ss}", "name", method->name, "summary", method->summary,
                     "paramStructure", "by-name", "params", params, "result", "name", "result",
                     "schema", reply_schema(method), "x-shell-examples", method->examples);
}

static json_t *describe_naming(const struct output_naming *naming)
{
    json_t *formats = json_object();
    for (size_t i = 0; naming->named[i].format; i++)
        formats = add(formats, naming->named[i].format, word_list(naming->named[i].extensions));
    return json_pack("{ss ss so}", "usual", naming->usual, "offer", naming->offer, "formats",
                     formats);
}

/* The daemon sees no name for a descriptor, so a client applies these itself. */
static json_t *describe_file_names(void)
{
    json_t *compressions = json_object();
    for (size_t i = 0; output_compressions[i]; i++)
        compressions =
            add(compressions, compression_extensions[i], json_string(output_compressions[i]));
    return json_pack("{so so so so so so so}", "output_compressions", compressions, "inputs",
                     word_list(input_extensions), "packed_inputs",
                     word_list(packed_input_extensions), "compressed",
                     word_list(compressed_extensions), "formats", word_list(format_extensions),
                     "table", describe_naming(&output_namings[OUTPUT_TABLE]), "graph",
                     describe_naming(&output_namings[OUTPUT_GRAPH]));
}

static json_t *build_document(void)
{
    json_t *list = json_array(), *shared = add_members(json_object(), job_members, false);
    shared = add_members(add_members(shared, table_members, false), output_members, false);
    shared = add(shared, "job_status", result_schema(&methods[METHOD_JOB_STATUS]));
    for (size_t i = 0; method_at(i); i++)
        list = append(list, describe_method(method_at(i)));
    return json_pack("{ss s{ss ss ss} so s{so} so}", "openrpc", openrpc_version, "info", "title",
                     "gqd", "description",
                     "A graph query daemon: JSON-RPC 2.0 on a Unix socket, one JSON text per line.",
                     "version", GQD_VERSION, "methods", list, "components", "schemas", shared,
                     "x-file-names", describe_file_names());
}

json_t *discover_document(void)
{
    static json_t *document; /* Kept, since building it takes as long as writing it out. */
    if (!document)
        document = build_document();
    return json_incref(document);
}
