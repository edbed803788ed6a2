#include "gpu/triangles/out_of_core/sizes.cuh"

#include "gpu/sort/primitives.cuh"

extern "C" {
#include "gpu/triangles/out_of_core/order.h"
}

/* Bytes on the card for each edge that a strip can have, at worst. Building takes at most 35. */
enum {
    VISIT_BYTES = 25,    /* Two arrays of visits and their keys, and the sort's scratch. */
    STREAM_BYTES = 12,   /* This triple's edge and source blocks, and the next one's. */
    MIDDLE_BYTES = 6,    /* A middle block must hold at least what one strip adds to it. */
    PADDING_BYTES = 512, /* Not for each edge, but for those five blocks together. */
};

enum {
    /* Hubs take 2 bytes and others 4. If this is too low, a middle block is split. */
    TYPICAL_EDGE_BYTES = 3,
    START_BYTES = 8,
    MIDDLE_ROW_BYTES = START_BYTES + sizeof(uint32_t),
    /* When the vertices' numbers take nearly all of the memory, ask for more rather than crawl. */
    MOST_VERTICES_PER_STRIP_EDGE = 64,
};

struct block_sizes block_sizes_of(const struct tuning *tuning,
                                  const struct out_of_core_graph *graph)
{
    const struct graph_image *image = graph->image;
    const uint64_t edge_bytes = VISIT_BYTES + STREAM_BYTES + MIDDLE_BYTES;
    uint64_t working = graph->working_bytes, vertices = image->vertices;
    /* The vertices' numbers while building, and no more for the middle block's index while
     * counting. */
    uint64_t fixed = vertices * sizeof(uint32_t) + primitive_scratch_bytes(0) + ARRAYS_SLACK_BYTES +
                     PADDING_BYTES;

    /* At least half is left for the middle block, whose size decides how much is copied. */
    uint64_t edges = smaller(working / 2 / (VISIT_BYTES + STREAM_BYTES),
                             (larger(working, fixed) - fixed) / edge_bytes);
    edges = smaller(edges, larger(2 * graph->base.edges, STRIP_EDGES_PER_VERTEX * vertices));
    edges = smaller(larger(edges, vertices / MOST_VERTICES_PER_STRIP_EDGE), tuning->strip_edges);
    edges = larger(edges, earlier_neighbours_bound(image));

    uint64_t least = fixed + edges * edge_bytes;
    uint64_t ample = least + graph->base.edges * sizeof(uint32_t) + vertices * MIDDLE_ROW_BYTES;
    return {edges, larger(least, smaller(working, ample))};
}

/* More parts make middle blocks smaller, so that fewer need splitting, but there are more pairs. */
static double bytes_copied(const struct tuning *tuning, const struct graph *graph,
                           struct block_sizes sizes, double linked, double parts)
{
    double rows = smaller(linked, (double)graph->edges);
    double part_bytes = (double)graph->edges * TYPICAL_EDGE_BYTES / parts;
    double middle = (part_bytes + rows * MIDDLE_ROW_BYTES) / parts;
    double room = (double)sizes.job_bytes - linked * sizeof(uint32_t) / parts -
                  (double)sizes.strip_edges * (VISIT_BYTES + STREAM_BYTES) / parts;
    double splits = ceil(middle / smaller(room, (double)tuning->middle_bytes));
    /* Where the two parts are the same, so are the edge block and the source block. */
    double streamed = parts * (2 * parts - 1) * (part_bytes + rows * START_BYTES);
    return parts * parts * middle + splits * streamed;
}

uint32_t choose_parts(const struct tuning *tuning, const struct graph *graph,
                      struct block_sizes sizes, uint32_t linked)
{
    if (tuning->block_parts)
        return smaller<uint32_t>((uint32_t)tuning->block_parts, MAX_PARTS);
    uint32_t best = 1;
    for (uint32_t parts = 2; parts <= MAX_PARTS; parts++)
        if (bytes_copied(tuning, graph, sizes, linked, parts) <
            bytes_copied(tuning, graph, sizes, linked, best))
            best = parts;
    return best;
}
