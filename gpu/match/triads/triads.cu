/* For the triangles w < v < u of a heavy v, a block marks v's list with the ways (query/triad.h)
 * that w and v->w allow. A visit brings those of u and u->v, and each item those of u->w. */
#include "gpu/match/triads/triads.cuh"

#include "gpu/triangles/marks.cuh"

extern "C" {
#include "query/triad.h"
}

/* Most tasks are small, so few warps share the marks, and each keeps several loads under way. */
enum { MARKING_THREADS = 128, MARKING_BLOCKS = 8, LOADS_AT_ONCE = 2 };
enum { VISIT_TASKS, LIGHT_TASKS };

struct triad_view {
    struct role_graph graph;
    struct arc_visits plan;
    struct triad_ways ways;
};

static __device__ uint32_t vertex_ways(const struct triad_view &view, uint64_t masks,
                                       uint32_t vertex)
{
    uint32_t roles = view.ways.is_same_for_all ? (1 << TRIAD_ROLES) - 1 : view.graph.masks[vertex];
    return ways_at(masks, roles);
}

/* What an edge of the middle vertex's list, and its target, allow. */
static __device__ uint32_t first_ways(const struct triad_view &view, uint64_t edge, uint32_t first)
{
    return ways_at(view.ways.middle_to_first, arcs_of_edge(view.graph, edge)) &
           vertex_ways(view, view.ways.of_first, first);
}

/* Between tasks, `head` is all zeros. */
struct alignas(16) way_marks {
    uint8_t head[MARKED_VERTICES];
    uint32_t table[TABLE_SLOTS]; /* As in struct marks. */
    uint8_t in_table[TABLE_SLOTS];
};

static __device__ uint32_t tail_ways(const struct triad_view &view, const struct way_marks &marks,
                                     const struct tail &tail, uint32_t vertex)
{
    if (!tail.in_table) {
        uint32_t place = span_find(tail.list, vertex);
        return place == NOT_FOUND
                   ? 0
                   : first_ways(view, tail.list.ids + place - view.graph.dag.targets, vertex);
    }
    for (uint32_t slot = hash_slot(vertex, TABLE_SLOTS);; slot = (slot + 1) % TABLE_SLOTS) {
        uint32_t held = marks.table[slot];
        if (held == 0 || held == vertex)
            return held ? marks.in_table[slot] : 0;
    }
}

/* `by_arcs` has the ways that the visit allows, a byte for each kind of arcs that an item has. */
template <bool WITH_TAIL>
static __forceinline__ __device__ uint32_t matches_in(const struct triad_view &view,
                                                      const struct way_marks &marks,
                                                      const struct tail &tail, uint4 chunk,
                                                      uint32_t by_arcs)
{
    const uint32_t selectors = 0x3333;
    uint32_t arcs = chunk.w >> 16, allowed = __byte_perm(by_arcs, 0, arcs & selectors);
    if (WITH_TAIL && arcs & WIDE_CHUNK)
        return __popc(allowed & (tail_ways(view, marks, tail, chunk.x) |
                                 tail_ways(view, marks, tail, chunk.y) << 8 |
                                 tail_ways(view, marks, tail, chunk.z) << 16));
    auto pair = [&](uint32_t items) {
        return marks.head[items & UINT16_MAX] + marks.head[items >> 16] * 0x100U;
    };
    uint32_t low = pair(chunk.x) + pair(chunk.y) * 0x10000U;
    uint32_t high = pair(chunk.z) + marks.head[chunk.w & UINT16_MAX] * 0x10000U;
    return __popc(low & allowed) + __popc(high & __byte_perm(by_arcs, 0, arcs >> 2 & selectors));
}

/* In shared memory, `first_chunk` is less the chunks of the warp's earlier visits. */
struct alignas(8) open_visit {
    uint32_t first_chunk, by_arcs;
};

struct lane_visit {
    struct open_visit open;
    uint32_t chunks;
};

static __device__ struct lane_visit visit_at(const struct triad_view &view,
                                             const struct bitmap_task &task, uint32_t i,
                                             uint32_t middle_ways)
{
    if (i >= task.visits)
        return {};
    struct arc_visit visit = view.plan.visits[task.first_visit + i];
    uint32_t last = view.ways.is_same_for_all ? 0 : view.plan.sources[task.first_visit + i];
    uint32_t ways = middle_ways & ways_at(view.ways.last_to_middle, visit.arcs) &
                    vertex_ways(view, view.ways.of_last, last);
    uint32_t by_arcs = side_within(view.ways.last_to_first, ways);
    return {{visit.first_chunk, by_arcs}, by_arcs ? visit.chunks : 0U};
}

