/* PageRank on an out-of-core graph. What it keeps for each vertex is on the card, and the rest of
 * the working memory is for the arcs. */
#include "gpu/copies.cuh"
#include "gpu/exchange.cuh"
#include "gpu/fingerprint.cuh"
#include "gpu/job.cuh"
#include "gpu/memory/index.cuh"
#include "gpu/pagerank/out_of_core/sweep.cuh"
#include "gpu/pagerank/table.cuh"
#include "gpu/threads.cuh"

struct out_of_core_pagerank {
    struct pagerank_run base;
    const uint32_t *vertex_at_place; /* On the host, or NULL. */
    struct partition partition;      /* An engine on its own is the first of one. */
    uint64_t *partition_starts;      /* [ranks + 1]: each rank's first row. */

    struct sweep sweep;
    struct feed feed;
    struct arrays scores;
    struct arrays iterating; /* Freed when the run finishes, to make room for sorting the table. */
};

/* Of piece_sums, for a block as large as any that `room` allows. */
static uint64_t piece_bound(const struct tuning *tuning, const struct graph_image *image,
                            uint64_t room)
{
    uint64_t arcs = feed_slot_bytes(tuning, image, true, room) / sizeof(uint32_t);
    return smaller(arcs, image->arcs) / tuning->stream_piece_arcs + 1;
}

/* What the iterations take beside the feed. */
static uint64_t sweep_bytes(const struct tuning *tuning, const struct out_of_core_graph *graph,
                            const struct pagerank_query *query)
{
    uint64_t dense = !!query->personalization.count + !!query->dangling.count;
    return graph->base.vertices * (3 * score_bytes(query->double_precision) + sizeof(uint32_t) +
                                   dense * sizeof(double)) +
           piece_bound(tuning, graph->image, graph->working_bytes) * sizeof(double) +
           (1 + SWEEP_PARTS) * sizeof(struct sweep_totals) + ARRAYS_SLACK_BYTES;
}

static uint64_t feed_room(const struct tuning *tuning, const struct out_of_core_graph *graph,
                          const struct pagerank_query *query)
{
    return graph->working_bytes - smaller(sweep_bytes(tuning, graph, query), graph->working_bytes);
}

static uint64_t bytes(struct engine *engine, const struct job_args *args)
{
    const struct pagerank_query *query = (const struct pagerank_query *)args->query;
    const struct graph *base = args->graph;
    const struct tuning *tuning = &((struct gpu_engine *)engine)->tuning;
    const struct out_of_core_graph *graph = (const struct out_of_core_graph *)base;
    uint64_t vertices = base->vertices;
    uint64_t listed =
        larger(larger(query->personalization.count, query->dangling.count), query->start.count);
    uint64_t starting = listed * (sizeof(uint32_t) + sizeof(double)) +
                        (query->start.count ? vertices * sizeof(double) : 0);
    uint64_t feeding =
        feed_bytes(tuning, graph->image, is_weighted(query), feed_room(tuning, graph, query));
    uint64_t sorting = vertices * (score_bytes(query->double_precision) +
                                   (query->places.vertex_at ? sizeof(uint32_t) : 0)) +
                       select_rows_bytes(tuning, vertices, query->double_precision) +
                       ARRAYS_SLACK_BYTES;
    return larger(sweep_bytes(tuning, graph, query) + larger(starting, feeding),
                  larger(out_of_core_pull_bytes(tuning, graph), sorting));
}

/* Each rank gets as many bytes to bring to its card. */
static void divide_rows(struct out_of_core_pagerank *run, struct out_of_core_pull pull)
{
    const struct graph_image *image = pull.in_arcs;
    struct block_limit limit = feed_costs(pull.probabilities);
    uint64_t each = divide_up(image->vertices * limit.per_row + image->arcs * limit.per_arc,
                              run->partition.ranks);
    for (uint32_t rank = 1; rank <= run->partition.ranks; rank++) {
        limit.total = rank * each;
        run->partition_starts[rank] = row_within(image, 0, 0, image->vertices, limit);
    }
}

/* Budgets may differ among ranks: a row's score comes from one of them, whatever its blocks. */
static uint64_t fingerprint_of(const struct tuning *tuning, const struct out_of_core_pagerank *run,
                               const struct graph_image *in_arcs)
{
    uint64_t print =
        fingerprint_add_all(fingerprint_start("gpu out-of-core pagerank"),
                            {in_arcs->arcs, run->sweep.is_double, tuning->exchange_bytes});
    for (uint32_t rank = 1; rank <= run->partition.ranks; rank++)
        print = fingerprint_add(print, run->partition_starts[rank]);
    return print;
}

