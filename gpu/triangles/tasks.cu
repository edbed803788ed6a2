#include "gpu/triangles/tasks.cuh"

#include "gpu/sort/primitives.cuh"

enum {
    MAX_TILES = 64,
    /* 256 for each multiprocessor of an H100, so that all finish at nearly the same time. It is the
     * same on any card, because the ranks of a distributed count must agree on its tasks. */
    BALANCED_TASKS = 256 * 132,
    /* Tasks are not cut smaller than this fraction of the most, or marking would outweigh them. */
    SMALLEST_TASK_DIVISOR = 16,
    /* Bounds the task list, whatever the visits cost. */
    MIN_MEAN_VISITS_PER_TASK = 8,
};

static __device__ uint32_t middle_of(struct visit_keys keys, uint32_t key)
{
    return key < keys.untiled + keys.hubs ? key % keys.hubs : key - keys.untiled;
}

static __global__ void find_place(const uint32_t *sorted, uint64_t count, uint32_t key,
                                  uint64_t *place)
{
    *place = count_below(sorted, count, key);
}

/* count_below(), from the host. */
static uint64_t place_of(struct gpu_stream *stream, const uint32_t *sorted, uint64_t count,
                         uint32_t key)
{
    launch(stream, find_place, 1, 1, sorted, count, key, stream->mailbox);
    return stream_wait(stream) ? *stream->mailbox : 0;
}

void sort_visits(struct gpu_stream *stream, uint64_t edges, double_array<uint32_t> *keys,
                 double_array<uint64_t> *visits, struct sorted_visits *sorted,
                 struct arrays *scratch, struct arrays *kept)
{
    stream_wait(stream);
    sort_pairs(stream, keys, visits, edges, bits_for(sorted->scheme.none));
    sorted->keys = keys->current;
    sorted->count = place_of(stream, sorted->keys, edges, sorted->scheme.none);
    arrays_move(kept, scratch, visits->current);
    arrays_shrink(stream, kept, visits->current, sorted->count * sizeof(uint64_t));
}

static __global__ void flag_task_starts(struct sorted_visits sorted, uint64_t task_cost,
                                        uint8_t *flags)
{
    uint64_t i = thread_index();
    if (i < sorted.count)
        flags[i] = i == 0 || sorted.keys[i] != sorted.keys[i - 1] ||
                   sorted.cost_before[i] / task_cost != sorted.cost_before[i - 1] / task_cost;
}

static __global__ void make_tasks(struct dag dag, uint32_t head_limit, uint64_t count,
                                  struct sorted_visits sorted, const uint64_t *starts,
                                  uint32_t lane_chunks, struct bitmap_task *tasks)
{
    uint64_t i = thread_index();
    if (i >= count)
        return;
    uint64_t first = starts[i], end = i + 1 < count ? starts[i + 1] : sorted.count;
    uint32_t middle = middle_of(sorted.scheme, sorted.keys[first]);
    struct span list = successors(dag, middle);

    uint64_t mean_chunks = (sorted.cost_before[end] - sorted.cost_before[first]) / (end - first) -
                           VISIT_OVERHEAD_CHUNKS;
    uint16_t lanes_log2 = 0;
    while (1U << lanes_log2 < WARP_THREADS && lane_chunks << (lanes_log2 + 1) <= mean_chunks)
        lanes_log2++;
    tasks[i] = {
        first,     dag.offsets[middle], (uint32_t)(end - first),
        middle,    list.length,         (uint16_t)count_below(list.ids, list.length, head_limit),
        lanes_log2};
}

uint64_t task_bound(const struct tuning *tuning, uint64_t vertices, uint64_t visits)
{
    uint64_t keys = vertices + MAX_TILES * smaller(vertices, tuning->head_limit);
    return smaller(visits, keys + visits / MIN_MEAN_VISITS_PER_TASK + 2);
}

static uint64_t choose_task_cost(const struct gpu_stream *stream, uint64_t total_cost,
                                 uint64_t visits)
{
    uint64_t most = stream->tuning->task_chunks;
    uint64_t balanced = total_cost / BALANCED_TASKS;
    uint64_t cost = smaller(larger(balanced, divide_up(most, SMALLEST_TASK_DIVISOR)), most);
    return larger(cost, divide_up(total_cost, visits / MIN_MEAN_VISITS_PER_TASK + 1));
}

const struct bitmap_task *cut_tasks(struct gpu_stream *stream, const struct dag *dag,
                                    uint32_t head_limit, struct sorted_visits sorted,
                                    uint64_t *costs, uint8_t *flags, uint64_t *count,
                                    struct arrays *kept)
{
    exclusive_sum(stream, costs, sorted.count + 1);
    sorted.cost_before = costs;
    if (stream->failed)
        return NULL;
    uint64_t total_cost = stream_read(stream, sorted.cost_before + sorted.count);
    launch_each(stream, flag_task_starts, sorted.count, sorted,
                choose_task_cost(stream, total_cost, sorted.count), flags);

    struct arrays scratch = {};
    uint64_t *starts = arrays_add<uint64_t>(
        stream, &scratch, task_bound(stream->tuning, dag->vertices, sorted.count));
    *count = flagged_indices(stream, flags, sorted.count, starts);
    struct bitmap_task *tasks = arrays_add<struct bitmap_task>(stream, kept, *count);
    launch_each(stream, make_tasks, *count, *dag, head_limit, *count, sorted, starts,
                (uint32_t)stream->tuning->lane_chunks, tasks);
    arrays_free(stream, &scratch);
    return tasks;
}

struct visit_keys choose_keys(const struct tuning *tuning, const struct dag *dag, uint64_t chunks,
                              uint64_t most_hubs)
{
    struct visit_keys scheme;
    scheme.tile_chunks = larger(tuning->tile_bytes / sizeof(uint4), chunks / MAX_TILES + 1);
    scheme.hubs = (uint32_t)smaller<uint64_t>(dag->heavy, most_hubs);
    scheme.untiled = (uint32_t)(chunks / scheme.tile_chunks) * scheme.hubs;
    scheme.none = scheme.untiled + dag->heavy;
    return scheme;
}