/* Each lane brings a visit. The warp lays their chunks end to end, so that no lane idles for a
 * visit that is short or that the roles rule out. */
template <bool WITH_TAIL>
static __forceinline__ __device__ uint32_t stream_visits(const struct triad_view &view,
                                                         const struct way_marks &marks,
                                                         const struct tail &tail,
                                                         struct lane_visit mine,
                                                         struct open_visit *open)
{
    uint32_t lane = warp_lane(), up_to_lane = WHOLE_WARP >> (WARP_THREADS - 1 - lane);
    uint32_t end = sum_through_lane(mine.chunks);
    uint32_t total = __shfl_sync(WHOLE_WARP, end, WARP_THREADS - 1);
    uint32_t start = mine.chunks ? end - mine.chunks : UINT32_MAX;
    uint32_t place = __popc(__ballot_sync(WHOLE_WARP, mine.chunks) & up_to_lane) - 1;
    if (mine.chunks)
        open[place] = {mine.open.first_chunk - start, mine.open.by_arcs};
    __syncwarp(WHOLE_WARP);

    uint32_t found = 0, begun = 0;
    for (uint32_t base = 0; base < total;) {
        uint4 chunks[LOADS_AT_ONCE];
        uint32_t by_arcs[LOADS_AT_ONCE], first = base;
#pragma unroll
        for (int i = 0; i < LOADS_AT_ONCE; i++, base += WARP_THREADS) {
            uint32_t starts = __reduce_or_sync(
                WHOLE_WARP, start - base < WARP_THREADS ? 1U << (start - base) : 0);
            struct open_visit visit = open[begun + __popc(starts & up_to_lane) - 1];
            begun += __popc(starts);
            by_arcs[i] = visit.by_arcs;
            if (base + lane < total)
                chunks[i] = __ldg(view.plan.chunks + (visit.first_chunk + base + lane));
        }
#pragma unroll
        for (int i = 0; i < LOADS_AT_ONCE; i++)
            if (first + i * WARP_THREADS + lane < total)
                found += matches_in<WITH_TAIL>(view, marks, tail, chunks[i], by_arcs[i]);
    }
    __syncwarp(WHOLE_WARP);
    return found;
}

static __device__ struct tail mark_list(const struct triad_view &view,
                                        const struct bitmap_task &task, uint32_t table_limit,
                                        struct way_marks *marks)
{
    const uint32_t *list = view.graph.dag.targets + task.list_start;
    struct tail tail = {{list + task.head_length, task.list_length - task.head_length}, false};
    tail.in_table = tail.list.length && tail.list.length <= table_limit;
    uint32_t marked = tail.in_table ? task.list_length : task.head_length;
    for (uint32_t i = threadIdx.x; i < marked; i += blockDim.x) {
        uint32_t vertex = list[i];
        uint8_t ways = (uint8_t)first_ways(view, task.list_start + i, vertex);
        if (i < task.head_length)
            marks->head[vertex] = ways;
        else if (ways)
            marks->in_table[table_insert(marks->table, vertex)] = ways;
    }
    __syncthreads();
    return tail;
}

static __global__ void __launch_bounds__(MARKING_THREADS, MARKING_BLOCKS)
    count_by_middle(struct slice slice, struct portion tasks,
                    const __grid_constant__ struct triad_view view, uint32_t table_limit)
{
    __shared__ struct way_marks marks;
    __shared__ struct open_visit open[MARKING_THREADS];
    clear_words((uint32_t *)&marks, sizeof marks / sizeof(uint32_t));
    __syncthreads();
    /* Neighbouring visits are alike in length, so the warps take turns, a sector at a time. */
    const uint32_t run = 4, warp = threadIdx.x / WARP_THREADS;
    uint32_t turn =
        (warp_lane() / run * (MARKING_THREADS / WARP_THREADS) + warp) * run + warp_lane() % run;
    uint64_t found = 0;
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        struct bitmap_task task = view.plan.tasks[portion_task(tasks, at)];
        uint32_t middle_ways = vertex_ways(view, view.ways.of_middle, task.middle);
        if (!middle_ways)
            continue;
        struct lane_visit upcoming = visit_at(view, task, turn, middle_ways);
        struct tail tail = mark_list(view, task, table_limit, &marks);
        for (uint32_t first = 0; first + warp * run < task.visits; first += MARKING_THREADS) {
            struct lane_visit mine = upcoming;
            upcoming = visit_at(view, task, first + MARKING_THREADS + turn, middle_ways);
            struct open_visit *own = open + warp * WARP_THREADS;
            found += tail.list.length ? stream_visits<true>(view, marks, tail, mine, own)
                                      : stream_visits<false>(view, marks, tail, mine, own);
        }
        __syncthreads();
        for (uint32_t i = threadIdx.x; i < task.head_length; i += MARKING_THREADS)
            marks.head[view.graph.dag.targets[task.list_start + i]] = 0;
        if (tail.in_table)
            clear_words(marks.table, TABLE_SLOTS);
    }
    slice_finish(slice, found);
}

