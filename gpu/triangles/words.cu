#include "gpu/triangles/words.cuh"

#include "gpu/sort/primitives.cuh"

/* A task's triangles are tallied in shared memory at so many vertices, up to its last source. */
enum { NEAR_VERTICES = 1024 };

template <class Visit> static __device__ void for_each_word(struct span list, Visit visit)
{
    uint32_t bits = 0;
    for (uint32_t i = 0; i < list.length; i++) {
        bits |= 1U << list.ids[i] % 32;
        if (i + 1 == list.length || list.ids[i + 1] / 32 != list.ids[i] / 32) {
            visit(list_word{list.ids[i] / 32, bits});
            bits = 0;
        }
    }
}

static __global__ void count_words(struct dag dag, uint64_t *counts)
{
    uint64_t vertex = dag.heavy + thread_index(), count = 0;
    if (vertex < dag.vertices)
        for_each_word(successors(dag, (uint32_t)vertex), [&](struct list_word) { count++; });
    if (vertex <= dag.vertices)
        counts[thread_index()] = count;
}

static __global__ void fill_words(struct dag dag, const uint64_t *starts, struct list_word *words)
{
    uint64_t vertex = dag.heavy + thread_index();
    if (vertex >= dag.vertices)
        return;
    words += starts[thread_index()];
    for_each_word(successors(dag, (uint32_t)vertex),
                  [&](struct list_word word) { *words++ = word; });
}

bool words_may_pay(const struct tuning *tuning, const struct dag *dag)
{
    return dag->edges >= tuning->words_min_edges && dag->heavy < dag->vertices &&
           dag->word_percent * EDGES_PER_WORD <= 100;
}

struct word_lists words_build(struct gpu_stream *stream, const struct dag *dag,
                              uint64_t light_edges, struct arrays *kept)
{
    if (!words_may_pay(stream->tuning, dag))
        return {};
    uint64_t lists = dag->vertices - dag->heavy;
    uint64_t *starts = arrays_add<uint64_t>(stream, kept, lists + 1);
    launch_each(stream, count_words, lists + 1, *dag, starts);
    exclusive_sum(stream, starts, lists + 1);
    uint64_t count = stream->failed ? 0 : stream_read(stream, starts + lists);
    if (!count || count * EDGES_PER_WORD > light_edges) {
        arrays_remove(stream, kept, starts);
        return {};
    }
    struct list_word *words = arrays_add<struct list_word>(stream, kept, count);
    launch_each(stream, fill_words, lists, *dag, starts, words);
    return {starts, words};
}

/* The source's list need not be cut at the target: all of the target's comes before that. */
template <bool WITH_TALLY>
static __device__ uint32_t common_vertices(const struct word_lists &lists, uint32_t source,
                                           uint32_t target, const struct tally &tally)
{
    uint64_t source_start = lists.starts[source], target_start = lists.starts[target];
    uint32_t source_length = (uint32_t)(lists.starts[source + 1] - source_start);
    uint32_t target_length = (uint32_t)(lists.starts[target + 1] - target_start);
    const struct list_word *a = lists.words + source_start, *b = lists.words + target_start;
    uint32_t found = 0;
    for (uint32_t i = 0, j = 0; i < source_length && j < target_length;) {
        struct list_word from_a = a[i], from_b = b[j];
        if (from_a.index == from_b.index) {
            found += __popc(from_a.bits & from_b.bits);
            if (WITH_TALLY)
                tally_add_bits(tally, from_a.index * 32, from_a.bits & from_b.bits);
        }
        i += from_a.index <= from_b.index;
        j += from_b.index <= from_a.index;
    }
    return found;
}

template <bool WITH_TALLY>
static __global__ void __launch_bounds__(BLOCK_THREADS, MOST_RESIDENT_BLOCKS)
    merge_words(struct slice slice, struct dag dag, struct word_lists lists,
                struct edge_batch batch, uint64_t *per_vertex)
{
    struct tally tally = {};
    if constexpr (WITH_TALLY) {
        __shared__ uint32_t near[NEAR_VERTICES];
        tally = {near, 0, NEAR_VERTICES, per_vertex};
        tally_clear(tally);
        __syncthreads();
    }
    uint64_t total = 0;
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        uint64_t first = slice_task(slice, at) * edges_per_task(batch);
        uint32_t count = (uint32_t)smaller<uint64_t>(edges_per_task(batch), batch.count - first);
        const uint32_t *sources = dag.sources + batch.first + first;
        const uint32_t *targets = dag.targets + batch.first + first;
        if (WITH_TALLY)
            tally.first = (sources[count - 1] / 32 + 1) * 32 - NEAR_VERTICES;
        for (uint32_t i = threadIdx.x; i < count; i += BLOCK_THREADS) {
            uint32_t source = __ldcs(sources + i), target = __ldcs(targets + i);
            if (target < dag.heavy)
                continue;
            uint32_t found =
                common_vertices<WITH_TALLY>(lists, source - dag.heavy, target - dag.heavy, tally);
            total += found;
            if (WITH_TALLY && found) {
                tally_add(tally, source, found);
                tally_add(tally, target, found);
            }
        }
        if (WITH_TALLY) {
            __syncthreads();
            tally_flush(tally);
        }
    }
    slice_finish(slice, total);
}

struct slice_result words_run(struct gpu_stream *stream, const struct dag *dag,
                              const struct word_lists *lists, const struct edge_batch *batch,
                              uint64_t first, uint64_t end, uint64_t *per_vertex)
{
    return slice_run(stream, per_vertex ? merge_words<true> : merge_words<false>, BLOCK_THREADS,
                     first, end, *dag, *lists, *batch, per_vertex);
}
