#include "gpu/triangles/out_of_core/order.h"
#include "runtime/counted.h"
#include "tests/unit/suite.h"

#include <stdlib.h>

static uint64_t degree_of(const struct graph_image *image, uint32_t vertex)
{
    return image->offsets[vertex + 1] - image->offsets[vertex];
}

/* The last size takes several threads. Only the offsets are read, so degrees can be of any size. */
START_TEST(ranks_are_a_permutation_by_falling_degree)
{
    static const uint32_t sizes[] = {1, 1000, 1200000};
    struct graph_image image = {.vertices = sizes[_i]};
    image.offsets = calloc(image.vertices + 1, sizeof *image.offsets);
    uint64_t state = 7, linked = 0;
    for (uint32_t vertex = 0; vertex < image.vertices; vertex++) {
        uint64_t degree = random_below(&state, UINT64_C(1) << random_below(&state, 33));
        image.offsets[vertex + 1] = image.offsets[vertex] + degree;
        linked += degree > 0;
    }
    struct budget budget = {.limit = UINT64_MAX};
    struct control control = {0};
    struct degree_order order;
    struct error err;
    ck_assert(order_on_host(&image, &order, &budget, &control, &err));
    ck_assert_uint_eq(order.linked, linked);

    uint32_t *vertex_at = calloc(image.vertices, sizeof *vertex_at), number = 0;
    for (uint32_t vertex = 0; vertex < image.vertices; vertex++)
        vertex_at[order.number_of[vertex]] = vertex;
    for (uint64_t least = UINT32_MAX; number < image.vertices; number++) {
        uint64_t degree = degree_of(&image, vertex_at[number]);
        if (order.number_of[vertex_at[number]] != number || 16 * degree > 17 * least)
            break;
        least = degree < least ? degree : least;
    }
    ck_assert_uint_eq(number, image.vertices);
    counted_free(order.number_of);
    ck_assert_uint_eq(budget_used(&budget), 0);
    free(vertex_at);
    free(image.offsets);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, ranks_are_a_permutation_by_falling_degree, 0, 3);
}
