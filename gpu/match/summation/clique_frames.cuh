/* The steps of pivoting (jobs/cliques/leaves.h), each taken by a whole warp.
 *
 * A frame stands for the cliques that have all its held vertices, any of its pivots, and a clique
 * of its candidates. A candidate that is joined to all the others becomes a pivot. To make one so,
 * the best-joined candidate loses its non-neighbours: each in turn is held in a frame of its own,
 * and then dropped. So any frame can be counted by itself, by any warp or rank. */
#pragma once

#include "gpu/match/summation/cliques.cuh"

/* In memory, the candidates follow as a set of the root's members. */
struct alignas(16) frame {
    uint32_t root; /* 0 if the frame has been given away. */
    uint32_t held, pivots;
    uint32_t best; /* The candidate whose non-neighbours are being dropped, or NOT_FOUND. */
};

static inline __device__ uint32_t *candidates_of(struct frame *frame)
{
    return (uint32_t *)(frame + 1);
}

static inline __device__ struct frame *frame_at(const struct clique_pivoters &pivoters,
                                                struct frame *first, uint64_t index)
{
    return first + index * pivoters.frame_stride;
}

static inline __device__ struct frame *own_stack(const struct clique_pivoters &pivoters)
{
    return frame_at(pivoters, pivoters.stacks, thread_index() / WARP_THREADS * pivoters.depth);
}

static inline __device__ void set_head(struct frame *frame, struct frame head)
{
    __syncwarp(WHOLE_WARP);
    if (warp_lane() == 0)
        *frame = head;
    __syncwarp(WHOLE_WARP);
}

/* Makes `frame` stand for all the cliques of a root. */
static inline __device__ void open_root(struct frame *frame, uint32_t root, uint32_t members)
{
    __syncwarp(WHOLE_WARP);
    for (uint32_t word = warp_lane(); word * 32 < members; word += WARP_THREADS)
        candidates_of(frame)[word] = ~0U >> (32 - smaller(members - word * 32, 32U));
    set_head(frame, {root, 1, 0, NOT_FOUND});
}

static inline __device__ uint32_t count_candidates(struct frame *frame, uint32_t words)
{
    uint32_t count = 0;
    for (uint32_t word = warp_lane(); word < words; word += WARP_THREADS)
        count += __popc(candidates_of(frame)[word]);
    return __reduce_add_sync(WHOLE_WARP, count);
}

/* The loads of a few words are under way together. A frame's room is a multiple of those. */
static inline __device__ uint32_t degree_within(struct square square, uint32_t member,
                                                const uint32_t *set)
{
    const uint32_t *row = square_row(square, member);
    uint32_t degree = 0;
#pragma unroll 2
    for (uint32_t word = 0; word < square.words; word += 4, row += 4 * TILE_WORDS) {
        uint4 four = *(const uint4 *)(set + word);
        uint32_t bits[] = {four.x, four.y, four.z, four.w}, joined[4];
#pragma unroll
        for (uint32_t i = 0; i < 4; i++)
            joined[i] = word + i < square.words && bits[i] ? __ldg(row + i * TILE_WORDS) : 0;
#pragma unroll
        for (uint32_t i = 0; i < 4; i++)
            degree += __popc(joined[i] & bits[i]);
    }
    return degree;
}

/* What is left once the candidates that are joined to all others are pivots. */
struct survey {
    uint32_t universal, others;
    uint32_t best, best_degree; /* Among the others, as are the edges. */
    uint64_t edges;
};

/* Takes out of the frame's `count` candidates the universal ones, and those that are in no clique
 * of `needed` candidates. `spare` is overwritten. */
