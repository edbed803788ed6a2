#include "gpu/triangles/out_of_core/count.cuh"

#include "gpu/slice.cuh"
#include "gpu/stretches.cuh"
#include "gpu/triangles/marks.cuh"

enum {
    MAX_UNIT_VISITS = 1024,
    /* With 17 KiB of shared memory each, twelve blocks of four warps fit a multiprocessor. This
     * holds the kernel to the registers that let them. */
    RESIDENT_FULL_BLOCKS = 6,
    /* A lane that streams a list past the marks should get about two chunks, not four items. */
    STREAMED_PER_SEARCHED = 4,
};

struct split_list {
    const uint16_t *head;
    const uint32_t *tail;
    uint32_t head_length, tail_length;
};

static __device__ struct split_list list_at(const struct lists &lists, uint32_t list)
{
    struct list_start first = lists.starts[list], end = lists.starts[list + 1];
    return {lists.heads + first.head, lists.tails + first.tail, end.head - first.head,
            end.tail - first.tail};
}

/* ---- Making the visits */

static __device__ uint32_t row_of_edge(const struct loaded_triple &triple, uint32_t edge)
{
    const struct list_start *starts = triple.edges.starts, origin = starts[0];
    uint32_t low = 0, high = triple.rows;
    while (high - low > 1) {
        uint32_t half = low + (high - low) / 2;
        if (items_between(origin, starts[half]) <= edge)
            low = half;
        else
            high = half;
    }
    return low;
}

static __device__ uint32_t length_below(struct split_list list, uint32_t bound)
{
    if (list.head_length && list.head[list.head_length - 1] >= bound)
        return count_below(list.head, list.head_length - 1, (uint16_t)bound);
    return list.head_length + count_below(list.tail, list.tail_length, bound);
}

static __global__ void make_block_visits(struct loaded_triple triple, uint32_t *middles,
                                         uint64_t *sources)
{
    uint32_t edge = (uint32_t)thread_index();
    if (edge >= triple.edge_count)
        return;
    uint32_t row = row_of_edge(triple, edge);
    struct split_list list = list_at(triple.edges, row);
    uint32_t position = edge - items_between(triple.edges.starts[0], triple.edges.starts[row]);
    uint32_t middle =
        position < list.head_length ? list.head[position] : list.tail[position - list.head_length];
    uint32_t length = 0;
    if (triple.index[middle] != NOT_FOUND)
        length =
            triple.sources.starts == triple.edges.starts
                ? position
                : length_below(list_at(triple.sources, row), middle + triple.sources_come_first);
    middles[edge] = length ? middle : triple.part_vertices;
    sources[edge] = (uint64_t)row << 32 | length;
}

uint64_t visits_bytes(uint64_t count)
{
    return 2 * count * (sizeof(uint32_t) + sizeof(uint64_t)) + primitive_scratch_bytes(count);
}

struct visits visits_add(struct gpu_stream *stream, struct arrays *arrays, uint64_t count)
{
    double_array<uint32_t> middles = double_array_add<uint32_t>(stream, arrays, count);
    return {middles, double_array_add<uint64_t>(stream, arrays, count)};
}

void visits_make(struct gpu_stream *stream, const struct loaded_triple &triple,
                 struct visits *visits)
{
    launch_each(stream, make_block_visits, triple.edge_count, triple, visits->middles.current,
                visits->sources.current);
    sort_pairs(stream, &visits->middles, &visits->sources, triple.edge_count,
               bits_for(triple.part_vertices));
}

/* ---- Counting */

static __device__ struct split_list visited_list(const struct loaded_triple &triple, uint64_t visit)
{
    struct split_list list = list_at(triple.sources, (uint32_t)(visit >> 32));
    list.head_length = smaller(list.head_length, (uint32_t)visit);
    list.tail_length = (uint32_t)visit - list.head_length;
    return list;
}

