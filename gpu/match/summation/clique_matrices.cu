/* Fills a batch's matrices. A warp makes a tile with a lane for each column, and keeps each row's
 * word in the lane of that row, so as to store them all at once. */
#include "gpu/match/summation/cliques.cuh"

/* Lookups that a lane has under way together. */
enum { ROWS_AT_ONCE = 8 };

/* `vertex` is that of this lane's row, and the first `rows` of those are hubs. */
static __forceinline__ __device__ uint32_t look_up_rows(struct hub_rows hubs, uint32_t vertex,
                                                        uint32_t rows, uint32_t column)
{
    /* Rows and columns that are no hubs are looked up as vertex 0, and the result is not used. */
    uint32_t row_offset = warp_lane() < rows ? vertex * hubs.row_words : 0;
    const uint32_t *words = hubs.words + (column < hubs.count ? column / 32 : 0);
    uint32_t bit = 1U << column % 32, mine = 0;
    for (uint32_t first = 0; first < rows; first += ROWS_AT_ONCE) {
        uint32_t found[ROWS_AT_ONCE];
#pragma unroll
        for (uint32_t i = 0; i < ROWS_AT_ONCE; i++)
            found[i] = __ldg(words + __shfl_sync(WHOLE_WARP, row_offset, (int)(first + i)));
#pragma unroll
        for (uint32_t i = 0; i < ROWS_AT_ONCE; i++) {
            uint32_t bits = __ballot_sync(WHOLE_WARP, found[i] & bit);
            mine = warp_lane() - first == i ? bits : mine;
        }
    }
    return mine;
}

static __forceinline__ __device__ void build_band(const struct matrices &matrices,
                                                  struct hub_rows hubs, struct band band)
{
    struct span members = successors(matrices.dag, band.root);
    uint32_t rows = smaller(members.length - band.index * 32, 32U);
    uint32_t vertex = warp_lane() < rows ? members.ids[band.index * 32 + warp_lane()] : NOT_FOUND;
    uint32_t hub_rows = __popc(__ballot_sync(WHOLE_WARP, vertex < hubs.count));
    uint32_t *tiles = matrix_of(matrices, band.root) + row_start(band.index * 32 + warp_lane());
    for (uint32_t word = 0; word <= band.index; word++) {
        uint32_t column = word < band.index ? members.ids[word * 32 + warp_lane()] : vertex;
        uint32_t mine = look_up_rows(hubs, vertex, hub_rows, column);
        for (uint32_t row = hub_rows; row < rows; row++) {
            uint32_t later = __shfl_sync(WHOLE_WARP, vertex, (int)row);
            bool is_joined =
                column < later && span_find(successors(matrices.dag, later), column) != NOT_FOUND;
            uint32_t bits = __ballot_sync(WHOLE_WARP, is_joined);
            mine = warp_lane() == row ? bits : mine;
        }
        if (word == band.index)
            mine &= (1U << warp_lane()) - 1;
        tiles[word * TILE_WORDS] = warp_lane() < rows ? mine : 0;
    }
}

template <bool MIRRORS>
static __global__ void __launch_bounds__(BLOCK_THREADS)
    build_bands(struct slice slice, const __grid_constant__ struct matrices matrices,
                struct hub_rows hubs)
{
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        for (uint32_t turn = 0; turn < WARP_BANDS; turn++) {
            struct band band = warp_band(matrices, slice_task(slice, at), turn);
            if (band.root)
                build_band(matrices, hubs, band);
            if (MIRRORS && band.root)
                mirror_band(matrices, band);
        }
    }
    slice_finish(slice, 0);
}

void matrices_slice(struct gpu_stream *stream, const struct matrices *matrices,
                    const struct hub_rows *hubs, struct task_range *tasks)
{
    slice_next(stream, matrices->squares ? build_bands<true> : build_bands<false>, tasks, *matrices,
               *hubs);
}
