/* A plan's search, restated for one graph in terms of its search view. Immutable once written. */
#pragma once

#include "cpu/match/search/view.h"

enum { TAIL_SETS = 3, MOST_SETS = MAX_PATTERN_VERTICES + TAIL_SETS, NO_BASE = -1 };

/* Bit i of a mask stands for a list of the vertex at level i. */
struct conditions {
    uint64_t inside[DIRECTIONS], outside[DIRECTIONS];
    bool labelled, filtered;
};

enum set_kind {
    SET_EVERYTHING, /* There are no conditions. */
    SET_LIST,       /* One list that exists already: a vertex's, a label's, or the pins. */
    SET_COMPUTED,
};

struct set_recipe {
    enum set_kind kind;
    struct conditions all;
    int depth; /* The conditions name no level from this on, so the set outlasts changes there. */

    /* An earlier set that includes this one, and what its members must satisfy to belong. */
    int base;
    struct conditions beyond_base;
    bool is_base;

    uint64_t below, above, distinct, roles;
    uint32_t role_lists;   /* As in the step. */
    uint32_t degree_limit; /* Vertices from this number on have too few neighbours. */
    uint32_t label, pin;   /* The pin is in the search view's numbering. */
    struct span pinned;    /* That pin, or the pin list; empty if there is neither. */
    bool knows_members;    /* Of the label. Otherwise each candidate's is looked up. */
    struct span label_members;
};

struct program {
    const struct match_search *search;
    struct search_view view;
    struct set_recipe sets[MOST_SETS];
    uint8_t first_group[MAX_PATTERN_VERTICES + 1]; /* Of those with at least each depth. */
};

/* `listed` is as in the query, but in the view's numbering. The program must not move. */
void program_write(struct program *program, const struct match_search *search,
                   const struct search_view *view, const uint32_t *listed);
