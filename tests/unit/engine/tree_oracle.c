#include "tests/unit/engine/tree_oracle.h"

#include <stdlib.h>

/* Sorted lists, which keep the sample's loops and repeats. */
struct neighbours {
    size_t *starts, *ends;
    uint32_t *ids;
};

static int by_id(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static struct neighbours neighbours_of(const struct sample *sample)
{
    struct neighbours lists = {calloc(sample->vertices + 1, sizeof(size_t)),
                               calloc(sample->vertices + 1, sizeof(size_t)),
                               calloc(2 * sample->count + 1, sizeof(uint32_t))};
    for (size_t i = 0; i < sample->count; i++) {
        lists.starts[sample->edges[i].source + 1]++;
        lists.starts[sample->edges[i].target + 1]++;
    }
    for (uint32_t v = 0; v < sample->vertices; v++) {
        lists.starts[v + 1] += lists.starts[v];
        lists.ends[v] = lists.starts[v];
    }
    for (size_t i = 0; i < sample->count; i++) {
        struct edge edge = sample->edges[i];
        lists.ids[lists.ends[edge.source]++] = edge.target;
        lists.ids[lists.ends[edge.target]++] = edge.source;
    }
    for (uint32_t v = 0; v < sample->vertices; v++)
        qsort(lists.ids + lists.starts[v], lists.ends[v] - lists.starts[v], sizeof *lists.ids,
              by_id);
    return lists;
}

static void neighbours_free(struct neighbours *lists)
{
    free(lists->starts);
    free(lists->ends);
    free(lists->ids);
}

/* Uses up the lists. A vertex's size is 0 until it is reached. */
static void search_from(struct neighbours *lists, uint32_t root, uint32_t *visited,
                        struct tree_job *job)
{
    job->trees++;
    job->parents[root] = NO_NODE;
    for (uint32_t vertex = root; vertex != NO_NODE;) {
        uint32_t parent = job->parents[vertex];
        if (job->sizes[vertex] == 0) {
            job->sizes[vertex] = 1;
            job->depths[vertex] = parent == NO_NODE ? 0 : job->depths[parent] + 1;
            job->preorders[vertex] = (*visited)++;
        }
        if (lists->starts[vertex] == lists->ends[vertex]) {
            job->sizes[vertex] = *visited - job->preorders[vertex];
            vertex = parent;
            continue;
        }
        uint32_t other = lists->ids[lists->starts[vertex]++];
        if (job->sizes[other] == 0) {
            job->parents[other] = vertex;
            vertex = other;
        } else if (other != vertex && other != parent && job->parents[other] != vertex) {
            job->fault.kind = FAULT_CYCLE;
        }
    }
}

void tree_oracle_root(const struct sample *sample, struct tree_job *job)
{
    struct neighbours lists = neighbours_of(sample);
    uint32_t visited = 0;
    for (uint32_t v = 0; v < sample->vertices; v++)
        job->sizes[v] = 0;
    if (job->root != NO_NODE)
        search_from(&lists, job->root, &visited, job);
    for (uint32_t v = 0; v < sample->vertices; v++)
        if (job->sizes[v] == 0)
            search_from(&lists, v, &visited, job);
    neighbours_free(&lists);
}

static uint32_t leader_of(uint32_t *leaders, uint32_t vertex)
{
    while (leaders[vertex] != vertex) {
        leaders[vertex] = leaders[leaders[vertex]];
        vertex = leaders[vertex];
    }
    return vertex;
}

/* It does if two of its neighbours are still connected without it. */
bool lies_on_a_cycle(const struct sample *sample, uint32_t vertex)
{
    uint32_t *leaders = calloc(sample->vertices + 1, sizeof *leaders);
    uint32_t *ways_in = calloc(sample->vertices + 1, sizeof *ways_in);
    for (uint32_t v = 0; v < sample->vertices; v++) {
        leaders[v] = v;
        ways_in[v] = NO_NODE;
    }
    for (size_t i = 0; i < sample->count; i++) {
        struct edge edge = sample->edges[i];
        if (edge.source == vertex || edge.target == vertex)
            continue;
        uint32_t leader = leader_of(leaders, edge.source);
        leaders[leader_of(leaders, edge.target)] = leader;
    }
    bool found = false;
    for (size_t i = 0; i < sample->count && !found; i++) {
        struct edge edge = sample->edges[i];
        if ((edge.source == vertex) == (edge.target == vertex))
            continue;
        uint32_t neighbour = edge.source == vertex ? edge.target : edge.source;
        uint32_t *way_in = &ways_in[leader_of(leaders, neighbour)];
        found = *way_in != NO_NODE && *way_in != neighbour;
        *way_in = neighbour;
    }
    free(leaders);
    free(ways_in);
    return found;
}
