#include "gpu/triangles/light.cuh"

#include "gpu/sort/primitives.cuh"

/* Light edges are listed if they are under this fraction of their sources' edges. */
enum { LISTED_DIVISOR = 2 };

static __global__ void flag_light_edges(struct dag dag, struct edge_batch batch, uint8_t *flags,
                                        uint64_t *count)
{
    uint64_t i = thread_index();
    bool is_light = i < batch.count && dag.targets[batch.first + i] >= batch.min_target;
    if (i < batch.count)
        flags[i] = is_light;
    block_append(count, is_light);
}

static __global__ void add_to_each(uint64_t *values, uint64_t count, uint64_t amount)
{
    if (thread_index() < count)
        values[thread_index()] += amount;
}

/* In a skewed graph most of the light vertices' edges are visits. The threads that skipped those
 * would wait for the few that merge, so the batch is cut down to a list. */
static void list_if_few(struct gpu_stream *stream, const struct dag *dag, struct edge_batch *batch,
                        struct arrays *kept)
{
    struct arrays scratch = {};
    uint8_t *flags = arrays_add<uint8_t>(stream, &scratch, batch->count);
    uint64_t *counter = arrays_add_zeroed<uint64_t>(stream, &scratch, 1);
    launch_each(stream, flag_light_edges, batch->count, *dag, *batch, flags, counter);
    uint64_t count = stream_read(stream, counter);
    if (count * LISTED_DIVISOR < batch->count) {
        uint64_t *listed = arrays_add<uint64_t>(stream, kept, count);
        flagged_indices(stream, flags, batch->count, listed);
        launch_each(stream, add_to_each, count, listed, count, batch->first);
        *batch = {listed, 0, count, 0, 1};
    }
    arrays_free(stream, &scratch);
}

struct edge_batch light_edges_of(struct gpu_stream *stream, const struct dag *dag,
                                 struct arrays *kept)
{
    uint64_t first = stream_read(stream, dag->offsets + dag->heavy);
    struct edge_batch batch = {NULL, first, dag->edges - first, dag->heavy, 1};
    if (dag->heavy)
        list_if_few(stream, dag, &batch, kept);
    return batch;
}
