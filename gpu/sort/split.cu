/* Each round splits every range that is still too large into buckets, at splitters drawn from a
 * sample of it, and sorts the buckets that have become small enough: the leaves. Two rounds do for
 * 2^28 keys of any distribution, but for the few buckets that come out large. Records move between
 * the two arrays with each round, and every leaf is written to the first. */
#include "gpu/sort/sort.cuh"

#include "gpu/sort/tile.cuh"

enum {
    MAX_FANOUT = SORT_THREADS,
    /* Buckets aim at this fraction of a leaf, in tenths, so that few come out too large. */
    AIMED_TENTHS = 5,
    SAMPLES_PER_BUCKET = 32,
    /* Counting takes several tiles at a time, and so fewer atomics. */
    TILES_PER_COUNT = 4,
};

/* A range to split. Its buckets and tiles are numbered on from the previous one's. */
struct segment {
    struct range range;
    uint32_t fanout;
};

struct round_totals {
    uint32_t segments, leaves;
};

struct round {
    struct records from, to;
    uint32_t leaf_keys, max_fanout, seed;
    uint32_t segment_count;
    const struct segment *segments;
    uint64_t *starts; /* [segment_count + 1]: the first bucket, below the first tile's number. */
    uint32_t *tile_segments;

    /* For each bucket. It holds the records from its splitter on; a segment's first has none. */
    uint64_t *splitter_keys;
    uint32_t *splitter_ties;
    uint32_t *cursors; /* First its size, and then where its next record goes. */

    uint16_t *bucket_of; /* For each record. */
    struct segment *next_segments;
    struct range *leaves;
    struct round_totals *totals;
};

static __host__ __device__ struct segment segment_of(struct range range, uint32_t leaf_keys,
                                                     uint32_t max_fanout)
{
    uint64_t buckets = divide_up(range.count, leaf_keys * AIMED_TENTHS / 10);
    /* If another round must follow, two even ones make longer runs than a wide and a narrow one. */
    if (buckets > max_fanout + max_fanout / 2)
        buckets = (uint64_t)(1.25F * sqrtf((float)buckets)) + 1;
    return {range, (uint32_t)smaller<uint64_t>(buckets, max_fanout)};
}

static __global__ void size_segments(const __grid_constant__ struct round round)
{
    uint64_t i = thread_index();
    if (i < round.segment_count)
        round.starts[i] =
            divide_up(round.segments[i].range.count, TILE_RECORDS) << 32 | round.segments[i].fanout;
    else if (i == round.segment_count)
        round.starts[i] = 0;
}

static __device__ uint32_t first_bucket(const struct round &round, uint32_t segment)
{
    return (uint32_t)round.starts[segment];
}

static __device__ uint32_t first_tile(const struct round &round, uint32_t segment)
{
    return (uint32_t)(round.starts[segment] >> 32);
}

/* A block for each segment. One sample from each of equal stretches means that none is drawn twice,
 * so no bucket is empty, and every round makes progress. */
template <bool TAGGED>
static __global__ void __launch_bounds__(SORT_THREADS)
    choose_splitters(const __grid_constant__ struct round round)
{
    struct segment segment = round.segments[blockIdx.x];
    uint32_t base = first_bucket(round, blockIdx.x);
    uint32_t step = smaller(smaller<uint32_t>(TILE_RECORDS, segment.range.count) / segment.fanout,
                            (uint32_t)SAMPLES_PER_BUCKET);
    uint32_t stretch = segment.range.count / (step * segment.fanout);
    if (threadIdx.x < segment.fanout)
        round.cursors[base + threadIdx.x] = 0;
    for (uint32_t tile = first_tile(round, blockIdx.x) + threadIdx.x;
         tile < first_tile(round, blockIdx.x + 1); tile += SORT_THREADS)
        round.tile_segments[tile] = blockIdx.x;
    sort_tile<true>(
        step * segment.fanout,
        [&](uint32_t i) {
            uint32_t first = segment.range.first + (uint32_t)((uint64_t)i * segment.range.count /
                                                              (step * segment.fanout));
            double draw = generator_uniform((uint64_t)round.seed << 32 | first);
            return record_at<TAGGED>(round.from, first + (uint32_t)(draw * stretch));
        },
        [&](uint32_t position, struct record sample) {
            if (position % step == 0) {
                round.splitter_keys[base + position / step] = sample.key;
                round.splitter_ties[base + position / step] = sample.tie;
            }
        });
}

