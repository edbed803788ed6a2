#include "gpu/triangles/out_of_core/both_ways.h"

#include "runtime/steps.h"

#include <string.h>

enum { STEP_VERTICES = 1 << 12 };

/* offsets[v + 1] of the result is first the number of arcs into v, and then where the next goes. */
struct turning {
    const struct graph_image *image;
    struct graph_image *result;
};

static bool count_arrivals(void *context, size_t step, struct error *err)
{
    (void)err;
    const struct turning *turning = context;
    const struct graph_image *image = turning->image;
    uint64_t *counts = turning->result->offsets + 1;
    uint64_t end = image->offsets[step_end(step, STEP_VERTICES, image->vertices)];
    for (uint64_t arc = image->offsets[step * STEP_VERTICES]; arc < end; arc++)
        __atomic_fetch_add(&counts[image->neighbours[arc]], 1, __ATOMIC_RELAXED);
    return true;
}

static bool fill_lists(void *context, size_t step, struct error *err)
{
    (void)err;
    const struct turning *turning = context;
    const struct graph_image *image = turning->image;
    uint64_t *next = turning->result->offsets + 1;
    uint32_t *entries = turning->result->neighbours;
    uint64_t end = step_end(step, STEP_VERTICES, image->vertices);
    for (uint64_t vertex = step * STEP_VERTICES; vertex < end; vertex++) {
        const uint32_t *list = image->neighbours + image->offsets[vertex];
        uint64_t length = image->offsets[vertex + 1] - image->offsets[vertex];
        memcpy(entries + __atomic_fetch_add(&next[vertex], length, __ATOMIC_RELAXED), list,
               length * sizeof *list);
        for (uint64_t i = 0; i < length; i++)
            entries[__atomic_fetch_add(&next[list[i]], 1, __ATOMIC_RELAXED)] = (uint32_t)vertex;
    }
    return true;
}

static void place_lists(const struct turning *turning)
{
    const uint64_t *leaving = turning->image->offsets;
    uint64_t *next = turning->result->offsets + 1, arrived = 0;
    for (uint32_t vertex = 0; vertex < turning->image->vertices; vertex++) {
        uint64_t count = next[vertex];
        next[vertex] = leaving[vertex] + arrived;
        arrived += count;
    }
}

struct graph_image *both_ways(const struct graph_image *image, struct budget *budget,
                              const struct control *control, struct error *err)
{
    size_t steps = divide_up(image->vertices, STEP_VERTICES);
    struct turning turning = {
        image, graph_image_new(budget, image->vertices, 2 * image->arcs, false, err)};
    if (turning.result && run_steps(count_arrivals, &turning, steps, image->arcs, control, err)) {
        place_lists(&turning);
        if (run_steps(fill_lists, &turning, steps, image->arcs, control, err))
            return turning.result;
    }
    graph_image_free(turning.result);
    return NULL;
}
