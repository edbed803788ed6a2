/* A distribution sort in the image's own array. The arcs are scattered into buckets there, and then
 * as many buckets at a time as the card can hold are sorted and cleaned. So whatever the budget,
 * the source is read twice and an arc crosses the bus three times more.
 *
 * Invariant: buckets are taken in order and never grow, so the finished lists end no later than the
 * next bucket starts. */
#include "gpu/out_of_core/build/build.cuh"

#include "gpu/copies.cuh"
#include "gpu/graph/keys.cuh"
#include "gpu/out_of_core/build/buckets.cuh"
#include "gpu/threads.cuh"

enum {
    /* The host holds a chunk beside the image, so one is at most this fraction of the arcs... */
    LEAST_CHUNKS = 16,
    /* ...unless it would be so small that launches and waits took most of the time. */
    SMALL_CHUNK_ARCS = 1 << 16,
    /* With less room than this, the work is refused. */
    LEAST_CAPACITY = 1 << 10,
    WORDS_PER_STEP = 1 << 16,
};

struct builder {
    struct gpu_stream *stream;
    struct budget *host_memory;
    struct graph_image *image;
    uint64_t capacity; /* Arcs on the card at once; also buckets, and rows. */
    int bits;
    uint64_t arcs; /* In finished lists. */
};

static uint64_t key_of_bucket(const struct buckets &buckets, uint32_t bucket)
{
    return smaller(buckets.keys.low + ((uint64_t)bucket << buckets.shift), buckets.keys.high);
}

/* `starts` is that of some consecutive buckets, the first of which begins at `first_key`. */
static __global__ void join_keys(const uint32_t *words, uint64_t count, const uint64_t *starts,
                                 uint32_t buckets, int shift, uint64_t first_key, uint64_t *keys)
{
    uint64_t i = thread_index();
    if (i < count)
        keys[i] =
            first_key + ((uint64_t)row_of(starts, buckets, starts[0] + i) << shift) + words[i];
}

/* A range of keys may begin in the middle of a row, and the last row has an end. */
static uint64_t key_array_items(uint64_t capacity)
{
    return capacity + 2;
}

static uint64_t sort_buckets_bytes(const struct tuning *tuning, uint64_t capacity)
{
    return capacity * sizeof(uint32_t) + 2 * key_array_items(capacity) * sizeof(uint64_t) +
           sort_distinct_bytes(tuning, capacity) + ARRAYS_SLACK_BYTES;
}

/* Appends buckets [first, end) to the lists. On the card, rows are counted from the first. */
static void sort_buckets(struct builder *builder, const struct buckets &buckets, uint32_t first,
                         uint32_t end)
{
    struct gpu_stream *stream = builder->stream;
    struct graph_image *image = builder->image;
    int bits = builder->bits;
    uint64_t base_row = key_of_bucket(buckets, first) >> bits, row_keys = UINT64_C(1) << bits;
    uint64_t low = key_of_bucket(buckets, first) - (base_row << bits);
    uint64_t high = key_of_bucket(buckets, end) - (base_row << bits);
    uint64_t first_row = divide_up(low, row_keys), end_row = divide_up(high, row_keys);
    /* Only a bucket of a single key comes here overfull: all that is lost is repeats of it. */
    uint64_t count = smaller(buckets.starts[end] - buckets.starts[first], builder->capacity);

    struct arrays scratch = {};
    uint32_t *words = arrays_add<uint32_t>(stream, &scratch, builder->capacity);
    double_array<uint64_t> keys =
        double_array_add<uint64_t>(stream, &scratch, key_array_items(builder->capacity));
    struct copy_range in[] = {
        {words, image->neighbours + buckets.starts[first], count * sizeof *words},
        {keys.spare, buckets.starts + first, (end - first + 1) * sizeof *buckets.starts}};
    stream_wait(stream);
    staged_upload(stream, in, 2);
    launch_each(stream, join_keys, count, words, count, keys.spare, end - first, buckets.shift, low,
                keys.current);
    count = sort_distinct(stream, &keys, count, bits_for(high - 1));
    unpack_keys(stream, keys.current, count, bits, NULL, words);
    offsets_from_keys(stream, keys.current, count, bits, first_row, end_row, builder->arcs,
                      keys.spare);
    if (stream_wait(stream)) {
        struct copy_range out[] = {
            {image->neighbours + builder->arcs, words, count * sizeof *words},
            {image->offsets + base_row + first_row, keys.spare + first_row,
             (end_row - first_row) * sizeof *image->offsets}};
        staged_download(stream, out, 2);
    }
    builder->arcs += count;
    arrays_free(stream, &scratch);
}

