#include "gpu/out_of_core/build/source.cuh"

#include "gpu/copies.cuh"
#include "gpu/graph/generate.cuh"
#include "gpu/kernel.cuh"
#include "gpu/out_of_core/rows.cuh"

/* A list's blocks are copied many at once, so that small ones keep all the copying threads busy. */
enum { BLOCKS_PER_COPY = 256 };

struct reading {
    struct edge *edges; /* [room], on the card. */
    uint64_t room;
    chunk_taker *take;
    void *context;
};

struct edge_source source_of_list(const struct edge_list *list)
{
    return {list, NULL, NULL, list->vertices, list->directed, list->count};
}

struct edge_source source_of_generator(const struct generator *generator)
{
    return {NULL, generator, NULL, 1U << generator->scale, false, generator_edge_bound(generator)};
}

struct edge_source source_reversing(const struct graph_image *image)
{
    return {NULL, NULL, image, image->vertices, true, image->arcs};
}

static void read_list(struct gpu_stream *stream, const struct edge_list *list, struct reading to)
{
    const struct edge_block *block = list->blocks;
    uint64_t taken = 0; /* Of that block. */
    for (uint64_t left = list->count; left && !stream->failed;) {
        uint64_t count = smaller(left, to.room);
        struct copy_range ranges[BLOCKS_PER_COPY];
        size_t waiting = 0;
        for (uint64_t filled = 0; filled < count;) {
            for (; taken == block->count; block++)
                taken = 0;
            uint64_t more = smaller<uint64_t>(block->count - taken, count - filled);
            ranges[waiting++] = {to.edges + filled, block->edges + taken, more * sizeof *to.edges};
            taken += more;
            filled += more;
            if (waiting == BLOCKS_PER_COPY || filled == count) {
                staged_upload(stream, ranges, waiting);
                waiting = 0;
            }
        }
        to.take(to.context, to.edges, count);
        left -= count;
    }
}

static void read_kron(struct gpu_stream *stream, const struct generator *generator,
                      struct reading to)
{
    uint64_t count = generator_edge_bound(generator);
    for (uint64_t first = 0; first < count && !stream->failed; first += to.room) {
        uint64_t end = smaller(first + to.room, count);
        kron_draw(stream, generator->scale, first, end, to.edges);
        to.take(to.context, to.edges, end - first);
    }
}

/* As many rows of the grid as hold about half as many points as a chunk has edges. Each band costs
 * a look at every point, which is little beside the sorting of a chunk. */
static uint32_t band_rows(const struct generator *generator, uint64_t room)
{
    uint64_t side = rgg_grid_of(generator).side;
    return (uint32_t)smaller((room / 2 * side >> generator->scale) + 1, side);
}

static void read_band(struct gpu_stream *stream, const struct rgg_band &band, uint64_t density,
                      uint64_t *counter, struct reading to)
{
    uint64_t step = to.room / density; /* These points should half fill a chunk. */
    for (uint64_t first = band.first; first < band.end && !stream->failed;) {
        uint64_t end = smaller(first + step, band.end);
        stream_zero(stream, counter, sizeof *counter);
        rgg_draw(stream, band, first, end, to.room, to.edges, counter);
        uint64_t count = stream_read(stream, counter);
        if (count <= to.room) {
            to.take(to.context, to.edges, count);
            first = end;
        } else if ((step /= 2) == 0) {
            rgg_fail(stream);
        }
    }
}

static void read_rgg(struct gpu_stream *stream, const struct generator *generator,
                     struct reading to)
{
    uint32_t side = rgg_grid_of(generator).side, rows = band_rows(generator, to.room);
    for (uint32_t row = 0; row < side && !stream->failed; row += rows) {
        struct arrays scratch = {};
        struct rgg_band band =
            rgg_band_sort(stream, generator, row, smaller(row + rows, side), &scratch);
        read_band(stream, band, (uint64_t)generator->density,
                  arrays_add<uint64_t>(stream, &scratch, 1), to);
        arrays_free(stream, &scratch);
    }
}

static __global__ void turn_arcs_round(struct row_block block, const uint64_t *offsets,
                                       const uint32_t *targets, struct edge *edges)
{
    uint64_t i = thread_index();
    if (i < block.arcs)
        edges[i] = {targets[i], block.first_row + row_of(offsets, block.rows, block.first_arc + i)};
}

static void read_reversed(struct gpu_stream *stream, const struct graph_image *image,
                          struct reading to)
{
    struct arrays scratch = {};
    uint64_t *offsets = arrays_add<uint64_t>(stream, &scratch, to.room + 2);
    uint32_t *targets = arrays_add<uint32_t>(stream, &scratch, to.room);
    /* A row costs as much as an arc, so there are at most `room` arcs, or one more empty row. */
    struct block_limit limit = {to.room + 1, 1, 1};
    for (struct row_block block = block_at_row(image, 0, image->vertices, limit);
         block.rows && stream_wait(stream);
         block = block_after(image, block, image->vertices, limit)) {
        struct copy_range ranges[] = {
            {offsets, image->offsets + block.first_row, (block.rows + 1) * sizeof *offsets},
            {targets, image->neighbours + block.first_arc, block.arcs * sizeof *targets}};
        staged_upload(stream, ranges, 2);
        launch_each(stream, turn_arcs_round, block.arcs, block, offsets, targets, to.edges);
        to.take(to.context, to.edges, block.arcs);
    }
    arrays_free(stream, &scratch);
}

static bool is_rgg(const struct edge_source &source)
{
    return source.generator && source.generator->kind == GENERATOR_RGG;
}

uint64_t source_least_room(const struct edge_source &source)
{
    /* All the edges of a point of an rgg come together. */
    return is_rgg(source) ? 2 * (uint64_t)source.generator->density + 64 : 1;
}

uint64_t source_bytes(const struct edge_source &source, uint64_t room)
{
    uint64_t bytes = room * sizeof(struct edge);
    if (is_rgg(source))
        return bytes + rgg_band_bytes(source.generator, band_rows(source.generator, room));
    return bytes + (source.reversed ? (room + 2) * (sizeof(uint64_t) + sizeof(uint32_t)) : 0);
}

void source_read(struct gpu_stream *stream, const struct edge_source &source, uint64_t room,
                 chunk_taker *take, void *context)
{
    struct arrays scratch = {};
    struct reading to = {arrays_add<struct edge>(stream, &scratch, room), room, take, context};
    stream_wait(stream);
    if (source.list)
        read_list(stream, source.list, to);
    else if (source.reversed)
        read_reversed(stream, source.reversed, to);
    else if (is_rgg(source))
        read_rgg(stream, source.generator, to);
    else
        read_kron(stream, source.generator, to);
    arrays_free(stream, &scratch);
}
