/* The course of a decomposition on either engine: which nodes are made and when they are freed, how
 * ranks divide and split them, and how far they have come. The engine does only their work.
 *
 * Ranks share the goals. A core that is a goal is divided by its tasks, and any other goal goes
 * whole to one rank. Each rank makes for itself the nodes that its goals read. */
#pragma once

#include "jobs/match/match.h"
#include "jobs/match/portion.h"
#include "query/decompose/decomposition.h"

struct evaluation {
    struct graph *graph;
    const struct match_query *query;
    struct statistics statistics;
    double search_cost;         /* In nanoseconds, if evaluation_weighs_search(). */
    struct decomposition *plan; /* NULL if the job follows its match_plan. */
    uint64_t spare_bytes;       /* What the engine may take beyond plan->bytes. */
    /* For a search that may race it; 0 once none can. And the time that each has had. */
    uint64_t race_bytes;
    double own_ms, search_ms;

    uint32_t stage; /* In hand; plan->stage_count when there is none. */
    /* Of that stage, if it is a core, those not yet begun. The engine advances it. */
    struct portion tasks;
    struct portion share; /* Of each later goal's tasks, and of the whole goals by their numbers. */
    /* The piece has no goal before this stage, and these tasks of it. */
    uint32_t first;
    struct portion first_tasks;
    bool *is_needed; /* By stage. */
};

/* Bounds what a decomposition takes of the engine's memory, beyond the indexes and any tally. */
uint64_t evaluation_bytes(const struct graph *graph, const struct match_query *query);

/* Whether that is enough to try. If not, evaluation_plan() needs no statistics. */
bool evaluation_has_room(const struct graph *graph, const struct match_query *query);

static inline bool evaluation_weighs_search(const struct match_query *query)
{
    return query->decomposing == IF_QUICKER || query->only_plans;
}

/* `evaluation` starts zeroed but for its first four members, and must then stay where it is.
 * Whatever happens, evaluation_free() must follow. It has no work until it takes a piece. */
bool evaluation_plan(struct evaluation *evaluation, const struct prices *prices,
                     const struct kernels *kernels, struct control *control, struct error *err);
void evaluation_free(struct evaluation *evaluation);

/* Whether the next slice should go to the search. Either guess may be far out, so the search gets a
 * head start where its own often is, and runs beside a decomposition that has overrun. */
bool evaluation_tries_search(const struct evaluation *evaluation);

static inline bool evaluation_is_over(const struct evaluation *evaluation)
{
    return evaluation->stage == evaluation->plan->stage_count;
}

static inline const struct stage_of_plan *evaluation_stage(const struct evaluation *evaluation)
{
    return &evaluation->plan->stages[evaluation->stage];
}

/* Goes on from a stage that is done. release() gets each node that no later one reads, perhaps
 * twice, or without its having been made. */
void evaluation_advance(struct evaluation *evaluation,
                        void (*release)(void *context, uint16_t node), void *context);
double evaluation_progress(const struct evaluation *evaluation);

void evaluation_take(struct evaluation *evaluation, const struct job_piece *piece);
void evaluation_split(struct evaluation *evaluation, struct job_piece *piece);
