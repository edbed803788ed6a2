#include "graph/id_lookup.h"

#include "graph/ids_table.h"

static inline struct id id_of(const struct ids *ids, const struct id_run *oldest, uint32_t vertex)
{
    return vertex < id_run_count(oldest) ? id_run_at(oldest, id_place_of(oldest->places, vertex))
                                         : ids_get(ids, vertex);
}

void ids_get_many(const struct ids *ids, const uint32_t *vertices, size_t count, struct id *out)
{
    const struct id_run oldest = *ids_oldest_run(ids);
    for (size_t i = 0; i < count; i++) {
        out[i] = id_of(ids, &oldest, vertices[i]);
        __builtin_prefetch(out[i].name);
    }
}

void ids_get_integers(const struct ids *ids, const uint32_t *vertices, size_t count, char *out,
                      size_t stride)
{
    const struct id_run oldest = *ids_oldest_run(ids);
    if (!ids->newest->earlier && !oldest.integers && !oldest.places.place_of) {
        for (size_t i = 0; i < count; i++)
            memcpy(out + i * stride, &(int64_t){oldest.first + vertices[i]}, sizeof(int64_t));
        return;
    }
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * stride, &(int64_t){id_of(ids, &oldest, vertices[i]).integer},
               sizeof(int64_t));
}
