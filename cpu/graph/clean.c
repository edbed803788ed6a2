/* Arcs are first scattered into bands of consecutive sources. One thread then owns each band, which
 * is small enough to stay in its cache while it is split into lists and they are sorted. */
#include "cpu/graph/clean.h"

#include "cpu/runtime/team.h"
#include "cpu/sort/counting_sort.h"
#include "cpu/sort/digits.h"
#include "cpu/sort/list.h"
#include "cpu/sort/offsets.h"

#include <string.h>

struct cleaning {
    const struct edge_list *edges;
    uint64_t *block_starts; /* [block_count + 1] */
    uint32_t band_shift;    /* A source's band is its number shifted by this. */
    struct counting_sort bands;
    struct edge *arcs; /* By band. */
    uint32_t *lists;   /* Each band's finished lists, from where its arcs start. */
    struct csr *csr;
};

static uint32_t arcs_per_edge(const struct edge_list *edges)
{
    return edges->directed ? 1 : 2;
}

static uint32_t band_bits(const struct cpu_tuning *tuning, const struct edge_list *edges)
{
    uint64_t steps = edges->count * arcs_per_edge(edges) + edges->vertices;
    return smaller(bit_width(steps / tuning->grain), WIDEST_DIGIT);
}

uint64_t clean_edges_bytes(const struct cpu_tuning *tuning, const struct edge_list *edges)
{
    uint64_t arcs = edges->count * arcs_per_edge(edges);
    /* The targets come after the scattered arcs have gone, and are smaller. */
    return csr_bytes(edges->vertices, 0) + array_bytes(arcs, sizeof(struct edge)) +
           array_bytes(arcs, sizeof(uint32_t)) +
           array_bytes(edges->block_count + 1, sizeof(uint64_t)) +
           counting_sort_bytes(tuning, edges->count, 1U << band_bits(tuning, edges));
}

static void scatter_arcs(const void *context, uint64_t begin, uint64_t end, uint64_t *cursors,
                         bool placing)
{
    const struct cleaning cleaning = *(const struct cleaning *)context;
    const uint64_t *starts = cleaning.block_starts;
    bool both_ways = !cleaning.edges->directed;
    for (uint64_t block = list_holding(starts, cleaning.edges->block_count, begin); begin < end;
         block++) {
        const struct edge *edges = cleaning.edges->blocks[block].edges;
        for (uint64_t first = starts[block], stop = smaller(end, starts[block + 1]); begin < stop;
             begin++) {
            struct edge edge = edges[begin - first];
            if (edge.source == edge.target)
                continue;
            uint64_t slot = cursors[edge.source >> cleaning.band_shift]++;
            if (placing)
                cleaning.arcs[slot] = edge;
            if (!both_ways)
                continue;
            slot = cursors[edge.target >> cleaning.band_shift]++;
            if (placing)
                cleaning.arcs[slot] = (struct edge){edge.target, edge.source};
        }
    }
}

static uint32_t first_of_band(const struct cleaning *cleaning, uint64_t band)
{
    return smaller(band << cleaning->band_shift, cleaning->edges->vertices);
}

/* Leaves the end of each vertex's list in its offset. */
static void split_band(const struct cleaning *cleaning, uint64_t band)
{
    uint64_t *offsets = cleaning->csr->offsets;
    uint32_t first = first_of_band(cleaning, band), last = first_of_band(cleaning, band + 1);
    uint64_t begin = cleaning->bands.starts[band], end = cleaning->bands.starts[band + 1];
    memset(offsets + first, 0, (last - first) * sizeof *offsets);
    for (uint64_t i = begin; i < end; i++)
        offsets[cleaning->arcs[i].source]++;
    for (uint64_t vertex = first, start = begin; vertex < last; vertex++) {
        uint64_t length = offsets[vertex];
        offsets[vertex] = start;
        start += length;
    }
    for (uint64_t i = begin; i < end; i++)
        cleaning->lists[offsets[cleaning->arcs[i].source]++] = cleaning->arcs[i].target;
}

