/* One worker's depth-first search. Its stack is plain data, so it can pause after any step, and can
 * hand a part of any level to another walker. */
#pragma once

#include "cpu/match/search/frame.h"
#include "cpu/match/search/groups.h"
#include "jobs/match/match.h"

#include <stdalign.h>

/* Measuring the tail of the present partial match, or a group that it settles. Their sets come in
 * windows too. */
struct tail_measure {
    bool under_way;
    const struct match_group *group; /* NULL for the tail. */
    int set;
    uint32_t next;
    uint32_t sizes[TAIL_SETS];
};

struct walker {
    alignas(CACHE_LINE) uint128_t found; /* Capped, as in query/tail.h. Not for a listing. */
    int depth;                           /* Frames in use. */
    struct frame frames[MAX_PATTERN_VERTICES];
    struct tail_measure tail;
    struct group_measure group;
    /* If the plan has groups: the product of the ways to fill those up to each depth. */
    uint128_t weights[MAX_PATTERN_VERTICES + 1];
    uint64_t split_at; /* The finder's clock when a piece was last split off. */
    struct finder finder;
};

/* A walker that is zeroed, apart from its finder, is idle. */
bool walker_is_idle(const struct walker *walker);
/* Gives an idle walker the whole search. */
void walker_start(struct walker *walker);

/* Takes about `steps` steps. False if it became idle or `rows` is full. Several walkers may share
 * `rows`, whose count they can leave above its capacity. */
bool walker_advance(struct walker *walker, uint64_t steps, struct chunk *rows);

/* The shallowest level at which the walker has work to spare, or -1. */
int walker_spare_level(const struct walker *walker);
/* Moves about half of that work to an idle walker. Neither may be running. */
void walker_give(struct walker *giver, struct walker *taker);

/* Likewise, but to a piece, whose `parts` is 0 if there turns out to be nothing to spare. */
void walker_split(struct walker *giver, struct job_piece *piece);
/* Gives an idle walker a piece, which may leave it idle. */
void walker_take(struct walker *taker, const struct job_piece *piece);

/* A guess at the part of the whole search that this walker still has to do. It never grows, and
 * giving work away keeps the total. */
double walker_remaining(const struct walker *walker);
