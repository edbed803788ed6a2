/* Successors are marked with plain stores. Only if fewer nodes end up marked than there are links
 * does a slower pass look for the node that two of them share. */
#include "cpu/rank_list/links.h"

#include "cpu/graph/graph.h"
#include "cpu/rank_list/fault.h"
#include "cpu/runtime/team.h"

enum { MARKED = 1, MARKED_AGAIN };

struct gathering {
    const struct cpu_graph *graph; /* Or NULL. */
    const struct list_job *job;
    struct links links;
    /* Shared between threads. */
    uint64_t linked, marked;
    uint64_t lowest[FAULT_CYCLE]; /* The node with each kind of fault, or NO_NODE. */
};

uint64_t links_bytes(uint32_t count)
{
    return array_bytes(count, sizeof(struct node)) + array_bytes(count, sizeof(uint8_t));
}

static uint32_t successor_of(struct gathering *gathering, uint32_t node)
{
    const struct list_job *job = gathering->job;
    if (gathering->graph) {
        struct span targets = adjacency_list(&gathering->graph->lists, node);
        if (targets.length > 1)
            atomic_lower(&gathering->lowest[FAULT_TWO_SUCCESSORS], node);
        return targets.length ? targets.ids[0] : NO_NODE;
    }
    uint32_t next = job->successors[node];
    if (next < job->count || next == NO_NODE)
        return next;
    atomic_lower(&gathering->lowest[FAULT_OUT_OF_RANGE], node);
    return NO_NODE;
}

static union amount weight_of(const struct list_job *job, uint32_t node)
{
    if (job->weight_type == WEIGHTS_REAL)
        return (union amount){.real = ((const double *)job->weights)[node]};
    return (union amount){
        .integer = job->weight_type == WEIGHTS_NONE ? 1 : ((const uint64_t *)job->weights)[node]};
}

static void gather_nodes(void *context, struct team_range range)
{
    struct gathering *gathering = context;
    const struct links links = gathering->links;
    uint64_t linked = 0;
    for (uint32_t node = range.begin; node < range.end; node++)
        links.nodes[node] =
            (struct node){successor_of(gathering, node), NO_NODE, weight_of(gathering->job, node)};
    /* A loop of its own has more of these scattered stores under way at once. */
    for (uint32_t node = range.begin; node < range.end; node++)
        if (links.nodes[node].next != NO_NODE) {
            __atomic_store_n(&links.has_predecessor[links.nodes[node].next], MARKED,
                             __ATOMIC_RELAXED);
            linked++;
        }
    __atomic_fetch_add(&gathering->linked, linked, __ATOMIC_RELAXED);
}

static void count_marks(void *context, struct team_range range)
{
    struct gathering *gathering = context;
    uint64_t marked = 0;
    for (uint64_t node = range.begin; node < range.end; node++)
        marked += gathering->links.has_predecessor[node];
    __atomic_fetch_add(&gathering->marked, marked, __ATOMIC_RELAXED);
}

static void find_merges(void *context, struct team_range range)
{
    struct gathering *gathering = context;
    const struct links links = gathering->links;
    for (uint32_t node = range.begin; node < range.end; node++) {
        uint32_t next = links.nodes[node].next;
        if (next != NO_NODE && __atomic_exchange_n(&links.has_predecessor[next], MARKED_AGAIN,
                                                   __ATOMIC_RELAXED) == MARKED_AGAIN)
            atomic_lower(&gathering->lowest[FAULT_TWO_PREDECESSORS], next);
    }
}

bool links_gather(struct call *call, struct arrays *arrays, const struct graph *graph,
                  struct list_job *job, struct links *links)
{
    links->nodes = arrays_add(call, arrays, job->count, sizeof *links->nodes);
    links->has_predecessor = arrays_add_zeroed(call, arrays, job->count, sizeof(uint8_t));
    struct gathering gathering = {(const struct cpu_graph *)graph, job, *links,
                                  .lowest = {NO_NODE, NO_NODE, NO_NODE, NO_NODE}};
    team_for(call, job->count, gather_nodes, &gathering);
    team_for(call, job->count, count_marks, &gathering);
    if (gathering.marked < gathering.linked)
        team_for(call, job->count, find_merges, &gathering);
    for (enum fault_kind kind = FAULT_OUT_OF_RANGE; kind < FAULT_CYCLE && !call->failed; kind++)
        if (gathering.lowest[kind] != NO_NODE)
            call_finds_fault(call, &job->fault, kind, gathering.lowest[kind]);
    links->heads = job->count - gathering.marked;
    return !call->failed;
}
