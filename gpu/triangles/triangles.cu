/* Chooses a strategy, and lays its kernels' tasks end to end as the units of a run.
 *
 * A total needs no new indexes after a few changes. It is counted on those that the graph has
 * inherited, and then the triangles at the changed edges are added and taken away. */
#include "gpu/triangles/triangles.cuh"

#include "gpu/exchange.cuh"
#include "gpu/fingerprint.cuh"
#include "gpu/graph/places.cuh"
#include "gpu/graph/undirected.cuh"
#include "gpu/job.cuh"
#include "gpu/triangles/bins.cuh"
#include "gpu/triangles/bitmap.cuh"
#include "gpu/triangles/rows.cuh"
#include "gpu/update/since.cuh"
#include "gpu/update/triangles.cuh"

/* HyKernel's rule: two phases pay on a large graph whose lists differ this much in length. */
static const uint32_t TWO_PHASE_SKEW = 16;
/* What a changed edge takes in a flat graph, with its sorting, and in a skewed one. */
static const uint64_t FEW_LOOKUPS = 64, MANY_LOOKUPS = 1024;

struct gpu_run {
    struct triangle_run base;
    const struct graph *graph;
    const struct dag *dag;
    struct id_places ids; /* On the card. */

    /* The plan's tasks, if there is one, come first; then its core's; then each batch's. */
    const struct bitmap_plan *plan;
    uint64_t plan_tasks, core_tasks;
    struct edge_batch batches[BINS];
    int batch_count;

    /* Zeroed unless the dag and the plan are an earlier version's. These tasks come last. */
    struct inherited old_dag, old_plan;
    struct changed_triangles changed;

    struct credits credits;
    uint64_t *per_list;      /* For PER_VERTEX, if the plan has tasks. */
    const uint4 *transposed; /* For either kind of credits, if it has a core. */
    struct arrays arrays;
};

static enum triangle_orientation orientation_of(const struct triangle_query *query)
{
    return query->orientation == ORIENT_ID ? ORIENT_ID : ORIENT_DEGREE;
}

static const struct index_type plan_index = {.name = "bitmap plan", .is_inherited = true};

/* Without a dag to measure, gives the choice that would take the most memory. */
static enum triangle_strategy strategy_of(const struct tuning *tuning,
                                          const struct triangle_query *query, const struct dag *dag)
{
    if (query->strategy != STRATEGY_AUTO)
        return query->strategy;
    if (orientation_of(query) == ORIENT_DEGREE)
        return !dag || dag->heavy || (query->per != PER_EDGE && words_may_pay(tuning, dag))
                   ? STRATEGY_BITMAP
                   : STRATEGY_ONE_PHASE;
    if (!dag)
        return STRATEGY_TWO_PHASE;
    bool skewed =
        dag->longest > tuning->merge_steps && dag->longest / TWO_PHASE_SKEW > dag->mean_shorter;
    return skewed && dag->edges >= tuning->two_phase_edges ? STRATEGY_TWO_PHASE
                                                           : STRATEGY_ONE_PHASE;
}

/* Ranks must agree on the tasks, whatever each has inherited. */
static bool may_inherit(const struct triangle_query *query)
{
    return query->per == PER_GRAPH && !query->is_distributed;
}

static uint64_t inheriting_bytes(const struct tuning *tuning, const struct graph *graph,
                                 const struct triangle_query *query)
{
    uint64_t logged = logged_edges(graph);
    if (!logged || !may_inherit(query))
        return 0;
    return undirected_get_bytes(tuning, graph) + changes_since_bytes(logged) +
           changed_triangles_bytes(2 * logged);
}

static uint64_t credits_bytes(const struct tuning *tuning, const struct graph *graph,
                              enum triangle_detail per, enum triangle_strategy strategy)
{
    bool has_plan = strategy == STRATEGY_BITMAP;
    uint64_t transposed = has_plan ? core_bytes(tuning, graph) : 0;
    if (per == PER_EDGE)
        return transposed + graph->edges * sizeof(uint32_t);
    return transposed +
           (graph->vertices + (has_plan ? pack_chunk_bound(graph) : 0)) * sizeof(uint64_t);
}

static uint64_t bytes(struct engine *engine, const struct job_args *args)
{
    const struct triangle_query *query = (const struct triangle_query *)args->query;
    const struct graph *graph = args->graph;
    const struct tuning *tuning = &((struct gpu_engine *)engine)->tuning;
    const struct dag *dag = gpu_index_peek<struct dag>(graph, &dag_index, orientation_of(query));
    enum triangle_strategy strategy = strategy_of(tuning, query, dag);
    struct index_cost orienting = {}, planning = {};
    if (!dag)
        orienting = dag_cost(graph);
    if (strategy == STRATEGY_BITMAP &&
        !indexes_peek(&graph->indexes, &plan_index, orientation_of(query)))
        planning = plan_cost(tuning, graph);

    uint64_t running =
        strategy == STRATEGY_TWO_PHASE ? bins_bytes(graph->edges, query->is_distributed) : 0;
    if (query->per != PER_GRAPH)
        running += credits_bytes(tuning, graph, query->per, strategy) +
                   rows_scratch_bytes(graph, query->per);
    if (query->per != PER_GRAPH && query->places.vertex_at)
        running += places_bytes(graph);
    if (running)
        running += ARRAYS_SLACK_BYTES;
    uint64_t building = orienting.kept + larger(orienting.scratch,
                                                planning.kept + larger(planning.scratch, running));
    return dag ? building : larger(building, inheriting_bytes(tuning, graph, query));
}

