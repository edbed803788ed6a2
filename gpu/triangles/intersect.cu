#include "gpu/triangles/intersect.cuh"

/* The top levels of a group's search tree are this many items for each lane. */
enum { SAMPLES_PER_LANE = 4 };
/* The first vertices, which in degree order are the hubs, are tallied in shared memory. */
enum { NEAR_VERTICES = 2048 };

static __device__ uint64_t batch_edge(const struct edge_batch &batch, uint64_t i)
{
    return batch.listed ? batch.listed[batch.first + i] : batch.first + i;
}

/* Credits the triangles that a block finds, if PER asks for that. */
template <enum triangle_detail PER> struct creditor {
    struct dag dag;
    uint32_t *per_edge;
    struct tally tally;

    /* The whole block begins, and ends after a barrier. */
    static __device__ struct creditor begin(const struct dag &dag, struct credits credits)
    {
        struct creditor self = {dag, credits.per_edge, {}};
        if constexpr (PER == PER_VERTEX) {
            __shared__ uint32_t near[NEAR_VERTICES];
            self.tally = {near, 0, NEAR_VERTICES, credits.per_vertex};
            tally_clear(self.tally);
            __syncthreads();
        }
        return self;
    }

    __device__ void end() const
    {
        if (PER == PER_VERTEX)
            tally_flush(tally);
    }

    /* A common vertex is the far end of two edges, whose numbers are its places in the lists. */
    __device__ void at_common(const uint32_t *in_shorter, const uint32_t *in_longer) const
    {
        if (PER == PER_VERTEX)
            tally_add(tally, *in_shorter, 1);
        if (PER == PER_EDGE) {
            post_add(&per_edge[in_shorter - dag.targets], 1U);
            post_add(&per_edge[in_longer - dag.targets], 1U);
        }
    }

    __device__ void at_edge(uint64_t edge, uint32_t found) const
    {
        if (PER == PER_VERTEX && found) {
            tally_add(tally, dag.sources[edge], found);
            tally_add(tally, dag.targets[edge], found);
        }
        if (PER == PER_EDGE && found)
            post_add(&per_edge[edge], found);
    }
};

template <enum triangle_detail PER>
static __device__ uint32_t merge(const struct list_pair &lists, const creditor<PER> &credit)
{
    const uint32_t *a = lists.shorter.ids, *b = lists.longer.ids;
    /* Only the list that moves is read again: the threads' lists lie apart, so reads are slow. */
    uint32_t i = 0, j = 0, found = 0, from_a = 0, from_b = 0;
    while (i < lists.shorter.length && j < lists.longer.length) {
        bool a_has_moved = from_a <= from_b, b_has_moved = from_b <= from_a;
        if (a_has_moved)
            from_a = a[i];
        if (b_has_moved)
            from_b = b[j];
        if (from_a == from_b)
            credit.at_common(a + i, b + j);
        found += from_a == from_b;
        i += from_a <= from_b;
        j += from_b <= from_a;
    }
    return found;
}

template <enum triangle_detail PER>
static __device__ uint32_t search_alone(const struct list_pair &lists, const creditor<PER> &credit)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < lists.shorter.length; i++) {
        uint32_t position = span_find(lists.longer, lists.shorter.ids[i]);
        found += position != NOT_FOUND;
        if (position != NOT_FOUND)
            credit.at_common(lists.shorter.ids + i, lists.longer.ids + position);
    }
    return found;
}

template <enum triangle_detail PER>
static __global__ void __launch_bounds__(BLOCK_THREADS)
    intersect_by_thread(struct slice slice, struct dag dag, struct edge_batch batch,
                        struct credits credits)
{
    auto credit = creditor<PER>::begin(dag, credits);
    uint64_t total = 0;
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        uint64_t first = slice_task(slice, at) * edges_per_task(batch);
        uint64_t end = smaller(first + edges_per_task(batch), batch.count);
        for (uint64_t i = first + threadIdx.x; i < end; i += BLOCK_THREADS) {
            uint64_t edge = batch_edge(batch, i);
            if (dag.targets[edge] < batch.min_target)
                continue;
            struct list_pair lists = lists_of_edge(dag, edge);
            uint32_t found =
                merge_is_cheaper(lists) ? merge(lists, credit) : search_alone(lists, credit);
            credit.at_edge(edge, found);
            total += found;
        }
    }
    credit.end();
    slice_finish(slice, total);
}

