#include "gpu/match/tally.cuh"

#include "gpu/exchange.cuh"
#include "gpu/match/decompose/values.cuh"
#include "gpu/sort/primitives.cuh"

uint64_t tally_bytes(const struct graph *graph, const struct match_query *query)
{
    uint64_t vertices = graph->vertices;
    uint64_t sorting =
        2 * vertices * (sizeof(uint64_t) + sizeof(uint32_t)) + primitive_scratch_bytes(vertices);
    return !query->tally.columns ? 0
                                 : query->tally.columns * vertices * sizeof(uint64_t) + sorting +
                                       places_bytes(graph) + ARRAYS_SLACK_BYTES;
}

void tally_begin(struct gpu_stream *stream, struct vertex_tally *tally, struct graph *graph,
                 const struct match_query *query)
{
    tally->query = query;
    tally->ids = places_get(stream, graph, query->tally.places);
    tally->vertices = graph->vertices;
    tally->cells = arrays_add_zeroed<uint64_t>(stream, &tally->arrays,
                                               (uint64_t)query->tally.columns * graph->vertices);
    tally->summary = arrays_add_zeroed<struct tally_summary>(stream, &tally->arrays, 1);
}

static __global__ void divide_values(const uint128_t *values, uint32_t vertices, uint64_t divisor,
                                     const uint32_t *vertex_at, uint64_t *column)
{
    uint64_t number = thread_index();
    if (number < vertices)
        column[vertex_at[number]] = tally_cell(values[number], divisor);
}

void tally_set_column(struct gpu_stream *stream, const struct vertex_tally *tally, uint32_t column,
                      const uint128_t *values, uint64_t divisor, const uint32_t *vertex_at)
{
    launch_each(stream, divide_values, tally->vertices, values, tally->vertices, divisor, vertex_at,
                tally->cells + (uint64_t)column * tally->vertices);
}

/* Neighbouring rows mostly begin alike, so a warp adds each of its vertices once. */
static __global__ void add_rows(const __grid_constant__ struct tally_query query, int width,
                                const uint32_t *columns, uint64_t count, uint32_t vertices,
                                uint64_t *cells)
{
    uint64_t row = thread_index();
    for (int i = 0; i < width; i++) {
        uint32_t vertex = row < count ? columns[i * count + row] : NOT_FOUND;
        uint32_t alike = __match_any_sync(WHOLE_WARP, vertex);
        if (vertex != NOT_FOUND && (int)warp_lane() == __ffs((int)alike) - 1)
            atomic_add(&cells[(uint64_t)query.column_of[i] * vertices + vertex], __popc(alike));
    }
}

void tally_add_rows(struct gpu_stream *stream, const struct vertex_tally *tally,
                    const uint32_t *columns, uint64_t count)
{
    launch_each(stream, add_rows, count, tally->query->tally, tally->query->plan->vertices, columns,
                count, tally->vertices, tally->cells);
}

void tally_merge(struct gpu_stream *stream, const struct vertex_tally *tally)
{
    exchange_add_up(stream, tally->cells, (uint64_t)tally->query->tally.columns * tally->vertices);
}

static __global__ void summarise(const uint64_t *cells, uint32_t vertices, uint32_t columns,
                                 enum tally_rows rows, struct tally_summary *summary)
{
    uint64_t vertex = thread_index();
    uint128_t greatest = 0;
    if (vertex < vertices)
        greatest = tally_greatest(cells + vertex, vertices, columns, rows);
    if (greatest > MOST_IN_TALLY)
        atomic_add(&summary->has_overflowed, 1);
    warp_add_wide(&summary->memberships, greatest);
    warp_add(&summary->rows, greatest != 0);
    uint64_t most = warp_max((uint64_t)greatest);
    if (warp_lane() == 0 && most)
        atomicMax((unsigned long long *)&summary->most, (unsigned long long)most);
}

void tally_settle(struct gpu_stream *stream, struct vertex_tally *tally, struct match_run *run)
{
    const struct tally_query *query = &tally->query->tally;
    launch_each(stream, summarise, tally->vertices, tally->cells, tally->vertices, query->columns,
                query->rows, tally->summary);
    struct tally_summary summary = stream_read(stream, tally->summary);
    tally->most = summary.most;
    tally_settled(tally->query, run, summary.rows, summary.memberships);
    if (summary.has_overflowed && !tally_overflows(stream->err))
        stream_fail(stream);
}

/* The sort rises, so a key is a shortfall from the most. It is stable, so ties keep their places.
 */
static __global__ void make_keys(const uint64_t *cells, uint32_t vertices, uint32_t columns,
                                 struct id_places ids, uint64_t most, uint64_t *keys,
                                 uint32_t *order)
{
    if (thread_index() >= vertices)
        return;
    uint32_t place = (uint32_t)thread_index(), vertex = map_vertex(ids.vertex_at, place);
    order[place] = vertex;
    if (keys)
        keys[place] =
            most - (uint64_t)tally_greatest(cells + vertex, vertices, columns, ROWS_OF_MATCHES);
}

static __global__ void restore_counts(uint64_t most, uint64_t count, uint64_t *keys)
{
    if (thread_index() < count)
        keys[thread_index()] = most - keys[thread_index()];
}

static __global__ void gather_column(const uint64_t *column, const uint32_t *order, uint64_t count,
                                     uint64_t *gathered)
{
    if (thread_index() < count)
        gathered[thread_index()] = column[order[thread_index()]];
}

void tally_fill_rows(struct gpu_stream *stream, const struct vertex_tally *tally,
                     struct chunk *rows)
{
    const struct tally_query *query = &tally->query->tally;
    bool sorts = query->rows == ROWS_OF_MATCHES;
    struct arrays scratch = {};
    double_array<uint64_t> keys = double_array_add<uint64_t>(stream, &scratch, tally->vertices);
    double_array<uint32_t> order = double_array_add<uint32_t>(stream, &scratch, tally->vertices);
    launch_each(stream, make_keys, tally->vertices, tally->cells, tally->vertices, query->columns,
                tally->ids, tally->most, sorts ? keys.current : NULL, order.current);
    if (sorts)
        sort_pairs(stream, &keys, &order, tally->vertices, bits_for(tally->most));
    if (sorts && !stream->failed) {
        launch_each(stream, restore_counts, rows->count, tally->most, rows->count,
                    keys.current + rows->first);
        download_column(stream, rows, TALLY_SUBGRAPHS_COLUMN, keys.current + rows->first);
    }
    if (!stream->failed)
        download_column(stream, rows, TALLY_VERTEX_COLUMN, order.current + rows->first);
    /* Where the rows are in the vertices' own order, all columns go as they lie, and together. */
    struct copy_range ranges[MAX_COLUMNS];
    size_t range_count = 0;
    for (uint32_t column = 0; column < MAX_COLUMNS && !stream->failed; column++) {
        int source = tally_source(tally->query, column);
        if (source == NOT_TALLIED)
            continue;
        if (!sorts && !tally->ids.vertex_at) {
            ranges[range_count++] = {rows->columns[column].values,
                                     tally->cells + (uint64_t)source * tally->vertices +
                                         rows->first,
                                     rows->count * sizeof(uint64_t)};
            continue;
        }
        launch_each(stream, gather_column, rows->count,
                    tally->cells + (uint64_t)source * tally->vertices, order.current + rows->first,
                    rows->count, keys.spare);
        download_column(stream, rows, (int)column, keys.spare);
    }
    if (range_count)
        stream_download_ranges(stream, ranges, range_count);
    arrays_free(stream, &scratch);
}
