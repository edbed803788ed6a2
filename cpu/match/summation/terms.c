#include "cpu/match/summation/terms.h"

#include "cpu/triangles/edge.h"
#include "query/tail.h"

enum {
    OVER_EDGES = EDGE_SUMS | 1 << SUM_BOOKS | NEEDS_VERTEX_TRIANGLES | NEEDS_ONWARD,
    OVER_VERTICES = VERTEX_SUMS | 1 << SUM_STARS,
    STEPS_PER_ITEM = 8, /* For looking up its degrees and adding up its terms. */
};

/* One thread's. */
struct tally {
    alignas(CACHE_LINE) uint128_t plain[FIRST_KERNEL_SUM];
    struct count stars, books;
};

struct terms {
    struct summation_input input;
    uint64_t unit_items;
    /* For each vertex, from the pass over edges; NULL unless a sum needs them. */
    uint64_t *triangle_sides, *onward;
    uint32_t threads;
    struct tally *tallies;
};

uint64_t terms_bytes(const struct cpu_tuning *tuning, struct summation_query query,
                     uint32_t vertices)
{
    int per_vertex = !!(query.sums & NEEDS_VERTEX_TRIANGLES) + !!(query.sums & NEEDS_ONWARD);
    return array_bytes(1, sizeof(struct terms)) +
           array_bytes(tuning->threads, sizeof(struct tally)) +
           per_vertex * array_bytes(vertices, sizeof(uint64_t));
}

static void add_choices(struct count *sum, uint32_t items, uint32_t chosen)
{
    uint128_t ways = capped_choices(items, chosen);
    if (ways == TOO_MANY)
        count_add_choices(sum, 1, items, chosen);
    else if (ways)
        count_add_wide(sum, ways);
}

static void add_to_ends(uint64_t *totals, const struct dag_edge *edge, uint64_t at_source,
                        uint64_t at_target)
{
    uint64_t *of_source = totals + edge->source, *of_target = totals + edge->target;
    __atomic_fetch_add(of_source, at_source, __ATOMIC_RELAXED);
    __atomic_fetch_add(of_target, at_target, __ATOMIC_RELAXED);
}

static void sum_edges(void *context, struct team_range unit)
{
    const struct terms *terms = context;
    const struct summation_input *input = &terms->input;
    const struct csr *lists = &input->dag->csr;
    struct tally *tally = &terms->tallies[unit.thread];
    struct edge_walk walk = walk_edges(lists, unit.begin * terms->unit_items,
                                       smaller(unit.end * terms->unit_items, lists->arcs));
    for (struct dag_edge edge; walk_next(&walk, &edge);) {
        uint32_t d = dag_degree(input->dag, edge.source), e = dag_degree(input->dag, edge.target);
        uint32_t t = input->edge_triangles ? input->edge_triangles[walk.next - 1] : 0;
        for (uint32_t sums = input->query.sums & EDGE_SUMS; sums; sums &= sums - 1)
            tally->plain[__builtin_ctz(sums)] += summation_edge_term(__builtin_ctz(sums), d, e, t);
        if (asks_for(input->query, SUM_BOOKS))
            add_choices(&tally->books, t, input->query.size);
        if (terms->triangle_sides && t)
            add_to_ends(terms->triangle_sides, &edge, t, t);
        if (terms->onward)
            add_to_ends(terms->onward, &edge, e - 1, d - 1);
    }
}

static void sum_vertices(void *context, struct team_range unit)
{
    const struct terms *terms = context;
    const struct summation_input *input = &terms->input;
    struct tally *tally = &terms->tallies[unit.thread];
    uint64_t end = smaller(unit.end * terms->unit_items, input->dag->csr.vertices);
    for (uint64_t vertex = unit.begin * terms->unit_items; vertex < end; vertex++) {
        uint32_t d = dag_degree(input->dag, vertex);
        uint64_t t = terms->triangle_sides ? terms->triangle_sides[vertex] / 2 : 0;
        uint64_t onward = terms->onward ? terms->onward[vertex] : 0;
        for (uint32_t sums = input->query.sums & VERTEX_SUMS; sums; sums &= sums - 1)
            tally->plain[__builtin_ctz(sums)] +=
                summation_vertex_term(__builtin_ctz(sums), d, t, onward);
        if (asks_for(input->query, SUM_STARS))
            add_choices(&tally->stars, d, input->query.size);
    }
}

static void add_tallies(void *context, struct count sums[FORMULA_SUMS])
{
    const struct terms *terms = context;
    for (uint32_t thread = 0; thread < terms->threads; thread++) {
        const struct tally *tally = &terms->tallies[thread];
        for (int sum = 0; sum < FIRST_KERNEL_SUM; sum++)
            count_add_wide(&sums[sum], tally->plain[sum]);
        count_add(&sums[SUM_STARS], &tally->stars);
        count_add(&sums[SUM_BOOKS], &tally->books);
    }
}

void terms_start(struct call *call, struct arrays *arrays, const struct summation_input *input,
                 struct stage *stage)
{
    struct terms *terms = arrays_add(call, arrays, 1, sizeof *terms);
    if (!terms)
        return;
    struct summation_query query = input->query;
    const struct csr *lists = &input->dag->csr;
    /* Choosing k items takes k steps on numbers whose length grows with k. */
    uint64_t item_steps = STEPS_PER_ITEM + (uint64_t)query.size * query.size;
    *terms = (struct terms){*input, divide_up(call->tuning->grain, item_steps),
                            .threads = call->tuning->threads};
    terms->tallies = arrays_add_zeroed(call, arrays, terms->threads, sizeof(struct tally));
    if (query.sums & NEEDS_VERTEX_TRIANGLES)
        terms->triangle_sides = arrays_add_zeroed(call, arrays, lists->vertices, sizeof(uint64_t));
    if (query.sums & NEEDS_ONWARD)
        terms->onward = arrays_add_zeroed(call, arrays, lists->vertices, sizeof(uint64_t));

    uint64_t edges = query.sums & OVER_EDGES ? lists->arcs : 0;
    uint64_t vertices = query.sums & OVER_VERTICES ? lists->vertices : 0;
    *stage = (struct stage){sum_vertices, terms, .finish = add_tallies,
                            .units = divide_up(vertices, terms->unit_items),
                            .preparation = {sum_edges, divide_up(edges, terms->unit_items)}};
}
