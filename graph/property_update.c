#include "graph/property_update.h"

#include "graph/more_ids.h"
#include "runtime/counted.h"
#include "runtime/steps.h"

enum { CHANGE_BYTES = sizeof(uint64_t) + sizeof(union datum) };

struct property *property_next(struct property *last, uint32_t vertices, struct host_work work)
{
    struct property *next = counted_alloc(work.budget, sizeof *next, work.err);
    if (next)
        *next = (struct property){
            .keys = last->keys,
            .type = last->type,
            .is_coded = last->is_coded,
            .length = last->keys == VERTEX_KEYS ? vertices : last->length,
            .sum = last->sum,
            .labels.count = last->labels.count,
            .layers = overlay_retain(last->layers),
            .base = property_retain(last->flat_bytes ? last : last->base),
            .change_bytes = last->change_bytes,
            .new_texts = last->new_texts ? ids_retain(last->new_texts) : NULL,
            .size_of_serial = overlay_retain(last->size_of_serial),
            .lock = PTHREAD_MUTEX_INITIALIZER,
        };
    return next;
}

static uint32_t find_serial(const struct property *property, struct id text)
{
    uint32_t found;
    if (property->new_texts && ids_find(property->new_texts, text, &found))
        return property_base_serials(property) + found;
    return labels_find_id(labels_of(property->base), text);
}

static struct id given_text(const void *labels, uint32_t label)
{
    return label_as_id(labels, label);
}

uint32_t *property_add_texts(struct property *next, const struct labels *given,
                             struct host_work work)
{
    uint32_t *serials = counted_alloc(work.budget, given->count * (2 * sizeof *serials), work.err);
    if (!serials)
        return NULL;
    uint32_t *unknown = serials + given->count, first_new = property_serials(next);
    struct id_choice texts = {given_text, given, unknown, 0};
    bool ok = true;
    for (uint32_t code = 0; ok && code < given->count; code++) {
        struct id text = label_as_id(given, code);
        if ((serials[code] = find_serial(next, text)) == NO_LABEL) {
            serials[code] = first_new + texts.count;
            unknown[texts.count++] = code;
            next->change_bytes += CHANGE_BYTES + text.length;
        }
        ok = check_now_and_then(work.control, code, work.err);
    }
    if (ok && (texts.count == 0 || ids_extend(&next->new_texts, &texts, work)))
        return serials;
    counted_free(serials);
    return NULL;
}

union datum datum_replace(union datum present, union datum given)
{
    (void)present;
    return given;
}

union datum datum_keep(union datum present, union datum given)
{
    (void)given;
    return present;
}

union datum datum_add_reals(union datum present, union datum given)
{
    return (union datum){.real = present.real + given.real};
}

/* Values under keys: those of a property, or the sizes in its dictionary. */
struct map {
    enum property_keys keys;
    const uint32_t *base;
    uint64_t base_length;
    const struct overlay *layers;
};

/* Sorts the rows, and returns for each its key and the value that the map has for that. */
static struct overlay *look_up(struct map map, struct keyed_values *rows, struct error *err)
{
    struct overlay *present =
        keyed_values_sort(rows, err) ? overlay_new(rows->count, rows->budget, err) : NULL;
    if (!present)
        return NULL;
    for (uint64_t row = 0; row < rows->count; row++) {
        struct edge edge = edge_of_key(rows->keying, rows->items[row].key);
        uint64_t key = present->keys[row] = map.keys == EDGE_KEYS ? edge_key(edge) : edge.source;
        bool is_in_base = key < map.base_length && map.base[key] != NO_LABEL;
        present->values[row] = is_in_base ? (union datum){map.base[key]} : NULL_DATUM;
    }
    if (overlay_look_up(map.layers, present, rows->control, err))
        return present;
    overlay_free(present);
    return NULL;
}

/* Returns a layer with the keys whose values the rows change, or NULL on failure. Row i is left
 * with the old value of the layer's key i. */
static struct overlay *make_layer(struct map map, struct keyed_values *rows,
                                  datum_combiner *combine, struct error *err)
{
    struct overlay *layer = look_up(map, rows, err);
    if (!layer)
        return NULL;
    uint64_t kept = 0;
    for (uint64_t row = 0, turn = 0; row < rows->count; turn++) {
        if (!check_now_and_then(rows->control, turn, err)) {
            overlay_free(layer);
            return NULL;
        }
        uint64_t key = layer->keys[row];
        union datum old = layer->values[row], value = old;
        for (; row < rows->count && layer->keys[row] == key; row++) {
            union datum given = rows->items[row].value;
            value = is_null(value) || is_null(given) ? given : combine(value, given);
        }
        if (value.integer != old.integer) {
            rows->items[kept].value = old;
            layer->keys[kept] = key;
            layer->values[kept++] = value;
        }
    }
    rows->count = layer->count = kept;
    return layer;
}

