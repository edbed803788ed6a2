#include "query/pattern.h"
#include "query/mask.h"

#include <inttypes.h>
#include <stdlib.h>

bool pattern_check_size(uint64_t vertices, struct error *err)
{
    if (vertices == 0)
        return error_set(err, ERR_INVALID_PARAMS, "the pattern is empty; give it a vertex or more");
    if (vertices > MAX_PATTERN_VERTICES)
        return error_set(err, ERR_TOO_LARGE,
                         "the pattern has %" PRIu64 " vertices, and the limit is %d; "
                         "match a part of it",
                         vertices, MAX_PATTERN_VERTICES);
    return true;
}

bool pattern_add_vertex(struct named_pattern *pattern, char *name, struct error *err)
{
    if (!name)
        return error_no_host_memory(err);
    if (pattern->shape.vertices == MAX_PATTERN_VERTICES) {
        error_set(err, ERR_TOO_LARGE,
                  "the pattern passes the limit of %d vertices at %s; match a part of it",
                  MAX_PATTERN_VERTICES, quote_string(name).text);
        free(name);
        return false;
    }
    int vertex = pattern->shape.vertices++;
    pattern->names[vertex] = name;
    pattern->shape.labels[vertex] = NO_LABEL;
    pattern->shape.pins[vertex] = NO_PIN;
    return true;
}

void pattern_join(struct pattern *pattern, int source, int target, bool arc)
{
    pattern->joined[source] |= mask_of(target);
    pattern->joined[target] |= mask_of(source);
    if (arc)
        pattern->arcs[source] |= mask_of(target);
}

void pattern_free(struct named_pattern *pattern)
{
    for (int vertex = 0; vertex < MAX_PATTERN_VERTICES; vertex++) {
        free(pattern->names[vertex]);
        free(pattern->labels[vertex]);
    }
    *pattern = (struct named_pattern){0};
}
