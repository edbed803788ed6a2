#include "server/store/format/net_changes.h"

#include "runtime/arithmetic.h"
#include "runtime/steps.h"

#include <string.h>

bool net_changes_settle(struct keyed_values *rows, struct error *err)
{
    if (!keyed_values_sort(rows, err))
        return false;
    uint64_t kept = 0, first_of_arc = 0;
    for (uint64_t i = 0; i < rows->count; i++) {
        struct keyed_value row = rows->items[i];
        if (kept > 0 && rows->items[kept - 1].key != row.key)
            first_of_arc = kept;
        if (is_null(row.value))
            kept = first_of_arc;
        if (kept == first_of_arc || is_null(rows->items[kept - 1].value))
            rows->items[kept++] = row;
    }
    rows->count = kept;
    return true;
}

/* The arcs slide towards the front of their block. Each insertion takes one spare place, so writing
 * never overtakes reading. */
struct slide {
    const uint32_t *from;
    uint32_t *to;
    uint64_t read, written;
};

static void slide_up_to(struct slide *slide, uint64_t end)
{
    memmove(slide->to + slide->written, slide->from + slide->read,
            (end - slide->read) * sizeof *slide->to);
    slide->written += end - slide->read;
    slide->read = end;
}

static void change_arc(struct slide *slide, uint64_t start, uint64_t end, uint32_t target,
                       bool is_inserted)
{
    uint64_t low = larger(slide->read, start);
    for (uint64_t high = end; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (slide->from[middle] < target)
            low = middle + 1;
        else
            high = middle;
    }
    slide_up_to(slide, low);
    slide->read += low < end && slide->from[low] == target;
    if (is_inserted)
        slide->to[slide->written++] = target;
}

bool net_changes_apply_to_lists(const struct keyed_values *rows, struct graph_image *image,
                                uint32_t vertices, uint64_t spare_arcs, struct error *err)
{
    struct slide slide = {image->neighbours, image->neighbours - spare_arcs, 0, 0};
    uint64_t row = 0, start = 0;
    for (uint32_t vertex = 0; vertex < vertices; vertex++) {
        if (!check_now_and_then(rows->control, vertex, err))
            return false;
        uint64_t end = vertex < image->vertices ? image->offsets[vertex + 1] : image->arcs;
        image->offsets[vertex] = slide.written + (start - slide.read);
        for (; row < rows->count; row++) {
            struct edge arc = edge_of_key(rows->keying, rows->items[row].key);
            if (arc.source != vertex)
                break;
            change_arc(&slide, start, end, arc.target, !is_null(rows->items[row].value));
        }
        start = end;
    }
    slide_up_to(&slide, image->arcs);
    image->vertices = vertices;
    image->neighbours = slide.to;
    image->offsets[vertices] = image->arcs = slide.written;
    return true;
}

static void move_weights(struct overlay *by_edge, uint64_t to, uint64_t from, uint64_t end)
{
    if (to == from)
        return;
    memmove(by_edge->keys + to, by_edge->keys + from, (end - from) * sizeof *by_edge->keys);
    memmove(by_edge->values + to, by_edge->values + from, (end - from) * sizeof *by_edge->values);
}

/* Leaves as rows the edges that are still to be added, under their edge_key(). */
static void remove_weights(struct keyed_values *rows, struct property *weights)
{
    struct overlay *by_edge = weights->layers;
    uint64_t unmoved = 0, removed = 0, at = 0, added = 0;
    for (uint64_t i = 0; i < rows->count; i++) {
        struct edge arc = edge_of_key(rows->keying, rows->items[i].key);
        if (rows->keying.both_ways && arc.source > arc.target)
            continue;
        struct keyed_value row = {edge_key(arc), rows->items[i].value};
        at = overlay_lower_bound(by_edge, row.key, at);
        bool is_there = at < by_edge->count && by_edge->keys[at] == row.key;
        if (is_there && is_null(row.value)) {
            weights->sum -= by_edge->values[at].real;
            move_weights(by_edge, unmoved - removed++, unmoved, at);
            unmoved = ++at;
        } else if (!is_there && !is_null(row.value)) {
            weights->sum += row.value.real;
            rows->items[added++] = row;
        }
    }
    move_weights(by_edge, unmoved - removed, unmoved, by_edge->count);
    by_edge->count -= removed;
    rows->count = added;
}

/* From the back, into the room that the overlay has there. */
static void add_weights(const struct keyed_values *rows, struct overlay *by_edge)
{
    uint64_t *keys = by_edge->keys, old = by_edge->count;
    union datum *values = by_edge->values;
    for (uint64_t left = rows->count; left > 0; left--) {
        struct keyed_value row = rows->items[left - 1];
        for (; old > 0 && keys[old - 1] > row.key; old--) {
            keys[old + left - 1] = keys[old - 1];
            values[old + left - 1] = values[old - 1];
        }
        keys[old + left - 1] = row.key;
        values[old + left - 1] = row.value;
    }
    by_edge->count += rows->count;
}

bool net_changes_apply_to_weights(struct keyed_values *rows, struct property *weights,
                                  struct error *err)
{
    remove_weights(rows, weights);
    if (!overlay_resize(&weights->layers, weights->layers->count + rows->count, err))
        return false;
    add_weights(rows, weights->layers);
    weights->length = weights->layers->count;
    weights->values = weights->layers->values;
    return true;
}
