/* Raw edges to a CSR. The arcs are sorted in passes over rising ranges of keys, so scratch
 * stays bounded and the job can be stopped between passes. */
#include "gpu/graph/graph.cuh"

#include "gpu/graph/keys.cuh"
#include "gpu/graph/upload.cuh"

/* A pass aims below its capacity, so that an uneven range seldom has to be gathered twice. */
static const double PASS_FILL = 0.9;
static const double MAX_RANGE_GROWTH = 8;

static __global__ void count_loops(struct raw_edges raw, uint64_t *loops)
{
    uint64_t i = thread_index();
    warp_add(loops, i < raw.count && raw.edges[i].source == raw.edges[i].target);
}

/* Counts the arcs with keys in [low, high), and stores as many as fit. */
static __global__ void gather_arcs(struct raw_edges raw, int bits, uint64_t low, uint64_t high,
                                   uint64_t capacity, uint64_t *keys, uint64_t *count)
{
    uint64_t i = thread_index();
    struct edge edge = i < raw.count ? raw.edges[i] : (struct edge){0, 0};
    uint64_t forward = arc_key(edge.source, edge.target, bits);
    uint64_t backward = arc_key(edge.target, edge.source, bits);
    bool loop = edge.source == edge.target;
    bool keep_forward = !loop && low <= forward && forward < high;
    bool keep_backward = !loop && !raw.directed && low <= backward && backward < high;

    uint64_t place = block_append(count, (uint32_t)keep_forward + keep_backward);
    if (keep_forward && place < capacity)
        keys[place] = forward;
    if (keep_backward && place + keep_forward < capacity)
        keys[place + keep_forward] = backward;
}

/* For when one pass takes them all. They keep the file's order, which is often nearly sorted. */
static __global__ void place_arcs(struct raw_edges raw, int bits, uint64_t *keys)
{
    uint64_t i = thread_index();
    if (i >= raw.count)
        return;
    struct edge edge = raw.edges[i];
    keys[i] = edge.source == edge.target ? ABSENT : arc_key(edge.source, edge.target, bits);
    if (!raw.directed)
        keys[raw.count + i] =
            edge.source == edge.target ? ABSENT : arc_key(edge.target, edge.source, bits);
}

static uint64_t raw_arcs(struct raw_edges raw)
{
    return raw.directed ? raw.count : 2 * raw.count;
}

/* The width of range that should fill a pass, given that `width` held `count` arcs. */
static uint64_t next_width(uint64_t width, uint64_t count, uint64_t capacity, uint64_t key_end)
{
    double growth = smaller(PASS_FILL * (double)capacity / ((double)count + 1), MAX_RANGE_GROWTH);
    return (uint64_t)smaller(larger((double)width * growth, 1.0), (double)key_end);
}

/* Fills the two arrays, and returns the number of arcs. */
static uint64_t sort_in_passes(struct gpu_stream *stream, struct raw_edges raw,
                               struct arrays *scratch, uint64_t *offsets, uint32_t *neighbours)
{
    int bits = vertex_bits(raw.vertices);
    uint64_t capacity = smaller(raw_arcs(raw), stream->tuning->pass_arcs);
    double_array<uint64_t> keys = double_array_add<uint64_t>(stream, scratch, capacity);
    uint64_t *counter = arrays_add<uint64_t>(stream, scratch, 1);

    /* The last range reaches the row after the last vertex, whose offset ends the array. */
    uint64_t key_end = arc_key(raw.vertices, 0, bits) + 1, arcs = 0;
    uint64_t width =
        raw_arcs(raw) == capacity ? key_end : next_width(key_end, raw_arcs(raw), capacity, key_end);
    for (uint64_t low = 0; low < key_end && !stream->failed;) {
        control_report(stream->base.control, "building", low >> bits, raw.vertices);
        uint64_t high = smaller(low + width, key_end);
        uint64_t count;
        if (raw_arcs(raw) == capacity) {
            launch_each(stream, place_arcs, raw.count, raw, bits, keys.spare);
            count = drop_absent(stream, keys.spare, capacity, keys.current);
        } else {
            stream_zero(stream, counter, sizeof *counter);
            launch_each(stream, gather_arcs, raw.count, raw, bits, low, high, capacity,
                        keys.current, counter);
            count = stream_read(stream, counter);
        }
        width = next_width(high - low, count, capacity, key_end);
        if (count > capacity && high - low > 1)
            continue; /* A single key may overflow: all that is lost is repeats of it. */

        count = sort_distinct(stream, &keys, smaller(count, capacity), 2 * bits);
        unpack_keys(stream, keys.current, count, bits, NULL, neighbours + arcs);
        offsets_from_keys(stream, keys.current, count, bits, divide_up(low, UINT64_C(1) << bits),
                          divide_up(high, UINT64_C(1) << bits), arcs, offsets);
        arcs += count;
        low = high;
    }
    return arcs;
}

uint64_t csr_from_edges_bytes(const struct tuning *tuning, struct raw_edges raw)
{
    uint64_t capacity = smaller(raw_arcs(raw), tuning->pass_arcs);
    return raw.count * sizeof(struct edge) + csr_bytes(raw.vertices, raw_arcs(raw)) +
           2 * capacity * sizeof(uint64_t) + sort_distinct_bytes(tuning, capacity) +
           ARRAYS_SLACK_BYTES;
}

struct csr csr_from_edges(struct gpu_stream *stream, struct raw_edges raw, struct arrays *kept)
{
    struct arrays scratch = {};
    uint64_t *offsets = arrays_add<uint64_t>(stream, kept, (uint64_t)raw.vertices + 1);
    uint32_t *neighbours = arrays_add<uint32_t>(stream, kept, raw_arcs(raw));
    uint64_t arcs = sort_in_passes(stream, raw, &scratch, offsets, neighbours);
    arrays_shrink(stream, kept, neighbours, arcs * sizeof *neighbours);
    arrays_free(stream, &scratch);
    return {offsets, neighbours, arcs, raw.vertices};
}

struct graph *graph_from_edges(struct gpu_stream *stream, struct raw_edges raw,
                               struct arrays *scratch)
{
    struct arrays kept = {};
    struct adjacency lists = adjacency_of(csr_from_edges(stream, raw, &kept), raw.directed);
    uint64_t *loop_counter = arrays_add_zeroed<uint64_t>(stream, scratch, 1);
    launch_each(stream, count_loops, raw.count, raw, loop_counter);
    uint64_t loops = stream_read(stream, loop_counter);
    arrays_free(stream, scratch);

    struct graph *graph = graph_of_version(stream, version_found(stream, lists, &kept));
    if (graph) {
        graph->loops_dropped = loops;
        graph->repeats_merged = raw.count - loops - graph->edges;
    }
    return graph;
}

uint64_t gpu_build_bytes(struct engine *engine, const struct edge_list *edges)
{
    return csr_from_edges_bytes(&((struct gpu_engine *)engine)->tuning,
                                {NULL, edges->count, edges->vertices, edges->directed});
}

struct graph *gpu_build(struct stream *base, const struct edge_list *edges, struct error *err)
{
    struct gpu_stream *stream = stream_begin(base, err);
    struct arrays scratch = {};
    struct edge *raw = arrays_add<struct edge>(stream, &scratch, edges->count);
    upload_edges(stream, raw, edges);
    return graph_from_edges(stream, {raw, edges->count, edges->vertices, edges->directed},
                            &scratch);
}
