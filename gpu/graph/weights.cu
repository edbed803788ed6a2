/* A stable sort brings the rows of each edge together, and one thread adds up their weights in the
 * order of the input. So every sum rounds as it does on the host. An edge with very many rows takes
 * several launches, between which the job can be stopped. */
#include "gpu/graph/weights.cuh"

#include "gpu/copies.cuh"
#include "gpu/graph/keys.cuh"
#include "gpu/graph/upload.cuh"
#include "gpu/threads.cuh"

/* Marks the key of a turned row. It lies above the bits that are sorted. */
static const uint64_t TURNED = UINT64_C(1) << 63;
/* The total weight is added up in so many parts, on any card. */
static const uint64_t TOTAL_PARTS = 1 << 13;

/* The sum of one edge's rows, under way. */
struct edge_sum {
    uint64_t edge, key, next_row;
    struct ways ways;
};

struct counters {
    uint64_t long_sums, unfinished;
    uint32_t has_one_way;
};

struct merger {
    const uint64_t *keys; /* [rows] */
    const double *weights;
    uint64_t rows, rows_per_launch;
    int bits;

    uint64_t *edge_keys; /* [edges]: at first the edge's first row. */
    double *totals;
    double *straight; /* NULL unless the edges may be listed both ways. */
    struct edge_sum *long_sums;
    struct counters *counters;

    __device__ bool has_more(const struct edge_sum &sum) const
    {
        return sum.next_row < rows && (keys[sum.next_row] & ~TURNED) == sum.key;
    }

    /* True if that finishes the edge. */
    __device__ bool advance(struct edge_sum *sum) const
    {
        for (uint64_t left = rows_per_launch; left && has_more(*sum); left--, sum->next_row++)
            ways_add(&sum->ways, keys[sum->next_row] & TURNED, weights[sum->next_row]);
        if (has_more(*sum)) {
            atomic_add(&counters->unfinished, 1);
            return false;
        }
        totals[sum->edge] = sum->ways.total;
        if (straight) {
            straight[sum->edge] = sum->ways.straight;
            if (!counters->has_one_way && !ways_agree(sum->ways))
                atomicOr(&counters->has_one_way, 1U);
        }
        return true;
    }
};

/* Where each run of rows starts in the input, and where among the blocks. */
struct run_table {
    const uint64_t *starts; /* [count + 1] */
    const uint64_t *places; /* [count] */
    uint32_t count;
};

/* Also puts the rows in the order of the input. */
static __global__ void key_rows(struct raw_edges raw, const uint64_t *weights,
                                struct run_table runs, int bits, uint64_t *keys, uint64_t *values)
{
    uint64_t i = thread_index();
    if (i >= raw.count)
        return;
    uint32_t run = row_of(runs.starts, runs.count, i);
    uint64_t place = runs.places[run] + (i - runs.starts[run]);
    struct edge edge = raw.edges[place];
    values[i] = weights[place];
    keys[i] = !raw.directed && edge.source > edge.target
                  ? arc_key(edge.target, edge.source, bits) | TURNED
                  : arc_key(edge.source, edge.target, bits);
}

/* A loop is no edge. */
static __global__ void flag_first_rows(const uint64_t *keys, uint64_t rows, int bits,
                                       uint8_t *flags)
{
    uint64_t i = thread_index();
    if (i >= rows)
        return;
    uint64_t key = keys[i] & ~TURNED;
    flags[i] =
        key_row(key, bits) != key_column(key, bits) && (i == 0 || (keys[i - 1] & ~TURNED) != key);
}

static __global__ void start_sums(struct merger merger, uint64_t edges, bool keeps_first)
{
    uint64_t edge = thread_index();
    if (edge >= edges)
        return;
    uint64_t row = merger.edge_keys[edge], key = merger.keys[row] & ~TURNED;
    merger.edge_keys[edge] = edge_key({key_row(key, merger.bits), key_column(key, merger.bits)});
    struct edge_sum sum = {edge, key, row, {}};
    if (keeps_first)
        merger.totals[edge] = fabs(merger.weights[row]); /* Of -0. */
    else if (!merger.advance(&sum))
        merger.long_sums[atomic_add(&merger.counters->long_sums, 1)] = sum;
}

static __global__ void resume_sums(struct merger merger, uint64_t count)
{
    uint64_t i = thread_index();
    if (i >= count)
        return;
    struct edge_sum sum = merger.long_sums[i];
    merger.advance(&sum);
    merger.long_sums[i] = sum;
}

static __global__ void add_up_parts(const double *weights, uint64_t count, uint64_t parts,
                                    double *totals)
{
    uint64_t part = thread_index();
    if (part >= parts)
        return;
    double total = 0;
    for (uint64_t i = part; i < count; i += parts)
        total += weights[i];
    totals[part] = total;
}

