#include "client/gqctl/arrays.h"

/* The columns are those of the job's CSV. */
static json_t *make_row(const json_t *result, size_t index)
{
    json_t *rank = json_array_get(json_object_get(result, "ranks"), index);
    json_int_t node = json_integer_value(json_object_get(result, "offset")) + (json_int_t)index;
    if (rank)
        return json_pack("{sI sO}", "node", node, "rank", rank);
    return json_pack("{sO sO*}", "key", json_array_get(json_object_get(result, "keys"), index),
                     "order", json_array_get(json_object_get(result, "order"), index));
}

bool arrays_to_rows(json_t *result, size_t row_limit)
{
    const json_t *ranks = json_object_get(result, "ranks");
    size_t length = json_array_size(ranks ? ranks : json_object_get(result, "keys"));
    if (length == 0)
        return true;
    json_t *rows = json_array();
    if (json_object_set_new(result, "rows", rows) != 0)
        return false;
    for (size_t i = 0; i < length && i < row_limit; i++)
        if (json_array_append_new(rows, make_row(result, i)) != 0)
            return false;
    json_object_del(result, "ranks");
    json_object_del(result, "keys");
    json_object_del(result, "order");
    return true;
}
