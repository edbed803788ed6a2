/* A triangle that only the old version has holds a deleted edge, and one that only the new has
 * holds an inserted one. Each is a common neighbour of that edge's ends in its own version. With
 * two or three changed sides it is found as often, and counts only at the first of them. */
#include "gpu/update/triangles.cuh"

#include "gpu/slice.cuh"
#include "gpu/sort/primitives.cuh"
#include "gpu/stretches.cuh"

/* Each is a search through a list, so a few are enough to pay for finding the first. */
enum { LOOKUPS_PER_LANE = 8 };

struct versions {
    struct adjacency old, next;
};

struct changed_edge {
    uint32_t low, high;
    bool is_new;
    struct span shorter, longer;
};

static __device__ struct changed_edge edge_of(const struct versions &versions,
                                              const struct changes &changes, uint32_t change)
{
    uint32_t low = change_source(changes, change), high = (uint32_t)changes.arcs[change];
    bool is_new = change_inserts(changes, change);
    const struct adjacency &graph = is_new ? versions.next : versions.old;
    struct span a = neighbours_of(graph, low), b = neighbours_of(graph, high);
    return {low, high, is_new, a.length <= b.length ? a : b, a.length <= b.length ? b : a};
}

/* Of an edge's two arcs, only the one that leads upwards gets any. */
static __global__ void measure_edges(const __grid_constant__ struct versions versions,
                                     struct changes changes, uint64_t *lookups)
{
    uint64_t change = thread_index();
    if (change >= changes.count)
        return;
    struct changed_edge edge = edge_of(versions, changes, (uint32_t)change);
    lookups[change] = edge.low < edge.high ? edge.shorter.length : 0;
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

static __global__ void look_up(struct slice slice, const __grid_constant__ struct versions versions,
                               struct changes changes, const uint64_t *starts, uint32_t lanes,
                               uint64_t *lost)
{
    uint32_t lane = threadIdx.x & (lanes - 1);
    uint64_t old_triangles = 0, new_triangles = 0, lookups = starts[changes.count];
    auto look_through = [&](uint32_t change, uint32_t from, uint32_t to) {
        struct changed_edge edge = edge_of(versions, changes, change);
        uint32_t found = 0;
        for (uint32_t i = from + lane; i < to; i += lanes) {
            uint32_t third = edge.shorter.ids[i];
            found += span_find(edge.longer, third) != NOT_FOUND &&
                     !has_earlier_side(changes, change, edge, third);
        }
        new_triangles += edge.is_new ? found : 0;
        old_triangles += edge.is_new ? 0 : found;
    };
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        uint64_t start =
            (slice_task(slice, at) * BLOCK_THREADS + threadIdx.x - lane) * LOOKUPS_PER_LANE;
        for_each_stretch(starts, changes.count, start,
                         smaller(start + lanes * LOOKUPS_PER_LANE, lookups), look_through);
    }
    warp_add(lost, old_triangles);
    slice_finish(slice, new_triangles);
}

uint64_t changed_triangles_bytes(uint64_t changes)
{
    return changes * sizeof(uint64_t) + primitive_scratch_bytes(changes) + 2 * BLOCK_ALIGNMENT;
}

void count_changed_triangles(struct gpu_stream *stream, const struct adjacency &old,
                             const struct changes &changes, const struct adjacency &next,
                             struct update_job *job)
{
    struct versions versions = {old, next};
    struct arrays scratch = {};
    uint64_t *starts = arrays_add<uint64_t>(stream, &scratch, changes.count + 2);
    if (starts && changes.count) {
        uint64_t *total = starts + changes.count, *lost = total + 1;
        stream_zero(stream, total, 2 * sizeof *total);
        launch_each(stream, measure_edges, changes.count, versions, changes, starts);
        exclusive_sum(stream, starts, changes.count + 1);
        uint64_t lookups = stream_read(stream, total);
        uint32_t lanes = lanes_for_length(lookups / (changes.count / 2));
        struct task_range tasks = {0, divide_up(lookups, BLOCK_THREADS * LOOKUPS_PER_LANE)};
        while (tasks.next < tasks.end && !stream->failed) {
            control_report(stream->base.control, "counting", tasks.next, tasks.end);
            job->triangles_gained +=
                slice_next(stream, look_up, &tasks, versions, changes, starts, lanes, lost);
            stream_hurry(stream, false); /* After one slice, the update loses its priority. */
        }
        job->triangles_lost = changes.deletes ? stream_read(stream, lost) : 0;
    }
    arrays_free(stream, &scratch);
}
