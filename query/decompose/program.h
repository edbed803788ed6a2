/* What an engine runs to count by decomposition. Vertices are numbered as in the dag by degree.
 *
 * A node is a number, or an array of them over vertices or edges, made from earlier nodes. Numbers
 * and vertex values have 128 bits and edge values 64. The planner has bounded them all, so only a
 * signed sum wraps, and that ends where it should. */
#pragma once

#include "query/count.h"
#include "query/decompose/counted.h"
#include "runtime/portable.h"

enum { MAX_INPUTS_OF_NODE = 8, MAX_STEPS = 24, MAX_LOOKUPS = 4 };

/* How an edge of the graph points, seen from one end. Sets of these are masks. */
enum { ONLY_OUT = 1 << 1, ONLY_IN = 1 << 2, BOTH_WAYS = 1 << 3, ANY_WAY = 7 << 1 };

static inline uint8_t directions_reversed(uint8_t directions)
{
    return (directions & BOTH_WAYS) | (directions & ONLY_OUT) << 1 | (directions & ONLY_IN) >> 1;
}

/* Twice a node's number, plus 1 if its edges are to be read from their other ends. Node 0 stands
 * for the weight 1 everywhere. */
typedef uint16_t weight_ref;

enum node_kind {
    NODE_ONE,
    NODE_LISTS,      /* Each vertex's neighbours that have `label`, by one of `directions`. */
    NODE_PINS,       /* 1 at `pin`, or at the members of a list of pins. */
    NODE_NEIGHBOURS, /* The sum over a vertex's `lists` of inputs[0] at the edge times inputs[1] at
                        its other end. */
    NODE_PRODUCT,    /* Of its inputs, at the vertices with `label` or the edges of `lists`. */
    NODE_SUM,        /* Of its inputs, times their coefficients if they are over vertices. */
    NODE_TRIANGLES,  /* At each edge, whatever their directions. */
    NODE_CLIQUES,    /* The embeddings of the plan's clique number `first`. */
    NODE_CORE,       /* The sum of what its programs find. */
    NODE_COLUMN,     /* inputs[0] divided by coefficients[0] becomes column `first` of the tally. */
};

/* A product over the graph is the sum of that over the vertices. An edge's value is 0 for a node
 * whose `lists` lack it. */
enum node_extent { OVER_GRAPH, OVER_VERTICES, OVER_EDGES };

struct node {
    uint8_t kind, extent, directions, input_count;
    uint16_t lists;
    uint16_t is_symmetric; /* An edge has the same value from either end. */
    uint32_t label, pin;
    uint32_t first, count; /* Of a list of pins, or of a core's segments. */
    weight_ref inputs[MAX_INPUTS_OF_NODE];
    int64_t coefficients[MAX_INPUTS_OF_NODE];
};

/* A core is a term that no vertex or edge cuts in two. A program counts one by fixing its vertices
 * one after another, each at a level, until the rest form a forest. It then passes sums along the
 * forest's edges, in tables that hold a number for some of the graph's vertices.
 *
 * A step runs through the vertices x of a table or of a fixed vertex's list, and gives each a
 * value: the product of its entry or edge, its weight, and its entries in the `lookups`. If it has
 * `inner` lists, it also runs through the y in each x's, whose values are products likewise. */
enum action {
    FILL,       /* Its table gets each x's value, times the sum of those of the x's y. */
    PUSH,       /* Its table gets, at each y, the sum of the y's value times each of its x's. */
    FIX,        /* What FILL would store becomes the next level's vertices and their factors. */
    MULTIPLY,   /* The sum of that is a factor of all that this level finds. */
    ADD_TO_END, /* That, times all factors, goes to the node. The program's last step. */
};

enum table_width { ONLY_ONES, NARROW, WIDE }; /* The last two have 32 and 64 bits. */

enum { NO_TABLE = 0xff };

struct reach {
    uint16_t lists, weights; /* Nodes. The weights lie on those lists. */
    uint16_t after, before;  /* Masks of the levels whose vertices have lower and higher numbers. */
};

/* A table has the number of the step that makes it. */
struct core_step {
    struct reach outer, inner; /* The first has no lists if x comes from `source`, a table. */
    uint16_t weights;          /* Of x. */
    uint8_t source;            /* Or a level. */
    uint8_t lookups[MAX_LOOKUPS], lookup_count, inner_lookup;
    int8_t inner_order; /* Negative if y must be below x, positive if above. */
    uint8_t level, action, width;
    uint8_t tables_left; /* That this and the later steps make. */
    uint8_t is_source;
    /* It is a push that ends the program, which finds the sum of the squares of its table's
     * entries. Each addition raises that by an amount that follows from the entry before it. */
    uint8_t squares;
};

