#include "gpu/match/census/census.cuh"

#include "gpu/fingerprint.cuh"
#include "gpu/match/census/local.cuh"
#include "gpu/triangles/triangles.cuh"

#include <string.h>

static const uint32_t LOCAL_SUMS = (uint32_t)EDGE_SUMS | VERTEX_SUMS;
static const uint32_t WHOLE_SUMS = (1U << SUM_CLIQUES) - 1;
static const uint32_t SQUARE_SUMS =
    1 << SUM_SQUARES | 1 << SUM_SQUARE_ROOFS | 1 << SUM_SQUARE_TAILS;

bool census_needs_lists(const struct census_query *query)
{
    return query->sums &
           ~(1U << SUM_EDGE_TRIANGLES | 1U << SUM_DIAMONDS | 1U << SUM_BOOKS | 1U << SUM_CLIQUES);
}

/* The triangles' total, which is far quicker to count, gives SUM_EDGE_TRIANGLES. */
static bool needs_each_edge(const struct census_query *query)
{
    return query->sums & NEEDS_EDGE_TRIANGLES & ~(1U << SUM_EDGE_TRIANGLES);
}

uint64_t census_bytes(struct gpu_engine *engine, struct graph *graph,
                      const struct match_query *query)
{
    const struct census_query *census = &query->plan->census;
    uint64_t for_pass = local_bytes(graph), for_triangles = 0;
    if (census->sums & SQUARE_SUMS)
        for_pass = larger(for_pass, squares_bytes(graph));
    if (census->sums >> SUM_PENTAGONS & 1)
        for_pass = larger(for_pass, pentagons_bytes(graph, query->spare_bytes));
    if (census->sums >> SUM_CLIQUES & 1)
        for_pass = larger(for_pass, cliques_bytes(engine, graph, census->size, query->spare_bytes));
    if (census->sums & NEEDS_EDGE_TRIANGLES) {
        struct triangle_query total = {STRATEGY_AUTO, ORIENT_DEGREE, PER_GRAPH};
        for_triangles = gpu_triangles_bytes(&engine->base, graph, &total);
        if (!indexes_peek(&graph->indexes, &dag_index, ORIENT_DEGREE)) /* Our caller counts it. */
            for_triangles -= smaller(for_triangles, dag_cost(graph).kept);
    }
    return for_triangles + needs_each_edge(census) * graph->edges * sizeof(uint32_t) + for_pass +
           2 * ARRAYS_SLACK_BYTES;
}

void census_begin(struct gpu_stream *stream, struct census *census, struct graph *graph,
                  const struct match_query *query, const struct dag *dag,
                  const struct ranked_lists *lists, const struct hub_rows *hubs)
{
    struct pass *pass = &census->pass;
    *pass = {
        *dag, *lists, *hubs, NULL, query->plan->census, query->spare_bytes, query->is_distributed};
    if (pass->query.sums & NEEDS_EDGE_TRIANGLES) {
        struct triangle_query triangles = {STRATEGY_AUTO, ORIENT_DEGREE,
                                           needs_each_edge(&pass->query) ? PER_EDGE : PER_GRAPH};
        triangles.is_distributed = query->is_distributed && triangles.per == PER_GRAPH;
        if ((census->triangles =
                 gpu_triangles_prepare(&stream->base, graph, &triangles, stream->err)))
            pass->edge_triangles = gpu_triangles_per_edge(census->triangles);
        else
            stream_fail(stream);
    }
}

uint64_t census_fingerprint(struct gpu_stream *stream, const struct census *census)
{
    const struct tuning *tuning = stream->tuning;
    const struct pass *pass = &census->pass;
    uint64_t print = fingerprint_add_all(
        GPU_CENSUS,
        {pass->query.sums, pass->query.size, tuning->small_clique_list, tuning->warp_wedges,
         tuning->task_wedges, census->triangles ? census->triangles->fingerprint : 0});
    return fingerprint_add_numbering(stream, print, pass->dag.vertices, pass->dag.vertex_at,
                                     pass->dag.offsets);
}

struct piece_detail {
    enum { FRESH, HALF_OF_WORK, SUBSET } kind;
    union {
        struct census_work work;
        struct clique_subset subset;
    };
};
static_assert(sizeof(struct piece_detail) <= sizeof(match_piece::detail));

static struct census_work fresh_work(const struct census *census, const struct match_piece *piece)
{
    struct census_work work = {};
    const struct census_query *query = &census->pass.query;
    work.whole_sums = piece->part == 0 ? query->sums & WHOLE_SUMS : 0;
    if (census->triangles && !needs_each_edge(query)) {
        uint64_t units = census->triangles->units;
        work.triangles = {units * piece->part / piece->parts,
                          units * (piece->part + 1) / piece->parts, 1};
        work.whole_sums &= ~(1U << SUM_EDGE_TRIANGLES);
    }
    for (int sum = SUM_CLIQUES; sum < CENSUS_SUMS; sum++)
        for (struct portion &portion : work.of_sum[sum - SUM_CLIQUES])
            if (query->sums >> sum & 1)
                portion = {piece->part, UNCOUNTED_ITEMS, piece->parts};
    return work;
}

static bool has_items(const struct portion *portions)
{
    return portion_count(portions[0]) || portion_count(portions[1]);
}

static bool has_triangles_left(const struct census *census)
{
    return census->needs_edges || portion_count(census->work.triangles);
}

