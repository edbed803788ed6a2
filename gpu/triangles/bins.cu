#include "gpu/triangles/bins.cuh"

#include "gpu/copies.cuh"
#include "gpu/sort/primitives.cuh"

enum { NO_BIN = BINS, BIN_BITS = 3 };
static_assert(NO_BIN < 1 << BIN_BITS);

static __device__ uint32_t best_bin(const struct list_pair &lists, uint32_t merge_steps)
{
    if (lists.shorter.length == 0)
        return NO_BIN;
    if (lists.shorter.length + lists.longer.length <= merge_steps)
        return 0;
    return (uint32_t)__ffs((int)lanes_for_length(lists.shorter.length)) - 1;
}

/* Advances each bin's cursor by its edges and, unless `listed` is NULL, stores them there. */
static __global__ void scatter_edges(struct dag dag, uint32_t merge_steps, uint64_t *cursors,
                                     uint64_t *listed)
{
    __shared__ uint32_t sizes[BINS];
    __shared__ uint64_t starts[BINS];
    if (threadIdx.x < BINS)
        sizes[threadIdx.x] = 0;
    __syncthreads();

    uint64_t edge = thread_index();
    uint32_t bin = NO_BIN;
    if (edge < dag.edges)
        bin = best_bin(lists_of_edge(dag, edge), merge_steps);
    uint32_t before = bin == NO_BIN ? 0 : atomicAdd(&sizes[bin], 1U);
    __syncthreads();
    if (threadIdx.x < BINS && sizes[threadIdx.x])
        starts[threadIdx.x] = atomic_add(&cursors[threadIdx.x], sizes[threadIdx.x]);
    __syncthreads();
    if (listed && bin != NO_BIN)
        listed[starts[bin] + before] = edge;
}

static __global__ void sizes_to_starts(uint64_t *cursors)
{
    uint64_t start = 0;
    for (int bin = 0; bin < BINS; bin++) {
        uint64_t size = cursors[bin];
        cursors[bin] = start;
        start += size;
    }
}

/* A key is an edge above its bin. */
static __global__ void make_bin_keys(struct dag dag, uint32_t merge_steps, uint64_t *keys)
{
    uint64_t edge = thread_index();
    if (edge < dag.edges)
        keys[edge] = edge << BIN_BITS | best_bin(lists_of_edge(dag, edge), merge_steps);
}

/* `ends` starts zeroed. */
static __global__ void read_bin_keys(const uint64_t *keys, uint64_t count, uint64_t *ends,
                                     uint64_t *listed)
{
    uint64_t i = thread_index();
    if (i >= count)
        return;
    auto bin_at = [&](uint64_t at) { return (uint32_t)keys[at] % (1U << BIN_BITS); };
    for (uint32_t bin = bin_at(i); bin < (i + 1 < count ? bin_at(i + 1) : (uint32_t)NO_BIN); bin++)
        ends[bin] = i + 1;
    listed[i] = keys[i] >> BIN_BITS;
}

/* Both return the list, and leave the end of each bin in `cursors`. */
static uint64_t *list_in_order(struct gpu_stream *stream, const struct dag *dag,
                               struct arrays *arrays, uint64_t *cursors)
{
    double_array<uint64_t> keys = double_array_add<uint64_t>(stream, arrays, dag->edges);
    launch_each(stream, make_bin_keys, dag->edges, *dag, (uint32_t)stream->tuning->merge_steps,
                keys.current);
    sort_keys(stream, &keys, dag->edges, BIN_BITS);
    launch_each(stream, read_bin_keys, dag->edges, keys.current, dag->edges, cursors, keys.spare);
    arrays_remove(stream, arrays, keys.current);
    return keys.spare;
}

static uint64_t *list_as_they_come(struct gpu_stream *stream, const struct dag *dag,
                                   struct arrays *arrays, uint64_t *cursors)
{
    uint32_t merge_steps = (uint32_t)stream->tuning->merge_steps;
    uint64_t *listed = arrays_add<uint64_t>(stream, arrays, dag->edges);
    launch_each(stream, scatter_edges, dag->edges, *dag, merge_steps, cursors, (uint64_t *)NULL);
    launch(stream, sizes_to_starts, 1, 1, cursors);
    launch_each(stream, scatter_edges, dag->edges, *dag, merge_steps, cursors, listed);
    return listed;
}

uint64_t bins_bytes(uint64_t edges, bool in_order)
{
    return (edges + BINS) * sizeof(uint64_t) +
           (in_order ? edges * sizeof(uint64_t) + primitive_scratch_bytes(edges) : 0);
}

void bins_fill(struct gpu_stream *stream, const struct dag *dag, bool in_order,
               struct arrays *arrays, struct edge_batch batches[BINS])
{
    uint64_t *cursors = arrays_add_zeroed<uint64_t>(stream, arrays, BINS);
    uint64_t *listed = (in_order ? list_in_order : list_as_they_come)(stream, dag, arrays, cursors);

    uint64_t ends[BINS] = {};
    stream_download(stream, ends, cursors, sizeof ends);
    for (int bin = 0; bin < BINS; bin++) {
        uint64_t start = bin ? ends[bin - 1] : 0;
        batches[bin] = {listed, start, ends[bin] - start, 0, 1U << bin};
    }
}
