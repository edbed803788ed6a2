/* Guesses at a search's work by random descents through it (Knuth, 1975). No statistics could tell
 * how soon labels, directions and absent edges cut it short. At each level a descent tries a few
 * candidates, and follows one that passes, the more likely the longer its list. Host and device
 * code share this, and the same descents give the same result on every rank. */
#pragma once

#include "query/decompose/counted.h"
#include "query/decompose/statistics.h"
#include "query/plan.h"

enum { PROBE_TRIES = 32, MOST_PROBES = 1024, PROBED_SETS = TERM_VERTICES + 3 };

/* Where directions lie beside the lists, an arc takes a search even at a hub that has a row of
 * bits. */
enum { TESTS_FOR_AN_ARC = 4 };

/* In the numbering by degree. A directed graph has either `directions` or its leaving arcs. */
struct probed_graph {
    const uint64_t *offsets, *leaving_offsets;
    const uint32_t *neighbours, *leaving, *labels, *number_of;
    const uint8_t *directions;
    uint32_t vertices;
    struct band_starts starts;
};

struct probed_search {
    struct match_step sets[PROBED_SETS]; /* As search_set() gives them. */
    int visited, set_count;
};

/* Of the whole search, if all roots of the band were like this descent's. */
struct probe_result {
    float nodes; /* Partial matches. */
    float tests; /* Of candidates, at the visited levels. */
    /* Likewise for the tail: if it is sized for each match, and if only when what it needs changes.
     */
    float tail_tests, fewest_tail_tests;
};

struct descent {
    uint32_t path[TERM_VERTICES];
    float matches[TERM_VERTICES + 1]; /* Partial ones, by their length. */
    uint64_t random;
    struct probe_result result;
};

/* Where a set's candidates are drawn from: a list, or without `ids` the numbers from `first`. */
struct probe_source {
    const uint32_t *ids;
    uint32_t first, length;
    int level; /* Whose list it is, or -1. */
};

PORTABLE_FUNCTION uint32_t probe_degree(const struct probed_graph *graph, uint32_t vertex)
{
    return (uint32_t)(graph->offsets[vertex + 1] - graph->offsets[vertex]);
}

PORTABLE_FUNCTION bool list_has(const uint64_t *offsets, const uint32_t *ids, uint32_t from,
                                uint32_t to, uint64_t *entry)
{
    *entry = offsets[from] + neighbours_below(offsets, ids, from, to);
    return *entry < offsets[from + 1] && ids[*entry] == to;
}

/* 0 if they are not joined; otherwise 1 for an arc from `from`, plus 2 for one to it. */
PORTABLE_FUNCTION uint32_t arcs_between(const struct probed_graph *graph, uint32_t from,
                                        uint32_t to)
{
    uint64_t entry;
    if (graph->leaving)
        return list_has(graph->leaving_offsets, graph->leaving, from, to, &entry) +
               2U * list_has(graph->leaving_offsets, graph->leaving, to, from, &entry);
    if (!list_has(graph->offsets, graph->neighbours, from, to, &entry))
        return 0;
    return graph->directions ? graph->directions[entry] : 3;
}

