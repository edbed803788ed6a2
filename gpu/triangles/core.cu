/* Chooses the outline of the core, and fills it. */
#include "gpu/triangles/core.cuh"

#include "gpu/sort/primitives.cuh"
#include "gpu/triangles/pack.cuh"

enum {
    /* Starting on a square and summing it up take as long as this many steps along its rows. */
    SQUARE_OVERHEAD_STEPS = 2,
    ROWS_PER_SAMPLE = SQUARE_SIDE / WARP_THREADS,
};

/* A warp for each panel, which ends where it has saved the most over the visits that it replaces.
 * Those are estimated from a row for each lane. `whole` gets the first panel that ends early. */
static __global__ void choose_widths(struct dag dag, uint32_t panels, uint32_t step_chunks,
                                     uint32_t square_edges, uint64_t *widths, uint32_t *whole)
{
    uint32_t panel = (uint32_t)(thread_index() / WARP_THREADS);
    if (panel >= panels)
        return;
    uint32_t first = panel * SQUARE_SIDE, end = smaller(first + SQUARE_SIDE, dag.vertices);
    uint32_t row = first + warp_lane() * ROWS_PER_SAMPLE + warp_lane() % ROWS_PER_SAMPLE;
    struct span list = row < end ? span_below(successors(dag, row), dag.heavy) : span{};
    uint64_t affordable = (dag.offsets[end] - dag.offsets[first]) / square_edges;
    uint32_t most =
        (uint32_t)smaller<uint64_t>(affordable, smaller<uint32_t>(panel + 1, WIDEST_PANEL));

    int64_t saved = 0, best = 0;
    uint32_t width = 0, before = 0;
    for (uint32_t column = 0; column < most; column++) {
        uint32_t through = span_below(list, (column + 1) * SQUARE_SIDE).length;
        uint32_t chunks = smaller((before + through) / 2 / HEAD_PER_CHUNK,
                                  column * SQUARE_SIDE / DENSE_PER_CHUNK + 1);
        uint32_t visiting = (through - before) * (chunks + VISIT_OVERHEAD_CHUNKS);
        saved += (int64_t)__reduce_add_sync(WHOLE_WARP, visiting) * ROWS_PER_SAMPLE -
                 (int64_t)(column + 1 + SQUARE_OVERHEAD_STEPS) * step_chunks;
        if (saved > best) {
            best = saved;
            width = column + 1;
        }
        before = through;
    }
    if (warp_lane() != 0)
        return;
    widths[panel] = width;
    if (width <= panel)
        atomicMin(whole, panel);
}

static __global__ void limit_widths(uint32_t panels, const uint32_t *whole, uint64_t *widths)
{
    uint64_t panel = thread_index();
    if (panel <= panels)
        widths[panel] = panel < panels ? smaller<uint64_t>(widths[panel], *whole) : 0;
}

static __global__ void place_squares(struct core core, struct square_place *places)
{
    uint64_t square = thread_index();
    if (square >= core.squares)
        return;
    uint32_t panel = row_of(core.panel_starts, core.panels, square);
    places[square] = {panel, (uint32_t)(square - core.panel_starts[panel])};
}

static __global__ void fill_squares(struct dag dag, struct core core, uint64_t edges, uint4 *bits)
{
    uint64_t edge = thread_index();
    if (edge >= edges)
        return;
    uint32_t source = dag.sources[edge], target = dag.targets[edge];
    if (!core_has(core, source, target))
        return;
    uint64_t square = core.panel_starts[source / SQUARE_SIDE] + target / SQUARE_SIDE;
    atomicOr((uint32_t *)(bits + square * SQUARE_LOADS) +
                 word_in_square(source % SQUARE_SIDE, target % SQUARE_SIDE / 32),
             1U << target % 32);
}

uint64_t core_bytes(const struct tuning *tuning, const struct graph *graph)
{
    if (graph->edges < tuning->core_min_edges)
        return 0;
    uint64_t panels = divide_up(graph->vertices, SQUARE_SIDE);
    uint64_t squares = smaller(graph->edges / tuning->square_edges, panels * (panels + 1) / 2);
    return squares * (SQUARE_BYTES + sizeof(struct square_place)) + (panels + 1) * sizeof(uint64_t);
}

struct core core_build(struct gpu_stream *stream, const struct dag *dag, struct arrays *kept)
{
    const struct tuning *tuning = stream->tuning;
    struct core core = {};
    if (dag->edges < tuning->core_min_edges)
        return core;
    core.heavy = dag->heavy;
    core.panels = (uint32_t)divide_up(dag->heavy, SQUARE_SIDE);
    uint64_t *starts = arrays_add<uint64_t>(stream, kept, core.panels + 1);
    core.panel_starts = starts;
    struct arrays scratch = {};
    uint32_t *whole = arrays_add<uint32_t>(stream, &scratch, 1);
    stream_fill(stream, whole, UINT8_MAX, sizeof *whole);
    launch_each(stream, choose_widths, (uint64_t)core.panels * WARP_THREADS, *dag, core.panels,
                (uint32_t)tuning->step_chunks, (uint32_t)tuning->square_edges, starts, whole);
    launch_each(stream, limit_widths, core.panels + 1, core.panels, whole, starts);
    arrays_free(stream, &scratch);
    exclusive_sum(stream, starts, core.panels + 1);
    core.squares = stream->failed ? 0 : stream_read(stream, starts + core.panels);
    if (!core.squares)
        return core;

    uint4 *bits = arrays_add_zeroed<uint4>(stream, kept, core.squares * SQUARE_LOADS);
    struct square_place *places = arrays_add<struct square_place>(stream, kept, core.squares);
    uint64_t edges =
        stream_read(stream, dag->offsets + smaller(core.panels * SQUARE_SIDE, dag->vertices));
    launch_each(stream, place_squares, core.squares, core, places);
    launch_each(stream, fill_squares, edges, *dag, core, edges, bits);
    core.bits = bits;
    core.places = places;
    return core;
}

/* A block for each square, and a thread for each row. */
static __global__ void transpose_squares(const uint4 *bits, uint4 *transposed)
{
    const uint32_t *from = (const uint32_t *)(bits + (uint64_t)blockIdx.x * SQUARE_LOADS);
    uint32_t *to = (uint32_t *)(transposed + (uint64_t)blockIdx.x * SQUARE_LOADS);
    for (uint32_t word = 0; word < SQUARE_SIDE / 32; word++) {
        uint32_t mine = transpose_tile(from[word_in_square(threadIdx.x, word)]);
        to[word_in_square(word * 32 + warp_lane(), threadIdx.x / WARP_THREADS)] = mine;
    }
}

const uint4 *core_transpose(struct gpu_stream *stream, const struct core *core,
                            struct arrays *arrays)
{
    uint4 *transposed = arrays_add<uint4>(stream, arrays, core->squares * SQUARE_LOADS);
    launch(stream, transpose_squares, core->squares, SQUARE_SIDE, core->bits, transposed);
    return transposed;
}
