/* A sum counts the ways to lay a shape on the graph, including those where two of its
 * vertices coincide. A formula takes these away again, as multiples of smaller shapes. An induced
 * count is the plain one less the copies inside denser shapes of the same size. */
#include "query/formula.h"

#include "query/mask.h"
#include "query/shapes.h"

#include <string.h>

enum { ANY_SIZE = 0 };

enum meaning { PLAIN = 1, INDUCED = 2, EITHER = PLAIN | INDUCED };

struct formula {
    const char *name, *method;
    const char *shape; /* As shape_find() knows it. */
    int vertices;
    enum meaning meaning;
    int8_t coefficients[FORMULA_SUMS];
    int divisor;
    int spine; /* The summation's `size` is the pattern's vertices less this. */
};

#define DEGREES "degrees"
#define AT_EDGES "degrees and triangles at each edge"
#define AT_VERTICES "degrees and triangles at each vertex and edge"
#define WITH_CLIQUES "4-cliques, degrees and triangles at each edge"
#define WITH_SQUARES "4-cycles, degrees and triangles at each edge"
#define WITH_BOTH "4-cliques, 4-cycles, degrees and triangles at each edge"

/* The first that fits is taken, so the small members of a family come before it.
 * SUM_EDGE_TRIANGLES is three times the triangles, and SUM_PAW_SIDES twice the paws. */
// clang-format off
static const struct formula formulas[] = {
    {"vertex", "the number of vertices", "vertex", 1, EITHER, {[SUM_STARS] = 1}, 1, 1},
    {"edge", DEGREES, "edge", 2, EITHER, {[SUM_STARS] = 1}, 2, 1},
    {"triangle", "triangles at each edge", "triangle", 3, EITHER, {[SUM_EDGE_TRIANGLES] = 1}, 3, 0},
    {"diamond", "triangles at each edge", "diamond", 4, PLAIN, {[SUM_DIAMONDS] = 1}, 1, 0},
    {"star", DEGREES, "star", ANY_SIZE, PLAIN, {[SUM_STARS] = 1}, 1, 1},
    {"book", "triangles at each edge", "book", ANY_SIZE, PLAIN, {[SUM_BOOKS] = 1}, 1, 2},
    {"clique", "cliques in each vertex's neighbourhood", "clique", ANY_SIZE, EITHER,
     {[SUM_CLIQUES] = 1}, 1, 0},

    {"path4", AT_EDGES, "path", 4, PLAIN, {[SUM_PATHS] = 1, [SUM_EDGE_TRIANGLES] = -1}, 1, 0},
    {"paw", AT_EDGES, "paw", 4, PLAIN, {[SUM_PAW_SIDES] = 1}, 2, 0},
    {"cycle4", "wedges between each pair of vertices", "cycle", 4, PLAIN,
     {[SUM_SQUARES] = 1}, 1, 0},

    {"path5", WITH_SQUARES, "path", 5, PLAIN,
     {[SUM_ONWARD_SQUARES] = 1, [SUM_REPEATED_STEPS] = -1, [SUM_SQUARES] = -8,
      [SUM_PAW_SIDES] = -2, [SUM_EDGE_TRIANGLES] = -2}, 2, 0},
    {"fork", AT_EDGES, "fork", 5, PLAIN, {[SUM_FORKS] = 1, [SUM_PAW_SIDES] = -1}, 1, 0},
    {"cricket", "degrees and triangles at each vertex", "cricket", 5, PLAIN,
     {[SUM_CRICKETS] = 1}, 1, 0},
    {"bull", AT_EDGES, "bull", 5, PLAIN, {[SUM_BULLS] = 1, [SUM_DIAMONDS] = -2}, 1, 0},
    {"tadpole", AT_VERTICES, "tadpole", 5, PLAIN,
     {[SUM_LONG_TAILS] = 1, [SUM_PAW_SIDES] = -1, [SUM_EDGE_TRIANGLES] = -2, [SUM_DIAMONDS] = -4},
     1, 0},
    {"bowtie", "triangles at each vertex and edge", "bowtie", 5, PLAIN,
     {[SUM_BOWTIES] = 1, [SUM_DIAMONDS] = -2}, 1, 0},
    {"dart", AT_EDGES, "dart", 5, PLAIN, {[SUM_DARTS] = 1}, 1, 0},
    {"banner", WITH_SQUARES, "banner", 5, PLAIN,
     {[SUM_SQUARE_TAILS] = 1, [SUM_DIAMONDS] = -4}, 2, 0},
    {"house", "4-cycles and triangles at each edge", "house", 5, PLAIN,
     {[SUM_SQUARE_ROOFS] = 1, [SUM_DIAMONDS] = -4}, 1, 0},
    {"cycle5", "wedges between each pair of vertices", "cycle", 5, PLAIN,
     {[SUM_PENTAGONS] = 1}, 1, 0},

    {"induced wedge", AT_EDGES, "wedge", 3, INDUCED,
     {[SUM_WEDGES] = 1, [SUM_EDGE_TRIANGLES] = -1}, 1, 0},
    {"induced claw", WITH_CLIQUES, "claw", 4, INDUCED,
     {[SUM_CLAWS] = 2, [SUM_PAW_SIDES] = -1, [SUM_DIAMONDS] = 4, [SUM_CLIQUES] = -8}, 2, 0},
    {"induced path4", WITH_BOTH, "path", 4, INDUCED,
     {[SUM_PATHS] = 1, [SUM_EDGE_TRIANGLES] = -1, [SUM_PAW_SIDES] = -1, [SUM_SQUARES] = -4,
      [SUM_DIAMONDS] = 6, [SUM_CLIQUES] = -12}, 1, 0},
    {"induced paw", WITH_CLIQUES, "paw", 4, INDUCED,
     {[SUM_PAW_SIDES] = 1, [SUM_DIAMONDS] = -8, [SUM_CLIQUES] = 24}, 2, 0},
    {"induced cycle4", "4-cliques, 4-cycles and triangles at each edge", "cycle", 4, INDUCED,
     {[SUM_SQUARES] = 1, [SUM_DIAMONDS] = -1, [SUM_CLIQUES] = 3}, 1, 0},
    {"induced diamond", "4-cliques and triangles at each edge", "diamond", 4, INDUCED,
     {[SUM_DIAMONDS] = 1, [SUM_CLIQUES] = -6}, 1, 0},
};
// clang-format on