/* Adds the set's work to the result. Descent `number` has its root in one band. */
PORTABLE_FUNCTION struct probe_source probe_open(const struct probed_graph *graph,
                                                 const struct probed_search *search,
                                                 struct descent *probe, int set, uint32_t number)
{
    const struct match_step *step = &search->sets[set];
    uint32_t bound = graph->vertices;
    int placed = set < search->visited ? set : search->visited, settled = 0, tests = -1;
    for (int level = 0; level < placed; level++) {
        if (step->below >> level & 1 && probe->path[level] < bound)
            bound = probe->path[level];
        settled = (step->joined | step->apart | step->below) >> level & 1 ? level + 1 : settled;
        tests += (int)((step->joined | step->apart) >> level & 1);
    }
    struct probe_source source = {NULL, 0, bound, -1};
    for (int level = 0; level < placed; level++) {
        uint32_t vertex = probe->path[level];
        uint32_t length = !(step->joined >> level & 1) ? UINT32_MAX
                          : step->below
                              ? neighbours_below(graph->offsets, graph->neighbours, vertex, bound)
                              : probe_degree(graph, vertex);
        struct probe_source list = {graph->neighbours + graph->offsets[vertex], 0, length, level};
        source = length <= source.length ? list : source;
    }
    if (step->pin != NO_PIN) {
        struct probe_source pin = {&graph->number_of[step->pin], 0, 1, -1};
        source = pin;
    } else if (set == 0 && search->visited) {
        source.first = graph->starts.at[number % BANDS];
        source.length = graph->starts.at[number % BANDS + 1] - source.first;
        probe->matches[0] = BANDS;
    }
    tests += step->label != NO_LABEL || step->arc_from || step->arc_to;
    if (graph->directions && (step->arc_from || step->arc_to))
        tests *= TESTS_FOR_AN_ARC;
    float length = (float)source.length;
    if (step->reuse >= 0 && probe->matches[step->reuse + 1] < length * probe->matches[step->reuse])
        length = probe->matches[step->reuse + 1] / probe->matches[step->reuse];
    if (set < search->visited) {
        probe->result.tests += probe->matches[set] * length * (float)(tests > 1 ? tests : 1);
    } else if (tests > 0) {
        probe->result.tail_tests += probe->matches[placed] * length * (float)tests;
        probe->result.fewest_tail_tests += probe->matches[settled] * length * (float)tests;
    }
    return source;
}

PORTABLE_FUNCTION uint32_t probe_tries(struct probe_source source)
{
    return source.length < PROBE_TRIES ? source.length : (uint32_t)PROBE_TRIES;
}

/* One from each stretch of the source. */
PORTABLE_FUNCTION uint32_t probe_candidate(const struct descent *probe, struct probe_source source,
                                           uint32_t turn)
{
    uint64_t place =
        ((uint64_t)turn * source.length + probe->random % source.length) / probe_tries(source);
    return source.ids ? source.ids[place] : source.first + (uint32_t)place;
}

/* How much it deserves to be followed; 0 if it does not pass. */
PORTABLE_FUNCTION uint32_t probe_merit(const struct probed_graph *graph,
                                       const struct match_step *step, const struct descent *probe,
                                       struct probe_source source, int level, uint32_t vertex)
{
    uint32_t degree = probe_degree(graph, vertex);
    if (degree < step->min_degree ||
        (step->label != NO_LABEL && graph->labels[vertex] != step->label))
        return 0;
    for (int earlier = 0; earlier < level; earlier++) {
        uint32_t needed = (uint32_t)(step->arc_to >> earlier & 1) |
                          (uint32_t)(step->arc_from >> earlier & 1) << 1;
        uint32_t barred = (uint32_t)(step->no_arc_to >> earlier & 1) |
                          (uint32_t)(step->no_arc_from >> earlier & 1) << 1;
        bool is_joined = step->joined >> earlier & 1;
        if (vertex == probe->path[earlier])
            return 0;
        if (!(is_joined || step->apart >> earlier & 1) || (earlier == source.level && !needed))
            continue;
        uint32_t arcs = arcs_between(graph, vertex, probe->path[earlier]);
        if ((arcs != 0) != is_joined || needed & ~arcs || barred & arcs)
            return 0;
    }
    return (degree < 1 << 24 ? degree : 1 << 24) + 1;
}

/* Where the candidate to follow lies among the `total` of the merits. */
PORTABLE_FUNCTION uint32_t probe_pick(const struct descent *probe, uint32_t total)
{
    return (uint32_t)(probe->random >> 32) % total;
}

/* `passed` of the tries have passed, and `vertex` is followed. */
PORTABLE_FUNCTION void probe_follow(const struct probed_graph *graph, const struct match_step *step,
                                    struct descent *probe, struct probe_source source, int level,
                                    uint32_t passed, uint32_t vertex, float share_of_merit)
{
    float listed = step->list.count ? (float)step->list.count / (float)graph->vertices : 1;
    float each = probe->matches[level] * listed * (float)source.length / (float)probe_tries(source);
    probe->result.nodes += each * (float)passed;
    probe->matches[level + 1] = each / share_of_merit;
    probe->path[level] = vertex;
    probe->random = mix_bits(probe->random);
}

PORTABLE_FUNCTION struct descent probe_start(uint32_t number)
{
    struct descent probe = {{0}, {1}, mix_bits(number + 1), {0, 0, 0, 0}};
    return probe;
}
