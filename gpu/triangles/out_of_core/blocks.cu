#include "gpu/triangles/out_of_core/blocks.cuh"

#include "gpu/copies.cuh"
#include "gpu/kernel.cuh"

struct tile strip_block(const struct strip *strip, uint32_t part)
{
    return {strip, part * strip->rows, strip->rows, NULL};
}

struct tile middle_tile(const struct strip *strip, uint32_t row_part, uint32_t column_part)
{
    uint32_t first = strip->part_rows[row_part];
    return {strip, column_part * strip->rows + first, strip->part_rows[row_part + 1] - first,
            strip->locals + first};
}

uint32_t tile_edges(struct tile tile)
{
    const struct list_start *starts = tile.strip->lists.starts + tile.first_list;
    return items_between(starts[0], starts[tile.rows]);
}

enum { STARTS, HEADS, TAILS, LOCALS, SECTIONS };

/* Leaves `to` unset. */
static void find_sections(struct tile tile, struct copy_range sections[SECTIONS])
{
    const struct lists &lists = tile.strip->lists;
    const struct list_start *starts = lists.starts + tile.first_list;
    struct list_start first = starts[0], end = starts[tile.rows];
    sections[STARTS] = {NULL, starts, (tile.rows + 1) * sizeof *starts};
    sections[HEADS] = {NULL, lists.heads + first.head, (end.head - first.head) * sizeof(uint16_t)};
    sections[TAILS] = {NULL, lists.tails + first.tail, (end.tail - first.tail) * sizeof(uint32_t)};
    sections[LOCALS] = {NULL, tile.locals, tile.locals ? tile.rows * sizeof(uint32_t) : 0};
}

uint64_t tile_bytes(struct tile tile)
{
    struct copy_range sections[SECTIONS];
    find_sections(tile, sections);
    uint64_t bytes = 0;
    for (const struct copy_range &section : sections)
        bytes += round_up(section.bytes, CHUNK_BYTES);
    return bytes;
}

/* `shift` wraps round where it is negative. */
static __global__ void settle_tile(struct list_start *arena, uint32_t first, uint32_t rows,
                                   struct list_start shift, const uint32_t *locals, uint32_t *index)
{
    uint32_t row = (uint32_t)thread_index();
    if (row > rows)
        return;
    struct list_start start = arena[first + row];
    arena[first + row] = {start.head + shift.head, start.tail + shift.tail};
    if (locals && row < rows)
        index[locals[row]] = first + row;
}

uint64_t tiles_upload(struct gpu_stream *stream, const struct tile *tiles, uint32_t count,
                      char *arena, uint64_t at, uint32_t *index)
{
    struct copy_range ranges[TILES_AT_ONCE * SECTIONS] = {};
    for (uint32_t i = 0; i < count; i++)
        find_sections(tiles[i], ranges + i * SECTIONS);
    for (uint32_t i = 0; i < count * SECTIONS; i++) {
        ranges[i].to = arena + at;
        at += round_up(ranges[i].bytes, CHUNK_BYTES);
    }
    staged_upload(stream, ranges, count * SECTIONS);

    for (uint32_t i = 0; i < count; i++) {
        const struct copy_range *sections = ranges + i * SECTIONS;
        auto place = [&](int section, size_t item_bytes) {
            return (uint32_t)((uint64_t)((char *)sections[section].to - arena) / item_bytes);
        };
        struct list_start first = *(const struct list_start *)sections[STARTS].from;
        struct list_start shift = {place(HEADS, sizeof(uint16_t)) - first.head,
                                   place(TAILS, sizeof(uint32_t)) - first.tail};
        launch_each(stream, settle_tile, tiles[i].rows + 1, (struct list_start *)arena,
                    place(STARTS, sizeof(struct list_start)), tiles[i].rows, shift,
                    (const uint32_t *)(tiles[i].locals ? sections[LOCALS].to : NULL), index);
    }
    return at;
}
