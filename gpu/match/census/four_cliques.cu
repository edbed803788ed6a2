/* A 4-clique is a root and a triangle in its matrix, so it needs no walk: a warp counts the tails
 * of half a band's rows. */
#include "gpu/match/census/clique_tail.cuh"

enum { BAND_WARPS = 32 / TAIL_ROWS };

static __global__ void __launch_bounds__(BLOCK_THREADS, 4)
    count_bands(struct slice slice, const __grid_constant__ struct matrices matrices)
{
    uint64_t found = 0;
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        for (uint32_t turn = 0; turn < WARP_BANDS; turn++) {
            struct band band = warp_band(matrices, slice_task(slice, at), turn);
            for (uint32_t half = 0; band.root && half < BAND_WARPS; half++) {
                const uint32_t *matrix = matrix_of(matrices, band.root);
                uint32_t length = successors(matrices.dag, band.root).length;
                uint32_t first = band.index * 32 + half * TAIL_ROWS, row = first + quad_index();
                if (first < length)
                    found += count_tails(matrix, NULL, tail_row_of(matrix, row, row < length),
                                         tail_row_of(matrix, row + QUADS, row + QUADS < length),
                                         band.index + 1);
            }
        }
    }
    slice_finish(slice, found);
}

uint64_t four_cliques_slice(struct gpu_stream *stream, const struct matrices *matrices,
                            struct task_range *tasks)
{
    return slice_next(stream, count_bands, tasks, *matrices);
}
