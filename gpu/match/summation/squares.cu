/* A 4-cycle is found once, from the vertex w opposite its first vertex u, as two wedges w-v-u with
 * u before both v and w. So for each w, count the wedges to each u: c of them make c(c - 1) / 2
 * cycles. The u are read from the dag's short lists and are mostly hubs, with small numbers, so
 * their counters fit in shared memory. */
#include "gpu/match/summation/squares.cuh"

#include "gpu/sort/primitives.cuh"

enum {
    TABLE_WORDS = 8192,
    ENDS_PER_WARP = 4,
    /* A task searches the lists of all the vertex's neighbours, so it needs enough wedges. */
    WEDGES_PER_NEIGHBOUR = 16,
};

enum { BLOCK_TASKS, WARP_TASKS }; /* The pass's portions. */

/* Counters for the u in [low, high): one each if there is room, and otherwise a hash table. */
struct wedge_table {
    uint32_t *words;
    uint32_t low, high;
    uint32_t slots; /* 0 for one each. A slot is a counter, and `slots` further on its u + 1. */
};

static __device__ uint32_t *counter_of(const struct wedge_table &table, uint32_t u)
{
    if (!table.slots)
        return table.words + (u - table.low);
    for (uint32_t slot = hash_slot(u, table.slots);; slot = slot + 1 < table.slots ? slot + 1 : 0) {
        uint32_t held = atomicCAS(&table.words[table.slots + slot], 0U, u + 1);
        if (held == 0 || held == u + 1)
            return table.words + slot;
    }
}

/* The threads that share one w: a warp, or a block. */
template <uint32_t THREADS> static __device__ void team_sync()
{
    if (THREADS == WARP_THREADS)
        __syncwarp(WHOLE_WARP);
    else
        __syncthreads();
}

/* Where the u of [low, high) stand among the dag's edges from v. */
struct stretch {
    uint64_t first, end;
};

static __device__ struct stretch stretch_of(const struct dag &dag, uint32_t v, uint32_t low,
                                            uint32_t high)
{
    struct span list = successors(dag, v);
    uint64_t start = (uint64_t)(list.ids - dag.targets);
    if (v > high)
        list = span_below(list, high);
    return {start + (low ? span_below(list, low).length : 0), start + list.length};
}

static __device__ uint32_t weight_between(const struct squares_view &view, uint32_t a, uint32_t b)
{
    uint32_t later = larger(a, b);
    return view
        .weights[view.dag.offsets[later] + span_find(successors(view.dag, later), smaller(a, b))];
}

/* With weights, each wedge lies on one cycle for each other wedge to its u, and brings its own two
 * edges' weights to it. */
template <uint32_t THREADS>
static __device__ uint128_t count_window(const struct squares_view &view, uint32_t w,
                                         const struct wedge_table &table, uint64_t wedges)
{
    uint32_t thread = threadIdx.x % THREADS;
    struct span middles = all_neighbours(view.csr, w);
    uint32_t lanes = 1;
    while (lanes < WARP_THREADS && (2 * lanes * (uint64_t)middles.length <= THREADS ||
                                    16 * lanes * (uint64_t)middles.length <= wedges))
        lanes *= 2;
    uint32_t lane = thread & (lanes - 1), group = thread / lanes, groups = THREADS / lanes;

    team_sync<THREADS>();
    for (uint32_t i = thread; i < (table.slots ? 2 * table.slots : table.high - table.low);
         i += THREADS)
        table.words[i] = 0;
    team_sync<THREADS>();
    uint128_t sum = 0;
    for (uint32_t i = group; i < middles.length; i += groups) {
        struct stretch edges = stretch_of(view.dag, middles.ids[i], table.low, table.high);
        uint64_t cycles = 0;
        for (uint64_t edge = edges.first + lane; edge < edges.end; edge += lanes)
            cycles += atomicAdd(counter_of(table, view.dag.targets[edge]), 1U);
        sum += cycles;
    }
    if (!view.weights)
        return sum;

    team_sync<THREADS>();
    sum = 0;
    for (uint32_t i = group; i < middles.length; i += groups) {
        struct stretch edges = stretch_of(view.dag, middles.ids[i], table.low, table.high);
        uint64_t near_weight =
            edges.first < edges.end ? weight_between(view, w, middles.ids[i]) : 0;
        for (uint64_t edge = edges.first + lane; edge < edges.end; edge += lanes)
            sum += (*counter_of(table, view.dag.targets[edge]) - 1) *
                   (near_weight + view.weights[edge]);
    }
    return sum;
}

