/* A 4-clique is a root and a triangle in its matrix, so it needs no walk: a warp counts the tails
 * of half a band's rows. */
#include "gpu/match/summation/clique_tail.cuh"

enum { BAND_WARPS = 32 / TAIL_ROWS };

template <bool HAS_PARTS>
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
                uint32_t length = rows_of(matrices, band.root);
                uint32_t first = band.index * 32 + half * TAIL_ROWS, row = first + quad_index();
                const uint32_t *starts = HAS_PARTS ? part_starts(matrices, band.root) : NULL;
                if (first < length && (!HAS_PARTS || first + TAIL_ROWS > starts[2]))
                    found += count_tails<HAS_PARTS>(
                        matrix, NULL, tail_row_of(matrix, row, row < length),
                        tail_row_of(matrix, row + QUADS, row + QUADS < length),
                        tail_bounds_of<HAS_PARTS>(starts, band.index + 1));
            }
        }
    }
    slice_finish(slice, found);
}

uint64_t four_cliques_slice(struct gpu_stream *stream, const struct matrices *matrices,
                            bool has_parts, struct task_range *tasks)
{
    return slice_next(stream, has_parts ? count_bands<true> : count_bands<false>, tasks, *matrices);
}
