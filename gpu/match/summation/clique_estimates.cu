/* Chooses between walking a batch and pivoting. A walk visits every smaller clique, but ends three
 * vertices early and on the tensor cores. Pivoting wins where the candidates are nearly all joined,
 * which no total over the graph shows. So the size of each tree is estimated from random paths down
 * it (Knuth, 1975): a node on a path stands for the product of the choices above it. */
#include "gpu/match/summation/clique_frames.cuh"

#include <initializer_list>

extern "C" {
#include "runtime/mix.h"
}

/* Costs are in steps, of about one instruction of a warp. */
enum { CHOICE_STEPS = 40, TAIL_STEPS = 60, TAIL_BAND_STEPS = 25 };
enum { NARROW_STEPS = 60, GATHER_STEPS = 300, SURVEY_STEPS = 150, SURVEY_WORD_STEPS = 5 };
enum { PIVOT_PATHS = 1024 };
/* A path follows a chain of pivots for two surveys, and in a matrix of few words for some more. */
enum { FEWEST_SURVEYS = 2, SURVEYED_WORDS = 20 };

struct clique_estimates {
    double walk, pivot;
    float of_band[]; /* The walk's. */
};

static __device__ uint32_t random_below(uint64_t *state, uint32_t bound)
{
    return __umulhi((uint32_t)(*state = mix_bits(*state + 1)), bound);
}

/* The member at `place` among those that `word_of` gives. */
template <class WordOf> static __device__ uint32_t member_at(uint32_t place, WordOf word_of)
{
    for (uint32_t word = 0;; word++) {
        uint32_t bits = word_of(word);
        if (place < (uint32_t)__popc(bits))
            return word * 32 - 1 +
                   __ffs((int)__ballot_sync(WHOLE_WARP,
                                            (uint32_t)__popc(bits << (31 - warp_lane())) > place));
        place -= __popc(bits);
    }
}

/* Chooses in any order and divides by the orders, since a path that only went downwards would
 * seldom get to the bottom of a large clique. */
static __device__ float estimate_walk(struct square square, struct frame *frame, uint32_t size,
                                      uint32_t member, uint64_t random)
{
    float nodes = 1, steps = 0;
    for (uint32_t chosen = 1;; chosen++) {
        hold(square, frame, {}, member, frame);
        uint32_t count = count_candidates(frame, square.words);
        steps += nodes * CHOICE_STEPS;
        if (count + chosen + 1 < size)
            return steps;
        float earlier = (float)count / (float)(chosen + 1);
        if (chosen + 4 == size) {
            float words = (float)square.words / (float)(chosen + 1) + 0.5F;
            return steps +
                   nodes * (earlier / 16 + 0.5F) * (TAIL_STEPS + words * (TAIL_BAND_STEPS + words));
        }
        nodes *= earlier;
        member = member_at(random_below(&random, count),
                           [&](uint32_t word) { return candidates_of(frame)[word]; });
    }
}

/* Follows the chain of pivots in `frame`, and leaves one of the frames that branch off it in
 * `part`. Adds the chain's steps, and returns how many branch off. */
static __device__ uint32_t follow_pivots(struct square square, struct clique_sizes sizes,
                                         struct frame *frame, struct frame *part,
                                         struct frame *spare, uint64_t *random, float *steps)
{
    struct frame head = *frame;
    uint32_t parts = 0, most_surveys = FEWEST_SURVEYS + SURVEYED_WORDS / square.words;
    for (uint32_t surveys = 1;; surveys++) {
        uint32_t count = count_candidates(frame, square.words);
        uint32_t needed = candidates_needed(sizes, head.held, head.pivots);
        *steps += (float)(count <= 32 ? (uint32_t)NARROW_STEPS
                                      : SURVEY_STEPS + SURVEY_WORD_STEPS * square.words *
                                                           smaller(square.words, count / 2));
        if (count < needed)
            return parts;
        struct survey survey = survey_frame(square, frame, count, needed, spare);
        head.pivots += survey.universal;
        if (is_settled(sizes, head.held, survey.best_degree) ||
            survey.best_degree + survey.universal + 1 < needed)
            return parts;
        uint32_t apart = count_apart(square, frame, survey.best);
        /* Where the chain is cut short, the rest of it is taken to be like its last link. */
        uint32_t branches =
            surveys < most_surveys || !apart ? apart : larger(apart, survey.others / 2);
        auto apart_in = [&](uint32_t word) { return apart_from(square, frame, survey.best, word); };
        bool is_chosen = random_below(random, parts += branches) < branches;
        uint32_t member = is_chosen ? member_at(random_below(random, apart), apart_in) : 0;
        if (is_chosen)
            hold(square, frame, head, member, part);
        for (uint32_t word = warp_lane(); word < square.words; word += WARP_THREADS) {
            uint32_t dropped = apart_in(word);
            candidates_of(frame)[word] ^= dropped;
            if (is_chosen && word >= member / 32) /* The later ones are dropped before it. */
                candidates_of(part)[word] &=
                    ~(dropped & ~0U << (word > member / 32 ? 0 : member % 32));
        }
        __syncwarp(WHOLE_WARP);
        if (surveys == most_surveys)
            return parts;
    }
}

