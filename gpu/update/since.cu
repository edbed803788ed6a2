/* A record is an arc's key above two bits: whether the arc was there, and whether it is. */
#include "gpu/update/since.cuh"

#include "gpu/graph/keys.cuh"

enum { IS_THERE = 1, WAS_THERE = 2, STATE_BITS = 2, STATE_MASK = IS_THERE | WAS_THERE };

static __device__ uint64_t record_of(uint32_t source, uint32_t target, uint32_t state, int bits)
{
    return arc_key(source, target, bits) << STATE_BITS | state;
}

static __device__ uint32_t state_of(const struct changes &changes, uint32_t change)
{
    return (change_inserts(changes, change) ? 0 : WAS_THERE) |
           (change_deletes(changes, change) ? 0 : IS_THERE);
}

/* An arc's first record speaks for it. A verdict has the shift in its upper half and the count in
 * its lower, so one scan sums both. */
static __global__ void judge_records(const uint64_t *records, uint32_t count, bool keeps_renewals,
                                     uint64_t *verdicts)
{
    uint64_t i = thread_index();
    if (i > count)
        return;
    bool is_first =
        i < count && (i == 0 || records[i - 1] >> STATE_BITS != records[i] >> STATE_BITS);
    uint32_t state = is_first ? records[i] & STATE_MASK : 0;
    uint64_t shift = (uint64_t)(state == IS_THERE) - (state == WAS_THERE);
    verdicts[i] = shift << 32 | (shift || (state && keeps_renewals));
}

static __global__ void gather_records(const uint64_t *records, uint32_t count, int bits,
                                      const uint64_t *verdicts_before, uint64_t *arcs,
                                      uint32_t *shifts)
{
    uint64_t i = thread_index();
    if (i > count || (i < count && verdicts_before[i + 1] == verdicts_before[i]))
        return;
    uint32_t change = (uint32_t)verdicts_before[i];
    shifts[change] = (uint32_t)(verdicts_before[i] >> 32);
    if (i < count)
        arcs[change] = change_arc(key_row(records[i] >> STATE_BITS, bits),
                                  key_column(records[i] >> STATE_BITS, bits));
}

/* `write` fills an array with `count` records. */
template <class Write>
static struct changes settle(struct gpu_stream *stream, uint32_t vertices, uint32_t count,
                             bool keeps_renewals, struct arrays *kept, Write write)
{
    int bits = vertex_bits(vertices);
    struct arrays scratch = {};
    double_array<uint64_t> records = double_array_add<uint64_t>(stream, &scratch, count + 1);
    write(records.current, bits);
    sort_keys(stream, &records, count, 2 * bits + STATE_BITS, STATE_BITS);
    uint64_t *verdicts = records.spare;
    launch_each(stream, judge_records, count + 1, records.current, count, keeps_renewals, verdicts);
    exclusive_sum(stream, verdicts, count + 1);
    uint32_t changed = stream->failed ? 0 : (uint32_t)stream_read(stream, verdicts + count);
    uint64_t *arcs = arrays_add<uint64_t>(stream, kept, changed);
    uint32_t *shifts = arrays_add<uint32_t>(stream, kept, changed + 1);
    launch_each(stream, gather_records, count + 1, records.current, count, bits, verdicts, arcs,
                shifts);
    arrays_free(stream, &scratch);
    return {arcs, shifts, NULL, changed};
}

uint64_t changes_since_bytes(uint64_t logged_edges)
{
    const uint64_t change = sizeof(uint64_t) + sizeof(uint32_t), arcs = 2 * logged_edges;
    return logged_edges * (change + sizeof(uint64_t)) + arcs * (change + 2 * sizeof(uint64_t)) +
           primitive_scratch_bytes(arcs) + ARRAYS_SLACK_BYTES;
}

static __global__ void record_log(struct adjacency graph, struct edge_log log, int bits,
                                  uint64_t *records)
{
    uint64_t i = thread_index();
    if (i >= log.length)
        return;
    uint64_t entry = log.entries[i];
    uint32_t source = key_row(entry >> 1, LOGGED_VERTEX_BITS);
    uint32_t target = key_column(entry >> 1, LOGGED_VERTEX_BITS);
    uint32_t state = (entry & 1 ? WAS_THERE : 0) | (has_arc(graph, source, target) ? IS_THERE : 0);
    records[i] = record_of(source, target, state, bits);
}