/* At most three quarters full. */
static __device__ uint32_t slots_for(uint64_t wedges)
{
    return (uint32_t)(wedges + (wedges + 2) / 3);
}

static __device__ bool fits_a_warp(const struct squares_view &view, uint32_t w)
{
    return view.wedges[w] <= view.warp_wedges && degree_of(view.csr, w) <= view.warp_wedges;
}

static __global__ void __launch_bounds__(BLOCK_THREADS, 6)
    count_by_warp(struct slice slice, struct portion tasks,
                  const __grid_constant__ struct squares_view view)
{
    __shared__ uint32_t words[BLOCK_WARPS][TABLE_WORDS / BLOCK_WARPS];
    uint32_t warp = threadIdx.x / WARP_THREADS;
    uint128_t sum = 0;
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        uint64_t first = (portion_task(tasks, at) * BLOCK_WARPS + warp) * ENDS_PER_WARP;
        for (uint64_t w = first; w < smaller<uint64_t>(first + ENDS_PER_WARP, view.dag.vertices);
             w++) {
            uint64_t wedges = view.wedges[w];
            if (wedges >= 2 && fits_a_warp(view, (uint32_t)w))
                sum += count_window<WARP_THREADS>(
                    view, (uint32_t)w, {words[warp], 0, (uint32_t)w, slots_for(wedges)}, wedges);
        }
    }
    wide_add(view.total, sum);
    slice_finish(slice, 0);
}

/* The whole block calls this. */
static __device__ uint64_t wedges_between(const struct squares_view &view, uint32_t w, uint32_t low,
                                          uint32_t high)
{
    __shared__ uint64_t total;
    struct span middles = all_neighbours(view.csr, w);
    uint64_t wedges = 0;
    for (uint32_t i = threadIdx.x; i < middles.length; i += BLOCK_THREADS) {
        struct stretch edges = stretch_of(view.dag, middles.ids[i], low, high);
        wedges += edges.end - edges.first;
    }
    __syncthreads();
    if (threadIdx.x == 0)
        total = 0;
    __syncthreads();
    warp_add(&total, wedges);
    __syncthreads();
    return total;
}

/* Narrows the table's window until its wedges can be counted at once. `*wedges` is exact if it is
 * left as a hash table, and otherwise a guess. */
static __device__ void fit_window(const struct squares_view &view, uint32_t w,
                                  struct wedge_table *table, uint64_t *wedges)
{
    uint32_t most = view.counters / 2 * 3 / 4;
    for (uint32_t width; (width = table->high - table->low) > view.counters;) {
        if (table->low > 0 || table->high < w)
            *wedges = wedges_between(view, w, table->low, table->high);
        if (*wedges <= most) {
            table->slots = larger(smaller(2 * (uint32_t)*wedges, view.counters / 2), 1U);
            return;
        }
        table->high =
            table->low + larger((uint32_t)((uint64_t)width * most / 2 / *wedges), view.counters);
    }
}

static __global__ void __launch_bounds__(BLOCK_THREADS, 6)
    count_by_block(struct slice slice, struct portion tasks,
                   const __grid_constant__ struct squares_view view)
{
    __shared__ uint32_t words[TABLE_WORDS];
    uint128_t sum = 0;
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        uint32_t w = row_of(view.task_starts, view.dag.vertices, portion_task(tasks, at));
        uint64_t part = portion_task(tasks, at) - view.task_starts[w];
        uint64_t parts = view.task_starts[w + 1] - view.task_starts[w];
        uint32_t end = (uint32_t)(w * (part + 1) / parts);
        for (uint32_t low = (uint32_t)(w * part / parts); low < end;) {
            struct wedge_table table = {words, low, end, 0};
            uint64_t wedges = view.wedges[w] / parts;
            fit_window(view, w, &table, &wedges);
            if (!table.slots || wedges >= 2)
                sum += count_window<BLOCK_THREADS>(view, w, table, wedges);
            low = table.high;
        }
    }
    wide_add(view.total, sum);
    slice_finish(slice, 0);
}

