/* Makes branches of a piece, and a piece of half of every branch.
 *
 * Levels are in order of parent and then of vertex, so a search goes through the partial matches in
 * dictionary order. What it has left is therefore described by one path, the next that it would
 * try: at each level, the later vertices under the same beginning. */
#include "gpu/fingerprint.cuh"
#include "gpu/match/search/search.cuh"

#include <string.h>

/* As many branches as fit in a piece. The shallowest hold most of the work, unless a hub's is below
 * them. */
enum { PIECE_BRANCHES = 4 };

struct split_branches {
    uint32_t used; /* 0 unless it was split off. */
    struct {
        uint32_t level, next, stride;
    } branches[PIECE_BRANCHES];
    uint32_t path[MAX_PATTERN_VERTICES];
};
static_assert(sizeof(struct split_branches) <= sizeof(job_piece::detail));

uint64_t search_fingerprint(struct gpu_stream *stream, const struct search *search)
{
    const struct search_graph *graph = &search->graph;
    uint64_t print = fingerprint_add_search(
        fingerprint_add_all(fingerprint_start("gpu search"),
                            {graph->adjacency.vertices, graph->adjacency.arcs}),
        search->plan);
    if (!graph->vertex_at)
        return print;
    return fingerprint_add_numbering(stream, print, graph->adjacency.vertices, graph->vertex_at,
                                     graph->adjacency.base.offsets);
}

void search_take(struct search *search, const struct job_piece *piece)
{
    const struct match_search *plan = search->plan;
    struct branches *branches = &search->branches;
    uint32_t vertices = search->graph.adjacency.vertices;
    struct split_branches detail;
    memcpy(&detail, piece->detail, sizeof detail);
    memcpy(branches->path, detail.path, sizeof detail.path);
    for (uint32_t i = 0; i < detail.used; i++)
        branches->at[detail.branches[i].level] = {detail.branches[i].next, vertices,
                                                  detail.branches[i].stride};
    if (detail.used)
        return;
    int level = 0;
    for (; level < plan->visited && plan->steps[level].pin != NO_PIN; level++)
        branches->path[level] = plan->steps[level].pin;
    branches->at[level] = {piece->part, level < plan->visited ? vertices : 1, piece->parts};
}

struct next_path {
    uint32_t searched[MAX_PATTERN_VERTICES], own[MAX_PATTERN_VERTICES]; /* In both numberings. */
};

static __global__ void read_next_path(const __grid_constant__ struct search_graph graph,
                                      struct frontier frontier,
                                      const __grid_constant__ struct match_step step,
                                      struct sources sources, uint64_t candidate,
                                      struct next_path *next)
{
    uint32_t path[MAX_PATTERN_VERTICES];
    uint32_t match = row_of(sources.starts, sources.count, candidate);
    path_read(frontier, match, path);
    path[frontier.depth] = source_at(source_of(graph, frontier, step, sources.origins[match], path),
                                     (uint32_t)(candidate - sources.starts[match]));
    for (int level = 0; level <= frontier.depth; level++) {
        next->searched[level] = path[level];
        next->own[level] = map_vertex(graph.vertex_at, path[level]);
    }
}

/* Makes branches of all from the next candidate of level `deepest` on. */
static void branch_at_next_path(struct gpu_stream *stream, struct search *search, int deepest)
{
    static_assert(sizeof(struct next_path) <= MAILBOX_BYTES);
    struct next_path *next = (struct next_path *)stream->mailbox;
    launch(stream, read_next_path, 1, 1, search->graph, frontier_at(search, deepest),
           search->plan->steps[deepest], sources_at(search, deepest), search->levels[deepest].tried,
           next);
    if (!stream_wait(stream))
        return;
    struct branches *branches = &search->branches;
    for (int level = search->branch_level; level <= deepest; level++) {
        if (level > search->branch_level)
            branches->at[level] = {0, search->graph.adjacency.vertices, 1};
        portion_skip_to(&branches->at[level], (uint64_t)next->searched[level] + (level < deepest));
        branches->path[level] = next->own[level];
    }
}

/* Drops the trie, or if its last level is being counted or listed, all that would follow. */
static void leave_branch(struct search *search)
{
    if (search->depth == search->plan->visited) {
        for (int level = 0; level < search->depth; level++)
            search->levels[level].candidates = search->levels[level].tried;
        search->phase = DRAINING;
    } else {
        memset(search->levels, 0, sizeof search->levels);
        search->depth = 0;
        search->weighing = {};
        search->phase = BETWEEN_BRANCHES;
    }
}

/* Leaves in the branches only what has not been begun. That must wait while a chunk is part full,
 * since its nodes lie before the next path and yet are not done. */
static bool take_stock(struct gpu_stream *stream, struct search *search)
{
    if (search->depth < search->branch_level) /* It is still weighing the branch's path. */
        return true;
    int deepest = smaller(search->depth, search->plan->visited - 1);
    while (deepest >= 0 && search->levels[deepest].tried == search->levels[deepest].candidates)
        deepest--;
    if (deepest < 0) {
        search->branches.at[search->branch_level] = {};
        return true;
    }
    search->is_split_waiting = deepest == search->depth && search->levels[deepest].count;
    if (search->is_split_waiting)
        return false;
    branch_at_next_path(stream, search, deepest);
    if (deepest > search->branch_level) /* At its own level a branch can be narrowed as it goes. */
        leave_branch(search);
    return true;
}

void search_split(struct gpu_stream *stream, struct search *search, struct job_piece *piece)
{
    int levels = search->plan->visited;
    if (search->phase == IN_BRANCH && !take_stock(stream, search))
        levels = search->branch_level;
    struct split_branches detail = {};
    for (int level = 0; level < levels && detail.used < PIECE_BRANCHES; level++) {
        struct portion given = portion_halve(&search->branches.at[level]);
        if (portion_count(given))
            detail.branches[detail.used++] = {(uint32_t)level, (uint32_t)given.next,
                                              (uint32_t)smaller(given.stride, given.end)};
    }
    if (!detail.used)
        return;
    memcpy(detail.path, search->branches.path, sizeof detail.path);
    piece->parts = 1;
    memcpy(piece->detail, &detail, sizeof detail);
}
