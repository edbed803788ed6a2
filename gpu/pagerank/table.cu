#include "gpu/pagerank/table.cuh"

#include "gpu/copies.cuh"
#include "gpu/graph/places.cuh"
#include "gpu/sort/sort.cuh"

static __global__ void spread_probabilities(struct distribution sparse, const uint32_t *number_of,
                                            double *dense)
{
    uint64_t i = thread_index();
    if (i < sparse.count)
        dense[map_vertex(number_of, sparse.vertices[i])] = sparse.probabilities[i];
}

double *dense_probabilities(struct gpu_stream *stream, struct arrays *arrays, uint32_t vertices,
                            const uint32_t *number_of, struct distribution given)
{
    if (!given.count)
        return NULL;
    struct arrays scratch = {};
    double *dense = arrays_add_zeroed<double>(stream, arrays, vertices);
    uint32_t *listed = arrays_add<uint32_t>(stream, &scratch, given.count);
    double *probabilities = arrays_add<double>(stream, &scratch, given.count);
    stream_upload(stream, listed, given.vertices, given.count * sizeof *listed);
    stream_upload(stream, probabilities, given.probabilities, given.count * sizeof *probabilities);
    launch_each(stream, spread_probabilities, given.count,
                distribution{given.count, listed, probabilities}, number_of, dense);
    arrays_free(stream, &scratch);
    return dense;
}

/* Scores are not negative, so their bits have their order; the complement makes that falling. */
template <class Bits>
static __global__ void make_row_keys(uint32_t vertices, const uint32_t *number_of,
                                     const uint32_t *vertex_at_place, const Bits *scores,
                                     Bits *keys, uint32_t *places)
{
    uint64_t place = thread_index();
    if (place < vertices) {
        keys[place] = ~scores[map_vertex(number_of, map_vertex(vertex_at_place, (uint32_t)place))];
        places[place] = (uint32_t)place;
    }
}

/* Turns the places into vertices too. */
template <class Score, class Bits>
static __global__ void read_row_keys(const Bits *keys, uint64_t count,
                                     const uint32_t *vertex_at_place, uint32_t *places,
                                     double *scores)
{
    uint64_t row = thread_index();
    if (row >= count)
        return;
    Bits bits = ~keys[row];
    Score score;
    memcpy(&score, &bits, sizeof score);
    scores[row] = score;
    places[row] = map_vertex(vertex_at_place, places[row]);
}

template <class Score, class Bits>
static void select_typed(struct gpu_stream *stream, uint32_t count, const uint32_t *number_of,
                         const uint32_t *vertex_at_place, const Bits *score_bits,
                         struct chunk *rows)
{
    struct arrays scratch = {};
    double_array<Bits> keys = double_array_add<Bits>(stream, &scratch, count);
    double_array<uint32_t> vertices = double_array_add<uint32_t>(stream, &scratch, count);
    launch_each(stream, make_row_keys<Bits>, count, count, number_of, vertex_at_place, score_bits,
                keys.current, vertices.current);
    sort_numbered(stream, &keys, &vertices, count);
    arrays_remove(stream, &scratch, keys.spare);
    double *scores = arrays_add<double>(stream, &scratch, rows->count);
    if (!stream->failed) {
        launch_each(stream, read_row_keys<Score, Bits>, rows->count, keys.current + rows->first,
                    rows->count, vertex_at_place, vertices.current + rows->first, scores);
        download_column(stream, rows, SCORED_VERTEX_COLUMN, vertices.current + rows->first);
        download_column(stream, rows, SCORE_COLUMN, scores);
    }
    arrays_free(stream, &scratch);
}

/* The rows' scores take the place of the spare keys. Only 64-bit keys can go to our own sort. */
uint64_t select_rows_bytes(const struct tuning *tuning, uint64_t vertices, bool is_double)
{
    return vertices * (score_bytes(is_double) + sizeof(double) + 2 * sizeof(uint32_t)) +
           (is_double ? adaptive_sort_bytes(tuning, vertices) : 0) +
           primitive_scratch_bytes(vertices);
}

void select_rows(struct gpu_stream *stream, uint32_t vertices, const uint32_t *number_of,
                 const uint32_t *vertex_at_place, const void *scores, bool is_double,
                 struct chunk *rows)
{
    if (is_double)
        select_typed<double>(stream, vertices, number_of, vertex_at_place, (const uint64_t *)scores,
                             rows);
    else
        select_typed<float>(stream, vertices, number_of, vertex_at_place, (const uint32_t *)scores,
                            rows);
}
