/* A 5-cycle u-a-x-y-b is found from its first vertex u. Among the later vertices, let c(x) be the
 * wedges u-a-x. The sum of c(x)c(y) over the edges x-y counts those cycles, and also the walks with
 * a = y, b = x or a = b. Each of those runs round a triangle w < v < z, which has one for each
 * neighbour of w before w, and for each neighbour of v or z, less three: its surplus.
 *
 * The c(x) of a batch of u lie in device memory, each u's in a table sized by its wedges. */
#include "gpu/match/summation/pentagons.cuh"

#include "gpu/sort/primitives.cuh"

enum {
    /* The tables are read at random, so a batch is kept near the size of the L2 cache. */
    CACHED_SLOTS = 1 << 22,
    SLOTS_PER_WEDGE = 2,
    /* Ranks divide the u by groups and not by batches, whose size depends on a rank's memory. A
     * group nearly always fits in one batch, and even a small graph has this many. */
    MOST_GROUP_SLOTS = CACHED_SLOTS / 2,
    LEAST_GROUPS = 32,
};

enum { SURPLUS_TASKS, GROUPS }; /* The pass's portions. */

/* One with a slot for every later vertex is indexed directly; a smaller one is a hash table, whose
 * empty slots have an end of 0, which is later than no vertex. */
struct end_table {
    struct wedge_slot *slots;
    uint32_t size, u;
    bool is_direct;
};

static __device__ struct end_table table_of(const struct pentagons_view &view, uint32_t u)
{
    uint32_t size = (uint32_t)(view.table_starts[u + 1] - view.table_starts[u]);
    return {view.slots + (view.table_starts[u] - view.batch.base), size, u,
            size == view.dag.vertices - 1 - u};
}

/* The slot where claim(slot) gives x or 0. */
template <class Claim>
static __device__ struct wedge_slot *slot_of(const struct end_table &table, uint32_t x, Claim claim)
{
    if (table.is_direct)
        return table.slots + (x - table.u - 1);
    for (uint32_t i = hash_slot(x, table.size);; i = i + 1 < table.size ? i + 1 : 0) {
        uint32_t held = claim(table.slots + i);
        if (held == 0 || held == x)
            return table.slots + i;
    }
}

static __global__ void count_wedges(struct dag dag, struct ordered_csr csr, uint64_t *wedges)
{
    uint64_t edge = thread_index();
    if (edge >= dag.edges)
        return;
    uint32_t a = dag.sources[edge];
    atomic_add(&wedges[dag.targets[edge]], degree_of(csr, a) - 1 - (edge - dag.offsets[a]));
}

static __global__ void size_tables(uint32_t vertices, uint64_t *sizes)
{
    uint64_t u = thread_index();
    if (u < vertices)
        sizes[u] = smaller(SLOTS_PER_WEDGE * sizes[u], vertices - 1 - u);
}

static __device__ uint32_t row_in_batch(const struct batch &batch, const uint64_t *starts,
                                        uint64_t item)
{
    return batch.first + row_of(starts + batch.first, batch.end - batch.first, item);
}

/* A warp for each edge u-a. */
static __global__ void __launch_bounds__(BLOCK_THREADS)
    fill_tables(struct slice slice, const __grid_constant__ struct pentagons_view view)
{
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        uint64_t entry = view.batch.first_item + slice_task(slice, at) * BLOCK_WARPS +
                         threadIdx.x / WARP_THREADS;
        if (entry >= view.batch.end_item)
            continue;
        uint32_t u = row_in_batch(view.batch, view.csr.offsets, entry);
        uint32_t a = view.csr.neighbours[entry];
        if (a < u)
            continue;
        struct end_table table = table_of(view, u);
        struct span ends = all_neighbours(view.csr, a);
        for (uint32_t back = warp_lane(), x;
             back < ends.length && (x = ends.ids[ends.length - 1 - back]) > u;
             back += WARP_THREADS) {
            auto claim = [&](struct wedge_slot *slot) { return atomicCAS(&slot->end, 0U, x); };
            atomicAdd(&slot_of(table, x, claim)->wedges, 1U);
        }
    }
    slice_finish(slice, 0);
}

/* A thread for each slot. */
static __global__ void __launch_bounds__(BLOCK_THREADS)
    close_walks(struct slice slice, const __grid_constant__ struct pentagons_view view)
{
    uint128_t walks = 0;
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        uint64_t i = slice_task(slice, at) * BLOCK_THREADS + threadIdx.x;
        uint64_t wedges = i < view.batch.size ? view.slots[i].wedges : 0;
        if (!wedges)
            continue;
        uint32_t u = row_in_batch(view.batch, view.table_starts, view.batch.base + i);
        struct end_table table = table_of(view, u);
        uint32_t x =
            table.is_direct ? u + 1 + (uint32_t)(view.slots + i - table.slots) : view.slots[i].end;
        struct span others = successors(view.dag, x);
        uint64_t around = 0;
        for (uint32_t j = others.length; j-- > 0 && others.ids[j] > u;)
            around += slot_of(table, others.ids[j], [](struct wedge_slot *slot) {
                          return slot->end;
                      })->wedges;
        walks += (uint128_t)wedges * around;
    }
    wide_add(view.total, walks);
    slice_finish(slice, 0);
}

