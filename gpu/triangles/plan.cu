/* Sorts the visits and cuts them into tasks.
 *
 * Each packed list is streamed once for every heavy vertex in it. For that to come from the L2
 * cache, the lists are cut into tiles, and all the hubs visit one tile before any goes on to the
 * next. Other middle vertices have too few visits to pay for marking their list once a tile. */
#include "gpu/triangles/plan.cuh"

#include "gpu/sort/primitives.cuh"
#include "gpu/triangles/light.cuh"

enum {
    MAX_TILES = 64,
    /* 256 for each multiprocessor of an H100, so that all finish at nearly the same time. It is the
     * same on any card, because the ranks of a distributed count must agree on its tasks. */
    BALANCED_TASKS = 256 * 132,
    /* Tasks are not cut smaller than this fraction of the most, or marking would outweigh them. */
    SMALLEST_TASK_DIVISOR = 16,
    /* Bounds the task list, whatever the visits cost. */
    MIN_MEAN_VISITS_PER_TASK = 8,
};

/* Visits sort by a key: tile * hubs + middle for a hub, and after all those, by middle. */
struct visit_keys {
    uint64_t tile_chunks;
    uint32_t hubs;
    uint32_t untiled; /* Added to a middle vertex that is no hub. */
    uint32_t none;    /* For an edge that needs no visit: the last key. */
};

static __device__ uint32_t middle_of(struct visit_keys keys, uint32_t key)
{
    return key < keys.untiled + keys.hubs ? key % keys.hubs : key - keys.untiled;
}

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
    uint32_t tile = (uint32_t)(visit.first_chunk / scheme.tile_chunks);
    keys[edge] = middle + (middle < scheme.hubs ? tile * scheme.hubs : scheme.untiled);
    visits[edge] = visit_pack(visit);
}

static __global__ void find_place(const uint32_t *sorted, uint64_t count, uint32_t key,
                                  uint64_t *place)
{
    *place = count_below(sorted, count, key);
}

/* count_below(), from the host. */
static uint64_t place_of(struct gpu_stream *stream, const uint32_t *sorted, uint64_t count,
                         uint32_t key)
{
    launch(stream, find_place, 1, 1, sorted, count, key, stream->mailbox);
    return stream_wait(stream) ? *stream->mailbox : 0;
}

static __global__ void cost_visits(const uint64_t *visits, uint64_t count, uint64_t *costs)
{
    uint64_t i = thread_index();
    if (i > count)
        return;
    struct visit visit = visit_unpack(i < count ? visits[i] : 0);
    costs[i] = visit.dense + visit.head + visit.tail + VISIT_OVERHEAD_CHUNKS;
}

struct sorted_visits {
    struct visit_keys scheme;
    const uint32_t *keys;
    const uint64_t *cost_before; /* [count + 1] */
    uint64_t count;
};

static __global__ void flag_task_starts(struct sorted_visits sorted, uint64_t task_cost,
                                        uint8_t *flags)
{
    uint64_t i = thread_index();
    if (i < sorted.count)
        flags[i] = i == 0 || sorted.keys[i] != sorted.keys[i - 1] ||
                   sorted.cost_before[i] / task_cost != sorted.cost_before[i - 1] / task_cost;
}

static __global__ void make_tasks(struct dag dag, struct bitmap_plan plan,
                                  struct sorted_visits sorted, const uint64_t *starts,
                                  uint32_t lane_chunks, struct bitmap_task *tasks)
{
    uint64_t i = thread_index();
    if (i >= plan.task_count)
        return;
    uint64_t first = starts[i], end = i + 1 < plan.task_count ? starts[i + 1] : sorted.count;
    uint32_t middle = middle_of(sorted.scheme, sorted.keys[first]);
    struct span list = successors(dag, middle);

    uint64_t mean_chunks = (sorted.cost_before[end] - sorted.cost_before[first]) / (end - first) -
                           VISIT_OVERHEAD_CHUNKS;
    uint16_t lanes_log2 = 0;
    while (1U << lanes_log2 < WARP_THREADS && lane_chunks << (lanes_log2 + 1) <= mean_chunks)
        lanes_log2++;
    tasks[i] = {first,
                dag.offsets[middle],
                (uint32_t)(end - first),
                middle,
                list.length,
                (uint16_t)count_below(list.ids, list.length, plan.head_limit),
                lanes_log2};
}

