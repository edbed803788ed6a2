#include "cpu/match/summation/pivots.h"

#include <string.h>

enum { STEPS_PER_FRAME = 16 };

/* Each frame holds more vertices than the one below it. */
static uint64_t stack_words(struct clique_sizes sizes, uint32_t longest)
{
    return (leaves_rows(sizes, longest) - 1) * divide_up(longest, ROW_WORD_BITS);
}

uint64_t pivoter_bytes(struct clique_sizes sizes, uint32_t longest)
{
    return array_bytes(1, leaves_bytes(leaves_rows(sizes, longest), longest + 1)) +
           array_bytes(longest, sizeof(uint32_t)) +
           array_bytes(stack_words(sizes, longest), sizeof(uint64_t));
}

struct leaf_table *leaves_new(struct call *call, struct arrays *arrays, struct clique_sizes sizes,
                              uint32_t longest)
{
    uint32_t rows = leaves_rows(sizes, longest);
    struct leaf_table *table = arrays_add_zeroed(call, arrays, 1, leaves_bytes(rows, longest + 1));
    if (table)
        *table = (struct leaf_table){rows, longest + 1};
    return table;
}

void pivoter_equip(struct call *call, struct arrays *arrays, struct clique_sizes sizes,
                   uint32_t longest, struct pivoter *pivoter)
{
    *pivoter =
        (struct pivoter){call->engine->sets, sizes, leaves_new(call, arrays, sizes, longest)};
    pivoter->degrees = arrays_add(call, arrays, longest, sizeof *pivoter->degrees);
    uint64_t *words = arrays_add(call, arrays, stack_words(sizes, longest), sizeof *words);
    for (uint32_t depth = 0; words && depth + 1 < pivoter->leaves->rows; depth++)
        pivoter->stack[depth].candidates = words + depth * divide_up(longest, ROW_WORD_BITS);
}

static void copy_frame(struct pivot_frame *to, struct pivot_frame from)
{
    from.candidates = memcpy(to->candidates, from.candidates, from.words * sizeof(uint64_t));
    from.best = UNEXAMINED;
    *to = from;
}

void pivoter_begin(struct pivoter *pivoter, struct bit_matrix matrix, struct pivot_frame frame)
{
    pivoter->matrix = matrix;
    pivoter->depth = 1;
    copy_frame(pivoter->stack, frame);
}

static void add_leaves(const struct pivoter *pivoter, uint32_t held, uint32_t pivots,
                       uint64_t leaves)
{
    struct leaf_table *table = pivoter->leaves;
    table->counts[(size_t)held * table->columns + pivots] += leaves;
}

/* Sets `best` unless the frame is settled here, and returns how many candidates it had. */
static uint32_t examine(const struct pivoter *pivoter, struct pivot_frame *frame)
{
    while (frame->words && !frame->candidates[frame->words - 1])
        frame->words--;
    const uint32_t *degree = pivoter->degrees;
    uint32_t count = pivoter->kernels->degrees_within(pivoter->matrix, frame->candidates,
                                                      frame->words, pivoter->degrees);
    uint32_t needed = minus(pivoter->sizes.least, frame->held + frame->pivots);
    uint32_t universal = 0, most = 0, best = 0;
    uint64_t ends = 0;
    for (uint32_t word = 0; word < frame->words; word++) {
        uint64_t dropped = 0;
        for (uint64_t bits = frame->candidates[word]; bits; bits &= bits - 1, degree++) {
            bool is_universal = *degree + 1 == count;
            uint32_t own = is_universal ? 0 : *degree;
            universal += is_universal;
            ends += own;
            dropped |= is_universal || own + 1 < needed ? bits & -bits : 0;
            best = own > most ? word * ROW_WORD_BITS + __builtin_ctzll(bits) : best;
            most = larger(most, own);
        }
        frame->candidates[word] ^= dropped;
    }
    frame->pivots += universal;
    if (most <= universal + 1 || frame->held + 2 >= pivoter->sizes.most) {
        /* The others have no triangle, or none is wanted. */
        uint64_t others = count - universal;
        add_leaves(pivoter, frame->held, frame->pivots, 1);
        add_leaves(pivoter, frame->held + 1, frame->pivots, others);
        add_leaves(pivoter, frame->held + 2, frame->pivots, (ends - others * universal) / 2);
    } else if (most + 1 >= needed) {
        frame->best = best;
    }
    return count;
}

/* Moves the cliques of one of the best's non-neighbours to `part`. False if it has no more. */
static bool branch(const struct pivoter *pivoter, struct pivot_frame *frame,
                   struct pivot_frame *part)
{
    const uint64_t *row = matrix_row(pivoter->matrix, frame->best);
    for (uint32_t word = frame->words; word-- > 0;) {
        uint64_t apart = frame->candidates[word] & ~row[word];
        if (word == frame->best / ROW_WORD_BITS)
            apart &= ~(UINT64_C(1) << frame->best % ROW_WORD_BITS);
        if (!apart)
            continue;
        uint32_t bit = ROW_WORD_BITS - 1 - __builtin_clzll(apart);
        frame->candidates[word] ^= UINT64_C(1) << bit;
        *part = (struct pivot_frame){frame->held + 1, frame->pivots, UNEXAMINED, frame->words,
                                     part->candidates};
        uint32_t count = pivoter->kernels->and_store(
            frame->candidates, matrix_row(pivoter->matrix, word * ROW_WORD_BITS + bit),
            frame->words, part->candidates);
        if (part->held + part->pivots + count < pivoter->sizes.least)
            part->words = 0;
        return true;
    }
    return false;
}

uint64_t pivoter_run(struct pivoter *pivoter, uint64_t steps)
{
    uint64_t taken = 0;
    for (; pivoter->depth && taken < steps; taken += STEPS_PER_FRAME) {
        struct pivot_frame *frame = &pivoter->stack[pivoter->depth - 1];
        if (frame->best != UNEXAMINED && branch(pivoter, frame, frame + 1)) {
            frame++;
            pivoter->depth++;
        }
        frame->best = UNEXAMINED;
        uint64_t count = frame->held ? examine(pivoter, frame) : 0;
        taken += count * frame->words;
        pivoter->depth -= frame->best == UNEXAMINED;
    }
    return taken;
}

/* The top frame stays, so that work cannot be passed round for ever. */
struct pivot_frame *pivoter_spare_frame(struct pivoter *pivoter, uint32_t words)
{
    for (uint32_t depth = 0; depth + 1 < pivoter->depth; depth++)
        if (pivoter->stack[depth].held && pivoter->stack[depth].words <= words)
            return &pivoter->stack[depth];
    return NULL;
}

/* A frame that has been given whole holds nothing. */
void pivoter_give(struct pivoter *pivoter, struct pivot_frame *frame, struct pivot_frame *part)
{
    if (branch(pivoter, frame, part))
        return;
    copy_frame(part, *frame);
    frame->held = 0;
    frame->best = UNEXAMINED;
}