/* A group of lanes, a power of two, looks the shorter list up in the longer. */
template <class Item>
static __device__ uint32_t common_items(const Item *a, uint32_t a_length, const Item *b,
                                        uint32_t b_length, uint32_t lanes)
{
    const Item *shorter = a_length <= b_length ? a : b, *longer = a_length <= b_length ? b : a;
    uint32_t few = smaller(a_length, b_length), many = larger(a_length, b_length), found = 0;
    for (uint32_t i = threadIdx.x & (lanes - 1); i < few; i += lanes)
        found += longer[count_below(longer, many - 1, shorter[i])] == shorter[i];
    return found;
}

/* The whole block calls this, after a barrier since the marks were last read. */
static __device__ struct tail mark_list(struct marks *marks, struct split_list list,
                                        uint32_t table_limit)
{
    struct tail tail = {{list.tail, list.tail_length},
                        list.tail_length && list.tail_length <= table_limit};
    clear_words(marks->bits, MARK_WORDS);
    if (tail.in_table)
        clear_words(marks->table, TABLE_SLOTS);
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < list.head_length; i += blockDim.x)
        atomicOr(&marks->bits[list.head[i] / 32], 1U << list.head[i] % 32);
    for (uint32_t i = threadIdx.x; tail.in_table && i < list.tail_length; i += blockDim.x)
        table_insert(marks->table, list.tail[i]);
    __syncthreads();
    return tail;
}

/* Heads begin and end anywhere in a chunk. Any 16 bits may be looked up, so the rest of the chunk
 * is looked up too, and then masked out. */
static __device__ uint32_t marked_heads(const struct marks *marks, struct split_list list,
                                        uint32_t lanes)
{
    uint32_t first = (uint32_t)((uintptr_t)list.head % CHUNK_BYTES / sizeof(uint16_t));
    uint32_t end = first + list.head_length, found = 0;
    const uint4 *chunks = (const uint4 *)(list.head - first);
    for (uint32_t c = threadIdx.x & (lanes - 1); c * CHUNK_HEADS < end; c += lanes) {
        uint32_t hits = head_hits(marks, __ldg(chunks + c)) >> (32 - CHUNK_HEADS);
        uint32_t wanted = (1U << smaller<uint32_t>(end - c * CHUNK_HEADS, CHUNK_HEADS)) - 1;
        found += __popc((hits & wanted) >> (c ? 0 : first));
    }
    return found;
}

struct unit_options {
    uint32_t unit_visits, marked_visits, table_limit;
};

/* A unit's visits, sorted out. A run is all that go to one middle vertex. */
struct unit_work {
    uint32_t runs, searched, total_length;
    /* From the front, each long run's first visit above its length. From the back, other visits. */
    uint32_t entries[MAX_UNIT_VISITS];
};

/* The whole block calls this, after a barrier since `work` was last read. */
static __device__ void sort_out(struct unit_work *work, const uint32_t *middles,
                                const uint64_t *sources, uint32_t count, uint32_t none,
                                uint32_t marked_visits)
{
    if (threadIdx.x == 0)
        work->runs = work->searched = work->total_length = 0;
    __syncthreads();
    uint32_t length = 0;
    for (uint32_t i = threadIdx.x; i < count; i += blockDim.x) {
        uint32_t middle = middles[i];
        length += (uint32_t)sources[i];
        if (middle == none || (i && middles[i - 1] == middle))
            continue;
        uint32_t run = count_below(middles + i, count - i, middle + 1);
        if (run >= marked_visits) {
            work->entries[atomicAdd(&work->runs, 1U)] = i << 16 | run;
            continue;
        }
        uint32_t *searched =
            work->entries + MAX_UNIT_VISITS - run - atomicAdd(&work->searched, run);
        for (uint32_t j = 0; j < run; j++)
            searched[j] = i + j;
    }
    length = __reduce_add_sync(WHOLE_WARP, length);
    if (warp_lane() == 0)
        atomicAdd(&work->total_length, length);
    __syncthreads();
}