/* Lanes of one warp that work on one edge. */
struct group {
    uint32_t lanes, lane, mask;
    uint32_t *samples; /* [lanes * SAMPLES_PER_LANE], in shared memory. */
};

/* Every stride-th item of the longer list goes to shared memory, so that only the last levels of
 * each search touch the list itself. Returns this lane's part of the count. */
template <enum triangle_detail PER>
static __device__ uint32_t search_together(const struct list_pair &lists, const struct group &group,
                                           const creditor<PER> &credit)
{
    uint32_t room = group.lanes * SAMPLES_PER_LANE, found = 0;
    uint32_t stride = (lists.longer.length + room - 1) / room;
    uint32_t sampled = (lists.longer.length + stride - 1) / stride;
    for (uint32_t i = group.lane; i < sampled; i += group.lanes)
        group.samples[i] = lists.longer.ids[i * stride];
    __syncwarp(group.mask);

    for (uint32_t i = group.lane; i < lists.shorter.length; i += group.lanes) {
        uint32_t key = lists.shorter.ids[i];
        uint32_t passed = count_below((const uint32_t *)group.samples, sampled, key + 1);
        if (passed == 0)
            continue;
        uint32_t position = (passed - 1) * stride;
        if (group.samples[passed - 1] != key) {
            struct span rest = {lists.longer.ids + position + 1,
                                smaller(stride, lists.longer.length - position) - 1};
            uint32_t further = span_find(rest, key);
            if (further == NOT_FOUND)
                continue;
            position += 1 + further;
        }
        found++;
        credit.at_common(lists.shorter.ids + i, lists.longer.ids + position);
    }
    __syncwarp(group.mask);
    return found;
}

template <enum triangle_detail PER>
static __global__ void __launch_bounds__(BLOCK_THREADS)
    intersect_by_group(struct slice slice, struct dag dag, struct edge_batch batch,
                       struct credits credits)
{
    __shared__ uint32_t samples[BLOCK_THREADS * SAMPLES_PER_LANE];
    struct group group;
    group.lanes = batch.lanes;
    group.lane = threadIdx.x % batch.lanes;
    group.mask = WHOLE_WARP >> (WARP_THREADS - batch.lanes) << (warp_lane() - group.lane);
    group.samples = samples + (threadIdx.x - group.lane) * SAMPLES_PER_LANE;

    auto credit = creditor<PER>::begin(dag, credits);
    uint64_t total = 0;
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        uint64_t first = slice_task(slice, at) * edges_per_task(batch);
        uint64_t end = smaller(first + edges_per_task(batch), batch.count);
        for (uint64_t i = first + threadIdx.x / batch.lanes; i < end;
             i += BLOCK_THREADS / batch.lanes) {
            uint64_t edge = batch_edge(batch, i);
            struct list_pair lists = lists_of_edge(dag, edge);
            if (lists.shorter.length == 0)
                continue;
            uint32_t found = search_together(lists, group, credit);
            credit.at_edge(edge, found);
            total += found;
        }
    }
    credit.end();
    slice_finish(slice, total);
}

uint64_t batch_tasks(const struct edge_batch *batch)
{
    return divide_up(batch->count, edges_per_task(*batch));
}

template <enum triangle_detail PER> static auto kernel_for(const struct edge_batch *batch)
{
    return batch->lanes == 1 ? intersect_by_thread<PER> : intersect_by_group<PER>;
}

struct slice_result batch_run(struct gpu_stream *stream, const struct dag *dag,
                              const struct edge_batch *batch, uint64_t first, uint64_t end,
                              struct credits credits)
{
    auto kernel = credits.per_edge     ? kernel_for<PER_EDGE>(batch)
                  : credits.per_vertex ? kernel_for<PER_VERTEX>(batch)
                                       : kernel_for<PER_GRAPH>(batch);
    return slice_run(stream, kernel, BLOCK_THREADS, first, end, *dag, *batch, credits);
}
