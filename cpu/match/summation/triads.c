/* A triangle's last vertex is its root. A worker marks the root's list with the ways that each
 * member allows as the first vertex, and reads each member's own list past the marks. */
#include "cpu/match/summation/triads.h"

#include "cpu/match/summation/roles.h"
#include "query/triad.h"

/* What starting on a list costs, beside its length. */
enum { STEPS_PER_LIST = 8 };

struct triad_worker {
    alignas(CACHE_LINE) uint128_t found;
    struct root_batch roots;
    uint8_t *marks;            /* [vertices]: zero but for the root's list. */
    uint64_t start, next, end; /* The root's edges, and the first that has not been followed. */
    uint32_t root_ways;
};

struct triads {
    const struct role_graph *graph;
    struct triad_ways ways;
    uint8_t ways_in[UINT8_MAX + 1]; /* Not every processor can count bits. */
    uint32_t burst_steps;
    struct stage *stage;
    struct triad_worker *workers;
};

static uint64_t worker_bytes(uint32_t vertices)
{
    return array_bytes(1, sizeof(struct triad_worker)) + array_bytes(vertices, sizeof(uint8_t));
}

uint64_t triads_bytes(const struct cpu_tuning *tuning, uint32_t vertices, uint64_t spare_bytes)
{
    return array_bytes(1, sizeof(struct triads)) +
           cpu_workers_bytes(tuning, worker_bytes(vertices), spare_bytes);
}

/* What an edge and its target allow. */
static uint32_t edge_ways(const struct role_graph *graph, uint64_t edge, uint32_t of_side,
                          uint64_t of_target)
{
    return ways_at(of_side, graph->arcs ? graph->arcs[edge] : BOTH_ARCS) &
           ways_at(of_target, graph->masks[graph->dag->csr.targets[edge]]);
}

/* These two return the steps that they took. */

static uint64_t open_root(const struct triads *triads, struct triad_worker *worker, uint32_t root)
{
    const struct csr *dag = &triads->graph->dag->csr;
    for (uint64_t edge = worker->start; edge < worker->end; edge++)
        worker->marks[dag->targets[edge]] = 0;
    worker->root_ways = ways_at(triads->ways.of_last, triads->graph->masks[root]);
    worker->start = dag->offsets[root];
    worker->next = worker->start + 1;
    worker->end = worker->root_ways ? dag->offsets[root + 1] : worker->start;
    for (uint64_t edge = worker->start; edge < worker->end; edge++) {
        worker->marks[dag->targets[edge]] = (uint8_t)edge_ways(
            triads->graph, edge, triads->ways.last_to_first, triads->ways.of_first);
    }
    prefetch_lists(dag, (struct span){dag->targets + worker->start, worker->end - worker->start});
    return worker->end - worker->start;
}

static uint64_t follow_edge(const struct triads *triads, struct triad_worker *worker)
{
    const struct role_graph *graph = triads->graph;
    const struct csr *dag = &graph->dag->csr;
    uint64_t edge = worker->next++;
    uint32_t ways = worker->root_ways &
                    edge_ways(graph, edge, triads->ways.last_to_middle, triads->ways.of_middle);
    uint32_t side = side_within(triads->ways.middle_to_first, ways), middle = dag->targets[edge];
    if (!side)
        return 0;
    struct span list = list_of(dag, middle);
    uint64_t found = 0;
    if (graph->arcs) {
        const uint8_t *arcs = graph->arcs + dag->offsets[middle];
        const uint8_t by_arcs[] = {0, ways_at(side, ARC_DOWN), ways_at(side, ARC_UP),
                                   ways_at(side, BOTH_ARCS)};
        for (uint32_t i = 0; i < list.length; i++)
            found += triads->ways_in[worker->marks[list.ids[i]] & by_arcs[arcs[i]]];
    } else {
        for (uint32_t i = 0; i < list.length; i++)
            found += triads->ways_in[worker->marks[list.ids[i]] & ways_at(side, BOTH_ARCS)];
    }
    worker->found += found;
    return list.length;
}

static bool count_triads(void *context, uint32_t index)
{
    const struct triads *triads = context;
    struct triad_worker *worker = &triads->workers[index];
    for (uint64_t steps = 0; steps < triads->burst_steps; steps += STEPS_PER_LIST) {
        uint32_t root;
        if (worker->next < worker->end)
            steps += follow_edge(triads, worker);
        else if (take_root(triads->stage, triads->graph->dag, &worker->roots, &root))
            steps += open_root(triads, worker, root);
        else
            return false;
    }
    return true;
}

static void add_found(void *context, struct count sums[FORMULA_SUMS])
{
    const struct triads *triads = context;
    for (uint32_t i = 0; i < triads->stage->workers.workers; i++) {
        count_add_wide(&sums[SUM_CLIQUES], triads->workers[i].found);
        triads->workers[i].found = 0;
    }
}

void triads_start(struct call *call, struct arrays *arrays, const struct summation_input *input,
                  struct stage *stage)
{
    uint32_t vertices = input->dag->csr.vertices;
    uint32_t count =
        cpu_workers_affordable(call->tuning, worker_bytes(vertices), input->spare_bytes);
    struct triads *triads = arrays_add(call, arrays, 1, sizeof *triads);
    struct triad_worker *workers = arrays_add(call, arrays, count, sizeof *workers);
    if (call->failed)
        return;
    for (uint32_t i = 0; i < count; i++)
        workers[i] = (struct triad_worker){
            .marks = arrays_add_zeroed(call, arrays, vertices, sizeof(uint8_t))};
    *triads = (struct triads){input->roles, triad_ways_of(&input->query.roles),
                              .burst_steps = call->tuning->grain, stage, workers};
    for (uint32_t ways = 0; ways <= UINT8_MAX; ways++)
        triads->ways_in[ways] = (uint8_t)__builtin_popcount(ways);
    *stage = (struct stage){.context = triads,
                            .workers = {count_triads, triads, .workers = count},
                            .finish = add_found,
                            .units = vertices};
}