static void open_sweep(struct gpu_stream *stream, const struct out_of_core_graph *graph,
                       const struct pagerank_query *query, const uint32_t *host_degrees,
                       struct out_of_core_pagerank *run)
{
    struct arrays *arrays = &run->iterating;
    struct sweep *sweep = &run->sweep;
    uint32_t vertices = graph->base.vertices;
    *sweep = {vertices, (uint32_t)stream->tuning->stream_piece_arcs, query->double_precision,
              query->damping};
    uint64_t bytes = vertices * score_bytes(sweep->is_double);
    sweep->scores = arrays_add_bytes(stream, &run->scores, bytes);
    sweep->new_scores = arrays_add_bytes(stream, arrays, bytes);
    sweep->contributions = arrays_add_bytes(stream, arrays, bytes);
    uint32_t *out_degrees = arrays_add<uint32_t>(stream, arrays, vertices);
    sweep->out_degrees = out_degrees;
    sweep->piece_sums = arrays_add<double>(
        stream, arrays, piece_bound(stream->tuning, graph->image, graph->working_bytes));
    sweep->carried = arrays_add<double>(stream, arrays, 1);
    sweep->totals = arrays_add<struct sweep_totals>(stream, arrays, 1 + SWEEP_PARTS);
    stream_wait(stream);
    staged_upload(stream, out_degrees, host_degrees, vertices * sizeof *out_degrees);

    sweep->personalization =
        dense_probabilities(stream, arrays, vertices, NULL, query->personalization);
    sweep->dangling = query->dangling.count
                          ? dense_probabilities(stream, arrays, vertices, NULL, query->dangling)
                          : sweep->personalization;
    double *start = dense_probabilities(stream, arrays, vertices, NULL, query->start);
    sweep_start(stream, *sweep, start);
    arrays_remove(stream, arrays, start);
    sweep_finish(stream, *sweep);
}

static void begin(struct gpu_stream *stream, struct out_of_core_pagerank *run,
                  const struct job_args *args)
{
    const struct pagerank_query *query = (const struct pagerank_query *)args->query;
    struct out_of_core_graph *graph = (struct out_of_core_graph *)args->graph;
    run->base = pagerank_begin(args->graph, query);
    if (run->base.base.finished)
        return;
    run->vertex_at_place = query->places.vertex_at;
    run->partition = {query->partition.rank, larger(query->partition.ranks, 1U)};
    struct out_of_core_pull pull = out_of_core_pull_get(stream, graph, query);
    run->partition_starts =
        host_array<uint64_t>(stream, graph->host_memory, run->partition.ranks + UINT64_C(1));
    if (!run->partition_starts)
        return;
    divide_rows(run, pull);
    open_sweep(stream, graph, query, pull.out_degrees, run);
    const uint64_t *own = run->partition_starts + run->partition.rank;
    run->feed = feed_open(stream, pull, (uint32_t)own[0], (uint32_t)own[1],
                          feed_room(stream->tuning, graph, query), &run->iterating);
    run->base.base.fingerprint = fingerprint_of(stream->tuning, run, pull.in_arcs);
}

static void end_iteration(struct gpu_stream *stream, struct out_of_core_pagerank *run)
{
    if (run->base.is_distributed)
        exchange_gather(stream, run->partition, run->sweep.new_scores,
                        score_bytes(run->sweep.is_double), run->partition_starts);
    double residual = sweep_finish(stream, run->sweep);
    if (stream->failed)
        return;
    pagerank_record(&run->base, run->base.iterations + 1, residual);
    if (run->base.base.finished)
        arrays_free(stream, &run->iterating);
}

/* Sweeps one block. */
static bool advance(void *context, struct pagerank_run *base)
{
    struct gpu_stream *stream = (struct gpu_stream *)context;
    struct out_of_core_pagerank *run = (struct out_of_core_pagerank *)base;
    stream_give_way(stream);
    sweep_block(stream, run->sweep, run->feed.block);
    if (feed_advance(stream, &run->feed))
        end_iteration(stream, run);
    return !stream->failed;
}

static void step(struct gpu_stream *stream, struct pagerank_run *run, struct chunk *)
{
    pagerank_slice(run, (double)stream->tuning->slice_us / 1000, advance, stream);
}

static void fill_rows(struct gpu_stream *stream, struct out_of_core_pagerank *run,
                      struct chunk *rows)
{
    const struct sweep &sweep = run->sweep;
    struct arrays scratch = {};
    const uint32_t *vertex_at_place =
        run->vertex_at_place ? index_copy(stream, &scratch, run->vertex_at_place, sweep.vertices)
                             : NULL;
    select_rows(stream, sweep.vertices, NULL, vertex_at_place, sweep.scores, sweep.is_double, rows);
    arrays_free(stream, &scratch);
}

static void release(struct gpu_stream *stream, struct out_of_core_pagerank *run)
{
    arrays_free(stream, &run->scores);
    arrays_free(stream, &run->iterating);
    counted_free(run->partition_starts);
}

extern "C" const struct job_impl gpu_pagerank_out_of_core = {
    bytes,
    NULL,
    gpu_open<out_of_core_pagerank, begin, release>,
    gpu_entry<step>::call,
    gpu_entry<fill_rows>::call,
    gpu_close<out_of_core_pagerank, release>,
};
