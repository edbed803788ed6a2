/* Makes the arrays that engines read from a base and its changes. */
#include "graph/ids_table.h"
#include "graph/labels_table.h"
#include "runtime/counted.h"
#include "runtime/steps.h"

#include <string.h>

struct flattening {
    const struct label_changes *changes;
    const struct control *control;
    uint32_t base_count, serials;
    uint32_t *sizes, *label_of; /* [serials] */
    struct labels_draft draft;
};

static void write_changes(const struct overlay *map, uint32_t *array)
{
    if (!map)
        return;
    write_changes(map->below, array);
    for (uint64_t i = 0; i < map->count; i++)
        array[map->keys[i]] = (uint32_t)map->values[i].integer;
}

static struct id text_of(const struct flattening *flattening, uint32_t serial)
{
    return serial < flattening->base_count
               ? label_as_id(flattening->changes->base, serial)
               : ids_get(flattening->changes->new_texts, serial - flattening->base_count);
}

static bool find_sizes(struct flattening *flattening, size_t *text_bytes, struct error *err)
{
    const struct label_changes *changes = flattening->changes;
    if (changes->base)
        memcpy(flattening->sizes, changes->base->sizes, flattening->base_count * sizeof(uint32_t));
    write_changes(changes->size_of_serial, flattening->sizes);
    for (uint32_t serial = 0; serial < flattening->serials; serial++) {
        if (!check_now_and_then(flattening->control, serial, err))
            return false;
        if (flattening->sizes[serial] > 0)
            *text_bytes += label_text_bytes(text_of(flattening, serial));
    }
    return true;
}

/* Merges the texts of the base with the new ones, and leaves out those that no vertex has. */
static bool number_labels(struct flattening *flattening, struct id_places new_places,
                          struct error *err)
{
    uint32_t base_count = flattening->base_count, new_count = flattening->serials - base_count;
    for (uint32_t old = 0, place = 0; old + place < flattening->serials;) {
        if (!check_now_and_then(flattening->control, old + place, err))
            return false;
        uint32_t serial = place < new_count ? base_count + id_vertex_at(new_places, place) : old;
        if (place < new_count && old < base_count &&
            id_compare(text_of(flattening, old), text_of(flattening, serial)) < 0)
            serial = old;
        old += serial < base_count;
        place += serial >= base_count;
        if (flattening->sizes[serial] > 0) {
            uint32_t label = labels_draft_add(&flattening->draft, text_of(flattening, serial));
            flattening->draft.sizes[label] = flattening->sizes[serial];
            flattening->label_of[serial] = label;
        }
    }
    return true;
}

static bool label_vertices(const struct flattening *flattening, struct error *err)
{
    const struct labels *base = flattening->changes->base;
    uint32_t *of_vertex = flattening->draft.of_vertex;
    if (base)
        memcpy(of_vertex, base->of_vertex, labels_table_of(base)->vertices * sizeof *of_vertex);
    write_changes(flattening->changes->serial_of_vertex, of_vertex);
    for (uint32_t vertex = 0; vertex < flattening->draft.table->vertices; vertex++) {
        if (!check_now_and_then(flattening->control, vertex, err))
            return false;
        if (of_vertex[vertex] != NO_LABEL)
            of_vertex[vertex] = flattening->label_of[of_vertex[vertex]];
    }
    return true;
}

static bool make_flat(struct labels_table *table, struct budget *budget,
                      const struct control *control, struct error *err)
{
    struct ids *new_texts = table->changes.new_texts;
    uint32_t base_count = count_in_base(&table->changes), serials = count_serials(&table->changes);
    uint32_t *arrays = counted_alloc(budget, serials * (2 * sizeof *arrays), err);
    if (!arrays)
        return false;
    struct flattening flattening = {&table->changes, control,         base_count,
                                    serials,         .sizes = arrays, .label_of = arrays + serials};
    struct labels_draft *draft = &flattening.draft;
    struct id_places new_places = {0};
    size_t text_bytes = 0;
    bool ok =
        find_sizes(&flattening, &text_bytes, err) &&
        (!new_texts || ids_places(new_texts, budget, control, &new_places, err)) &&
        labels_draft_begin(draft, table->labels.count, text_bytes, table->vertices, budget, err) &&
        number_labels(&flattening, new_places, err) && label_vertices(&flattening, err);
    counted_free(arrays);
    if (!ok) {
        counted_free(draft->table);
        return false;
    }
    table->flat = &draft->table->labels;
    table->labels.of_vertex = draft->of_vertex;
    table->labels.sizes = draft->sizes;
    table->texts = draft->texts;
    return true;
}

bool labels_flatten(struct labels *labels, struct budget *budget, const struct control *control,
                    struct error *err)
{
    if (!labels)
        return true;
    struct labels_table *table = labels_table_of(labels);
    pthread_mutex_lock(&table->lock);
    bool ok = labels->of_vertex || make_flat(table, budget, control, err);
    pthread_mutex_unlock(&table->lock);
    return ok;
}
