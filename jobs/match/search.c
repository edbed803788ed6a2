#include "jobs/match/search.h"

#include "graph/model.h"
#include "runtime/fingerprint.h"

struct search_needs search_needs_of(const struct match_query *query)
{
    const struct match_search *search = &query->plan->search;
    struct search_needs needs = {0};
    for (int set = 0; set < search_set_count(search); set++) {
        const struct match_step *step = search_set(search, set);
        needs.labels |= query->labels && step->label != NO_LABEL;
        needs.either_way |= step->apart || step->arc_to || step->joined != step->arc_from;
    }
    return needs;
}

/* The indexes make any search faster, but take time linear in the graph, and the next update throws
 * them away. A pinned search sees little of the graph, so after an update it builds none. The
 * planner puts pins first. Ranks must agree on a numbering, whatever indexes each happens to have.
 */
bool search_uses_own_adjacency(const struct graph *graph, const struct match_query *query,
                               bool has_indexes)
{
    return graph->is_updated && !query->counted_count &&
           step_is_pinned(search_set(&query->plan->search, 0)) &&
           (query->is_distributed || !has_indexes);
}

uint32_t search_list_length(const struct match_search *search, uint32_t first)
{
    for (int set = 0;; set++) {
        struct pin_list list = search_set(search, set)->list;
        if (list.count && list.first == first)
            return list.count;
    }
}

uint64_t fingerprint_add_search(uint64_t fingerprint, const struct match_search *search)
{
    for (int set = 0; set < search_set_count(search); set++) {
        const struct match_step *step = search_set(search, set);
        const uint64_t words[] = {
            step->joined,     step->apart,      step->arc_from, step->arc_to, step->no_arc_from,
            step->no_arc_to,  step->below,      step->distinct, step->label,  step->pin,
            step->list.first, step->list.count, step->roles,    step->above};
        for (size_t i = 0; i < sizeof words / sizeof *words; i++)
            fingerprint = fingerprint_add(fingerprint, words[i]);
    }
    fingerprint = fingerprint_add(fingerprint, search->visited);
    return fingerprint_add(fingerprint,
                           (uint64_t)search->tail.chosen[0] << 32 | search->tail.chosen[1]);
}