static __device__ float estimate_pivoting(const struct clique_pivoters &pivoters,
                                          struct square square, uint64_t random)
{
    struct frame *stack = own_stack(pivoters), *spare = frame_at(pivoters, stack, 2);
    float nodes = 1, steps = 0;
    for (uint32_t turn = 0, before = NOT_FOUND; nodes > 0; turn ^= 1) {
        struct frame *frame = frame_at(pivoters, stack, turn);
        uint32_t count = count_candidates(frame, square.words);
        float own = count <= 32 && before > 32 ? (float)GATHER_STEPS : 0;
        uint32_t parts = follow_pivots(square, pivoters.sizes, frame,
                                       frame_at(pivoters, stack, turn ^ 1), spare, &random, &own);
        steps += nodes * own;
        nodes *= (float)parts;
        before = count;
    }
    return steps;
}

/* First a path for each band's walk. Then the pivoting's paths go where that walk is dear. */
template <bool IS_FOR_WALK>
static __global__ void __launch_bounds__(BLOCK_THREADS)
    estimate_bands(const __grid_constant__ struct matrices matrices,
                   const __grid_constant__ struct clique_pivoters pivoters, double least_steps,
                   struct clique_estimates *estimates)
{
    const struct batch &batch = matrices.batch;
    double steps = 0, walk = IS_FOR_WALK ? 0 : estimates->walk;
    if (!IS_FOR_WALK && walk <= least_steps)
        return;
    for (uint64_t band = batch.first_item + thread_index() / WARP_THREADS; band < batch.end_item;
         band += (uint64_t)gridDim.x * BLOCK_WARPS) {
        uint64_t random = band;
        uint32_t root = matrices.band_roots[band];
        float *own = &estimates->of_band[band - batch.first_item];
        double chance = IS_FOR_WALK || !root ? 1 : smaller(1.0, PIVOT_PATHS * *own / walk);
        if (!root || random_below(&random, 1U << 30) >= chance * (1U << 30))
            continue;
        struct square square = square_of(matrices, root);
        uint32_t members = rows_of(matrices, root);
        open_root(own_stack(pivoters), root, members);
        if (!IS_FOR_WALK) {
            steps += estimate_pivoting(pivoters, square, random) / chance / square.words;
            continue;
        }
        uint32_t first = (uint32_t)(band - matrices.band_starts[root]) * 32;
        uint32_t rows = smaller(members - first, 32U), row = first + random_below(&random, rows);
        float found = (float)rows *
                      estimate_walk(square, own_stack(pivoters), pivoters.sizes.most, row, random);
        if (warp_lane() == 0)
            *own = found;
        steps += found;
    }
    if (warp_lane() == 0 && steps > 0)
        atomicAdd(IS_FOR_WALK ? &estimates->walk : &estimates->pivot, steps);
}

uint64_t estimates_bytes(uint64_t bands)
{
    return sizeof(struct clique_estimates) + bands * sizeof(float);
}

bool pivoting_is_faster(struct gpu_stream *stream, struct arrays *arrays,
                        const struct matrices *matrices, const struct clique_pivoters *pivoters)
{
    uint64_t bands = matrices->batch.end_item - matrices->batch.first_item;
    auto *estimates =
        (struct clique_estimates *)arrays_add_bytes(stream, arrays, estimates_bytes(bands));
    stream_zero(stream, estimates, sizeof *estimates);
    uint64_t blocks = smaller<uint64_t>(pivoters->blocks, divide_up(bands, BLOCK_WARPS));
    double least_steps = (double)stream->tuning->pivot_least_steps, steps[2];
    for (auto kernel : {estimate_bands<true>, estimate_bands<false>})
        launch(stream, kernel, blocks, BLOCK_THREADS, *matrices, *pivoters, least_steps, estimates);
    stream_read_bytes(stream, steps, estimates, sizeof steps);
    arrays_remove(stream, arrays, estimates);
    return steps[0] > least_steps &&
           100 * steps[1] < (double)stream->tuning->pivot_percent * steps[0];
}
