#include "gpu/triangles/plan.cuh"

#include "gpu/sort/primitives.cuh"
#include "gpu/triangles/light.cuh"

static __global__ void make_visits(struct dag dag, struct bitmap_plan plan,
                                   const struct list_layout *layouts, struct visit_keys scheme,
                                   uint32_t *keys, uint64_t *visits)
{
    uint64_t edge = thread_index();
    if (edge >= dag.edges)
        return;
    uint32_t source = dag.sources[edge], middle = dag.targets[edge];
    uint32_t position = (uint32_t)(edge - dag.offsets[source]);
    if (position == 0 || middle >= dag.heavy || successors(dag, middle).length == 0 ||
        core_has(plan.core, source, middle)) {
        keys[edge] = scheme.none;
        visits[edge] = 0;
        return;
    }
    struct visit visit = chunks_of_prefix(layouts[source], position, dag.targets[edge - 1]);
    visit.first_chunk = (uint32_t)plan.chunk_starts[source];
    visit.tail = smaller(visit.tail, plan.tail_limit);
    keys[edge] = visit_key(scheme, visit.first_chunk, middle);
    visits[edge] = visit_pack(visit);
}

static __global__ void cost_visits(const uint64_t *visits, uint64_t count, uint64_t *costs)
{
    uint64_t i = thread_index();
    if (i > count)
        return;
    struct visit visit = visit_unpack(i < count ? visits[i] : 0);
    costs[i] = visit.dense + visit.head + visit.tail + VISIT_OVERHEAD_CHUNKS;
}

struct index_cost plan_cost(const struct tuning *tuning, const struct graph *graph)
{
    uint64_t rows = (uint64_t)graph->vertices + 1, edges = graph->edges + 1;
    uint64_t tasks = task_bound(tuning, graph->vertices, edges);
    /* The words are made last, in room that the sort has given back. */
    uint64_t words =
        graph->edges >= tuning->words_min_edges
            ? rows * sizeof(uint64_t) + edges / EDGES_PER_WORD * sizeof(struct list_word)
            : 0;
    uint64_t sorting = rows * sizeof(struct list_layout) +
                       edges * (2 * sizeof(uint32_t) + sizeof(uint64_t)) + tasks * sizeof(uint64_t);
    uint64_t scratch = sorting + primitive_scratch_bytes(larger(rows, edges));
    return {pack_chunk_bound(graph) * sizeof(uint4) + (rows + edges) * sizeof(uint64_t) +
                tasks * sizeof(struct bitmap_task) + core_bytes(tuning, graph) + words +
                ARRAYS_SLACK_BYTES,
            scratch - words};
}

static void plan_visits(struct gpu_stream *stream, const struct dag *dag, struct bitmap_plan *plan,
                        struct arrays *kept)
{
    struct arrays scratch = {};
    struct list_layout *layouts = arrays_add<struct list_layout>(stream, &scratch, dag->vertices);
    struct packed_lists packed = pack_lists(stream, dag, plan->head_limit, layouts, kept);
    plan->chunks = packed.chunks;
    plan->chunk_starts = packed.starts;
    plan->chunk_count = packed.chunk_count;
    struct sorted_visits sorted = {
        choose_keys(stream->tuning, dag, packed.chunk_count, plan->head_limit)};

    double_array<uint64_t> visits = double_array_add<uint64_t>(stream, &scratch, dag->edges + 1);
    double_array<uint32_t> keys = double_array_add<uint32_t>(stream, &scratch, dag->edges);
    launch_each(stream, make_visits, dag->edges, *dag, *plan, layouts, sorted.scheme, keys.current,
                visits.current);
    sort_visits(stream, dag->edges, &keys, &visits, &sorted, &scratch, kept);
    plan->visits = visits.current;

    /* The sort's spare arrays serve again, for the costs and the flags. */
    launch_each(stream, cost_visits, sorted.count + 1, plan->visits, sorted.count, visits.spare);
    plan->tasks = cut_tasks(stream, dag, plan->head_limit, sorted, visits.spare,
                            (uint8_t *)keys.spare, &plan->task_count, kept);
    arrays_free(stream, &scratch);
}

struct bitmap_plan plan_build(struct gpu_stream *stream, const struct dag *dag, struct arrays *kept)
{
    struct bitmap_plan plan = {};
    plan.head_limit = (uint32_t)stream->tuning->head_limit;
    plan.tail_limit = (uint32_t)stream->tuning->tail_limit;
    plan.table_limit = (uint32_t)stream->tuning->table_limit;
    if (dag->heavy) {
        plan.core = core_build(stream, dag, kept);
        plan_visits(stream, dag, &plan, kept);
    }
    plan.light_edges = light_edges_of(stream, dag, kept);
    if (!plan.light_edges.listed)
        plan.light_lists = words_build(stream, dag, plan.light_edges.count, kept);
    return plan;
}
