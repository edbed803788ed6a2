/* A breadth-first search, on one thread, lists the vertices with parents before children and
 * siblings together in rising order. Sizes then add up backwards along that queue and preorder
 * numbers are handed out forwards, both reading memory in sequence. */
#include "cpu/rank/tree.h"

#include "cpu/graph/graph.h"
#include "cpu/graph/undirected.h"
#include "cpu/rank/fault.h"
#include "cpu/runtime/team.h"

/* How far ahead in the queue a vertex's list is fetched; its offset, twice as far. */
enum { LOOKAHEAD = 8, WORD_BITS = 64 };

struct visit {
    uint32_t vertex;
    uint32_t parent; /* Its place in the queue, or NO_NODE. */
    uint32_t size, depth, preorder;
};

struct rooting {
    struct call *call;
    struct tree_job *job;
    struct adjacency lists;
    struct visit *queue;
    uint32_t queued;
    uint64_t *reached; /* A bit for each vertex. */
    uint32_t steps_to_poll;
};

uint64_t cpu_rank_tree_bytes(struct engine *engine, struct graph *graph)
{
    const struct adjacency *lists = &((const struct cpu_graph *)graph)->adjacency;
    return (graph->directed ? undirected_bytes(&cpu_engine_of(engine)->tuning, lists) : 0) +
           array_bytes(graph->vertices, sizeof(struct visit)) +
           array_bytes(divide_up(graph->vertices, WORD_BITS), sizeof(uint64_t));
}

/* False once the call has failed, though up to a grain of steps late. */
static bool take_step(struct rooting *rooting)
{
    if (rooting->steps_to_poll > 0) {
        rooting->steps_to_poll--;
        return true;
    }
    rooting->steps_to_poll = call_continues(rooting->call) ? rooting->call->tuning->grain : 0;
    return !rooting->call->failed;
}

/* False if the vertex has been reached before. */
static bool enqueue(struct rooting *rooting, uint32_t vertex, uint32_t parent)
{
    uint64_t *word = &rooting->reached[vertex / WORD_BITS], bit = UINT64_C(1) << vertex % WORD_BITS;
    if (*word & bit)
        return false;
    *word |= bit;
    rooting->queue[rooting->queued++] = (struct visit){vertex, parent, .size = 1};
    return true;
}

/* An edge to a vertex already reached closes a cycle through both its ends. */
static bool enqueue_children(struct rooting *rooting, uint32_t place)
{
    struct visit visit = rooting->queue[place];
    uint32_t parent = visit.parent == NO_NODE ? NO_NODE : rooting->queue[visit.parent].vertex;
    struct span neighbours = list_of(&rooting->lists, visit.vertex);
    for (uint32_t i = 0; i < neighbours.length; i++) {
        if (!take_step(rooting))
            return false;
        if (neighbours.ids[i] != parent && !enqueue(rooting, neighbours.ids[i], place))
            return call_finds_fault(rooting->call, &rooting->job->fault, FAULT_CYCLE, visit.vertex);
    }
    return true;
}

/* Does nothing if `root` is in an earlier tree. */
static bool search_from(struct rooting *rooting, uint32_t root)
{
    uint32_t place = rooting->queued;
    rooting->job->trees += enqueue(rooting, root, NO_NODE);
    for (const struct visit *queue = rooting->queue; place < rooting->queued; place++) {
        if (rooting->queued - place > 2 * LOOKAHEAD) {
            __builtin_prefetch(&rooting->lists.offsets[queue[place + 2 * LOOKAHEAD].vertex]);
            __builtin_prefetch(list_of(&rooting->lists, queue[place + LOOKAHEAD].vertex).ids);
        }
        if (!enqueue_children(rooting, place))
            return false;
    }
    return take_step(rooting);
}

static bool search_forest(struct rooting *rooting)
{
    bool ok = rooting->job->root == NO_NODE || search_from(rooting, rooting->job->root);
    for (uint32_t root = 0; ok && rooting->queued < rooting->lists.vertices; root++)
        ok = search_from(rooting, root);
    return ok;
}

static void number_visits(struct rooting *rooting)
{
    struct visit *queue = rooting->queue;
    for (uint32_t place = rooting->queued; place-- > 0 && take_step(rooting);)
        if (queue[place].parent != NO_NODE)
            queue[queue[place].parent].size += queue[place].size;
    for (uint32_t place = 0; place < rooting->queued && take_step(rooting); place++) {
        struct visit *visit = &queue[place];
        if (visit->parent == NO_NODE) {
            visit->preorder = place; /* Earlier trees fill the queue up to here. */
            continue;
        }
        const struct visit *parent = &queue[visit->parent], *before = visit - 1;
        visit->depth = parent->depth + 1;
        visit->preorder = before->parent == visit->parent ? before->preorder + before->size
                                                          : parent->preorder + 1;
    }
}

static void write_rows(void *context, struct share places)
{
    const struct rooting *rooting = context;
    const struct tree_job *job = rooting->job;
    for (uint64_t place = places.begin; place < places.end; place++) {
        struct visit visit = rooting->queue[place];
        job->parents[visit.vertex] =
            visit.parent == NO_NODE ? NO_NODE : rooting->queue[visit.parent].vertex;
        job->depths[visit.vertex] = visit.depth;
        job->preorders[visit.vertex] = visit.preorder;
        job->sizes[visit.vertex] = visit.size;
    }
}

bool cpu_rank_tree(struct lane *lane, struct graph *graph, struct tree_job *job, struct error *err)
{
    struct call call = call_on(lane, err);
    control_report(call.control, "rooting", 0, 0);
    const struct adjacency *lists = &((const struct cpu_graph *)graph)->adjacency;
    struct arrays scratch = {0};
    struct rooting rooting = {&call, job, .lists = *lists};
    job->trees = 0;
    job->fault = (struct shape_fault){FAULT_NONE, 0};
    if (graph->directed)
        undirected_lists(&call, &scratch, lists, &rooting.lists);
    rooting.queue = arrays_add(&call, &scratch, graph->vertices, sizeof *rooting.queue);
    rooting.reached = arrays_add_zeroed(&call, &scratch, divide_up(graph->vertices, WORD_BITS),
                                        sizeof *rooting.reached);
    if (!call.failed && search_forest(&rooting)) {
        number_visits(&rooting);
        team_for(&call, graph->vertices, write_rows, &rooting);
    }
    arrays_free(&call, &scratch);
    return !call.failed;
}
