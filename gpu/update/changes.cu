/* An order, which is one delete or insert, is an arc's key above one bit, which is set for an
 * insert. A stable sort by arc brings an arc's orders together, deletes first, and the last of them
 * decides whether the arc is present. */
#include "gpu/update/changes.cuh"

#include "gpu/graph/graph.cuh"
#include "gpu/graph/keys.cuh"
#include "gpu/graph/upload.cuh"
#include "gpu/sort/primitives.cuh"
#include "gpu/update/inheritance.cuh"

/* A verdict counts inserts in its upper half and deletes in its lower, so one scan sums both. */
static const uint64_t ONE_INSERT = UINT64_C(1) << 32, ONE_DELETE = 1;

/* These follow the verdicts. */
struct verdict_totals {
    uint64_t changes, renewals;
};

static __device__ uint64_t order_for(uint32_t source, uint32_t target, bool inserts, int bits)
{
    return arc_key(source, target, bits) << 1 | inserts;
}

static __global__ void order_batch(struct raw_edges batch, uint64_t deletes, int bits,
                                   uint64_t *orders)
{
    uint64_t i = thread_index();
    if (i >= batch.count)
        return;
    struct edge edge = batch.edges[i];
    orders[batch.directed ? i : 2 * i] = order_for(edge.source, edge.target, i >= deletes, bits);
    if (!batch.directed)
        orders[2 * i + 1] = order_for(edge.target, edge.source, i >= deletes, bits);
}

static __global__ void log_batch(struct raw_edges batch, struct adjacency old, uint64_t *log)
{
    uint64_t i = thread_index();
    if (i >= batch.count)
        return;
    struct edge edge = batch.edges[i];
    if (!batch.directed && edge.source > edge.target)
        edge = {edge.target, edge.source};
    bool was_there = span_find(neighbours_if_any(old, edge.source), edge.target) != NOT_FOUND;
    log[i] = log_entry(edge.source, edge.target, was_there);
}

/* An edge stays for as long as it has either arc. So the orders for one edge all agree. */
static __global__ void order_without_direction(struct changes changes, struct adjacency next,
                                               int bits, uint64_t *orders)
{
    uint64_t i = thread_index();
    if (i >= changes.count)
        return;
    uint32_t source = change_source(changes, (uint32_t)i),
             target = change_target(changes, (uint32_t)i);
    bool is_there = change_inserts(changes, (uint32_t)i) || has_arc(next, target, source);
    orders[i] = order_for(source, target, is_there, bits);
    orders[changes.count + i] = order_for(target, source, is_there, bits);
}

static __global__ void judge_orders(struct adjacency old, const uint64_t *orders, uint32_t count,
                                    int bits, uint64_t *verdicts, uint32_t *places)
{
    uint64_t i = thread_index(), verdict = 0;
    uint64_t arc = i < count ? orders[i] >> 1 : 0;
    uint32_t source = key_row(arc, bits), target = key_column(arc, bits);
    bool renews = false;
    if (source != target && (i + 1 == count || orders[i + 1] >> 1 != arc)) {
        struct span list = neighbours_if_any(old, source);
        uint32_t place = places[i] = count_below(list.ids, list.length, target);
        bool was_there = place < list.length && list.ids[place] == target;
        bool inserts = orders[i] & 1;
        verdict = inserts == was_there ? 0 : inserts ? ONE_INSERT : ONE_DELETE;
        renews = inserts && was_there && i > 0 && orders[i - 1] >> 1 == arc &&
                 orders[count_below(orders, i, arc << 1)] == arc << 1;
    }
    if (i < count)
        verdicts[i] = verdict;
    warp_add(&((struct verdict_totals *)(verdicts + count))->renewals, renews);
}

