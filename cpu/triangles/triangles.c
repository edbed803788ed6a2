/* A unit is a fixed number of edges, not of vertices, so that one hub cannot hold up a slice. */
#include "cpu/triangles/triangles.h"

#include "cpu/graph/fingerprint.h"
#include "cpu/triangles/bitmap.h"
#include "cpu/triangles/merge.h"
#include "cpu/triangles/rows.h"
#include "cpu/triangles/two_phase.h"

/* The most list entries that a unit of more than one edge may read: a few milliseconds' worth. */
enum { UNIT_ENTRIES = 1 << 22 };
/* The bins of a distributed count must not depend on the processor. This suits one with vectors. */
enum { DISTRIBUTED_SEARCH_RATIO = 32 };
/* These two come from timing kron graphs of scale 17 to 20 and rggs of density 4 to 64. */
enum {
    /* Up to this degree, merging is as quick as a bitmap and needs no memory. */
    MERGE_DEGREE = 32,
    /* While no degree exceeds the mean by more than this factor, sorting by degree takes longer
     * than it saves. */
    FLAT_SKEW = 4,
};

struct cpu_run {
    struct triangle_run base;
    const struct cpu_graph *graph;
    const struct dag *dag;
    const struct hub_rows *hubs, *hub_columns;
    struct bins bins;
    uint64_t edges; /* The dag's, or those in the bins. */
    uint64_t unit_edges;
    struct counters counters;
    struct arrays arrays; /* The run itself is the first of them. */
};

/* Settles the automatic parts of a query. It looks only at the graph, never at its indexes, so an
 * estimate and the run always agree. */
static struct triangle_query settled_query(const struct cpu_graph *graph,
                                           struct triangle_query query)
{
    const struct adjacency *adjacency = &graph->lists;
    /* A directed graph's lists say nothing of the arcs that arrive, so any vertex may be a hub. */
    uint64_t top_degree = graph->base.directed ? adjacency->vertices : adjacency->longest;
    bool short_lists = top_degree <= MERGE_DEGREE;
    bool flat = short_lists || top_degree * adjacency->vertices <= FLAT_SKEW * adjacency->arcs;
    if (query.orientation == ORIENT_AUTO)
        query.orientation = flat ? ORIENT_ID : ORIENT_DEGREE;
    if (query.strategy == STRATEGY_AUTO)
        query.strategy = short_lists ? STRATEGY_ONE_PHASE : STRATEGY_BITMAP;
    return query;
}

/* Rows of bits tell how many triangles there are, but not where they are in the lists. */
static bool uses_hub_rows(struct triangle_query query)
{
    return query.strategy == STRATEGY_BITMAP && query.per != PER_EDGE;
}

uint64_t triangles_working_bytes(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                                 struct triangle_query asked)
{
    struct triangle_query query = settled_query(graph, asked);
    struct csr sizes = dag_bounds(graph, query.orientation);
    uint64_t bytes =
        array_bytes(1, sizeof(struct cpu_run)) + counters_bytes(&sizes, query, tuning->threads);
    if (uses_hub_rows(query))
        bytes += hub_rows_bytes(tuning, graph, query.orientation);
    if (uses_hub_rows(query) && query.per == PER_VERTEX)
        bytes += hub_columns_bytes(tuning, graph, query.orientation);
    if (query.strategy == STRATEGY_TWO_PHASE)
        bytes += two_phase_bytes(tuning, sizes.arcs);
    return bytes;
}

static uint64_t bytes(struct engine *engine, const struct job_args *args)
{
    const struct cpu_tuning *tuning = &cpu_engine_of(engine)->tuning;
    const struct cpu_graph *graph = (const struct cpu_graph *)args->graph;
    struct triangle_query query = settled_query(graph, *(const struct triangle_query *)args->query);
    struct csr sizes = dag_bounds(graph, query.orientation);
    uint64_t working = triangles_working_bytes(tuning, graph, query);
    if (query.per == PER_VERTEX)
        working += larger(vertex_rows_bytes(tuning, sizes.vertices),
                          query.is_distributed ? merge_bytes(sizes.vertices) : 0);
    if (query.per == PER_EDGE)
        working += edge_rows_bytes(tuning, sizes.arcs);
    return index_cost_peak(dag_cost(tuning, graph, query.orientation), working);
}

