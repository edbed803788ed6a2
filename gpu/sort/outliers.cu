/* In nearly sorted input, the places themselves are the buckets. Cut it into stretches, and take as
 * each one's splitter the median of a few records at its start. Most records then lie between their
 * own stretch's splitter and the next. The others, the outliers, are sorted apart, and each stretch
 * becomes a leaf of its own records and the outliers that belong there. */
#include "gpu/sort/sort.cuh"

#include "gpu/sort/tile.cuh"

enum {
    /* A stretch leaves this fraction of a leaf, in eighths, for outliers. */
    ROOM_EIGHTHS = 1,
    /* The strategy is given up if more than one record in this many outliers. */
    RECORDS_PER_OUTLIER = 8,
    PROBES = 1024,
};

struct stretches {
    struct records input, splitters, outliers; /* The first stretch's splitter is not used. */
    uint32_t records, length, count, most_outliers;
    uint64_t *outlier_count;
    uint64_t *starts;         /* [count + 1]: first each leaf's size, and then its place. */
    uint32_t *outlier_starts; /* [count + 1] */
    uint64_t *overflows;
};

static uint32_t stretch_length(const struct tuning *tuning)
{
    return (uint32_t)tuning->leaf_keys * (8 - ROOM_EIGHTHS) / 8;
}

/* Counts the sampled pairs that are a stretch apart and out of order. */
static __global__ void probe_order(struct records input, uint32_t records, uint32_t length,
                                   uint64_t *descents)
{
    uint32_t i = (uint32_t)(generator_uniform(thread_index()) * (records - length));
    warp_add(descents, (input.keys[i] ^ input.flip) > (input.keys[i + length] ^ input.flip));
}

/* A warp for each stretch. One wrong median would put every later splitter a stretch out of place,
 * so it is taken from enough records that outliers cannot sway it. */
template <bool TAGGED> static __global__ void choose_medians(struct stretches stretches)
{
    uint64_t stretch = thread_index() / WARP_THREADS;
    if (stretch >= stretches.count)
        return;
    const uint32_t half = WARP_THREADS / 2;
    uint32_t first = smaller(larger((uint32_t)stretch * stretches.length, half) - half,
                             stretches.records - WARP_THREADS);
    struct record mine = record_at<TAGGED>(stretches.input, first + warp_lane());
    uint32_t position = 0;
    for (uint32_t i = first; i < first + WARP_THREADS; i++)
        position += precedes(record_at<TAGGED>(stretches.input, i), mine);
    if (position == half)
        record_put<true>(stretches.splitters, (uint32_t)stretch, mine);
}

struct stretch {
    struct range range;
    struct record low, high;
};

static __device__ struct stretch stretch_at(const struct stretches &stretches, uint32_t i)
{
    uint32_t first = i * stretches.length;
    return {{first, smaller(stretches.length, stretches.records - first)},
            i ? record_at<true>(stretches.splitters, i) : record{0, 0},
            i + 1 < stretches.count ? record_at<true>(stretches.splitters, i + 1)
                                    : record{UINT64_MAX, UINT32_MAX}};
}

/* Loads the block's stretch, and returns a bit for each of this thread's records that is at home.
 */
template <bool TAGGED>
static __forceinline__ __device__ uint32_t load_stretch(const struct stretches &stretches,
                                                        struct record *mine, uint32_t *outliers)
{
    struct stretch stretch = stretch_at(stretches, blockIdx.x);
    uint32_t at_home = *outliers = 0;
#pragma unroll
    for (uint32_t i = 0; i < RECORDS_PER_THREAD; i++)
        mine[i] = record_at<TAGGED>(
            stretches.input, stretch.range.first + smaller(tile_place(i), stretch.range.count - 1));
#pragma unroll
    for (uint32_t i = 0; i < RECORDS_PER_THREAD; i++) {
        bool is_inside = !precedes(mine[i], stretch.low) && precedes(mine[i], stretch.high);
        bool exists = tile_place(i) < stretch.range.count;
        at_home |= (uint32_t)(exists && is_inside) << i;
        *outliers |= (uint32_t)(exists && !is_inside) << i;
    }
    return at_home;
}

template <bool TAGGED>
static __global__ void __launch_bounds__(SORT_THREADS, 3)
    gather_outliers(const __grid_constant__ struct stretches stretches)
{
    struct record mine[RECORDS_PER_THREAD];
    uint32_t outliers, at_home = load_stretch<TAGGED>(stretches, mine, &outliers);
    at_home = __reduce_add_sync(WHOLE_WARP, __popc(at_home));
    if (warp_lane() == 0)
        atomic_add(&stretches.starts[blockIdx.x], at_home);
    uint64_t place = block_append(stretches.outlier_count, __popc(outliers));
#pragma unroll
    for (uint32_t i = 0; i < RECORDS_PER_THREAD; i++)
        if (outliers >> i & 1 && place < stretches.most_outliers)
            record_put<true>(stretches.outliers, (uint32_t)place++, mine[i]);
}

