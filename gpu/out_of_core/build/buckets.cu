/* The card sorts each chunk by bucket, so the host has only to count or copy whole runs. It does
 * that for one chunk while the card works on the next. */
#include "gpu/out_of_core/build/buckets.cuh"

#include "gpu/graph/generate.cuh"
#include "gpu/graph/keys.cuh"
#include "gpu/out_of_core/copies.cuh"
#include "gpu/out_of_core/threads.cuh"

#include <string.h>

enum {
    /* The more buckets, the fewer outgrow the card and must be dealt again... */
    BUCKETS_PER_CHUNK = 16,
    /* ...and they cost little while a chunk's runs are this long. */
    ARCS_PER_RUN = 1024,
    /* Enough that the threads even out, however long the runs. */
    STEPS_PER_CHUNK = 256,
};

/* A chunk's arcs for one bucket. */
struct bucket_run {
    uint32_t bucket, first, count;
};

struct dealer {
    struct gpu_stream *stream;
    const struct dealing *dealing;
    struct buckets buckets;
    /* A count or a next place for each bucket, and then for the loops. */
    uint64_t *cursors;
    bool copies; /* False while it counts. */
    uint64_t arcs_seen;

    /* On the card. */
    double_array<uint32_t> bucket_of, words;
    struct bucket_run *runs;
    uint64_t *run_count;

    /* Pinned: the chunk that the host has yet to deal with. */
    uint32_t *waiting_words;
    struct bucket_run *waiting_runs;
    uint64_t waiting_run_count, waiting_arcs;
};

/* Loops go to the bucket after the last. */
static __global__ void split_keys(const struct edge *edges, uint64_t count, bool directed, int bits,
                                  struct buckets buckets, uint32_t *bucket_of, uint32_t *words)
{
    uint64_t i = thread_index();
    if (i >= count)
        return;
    struct edge edge = edges[i];
    auto split = [&](uint64_t place, uint32_t from, uint32_t to) {
        uint64_t key = arc_key(from, to, bits) - buckets.keys.low, bucket = key >> buckets.shift;
        bucket_of[place] = from == to ? buckets.count : (uint32_t)bucket;
        words[place] = (uint32_t)(key - (bucket << buckets.shift));
    };
    split(i, edge.source, edge.target);
    if (!directed)
        split(count + i, edge.target, edge.source);
}

static __global__ void find_runs(const uint32_t *bucket_of, uint32_t count, struct bucket_run *runs,
                                 uint64_t *run_count)
{
    uint32_t i = (uint32_t)thread_index();
    bool starts_run = i < count && (i == 0 || bucket_of[i] != bucket_of[i - 1]);
    uint64_t place = block_append(run_count, starts_run);
    if (starts_run)
        runs[place] = {bucket_of[i], i, count_below(bucket_of + i, count - i, bucket_of[i] + 1)};
}

/* No two runs of a chunk have the same bucket, so threads share no cursor. */
static void deal_waiting(struct dealer *dealer)
{
    uint64_t runs = dealer->waiting_run_count, work = dealer->copies ? dealer->waiting_arcs : runs;
    on_threads(dealer->stream, runs, runs / STEPS_PER_CHUNK + 1, work, [&](uint64_t i) {
        struct bucket_run run = dealer->waiting_runs[i];
        uint64_t *cursor = &dealer->cursors[run.bucket];
        if (dealer->copies && run.bucket < dealer->buckets.count)
            memcpy(dealer->dealing->words + *cursor, dealer->waiting_words + run.first,
                   run.count * sizeof(uint32_t));
        *cursor += run.count;
    });
    dealer->waiting_run_count = 0;
}

