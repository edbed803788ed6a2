/* Union-find without locks, in which the chosen root and otherwise the lower vertex leads, so that
 * the last leaders are the roots. An edge whose ends are joined already closes a cycle. */
#include "cpu/rank_tree/roots.h"

#include "cpu/rank_list/fault.h"
#include "cpu/runtime/team.h"
#include "cpu/sort/offsets.h"

/* How many arcs ahead a target's leader is fetched; the target's own entry, twice as far. */
enum { LOOKAHEAD = 16 };

struct sets {
    struct csr csr;
    uint32_t chosen; /* Or NO_NODE. */
    uint32_t grain;
    struct roots *roots;
    uint64_t *roots_before; /* By grain of vertices, without `chosen`. */
    /* Shared between threads. */
    uint32_t *leaders; /* By vertex: the way to its set's leader. */
    uint64_t on_cycle; /* Or NO_NODE. */
};

uint64_t roots_bytes(const struct cpu_tuning *tuning, uint32_t vertices)
{
    return 2 * array_bytes(vertices, sizeof(uint32_t)) +
           array_bytes(divide_up(vertices, tuning->grain) + 1, sizeof(uint64_t));
}

static void start_sets(void *context, struct team_range vertices)
{
    const struct sets *sets = context;
    for (uint64_t vertex = vertices.begin; vertex < vertices.end; vertex++)
        sets->leaders[vertex] = vertex;
}

static uint32_t step_up(const struct sets *sets, uint32_t vertex)
{
    return __atomic_load_n(&sets->leaders[vertex], __ATOMIC_RELAXED);
}

/* Halves the path as it goes. Whatever races with it, a vertex only ever points up its own set. */
static uint32_t find_leader(const struct sets *sets, uint32_t vertex)
{
    for (;;) {
        uint32_t above = step_up(sets, vertex), higher = step_up(sets, above);
        if (higher == above)
            return above;
        __atomic_store_n(&sets->leaders[vertex], higher, __ATOMIC_RELAXED);
        vertex = higher;
    }
}

/* False if the two were in one set already. */
static bool join(const struct sets *sets, uint32_t a, uint32_t b)
{
    for (;;) {
        a = find_leader(sets, a);
        b = find_leader(sets, b);
        if (a == b)
            return false;
        bool a_leads = a == sets->chosen || (b != sets->chosen && a < b);
        uint32_t follower = a_leads ? b : a;
        if (__atomic_compare_exchange_n(&sets->leaders[follower], &follower, a_leads ? a : b, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return true;
    }
}

static void join_along_arcs(void *context, struct team_range arcs)
{
    struct sets *sets = context;
    const struct csr csr = sets->csr;
    if (__atomic_load_n(&sets->on_cycle, __ATOMIC_RELAXED) != NO_NODE)
        return;
    for (uint64_t arc = arcs.begin, from = 0; arc < arcs.end; arc++) {
        if (arcs.end - arc > 2 * LOOKAHEAD) {
            __builtin_prefetch(&sets->leaders[csr.targets[arc + 2 * LOOKAHEAD]]);
            __builtin_prefetch(&sets->leaders[step_up(sets, csr.targets[arc + LOOKAHEAD])]);
        }
        from = list_holding_from(csr.offsets, csr.vertices, from, arc);
        if (csr.targets[arc] < from && !join(sets, from, csr.targets[arc])) {
            atomic_lower(&sets->on_cycle, from);
            return;
        }
    }
}

static void count_roots(void *context, struct team_range vertices)
{
    const struct sets *sets = context;
    uint32_t count = 0;
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++)
        count += sets->leaders[vertex] == vertex && vertex != sets->chosen;
    sets->roots_before[vertices.begin / sets->grain] = count;
}

/* `tree_rooted_at` takes the place of `leaders`, entry by entry. */
static void number_roots(void *context, struct team_range vertices)
{
    const struct sets *sets = context;
    uint32_t next = (sets->chosen != NO_NODE) + sets->roots_before[vertices.begin / sets->grain];
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++) {
        uint32_t tree = NO_NODE;
        if (sets->leaders[vertex] == vertex) {
            tree = vertex == sets->chosen ? 0 : next++;
            sets->roots->of_tree[tree] = vertex;
        }
        sets->roots->tree_rooted_at[vertex] = tree;
    }
}

bool roots_find(struct call *call, struct arrays *arrays, const struct csr *csr,
                struct id_places places, struct tree_job *job, struct roots *roots)
{
    uint32_t vertices = csr->vertices;
    uint32_t chosen = job->root == NO_NODE ? NO_NODE : id_place_of(places, job->root);
    struct sets sets = {*csr, chosen, call->tuning->grain, roots, .on_cycle = NO_NODE};
    sets.leaders = arrays_add(call, arrays, vertices, sizeof *sets.leaders);
    team_for(call, vertices, start_sets, &sets);
    if (!team_for(call, csr->arcs, join_along_arcs, &sets))
        return false;
    if (sets.on_cycle != NO_NODE)
        return call_finds_fault(call, &job->fault, FAULT_CYCLE,
                                id_vertex_at(places, sets.on_cycle));

    uint32_t grains = divide_up(vertices, sets.grain);
    roots->trees = vertices - csr->arcs / 2;
    roots->of_tree = arrays_add(call, arrays, roots->trees, sizeof *roots->of_tree);
    roots->tree_rooted_at = sets.leaders;
    sets.roots_before = arrays_add(call, arrays, grains + 1, sizeof *sets.roots_before);
    return team_for_ranges(call, vertices, sets.grain, count_roots, &sets) &&
           exclusive_sums(call, sets.roots_before, grains) &&
           team_for_ranges(call, vertices, sets.grain, number_roots, &sets);
}