/* Enough to tell each shape above from every other graph: stars, books and cliques are the only
 * graphs with their degrees, and the tests try all graphs of up to five vertices. */
struct outline {
    uint8_t with_degree[MAX_PATTERN_VERTICES];
    int triangle_corners;
};

static struct outline outline_of(const uint64_t *joined, int vertices)
{
    struct outline outline = {0};
    for (int vertex = 0; vertex < vertices; vertex++) {
        outline.with_degree[mask_size(joined[vertex])]++;
        for (uint64_t rest = joined[vertex]; rest;) {
            int neighbour = mask_take(&rest);
            outline.triangle_corners += mask_size(joined[neighbour] & rest);
        }
    }
    return outline;
}

static bool has_outline(const struct formula *formula, int vertices, const struct outline *outline)
{
    if (formula->vertices != ANY_SIZE && formula->vertices != vertices)
        return false;
    const struct shape *shape = shape_find(formula->shape, strlen(formula->shape));
    if (!shape_has_size(shape, vertices))
        return false;
    uint64_t joined[MAX_PATTERN_VERTICES];
    shape_draw(shape, vertices, joined);
    struct outline own = outline_of(joined, vertices);
    return own.triangle_corners == outline->triangle_corners &&
           memcmp(own.with_degree, outline->with_degree, sizeof own.with_degree) == 0;
}

static struct summation_query summation_for(const struct formula *formula, int vertices)
{
    struct summation_query summation = {0};
    for (int sum = 0; sum < FORMULA_SUMS; sum++)
        if (formula->coefficients[sum])
            summation.sums |= 1U << sum;
    if (summation.sums & (1U << SUM_STARS | 1U << SUM_BOOKS | 1U << SUM_CLIQUES))
        summation.size = vertices - formula->spine;
    return summation;
}

static const struct formula *clique_formula(void)
{
    const struct formula *formula = formulas;
    while (strcmp(formula->name, "clique") != 0)
        formula++;
    return formula;
}

/* For a pattern with labels, arcs or pins. */
static const struct formula *find_with_roles(const struct pattern *pattern,
                                             struct summation_query *summation)
{
    struct summation_query cliques = {1U << SUM_CLIQUES, pattern->vertices};
    for (int vertex = 0; vertex < pattern->vertices; vertex++)
        if (pattern->pins[vertex] != NO_PIN ||
            mask_size(pattern->joined[vertex]) + 1 < pattern->vertices)
            return NULL;
    if (pattern->vertices < 3 || !clique_roles_of(pattern, &cliques.roles))
        return NULL;
    *summation = cliques;
    return clique_formula();
}

const struct formula *formula_find(const struct pattern *pattern, struct summation_query *summation)
{
    for (int vertex = 0; vertex < pattern->vertices; vertex++)
        if (pattern->arcs[vertex] || pattern->labels[vertex] != NO_LABEL ||
            pattern->pins[vertex] != NO_PIN || pattern->lists[vertex].count)
            return find_with_roles(pattern, summation);
    struct outline outline = outline_of(pattern->joined, pattern->vertices);
    for (size_t i = 0; i < sizeof formulas / sizeof *formulas; i++) {
        const struct formula *formula = &formulas[i];
        if (formula->meaning & (pattern->induced ? INDUCED : PLAIN) &&
            has_outline(formula, pattern->vertices, &outline)) {
            *summation = summation_for(formula, pattern->vertices);
            return formula;
        }
    }
    return NULL;
}

const struct formula *formula_for_every_clique(uint32_t max_size, struct summation_query *summation)
{
    *summation = (struct summation_query){1U << SUM_CLIQUES, max_size, .every_size = true};
    return clique_formula();
}

const char *formula_name(const struct formula *formula)
{
    return formula->name;
}

const char *formula_method(const struct formula *formula)
{
    return formula->method;
}

bool formula_evaluate(const struct formula *formula, const struct count sums[FORMULA_SUMS],
                      struct count *subgraphs)
{
    struct count added = {0}, taken = {0};
    for (int sum = 0; sum < FORMULA_SUMS; sum++) {
        int coefficient = (int)formula->coefficients[sum];
        if (!coefficient)
            continue;
        struct count term = sums[sum];
        count_multiply(&term, coefficient < 0 ? -coefficient : coefficient);
        count_add(coefficient < 0 ? &taken : &added, &term);
    }
    *subgraphs = added;
    return count_subtract(subgraphs, &taken) && count_divide(subgraphs, formula->divisor) == 0;
}

uint32_t formula_number(const struct formula *formula)
{
    return formula ? (uint32_t)(formula - formulas) + 1 : 0;
}

const struct formula *formula_numbered(uint32_t number)
{
    return number ? &formulas[number - 1] : NULL;
}
