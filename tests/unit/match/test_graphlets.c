/* The tables of graphlets and triads, against every renumbering of their vertices. */
#include "query/graphlets.h"
#include "query/mask.h"
#include "query/pattern.h"
#include "tests/unit/suite.h"

static struct pattern shape_of(const char *text)
{
    struct named_pattern pattern;
    struct error err = {0};
    ck_assert_msg(pattern_parse(&pattern, text, &err), "%s", err.message);
    for (int v = 0; v < pattern.shape.vertices; v++)
        ck_assert(pattern.names[v][0] == 'a' + v);
    struct pattern shape = pattern.shape;
    pattern_free(&pattern);
    return shape;
}

/* Whether some isomorphism takes vertex `from` of one shape to vertex `to` of the other. */
static bool maps_to(const struct pattern *one, int from, const struct pattern *other, int to)
{
    int count = one->vertices, maps = 1;
    for (int v = 0; v < count; v++)
        maps *= count;
    for (int map = 0; map < maps && count == other->vertices; map++) {
        int image[MAX_GRAPHLET_VERTICES] = {0};
        for (int v = 0, rest = map; v < count; v++, rest /= count)
            image[v] = rest % count;
        bool fits = image[from] == to;
        for (int u = 0; u < count && fits; u++)
            for (int v = 0; v < count; v++)
                fits &=
                    (u == v) == (image[u] == image[v]) &&
                    mask_has(one->joined[u], v) == mask_has(other->joined[image[u]], image[v]) &&
                    mask_has(one->arcs[u], v) == mask_has(other->arcs[image[u]], image[v]);
        if (fits)
            return true;
    }
    return false;
}

START_TEST(vertices_share_an_orbit_only_under_an_isomorphism)
{
    const struct graphlet *graphlet = &graphlets[_i];
    struct pattern shape = shape_of(graphlet->pattern);
    ck_assert_int_eq(shape.vertices, graphlet->vertices);
    ck_assert(graphlets_up_to(shape.vertices - 1) <= _i && _i < graphlets_up_to(shape.vertices));
    for (int u = 0; u < shape.vertices; u++) {
        int orbit = graphlet->orbits[u];
        ck_assert(orbits_up_to(shape.vertices - 1) <= orbit &&
                  orbit < orbits_up_to(shape.vertices));
        for (const struct graphlet *other = graphlets; other <= graphlet; other++) {
            struct pattern other_shape = shape_of(other->pattern);
            for (int v = 0; v < other->vertices; v++) {
                ck_assert(maps_to(&shape, u, &other_shape, v) == (orbit == other->orbits[v]));
                ck_assert(other == graphlet || other->orbits[v] < orbit);
            }
        }
    }
}
END_TEST

START_TEST(triads_differ_and_have_the_pairs_that_their_names_count)
{
    struct pattern shape = shape_of(triads[_i].pattern);
    ck_assert_int_eq(shape.vertices, 3);
    int pairs[3] = {0};
    for (int u = 0, v = 2; u < 3; v = u++)
        pairs[2 - mask_has(shape.arcs[u], v) - mask_has(shape.arcs[v], u)]++;
    for (int digit = 0; digit < 3; digit++)
        ck_assert_int_eq(triads[_i].name[digit] - '0', pairs[digit]);
    for (int earlier = 0; earlier < _i; earlier++) {
        struct pattern other = shape_of(triads[earlier].pattern);
        for (int v = 0; v < 3; v++)
            ck_assert(!maps_to(&shape, 0, &other, v));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, vertices_share_an_orbit_only_under_an_isomorphism, 0, GRAPHLETS);
    tcase_add_loop_test(tests, triads_differ_and_have_the_pairs_that_their_names_count, 0, TRIADS);
}
