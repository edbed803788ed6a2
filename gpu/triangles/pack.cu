#include "gpu/triangles/pack.cuh"

#include "gpu/sort/primitives.cuh"

/* Ends the dense part where the list takes the least room. */
static __device__ struct list_layout choose_layout(struct span list, uint32_t head_limit)
{
    struct list_layout layout = {list.length, 0, 0,
                                 (uint16_t)count_below(list.ids, list.length, head_limit)};
    /* Room is counted in head items. A tie goes to the dense part, which is quicker to test. */
    uint32_t least = layout.head_length;
    for (uint32_t i = 0; i < layout.head_length; i++) {
        uint32_t chunks = mark_of(list.ids[i]) / DENSE_PER_CHUNK + 1;
        if (chunks * HEAD_PER_CHUNK > least)
            break;
        uint32_t room = chunks * HEAD_PER_CHUNK + layout.head_length - (i + 1);
        if (room <= least) {
            least = room;
            layout.dense_chunks = (uint16_t)chunks;
            layout.dense_length = (uint16_t)(i + 1);
        }
    }
    return layout;
}

static __global__ void lay_out_lists(struct dag dag, uint32_t head_limit,
                                     struct list_layout *layouts, uint64_t *chunk_counts)
{
    uint64_t vertex = thread_index();
    if (vertex == dag.vertices)
        chunk_counts[vertex] = 0;
    if (vertex >= dag.vertices)
        return;
    struct span list = successors(dag, (uint32_t)vertex);
    list.length = larger(count_below(list.ids, list.length, dag.heavy), 1U) - 1;
    struct list_layout layout = choose_layout(list, head_limit);
    struct visit all =
        chunks_of_prefix(layout, list.length, list.length ? list.ids[list.length - 1] : 0);
    layouts[vertex] = layout;
    chunk_counts[vertex] = all.dense + all.head + all.tail;
}

static __global__ void pack_items(struct dag dag, const struct list_layout *layouts,
                                  const uint64_t *chunk_starts, uint4 *chunks)
{
    uint64_t edge = thread_index();
    if (edge >= dag.edges)
        return;
    uint32_t source = dag.sources[edge], item = dag.targets[edge];
    uint32_t position = (uint32_t)(edge - dag.offsets[source]);
    struct list_layout layout = layouts[source];
    if (position >= layout.length)
        return;

    uint4 *dense = chunks + chunk_starts[source], *head = dense + layout.dense_chunks;
    if (position < layout.dense_length) {
        atomicOr((uint32_t *)dense + mark_of(item) / 32, 1U << mark_of(item) % 32);
    } else if (position < layout.head_length) {
        ((uint16_t *)head)[position - layout.dense_length] = (uint16_t)mark_of(item);
    } else {
        uint4 *tail = head + divide_up(layout.head_length - layout.dense_length, HEAD_PER_CHUNK);
        ((uint32_t *)tail)[position - layout.head_length] = item;
    }
}

/* At worst every item is in a tail, and each list of two or more ends two chunks early. */
uint64_t pack_chunk_bound(const struct graph *graph)
{
    return graph->edges / TAIL_PER_CHUNK + 2 * smaller<uint64_t>(graph->vertices, graph->edges / 2);
}

uint64_t place_chunks(struct gpu_stream *stream, uint64_t *starts, uint32_t vertices)
{
    exclusive_sum(stream, starts, (uint64_t)vertices + 1);
    uint64_t count = stream->failed ? 0 : stream_read(stream, starts + vertices);
    if (count > UINT32_MAX) {
        error_set(stream->err, ERR_TOO_LARGE,
                  "the bitmap strategy takes up to 64 GiB of packed lists; use two-phase");
        stream_fail(stream);
    }
    return count;
}

struct packed_lists pack_lists(struct gpu_stream *stream, const struct dag *dag,
                               uint32_t head_limit, struct list_layout *layouts,
                               struct arrays *kept)
{
    uint64_t rows = (uint64_t)dag->vertices + 1;
    uint64_t *starts = arrays_add<uint64_t>(stream, kept, rows);
    launch_each(stream, lay_out_lists, rows, *dag, head_limit, layouts, starts);
    uint64_t count = place_chunks(stream, starts, dag->vertices);
    uint4 *chunks = arrays_add_zeroed<uint4>(stream, kept, count);
    launch_each(stream, pack_items, dag->edges, *dag, layouts, starts, chunks);
    return {chunks, starts, count};
}
