/* Makes the strips in one pass. The image's arcs stream through the card, which keeps those that
 * point to an earlier vertex, sorts them and packs them. Only the packed lists come back. */
#include "gpu/triangles/out_of_core/strips.cuh"

#include "gpu/copies.cuh"
#include "gpu/graph/keys.cuh"
#include "gpu/sort/primitives.cuh"

extern "C" {
#include "gpu/triangles/out_of_core/both_ways.h"
#include "gpu/triangles/out_of_core/order.h"
#include "runtime/counted.h"
}

#include <algorithm>

enum {
    LANES_PER_LIST = 8,
    /* Each round of gathering fills about half of a strip's room. This much may be left over. */
    UNFILLED_DIVISOR = 7,
};

/* An edge's key is the name of its row above that of its column. Names sort by (part, local). */
struct naming {
    uint32_t parts, part_vertices, head_limit;
    int bits;
};

static __device__ uint32_t name_of(struct naming naming, uint32_t number)
{
    return number % naming.parts * naming.part_vertices + number / naming.parts;
}

/* The arcs [first, end) of the image, which all leave the strip's vertices. */
struct arc_range {
    const uint32_t *targets; /* From `first` on. */
    uint64_t first, end;
    const uint64_t *offsets; /* From `first_vertex` on. */
    uint32_t first_vertex, vertices;
};

static __global__ void orient_range(struct arc_range arcs, const uint32_t *number_of,
                                    struct naming naming, uint64_t *keys, uint64_t *count)
{
    uint64_t i = thread_index();
    uint32_t from = 0, to = 0;
    if (arcs.first + i < arcs.end) {
        to = number_of[arcs.targets[i]];
        from = number_of[arcs.first_vertex + row_of(arcs.offsets, arcs.vertices, arcs.first + i)];
    }
    uint64_t place = block_append(count, to < from);
    if (to < from)
        keys[place] = arc_key(name_of(naming, from), name_of(naming, to), naming.bits);
}

static __global__ void flag_rows(const uint64_t *keys, uint64_t count, int bits, uint8_t *flags)
{
    uint64_t i = thread_index();
    if (i < count)
        flags[i] = i == 0 || key_row(keys[i], bits) != key_row(keys[i - 1], bits);
}

struct sorted_rows {
    struct naming naming;
    const uint64_t *keys;
    const uint64_t *firsts; /* [rows]: each one's first key. */
    uint32_t count, rows;
};

/* The keys of one list, each of which is `base` plus a local number. */
struct list_keys {
    const uint64_t *keys;
    uint32_t to_row_end;
    uint64_t base;
};

static __device__ struct list_keys keys_of_list(const struct sorted_rows &sorted, uint32_t list)
{
    uint32_t row = list % sorted.rows, part = list / sorted.rows;
    const uint64_t *keys = sorted.keys + sorted.firsts[row];
    uint64_t end = row + 1 < sorted.rows ? sorted.firsts[row + 1] : sorted.count;
    uint32_t length = (uint32_t)(end - sorted.firsts[row]);
    uint64_t base = arc_key(key_row(keys[0], sorted.naming.bits),
                            part * sorted.naming.part_vertices, sorted.naming.bits);
    uint32_t before = part ? count_below(keys, length, base) : 0;
    return {keys + before, length - before, base};
}

/* Both halves of the lengths are then summed at once, as one 64-bit number. */
static __global__ void measure_lists(struct sorted_rows sorted, struct list_start *lengths,
                                     uint32_t *locals)
{
    uint32_t list = (uint32_t)thread_index(), lists = sorted.rows * sorted.naming.parts;
    if (list == lists)
        lengths[list] = {0, 0};
    if (list >= lists)
        return;
    struct list_keys own = keys_of_list(sorted, list);
    uint32_t length = count_below(own.keys, own.to_row_end, own.base + sorted.naming.part_vertices);
    uint32_t head = count_below(own.keys, length, own.base + sorted.naming.head_limit);
    lengths[list] = {head, length - head};
    if (list < sorted.rows)
        locals[list] = key_row(own.base, sorted.naming.bits) % sorted.naming.part_vertices;
}

static __global__ void pack_strip(struct sorted_rows sorted, struct lists packed)
{
    uint64_t list = thread_index() / LANES_PER_LIST;
    if (list >= sorted.rows * sorted.naming.parts)
        return;
    struct list_keys own = keys_of_list(sorted, (uint32_t)list);
    struct list_start first = packed.starts[list], end = packed.starts[list + 1];
    uint32_t head = end.head - first.head;
    for (uint32_t i = threadIdx.x % LANES_PER_LIST; i < items_between(first, end);
         i += LANES_PER_LIST) {
        uint32_t local = (uint32_t)(own.keys[i] - own.base);
        if (i < head)
            packed.heads[first.head + i] = (uint16_t)local;
        else
            packed.tails[first.tail + i - head] = local;
    }
}