/* Gives the run an earlier version's dag and plan, unless new ones would cost less. */
static void inherit(struct gpu_stream *stream, struct graph *graph,
                    const struct triangle_query *query, struct gpu_run *run)
{
    run->old_dag = inherited_get(graph, &dag_index, orientation_of(query));
    run->old_plan = inherited_get(graph, &plan_index, orientation_of(query));
    const struct dag *dag = inherited_view<struct dag>(run->old_dag);
    enum triangle_strategy strategy = strategy_of(stream->tuning, query, dag);
    /* The memory estimate covers new lists without direction or new indexes, but not both. So where
     * those lists are lacking, the choice is made before the lookups are known. */
    bool is_committed = !undirected_peek(graph);
    uint64_t most_lookups = graph->edges * stream->tuning->carried_lookups;
    uint64_t guess = run->old_dag.log.length * (is_committed ? MANY_LOOKUPS : FEW_LOOKUPS);
    bool suits = dag && guess <= most_lookups && strategy != STRATEGY_TWO_PHASE &&
                 (strategy != STRATEGY_BITMAP || run->old_plan.age == run->old_dag.age);
    if (suits && run->old_dag.log.length) {
        const struct adjacency &lists = lists_of(graph);
        const struct gpu_version *undirected = undirected_get(stream, graph);
        struct changes edges = changes_since(stream, lists, run->old_dag.log, &run->arrays);
        struct changes arcs = changes_to_undirected(stream, lists, edges, &run->arrays);
        if (undirected)
            run->changed = changed_triangles_plan(stream, undirected->lists, arcs, &run->arrays);
        suits = is_committed || run->changed.lookups <= most_lookups;
    }
    if (suits) {
        run->dag = dag;
        if (strategy == STRATEGY_BITMAP)
            run->plan = inherited_view<struct bitmap_plan>(run->old_plan);
        return;
    }
    run->changed = {};
    arrays_free(stream, &run->arrays);
    inherited_release(stream, &run->old_dag);
    inherited_release(stream, &run->old_plan);
}

static void arrange_work(struct gpu_stream *stream, struct graph *graph, struct gpu_run *run)
{
    const struct dag *dag = run->dag;
    run->batch_count = 1;
    if (run->base.query.strategy == STRATEGY_BITMAP) {
        if (!run->plan)
            run->plan = gpu_index_get<struct bitmap_plan>(
                stream, graph, &plan_index, orientation_of(&run->base.query),
                [&](struct arrays *kept) { return plan_build(stream, dag, kept); });
        if (!run->plan)
            return;
        run->batches[0] = run->plan->light_edges;
        run->plan_tasks = run->plan->task_count;
        run->core_tasks = core_tasks(&run->plan->core);
        run->base.units = run->plan_tasks + run->core_tasks;
    } else if (run->base.query.strategy == STRATEGY_TWO_PHASE) {
        bins_fill(stream, dag, run->base.query.is_distributed, &run->arrays, run->batches);
        run->batch_count = BINS;
    } else {
        bool short_lists = 2 * (uint64_t)dag->longest <= stream->tuning->merge_steps;
        run->batches[0] = {NULL, 0, dag->edges, 0,
                           short_lists ? 1 : lanes_for_length(dag->mean_shorter)};
    }
    for (int i = 0; i < run->batch_count; i++)
        run->base.units += batch_tasks(&run->batches[i]);
    run->base.units += run->changed.tasks;
}

/* The tasks follow from the dag and these thresholds alone, on any card. */
static uint64_t fingerprint_of(struct gpu_stream *stream, const struct gpu_run *run)
{
    const struct tuning *tuning = stream->tuning;
    const struct triangle_query *query = &run->base.query;
    const struct dag *dag = run->dag;
    uint64_t print = fingerprint_add_all(
        fingerprint_start("gpu triangles"),
        {(uint64_t)query->strategy, (uint64_t)query->per, run->base.units, dag->heavy,
         tuning->merge_steps, tuning->head_limit, tuning->tail_limit, tuning->tile_bytes,
         tuning->task_chunks, tuning->core_min_edges, tuning->step_chunks, tuning->square_edges,
         tuning->exchange_bytes});
    return fingerprint_add_numbering(stream, print, dag->vertices, dag->vertex_at, dag->offsets);
}