/* Both lists are short, since the middle vertex is light. */
static __device__ uint32_t matches_at_edge(const struct triad_view &view, uint64_t edge)
{
    const struct dag &dag = view.graph.dag;
    uint32_t last = dag.sources[edge], middle = dag.targets[edge];
    if (middle < dag.heavy)
        return 0;
    uint32_t ways = vertex_ways(view, view.ways.of_last, last) &
                    vertex_ways(view, view.ways.of_middle, middle) &
                    ways_at(view.ways.last_to_middle, arcs_of_edge(view.graph, edge));
    if (!ways)
        return 0;
    uint32_t found = 0;
    uint64_t from_last = dag.offsets[last], from_middle = dag.offsets[middle];
    for (uint64_t end = dag.offsets[middle + 1]; from_last < edge && from_middle < end;) {
        uint32_t a = dag.targets[from_last], b = dag.targets[from_middle];
        if (a == b)
            found += __popc(ways & first_ways(view, from_middle, a) &
                            ways_at(view.ways.last_to_first, arcs_of_edge(view.graph, from_last)));
        from_last += a <= b;
        from_middle += b <= a;
    }
    return found;
}

/* A thread takes several edges between barriers, once there are tasks enough to fill a card. */
static __host__ __device__ uint64_t light_task_edges(const struct edge_batch &batch)
{
    const uint64_t enough_tasks = 2048, most_rounds = 8;
    return BLOCK_THREADS * smaller(batch.count / BLOCK_THREADS / enough_tasks + 1, most_rounds);
}

static __global__ void __launch_bounds__(BLOCK_THREADS)
    count_light(struct slice slice, struct portion tasks,
                const __grid_constant__ struct triad_view view)
{
    const struct edge_batch &batch = view.plan.light_edges;
    uint64_t found = 0;
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        uint64_t first = portion_task(tasks, at) * light_task_edges(batch);
        uint64_t end = smaller<uint64_t>(first + light_task_edges(batch), batch.count);
        for (uint64_t i = first + threadIdx.x; i < end; i += BLOCK_THREADS)
            found += matches_at_edge(view, batch.listed ? batch.listed[i] : batch.first + i);
    }
    slice_finish(slice, found);
}

/* Its parameter says whether it has the arcs. */
static const struct index_type arc_visits_index = {"visits with arcs"};

struct index_cost triads_cost(const struct tuning *tuning, const struct graph *graph,
                              const struct clique_roles *roles)
{
    struct index_cost cost = {};
    add_unless_built(&cost, graph, &arc_visits_index, roles->has_arcs,
                     arc_visits_cost(tuning, graph));
    return cost;
}

struct arc_visits triads_prepare(struct gpu_stream *stream, struct graph *graph,
                                 const struct role_graph *roles)
{
    return gpu_index_view(stream, graph, &arc_visits_index, roles->roles.has_arcs,
                          [&](struct arrays *kept) {
                              return arc_visits_build(stream, &roles->dag, roles->arcs, kept);
                          });
}

bool triads_step(struct gpu_stream *stream, struct pass *pass, const struct arc_visits *plan)
{
    struct portion *visits = &pass->portions[VISIT_TASKS], *light = &pass->portions[LIGHT_TASKS];
    uint64_t light_tasks = divide_up(plan->light_edges.count, light_task_edges(plan->light_edges));
    portion_end_at(visits, plan->task_count);
    portion_end_at(light, light_tasks);
    struct triad_view view = {pass->roles, *plan, triad_ways_of(&pass->query.roles)};
    uint64_t found;
    if (portion_count(*visits)) {
        struct slice_result result =
            slice_run(stream, count_by_middle, MARKING_THREADS, 0, portion_count(*visits), *visits,
                      view, (uint32_t)stream->tuning->table_limit);
        visits->next += result.tasks_done * visits->stride;
        found = result.found;
    } else {
        found = portion_slice(stream, count_light, light, view);
    }
    count_add_wide(&pass->sums[SUM_CLIQUES], found);
    pass->progress = fraction_done({portion_passed(*visits).next + portion_passed(*light).next,
                                    plan->task_count + light_tasks});
    return !portion_count(*visits) && !portion_count(*light);
}
