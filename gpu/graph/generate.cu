#include "gpu/graph/generate.cuh"

#include "gpu/graph/graph.cuh"
#include "gpu/graph/keys.cuh"
#include "gpu/sort/primitives.cuh"

/* Edges drawn by one launch, which then lasts a few milliseconds. */
static const uint64_t DRAWS_PER_LAUNCH = 1 << 24;

static __global__ void draw_kron(int scale, uint64_t first, uint64_t end, struct edge *edges)
{
    uint64_t i = first + thread_index();
    if (i < end)
        edges[i - first] = kron_edge(i, scale);
}

void kron_draw(struct gpu_stream *stream, int scale, uint64_t first, uint64_t end,
               struct edge *edges)
{
    launch_each(stream, draw_kron, end - first, scale, first, end, edges);
}

static uint64_t generate_kron(struct gpu_stream *stream, const struct generator *generator,
                              struct edge *edges)
{
    uint64_t count = generator_edge_bound(generator);
    for (uint64_t first = 0; first < count && stream_wait(stream); first += DRAWS_PER_LAUNCH) {
        uint64_t end = smaller(first + DRAWS_PER_LAUNCH, count);
        control_report(stream->base.control, "generating", first, count);
        kron_draw(stream, generator->scale, first, end, edges + first);
    }
    return count;
}

/* Counts the points in `cells` cells from `first_cell` on, and stores as many as fit. */
static __global__ void place_points(struct rgg_grid grid, int bits, uint32_t first_cell,
                                    uint32_t cells, uint64_t capacity, uint64_t *points,
                                    uint64_t *count)
{
    uint32_t vertex = (uint32_t)thread_index();
    uint32_t cell = rgg_cell(grid, rgg_point_of(vertex)) - first_cell;
    bool keep = vertex < 1U << bits && cell < cells;
    uint64_t place = block_append(count, keep);
    if (keep && place < capacity)
        points[place] = arc_key(cell, vertex, bits);
}

/* The mean, and more than twenty standard deviations. */
static uint64_t point_bound(const struct generator *generator, uint32_t rows)
{
    uint64_t vertices = UINT64_C(1) << generator->scale;
    uint64_t mean = vertices * rows / rgg_grid_of(generator).side;
    return smaller(mean + mean / 8 + 1024, vertices);
}

uint64_t rgg_band_bytes(const struct generator *generator, uint32_t rows)
{
    uint32_t side = rgg_grid_of(generator).side;
    rows = smaller(rows + 2, side);
    uint64_t points = point_bound(generator, rows);
    return (2 * points + (uint64_t)rows * side + 1) * sizeof(uint64_t) +
           primitive_scratch_bytes(points) + ARRAYS_SLACK_BYTES;
}

void rgg_fail(struct gpu_stream *stream)
{
    error_set(stream->err, ERR_TOO_LARGE, "this scale and density draw more edges than expected");
    stream_fail(stream);
}

struct rgg_band rgg_band_sort(struct gpu_stream *stream, const struct generator *generator,
                              uint32_t first_row, uint32_t end_row, struct arrays *scratch)
{
    struct rgg_grid grid = rgg_grid_of(generator);
    int bits = generator->scale;
    uint32_t top = first_row - (first_row > 0), rows = smaller(end_row + 1, grid.side) - top;
    uint32_t cells = rows * grid.side; /* At most pi * 2^30. */
    uint64_t capacity = point_bound(generator, rows);
    double_array<uint64_t> points = double_array_add<uint64_t>(stream, scratch, capacity);
    uint64_t *offsets = arrays_add<uint64_t>(stream, scratch, (uint64_t)cells + 1);
    uint64_t *counter = arrays_add_zeroed<uint64_t>(stream, scratch, 1);
    launch_each(stream, place_points, UINT64_C(1) << bits, grid, bits, top * grid.side, cells,
                capacity, points.current, counter);
    uint64_t count = stream_read(stream, counter);
    if (count > capacity)
        rgg_fail(stream);
    sort_keys(stream, &points, count, bits + bits_for(cells));
    offsets_from_keys(stream, points.current, count, bits, 0, (uint64_t)cells + 1, 0, offsets);
    if (stream->failed)
        return {};
    uint64_t first = stream_read(stream, offsets + (first_row - top) * grid.side);
    uint64_t end = stream_read(stream, offsets + (end_row - top) * grid.side);
    return {grid, bits, rows, points.current, offsets, first, end};
}

