#include "jobs/match/staging.h"

#include <assert.h>
#include <string.h>

/* The `end` of items that have yet to be counted. It keeps a stride from overflowing. */
static const uint64_t UNCOUNTED = UINT64_C(1) << 48;

/* The first word of a piece's detail says what the rest is. */
enum { FRESH_PIECE, WORK_PIECE, BRANCH_PIECE };
enum { DETAIL_BYTES = sizeof((struct job_piece *)0)->detail - sizeof(uint32_t) };
static_assert(sizeof(struct summation_work) <= DETAIL_BYTES, "work must fit in a piece");
static_assert(BRANCH_WORDS * sizeof(uint32_t) <= DETAIL_BYTES, "a branch must fit in a piece");

/* Those of `sums` that the earliest stage works out. */
static uint32_t first_stage_of(const struct summation_staging *staging, uint32_t sums)
{
    uint32_t lowest = sums & -sums;
    for (int i = 0; i < SUM_GROUPS; i++)
        if (staging->groups[i] & lowest)
            return staging->groups[i] & sums;
    return lowest;
}

static struct summation_work fresh_work(struct summation_staging *staging, uint32_t part,
                                        uint32_t parts)
{
    uint32_t sums = staging->query.sums;
    struct summation_work work = {sums & ~(part == 0 ? 1U << SUM_EDGE_TRIANGLES : TERM_SUMS)};
    if (needs_each_edge(sums))
        staging->has_first_piece |= part == 0;
    else
        work.triangles = (struct portion){staging->triangle_units * part / parts,
                                          staging->triangle_units * (part + 1) / parts, 1};
    for (uint32_t rest = sums & ~TERM_SUMS; rest; rest &= ~first_stage_of(staging, rest))
        for (int i = 0; i < STAGE_PORTIONS; i++)
            work.of_sum[__builtin_ctz(rest) - SUM_CLIQUES][i] =
                (struct portion){part, UNCOUNTED, parts};
    return work;
}

const uint32_t *staging_take(struct summation_staging *staging, const struct job_piece *piece)
{
    struct summation_work *work = &staging->work;
    if (piece->detail[0] == FRESH_PIECE)
        *work = fresh_work(staging, piece->part, piece->parts);
    else if (piece->detail[0] == WORK_PIECE)
        memcpy(work, piece->detail + 1, sizeof *work);
    else
        *work = (struct summation_work){.sums = 1U << SUM_CLIQUES};
    if (needs_each_edge(work->sums))
        staging->edge_units =
            (struct portion){staging->edge_units.next, staging->triangle_units, 1};

    staging->stages_done = 0;
    staging->stages = staging_current(staging).sum == SUM_EDGE_TRIANGLES;
    for (uint32_t rest = work->sums; rest; rest &= ~first_stage_of(staging, rest))
        staging->stages++;
    return piece->detail[0] == BRANCH_PIECE ? piece->detail + 1 : NULL;
}

struct summation_stage staging_current(struct summation_staging *staging)
{
    struct summation_work *work = &staging->work;
    struct portion *units =
        needs_each_edge(staging->query.sums) ? &staging->edge_units : &work->triangles;
    if (portion_count(*units))
        return (struct summation_stage){SUM_EDGE_TRIANGLES, units};
    int sum = __builtin_ctz(work->sums | 1U << FORMULA_SUMS);
    bool is_divided = sum >= SUM_CLIQUES && sum < FORMULA_SUMS;
    return (struct summation_stage){sum, is_divided ? work->of_sum[sum - SUM_CLIQUES] : NULL};
}

void staging_advance(struct summation_staging *staging, struct summation_stage stage, bool is_over,
                     double fraction, uint64_t triangles, struct match_run *run)
{
    if (is_over && stage.sum != SUM_EDGE_TRIANGLES) {
        staging->work.sums &= ~first_stage_of(staging, staging->work.sums);
        if (stage.portions)
            memset(stage.portions, 0, STAGE_PORTIONS * sizeof *stage.portions);
    }
    uint32_t sums = staging->query.sums;
    if (sums >> SUM_EDGE_TRIANGLES & 1 && (staging->has_first_piece || !needs_each_edge(sums)))
        run->sums[SUM_EDGE_TRIANGLES] = count_of((uint128_t)triangles * 3);
    staging->stages_done += is_over;
    run->base.finished = staging_current(staging).sum == FORMULA_SUMS;
    run->base.progress = run->base.finished
                             ? 1
                             : (staging->stages_done + (is_over ? 0 : fraction)) / staging->stages;
}

static void write_piece(struct job_piece *piece, uint32_t kind, const void *detail, size_t bytes)
{
    *piece = (struct job_piece){.parts = 1, .detail = {kind}};
    memcpy(piece->detail + 1, detail, bytes);
}

/* Uncounted items may turn out to be none, so they alone are not worth a piece. */
static bool can_be_halved(const struct summation_work *work)
{
    for (int stage = 0; stage < FORMULA_SUMS - SUM_CLIQUES; stage++)
        for (int i = 0; i < STAGE_PORTIONS; i++)
            if (work->of_sum[stage][i].end != UNCOUNTED &&
                portion_count(work->of_sum[stage][i]) >= 2)
                return true;
    return portion_count(work->triangles) >= 2;
}

bool staging_halve(struct summation_staging *staging, struct summation_work *given)
{
    struct summation_work *work = &staging->work;
    if (!can_be_halved(work))
        return false;
    uint64_t end = work->triangles.end;
    work->triangles.end -= portion_count(work->triangles) / 2;
    *given = (struct summation_work){.triangles = {work->triangles.end, end, 1}};
    for (uint32_t rest = work->sums & ~TERM_SUMS; rest; rest &= ~first_stage_of(staging, rest))
        for (int i = 0, stage = __builtin_ctz(rest) - SUM_CLIQUES; i < STAGE_PORTIONS; i++) {
            given->of_sum[stage][i] = portion_halve(&work->of_sum[stage][i]);
            if (portion_count(given->of_sum[stage][i]))
                given->sums |= first_stage_of(staging, rest);
        }
    return true;
}

void piece_of_work(struct job_piece *piece, const struct summation_work *work)
{
    write_piece(piece, WORK_PIECE, work, sizeof *work);
}

void piece_of_branch(struct job_piece *piece, const void *branch, size_t bytes)
{
    write_piece(piece, BRANCH_PIECE, branch, bytes);
}
