/* A stable counting sort by classes of degree. */
#include "gpu/triangles/out_of_core/order.h"

#include "runtime/counted.h"
#include "runtime/steps.h"

#include <math.h>

enum {
    /* A class is a degree as a floating-point number, with this many bits after the leading one. */
    FRACTION_BITS = 4,
    CLASSES = (32 - FRACTION_BITS + 1) << FRACTION_BITS,
    STEP_VERTICES = 1 << 19, /* A huge page of numbers. */
};

struct sorting {
    const struct graph_image *image;
    uint32_t (*places)[CLASSES]; /* For each step: first counts, then the next numbers. */
    uint32_t *number_of;
};

static uint32_t class_of(const struct graph_image *image, uint64_t vertex)
{
    uint32_t degree = (uint32_t)(image->offsets[vertex + 1] - image->offsets[vertex]);
    uint32_t dropped = 31 - FRACTION_BITS - (uint32_t)__builtin_clz(degree | 1U << FRACTION_BITS);
    return (dropped << FRACTION_BITS) + (degree >> dropped);
}

static bool count_classes(void *context, size_t step, struct error *err)
{
    (void)err;
    const struct sorting *sorting = context;
    uint64_t end = step_end(step, STEP_VERTICES, sorting->image->vertices);
    for (uint64_t vertex = step * STEP_VERTICES; vertex < end; vertex++)
        sorting->places[step][class_of(sorting->image, vertex)]++;
    return true;
}

static bool give_numbers(void *context, size_t step, struct error *err)
{
    (void)err;
    const struct sorting *sorting = context;
    uint64_t end = step_end(step, STEP_VERTICES, sorting->image->vertices);
    for (uint64_t vertex = step * STEP_VERTICES; vertex < end; vertex++)
        sorting->number_of[vertex] = sorting->places[step][class_of(sorting->image, vertex)]++;
    return true;
}

/* Returns the first number of the last class, that of degree 0. */
static uint32_t place_classes(const struct sorting *sorting, size_t steps)
{
    uint32_t next = 0, first = 0;
    for (size_t degree_class = CLASSES; degree_class-- > 0;) {
        first = next;
        for (size_t step = 0; step < steps; step++) {
            uint32_t count = sorting->places[step][degree_class];
            sorting->places[step][degree_class] = next;
            next += count;
        }
    }
    return first;
}

bool order_on_host(const struct graph_image *image, struct degree_order *order,
                   struct budget *budget, const struct control *control, struct error *err)
{
    size_t steps = divide_up(image->vertices, STEP_VERTICES);
    struct sorting sorting = {.image = image};
    bool ok =
        (sorting.places = counted_alloc(budget, steps * sizeof *sorting.places, err)) &&
        (sorting.number_of = counted_alloc(budget, image->vertices * sizeof(uint32_t), err)) &&
        run_steps(count_classes, &sorting, steps, image->vertices, control, err);
    uint32_t linked = ok ? place_classes(&sorting, steps) : 0;
    ok = ok && run_steps(give_numbers, &sorting, steps, image->vertices, control, err);
    counted_free(sorting.places);
    if (ok)
        *order = (struct degree_order){sorting.number_of, linked};
    else
        counted_free(sorting.number_of);
    return ok;
}

/* If n entries are earlier, so are n / c vertices, where c is how often one can be repeated: twice
 * in both_ways(). Each has at least 16 n / 17 entries itself, and there are c * arcs in all. */
uint64_t earlier_neighbours_bound(const struct graph_image *image)
{
    const double class_width = 1 + 1.0 / (1 << FRACTION_BITS);
    uint64_t repeats = image->directed ? 2 : 1;
    return repeats * ((uint64_t)sqrt(class_width * (double)image->arcs) + 1);
}
