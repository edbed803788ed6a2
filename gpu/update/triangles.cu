/* A triangle that only the old version has holds a deleted edge, and one that only the new has
 * holds an inserted one. Each is a common neighbour of that edge's ends in its own version. With
 * two or three changed sides it is found as often, and counts only at the first of them. */
#include "gpu/update/triangles.cuh"

#include "gpu/sort/primitives.cuh"
#include "gpu/stretches.cuh"

/* Each is a search through a list, so a few are enough to pay for finding the first. */
enum { LOOKUPS_PER_LANE = 8 };

/* A vertex's neighbours before the changes, or after them if it is given none. */
struct neighbourhood {
    struct span list; /* After the changes. */
    uint32_t first_change, changes;
};

struct changed_edge {
    uint32_t low, high;
    bool is_new;
    struct neighbourhood shorter, longer;
};

/* The list's vertices and then the changes' targets: every neighbour is one of these. */
static __device__ uint32_t candidates_of(const struct neighbourhood &around)
{
    return around.list.length + around.changes;
}

/* Which of the vertex's changes leads to `target`, or NOT_FOUND. */
static __device__ uint32_t change_to(const struct changes &changes,
                                     const struct neighbourhood &around, uint32_t target)
{
    if (!around.changes)
        return NOT_FOUND;
    uint64_t arc = change_arc(change_source(changes, around.first_change), target);
    uint32_t at = around.first_change +
                  count_below(changes.arcs + around.first_change, around.changes - 1, arc);
    return changes.arcs[at] == arc ? at : NOT_FOUND;
}

/* The candidate, or NOT_FOUND if it is no neighbour. */
static __device__ uint32_t neighbour_at(const struct changes &changes,
                                        const struct neighbourhood &around, uint32_t i)
{
    if (i < around.list.length)
        return change_to(changes, around, around.list.ids[i]) == NOT_FOUND ? around.list.ids[i]
                                                                           : NOT_FOUND;
    uint32_t change = around.first_change + i - around.list.length;
    return change_deletes(changes, change) ? change_target(changes, change) : NOT_FOUND;
}

static __device__ bool has_neighbour(const struct changes &changes,
                                     const struct neighbourhood &around, uint32_t vertex)
{
    uint32_t change = change_to(changes, around, vertex);
    return change == NOT_FOUND ? span_find(around.list, vertex) != NOT_FOUND
                               : change_deletes(changes, change);
}

static __device__ struct changed_edge edge_of(const struct adjacency &next,
                                              const struct changes &changes, uint32_t change)
{
    uint32_t low = change_source(changes, change), high = change_target(changes, change);
    bool is_new = change_inserts(changes, change);
    auto around = [&](uint32_t vertex) -> struct neighbourhood {
        uint32_t first = is_new ? 0 : first_change_from(changes, vertex);
        return {neighbours_of(next, vertex), first,
                is_new ? 0 : first_change_from(changes, vertex + 1) - first};
    };
    struct neighbourhood a = around(low), b = around(high);
    bool is_in_order = candidates_of(a) <= candidates_of(b);
    return {low, high, is_new, is_in_order ? a : b, is_in_order ? b : a};
}

/* Of an edge's two arcs, only the one that leads upwards gets any. */
static __global__ void measure_edges(struct adjacency next, struct changes changes,
                                     uint64_t *lookups)
{
    uint64_t change = thread_index();
    if (change >= changes.count)
        return;
    struct changed_edge edge = edge_of(next, changes, (uint32_t)change);
    lookups[change] = edge.low < edge.high ? candidates_of(edge.shorter) : 0;
}

/* Only sides to a third vertex below the edge's higher end can come before it. */
static __device__ bool has_earlier_side(const struct changes &changes, uint32_t change,
                                        const struct changed_edge &edge, uint32_t third)
{
    auto came_before = [&](uint32_t source, uint32_t target) {
        uint64_t arc = change_arc(source, target);
        return changes.arcs[count_below(changes.arcs, change, arc)] == arc;
    };
    return third < edge.high &&
           (came_before(edge.low, third) || (third < edge.low && came_before(third, edge.high)));
}

static __global__ void look_up(struct slice slice,
                               const __grid_constant__ struct changed_triangles changed,
                               uint32_t lanes)
{
    const struct changes &changes = changed.changes;
    uint32_t lane = threadIdx.x & (lanes - 1);
    uint64_t old_triangles = 0, new_triangles = 0;
    auto look_through = [&](uint32_t change, uint32_t from, uint32_t to) {
        struct changed_edge edge = edge_of(changed.next, changes, change);
        uint32_t found = 0;
        for (uint32_t i = from + lane; i < to; i += lanes) {
            uint32_t third = neighbour_at(changes, edge.shorter, i);
            found += third != NOT_FOUND && has_neighbour(changes, edge.longer, third) &&
                     !has_earlier_side(changes, change, edge, third);
        }
        new_triangles += edge.is_new ? found : 0;
        old_triangles += edge.is_new ? 0 : found;
    };
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        uint64_t start =
            (slice_task(slice, at) * BLOCK_THREADS + threadIdx.x - lane) * LOOKUPS_PER_LANE;
        for_each_stretch(changed.starts, changes.count, start,
                         smaller(start + lanes * LOOKUPS_PER_LANE, changed.lookups), look_through);
    }
    warp_add(changed.lost, old_triangles);
    slice_finish(slice, new_triangles - old_triangles);
}

uint64_t changed_triangles_bytes(uint64_t changes)
{
    return changes * sizeof(uint64_t) + primitive_scratch_bytes(changes) + 2 * BLOCK_ALIGNMENT;
}

struct changed_triangles changed_triangles_plan(struct gpu_stream *stream,
                                                const struct adjacency &next,
                                                const struct changes &changes, struct arrays *kept)
{
    uint64_t *starts = arrays_add<uint64_t>(stream, kept, changes.count + 2);
    if (!starts || !changes.count)
        return {};
    uint64_t *total = starts + changes.count;
    stream_zero(stream, total, 2 * sizeof *total);
    launch_each(stream, measure_edges, changes.count, next, changes, starts);
    exclusive_sum(stream, starts, changes.count + 1);
    uint64_t lookups = stream_read(stream, total);
    return {next,      changes, starts,
            total + 1, lookups, divide_up(lookups, BLOCK_THREADS * LOOKUPS_PER_LANE)};
}

struct slice_result changed_triangles_run(struct gpu_stream *stream,
                                          const struct changed_triangles &changed, uint64_t first,
                                          uint64_t end)
{
    return slice_run(stream, look_up, BLOCK_THREADS, first, end, changed,
                     lanes_for_length(changed.lookups / (changed.changes.count / 2)));
}
