#include "io/read/values/distribution.h"

#include "runtime/counted.h"
#include "runtime/steps.h"

/* Adds up the rows of the vertex at `*row`, and moves past them. No sum of doubles overflows a long
 * double. */
static long double take_vertex(const struct keyed_values *rows, uint64_t *row)
{
    long double weight = 0;
    for (uint64_t key = rows->items[*row].key; *row < rows->count && rows->items[*row].key == key;)
        weight += rows->items[(*row)++].value.real;
    return weight;
}

bool make_distribution(struct keyed_values *rows, struct read_distribution *result,
                       struct error *err)
{
    if (!keyed_values_sort(rows, err))
        return false;
    long double total = 0;
    uint32_t count = 0;
    for (uint64_t row = 0, turn = 0; row < rows->count; turn++) {
        if (!check_now_and_then(rows->control, turn, err))
            return false;
        long double weight = take_vertex(rows, &row);
        total += weight;
        count += weight > 0;
    }
    if (count == 0)
        return error_set(err, ERR_BAD_INPUT,
                         "no vertex has a weight above 0; give at least one that has");

    double *probabilities =
        counted_alloc(rows->budget, count * (sizeof(double) + sizeof(uint32_t)), err);
    if (!probabilities)
        return false;
    uint32_t *vertices = (uint32_t *)(probabilities + count);
    *result = (struct read_distribution){{count, vertices, probabilities}};
    for (uint64_t row = 0; row < rows->count;) {
        uint32_t vertex = edge_of_key(rows->keying, rows->items[row].key).source;
        long double weight = take_vertex(rows, &row);
        if (weight > 0) {
            *vertices++ = vertex;
            *probabilities++ = (double)(weight / total);
        }
    }
    return true;
}

void read_distribution_free(struct read_distribution *distribution)
{
    counted_free((void *)distribution->distribution.probabilities);
    *distribution = (struct read_distribution){0};
}

bool find_weighed_vertex(const struct ids *ids, struct id id, uint32_t *vertex, struct error *err)
{
    if (ids_find(ids, id, vertex))
        return true;
    error_set(err, ERR_NOT_FOUND,
              "the graph has no vertex %s; spell the id as its edges do, or remove it",
              quote_id(id).text);
    return error_name_vertex(err, id);
}
