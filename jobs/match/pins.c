#include "jobs/match/pins.h"

#include "jobs/input.h"
#include "protocol/params.h"
#include "runtime/counted.h"

#include <stdlib.h>
#include <string.h>

size_t pins_given(const json_t *params)
{
    json_t *pins = param_value(params, "pin"), *value;
    const char *name;
    size_t count = 0;
    json_object_foreach (pins, name, value)
        count += json_is_array(value) ? json_array_size(value) : 1;
    return count;
}

static bool find_pattern_vertex(const struct named_pattern *pattern, const char *name, int *vertex,
                                struct error *err)
{
    for (*vertex = 0; *vertex < pattern->shape.vertices; ++*vertex)
        if (strcmp(pattern->names[*vertex], name) == 0)
            return true;
    return error_set(
        err, ERR_INVALID_PARAMS,
        "'pin' names %s, which is not a vertex of the pattern; those run from %s to %s",
        quote_string(name).text, quote_string(pattern->names[0]).text,
        quote_string(pattern->names[*vertex - 1]).text);
}

static bool find_graph_vertex(const json_t *value, const char *name, uint32_t *vertex,
                              struct job_context *context)
{
    struct id id;
    if (!input_id(value, &id))
        return error_set(context->err, ERR_INVALID_PARAMS,
                         "the pin of %s has a value that is not an id; write an integer or a "
                         "string, or a list of those",
                         quote_string(name).text);
    if (ids_find(context->graph.annotations->ids, id, vertex))
        return true;
    error_set(context->err, ERR_NOT_FOUND, "the graph has no vertex %s; correct the pin of %s",
              input_show_id(id).text, quote_string(name).text);
    return error_name_vertex(context->err, id);
}

static int compare_vertices(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

/* Returns how many are left. */
static uint32_t sort_without_repeats(uint32_t *vertices, size_t count)
{
    qsort(vertices, count, sizeof *vertices, compare_vertices);
    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!kept || vertices[i] != vertices[kept - 1])
            vertices[kept++] = vertices[i];
    return kept;
}

/* Of the `count` vertices that follow those listed so far. */
static struct pin_list keep_list(struct pins *pins, const struct pattern *shape, uint32_t count)
{
    struct pin_list fresh = {pins->listed_count, count};
    for (const struct pin_list *kept = shape->lists; kept < shape->lists + shape->vertices; kept++)
        if (kept->count == count && memcmp(pins->listed + kept->first, pins->listed + fresh.first,
                                           count * sizeof *pins->listed) == 0)
            return *kept;
    pins->listed_count += count;
    return fresh;
}

static bool look_up_list(struct pins *pins, struct named_pattern *pattern, int vertex,
                         const json_t *ids, struct job_context *context)
{
    size_t given = json_array_size(ids);
    if (!given) {
        pins->has_empty_list = true;
        return true;
    }
    if (!COUNTED_GROW(context->budget, pins->listed, pins->listed_count + given, context->err))
        return false;
    uint32_t *found = pins->listed + pins->listed_count;
    for (size_t i = 0; i < given; i++)
        if (!control_check(context->control, context->err) ||
            !find_graph_vertex(json_array_get(ids, i), pattern->names[vertex], &found[i], context))
            return false;
    uint32_t count = sort_without_repeats(found, given);
    if (count == 1)
        pattern->shape.pins[vertex] = *found;
    else
        pattern->shape.lists[vertex] = keep_list(pins, &pattern->shape, count);
    return true;
}

bool pins_look_up(struct pins *pins, struct named_pattern *pattern, struct job_context *context)
{
    json_t *given = param_value(context->params, "pin"), *value;
    const char *name;
    int vertex;
    json_object_foreach (given, name, value)
        if (!find_pattern_vertex(pattern, name, &vertex, context->err) ||
            !(json_is_array(value)
                  ? look_up_list(pins, pattern, vertex, value, context)
                  : find_graph_vertex(value, name, &pattern->shape.pins[vertex], context)))
            return false;
    return true;
}

void pins_free(struct pins *pins)
{
    counted_free(pins->listed);
}