static inline __device__ struct survey survey_frame(struct square square, struct frame *frame,
                                                    uint32_t count, uint32_t needed,
                                                    struct frame *spare)
{
    uint32_t *set = candidates_of(frame), *kept = candidates_of(spare);
    uint32_t universal = 0, most = 0, best = 0;
    uint64_t ends = 0;
    for (uint32_t band = 0; band < square.words; band++) {
        uint32_t members = set[band];
        uint32_t degree = members ? degree_within(square, band * 32 + warp_lane(), set) : 0;
        bool is_member = members >> warp_lane() & 1, is_other = is_member && degree + 1 < count;
        universal += is_member && !is_other;
        degree = is_other ? degree : 0;
        ends += degree;
        best = degree > most ? band * 32 + warp_lane() : best;
        most = larger(most, degree);
        uint32_t keeps = __ballot_sync(WHOLE_WARP, is_other && degree + 1 >= needed);
        if (warp_lane() == band % WARP_THREADS)
            kept[band] = keeps;
    }
    struct survey survey = {__reduce_add_sync(WHOLE_WARP, universal)};
    __syncwarp(WHOLE_WARP);
    for (uint32_t word = warp_lane(); word < square.words; word += WARP_THREADS)
        set[word] = kept[word];
    __syncwarp(WHOLE_WARP);
    uint32_t top = __reduce_max_sync(WHOLE_WARP, most);
    survey.others = count - survey.universal;
    survey.best = __reduce_max_sync(WHOLE_WARP, most == top ? best : 0);
    survey.best_degree = survey.others ? top - survey.universal : 0;
    survey.edges = (lanes_sum(ends, WARP_THREADS) - (uint64_t)survey.others * survey.universal) / 2;
    return survey;
}

/* The others have no triangle, or none is wanted, so their number and edges tell all. */
static inline __device__ bool is_settled(struct clique_sizes sizes, uint32_t held,
                                         uint32_t best_degree)
{
    return best_degree <= 1 || held + 2 >= sizes.most;
}

/* How many candidates a clique must have to be wanted. */
static inline __device__ uint32_t candidates_needed(struct clique_sizes sizes, uint32_t held,
                                                    uint32_t pivots)
{
    return sizes.least - smaller(sizes.least, held + pivots);
}

/* A word of the candidates that are not joined to the best. */
static inline __device__ uint32_t apart_from(struct square square, struct frame *frame,
                                             uint32_t best, uint32_t word)
{
    uint32_t own = word == best / 32 ? 1U << best % 32 : 0;
    return candidates_of(frame)[word] & ~__ldg(square_row(square, best) + word * TILE_WORDS) & ~own;
}

static inline __device__ uint32_t count_apart(struct square square, struct frame *frame,
                                              uint32_t best)
{
    uint32_t count = 0;
    for (uint32_t word = warp_lane(); word < square.words; word += WARP_THREADS)
        count += __popc(apart_from(square, frame, best, word));
    return __reduce_add_sync(WHOLE_WARP, count);
}

/* Drops the last of those from the frame and returns it, or NOT_FOUND. The last members have the
 * lowest degrees, so those of high degree are held when fewer candidates are left. */
static inline __device__ uint32_t drop_apart(struct square square, struct frame *frame,
                                             uint32_t best)
{
    uint32_t end = 0;
    for (uint32_t word = warp_lane(); word < square.words; word += WARP_THREADS)
        if (uint32_t bits = apart_from(square, frame, best, word))
            end = word * 32 + 32 - __clz((int)bits);
    uint32_t last = __reduce_max_sync(WHOLE_WARP, end) - 1;
    if (last != NOT_FOUND && warp_lane() == last / 32 % WARP_THREADS)
        candidates_of(frame)[last / 32] ^= 1U << last % 32;
    return last;
}

/* Makes `part` stand for the frame's cliques that have `member`. It may be the frame itself. */
static inline __device__ void hold(struct square square, struct frame *frame, struct frame head,
                                   uint32_t member, struct frame *part)
{
    for (uint32_t word = warp_lane(); word < square.words; word += WARP_THREADS)
        candidates_of(part)[word] =
            candidates_of(frame)[word] & __ldg(square_row(square, member) + word * TILE_WORDS);
    set_head(part, {head.root, head.held + 1, head.pivots, NOT_FOUND});
}