struct tile {
    uint32_t segment, fanout, first_bucket;
    struct range range;
};

static __device__ struct tile tile_at(const struct round &round, uint32_t number)
{
    uint32_t i = round.tile_segments[number];
    struct segment segment = round.segments[i];
    uint32_t skipped = (number - first_tile(round, i)) * TILE_RECORDS;
    return {i,
            segment.fanout,
            first_bucket(round, i),
            {segment.range.first + skipped,
             smaller<uint32_t>(segment.range.count - skipped, TILE_RECORDS)}};
}

/* The splitters lie as a binary tree in level order, so that a warp's first steps all read the same
 * few words. Missing ones are above every record. */
struct splitter_tree {
    uint64_t keys[MAX_FANOUT];
    uint32_t ties[MAX_FANOUT];
    uint32_t counts[MAX_FANOUT];
};

static __device__ void plant_tree(const struct round &round, struct tile tile, int depth,
                                  struct splitter_tree *tree)
{
    uint32_t node = threadIdx.x;
    tree->counts[node] = 0;
    if (node == 0 || node >> depth)
        return;
    int level = 31 - __clz((int)node);
    uint32_t bucket = (2 * (node - (1U << level)) + 1) << (depth - 1 - level);
    bool exists = bucket < tile.fanout;
    tree->keys[node] = exists ? round.splitter_keys[tile.first_bucket + bucket] : UINT64_MAX;
    tree->ties[node] = exists ? round.splitter_ties[tile.first_bucket + bucket] : UINT32_MAX;
}

template <bool TAGGED>
static __global__ void __launch_bounds__(SORT_THREADS, 3)
    count_buckets(const __grid_constant__ struct round round, uint32_t tiles)
{
    __shared__ struct splitter_tree tree;
    uint32_t first = blockIdx.x * TILES_PER_COUNT, end = smaller(first + TILES_PER_COUNT, tiles);
    for (uint32_t number = first; number < end; number++) {
        struct tile tile = tile_at(round, number);
        int depth = 32 - __clz((int)tile.fanout - 1);
        uint64_t keys[RECORDS_PER_THREAD];
        uint32_t nodes[RECORDS_PER_THREAD];
        auto place = [&](uint32_t i) {
            return tile.range.first + smaller(tile_place(i), tile.range.count - 1);
        };
#pragma unroll
        for (uint32_t i = 0; i < RECORDS_PER_THREAD; i++) {
            keys[i] = round.from.keys[place(i)] ^ round.from.flip;
            nodes[i] = 1;
        }
        if (number == first || round.tile_segments[number - 1] != tile.segment) {
            plant_tree(round, tile, depth, &tree);
            __syncthreads();
        }
        bool meets_splitter = false;
        for (int level = 0; level < depth; level++) {
#pragma unroll
            for (uint32_t i = 0; i < RECORDS_PER_THREAD; i++) {
                uint64_t splitter = tree.keys[nodes[i]];
                meets_splitter |= keys[i] == splitter;
                nodes[i] = 2 * nodes[i] + (keys[i] > splitter);
            }
        }
        /* Only then do ties matter, so the search is made again with them. */
        if (meets_splitter) {
#pragma unroll
            for (uint32_t i = 0; i < RECORDS_PER_THREAD; i++) {
                struct record record = {keys[i], TAGGED ? round.from.tags[place(i)] : place(i)};
                for (nodes[i] = 1; !(nodes[i] >> depth);)
                    nodes[i] = 2 * nodes[i] +
                               !precedes(record, {tree.keys[nodes[i]], tree.ties[nodes[i]]});
            }
        }
#pragma unroll
        for (uint32_t i = 0; i < RECORDS_PER_THREAD; i++) {
            if (tile_place(i) < tile.range.count) {
                round.bucket_of[place(i)] = (uint16_t)(nodes[i] - (1U << depth));
                atomicAdd(&tree.counts[nodes[i] - (1U << depth)], 1U);
            }
        }
        if (number + 1 == end || round.tile_segments[number + 1] != tile.segment) {
            __syncthreads();
            if (tree.counts[threadIdx.x])
                atomicAdd(&round.cursors[tile.first_bucket + threadIdx.x],
                          tree.counts[threadIdx.x]);
        }
    }
}