static struct slice_result run_slice(struct gpu_stream *stream, struct gpu_run *run, uint64_t first,
                                     uint64_t end)
{
    /* Whether the next so many tasks hold `first`. The range is then counted from their start. */
    auto reaches = [&](uint64_t tasks) {
        if (first < tasks) {
            end = smaller(end, tasks);
            return true;
        }
        first -= tasks;
        end -= tasks;
        return false;
    };
    if (!reaches(run->base.units - run->changed.tasks))
        return changed_triangles_run(stream, run->changed, first, end);
    if (reaches(run->plan_tasks))
        return bitmap_run(stream, run->dag, run->plan, first, end, run->credits, run->per_list);
    if (reaches(run->core_tasks))
        return core_run(stream, run->dag, &run->plan->core, first, end, run->transposed,
                        run->credits);
    const struct edge_batch *batch = run->batches;
    while (!reaches(batch_tasks(batch)))
        batch++;
    if (run->plan && run->plan->light_lists.words && !run->credits.per_edge)
        return words_run(stream, run->dag, &run->plan->light_lists, batch, first, end,
                         run->credits.per_vertex);
    return batch_run(stream, run->dag, batch, first, end, run->credits);
}

static bool count(struct stream *base, struct triangle_run *run, uint64_t *next, uint64_t end,
                  struct error *err)
{
    struct gpu_stream *stream = stream_begin(base, err);
    struct slice_result result = run_slice(stream, (struct gpu_run *)run, *next, end);
    *next += result.tasks_done;
    run->triangles += result.found;
    return stream_end(stream);
}

static void open_credits(struct gpu_stream *stream, struct gpu_run *run)
{
    const struct dag *dag = run->dag;
    if (run->core_tasks)
        run->transposed = core_transpose(stream, &run->plan->core, &run->arrays);
    if (run->base.query.per == PER_EDGE) {
        run->credits.per_edge = arrays_add_zeroed<uint32_t>(stream, &run->arrays, dag->edges);
        return;
    }
    run->credits.per_vertex = arrays_add_zeroed<uint64_t>(stream, &run->arrays, dag->vertices);
    if (run->plan_tasks)
        run->per_list = arrays_add_zeroed<uint64_t>(stream, &run->arrays, run->plan->chunk_count);
}

/* The triangles that the units run so far have found at each vertex. */
static uint64_t *vertex_totals(struct gpu_stream *stream, struct gpu_run *run)
{
    if (run->per_list)
        bitmap_credit_sources(stream, run->dag, run->plan, run->per_list, run->credits.per_vertex);
    return run->credits.per_vertex;
}

static void begin(struct gpu_stream *stream, struct gpu_run *run, const struct job_args *args)
{
    const struct triangle_query *query = (const struct triangle_query *)args->query;
    struct graph *graph = args->graph;
    enum triangle_orientation orientation = orientation_of(query);
    run->graph = graph;
    if (may_inherit(query) && !indexes_peek(&graph->indexes, &dag_index, orientation))
        inherit(stream, graph, query, run);
    if (!run->dag) {
        inherited_drop(stream, graph, &dag_index, orientation);
        inherited_drop(stream, graph, &plan_index, orientation);
        run->dag = gpu_index_get<struct dag>(
            stream, graph, &dag_index, orientation,
            [&](struct arrays *kept) { return dag_build(stream, graph, orientation, kept); });
    }
    if (!run->dag)
        return;
    run->base.count = count;
    run->base.query = *query;
    run->base.query.strategy = strategy_of(stream->tuning, query, run->dag);
    run->base.query.orientation = orientation;
    arrange_work(stream, graph, run);
    if (query->per != PER_GRAPH) {
        run->base.base.total_rows = query->per == PER_VERTEX ? run->dag->vertices : run->dag->edges;
        run->ids = places_get(stream, graph, query->places);
        open_credits(stream, run);
    }
    if (query->is_distributed)
        run->base.base.fingerprint = fingerprint_of(stream, run);
    triangles_opened(&run->base);
}

static void merge(struct gpu_stream *stream, struct gpu_run *run)
{
    if (run->credits.per_edge)
        exchange_add_up(stream, run->credits.per_edge, run->dag->edges);
    if (run->credits.per_vertex)
        exchange_add_up(stream, vertex_totals(stream, run), run->dag->vertices);
}

static void fill_rows(struct gpu_stream *stream, struct gpu_run *run, struct chunk *rows)
{
    if (run->base.query.per == PER_VERTEX)
        rows_of_vertices(stream, &lists_of(run->graph), run->dag, run->ids,
                         vertex_totals(stream, run), run->base.triangles, rows);
    else
        rows_of_edges(stream, &lists_of(run->graph), run->dag, run->ids, run->credits.per_edge,
                      rows);
}

static void release(struct gpu_stream *stream, struct gpu_run *run)
{
    arrays_free(stream, &run->arrays);
    inherited_release(stream, &run->old_dag);
    inherited_release(stream, &run->old_plan);
}

const uint32_t *gpu_triangles_per_edge(const struct triangle_run *run)
{
    return ((const struct gpu_run *)run)->credits.per_edge;
}

extern "C" const struct job_impl gpu_triangles = {
    bytes,
    NULL,
    gpu_open<gpu_run, begin, release>,
    triangles_step,
    gpu_entry<fill_rows>::call,
    gpu_close<gpu_run, release>,
    triangles_take,
    triangles_split,
    gpu_entry<merge>::call,
};