struct changes changes_since(struct gpu_stream *stream, const struct adjacency &graph,
                             struct edge_log log, struct arrays *kept)
{
    return settle(stream, graph.vertices, log.length, true, kept, [&](uint64_t *records, int bits) {
        launch_each(stream, record_log, log.length, graph, log, bits, records);
    });
}

static __global__ void record_in_arcs(struct changes edges, bool directed,
                                      const uint32_t *number_of, int bits, uint64_t *records)
{
    if (thread_index() >= edges.count)
        return;
    uint32_t i = (uint32_t)thread_index();
    uint32_t from = number_of[change_source(edges, i)], to = number_of[change_target(edges, i)];
    records[i] = record_of(to, from, state_of(edges, i), bits);
    if (!directed)
        records[edges.count + i] = record_of(from, to, state_of(edges, i), bits);
}

struct changes changes_to_in_arcs(struct gpu_stream *stream, const struct adjacency &graph,
                                  const struct changes &edges, const uint32_t *number_of,
                                  struct arrays *kept)
{
    return settle(stream, graph.vertices, edges.count << !graph.directed, false, kept,
                  [&](uint64_t *records, int bits) {
                      launch_each(stream, record_in_arcs, edges.count, edges, graph.directed,
                                  number_of, bits, records);
                  });
}

/* An edge is there while it has either arc. */
static __global__ void record_undirected(struct changes edges, struct adjacency graph, int bits,
                                         uint64_t *records)
{
    if (thread_index() >= edges.count)
        return;
    uint32_t i = (uint32_t)thread_index(), state = state_of(edges, i);
    uint32_t from = change_source(edges, i), to = change_target(edges, i);
    if (graph.directed) {
        uint32_t back = count_below(edges.arcs, edges.count, change_arc(to, from));
        if (back < edges.count && edges.arcs[back] == change_arc(to, from))
            state |= state_of(edges, back);
        else if (has_arc(graph, to, from))
            state = WAS_THERE | IS_THERE;
    }
    records[i] = record_of(from, to, state, bits);
    records[edges.count + i] = record_of(to, from, state, bits);
}

struct changes changes_to_undirected(struct gpu_stream *stream, const struct adjacency &graph,
                                     const struct changes &edges, struct arrays *kept)
{
    return settle(
        stream, graph.vertices, 2 * edges.count, false, kept, [&](uint64_t *records, int bits) {
            launch_each(stream, record_undirected, edges.count, edges, graph, bits, records);
        });
}

/* Loads that a thread has in flight, and how often it does that for one search of the changes. */
enum { ITEMS_AT_ONCE = 8, ROUNDS = 4, BLOCK_ITEMS = ROUNDS * ITEMS_AT_ONCE * BLOCK_THREADS };

template <class T>
static __global__ void copy_items(struct changes changes, struct splice<T> splice)
{
    uint64_t start = (uint64_t)blockIdx.x * BLOCK_ITEMS;
    uint64_t end = smaller(start + BLOCK_ITEMS, splice.length);
    uint32_t first = count_below(splice.positions, changes.count, start);
    uint32_t near = count_below(splice.positions + first, changes.count - first, end);
    for (uint64_t at = start + threadIdx.x; at < end; at += ITEMS_AT_ONCE * BLOCK_THREADS) {
        T items[ITEMS_AT_ONCE];
#pragma unroll
        for (uint32_t j = 0; j < ITEMS_AT_ONCE; j++) {
            uint64_t i = at + j * BLOCK_THREADS;
            uint32_t passed = first + count_below(splice.positions + first, near, i + 1);
            int64_t from = (int64_t)i - shift_before(changes, passed);
            /* An insert's own place reads the item before it, if there is one. */
            items[j] = i < end && from >= 0 ? splice.old[from] : 0;
        }
#pragma unroll
        for (uint32_t j = 0; j < ITEMS_AT_ONCE; j++)
            if (at + j * BLOCK_THREADS < end)
                splice.next[at + j * BLOCK_THREADS] = items[j];
    }
}

template <class T>
void splice_items(struct gpu_stream *stream, const struct changes &changes, struct splice<T> splice)
{
    launch(stream, copy_items<T>, divide_up(splice.length, BLOCK_ITEMS), BLOCK_THREADS, changes,
           splice);
}

template void splice_items(struct gpu_stream *, const struct changes &, struct splice<uint32_t>);
template void splice_items(struct gpu_stream *, const struct changes &, struct splice<double>);
