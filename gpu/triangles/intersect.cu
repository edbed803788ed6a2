#include "gpu/triangles/intersect.cuh"

/* The top levels of a group's search tree are this many items for each lane. */
enum { SAMPLES_PER_LANE = 4 };

static __device__ uint64_t batch_edge(const struct edge_batch &batch, uint64_t i)
{
    return batch.listed ? batch.listed[batch.first + i] : batch.first + i;
}

/* A common vertex is the far end of two edges, whose numbers are its places in the two lists. */
static __device__ void credit_sides(const struct dag &dag, const uint32_t *in_shorter,
                                    const uint32_t *in_longer, uint32_t *per_edge)
{
    atomicAdd(&per_edge[in_shorter - dag.targets], 1U);
    atomicAdd(&per_edge[in_longer - dag.targets], 1U);
}

template <bool PER_EDGE>
static __device__ uint32_t merge(const struct dag &dag, const struct list_pair &lists,
                                 uint32_t *per_edge)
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
        if (PER_EDGE && from_a == from_b)
            credit_sides(dag, a + i, b + j, per_edge);
        found += from_a == from_b;
        i += from_a <= from_b;
        j += from_b <= from_a;
    }
    return found;
}

template <bool PER_EDGE>
static __device__ uint32_t search_alone(const struct dag &dag, const struct list_pair &lists,
                                        uint32_t *per_edge)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < lists.shorter.length; i++) {
        uint32_t position = span_find(lists.longer, lists.shorter.ids[i]);
        found += position != NOT_FOUND;
        if (PER_EDGE && position != NOT_FOUND)
            credit_sides(dag, lists.shorter.ids + i, lists.longer.ids + position, per_edge);
    }
    return found;
}

template <bool PER_EDGE>
static __global__ void __launch_bounds__(BLOCK_THREADS)
    intersect_by_thread(struct slice slice, struct dag dag, struct edge_batch batch,
                        uint32_t *per_edge)
{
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
            uint32_t found = merge_is_cheaper(lists) ? merge<PER_EDGE>(dag, lists, per_edge)
                                                     : search_alone<PER_EDGE>(dag, lists, per_edge);
            if (PER_EDGE && found)
                atomicAdd(&per_edge[edge], found);
            total += found;
        }
    }
    slice_finish(slice, total);
}

/* Lanes of one warp that work on one edge. */
struct group {
    uint32_t lanes, lane, mask;
    uint32_t *samples; /* [lanes * SAMPLES_PER_LANE], in shared memory. */
};

/* Every stride-th item of the longer list goes to shared memory, so that only the last levels of
 * each search touch the list itself. Returns this lane's part of the count. */
template <bool PER_EDGE>
static __device__ uint32_t search_together(const struct dag &dag, const struct list_pair &lists,
                                           const struct group &group, uint32_t *per_edge)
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
        if (PER_EDGE)
            credit_sides(dag, lists.shorter.ids + i, lists.longer.ids + position, per_edge);
    }
    __syncwarp(group.mask);
    return found;
}

template <bool PER_EDGE>
static __global__ void __launch_bounds__(BLOCK_THREADS)
    intersect_by_group(struct slice slice, struct dag dag, struct edge_batch batch,
                       uint32_t *per_edge)
{
    __shared__ uint32_t samples[BLOCK_THREADS * SAMPLES_PER_LANE];
    struct group group;
    group.lanes = batch.lanes;
    group.lane = threadIdx.x % batch.lanes;
    group.mask = WHOLE_WARP >> (WARP_THREADS - batch.lanes) << (warp_lane() - group.lane);
    group.samples = samples + (threadIdx.x - group.lane) * SAMPLES_PER_LANE;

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
            uint32_t found = search_together<PER_EDGE>(dag, lists, group, per_edge);
            if (PER_EDGE && found)
                atomicAdd(&per_edge[edge], found);
            total += found;
        }
    }
    slice_finish(slice, total);
}

uint64_t batch_tasks(const struct edge_batch *batch)
{
    return divide_up(batch->count, edges_per_task(*batch));
}

struct slice_result batch_run(struct gpu_stream *stream, const struct dag *dag,
                              const struct edge_batch *batch, uint64_t first, uint64_t end,
                              uint32_t *per_edge)
{
    auto by_thread = per_edge ? intersect_by_thread<true> : intersect_by_thread<false>;
    auto by_group = per_edge ? intersect_by_group<true> : intersect_by_group<false>;
    return slice_run(stream, batch->lanes == 1 ? by_thread : by_group, BLOCK_THREADS, first, end,
                     *dag, *batch, per_edge);
}