static __device__ uint32_t outliers_before(const struct stretches &stretches, uint32_t stretch,
                                           uint32_t outliers)
{
    if (stretch == 0 || stretch == stretches.count)
        return stretch ? outliers : 0;
    struct record splitter = record_at<true>(stretches.splitters, stretch);
    uint32_t low = 0;
    for (uint32_t high = outliers; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (precedes(record_at<true>(stretches.outliers, middle), splitter))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static __global__ void size_leaves(struct stretches stretches, uint32_t outliers,
                                   uint32_t leaf_keys)
{
    uint64_t i = thread_index();
    if (i > stretches.count)
        return;
    uint32_t first = stretches.outlier_starts[i] =
        outliers_before(stretches, (uint32_t)i, outliers);
    if (i < stretches.count &&
        (stretches.starts[i] += outliers_before(stretches, (uint32_t)i + 1, outliers) - first) >
            leaf_keys)
        atomic_add(stretches.overflows, 1);
}

template <bool TAGGED>
static __global__ void __launch_bounds__(SORT_THREADS, TAGGED ? 2 : 3)
    sort_stretches(const __grid_constant__ struct stretches stretches, struct records output)
{
    tile_memory<TAGGED> *tile = dynamic_shared<tile_memory<TAGGED>>();
    uint32_t first = (uint32_t)stretches.starts[blockIdx.x];
    uint32_t count = (uint32_t)stretches.starts[blockIdx.x + 1] - first;
    uint32_t first_outlier = stretches.outlier_starts[blockIdx.x];
    uint32_t arrivals = stretches.outlier_starts[blockIdx.x + 1] - first_outlier;

    struct record mine[RECORDS_PER_THREAD];
    uint32_t outliers, at_home = load_stretch<TAGGED>(stretches, mine, &outliers);
    uint32_t place = arrivals + block_sum_before(__popc(at_home));
#pragma unroll
    for (uint32_t i = 0; i < RECORDS_PER_THREAD; i++)
        if (at_home >> i & 1)
            tile->put(place++, mine[i]);
    __syncthreads();
    sort_tile<TAGGED>(
        count,
        [&](uint32_t i) {
            return i < arrivals ? record_at<true>(stretches.outliers, first_outlier + i)
                                : tile->get(i);
        },
        [&](uint32_t position, struct record record) {
            record_put<TAGGED>(output, first + position, record);
        });
}

static struct records records_add(struct gpu_stream *stream, struct arrays *arrays, uint64_t count,
                                  uint64_t flip)
{
    uint64_t *keys = arrays_add<uint64_t>(stream, arrays, count);
    return {keys, arrays_add<uint32_t>(stream, arrays, count), flip};
}

/* The splitters and the outliers keep their ties, and `spare` serves as scratch for sorting them.
 */
template <bool TAGGED>
static bool sort_nearly_sorted(struct gpu_stream *stream, struct stretches stretches,
                               struct records spare, struct arrays *scratch)
{
    uint64_t flip = stretches.input.flip, rows = (uint64_t)stretches.count + 1;
    stretches.splitters = records_add(stream, scratch, stretches.count, flip);
    stretches.outliers = records_add(stream, scratch, stretches.most_outliers, flip);
    stretches.starts = arrays_add_zeroed<uint64_t>(stream, scratch, rows);
    stretches.outlier_starts = arrays_add<uint32_t>(stream, scratch, rows);
    struct records room = {spare.keys, (uint32_t *)(spare.keys + stretches.records / 2), flip};

    launch_each(stream, choose_medians<TAGGED>, (uint64_t)stretches.count * WARP_THREADS,
                stretches);
    sort_by_splitting(stream, stretches.splitters, room, stretches.count);
    launch(stream, gather_outliers<TAGGED>, stretches.count, SORT_THREADS, stretches);
    uint64_t outliers = stream_read(stream, stretches.outlier_count);
    if (outliers >= stretches.most_outliers)
        return false;
    sort_by_splitting(stream, stretches.outliers, room, (uint32_t)outliers);
    launch_each(stream, size_leaves, rows, stretches, (uint32_t)outliers,
                (uint32_t)stream->tuning->leaf_keys);
    if (stream_read(stream, stretches.overflows))
        return false;
    exclusive_sum(stream, stretches.starts, rows);
    launch_shared(stream, sort_stretches<TAGGED>, stretches.count, SORT_THREADS,
                  sizeof(tile_memory<TAGGED>), stretches, spare);
    return true;
}

bool sort_by_outliers(struct gpu_stream *stream, struct records records, struct records spare,
                      uint32_t count)
{
    struct arrays scratch = {};
    uint64_t *counters = arrays_add_zeroed<uint64_t>(stream, &scratch, 3);
    if (!counters)
        return false;
    uint32_t length = stretch_length(stream->tuning);
    struct stretches stretches = {records,
                                  {},
                                  {},
                                  count,
                                  length,
                                  (uint32_t)divide_up(count, length),
                                  count / RECORDS_PER_OUTLIER,
                                  counters + 1,
                                  NULL,
                                  NULL,
                                  counters + 2};
    launch_each(stream, probe_order, PROBES, records, count, length, counters);
    bool is_sorted = stream_read(stream, counters) < PROBES / RECORDS_PER_OUTLIER &&
                     !stream->failed &&
                     (records.tags ? sort_nearly_sorted<true>
                                   : sort_nearly_sorted<false>)(stream, stretches, spare, &scratch);
    arrays_free(stream, &scratch);
    return is_sorted;
}

uint64_t outliers_bytes(const struct tuning *tuning, uint64_t count)
{
    uint64_t record_bytes = sizeof(uint64_t) + sizeof(uint32_t);
    uint64_t rows = count / stretch_length(tuning) + 2;
    return (count / RECORDS_PER_OUTLIER + 2 * rows) * record_bytes + primitive_scratch_bytes(rows) +
           ARRAYS_SLACK_BYTES;
}
