/* What the planner knows of a graph. In the numbering by degree, the vertices fall into bands that
 * grow geometrically, so the hubs have bands of their own. Direction is ignored. */
#pragma once

#include "runtime/mix.h"

#include <stdbool.h>

enum { BANDS = 8, BAND_SAMPLES = 64, SAMPLES = BANDS * BAND_SAMPLES };

struct band_starts {
    uint32_t at[BANDS + 1]; /* No vertex from the last one on has an edge. */
};

struct statistics {
    /* These are exact. */
    uint32_t vertices, most_degree;
    uint64_t edges, two_way_edges; /* All edges of an undirected graph go both ways. */
    struct band_starts starts;

    float sizes[BANDS];
    float neighbours[BANDS][BANDS]; /* That a vertex of the first band has in the second. */
    float neighbours_on_side[2][BANDS][BANDS]; /* Of those, the earlier and the later. */
    /* How much likelier than chance a neighbour in this band is to be another's too. */
    float closure[BANDS];
    float deep_closure[BANDS]; /* A guess at that, for one that is already a neighbour of two. */
};

/* A vertex that is drawn by its degree from one stretch of a band, and a wedge beside it. */
struct vertex_sample {
    uint64_t stretch_degree;
    uint32_t neighbours[BANDS];
    uint8_t has_wedge, is_closed, end_bands[2];
};

struct band_starts band_starts_of(uint32_t vertices_with_edges);

/* `statistics` comes with its exact members. */
void statistics_complete(struct statistics *statistics, const struct vertex_sample *samples);

/* The last vertex whose list starts at or before `entry`. */
PORTABLE_FUNCTION uint32_t owner_of_entry(const uint64_t *offsets, uint32_t vertices,
                                          uint64_t entry)
{
    uint32_t owner = 0;
    for (; vertices > 1; vertices -= vertices / 2)
        owner += offsets[owner + vertices / 2] <= entry ? vertices / 2 : 0;
    return owner;
}

PORTABLE_FUNCTION uint32_t neighbours_below(const uint64_t *offsets, const uint32_t *neighbours,
                                            uint32_t vertex, uint32_t bound)
{
    uint64_t low = offsets[vertex];
    for (uint64_t high = offsets[vertex + 1]; low < high;) {
        uint64_t middle = (low + high) / 2;
        *(neighbours[middle] < bound ? &low : &high) = middle + (neighbours[middle] < bound);
    }
    return (uint32_t)(low - offsets[vertex]);
}

PORTABLE_FUNCTION uint8_t band_of(const struct band_starts *starts, uint32_t vertex)
{
    uint8_t band = 0;
    while (vertex >= starts->at[band + 1])
        band++;
    return band;
}

/* The same on every engine and rank. */
PORTABLE_FUNCTION struct vertex_sample sample_at(const uint64_t *offsets,
                                                 const uint32_t *neighbours,
                                                 const struct band_starts *starts, uint32_t index)
{
    uint32_t first = starts->at[index / BAND_SAMPLES];
    uint64_t size = starts->at[index / BAND_SAMPLES + 1] - first, place = index % BAND_SAMPLES;
    uint64_t entry = offsets[first + size * place / BAND_SAMPLES];
    struct vertex_sample sample = {offsets[first + size * (place + 1) / BAND_SAMPLES] - entry};
    if (!sample.stretch_degree)
        return sample;
    entry += mix_bits(index + 1) % sample.stretch_degree;
    uint32_t middle = owner_of_entry(offsets, starts->at[BANDS], entry), end = neighbours[entry];
    for (uint32_t band = 0, before = 0; band < BANDS; before += sample.neighbours[band++])
        sample.neighbours[band] =
            neighbours_below(offsets, neighbours, middle, starts->at[band + 1]) - before;

    /* A search runs through the shorter of two lists. */
    if (offsets[end + 1] - offsets[end] < offsets[middle + 1] - offsets[middle]) {
        end = middle;
        middle = neighbours[entry];
    }
    uint32_t other = neighbours[offsets[middle] + mix_bits(index + SAMPLES + 1) %
                                                      (offsets[middle + 1] - offsets[middle])];
    sample.has_wedge = other != end;
    sample.is_closed = neighbours_below(offsets, neighbours, end, other) !=
                       neighbours_below(offsets, neighbours, end, other + 1);
    sample.end_bands[0] = band_of(starts, end);
    sample.end_bands[1] = band_of(starts, other);
    return sample;
}
