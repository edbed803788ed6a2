/* The synthetic graphs of graph/generator.h, drawn on the card. */
#include "gpu/graph/graph.cuh"

#include "gpu/graph/keys.cuh"
#include "gpu/sort/primitives.cuh"

/* Edges drawn by one launch, which then lasts a few milliseconds. */
static const uint64_t DRAWS_PER_LAUNCH = 1 << 24;

static __global__ void draw_kron(int scale, uint64_t first, uint64_t end, struct edge *edges)
{
    uint64_t i = first + thread_index();
    if (i < end)
        edges[i] = kron_edge(i, scale);
}

static uint64_t generate_kron(struct gpu_lane *lane, const struct generator *generator,
                              struct edge *edges)
{
    uint64_t count = generator_edge_bound(generator);
    for (uint64_t first = 0; first < count && lane_wait(lane); first += DRAWS_PER_LAUNCH) {
        uint64_t end = smaller(first + DRAWS_PER_LAUNCH, count);
        control_report(lane->base.control, "generating", first, count);
        launch_each(lane, draw_kron, end - first, generator->scale, first, end, edges);
    }
    return count;
}

/* The points, sorted by cell. */
struct rgg_cells {
    struct rgg_grid grid;
    int bits;
    const uint64_t *points;  /* [vertices]: keys of (cell, vertex). */
    const uint64_t *offsets; /* [side * side + 1] */
};

static __global__ void place_points(struct rgg_grid grid, int bits, uint64_t *points)
{
    uint64_t vertex = thread_index();
    if (vertex < UINT64_C(1) << bits)
        points[vertex] = arc_key(rgg_cell(grid, rgg_point_of((uint32_t)vertex)), vertex, bits);
}

/* Counts the point's edges to lower vertices, and stores the first `room` of them. */
static __device__ uint32_t join_point(const struct rgg_cells &cells, uint64_t key,
                                      struct edge *edges, uint64_t room)
{
    uint32_t vertex = key_column(key, cells.bits), side = cells.grid.side, found = 0;
    uint32_t row = key_row(key, cells.bits) / side, column = key_row(key, cells.bits) % side;
    struct rgg_point point = rgg_point_of(vertex);
    for (uint32_t r = row - (row > 0); r <= row + 1 && r < side; r++) {
        /* Three cells of a row are adjacent in the sorted points. */
        uint64_t end = cells.offsets[r * side + smaller(column + 2, side)];
        for (uint64_t i = cells.offsets[r * side + column - (column > 0)]; i < end; i++) {
            uint32_t other = key_column(cells.points[i], cells.bits);
            if (other >= vertex || !rgg_joined(cells.grid, point, rgg_point_of(other)))
                continue;
            if (found < room)
                edges[found] = {other, vertex};
            found++;
        }
    }
    return found;
}

static __global__ void draw_rgg(struct rgg_cells cells, uint64_t first, uint64_t end,
                                uint64_t capacity, struct edge *edges, uint64_t *count)
{
    uint64_t i = first + thread_index();
    uint32_t found = i < end ? join_point(cells, cells.points[i], NULL, 0) : 0;
    uint64_t place = block_append(count, found);
    if (found && place < capacity)
        join_point(cells, cells.points[i], edges + place, capacity - place);
}

static uint64_t rgg_scratch_bytes(const struct generator *generator)
{
    uint64_t vertices = UINT64_C(1) << generator->scale, side = rgg_grid_of(generator).side;
    return (2 * vertices + side * side + 1) * sizeof(uint64_t) + primitive_scratch_bytes(vertices) +
           ARRAYS_SLACK_BYTES;
}

static uint64_t generate_rgg(struct gpu_lane *lane, const struct generator *generator,
                             struct edge *edges)
{
    struct rgg_grid grid = rgg_grid_of(generator);
    int bits = generator->scale;
    uint64_t vertices = UINT64_C(1) << bits, cell_count = (uint64_t)grid.side * grid.side;
    struct arrays scratch = {};
    double_array<uint64_t> points = double_array_add<uint64_t>(lane, &scratch, vertices);
    uint64_t *offsets = arrays_add<uint64_t>(lane, &scratch, cell_count + 1);
    uint64_t *counter = arrays_add_zeroed<uint64_t>(lane, &scratch, 1);
    launch_each(lane, place_points, vertices, grid, bits, points.current);
    sort_keys(lane, &points, vertices, bits + bits_for(cell_count));
    offsets_from_keys(lane, points.current, vertices, bits, 0, cell_count + 1, 0, offsets);

    struct rgg_cells cells = {grid, bits, points.current, offsets};
    uint64_t capacity = generator_edge_bound(generator);
    uint64_t step = DRAWS_PER_LAUNCH * 4 / (uint64_t)generator->density;
    for (uint64_t first = 0; first < vertices && lane_wait(lane); first += step) {
        uint64_t end = smaller(first + step, vertices);
        control_report(lane->base.control, "generating", first, vertices);
        launch_each(lane, draw_rgg, end - first, cells, first, end, capacity, edges, counter);
    }
    uint64_t count = lane_read(lane, counter);
    arrays_free(lane, &scratch);
    if (count > capacity) {
        error_set(lane->err, ERR_TOO_LARGE, "this scale and density draw more edges than expected");
        lane_fail(lane);
    }
    return count;
}

uint64_t gpu_generate_bytes(struct engine *engine, const struct generator *generator)
{
    struct raw_edges raw = {NULL, generator_edge_bound(generator), 1U << generator->scale, false};
    uint64_t drawing = raw.count * sizeof(struct edge) +
                       (generator->kind == GENERATOR_RGG ? rgg_scratch_bytes(generator) : 0);
    return larger(drawing, graph_from_edges_bytes(&((struct gpu_engine *)engine)->tuning, raw));
}

struct graph *gpu_generate(struct lane *base, const struct generator *generator, struct error *err)
{
    struct gpu_lane *lane = lane_begin(base, err);
    struct arrays scratch = {};
    struct edge *edges = arrays_add<struct edge>(lane, &scratch, generator_edge_bound(generator));
    uint64_t count = generator->kind == GENERATOR_KRON ? generate_kron(lane, generator, edges)
                                                       : generate_rgg(lane, generator, edges);
    return graph_from_edges(lane, {edges, count, 1U << generator->scale, false}, &scratch);
}
