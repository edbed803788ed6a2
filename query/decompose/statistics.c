#include "query/decompose/statistics.h"

#include <math.h>

struct band_starts band_starts_of(uint32_t vertices_with_edges)
{
    const double first_band = 4;
    double ratio = pow(fmax(vertices_with_edges / first_band, 1), 1.0 / (BANDS - 1));
    struct band_starts starts = {.at[BANDS] = vertices_with_edges};
    for (int band = 1; band < BANDS; band++)
        starts.at[band] = (uint32_t)fmin(first_band * pow(ratio, band - 1), vertices_with_edges);
    return starts;
}

static void find_neighbours(struct statistics *statistics, const struct vertex_sample *samples)
{
    double between[BANDS][BANDS] = {0};
    for (int index = 0; index < SAMPLES; index++) {
        const struct vertex_sample *sample = &samples[index];
        double degree = 0;
        for (int band = 0; band < BANDS; band++)
            degree += sample->neighbours[band];
        for (int band = 0; band < BANDS && degree; band++)
            between[index / BAND_SAMPLES][band] +=
                (double)sample->stretch_degree * sample->neighbours[band] / degree;
    }
    /* The earlier of two bands has the longer lists, and so the better sample. */
    for (int from = 0; from < BANDS; from++)
        for (int to = 0; to < BANDS; to++) {
            float count = statistics->neighbours[from][to] =
                (float)((from < to ? between[from][to] : between[to][from]) /
                        statistics->sizes[from]);
            float later = from == to ? count / 2 : to > from ? count : 0;
            statistics->neighbours_on_side[0][from][to] = count - later;
            statistics->neighbours_on_side[1][from][to] = later;
        }
}

static void find_closure(struct statistics *statistics, const struct vertex_sample *samples)
{
    const float doubt = 8; /* Wedges that are taken to be open, so that a few say little. */
    float wedges[BANDS] = {0}, surplus[BANDS] = {0};
    for (const struct vertex_sample *sample = samples; sample < samples + SAMPLES; sample++) {
        int end = sample->end_bands[0], other = sample->end_bands[1];
        wedges[other] += (float)sample->has_wedge;
        if (sample->has_wedge)
            surplus[other] += (float)sample->is_closed -
                              statistics->neighbours[end][other] / statistics->sizes[other];
    }
    for (int band = 0; band < BANDS; band++) {
        float closure = statistics->closure[band] =
            fmaxf(surplus[band], 0) / (wedges[band] + doubt);
        statistics->deep_closure[band] = (closure + sqrtf(closure)) / 2;
    }
}

void statistics_complete(struct statistics *statistics, const struct vertex_sample *samples)
{
    const float nearly_empty = 1e-3F; /* Spares every division a test. */
    for (int band = 0; band < BANDS; band++)
        statistics->sizes[band] = fmaxf(
            (float)(statistics->starts.at[band + 1] - statistics->starts.at[band]), nearly_empty);
    find_neighbours(statistics, samples);
    find_closure(statistics, samples);
}
