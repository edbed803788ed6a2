/* Points are sorted by cell, and each is tried against the later ones in the cells around it. */
#include "cpu/graph/rgg.h"

#include "cpu/runtime/team.h"
#include "cpu/sort/counting_sort.h"
#include "cpu/sort/records.h"

struct plane {
    struct rgg_grid grid;
    struct records by_cell;   /* The key is the cell and the value the vertex. */
    struct rgg_point *points; /* In that order. */
    uint32_t *cell_starts;    /* [cells + 1] */
    struct edge *edges;
};

static uint64_t cell_count(struct rgg_grid grid)
{
    return (uint64_t)grid.side * grid.side;
}

uint64_t rgg_scratch_bytes(const struct cpu_tuning *tuning, const struct generator *generator)
{
    uint64_t vertices = 1U << generator->scale;
    return records_bytes(tuning, vertices) + array_bytes(vertices, sizeof(struct rgg_point)) +
           array_bytes(cell_count(rgg_grid_of(generator)) + 1, sizeof(uint32_t)) +
           counting_sort_bytes(tuning, vertices * generator->density, 1);
}

static void find_cells(void *context, struct team_range vertices)
{
    const struct plane *plane = context;
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++)
        plane->by_cell.items[vertex] =
            (struct record){rgg_cell(plane->grid, rgg_point_of(vertex)), vertex};
}

/* Goes one place past the last point, which is where the remaining cells start. */
static void lay_out_points(void *context, struct team_range places)
{
    const struct plane *plane = context;
    const struct record *sorted = plane->by_cell.items;
    for (uint64_t place = places.begin; place < places.end; place++) {
        bool is_point = place < plane->by_cell.count;
        if (is_point)
            plane->points[place] = rgg_point_of(sorted[place].value);
        uint64_t own_cell = is_point ? sorted[place].key : cell_count(plane->grid);
        for (uint64_t cell = place ? sorted[place - 1].key + 1 : 0; cell <= own_cell; cell++)
            plane->cell_starts[cell] = place;
    }
}

static void scatter_edges(const void *context, uint64_t begin, uint64_t end, uint64_t *cursors,
                          bool placing)
{
    const struct plane *plane = context;
    const struct record *sorted = plane->by_cell.items;
    uint64_t side = plane->grid.side, slot = *cursors;
    for (uint64_t place = begin; place < end; place++) {
        uint64_t own_row = sorted[place].key / side, column = sorted[place].key % side;
        /* Three cells of a row lie together. The row before holds only earlier points. */
        for (uint64_t row = own_row; row < smaller(own_row + 2, side); row++) {
            uint64_t first = plane->cell_starts[row * side + larger(column, 1) - 1];
            uint64_t last = plane->cell_starts[row * side + smaller(column + 2, side)];
            for (uint64_t other = larger(first, place + 1); other < last; other++) {
                bool joined = rgg_joined(plane->grid, plane->points[place], plane->points[other]);
                if (placing && joined)
                    plane->edges[slot] = (struct edge){sorted[place].value, sorted[other].value};
                slot += joined;
            }
        }
    }
    *cursors = slot;
}

bool rgg_draw(struct call *call, struct arrays *kept, const struct generator *generator,
              struct edge_block *drawn)
{
    uint64_t vertices = 1U << generator->scale;
    struct arrays scratch = {0};
    struct plane plane = {.grid = rgg_grid_of(generator)};
    plane.by_cell = records_add(call, &scratch, vertices);
    plane.points = arrays_add(call, &scratch, vertices, sizeof *plane.points);
    plane.cell_starts = arrays_add(call, &scratch, cell_count(plane.grid) + 1, sizeof(uint32_t));
    struct counting_sort pairs = {scatter_edges, &plane, vertices, .item_steps = generator->density,
                                  .buckets = 1};
    if (team_for(call, vertices, find_cells, &plane) &&
        records_sort(call, &plane.by_cell, cell_count(plane.grid) - 1) &&
        team_for(call, vertices + 1, lay_out_points, &plane) &&
        counting_sort_count(call, &scratch, &pairs)) {
        plane.edges = arrays_add(call, kept, pairs.starts[1], sizeof *plane.edges);
        *drawn = (struct edge_block){plane.edges, pairs.starts[1]};
        counting_sort_place(call, &pairs);
    }
    arrays_free(call, &scratch);
    return !call->failed;
}