static __global__ void count_wedges(struct dag dag, uint64_t *wedges)
{
    uint64_t edge = thread_index();
    if (edge >= dag.edges)
        return;
    uint32_t source = dag.sources[edge], target = dag.targets[edge];
    atomic_add(&wedges[source], successors(dag, target).length);
    atomic_add(&wedges[target], edge - dag.offsets[source]);
}

static __global__ void count_parts(const __grid_constant__ struct squares_view view,
                                   uint64_t task_wedges)
{
    uint64_t w = thread_index();
    if (w > view.dag.vertices)
        return;
    uint64_t parts = 0;
    if (w < view.dag.vertices && view.wedges[w] >= 2 && !fits_a_warp(view, (uint32_t)w)) {
        uint64_t least = (uint64_t)WEDGES_PER_NEIGHBOUR * degree_of(view.csr, (uint32_t)w);
        parts = smaller(divide_up(view.wedges[w], larger(task_wedges, least)), w);
    }
    view.task_starts[w] = parts;
}

/* An edge whose weight would be negative is on no cycle. */
static __global__ void weigh_by_degrees(struct dag dag, struct ordered_csr csr, uint32_t *weights)
{
    uint64_t edge = thread_index();
    if (edge < dag.edges)
        weights[edge] = degree_of(csr, dag.sources[edge]) + degree_of(csr, dag.targets[edge]) - 4;
}

static void begin(struct gpu_stream *stream, struct pass *pass, struct squares_view *view)
{
    const struct dag &dag = pass->dag;
    uint64_t rows = (uint64_t)dag.vertices + 1;
    *view = {dag,
             pass->csr,
             pass->sum == SUM_SQUARE_ROOFS ? pass->edge_triangles : NULL,
             arrays_add_zeroed<uint64_t>(stream, &pass->arrays, rows),
             arrays_add<uint64_t>(stream, &pass->arrays, rows),
             (uint32_t)stream->tuning->warp_wedges,
             (uint32_t)stream->tuning->wedge_counters,
             arrays_add_zeroed<struct wide_sum>(stream, &pass->arrays, 1)};
    if (pass->sum == SUM_SQUARE_TAILS) {
        uint32_t *weights = arrays_add<uint32_t>(stream, &pass->arrays, dag.edges);
        launch_each(stream, weigh_by_degrees, dag.edges, dag, pass->csr, weights);
        view->weights = weights;
    }
    launch_each(stream, count_wedges, dag.edges, dag, view->wedges);
    launch_each(stream, count_parts, rows, *view, stream->tuning->task_wedges);
    exclusive_sum(stream, view->task_starts, rows);
    if (!stream->failed)
        portion_end_at(&pass->portions[BLOCK_TASKS],
                       stream_read(stream, view->task_starts + dag.vertices));
    portion_end_at(&pass->portions[WARP_TASKS],
                   divide_up(dag.vertices, BLOCK_WARPS * ENDS_PER_WARP));
}

bool squares_step(struct gpu_stream *stream, struct pass *pass, struct squares_view *view)
{
    struct portion *by_block = &pass->portions[BLOCK_TASKS], *by_warp = &pass->portions[WARP_TASKS];
    if (!view->total)
        begin(stream, pass, view);
    if (portion_count(*by_block))
        portion_slice(stream, count_by_block, by_block, *view);
    else
        portion_slice(stream, count_by_warp, by_warp, *view);
    wide_collect(stream, view->total, &pass->sums[pass->sum]);
    pass->progress = fraction_done({portion_passed(*by_block).next + portion_passed(*by_warp).next,
                                    by_block->end + by_warp->end});
    return !portion_count(*by_block) && !portion_count(*by_warp);
}

uint64_t squares_bytes(const struct graph *graph)
{
    uint64_t rows = (uint64_t)graph->vertices + 1;
    return 2 * rows * sizeof(uint64_t) + graph->edges * sizeof(uint32_t) +
           primitive_scratch_bytes(rows);
}