/* Returns whether some edge's two ways disagree. */
static bool add_up_edges(struct gpu_stream *stream, struct merger merger, uint64_t edges,
                         bool keeps_first)
{
    launch_each(stream, start_sums, edges, merger, edges, keeps_first);
    struct counters counters;
    while ((counters = stream_read(stream, merger.counters)).unfinished) {
        stream_zero(stream, &merger.counters->unfinished, sizeof counters.unfinished);
        launch_each(stream, resume_sums, counters.long_sums, merger, counters.long_sums);
    }
    return counters.has_one_way;
}

/* `spare` has room for `count` values. */
static long double total_of(struct gpu_stream *stream, const double *weights, uint64_t count,
                            double *spare)
{
    double totals[TOTAL_PARTS];
    uint64_t parts = smaller(count, TOTAL_PARTS);
    launch_each(stream, add_up_parts, parts, weights, count, parts, spare);
    stream_download(stream, totals, spare, parts * sizeof *totals);
    long double total = 0;
    for (uint64_t part = 0; part < parts && !stream->failed; part++)
        total += totals[part];
    return total;
}

static uint64_t run_table_length(const struct row_work *work)
{
    return 2 * work->run_count + 1;
}

static struct run_table upload_runs(struct gpu_stream *stream, struct arrays *scratch,
                                    const struct edge_list *list, const struct row_work *work)
{
    uint64_t count = work->run_count, length = run_table_length(work);
    uint64_t *device = arrays_add<uint64_t>(stream, scratch, length);
    uint64_t *starts = host_array<uint64_t>(stream, work->budget, length + list->block_count);
    if (!starts)
        return {};
    uint64_t *places = starts + count + 1, *block_starts = starts + length;
    for (size_t i = 1; i < list->block_count; i++)
        block_starts[i] = block_starts[i - 1] + list->blocks[i - 1].count;
    for (size_t i = 0; i < count; i++) {
        starts[i + 1] = starts[i] + work->runs[i].count;
        places[i] = block_starts[work->runs[i].block] + work->runs[i].first;
    }
    stream_upload(stream, device, starts, length * sizeof *starts);
    counted_free(starts);
    return {device, device + count + 1, (uint32_t)count};
}

uint64_t merging_bytes(const struct tuning *tuning, uint64_t rows, const struct row_work *work)
{
    return rows * (2 * sizeof(uint64_t) + 3 * sizeof(double)) +
           rows / tuning->summed_rows * sizeof(struct edge_sum) +
           run_table_length(work) * sizeof(uint64_t) + primitive_scratch_bytes(rows);
}

void merge_row_weights(struct gpu_stream *stream, struct raw_edges raw,
                       const struct edge_list *list, struct row_work *work)
{
    control_report(stream->base.control, "sorting weights", 0, 0);
    int bits = vertex_bits(raw.vertices);
    uint64_t rows = raw.count, rows_per_launch = stream->tuning->summed_rows;
    struct arrays scratch = {};
    double_array<uint64_t> keys = double_array_add<uint64_t>(stream, &scratch, rows);
    double_array<uint64_t> values = double_array_add<uint64_t>(stream, &scratch, rows);
    upload_weights(stream, (double *)values.spare, list);
    launch_each(stream, key_rows, rows, raw, values.spare,
                upload_runs(stream, &scratch, list, work), bits, keys.current, values.current);
    sort_pairs(stream, &keys, &values, rows, 2 * bits);
    launch_each(stream, flag_first_rows, rows, keys.current, rows, bits, (uint8_t *)values.spare);
    uint64_t edges = flagged_indices(stream, (uint8_t *)values.spare, rows, keys.spare);

    struct merger merger = {keys.current,
                            (double *)values.current,
                            rows,
                            rows_per_launch,
                            bits,
                            keys.spare,
                            (double *)values.spare,
                            work->may_be_both_ways ? arrays_add<double>(stream, &scratch, edges)
                                                   : NULL,
                            arrays_add<struct edge_sum>(stream, &scratch, rows / rows_per_launch),
                            arrays_add_zeroed<struct counters>(stream, &scratch, 1)};
    bool has_one_way = add_up_edges(stream, merger, edges, work->keeps_first);
    work->is_both_ways = work->may_be_both_ways && !has_one_way;
    const double *merged = work->is_both_ways ? merger.straight : merger.totals;
    work->total_weight = total_of(stream, merged, edges, (double *)keys.current);

    if (!stream->failed && !(work->by_edge = overlay_new(edges, work->budget, stream->err)))
        stream_fail(stream);
    if (work->by_edge) {
        stream_download(stream, work->by_edge->keys, merger.edge_keys, edges * sizeof(uint64_t));
        stream_download(stream, work->by_edge->values, merged, edges * sizeof *merged);
    }
    arrays_free(stream, &scratch);
}