/* Scatters a bucket that is too full for the card into narrower ones, in the same place. */
static struct buckets divide_bucket(struct builder *builder, const struct buckets &buckets,
                                    uint32_t bucket)
{
    struct graph_image *image = builder->image;
    struct key_range keys = {key_of_bucket(buckets, bucket), key_of_bucket(buckets, bucket + 1)};
    uint64_t start = buckets.starts[bucket], count = buckets.starts[bucket + 1] - start;
    struct edge_block copy = {host_array<struct edge>(builder->stream, builder->host_memory, count),
                              count};
    on_threads(builder->stream, count, WORDS_PER_STEP, count, [&](uint64_t i) {
        uint64_t key = keys.low + image->neighbours[start + i];
        copy.edges[i] = {key_row(key, builder->bits), key_column(key, builder->bits)};
    });
    struct edge_list arcs = {&copy, 1, count, image->vertices, true};
    struct buckets parts =
        buckets_fill(builder->stream, {source_of_list(&arcs), keys, builder->capacity,
                                       builder->host_memory, image->neighbours, start, false});
    counted_free(copy.edges);
    return parts;
}

/* Frees `buckets`. */
static void append_lists(struct builder *builder, struct buckets buckets)
{
    uint64_t capacity = builder->capacity, bound = builder->image->arcs;
    uint64_t most = smaller(capacity << builder->bits >> buckets.shift, capacity);
    for (uint32_t first = 0, end; first < buckets.count && !builder->stream->failed; first = end) {
        uint64_t start = buckets.starts[first];
        control_report(builder->stream->base.control, "building",
                       (BUILD_PASSES - 1) * bound + start, BUILD_PASSES * bound);
        end = first + 1;
        while (end < buckets.count && end - first < most &&
               buckets.starts[end + 1] - start <= capacity)
            end++;
        if (buckets.starts[end] - start > capacity && buckets.shift > 0)
            append_lists(builder, divide_bucket(builder, buckets, first));
        else
            sort_buckets(builder, buckets, first, end);
    }
    counted_free(buckets.starts);
}

static uint64_t bytes_at(const struct tuning *tuning, const struct edge_source &source,
                         uint64_t capacity)
{
    struct edge_list overfull = {.directed = true};
    return larger(larger(buckets_fill_bytes(source, capacity),
                         buckets_fill_bytes(source_of_list(&overfull), capacity)),
                  sort_buckets_bytes(tuning, capacity));
}

static uint64_t choose_capacity(const struct tuning *tuning, const struct edge_source &source,
                                uint64_t working_bytes)
{
    uint64_t least = larger(smaller<uint64_t>(LEAST_CAPACITY, tuning->pass_arcs),
                            source_least_room(source) * arcs_per_edge(source));
    uint64_t items = arc_bound(source) + source.vertices;
    uint64_t capacity = larger(items / LEAST_CHUNKS, smaller<uint64_t>(items, SMALL_CHUNK_ARCS));
    capacity = smaller(capacity, tuning->pass_arcs);
    while (capacity > least && bytes_at(tuning, source, capacity) > working_bytes)
        capacity -= divide_up(capacity, 16);
    return larger(capacity, least);
}

uint64_t image_build_bytes(const struct tuning *tuning, const struct edge_source &source,
                           uint64_t working_bytes)
{
    return bytes_at(tuning, source, choose_capacity(tuning, source, working_bytes));
}

struct graph_image *image_build(struct gpu_stream *stream, const struct edge_source &source,
                                struct out_of_core_build *build)
{
    /* It comes first, so that a graph which the host cannot hold is refused before any work. */
    struct graph_image *image =
        stream->failed ? NULL
                       : graph_image_new(build->host_memory, source.vertices, arc_bound(source),
                                         source.directed, stream->err);
    if (!image) {
        stream_fail(stream);
        return NULL;
    }
    struct builder builder = {stream, build->host_memory, image,
                              choose_capacity(stream->tuning, source, build->working_bytes),
                              vertex_bits(source.vertices)};
    struct key_range keys = {0, arc_key(source.vertices, 0, builder.bits)};
    struct buckets buckets = buckets_fill(
        stream, {source, keys, builder.capacity, build->host_memory, image->neighbours, 0, true});
    uint64_t scattered = stream->failed ? 0 : buckets.starts[buckets.count];
    append_lists(&builder, buckets);
    if (!stream_end(stream)) {
        graph_image_free(image);
        return NULL;
    }
    build->loops_dropped = buckets.loops;
    build->repeats_merged = (scattered - builder.arcs) / arcs_per_edge(source);
    image->offsets[source.vertices] = image->arcs = builder.arcs;
    counted_shrink(image, graph_image_bytes(image->vertices, image->arcs));
    return image;
}
