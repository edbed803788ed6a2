#include "graph/annotations.h"

#include "graph/property_update.h"
#include "runtime/counted.h"

struct annotations annotations_retain(const struct annotations *annotations)
{
    return (struct annotations){ids_retain(annotations->ids), property_retain(annotations->labels),
                                property_retain(annotations->weights)};
}

void annotations_free(struct annotations *annotations)
{
    ids_free(annotations->ids);
    property_free(annotations->labels);
    property_free(annotations->weights);
    *annotations = (struct annotations){0};
}

bool annotations_relabel(struct annotations *annotations, const uint32_t *vertices, uint32_t count,
                         const struct labels *given, struct host_work work)
{
    uint32_t length = ids_count(annotations->ids), *serials = NULL;
    struct property none = {.keys = VERTEX_KEYS, .type = NUMBER_UINT32, .is_coded = true};
    struct property *next =
        property_next(annotations->labels ? annotations->labels : &none, length, work);
    struct keyed_values rows = {
        .keying = keying_of_vertices(length), .budget = work.budget, .control = work.control};
    bool ok = next && (!given || (serials = property_add_texts(next, given, work))) &&
              keyed_values_reserve(&rows, count, work.err);
    for (uint32_t i = 0; ok && i < count; i++) {
        uint32_t label = given ? given->of_vertex[i] : NO_LABEL;
        rows.items[i].key = key_of_vertex(vertices[i]);
        rows.items[i].value = label == NO_LABEL ? NULL_DATUM : (union datum){serials[label]};
    }
    ok = ok && property_update(&annotations->labels, next, &rows, datum_replace, work);
    counted_free(rows.items);
    counted_free(serials);
    property_free(next);
    return ok;
}

bool annotations_cover_ids(struct annotations *annotations, struct host_work work)
{
    struct property *last = annotations->labels;
    if (!last || last->length == ids_count(annotations->ids))
        return true;
    annotations->labels = property_next(last, ids_count(annotations->ids), work);
    property_free(last);
    return annotations->labels != NULL;
}