static void take_chunk(void *context, const struct edge *edges, uint64_t count)
{
    struct dealer *dealer = (struct dealer *)context;
    struct gpu_stream *stream = dealer->stream;
    const struct edge_source &source = dealer->dealing->source;
    uint64_t arcs = count * arcs_per_edge(source), bound = arc_bound(source);
    if (dealer->dealing->reports)
        control_report(stream->base.control, "building", dealer->copies * bound + dealer->arcs_seen,
                       BUILD_PASSES * bound);
    if ((dealer->arcs_seen += arcs) > bound && !stream->failed)
        rgg_fail(stream); /* The other sources' bounds are exact. */

    launch_each(stream, split_keys, count, edges, count, source.directed,
                vertex_bits(source.vertices), dealer->buckets, dealer->bucket_of.current,
                dealer->words.current);
    int bucket_bits = bits_for(dealer->buckets.count);
    if (dealer->copies)
        sort_pairs(stream, &dealer->bucket_of, &dealer->words, arcs, bucket_bits);
    else
        sort_keys(stream, &dealer->bucket_of, arcs, bucket_bits);
    stream_zero(stream, dealer->run_count, sizeof *dealer->run_count);
    launch_each(stream, find_runs, arcs, dealer->bucket_of.current, (uint32_t)arcs, dealer->runs,
                dealer->run_count);

    deal_waiting(dealer);
    dealer->waiting_arcs = arcs;
    dealer->waiting_run_count = stream_read(stream, dealer->run_count);
    stream_download(stream, dealer->waiting_runs, dealer->runs,
                    dealer->waiting_run_count * sizeof(struct bucket_run));
    if (dealer->copies)
        stream_download(stream, dealer->waiting_words, dealer->words.current,
                        arcs * sizeof(uint32_t));
}

static void deal_source(struct dealer *dealer, bool copies)
{
    const struct dealing *dealing = dealer->dealing;
    dealer->copies = copies;
    dealer->arcs_seen = 0;
    source_read(dealer->stream, dealing->source, dealing->capacity / arcs_per_edge(dealing->source),
                take_chunk, dealer);
    deal_waiting(dealer);
}

static struct buckets choose_buckets(const struct dealing &dealing)
{
    uint64_t span = dealing.keys.high - dealing.keys.low;
    uint64_t wanted =
        larger(BUCKETS_PER_CHUNK * divide_up(arc_bound(dealing.source), dealing.capacity),
               dealing.capacity / ARCS_PER_RUN);
    int widest = smaller(vertex_bits(dealing.source.vertices) + bits_for(dealing.capacity) - 1, 32);
    int shift = smaller(larger(bits_for(span - 1) - bits_for(wanted), 0), widest);
    return {dealing.keys, shift, (uint32_t)divide_up(span, UINT64_C(1) << shift)};
}

uint64_t buckets_fill_bytes(const struct edge_source &source, uint64_t capacity)
{
    return capacity * (4 * sizeof(uint32_t) + sizeof(struct bucket_run)) +
           source_bytes(source, capacity / arcs_per_edge(source)) +
           primitive_scratch_bytes(capacity) + ARRAYS_SLACK_BYTES;
}

struct buckets buckets_fill(struct gpu_stream *stream, const struct dealing &dealing)
{
    struct dealer dealer = {stream, &dealing, choose_buckets(dealing)};
    struct buckets &buckets = dealer.buckets;
    uint64_t capacity = dealing.capacity,
             most_runs = smaller<uint64_t>(capacity, buckets.count + 1);
    struct budget *host = dealing.host_memory;
    buckets.starts = host_array<uint64_t>(stream, host, (uint64_t)buckets.count + 2);
    dealer.waiting_words = (uint32_t *)pinned_alloc(stream, host, capacity * sizeof(uint32_t));
    dealer.waiting_runs =
        (struct bucket_run *)pinned_alloc(stream, host, most_runs * sizeof(struct bucket_run));
    struct arrays scratch = {};
    dealer.bucket_of = double_array_add<uint32_t>(stream, &scratch, capacity);
    dealer.words = double_array_add<uint32_t>(stream, &scratch, capacity);
    dealer.runs = arrays_add<struct bucket_run>(stream, &scratch, most_runs);
    dealer.run_count = arrays_add<uint64_t>(stream, &scratch, 1);

    if (!stream->failed) {
        /* Each cursor comes to rest where the next bucket starts. */
        dealer.cursors = buckets.starts + 1;
        deal_source(&dealer, false);
        buckets.loops = dealer.cursors[buckets.count] / arcs_per_edge(dealing.source);
        uint64_t next = buckets.starts[0] = dealing.first_word;
        for (uint32_t bucket = 0; bucket < buckets.count; bucket++) {
            uint64_t arcs = dealer.cursors[bucket];
            dealer.cursors[bucket] = next;
            next += arcs;
        }
        deal_source(&dealer, true);
    }
    arrays_free(stream, &scratch);
    stream_end(stream);
    pinned_free(dealer.waiting_words);
    pinned_free(dealer.waiting_runs);
    return buckets;
}