static bool arrange_work(struct call *call, struct cpu_graph *graph, struct cpu_run *run)
{
    struct triangle_query query = run->base.query;
    const struct csr *csr = &run->dag->csr;
    run->edges = csr->arcs;
    if (uses_hub_rows(query))
        run->hubs = hub_rows_get(call, graph, query.orientation, run->dag);
    if (uses_hub_rows(query) && query.per == PER_VERTEX)
        run->hub_columns = hub_columns_get(call, graph, query.orientation, run->dag);
    uint32_t search_ratio =
        query.is_distributed ? DISTRIBUTED_SEARCH_RATIO : call->engine->sets->search_ratio;
    if (query.strategy == STRATEGY_TWO_PHASE &&
        two_phase_sort(call, &run->arrays, csr, search_ratio, &run->bins))
        run->edges = run->bins.starts[BIN_COUNT];

    run->unit_edges =
        smaller(divide_up(UNIT_ENTRIES, larger(csr->longest, 1)), call->tuning->unit_edges);
    run->base.units = divide_up(run->edges, run->unit_edges);
    const uint64_t choices[] = {query.strategy, query.orientation, query.per, run->edges,
                                run->unit_edges};
    run->base.base.fingerprint =
        job_fingerprint("cpu triangles", &graph->base, choices, sizeof choices / sizeof *choices);
    run->base.base.total_rows = query.per == PER_VERTEX ? csr->vertices
                                : query.per == PER_EDGE ? csr->arcs
                                                        : 0;
    return counters_add(call, &run->arrays, csr, query, team_size(call->tuning, run->base.units),
                        &run->counters);
}

struct triangle_run *triangles_start(struct call *call, struct cpu_graph *graph,
                                     struct triangle_query asked)
{
    struct triangle_query query = settled_query(graph, asked);
    const struct dag *dag = dag_get(call, graph, query.orientation);
    struct arrays arrays = {0};
    struct cpu_run *run = arrays_add(call, &arrays, 1, sizeof *run);
    if (!run)
        return NULL;
    *run = (struct cpu_run){.base.query = query, .graph = graph, .dag = dag, .arrays = arrays};
    if (arrange_work(call, graph, run))
        return &run->base;
    arrays_free(call, &run->arrays);
    return NULL;
}

const struct counters *triangles_counters(const struct triangle_run *run)
{
    return &((const struct cpu_run *)run)->counters;
}

/* STRATEGY_ONE_PHASE: picks each edge's method on coming to it. */
static void one_phase_count(struct counter *counter, uint64_t begin, uint64_t end)
{
    struct dag_edge edge;
    for (struct edge_walk walk = walk_edges(counter->csr, begin, end); walk_next(&walk, &edge);) {
        walk_prefetch(&walk);
        count_by_method(counter, &edge, best_method(counter->sets->search_ratio, &edge));
    }
}

void triangles_count_units(void *context, struct team_range units)
{
    const struct cpu_run *run = context;
    struct counter *counter = &run->counters.each[units.thread];
    uint64_t begin = units.begin * run->unit_edges;
    uint64_t end = smaller(units.end * run->unit_edges, run->edges);
    if (run->base.query.strategy == STRATEGY_BITMAP)
        bitmap_count(counter, run->hubs, run->hub_columns, begin, end);
    else if (run->base.query.strategy == STRATEGY_TWO_PHASE)
        two_phase_count(counter, &run->bins, begin, end);
    else
        one_phase_count(counter, begin, end);
}

static bool count(struct stream *stream, struct triangle_run *base, uint64_t *next, uint64_t end,
                  struct error *err)
{
    struct call call = call_on(stream, err);
    struct cpu_run *run = (struct cpu_run *)base;
    bool ok = team_slice(&call, next, end, triangles_count_units, run);
    base->triangles = counters_found(&run->counters);
    return ok;
}

static struct run *open_count(struct stream *stream, const struct job_args *args, struct error *err)
{
    struct call call = call_on(stream, err);
    struct triangle_run *run = triangles_start(&call, (struct cpu_graph *)args->graph,
                                               *(const struct triangle_query *)args->query);
    if (run)
        run->count = count;
    return triangles_opened(run);
}

static bool merge(struct stream *stream, struct run *base, struct error *err)
{
    struct call call = call_on(stream, err);
    const struct cpu_run *run = (const struct cpu_run *)base;
    counters_finish(&run->counters);
    return merge_totals(&call, stream->peers, &run->dag->csr, run->counters.totals);
}

static bool fill_rows(struct stream *stream, struct run *base, struct chunk *rows,
                      struct error *err)
{
    struct call call = call_on(stream, err);
    const struct cpu_run *run = (const struct cpu_run *)base;
    struct totals totals = run->counters.totals;
    struct id_places places = run->base.query.places;
    counters_finish(&run->counters);
    return run->base.query.per == PER_VERTEX
               ? vertex_rows_fill(&call, run->dag, totals.per_vertex, run->base.triangles, places,
                                  rows)
               : edge_rows_fill(&call, run->graph, run->dag, totals.per_edge, places, rows);
}

void triangles_end(struct call *call, struct triangle_run *run)
{
    arrays_free(call, &((struct cpu_run *)run)->arrays);
}

static void close_count(struct stream *stream, struct run *run)
{
    struct call call = call_on(stream, NULL);
    triangles_end(&call, (struct triangle_run *)run);
}

const struct job_impl cpu_triangles = {bytes,       .open = open_count, triangles_step,  fill_rows,
                                       close_count, triangles_take,     triangles_split, merge};