/* A thread for each edge z->v. */
static __global__ void __launch_bounds__(BLOCK_THREADS)
    sum_surplus(struct slice slice, struct portion tasks,
                const __grid_constant__ struct pentagons_view view)
{
    uint128_t surplus = 0;
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        uint64_t edge = portion_task(tasks, at) * BLOCK_THREADS + threadIdx.x;
        if (edge >= view.dag.edges)
            continue;
        struct list_pair csr = lists_of_edge(view.dag, edge);
        uint64_t degrees = (uint64_t)degree_of(view.csr, view.dag.sources[edge]) +
                           degree_of(view.csr, view.dag.targets[edge]);
        for (uint32_t i = 0; i < csr.shorter.length; i++)
            if (span_find(csr.longer, csr.shorter.ids[i]) != NOT_FOUND)
                surplus += successors(view.dag, csr.shorter.ids[i]).length + degrees - 3;
    }
    wide_add(view.total, surplus);
    slice_finish(slice, 0);
}

static uint64_t capacity_for(uint32_t vertices, uint64_t spare_bytes)
{
    uint64_t wanted = smaller<uint64_t>((uint64_t)vertices * vertices, CACHED_SLOTS);
    return larger<uint64_t>(smaller(wanted, spare_bytes / sizeof(struct wedge_slot)), vertices);
}

static void begin(struct gpu_stream *stream, struct pass *pass, struct pentagons *pentagons)
{
    const struct dag &dag = pass->dag;
    uint64_t rows = (uint64_t)dag.vertices + 1;
    struct pentagons_view *view = &pentagons->view;
    pentagons->capacity = capacity_for(dag.vertices, pass->spare_bytes);
    portion_end_at(&pass->portions[SURPLUS_TASKS], divide_up(dag.edges, BLOCK_THREADS));
    *view = {dag,
             pass->csr,
             arrays_add_zeroed<uint64_t>(stream, &pass->arrays, rows),
             arrays_add<struct wedge_slot>(stream, &pass->arrays, pentagons->capacity),
             {},
             arrays_add_zeroed<struct wide_sum>(stream, &pass->arrays, 1)};
    launch_each(stream, count_wedges, dag.edges, dag, pass->csr, view->table_starts);
    launch_each(stream, size_tables, dag.vertices, dag.vertices, view->table_starts);
    exclusive_sum(stream, view->table_starts, rows);
    uint64_t slots = stream->failed ? 0 : stream_read(stream, view->table_starts + dag.vertices);
    pentagons->group_slots = pass->is_distributed
                                 ? smaller<uint64_t>(slots / LEAST_GROUPS + 1, MOST_GROUP_SLOTS)
                                 : slots + 1;
    portion_end_at(&pass->portions[GROUPS], divide_up(slots, pentagons->group_slots));
}

static void next_group(struct gpu_stream *stream, struct pentagons *pentagons,
                       struct portion *groups)
{
    struct pentagons_view *view = &pentagons->view;
    uint64_t first = groups->next * pentagons->group_slots;
    struct vertex_run group = vertices_starting_in(stream, view->table_starts, view->dag.vertices,
                                                   first, first + pentagons->group_slots);
    view->batch.end = group.first;
    pentagons->group_end = group.end;
    groups->next += groups->stride;
}

static void next_batch(struct gpu_stream *stream, struct pentagons *pentagons)
{
    struct pentagons_view *view = &pentagons->view;
    struct batch batch = view->batch =
        batch_from(stream, view->batch.end, pentagons->group_end, view->table_starts,
                   view->csr.offsets, pentagons->capacity);
    stream_zero(stream, view->slots, batch.size * sizeof *view->slots);
    pentagons->filling = {0, batch.size ? divide_up(batch.end_item - batch.first_item, BLOCK_WARPS)
                                        : 0};
    pentagons->closing = {0, divide_up(batch.size, BLOCK_THREADS)};
}

bool pentagons_step(struct gpu_stream *stream, struct pass *pass, struct pentagons *pentagons)
{
    struct pentagons_view *view = &pentagons->view;
    struct count *sum = &pass->sums[SUM_PENTAGONS];
    if (!view->total) {
        begin(stream, pass, pentagons);
    } else if (portion_count(pass->portions[SURPLUS_TASKS])) {
        portion_slice(stream, sum_surplus, &pass->portions[SURPLUS_TASKS], *view);
        wide_collect(stream, view->total, &pentagons->surplus);
    } else if (pentagons->filling.next < pentagons->filling.end) {
        slice_next(stream, fill_tables, &pentagons->filling, *view);
    } else if (pentagons->closing.next < pentagons->closing.end) {
        slice_next(stream, close_walks, &pentagons->closing, *view);
        wide_collect(stream, view->total, sum);
    } else if (view->batch.end < pentagons->group_end) {
        next_batch(stream, pentagons);
    } else if (portion_count(pass->portions[GROUPS])) {
        next_group(stream, pentagons, &pass->portions[GROUPS]);
    } else {
        /* One rank's sum may wrap below zero. The others' bring it back. */
        count_subtract(sum, &pentagons->surplus);
        return true;
    }
    pass->progress = fraction_done({view->batch.first_item, 2 * view->dag.edges + 1});
    return false;
}

uint64_t pentagons_bytes(const struct graph *graph, uint64_t spare_bytes)
{
    uint64_t rows = (uint64_t)graph->vertices + 1;
    return rows * sizeof(uint64_t) + primitive_scratch_bytes(rows) +
           capacity_for(graph->vertices, spare_bytes) * sizeof(struct wedge_slot);
}
