/* How a pattern will be counted or listed. Both engines follow the same plan. */
#pragma once

#include "query/pattern.h"
#include "query/summation.h"
#include "runtime/control.h"

/* The search maps the pattern's vertices one at a time; the i-th is level i. A step says what the
 * graph's vertex at its level must satisfy. Bit i of a mask stands for the vertex at the earlier
 * level i. */
struct match_step {
    uint64_t joined, apart;          /* It has, or has not, an edge or any arc with these. */
    uint64_t arc_from, arc_to;       /* These arcs must be there; a subset of `joined`. */
    uint64_t no_arc_from, no_arc_to; /* These must not; likewise. */
    /* It must have a lower number than these, in any one numbering of the graph that the engine
     * likes. That breaks the pattern's symmetries: each subgraph is reached exactly once. A listing
     * of all embeddings has none. */
    uint64_t below;
    /* Likewise, but a higher number. Only a listing has any, and they are among `distinct`. */
    uint64_t above;
    /* It must differ from these. The conditions above already set it apart from the rest. */
    uint64_t distinct;
    uint32_t label, pin;
    uint32_t min_degree; /* Only prunes: ignoring it changes no answer. 0 if it would not prune. */
    /* So many of a match's vertices, from this level on, meet these conditions; with fewer
     * candidates the branch cannot be finished. It only prunes too, and is 0 in place of 1. */
    uint32_t min_candidates;
    /* An earlier level whose candidates, under the same partial match, include every vertex that
     * can stand here in a whole match; or -1. The masks above are complete even so. */
    int reuse;
    struct pin_list list;
    uint32_t role_lists; /* One more than the kind that it draws on (query/role_lists.h), or 0. */
    /* In a second plan (query/replan.h) it must have all of these roles (query/filter.h), which are
     * vertices of the pattern. They imply its label, its pins and its degree. Otherwise 0. */
    uint64_t roles;
};

static inline bool step_is_pinned(const struct match_step *step)
{
    return step->pin != NO_PIN || step->list.count;
}

/* A count need not visit the last levels, if no condition links them to one another except that
 * they differ. They form one or two classes of interchangeable vertices, and the ways to finish a
 * partial match follow from the sizes of the classes' candidate sets: see query/tail.h. */
struct match_tail {
    uint32_t chosen[2]; /* Vertices in each class. The second may be 0; for a listing both are. */
    /* Each class's candidates and then, if they can overlap, those that are in both. Their masks
     * name only visited levels, and their min_degree is 0. A pinned one is the whole tail. */
    struct match_step sets[3];
    int set_count;
};

/* A listing that stops before so many may be planned for its first rows. */
enum { MANY_ROWS = 1 << 16 };

enum { MAX_GROUP_SETS = 4, MAX_GROUPS = 2 * MAX_PATTERN_VERTICES };

/* A second plan also counts further vertices that are joined only to visited ones. Those whose
 * candidates can overlap form a group. Groups are independent of each other and of the tail, so a
 * partial match counts for the product of the ways to fill them. A group has at most two classes of
 * interchangeable vertices, or else at most MAX_GROUP_SETS vertices. */
struct match_group {
    uint8_t first, sets; /* The steps that give its classes' candidates. */
    uint8_t chosen[MAX_GROUP_SETS];
    uint8_t depth; /* So many levels settle it; at least 1. */
    /* It is one set of a deeper group, and counts for 1 unless that has too few candidates. Their
     * `distinct` is cut to this depth. */
    bool only_checks;
};

/* Engines try the hubs first, and number them lowest. */
enum symmetry_breaking {
    /* All by `below`, which cuts the hubs' lists short, and makes the whole search quickest. */
    FOR_ALL_ROWS,
    /* By `above`, except among twins. A large pattern's first branches would otherwise be held to
     * too few vertices, and could take for ever to find that out. */
    FOR_FIRST_ROWS,
    NOT_BROKEN,
};

struct match_search {
    int levels;                                    /* The pattern's vertices. */
    int visited;                                   /* The levels before the tail; may be 0. */
    int vertex_at[MAX_PATTERN_VERTICES];           /* The pattern's vertex at each level. */
    struct match_step steps[MAX_PATTERN_VERTICES]; /* [visited + grouped_sets] */
    struct match_tail tail;

    int grouped_sets, group_count;
    struct match_group groups[MAX_GROUPS]; /* By rising depth. */

    struct pattern pattern; /* To plan again from. */
    enum symmetry_breaking breaking;
};

/* A search has a set of candidates for each visited level, then the tail's, and then the groups'.
 */
static inline int search_set_count(const struct match_search *search)
{
    return search->visited + search->tail.set_count + search->grouped_sets;
}

static inline const struct match_step *search_set(const struct match_search *search, int set)
{
    if (set < search->visited)
        return &search->steps[set];
    return set < search->visited + search->tail.set_count
               ? &search->tail.sets[set - search->visited]
               : &search->steps[set - search->tail.set_count];
}

struct formula;

struct match_plan {
    /* With a formula the engine takes the summation and nothing else; without, it searches. */
    const struct formula *formula;
    struct summation_query summation;
    struct match_search search;
    /* Their product is the number of the pattern's symmetries. */
    uint8_t orbit_sizes[MAX_PATTERN_VERTICES];
    int vertices;
    bool listing;
};

struct plan_request {
    const struct pattern *pattern; /* Has arcs only if the graph is directed. */
    bool listing;
    bool search_only;
    bool all_embeddings; /* Of a listing: it breaks no symmetry. */
    bool wants_few_rows;

    uint32_t vertices;
    uint64_t edges;
    bool directed;
    const struct labels *labels; /* May be NULL. */
};

/* Takes microseconds for most patterns. Fails only if stopped, or if the host is out of memory. */
bool plan_match(struct match_plan *plan, const struct plan_request *request,
                const struct control *control, struct error *err);

/* What a formula counts and from what, for people: "house", "4-cycles and triangles at each edge".
 */
const char *formula_name(const struct formula *formula);
const char *formula_method(const struct formula *formula);
/* False if the sums are those of no graph. */
bool formula_evaluate(const struct formula *formula, const struct count sums[FORMULA_SUMS],
                      struct count *subgraphs);

/* Subgraphs times symmetries. */
struct count plan_embeddings(const struct match_plan *plan, const struct count *subgraphs);