static uint64_t task_bound(const struct tuning *tuning, uint64_t vertices, uint64_t visits)
{
    uint64_t keys = vertices + MAX_TILES * smaller(vertices, tuning->head_limit);
    return smaller(visits, keys + visits / MIN_MEAN_VISITS_PER_TASK + 2);
}

static uint64_t choose_task_cost(const struct gpu_stream *stream, uint64_t total_cost,
                                 uint64_t visits)
{
    uint64_t most = stream->tuning->task_chunks;
    uint64_t balanced = total_cost / BALANCED_TASKS;
    uint64_t cost = smaller(larger(balanced, divide_up(most, SMALLEST_TASK_DIVISOR)), most);
    return larger(cost, divide_up(total_cost, visits / MIN_MEAN_VISITS_PER_TASK + 1));
}

/* `flags` is room for a byte a visit. */
static void cut_tasks(struct gpu_stream *stream, const struct dag *dag, struct sorted_visits sorted,
                      uint8_t *flags, struct bitmap_plan *plan, struct arrays *kept)
{
    if (stream->failed)
        return;
    uint64_t total_cost = stream_read(stream, sorted.cost_before + sorted.count);
    launch_each(stream, flag_task_starts, sorted.count, sorted,
                choose_task_cost(stream, total_cost, sorted.count), flags);

    struct arrays scratch = {};
    uint64_t *starts = arrays_add<uint64_t>(
        stream, &scratch, task_bound(stream->tuning, dag->vertices, sorted.count));
    plan->task_count = flagged_indices(stream, flags, sorted.count, starts);
    struct bitmap_task *tasks = arrays_add<struct bitmap_task>(stream, kept, plan->task_count);
    launch_each(stream, make_tasks, plan->task_count, *dag, *plan, sorted, starts,
                (uint32_t)stream->tuning->lane_chunks, tasks);
    plan->tasks = tasks;
    arrays_free(stream, &scratch);
}

static struct visit_keys choose_keys(const struct tuning *tuning, const struct dag *dag,
                                     uint64_t chunks)
{
    struct visit_keys scheme;
    scheme.tile_chunks = larger(tuning->tile_bytes / sizeof(uint4), chunks / MAX_TILES + 1);
    scheme.hubs = (uint32_t)smaller<uint64_t>(dag->heavy, tuning->head_limit);
    scheme.untiled = (uint32_t)(chunks / scheme.tile_chunks) * scheme.hubs;
    scheme.none = scheme.untiled + dag->heavy;
    return scheme;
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
    struct sorted_visits sorted = {choose_keys(stream->tuning, dag, packed.chunk_count)};

    double_array<uint64_t> visits = double_array_add<uint64_t>(stream, &scratch, dag->edges + 1);
    double_array<uint32_t> keys = double_array_add<uint32_t>(stream, &scratch, dag->edges);
    launch_each(stream, make_visits, dag->edges, *dag, *plan, layouts, sorted.scheme, keys.current,
                visits.current);
    stream_wait(stream);
    sort_pairs(stream, &keys, &visits, dag->edges, bits_for(sorted.scheme.none));
    sorted.keys = keys.current;
    sorted.count = place_of(stream, sorted.keys, dag->edges, sorted.scheme.none);
    plan->visits = visits.current;
    arrays_move(kept, &scratch, visits.current);
    arrays_shrink(stream, kept, visits.current, sorted.count * sizeof(uint64_t));

    /* The sort's spare arrays serve again, for the costs and the flags. */
    launch_each(stream, cost_visits, sorted.count + 1, plan->visits, sorted.count, visits.spare);
    exclusive_sum(stream, visits.spare, sorted.count + 1);
    sorted.cost_before = visits.spare;
    cut_tasks(stream, dag, sorted, (uint8_t *)keys.spare, plan, kept);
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
