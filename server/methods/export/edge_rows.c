#include "server/methods/export/edge_rows.h"

#include "runtime/counted.h"
#include "runtime/steps.h"

#include <stdlib.h>

static int compare_vertices(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* Returns the length. Only a list with a vertex that an update added can need sorting. */
static size_t list_targets(uint32_t *targets, const struct graph_image *image,
                           struct id_places places, uint32_t source)
{
    uint32_t vertex = id_vertex_at(places, source), lowest = image->directed ? 0 : source;
    size_t count = 0;
    bool is_sorted = true;
    for (uint64_t arc = image->offsets[vertex]; arc < image->offsets[vertex + 1]; arc++) {
        uint32_t target = id_place_of(places, image->neighbours[arc]);
        if (target < lowest)
            continue;
        is_sorted = is_sorted && (!count || targets[count - 1] < target);
        targets[count++] = target;
    }
    if (!is_sorted)
        qsort(targets, count, sizeof *targets, compare_vertices);
    return count;
}

static bool list_edges(struct graph_image **out, const struct graph_image *image,
                       struct id_places places, struct budget *budget,
                       const struct control *control, struct error *err)
{
    uint64_t edges = image->directed ? image->arcs : image->arcs / 2, listed = 0;
    struct graph_image *lists = *out = graph_image_new(budget, image->vertices, edges, true, err);
    if (!lists)
        return false;
    for (uint32_t source = 0; source < image->vertices; source++) {
        if (!check_now_and_then(control, source, err))
            return false;
        lists->offsets[source] = listed;
        listed += list_targets(lists->neighbours + listed, image, places, source);
    }
    lists->offsets[image->vertices] = listed;
    return true;
}

/* For symmetric lists in the order of the ids, which need no copy. */
static bool number_rows(struct edge_rows *rows, struct budget *budget,
                        const struct control *control, struct error *err)
{
    const struct graph_image *lists = rows->by_place;
    size_t bytes = ((size_t)lists->vertices + 1) * sizeof *rows->first_rows;
    if (!(rows->first_rows = counted_alloc(budget, bytes, err)))
        return false;
    for (uint32_t source = 0; source < lists->vertices; source++) {
        if (!check_now_and_then(control, source, err))
            return false;
        uint64_t count = 0;
        for (uint64_t arc = lists->offsets[source]; arc < lists->offsets[source + 1]; arc++)
            count += lists->neighbours[arc] > source;
        rows->first_rows[source + 1] = rows->first_rows[source] + count;
    }
    return true;
}

bool edge_rows_make(struct edge_rows *rows, struct graph_image *image, struct id_places places,
                    const double *weights, struct budget *budget, const struct control *control,
                    struct error *err)
{
    *rows = (struct edge_rows){.places = places, .weights = weights, .directed = image->directed};
    if (!places.place_of) {
        rows->by_place = image;
        return image->directed || number_rows(rows, budget, control, err);
    }
    bool ok = list_edges(&rows->by_place, image, places, budget, control, err) &&
              (!weights ||
               list_edges(&rows->by_vertex, image, (struct id_places){0}, budget, control, err));
    graph_image_free(image);
    return ok;
}

void edge_rows_free(struct edge_rows *rows)
{
    graph_image_free(rows->by_place);
    graph_image_free(rows->by_vertex);
    counted_free(rows->first_rows);
    *rows = (struct edge_rows){0};
}

struct edge edge_rows_get(struct edge_rows *rows, uint64_t row)
{
    const uint64_t *offsets = rows->by_place->offsets;
    const uint64_t *first_rows = rows->first_rows ? rows->first_rows : offsets;
    if (row < first_rows[rows->cursor])
        rows->cursor = 0;
    while (row >= first_rows[rows->cursor + 1])
        rows->cursor++;
    uint64_t arc = offsets[rows->cursor + 1] - (first_rows[rows->cursor + 1] - row);
    return (struct edge){rows->cursor, rows->by_place->neighbours[arc]};
}

double edge_rows_weight(struct edge_rows *rows, uint64_t row)
{
    const struct graph_image *lists = rows->by_vertex;
    if (!lists)
        return rows->weights[row];
    struct edge edge = edge_rows_get(rows, row);
    uint32_t from = id_vertex_at(rows->places, edge.source);
    uint32_t to = id_vertex_at(rows->places, edge.target);
    edge = rows->directed || from < to ? (struct edge){from, to} : (struct edge){to, from};
    const uint64_t *offsets = lists->offsets + edge.source;
    const uint32_t *arc = bsearch(&edge.target, lists->neighbours + offsets[0],
                                  offsets[1] - offsets[0], sizeof *arc, compare_vertices);
    return rows->weights[arc - lists->neighbours];
}