/* Takes `layer`. */
static bool add_layer(struct property *next, struct overlay **layers, struct overlay *layer,
                      struct host_work work)
{
    next->change_bytes += layer->count * CHANGE_BYTES;
    return overlay_push(layers, layer, next->keys == EDGE_KEYS, work);
}

/* What a serial's size changes by. A loss is -1 in 32 bits, since in 64 that would be a null. */
#define GAIN ((union datum){1})
#define LOSS ((union datum){UINT32_MAX})

static union datum add_sizes(union datum present, union datum given)
{
    return (union datum){(uint32_t)(present.integer + given.integer)};
}

/* Keeps the dictionary's count and sizes in step with what make_layer() gave. */
static bool update_sizes(struct property *next, const struct keyed_values *old,
                         const struct overlay *layer, struct host_work work)
{
    struct keyed_values moves = {.keying = keying_of_vertices(property_serials(next)),
                                 .budget = work.budget,
                                 .control = work.control};
    if (!keyed_values_reserve(&moves, 2 * layer->count, work.err))
        return false;
    moves.count = 0;
    for (uint64_t i = 0; i < layer->count; i++) {
        union datum from = old->items[i].value, to = layer->values[i];
        if (!is_null(from))
            moves.items[moves.count++] = (struct keyed_value){key_of_vertex(from.integer), LOSS};
        if (!is_null(to))
            moves.items[moves.count++] = (struct keyed_value){key_of_vertex(to.integer), GAIN};
    }
    struct map map = {VERTEX_KEYS, next->base ? next->base->labels.sizes : NULL,
                      property_base_serials(next), next->size_of_serial};
    struct overlay *sizes = make_layer(map, &moves, add_sizes, work.err);
    for (uint64_t i = 0; sizes && i < sizes->count; i++) {
        union datum before = moves.items[i].value;
        next->labels.count += (sizes->values[i].integer > 0) - (!is_null(before) && before.integer);
    }
    counted_free(moves.items);
    return sizes && add_layer(next, &next->size_of_serial, sizes, work);
}

/* Updates the length and the sum, and turns the rows into net changes. */
static void note_changes(struct property *next, struct keyed_values *rows,
                         const struct overlay *layer)
{
    for (uint64_t i = 0; i < layer->count; i++) {
        union datum old = rows->items[i].value, value = layer->values[i];
        if (next->keys == EDGE_KEYS)
            next->length += is_null(old) - is_null(value);
        if (next->type == NUMBER_FLOAT64)
            next->sum =
                next->sum - (is_null(old) ? 0 : old.real) + (is_null(value) ? 0 : value.real);
        rows->items[i] = (struct keyed_value){layer->keys[i] << 1 | !is_null(old), value};
    }
}

/* Compacts `next` once its changes are large beside its base, and replaces `*property` by it. The
 * layers of an edge property include its base, so overlay_push() has compacted that. */
static bool publish(struct property **property, struct property *next, struct host_work work)
{
    uint64_t flat_bytes =
        next->length * number_bytes(next->type) + property_extra_bytes(next->base);
    if (next->is_coded && next->labels.count == 0) {
        next = NULL;
    } else if (next->keys == EDGE_KEYS) {
        next->values = next->layers->below ? NULL : next->layers->values;
    } else if (is_due_to_merge(next->change_bytes, flat_bytes)) {
        if (!property_flatten(next, work))
            return false;
        next = next->flat;
    }
    property_free(*property);
    *property = property_retain(next);
    return true;
}

bool property_update(struct property **property, struct property *next, struct keyed_values *rows,
                     datum_combiner *combine, struct host_work work)
{
    const struct property *base = next->base;
    struct map map = {next->keys, base ? base->values : NULL, base ? base->length : 0,
                      next->layers};
    struct overlay *layer = make_layer(map, rows, combine, work.err);
    if (!layer)
        return false;
    if (layer->count == 0 || (next->is_coded && !update_sizes(next, rows, layer, work))) {
        overlay_free(layer);
        return rows->count == 0;
    }
    note_changes(next, rows, layer);
    return add_layer(next, &next->layers, layer, work) && publish(property, next, work);
}