static __global__ void gather_changes(const uint64_t *orders, uint32_t count, int bits,
                                      const uint64_t *verdicts_before, const uint32_t *old_places,
                                      uint64_t *arcs, uint32_t *shifts, uint32_t *places)
{
    uint64_t i = thread_index();
    if (i > count)
        return;
    uint32_t inserts = (uint32_t)(verdicts_before[i] / ONE_INSERT);
    uint32_t deletes = (uint32_t)verdicts_before[i], change = inserts + deletes;
    if (i == count) {
        shifts[change] = inserts - deletes;
    } else if (verdicts_before[i + 1] != verdicts_before[i]) {
        arcs[change] = change_arc(key_row(orders[i] >> 1, bits), key_column(orders[i] >> 1, bits));
        shifts[change] = inserts - deletes;
        places[change] = old_places[i] + inserts - deletes;
    }
}

uint64_t changes_bytes(uint64_t arcs)
{
    return arcs * 3 * (sizeof(uint64_t) + sizeof(uint32_t)) + primitive_scratch_bytes(arcs) +
           ARRAYS_SLACK_BYTES;
}

/* `write` fills the current one of two arrays with `count` orders, and may use the other. */
template <class Write>
static struct changes sift(struct gpu_stream *stream, const struct adjacency &old,
                           uint32_t vertices, uint32_t count, struct arrays *kept, Write write)
{
    int bits = vertex_bits(vertices);
    struct arrays scratch = {};
    double_array<uint64_t> orders = double_array_add<uint64_t>(
        stream, &scratch, count + sizeof(struct verdict_totals) / sizeof(uint64_t));
    uint32_t *old_places = arrays_add<uint32_t>(stream, &scratch, count);
    struct verdict_totals totals = {};
    if (!stream->failed) {
        write(orders, bits);
        sort_keys(stream, &orders, count, 2 * bits + 1, 1);
        uint64_t *verdicts = orders.spare;
        stream_zero(stream, verdicts + count, sizeof totals);
        launch_each(stream, judge_orders, count, old, orders.current, count, bits, verdicts,
                    old_places);
        exclusive_sum(stream, verdicts, count + 1);
        totals = stream_read(stream, (struct verdict_totals *)(verdicts + count));
    }

    uint64_t inserts = totals.changes / ONE_INSERT, deletes = totals.changes % ONE_INSERT;
    uint32_t changed = (uint32_t)(inserts + deletes);
    uint64_t *arcs = arrays_add<uint64_t>(stream, kept, changed);
    uint32_t *shifts = arrays_add<uint32_t>(stream, kept, changed + 1);
    uint32_t *places = arrays_add<uint32_t>(stream, kept, changed);
    launch_each(stream, gather_changes, count + 1, orders.current, count, bits, orders.spare,
                old_places, arcs, shifts, places);
    arrays_free(stream, &scratch);
    return {arcs, shifts, places, changed, inserts, deletes, totals.renewals};
}

struct changes changes_of_batch(struct gpu_stream *stream, const struct adjacency &old,
                                const struct update_job *job, uint64_t *log, struct arrays *kept)
{
    uint64_t deletes = job->deletes.count, edges = deletes + job->inserts.count;
    uint32_t count = (uint32_t)(old.directed ? edges : 2 * edges);
    return sift(stream, old, job->vertices, count, kept,
                [&](double_array<uint64_t> room, int bits) {
                    struct edge *batch = (struct edge *)room.spare;
                    upload_edges(stream, batch, &job->deletes);
                    upload_edges(stream, batch + deletes, &job->inserts);
                    struct raw_edges raw = {batch, edges, job->vertices, old.directed};
                    launch_each(stream, order_batch, edges, raw, deletes, bits, room.current);
                    if (log)
                        launch_each(stream, log_batch, edges, raw, old, log);
                });
}

struct changes changes_without_direction(struct gpu_stream *stream, const struct changes &directed,
                                         const struct adjacency &next,
                                         const struct adjacency &old_undirected,
                                         struct arrays *kept)
{
    return sift(stream, old_undirected, next.vertices, 2 * directed.count, kept,
                [&](double_array<uint64_t> room, int bits) {
                    launch_each(stream, order_without_direction, directed.count, directed, next,
                                bits, room.current);
                });
}