void census_take(struct census *census, const struct match_piece *piece)
{
    struct piece_detail detail;
    memcpy(&detail, piece->detail, sizeof detail);
    census->pass.subset = {};
    if (detail.kind == detail.SUBSET) {
        census->pass.subset = detail.subset;
        census->work = {};
        census->work.of_sum[0][ROOTS] = {detail.subset.root, detail.subset.root + UINT64_C(1), 1};
    } else {
        census->work = detail.kind == detail.FRESH ? fresh_work(census, piece) : detail.work;
    }
    uint32_t sums = census->work.whole_sums;
    for (int sum = SUM_CLIQUES; sum < CENSUS_SUMS; sum++)
        sums |= (uint32_t)has_items(census->work.of_sum[sum - SUM_CLIQUES]) << sum;
    census->needs_edges = sums & NEEDS_EDGE_TRIANGLES;
    census->sums_left = sums &= ~(1U << SUM_EDGE_TRIANGLES);
    census->passes_done = 0;
    census->passes = has_triangles_left(census) + ((sums & LOCAL_SUMS) != 0) +
                     __builtin_popcount(sums & ~LOCAL_SUMS);
}

/* The later passes do not count: their items are uncounted, and may be none. */
static bool can_be_halved(const struct census *census)
{
    const struct portion *portions = census->pass.portions;
    return portion_count(census->work.triangles) >= 2 ||
           (census->is_in_pass &&
            (portion_count(portions[0]) >= 2 || portion_count(portions[1]) >= 2));
}

static struct census_work halve(struct census_work *work)
{
    struct census_work given = {};
    uint64_t end = work->triangles.end;
    work->triangles.end -= portion_count(work->triangles) / 2;
    given.triangles = {work->triangles.end, end, 1};
    for (int i = 0; i < CENSUS_SUMS - SUM_CLIQUES; i++)
        for (int j = 0; j < PASS_PORTIONS; j++)
            given.of_sum[i][j] = portion_halve(&work->of_sum[i][j]);
    return given;
}

void census_split(struct gpu_stream *stream, struct census *census, struct match_piece *piece)
{
    bool is_at_cliques = census->is_in_pass && census->pass.sum == SUM_CLIQUES;
    struct cliques *cliques = &census->state.cliques;
    if (is_at_cliques)
        cliques_take_stock(stream, &census->pass, cliques);
    struct piece_detail detail = {};
    if (can_be_halved(census)) {
        detail.kind = detail.HALF_OF_WORK;
        detail.work = halve(&census->work);
        if (is_at_cliques)
            cliques_give_up(stream, cliques, detail.work.of_sum[0]);
    } else if (is_at_cliques &&
               (detail.subset = subset_split_off(stream, &cliques->walkers)).root) {
        detail.kind = detail.SUBSET;
    } else {
        return;
    }
    piece->parts = 1;
    memcpy(piece->detail, &detail, sizeof detail);
}

static bool count_triangles(struct gpu_stream *stream, struct census *census, struct match_run *run)
{
    struct triangle_run *triangles = census->triangles;
    struct census_work *work = &census->work;
    uint64_t *next = census->needs_edges ? &census->next_unit : &work->triangles.next;
    uint64_t end = census->needs_edges ? triangles->units : work->triangles.end;
    uint64_t before = triangles->triangles;
    if (*next < end)
        gpu_triangles_run(&stream->base, triangles, next, end, stream->err);
    census->pass.progress = fraction_done({*next, end});

    struct count *sum = &run->sums[SUM_EDGE_TRIANGLES];
    if (!census->needs_edges)
        count_add_wide(sum, (uint128_t)(triangles->triangles - before) * 3);
    else if (*next == end && work->whole_sums >> SUM_EDGE_TRIANGLES & 1)
        count_add_wide(sum, (uint128_t)triangles->triangles * 3);
    census->needs_edges &= *next < end;
    return *next == end;
}

static bool run_pass(struct gpu_stream *stream, struct census *census)
{
    struct pass *pass = &census->pass;
    if (pass->sum == SUM_CLIQUES)
        return cliques_step(stream, pass, &census->state.cliques);
    if (pass->sum == SUM_PENTAGONS)
        return pentagons_step(stream, pass, &census->state.pentagons);
    if (SQUARE_SUMS >> pass->sum & 1)
        return squares_step(stream, pass, &census->state.squares);
    if (pass->sum < FIRST_KERNEL_SUM)
        local_sums(stream, pass);
    else
        local_choices(stream, pass);
    return true;
}

void census_step(struct gpu_stream *stream, struct census *census, struct match_run *run)
{
    struct pass *pass = &census->pass;
    bool is_over = false;
    if (has_triangles_left(census)) {
        is_over = count_triangles(stream, census, run);
    } else if (census->sums_left) {
        pass->sum = __builtin_ctz(census->sums_left);
        pass->sums = run->sums;
        pass->portions =
            pass->sum < SUM_CLIQUES ? NULL : census->work.of_sum[pass->sum - SUM_CLIQUES];
        is_over = run_pass(stream, census);
        census->is_in_pass = !is_over;
        if (is_over) {
            for (int i = 0; pass->portions && i < PASS_PORTIONS; i++)
                pass->portions[i] = {};
            census->sums_left &= ~(pass->sum < FIRST_KERNEL_SUM ? LOCAL_SUMS : 1U << pass->sum);
            arrays_free(stream, &pass->arrays);
            memset(&census->state, 0, sizeof census->state);
        }
    }
    if (is_over) {
        census->passes_done++;
        pass->progress = 0;
    }
    run->finished = census->passes_done == census->passes;
    run->progress = run->finished ? 1 : (census->passes_done + pass->progress) / census->passes;
}

void census_free(struct gpu_stream *stream, struct census *census)
{
    arrays_free(stream, &census->pass.arrays);
    if (census->triangles)
        gpu_triangles_free(&stream->base, census->triangles);
}