static __global__ void find_part_rows(struct sorted_rows sorted, uint32_t *part_rows)
{
    uint32_t part = (uint32_t)thread_index();
    if (part > sorted.naming.parts)
        return;
    uint64_t least = arc_key(part * sorted.naming.part_vertices, 0, sorted.naming.bits);
    uint64_t first_key = count_below(sorted.keys, sorted.count, least);
    part_rows[part] = count_below(sorted.firsts, sorted.rows, first_key);
}

struct strip_builder {
    const struct graph_image *image; /* Undirected, or both_ways(). */
    struct budget *host_memory;
    bool has_repeats;
    struct naming naming;
    uint64_t strip_edges, strip_vertices, longest_list;
    uint32_t next_vertex;
    uint64_t window_first, window_end; /* The image's arcs that are on the card. */

    struct arrays arrays;
    uint32_t *number_of, *window, *locals, *part_rows;
    uint64_t *offsets, *key_count, *firsts;
    double_array<uint64_t> keys;
    struct list_start *starts;
};

static void allocate(struct gpu_stream *stream, struct strip_builder *builder)
{
    struct arrays *arrays = &builder->arrays;
    uint64_t rows = builder->strip_vertices;
    builder->number_of = arrays_add<uint32_t>(stream, arrays, builder->image->vertices);
    builder->window = arrays_add<uint32_t>(stream, arrays, WINDOW_STRIPS * builder->strip_edges);
    builder->keys = double_array_add<uint64_t>(stream, arrays, builder->strip_edges);
    builder->offsets = arrays_add<uint64_t>(stream, arrays, rows + 1);
    builder->firsts = arrays_add<uint64_t>(stream, arrays, rows);
    builder->locals = arrays_add<uint32_t>(stream, arrays, rows);
    builder->starts =
        arrays_add<struct list_start>(stream, arrays, rows * builder->naming.parts + 1);
    builder->part_rows = arrays_add<uint32_t>(stream, arrays, builder->naming.parts + 1);
    builder->key_count = arrays_add<uint64_t>(stream, arrays, 1);
    stream_wait(stream);
}

/* The arcs must follow those of the previous call. Returns the number of keys so far. */
static uint64_t gather_arcs(struct gpu_stream *stream, struct strip_builder *builder,
                            struct arc_range arcs, uint64_t end)
{
    for (; arcs.first < end && stream_wait(stream); arcs.first = arcs.end) {
        if (arcs.first >= builder->window_end) {
            builder->window_first = arcs.first;
            builder->window_end =
                smaller(arcs.first + WINDOW_STRIPS * builder->strip_edges, builder->image->arcs);
            staged_upload(stream, builder->window, builder->image->neighbours + arcs.first,
                          (builder->window_end - arcs.first) * sizeof(uint32_t));
        }
        arcs.targets = builder->window + (arcs.first - builder->window_first);
        arcs.end = smaller(end, builder->window_end);
        launch_each(stream, orient_range, arcs.end - arcs.first, arcs, builder->number_of,
                    builder->naming, builder->keys.current, builder->key_count);
    }
    return stream_read(stream, builder->key_count);
}

/* Takes vertices, at least one, while their keys are sure to fit. Returns the number of keys. */
static uint64_t gather_strip(struct gpu_stream *stream, struct strip_builder *builder)
{
    uint32_t first_vertex = builder->next_vertex;
    uint32_t most = (uint32_t)smaller<uint64_t>(builder->strip_vertices,
                                                builder->image->vertices - first_vertex);
    const uint64_t *next = builder->image->offsets + first_vertex, *last = next + most;
    staged_upload(stream, builder->offsets, next, (most + 1) * sizeof *next);
    stream_zero(stream, builder->key_count, sizeof *builder->key_count);

    uint64_t room = builder->strip_edges;
    while (next < last && room > builder->strip_edges / UNFILLED_DIVISOR && !stream->failed) {
        const uint64_t *end = std::upper_bound(next, last + 1, *next + room) - 1;
        if (end == next && room < builder->longest_list)
            break;
        end = larger(end, next + 1); /* Few of a hub's arcs are kept. */
        struct arc_range arcs = {NULL, *next, 0, builder->offsets, first_vertex, most};
        room = builder->strip_edges - gather_arcs(stream, builder, arcs, *end);
        next = end;
    }
    builder->next_vertex = (uint32_t)(next - builder->image->offsets);
    return builder->strip_edges - room;
}

static struct sorted_rows sort_rows(struct gpu_stream *stream, struct strip_builder *builder,
                                    uint64_t count)
{
    sort_keys(stream, &builder->keys, count, 2 * builder->naming.bits);
    if (builder->has_repeats)
        count = drop_repeats(stream, &builder->keys, count);
    uint8_t *flags = (uint8_t *)builder->keys.spare;
    launch_each(stream, flag_rows, count, builder->keys.current, count, builder->naming.bits,
                flags);
    uint64_t rows = flagged_indices(stream, flags, count, builder->firsts);
    return {builder->naming, builder->keys.current, builder->firsts, (uint32_t)count,
            (uint32_t)rows};
}

