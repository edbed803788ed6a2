/* A loaded graph as a pattern. */
#include "query/pattern.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static char *copy_id(struct id id)
{
    if (id.name)
        return strndup(id.name, id.length);
    char digits[sizeof "-9223372036854775808"];
    snprintf(digits, sizeof digits, "%" PRId64, id.integer);
    return strdup(digits);
}

static bool add_vertex(struct named_pattern *pattern, uint32_t vertex, const struct ids *ids,
                       const struct labels *labels, struct error *err)
{
    if (!pattern_add_vertex(pattern, copy_id(ids_get(ids, vertex)), err))
        return false;
    if (!labels || labels->of_vertex[vertex] == NO_LABEL)
        return true;
    pattern->labels[vertex] = strdup(labels_text(labels, labels->of_vertex[vertex]));
    return pattern->labels[vertex] || error_no_host_memory(err);
}

bool pattern_from_edges(struct named_pattern *pattern, const struct edge_list *edges,
                        const struct ids *ids, const struct labels *labels, struct error *err)
{
    *pattern = (struct named_pattern){0};
    if (!pattern_check_size(edges->vertices, err))
        return false;
    for (uint32_t vertex = 0; vertex < edges->vertices; vertex++) {
        if (!add_vertex(pattern, vertex, ids, labels, err)) {
            pattern_free(pattern);
            return false;
        }
    }
    for (size_t block = 0; block < edges->block_count; block++) {
        for (size_t i = 0; i < edges->blocks[block].count; i++) {
            struct edge edge = edges->blocks[block].edges[i];
            if (edge.source != edge.target)
                pattern_join(&pattern->shape, edge.source, edge.target, edges->directed);
        }
    }
    return true;
}
