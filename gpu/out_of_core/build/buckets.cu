/* The card sorts each chunk by bucket, so the host has only to count or copy whole runs. It does
 * that for one chunk while the card works on the next. */
#include "gpu/out_of_core/build/buckets.cuh"

#include "gpu/copies.cuh"
#include "gpu/graph/generate.cuh"
#include "gpu/graph/keys.cuh"
#include "gpu/threads.cuh"

#include <string.h>

enum {
    /* The more buckets, the fewer outgrow the card and must be scattered again... */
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

struct scatterer {
    struct gpu_stream *stream;
    const struct scatter_plan *plan;
    struct buckets buckets;
    /* A count or a next place for each bucket, and then for the loops. */
    uint64_t *cursors;
    bool copies; /* False while it counts. */
    uint64_t arcs_seen;

    /* On the card. */
    double_array<uint32_t> bucket_of, words;
    struct bucket_run *runs;
    uint64_t *run_count;

    /* Pinned: the chunk that the host has yet to count or copy. */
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
static void scatter_waiting(struct scatterer *scatterer)
{
    uint64_t runs = scatterer->waiting_run_count,
             work = scatterer->copies ? scatterer->waiting_arcs : runs;
    on_threads(scatterer->stream, runs, runs / STEPS_PER_CHUNK + 1, work, [&](uint64_t i) {
        struct bucket_run run = scatterer->waiting_runs[i];
        uint64_t *cursor = &scatterer->cursors[run.bucket];
        if (scatterer->copies && run.bucket < scatterer->buckets.count)
            memcpy(scatterer->plan->words + *cursor, scatterer->waiting_words + run.first,
                   run.count * sizeof(uint32_t));
        *cursor += run.count;
    });
    scatterer->waiting_run_count = 0;
}

static void take_chunk(void *context, const struct edge *edges, uint64_t count)
{
    struct scatterer *scatterer = (struct scatterer *)context;
    struct gpu_stream *stream = scatterer->stream;
    const struct edge_source &source = scatterer->plan->source;
    uint64_t arcs = count * arcs_per_edge(source), bound = arc_bound(source);
    if (scatterer->plan->reports)
        control_report(stream->base.control, "building",
                       scatterer->copies * bound + scatterer->arcs_seen, BUILD_PASSES * bound);
    if ((scatterer->arcs_seen += arcs) > bound && !stream->failed)
        rgg_fail(stream); /* The other sources' bounds are exact. */

    launch_each(stream, split_keys, count, edges, count, source.directed,
                vertex_bits(source.vertices), scatterer->buckets, scatterer->bucket_of.current,
                scatterer->words.current);
    int bucket_bits = bits_for(scatterer->buckets.count);
    if (scatterer->copies)
        sort_pairs(stream, &scatterer->bucket_of, &scatterer->words, arcs, bucket_bits);
    else
        sort_keys(stream, &scatterer->bucket_of, arcs, bucket_bits);
    stream_zero(stream, scatterer->run_count, sizeof *scatterer->run_count);
    launch_each(stream, find_runs, arcs, scatterer->bucket_of.current, (uint32_t)arcs,
                scatterer->runs, scatterer->run_count);

    scatter_waiting(scatterer);
    scatterer->waiting_arcs = arcs;
    scatterer->waiting_run_count = stream_read(stream, scatterer->run_count);
    pinned_download(stream, scatterer->waiting_runs, scatterer->runs,
                    scatterer->waiting_run_count * sizeof(struct bucket_run));
    if (scatterer->copies)
        pinned_download(stream, scatterer->waiting_words, scatterer->words.current,
                        arcs * sizeof(uint32_t));
}

static void scatter_source(struct scatterer *scatterer, bool copies)
{
    const struct scatter_plan *plan = scatterer->plan;
    scatterer->copies = copies;
    scatterer->arcs_seen = 0;
    source_read(scatterer->stream, plan->source, plan->capacity / arcs_per_edge(plan->source),
                take_chunk, scatterer);
    scatter_waiting(scatterer);
}

static struct buckets choose_buckets(const struct scatter_plan &plan)
{
    uint64_t span = plan.keys.high - plan.keys.low;
    uint64_t wanted = larger(BUCKETS_PER_CHUNK * divide_up(arc_bound(plan.source), plan.capacity),
                             plan.capacity / ARCS_PER_RUN);
    int widest = smaller(vertex_bits(plan.source.vertices) + bits_for(plan.capacity) - 1, 32);
    int shift = smaller(larger(bits_for(span - 1) - bits_for(wanted), 0), widest);
    return {plan.keys, shift, (uint32_t)divide_up(span, UINT64_C(1) << shift)};
}

uint64_t buckets_fill_bytes(const struct edge_source &source, uint64_t capacity)
{
    return capacity * (4 * sizeof(uint32_t) + sizeof(struct bucket_run)) +
           source_bytes(source, capacity / arcs_per_edge(source)) +
           primitive_scratch_bytes(capacity) + ARRAYS_SLACK_BYTES;
}

struct buckets buckets_fill(struct gpu_stream *stream, const struct scatter_plan &plan)
{
    struct scatterer scatterer = {stream, &plan, choose_buckets(plan)};
    struct buckets &buckets = scatterer.buckets;
    uint64_t capacity = plan.capacity, most_runs = smaller<uint64_t>(capacity, buckets.count + 1);
    struct budget *host = plan.host_memory;
    buckets.starts = host_array<uint64_t>(stream, host, (uint64_t)buckets.count + 2);
    scatterer.waiting_words = (uint32_t *)pinned_alloc(stream, host, capacity * sizeof(uint32_t));
    scatterer.waiting_runs =
        (struct bucket_run *)pinned_alloc(stream, host, most_runs * sizeof(struct bucket_run));
    struct arrays scratch = {};
    scatterer.bucket_of = double_array_add<uint32_t>(stream, &scratch, capacity);
    scatterer.words = double_array_add<uint32_t>(stream, &scratch, capacity);
    scatterer.runs = arrays_add<struct bucket_run>(stream, &scratch, most_runs);
    scatterer.run_count = arrays_add<uint64_t>(stream, &scratch, 1);

    if (!stream->failed) {
        /* Each cursor comes to rest where the next bucket starts. */
        scatterer.cursors = buckets.starts + 1;
        scatter_source(&scatterer, false);
        buckets.loops = scatterer.cursors[buckets.count] / arcs_per_edge(plan.source);
        uint64_t next = buckets.starts[0] = plan.first_word;
        for (uint32_t bucket = 0; bucket < buckets.count; bucket++) {
            uint64_t arcs = scatterer.cursors[bucket];
            scatterer.cursors[bucket] = next;
            next += arcs;
        }
        scatter_source(&scatterer, true);
    }
    arrays_free(stream, &scratch);
    stream_end(stream);
    pinned_free(scatterer.waiting_words);
    pinned_free(scatterer.waiting_runs);
    return buckets;
}