static __device__ uint64_t search_short_runs(const struct loaded_triple &triple,
                                             const struct unit_work *work, const uint32_t *middles,
                                             const uint64_t *sources, uint32_t lanes)
{
    uint64_t found = 0;
    for (uint32_t i = threadIdx.x / lanes; i < work->searched; i += blockDim.x / lanes) {
        uint32_t visit = work->entries[MAX_UNIT_VISITS - 1 - i];
        struct split_list from = visited_list(triple, sources[visit]);
        struct split_list to = list_at(triple.middles, triple.index[middles[visit]]);
        found += common_items(from.head, from.head_length, to.head, to.head_length, lanes) +
                 common_items(from.tail, from.tail_length, to.tail, to.tail_length, lanes);
    }
    return found;
}

static __device__ uint64_t stream_run(const struct loaded_triple &triple, const struct marks *marks,
                                      const struct tail &tail, const uint64_t *sources,
                                      uint32_t count, uint32_t lanes)
{
    while (lanes < WARP_THREADS && 2 * lanes * count <= blockDim.x)
        lanes *= 2;
    uint64_t total = 0;
    for (uint32_t i = threadIdx.x / lanes, groups = blockDim.x / lanes; i < count; i += groups) {
        struct split_list list = visited_list(triple, sources[i]);
        uint32_t found = marked_heads(marks, list, lanes);
        if (tail.list.length)
            for (uint32_t j = threadIdx.x & (lanes - 1); j < list.tail_length; j += lanes)
                found += tail_has(marks, tail, __ldg(list.tail + j));
        total += found;
    }
    return total;
}

/* A middle vertex with many of the unit's visits has its list marked in shared memory, and theirs
 * streamed past it. That would not pay for the others, so their lists are searched. */
static __global__ void __launch_bounds__(BLOCK_THREADS, RESIDENT_FULL_BLOCKS)
    count_units(struct slice slice, struct loaded_triple triple, const uint32_t *all_middles,
                const uint64_t *all_sources, struct unit_options options)
{
    __shared__ struct marks marks;
    __shared__ struct unit_work work;
    uint64_t found = 0;
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        uint32_t first = (uint32_t)slice_task(slice, at) * options.unit_visits;
        uint32_t count = smaller(options.unit_visits, triple.edge_count - first);
        const uint32_t *middles = all_middles + first;
        const uint64_t *sources = all_sources + first;
        if (middles[0] == triple.part_vertices)
            continue;
        sort_out(&work, middles, sources, count, triple.part_vertices, options.marked_visits);
        uint32_t mean_length = work.total_length / count;
        found += search_short_runs(triple, &work, middles, sources, lanes_for_length(mean_length));

        uint32_t lanes = lanes_for_length(mean_length / STREAMED_PER_SEARCHED);
        for (uint32_t i = 0; i < work.runs; i++) {
            uint32_t run_first = work.entries[i] >> 16, run = work.entries[i] & 0xffff;
            struct split_list list = list_at(triple.middles, triple.index[middles[run_first]]);
            if (i)
                __syncthreads();
            struct tail tail = mark_list(&marks, list, options.table_limit);
            found += stream_run(triple, &marks, tail, sources + run_first, run, lanes);
        }
    }
    slice_finish(slice, found);
}

void visits_count(struct gpu_stream *stream, const struct loaded_triple &triple,
                  const struct visits &visits, uint64_t first, uint64_t end)
{
    const struct tuning *tuning = stream->tuning;
    struct unit_options options = {(uint32_t)tuning->unit_visits, (uint32_t)tuning->marked_visits,
                                   (uint32_t)tuning->table_limit};
    slice_start(stream, count_units, (uint32_t)tuning->bitmap_warps * WARP_THREADS, first, end,
                triple, visits.middles.current, visits.sources.current, options);
}
