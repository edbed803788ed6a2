#include "server/methods/export/edge_rows.h"

#include "runtime/counted.h"
#include "runtime/steps.h"

#include <stdlib.h>

enum { SOURCES_PER_STEP = 1 << 12 };

static int compare_vertices(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* The first of the sorted `list` that is not below `vertex`. */
static const uint32_t *lower_bound(const uint32_t *list, const uint32_t *end, uint32_t vertex)
{
    while (list < end) {
        const uint32_t *middle = list + (end - list) / 2;
        if (*middle < vertex)
            list = middle + 1;
        else
            end = middle;
    }
    return list;
}

struct numbering {
    const struct graph_image *image;
    struct id_places places;
    uint64_t *first_rows;
    uint32_t *targets;
};

/* Counts a source's rows, and if `targets` is not NULL, lists them in order. Only a list with a
 * vertex that an update added can need sorting. */
static size_t list_targets(const struct numbering *numbering, uint32_t source, uint32_t *targets)
{
    const struct graph_image *image = numbering->image;
    uint32_t vertex = id_vertex_at(numbering->places, source),
             lowest = image->directed ? 0 : source;
    const uint32_t *arc = image->neighbours + image->offsets[vertex],
                   *end = image->neighbours + image->offsets[vertex + 1];
    if (!targets && (image->directed || !numbering->places.place_of))
        return (size_t)(end - lower_bound(arc, end, lowest));
    size_t count = 0;
    bool is_sorted = true;
    for (; arc < end; arc++) {
        uint32_t target = id_place_of(numbering->places, *arc);
        if (target >= lowest && targets) {
            is_sorted = is_sorted && (!count || targets[count - 1] < target);
            targets[count] = target;
        }
        count += target >= lowest;
    }
    if (!is_sorted)
        qsort(targets, count, sizeof *targets, compare_vertices);
    return count;
}

static bool visit_sources(void *context, size_t step, struct error *err)
{
    (void)err;
    const struct numbering *numbering = context;
    uint64_t end = step_end(step, SOURCES_PER_STEP, numbering->image->vertices);
    for (uint32_t source = step * SOURCES_PER_STEP; source < end; source++)
        if (numbering->targets)
            list_targets(numbering, source, numbering->targets + numbering->first_rows[source]);
        else
            numbering->first_rows[source + 1] = list_targets(numbering, source, NULL);
    return true;
}

/* Fills in `first_rows`, and then any `targets`. */
static bool number_rows(struct numbering numbering, const struct control *control,
                        struct error *err)
{
    const struct graph_image *image = numbering.image;
    size_t steps = divide_up(image->vertices, SOURCES_PER_STEP);
    struct numbering counting = {image, numbering.places, numbering.first_rows};
    if (!run_steps(visit_sources, &counting, steps, image->arcs, control, err))
        return false;
    numbering.first_rows[0] = 0;
    for (uint32_t source = 0; source < image->vertices; source++)
        numbering.first_rows[source + 1] += numbering.first_rows[source];
    return !numbering.targets ||
           run_steps(visit_sources, &numbering, steps, image->arcs, control, err);
}

static bool list_edges(struct graph_image **out, const struct graph_image *image,
                       struct id_places places, struct budget *budget,
                       const struct control *control, struct error *err)
{
    uint64_t edges = image->directed ? image->arcs : image->arcs / 2;
    struct graph_image *lists = *out = graph_image_new(budget, image->vertices, edges, true, err);
    return lists &&
           number_rows((struct numbering){image, places, lists->offsets, lists->neighbours},
                       control, err);
}

bool edge_rows_make(struct edge_rows *rows, struct graph_image *image, struct id_places places,
                    const double *weights, struct budget *budget, const struct control *control,
                    struct error *err)
{
    *rows = (struct edge_rows){.places = places, .weights = weights, .directed = image->directed};
    if (!places.place_of) { /* The lists are in the order of the ids, and need no copy. */
        rows->by_place = image;
        size_t bytes = ((size_t)image->vertices + 1) * sizeof *rows->first_rows;
        return image->directed ||
               ((rows->first_rows = counted_alloc(budget, bytes, err)) &&
                number_rows((struct numbering){image, places, rows->first_rows}, control, err));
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

static double weight_of(const struct edge_rows *rows, uint32_t source, uint32_t target)
{
    uint32_t from = id_vertex_at(rows->places, source), to = id_vertex_at(rows->places, target);
    struct edge edge =
        rows->directed || from < to ? (struct edge){from, to} : (struct edge){to, from};
    const uint32_t *arcs = rows->by_vertex->neighbours;
    const uint64_t *offsets = rows->by_vertex->offsets + edge.source;
    return rows->weights[lower_bound(arcs + offsets[0], arcs + offsets[1], edge.target) - arcs];
}

void edge_rows_get(const struct edge_rows *rows, uint64_t first, uint64_t count, uint32_t *sources,
                   uint32_t *targets, double *weights)
{
    const uint64_t *offsets = rows->by_place->offsets;
    const uint64_t *first_rows = rows->first_rows ? rows->first_rows : offsets;
    uint32_t source = 0;
    for (uint32_t end = rows->by_place->vertices; end - source > 1;) {
        uint32_t middle = source + (end - source) / 2;
        *(first_rows[middle] <= first ? &source : &end) = middle;
    }
    for (uint64_t done = 0; done < count; source++) {
        uint64_t left = first_rows[source + 1] - (first + done), end = smaller(done + left, count);
        for (const uint32_t *arc = rows->by_place->neighbours + offsets[source + 1] - left;
             done < end; done++) {
            sources[done] = source;
            targets[done] = *arc++;
        }
    }
    for (uint64_t i = 0; weights && i < count; i++)
        weights[i] =
            rows->by_vertex ? weight_of(rows, sources[i], targets[i]) : rows->weights[first + i];
}