/* A block for each segment. */
static __global__ void __launch_bounds__(SORT_THREADS)
    place_buckets(const __grid_constant__ struct round round)
{
    __shared__ uint32_t first_leaf;
    struct segment segment = round.segments[blockIdx.x];
    uint32_t *cursor = round.cursors + first_bucket(round, blockIdx.x) + threadIdx.x;
    uint32_t count = threadIdx.x < segment.fanout ? *cursor : 0;
    struct range bucket = {segment.range.first + block_sum_before(count), count};
    __syncthreads();
    bool is_leaf = count && count <= round.leaf_keys;
    uint32_t leaves_before = block_sum_before(is_leaf);
    if (threadIdx.x == SORT_THREADS - 1)
        first_leaf = atomicAdd(&round.totals->leaves, leaves_before + is_leaf);
    __syncthreads();
    if (count)
        *cursor = bucket.first;
    if (is_leaf)
        round.leaves[first_leaf + leaves_before] = bucket;
    else if (count)
        round.next_segments[atomicAdd(&round.totals->segments, 1U)] =
            segment_of(bucket, round.leaf_keys, round.max_fanout);
}

template <bool TAGGED> struct scatter_memory {
    uint64_t keys[TILE_RECORDS];
    uint32_t tags[TAGGED ? TILE_RECORDS : 1];
    uint32_t starts[MAX_FANOUT], shifts[MAX_FANOUT];
    uint16_t buckets[TILE_RECORDS];
};

/* A block for each tile. It groups its records by bucket in shared memory, and writes them in runs.
 */
template <bool TAGGED>
static __global__ void __launch_bounds__(SORT_THREADS, TAGGED ? 2 : 3)
    scatter(const __grid_constant__ struct round round)
{
    scatter_memory<TAGGED> *shared = dynamic_shared<scatter_memory<TAGGED>>();
    struct tile tile = tile_at(round, blockIdx.x);
    struct record mine[RECORDS_PER_THREAD];
    uint32_t places[RECORDS_PER_THREAD]; /* A bucket, and then a place in it above that. */
#pragma unroll
    for (uint32_t i = 0; i < RECORDS_PER_THREAD; i++) {
        uint32_t place = tile.range.first + smaller(tile_place(i), tile.range.count - 1);
        places[i] = round.bucket_of[place];
        mine[i] = record_at<TAGGED>(round.from, place);
    }
    shared->starts[threadIdx.x] = 0;
    __syncthreads();
#pragma unroll
    for (uint32_t i = 0; i < RECORDS_PER_THREAD; i++)
        if (tile_place(i) < tile.range.count)
            places[i] |= atomicAdd(&shared->starts[places[i]], 1U) << 16;
    __syncthreads();
    uint32_t count = shared->starts[threadIdx.x];
    uint32_t target = count ? atomicAdd(&round.cursors[tile.first_bucket + threadIdx.x], count) : 0;
    uint32_t start = shared->starts[threadIdx.x] = block_sum_before(count);
    __syncthreads();
#pragma unroll
    for (uint32_t i = 0; i < RECORDS_PER_THREAD; i++) {
        if (tile_place(i) < tile.range.count) {
            uint32_t place = shared->starts[places[i] & 0xffff] + (places[i] >> 16);
            shared->keys[place] = mine[i].key;
            shared->buckets[place] = (uint16_t)places[i];
            if (TAGGED)
                shared->tags[place] = mine[i].tie;
        }
    }
    shared->shifts[threadIdx.x] = target - start;
    __syncthreads();
#pragma unroll
    for (uint32_t i = 0; i < RECORDS_PER_THREAD; i++) {
        uint32_t place = tile_place(i);
        if (place < tile.range.count)
            record_put<TAGGED>(round.to, shared->shifts[shared->buckets[place]] + place,
                               {shared->keys[place], TAGGED ? shared->tags[place] : 0});
    }
}

/* A block for each leaf, or for `only` if there is no list. */
template <bool TAGGED>
static __global__ void __launch_bounds__(SORT_THREADS, TAGGED ? 2 : 3)
    sort_leaves(struct records from, struct records to, const struct range *leaves,
                struct range only)
{
    struct range leaf = leaves ? leaves[blockIdx.x] : only;
    sort_tile<TAGGED>(
        leaf.count, [&](uint32_t i) { return record_at<TAGGED>(from, leaf.first + i); },
        [&](uint32_t position, struct record record) {
            record_put<TAGGED>(to, leaf.first + position, record);
        });
}