/* Counts the point's edges to lower vertices, and stores the first `room` of them. */
static __device__ uint32_t join_point(const struct rgg_band &band, uint64_t key, struct edge *edges,
                                      uint64_t room)
{
    uint32_t vertex = key_column(key, band.bits), side = band.grid.side, found = 0;
    uint32_t row = key_row(key, band.bits) / side, column = key_row(key, band.bits) % side;
    struct rgg_point point = rgg_point_of(vertex);
    for (uint32_t r = row - (row > 0); r <= row + 1 && r < band.rows; r++) {
        /* Three cells of a row are adjacent in the sorted points. */
        uint64_t end = band.offsets[r * side + smaller(column + 2, side)];
        for (uint64_t i = band.offsets[r * side + column - (column > 0)]; i < end; i++) {
            uint32_t other = key_column(band.points[i], band.bits);
            if (other >= vertex || !rgg_joined(band.grid, point, rgg_point_of(other)))
                continue;
            if (found < room)
                edges[found] = {other, vertex};
            found++;
        }
    }
    return found;
}

static __global__ void draw_rgg(struct rgg_band band, uint64_t first, uint64_t end,
                                uint64_t capacity, struct edge *edges, uint64_t *count)
{
    uint64_t i = first + thread_index();
    uint32_t found = i < end ? join_point(band, band.points[i], NULL, 0) : 0;
    uint64_t place = block_append(count, found);
    if (found && place < capacity)
        join_point(band, band.points[i], edges + place, capacity - place);
}

void rgg_draw(struct gpu_stream *stream, const struct rgg_band &band, uint64_t first, uint64_t end,
              uint64_t capacity, struct edge *edges, uint64_t *count)
{
    launch_each(stream, draw_rgg, end - first, band, first, end, capacity, edges, count);
}

static uint64_t generate_rgg(struct gpu_stream *stream, const struct generator *generator,
                             struct edge *edges)
{
    uint64_t vertices = UINT64_C(1) << generator->scale;
    struct arrays scratch = {};
    struct rgg_band all =
        rgg_band_sort(stream, generator, 0, rgg_grid_of(generator).side, &scratch);
    uint64_t *counter = arrays_add_zeroed<uint64_t>(stream, &scratch, 1);
    uint64_t capacity = generator_edge_bound(generator);
    uint64_t step = DRAWS_PER_LAUNCH * 4 / (uint64_t)generator->density;
    for (uint64_t first = 0; first < vertices && stream_wait(stream); first += step) {
        uint64_t end = smaller(first + step, vertices);
        control_report(stream->base.control, "generating", first, vertices);
        rgg_draw(stream, all, first, end, capacity, edges, counter);
    }
    uint64_t count = stream_read(stream, counter);
    arrays_free(stream, &scratch);
    if (count > capacity)
        rgg_fail(stream);
    return count;
}

uint64_t gpu_generate_bytes(struct engine *engine, const struct generator *generator)
{
    struct raw_edges raw = {NULL, generator_edge_bound(generator), 1U << generator->scale, false};
    uint64_t drawing = raw.count * sizeof(struct edge);
    if (generator->kind == GENERATOR_RGG)
        drawing += rgg_band_bytes(generator, rgg_grid_of(generator).side);
    return larger(drawing, csr_from_edges_bytes(&((struct gpu_engine *)engine)->tuning, raw));
}

struct graph *gpu_generate(struct stream *base, const struct generator *generator,
                           struct error *err)
{
    struct gpu_stream *stream = stream_begin(base, err);
    struct arrays scratch = {};
    struct edge *edges = arrays_add<struct edge>(stream, &scratch, generator_edge_bound(generator));
    uint64_t count = generator->kind == GENERATOR_KRON ? generate_kron(stream, generator, edges)
                                                       : generate_rgg(stream, generator, edges);
    return graph_from_edges(stream, {edges, count, 1U << generator->scale, false}, &scratch);
}