static void save_strip(struct gpu_stream *stream, struct strip_builder *builder,
                       struct sorted_rows sorted, struct strip *strip)
{
    uint64_t lists = (uint64_t)sorted.rows * sorted.naming.parts;
    struct lists packed = {builder->starts, (uint16_t *)builder->keys.spare,
                           (uint32_t *)builder->keys.spare + sorted.count};
    launch_each(stream, measure_lists, lists + 1, sorted, packed.starts, builder->locals);
    exclusive_sum(stream, (uint64_t *)packed.starts, lists + 1);
    launch_each(stream, pack_strip, lists * LANES_PER_LIST, sorted, packed);
    launch_each(stream, find_part_rows, sorted.naming.parts + 1, sorted, builder->part_rows);
    stream_read_bytes(stream, strip->part_rows, builder->part_rows,
                      (sorted.naming.parts + 1) * sizeof(uint32_t));
    struct list_start total = stream_read(stream, packed.starts + lists);
    if (stream->failed)
        return;

    struct copy_range ranges[] = {
        {NULL, packed.starts, (lists + 1) * sizeof(struct list_start)},
        {NULL, builder->locals, sorted.rows * sizeof(uint32_t)},
        {NULL, packed.tails, total.tail * sizeof(uint32_t)},
        {NULL, packed.heads, total.head * sizeof(uint16_t)},
    };
    uint64_t bytes = 0;
    for (const struct copy_range &range : ranges)
        bytes += range.bytes;
    char *next = (char *)counted_alloc(builder->host_memory, bytes, stream->err);
    if (!next)
        return stream_fail(stream);
    for (struct copy_range &range : ranges) {
        range.to = next;
        next += range.bytes;
    }
    strip->lists = {(struct list_start *)ranges[0].to, (uint16_t *)ranges[3].to,
                    (uint32_t *)ranges[2].to};
    strip->locals = (uint32_t *)ranges[1].to;
    strip->rows = sorted.rows;
    staged_download(stream, ranges, sizeof ranges / sizeof *ranges);
}

static void add_strip(struct gpu_stream *stream, struct strip_builder *builder,
                      struct strips *strips)
{
    struct sorted_rows sorted = sort_rows(stream, builder, gather_strip(stream, builder));
    if (stream->failed || sorted.rows == 0)
        return;
    if (!COUNTED_GROW(builder->host_memory, strips->all, strips->count + 1, stream->err))
        return stream_fail(stream);
    save_strip(stream, builder, sorted, &strips->all[strips->count++]);
}

/* Settles the parts, and leaves the numbers on the card. */
static void begin(struct gpu_stream *stream, const struct out_of_core_graph *graph,
                  struct block_sizes sizes, struct strip_builder *builder)
{
    struct degree_order order;
    if (!builder->image || !order_on_host(builder->image, &order, graph->host_memory,
                                          stream->base.control, stream->err))
        return stream_fail(stream);
    uint32_t parts = choose_parts(stream->tuning, &graph->base, sizes, order.linked);
    uint32_t part_vertices = (uint32_t)divide_up(order.linked, parts);
    /* The bits also hold the name after the last, which searches use as a bound. */
    builder->naming = {parts, part_vertices, (uint32_t)stream->tuning->head_limit,
                       bits_for((uint64_t)parts * part_vertices)};
    builder->strip_edges = sizes.strip_edges;
    builder->strip_vertices =
        divide_up(sizes.strip_edges, larger<uint32_t>(STRIP_EDGES_PER_VERTEX, parts));
    builder->longest_list = earlier_neighbours_bound(graph->image);

    allocate(stream, builder);
    staged_upload(stream, builder->number_of, order.number_of,
                  builder->image->vertices * sizeof(uint32_t));
    counted_free(order.number_of);
}

void strips_build(struct gpu_stream *stream, const struct out_of_core_graph *graph,
                  struct block_sizes sizes, struct strips *strips)
{
    struct strip_builder builder = {graph->image, graph->host_memory, graph->image->directed};
    struct graph_image *undirected = NULL;
    if (graph->image->directed)
        builder.image = undirected =
            both_ways(graph->image, graph->host_memory, stream->base.control, stream->err);
    begin(stream, graph, sizes, &builder);
    strips->parts = builder.naming.parts;
    strips->part_vertices = builder.naming.part_vertices;
    while (!stream->failed && builder.next_vertex < graph->image->vertices) {
        control_report(stream->base.control, "preparing", builder.next_vertex,
                       graph->image->vertices);
        add_strip(stream, &builder, strips);
    }
    arrays_free(stream, &builder.arrays);
    graph_image_free(undirected);
}

void strips_free(struct strips *strips)
{
    for (uint64_t i = 0; i < strips->count; i++)
        counted_free(strips->all[i].lists.starts);
    counted_free(strips->all);
}