static __global__ void set_segment(struct segment *to, struct segment segment)
{
    *to = segment;
}

struct list_bounds {
    uint64_t segments, buckets, tiles;
};

static struct list_bounds bounds_for(const struct tuning *tuning, uint64_t count)
{
    uint64_t segments = count / tuning->leaf_keys + 1;
    return {segments, count / (tuning->leaf_keys * AIMED_TENTHS / 10) + segments,
            count / TILE_RECORDS + segments};
}

template <bool TAGGED>
static void split_and_sort(struct gpu_stream *stream, struct records records, struct records spare,
                           uint32_t count)
{
    uint32_t leaf_keys = (uint32_t)stream->tuning->leaf_keys;
    if (count <= leaf_keys) {
        launch_shared(stream, sort_leaves<TAGGED>, count > 1, SORT_THREADS,
                      sizeof(tile_memory<TAGGED>), records, records, (const struct range *)NULL,
                      (struct range){0, count});
        return;
    }
    struct list_bounds most = bounds_for(stream->tuning, count);
    struct arrays scratch = {};
    double_array<struct segment> segments =
        double_array_add<struct segment>(stream, &scratch, most.segments);
    struct round round = {records, spare, leaf_keys, (uint32_t)stream->tuning->sort_fanout, 0, 1};
    round.starts = arrays_add<uint64_t>(stream, &scratch, most.segments + 1);
    round.tile_segments = arrays_add<uint32_t>(stream, &scratch, most.tiles);
    round.splitter_keys = arrays_add<uint64_t>(stream, &scratch, most.buckets);
    round.splitter_ties = arrays_add<uint32_t>(stream, &scratch, most.buckets);
    round.cursors = arrays_add<uint32_t>(stream, &scratch, most.buckets);
    round.bucket_of = arrays_add<uint16_t>(stream, &scratch, count);
    round.leaves = arrays_add<struct range>(stream, &scratch, most.buckets);
    round.totals = arrays_add<struct round_totals>(stream, &scratch, 1);
    launch(stream, set_segment, 1, 1, segments.current,
           segment_of({0, count}, leaf_keys, round.max_fanout));

    for (; round.segment_count && !stream->failed; round.seed++) {
        round.segments = segments.current;
        round.next_segments = segments.spare;
        stream_zero(stream, round.totals, sizeof *round.totals);
        launch_each(stream, size_segments, round.segment_count + 1, round);
        exclusive_sum(stream, round.starts, round.segment_count + 1);
        launch_shared(stream, choose_splitters<TAGGED>, round.segment_count, SORT_THREADS,
                      sizeof(tile_memory<true>), round);
        uint32_t tiles = (uint32_t)(stream_read(stream, round.starts + round.segment_count) >> 32);
        launch(stream, count_buckets<TAGGED>, divide_up(tiles, TILES_PER_COUNT), SORT_THREADS,
               round, tiles);
        launch(stream, place_buckets, round.segment_count, SORT_THREADS, round);
        launch_shared(stream, scatter<TAGGED>, tiles, SORT_THREADS, sizeof(scatter_memory<TAGGED>),
                      round);
        struct round_totals totals = stream_read(stream, round.totals);
        launch_shared(stream, sort_leaves<TAGGED>, totals.leaves, SORT_THREADS,
                      sizeof(tile_memory<TAGGED>), round.to, records,
                      (const struct range *)round.leaves, (struct range){});

        struct records emptied = round.from;
        round.from = round.to;
        round.to = emptied;
        round.segment_count = totals.segments;
        segments = {segments.spare, segments.current};
    }
    arrays_free(stream, &scratch);
}

void sort_by_splitting(struct gpu_stream *stream, struct records records, struct records spare,
                       uint32_t count)
{
    (records.tags ? split_and_sort<true> : split_and_sort<false>)(stream, records, spare, count);
}

uint64_t splitting_bytes(const struct tuning *tuning, uint64_t count)
{
    struct list_bounds most = bounds_for(tuning, count);
    return (most.segments + 1) * (2 * sizeof(struct segment) + sizeof(uint64_t)) +
           most.buckets * (sizeof(struct record) + sizeof(struct range)) +
           most.tiles * sizeof(uint32_t) + count * sizeof(uint16_t) +
           primitive_scratch_bytes(most.segments + 1) + ARRAYS_SLACK_BYTES;
}
