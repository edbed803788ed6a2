#include "graph/property.h"

#include "runtime/counted.h"
#include "runtime/steps.h"

#include <string.h>

struct property *property_retain(struct property *property)
{
    if (property)
        refcount_retain(&property->refcount);
    return property;
}

void property_free(struct property *property)
{
    if (!property || !refcount_release(&property->refcount))
        return;
    if (property->keys == EDGE_KEYS && property->layers->below)
        counted_free(property->values);
    property_free(property->flat);
    property_free(property->base);
    overlay_free(property->layers);
    overlay_free(property->size_of_serial);
    ids_free(property->new_texts);
    pthread_mutex_destroy(&property->lock);
    counted_free(property);
}

struct property *property_of_edges(struct overlay *by_edge, long double sum, struct budget *budget,
                                   struct error *err)
{
    struct property *property = counted_alloc(budget, sizeof *property, err);
    if (property)
        *property = (struct property){.keys = EDGE_KEYS,
                                      .type = NUMBER_FLOAT64,
                                      .length = by_edge->count,
                                      .sum = sum,
                                      .values = by_edge->values,
                                      .layers = overlay_retain(by_edge),
                                      .lock = PTHREAD_MUTEX_INITIALIZER};
    return property;
}

size_t property_text_bytes(struct id text)
{
    char digits[INTEGER_TEXT_BYTES];
    return id_as_name(text, digits).length + 1;
}

bool property_draft_begin(struct property_draft *draft, uint32_t count, size_t text_bytes,
                          uint32_t vertices, struct budget *budget, struct error *err)
{
    size_t bytes = sizeof *draft->property + count * (sizeof *draft->texts + sizeof *draft->sizes) +
                   vertices * sizeof *draft->codes + text_bytes;
    *draft = (struct property_draft){.property = counted_alloc(budget, bytes, err)};
    if (!draft->property)
        return false;
    draft->texts = (const char **)(draft->property + 1);
    draft->codes = memset(draft->texts + count, 0xff, vertices * sizeof *draft->codes);
    draft->sizes = draft->codes + vertices;
    draft->next_text = (char *)(draft->sizes + count);
    *draft->property =
        (struct property){.keys = VERTEX_KEYS,
                          .type = NUMBER_UINT32,
                          .is_coded = true,
                          .length = vertices,
                          .values = draft->codes,
                          .labels = {count, draft->codes, draft->sizes, draft->texts},
                          .flat_bytes = bytes,
                          .lock = PTHREAD_MUTEX_INITIALIZER};
    return true;
}

uint32_t property_draft_add(struct property_draft *draft, struct id text)
{
    char digits[INTEGER_TEXT_BYTES];
    struct id name = id_as_name(text, digits);
    draft->texts[draft->added] = memcpy(draft->next_text, name.name, name.length);
    draft->next_text += name.length + 1;
    return draft->added++;
}

uint64_t property_extra_bytes(const struct property *property)
{
    if (!property)
        return 0;
    return property->flat_bytes
               ? property->flat_bytes - property->length * number_bytes(property->type)
               : sizeof *property + property_extra_bytes(property->base) + property->change_bytes;
}

/* Flattening a coded property also rebuilds its dictionary: sorted, and without unused texts. */
struct recoding {
    const struct property *from;
    const struct control *control;
    uint32_t base_serials, serials;
    uint32_t *sizes, *code_of; /* [serials] */
    struct property_draft to;
};

static void write_layers(const struct overlay *layers, uint32_t *array)
{
    if (!layers)
        return;
    write_layers(layers->below, array);
    for (uint64_t i = 0; i < layers->count; i++)
        array[layers->keys[i]] = (uint32_t)layers->values[i].integer;
}

static struct id text_of(const struct recoding *recoding, uint32_t serial)
{
    return serial < recoding->base_serials
               ? label_as_id(&recoding->from->base->labels, serial)
               : ids_get(recoding->from->new_texts, serial - recoding->base_serials);
}

static bool find_sizes(struct recoding *recoding, size_t *text_bytes, struct error *err)
{
    const struct property *from = recoding->from;
    if (from->base)
        memcpy(recoding->sizes, from->base->labels.sizes,
               recoding->base_serials * sizeof(uint32_t));
    write_layers(from->size_of_serial, recoding->sizes);
    for (uint32_t serial = 0; serial < recoding->serials; serial++) {
        if (!check_now_and_then(recoding->control, serial, err))
            return false;
        if (recoding->sizes[serial] > 0)
            *text_bytes += property_text_bytes(text_of(recoding, serial));
    }
    return true;
}

static bool merge_texts(struct recoding *recoding, struct id_places new_places, struct error *err)
{
    uint32_t old_count = recoding->base_serials, new_count = recoding->serials - old_count;
    for (uint32_t old = 0, place = 0; old + place < recoding->serials;) {
        if (!check_now_and_then(recoding->control, old + place, err))
            return false;
        uint32_t serial = place < new_count ? old_count + id_vertex_at(new_places, place) : old;
        if (place < new_count && old < old_count &&
            id_compare(text_of(recoding, old), text_of(recoding, serial)) < 0)
            serial = old;
        old += serial < old_count;
        place += serial >= old_count;
        if (recoding->sizes[serial] > 0) {
            uint32_t code = property_draft_add(&recoding->to, text_of(recoding, serial));
            recoding->to.sizes[code] = recoding->sizes[serial];
            recoding->code_of[serial] = code;
        }
    }
    return true;
}

static bool write_codes(const struct recoding *recoding, struct error *err)
{
    const struct property *from = recoding->from;
    uint32_t *codes = recoding->to.codes;
    if (from->base)
        memcpy(codes, from->base->values, from->base->length * sizeof *codes);
    write_layers(from->layers, codes);
    for (uint64_t vertex = 0; vertex < from->length; vertex++) {
        if (!check_now_and_then(recoding->control, vertex, err))
            return false;
        if (codes[vertex] != NO_LABEL)
            codes[vertex] = recoding->code_of[codes[vertex]];
    }
    return true;
}

static void flatten_codes(struct property *property, struct host_work work)
{
    uint32_t serials = property_serials(property);
    uint32_t *arrays = counted_alloc(work.budget, serials * (2 * sizeof *arrays), work.err);
    if (!arrays)
        return;
    struct recoding recoding = {property, work.control, property_base_serials(property),
                                serials,  arrays,       .code_of = arrays + serials};
    struct property_draft *to = &recoding.to;
    struct id_places new_places = {0};
    size_t text_bytes = 0;
    if (find_sizes(&recoding, &text_bytes, work.err) &&
        (!property->new_texts || ids_places(property->new_texts, &new_places, work)) &&
        property_draft_begin(to, property->labels.count, text_bytes, (uint32_t)property->length,
                             work.budget, work.err) &&
        merge_texts(&recoding, new_places, work.err) && write_codes(&recoding, work.err)) {
        /* Other threads may be reading `labels.count`, so it is not written. */
        property->flat = to->property;
        property->labels.of_vertex = property->values = to->codes;
        property->labels.sizes = to->sizes;
        property->labels.texts = to->texts;
    } else {
        property_free(to->property);
    }
    counted_free(arrays);
}

bool property_flatten(struct property *property, struct host_work work)
{
    if (!property)
        return true;
    pthread_mutex_lock(&property->lock);
    if (!property->values && property->is_coded)
        flatten_codes(property, work);
    else if (!property->values)
        property->values = overlay_values(property->layers, work);
    bool is_flat = property->values != NULL;
    pthread_mutex_unlock(&property->lock);
    return is_flat;
}
