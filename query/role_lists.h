/* Under a second plan, a step whose candidates are a small part of its neighbours' lists gets lists
 * of its own: for each vertex, just the neighbours that have the step's roles, and the direction
 * that all its arcs have. So they are split by label and more. They change no set of candidates,
 * and ranks need not have the same. */
#pragma once

#include "query/filter.h"
#include "query/plan.h"

/* One kind of list. Steps that ask the same share it. */
struct role_list_kind {
    uint64_t roles;         /* A member has all of these. */
    uint64_t owners;        /* A vertex with none of these roles has an empty list. */
    bool only_out, only_in; /* At most one. */
};

/* List v of kind k is list k * vertices + v of one CSR. */
struct role_list_kinds {
    int count;
    struct role_list_kind kinds[MAX_PATTERN_VERTICES];
};

/* A bound on one kind's part of that CSR, and on the scratch to build it. */
static inline uint64_t role_list_bytes(uint32_t vertices, uint64_t entries)
{
    return (sizeof(uint64_t) + 1) * vertices + sizeof(uint32_t) * entries;
}

/* Sets each step's `role_lists`, as far as `room` allows, and the last steps first. With `always`,
 * which is for tests, it does not ask whether they pay. */
void role_lists_choose(struct role_list_kinds *chosen, struct match_search *search,
                       const struct role_report *report, uint32_t vertices, uint64_t room,
                       bool always);