PORTABLE_FUNCTION bool is_last_step(const struct core_step *step)
{
    return step->action == ADD_TO_END || step->squares;
}

/* Where a core's value is kept: at a level's vertex, or at one of the last step's. */
enum { AT_X = TERM_VERTICES, AT_Y, NOWHERE };

struct core_program {
    struct core_step steps[MAX_STEPS]; /* By rising level. */
    uint64_t times;                    /* How often it counts. */
    uint32_t label;                    /* Of level 0, the root. */
    uint16_t weights;                  /* Likewise. */
    uint8_t step_count;
    uint8_t ends[2]; /* AT_Y is only ever second, and after AT_X. */
    /* For a value at vertices, the mask of the levels whose vertices get all that it finds, too. */
    uint16_t further_ends;
};

/* The vertices that it fixes, with the root. */
static inline int levels_of(const struct core_program *program)
{
    return program->steps[program->step_count - 1].level + 1;
}

/* The threads that work on one root in a GPU: a block of one of four sizes, or a group of lanes.
 */
enum team_size { LARGE_TEAM, MEDIUM_TEAM, SMALL_TEAM, ONE_WARP, GROUP_OF_LANES, TEAM_SIZES };

/* A group keeps no tables. It can run a program whose tables are only the root's own lists. */
static inline bool runs_in_groups(const struct core_program *program)
{
    for (const struct core_step *step = program->steps; step < program->steps + program->step_count;
         step++)
        if (step->action == PUSH || step->action == FIX || !step->outer.lists ||
            step->lookup_count || (step->action == FILL && step->inner.lists))
            return false;
    return true;
}

/* Tasks that run one program. Each has some roots, or a part of one's work: see task_takes(). A
 * core's segments go by team size. */
struct segment {
    uint64_t first_task, end_task; /* Counted through all of the core's. */
    uint32_t first_root, end_root, task_roots, parts;
    uint32_t program, hubs, sharers;
    uint16_t team_size;
    uint16_t chunk_shift; /* The logarithm of how many inner lists are worth a warp's while. */
};

struct root_task {
    uint32_t program, root, end_root, part, parts, hubs, sharers;
};

PORTABLE_FUNCTION struct root_task root_task_at(const struct segment *segments, uint32_t count,
                                                uint64_t task)
{
    for (; count > 1; count -= count / 2)
        segments += segments[count / 2].first_task <= task ? count / 2 : 0;
    uint32_t index = (uint32_t)(task - segments->first_task), parts = segments->parts;
    uint32_t root = segments->first_root + index / parts * segments->task_roots;
    uint32_t end = root + segments->task_roots;
    struct root_task found = {
        segments->program, root,  end < segments->end_root ? end : segments->end_root,
        index % parts,     parts, segments->hubs,
        segments->sharers};
    return found;
}

/* Whether the task goes on with `x` as the vertex after `level`. A root's parts take the vertices
 * of level 1 in turn. But under two hubs lies far more than a part should have, so each of the
 * first `hubs` goes to several parts, no more than there are, and those divide its level 2. */
PORTABLE_FUNCTION bool task_takes(const struct root_task *task, uint32_t level,
                                  const uint32_t *fixed, uint32_t x)
{
    if (task->parts == 1 || level > 1)
        return true;
    uint32_t first = level ? fixed[1] : x, sharers = first < task->hubs ? task->sharers : 1;
    if (level && sharers == 1)
        return true;
    uint32_t turn = (task->part + task->parts - first * sharers % task->parts) % task->parts;
    return level ? x % sharers == turn : turn < sharers;
}

/* The step that a level begins with, after the one that fixes its vertex. */
PORTABLE_FUNCTION uint32_t first_step_of(const struct core_program *program, uint32_t level)
{
    uint32_t step = 0;
    while (program->steps[step].level < level)
        step++;
    return step;
}

/* The numbers in [low, high). */
struct bounds {
    uint32_t low, high;
};

PORTABLE_FUNCTION struct bounds bounds_of(const struct reach *reach, const uint32_t *fixed,
                                          uint32_t vertices)
{
    struct bounds bounds = {0, vertices};
    for (uint32_t level = 0, levels = reach->after | reach->before; levels >> level; level++) {
        if (reach->after >> level & 1 && fixed[level] >= bounds.low)
            bounds.low = fixed[level] + 1;
        if (reach->before >> level & 1 && fixed[level] < bounds.high)
            bounds.high = fixed[level];
    }
    bounds.high = bounds.high < bounds.low ? bounds.low : bounds.high;
    return bounds;
}
