#include "jobs/input.h"

#include "protocol/params.h"

#include <inttypes.h>
#include <string.h>

enum choice input_choice(const json_t *params, const char *name)
{
    if (!param_value(params, name))
        return CHOICE_AUTO;
    return param_flag(params, name) ? CHOICE_YES : CHOICE_NO;
}

bool input_id(const json_t *value, struct id *id)
{
    *id =
        (struct id){json_string_value(value), json_string_length(value), json_integer_value(value)};
    return json_is_integer(value) || json_is_string(value);
}

struct quoted input_show_id(struct id id)
{
    struct quoted shown = quote(id.name, id.length);
    if (!id.name)
        id_as_name(id, shown.text);
    return shown;
}

bool input_row_id(const struct input_rows *rows, uint64_t index, size_t column, const char *meaning,
                  struct id *id, struct error *err)
{
    const json_t *row = json_array_get(rows->rows, index);
    if (json_array_size(row) < 2)
        return error_set(err, ERR_BAD_INPUT, "%s[%" PRIu64 "] is not a pair such as %s",
                         rows->parameter, index, rows->example);
    return input_id(json_array_get(row, column), id) ||
           error_set(err, ERR_BAD_INPUT,
                     "%s[%" PRIu64 "][%zu] is not %s; write an integer or a string",
                     rows->parameter, index, column, meaning);
}

bool input_row_weight(const struct input_rows *rows, uint64_t index, size_t column, double *weight,
                      struct error *err)
{
    const json_t *value = json_array_get(json_array_get(rows->rows, index), column);
    *weight = json_number_value(value);
    return json_is_number(value) ||
           error_set(err, ERR_BAD_INPUT, "%s[%" PRIu64 "] has %s; write a row such as %s",
                     rows->parameter, index, value ? "a weight that is no number" : "no weight",
                     rows->example);
}

bool input_blame(struct error *err, const char *source)
{
    return err->kind == ERR_BAD_INPUT && error_name_place(err, "%s", source);
}

bool input_blame_parameter(struct error *err, const char *parameter)
{
    return strncmp(err->message, parameter, strlen(parameter)) != 0 && input_blame(err, parameter);
}