/* `to` may be at or before `sorted`. Returns how many were copied. */
static uint32_t copy_distinct(uint32_t *to, const uint32_t *sorted, uint64_t count)
{
    uint32_t copied = 0, previous = UINT32_MAX;
    for (uint64_t i = 0; i < count; i++) {
        uint32_t id = sorted[i];
        to[copied] = id;
        copied += id != previous;
        previous = id;
    }
    return copied;
}

/* Leaves the length of each vertex's list in its offset. */
static void clean_band(void *context, struct team_range band)
{
    const struct cleaning *cleaning = context;
    split_band(cleaning, band.begin);

    uint64_t *offsets = cleaning->csr->offsets;
    uint64_t read = cleaning->bands.starts[band.begin], written = read;
    uint32_t *spare = (uint32_t *)(cleaning->arcs + read); /* The band's arcs are spent. */
    uint32_t last = first_of_band(cleaning, band.end);
    for (uint32_t vertex = first_of_band(cleaning, band.begin); vertex < last; vertex++) {
        uint64_t length = offsets[vertex] - read;
        list_sort(cleaning->lists + read, length, cleaning->edges->vertices - 1, spare);
        offsets[vertex] = copy_distinct(cleaning->lists + written, cleaning->lists + read, length);
        written += offsets[vertex];
        read += length;
    }
}

static void pack_band(void *context, struct team_range band)
{
    const struct cleaning *cleaning = context;
    const struct csr *csr = cleaning->csr;
    uint64_t begin = csr->offsets[first_of_band(cleaning, band.begin)];
    uint64_t end = csr->offsets[first_of_band(cleaning, band.end)];
    memcpy(csr->targets + begin, cleaning->lists + cleaning->bands.starts[band.begin],
           (end - begin) * sizeof *csr->targets);
}

static bool count_bands(struct call *call, struct arrays *scratch, struct cleaning *cleaning)
{
    const struct edge_list *edges = cleaning->edges;
    uint64_t *starts = arrays_add(call, scratch, edges->block_count + 1, sizeof *starts);
    if (!starts)
        return false;
    starts[0] = 0;
    for (size_t block = 0; block < edges->block_count; block++)
        starts[block + 1] = starts[block] + edges->blocks[block].count;
    cleaning->block_starts = starts;

    uint32_t vertex_bits = bit_width(larger(edges->vertices, 1) - 1);
    uint32_t bits = smaller(band_bits(call->tuning, edges), vertex_bits);
    cleaning->band_shift = vertex_bits - bits;
    cleaning->bands = (struct counting_sort){scatter_arcs, cleaning, edges->count, .item_steps = 1,
                                             .buckets = 1U << bits};
    return counting_sort_count(call, scratch, &cleaning->bands);
}

bool clean_edges(struct call *call, struct arrays *kept, const struct edge_list *edges,
                 struct cleaned *cleaned)
{
    struct arrays scratch = {0}, scattered = {0};
    struct cleaning cleaning = {.edges = edges, .csr = &cleaned->csr};
    if (csr_add_offsets(call, kept, cleaning.csr, edges->vertices) &&
        count_bands(call, &scratch, &cleaning)) {
        uint32_t bands = cleaning.bands.buckets;
        uint64_t arcs = cleaning.bands.starts[bands];
        cleaning.arcs = arrays_add(call, &scattered, arcs, sizeof *cleaning.arcs);
        cleaning.lists = arrays_add(call, &scratch, arcs, sizeof *cleaning.lists);
        counting_sort_place(call, &cleaning.bands);
        team_for_ranges(call, bands, 1, clean_band, &cleaning);
        arrays_free(call, &scattered);
        csr_add_targets(call, kept, cleaning.csr);
        team_for_ranges(call, bands, 1, pack_band, &cleaning);

        uint64_t without_loops = arcs / arcs_per_edge(edges);
        cleaned->edges = cleaned->csr.arcs / arcs_per_edge(edges);
        cleaned->loops = edges->count - without_loops;
        cleaned->repeats = without_loops - cleaned->edges;
    }
    arrays_free(call, &scratch);
    return !call->failed;
}
