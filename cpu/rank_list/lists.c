/* Helman and JaJa's method. Each block of nodes has one splitter, at a hashed place so that no
 * regular layout avoids them. A walk starts at every head and splitter and ends before the next
 * splitter; the sublists that splitters start are few enough to rank on one thread.
 *
 * No node has two predecessors, so walks never meet and each one ends. What no head leads to is on
 * a cycle. */
#include "cpu/rank_list/lists.h"

#include "cpu/rank_list/fault.h"
#include "cpu/rank_list/links.h"
#include "cpu/runtime/team.h"

enum {
    /* A block of nodes has one splitter, so this leaves few sublists and short walks. */
    BLOCK_SHIFT = 8,
    WALKS_IN_FLIGHT = 32, /* More than the misses that a core can wait for at once. */
    /* Few walks are in flight as a thread's range ends, so it should start many times more. */
    GRAINS_PER_RANGE = 8,
};

struct sublist {
    union amount weight, offset; /* Its own, and all before it. */
    uint32_t next;               /* Or NO_NODE. */
    uint32_t head;               /* NO_NODE until the offset is known. */
    bool is_first;               /* Of its list. */
};

struct ranking {
    const struct list_job *job;
    const struct control *control;
    bool real;
    struct links links;
    struct sublist *sublists; /* By block. */
    uint64_t lowest_on_cycle; /* Shared between threads. */
};

struct walk {
    uint32_t start, at;
    union amount passed;
};

static uint32_t block_of(uint32_t node)
{
    return node >> BLOCK_SHIFT;
}

static uint32_t blocks_for(uint32_t count)
{
    return divide_up(count, 1U << BLOCK_SHIFT);
}

static bool is_splitter(uint32_t node)
{
    uint32_t hash = block_of(node) * 0x9e3779b1U;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    return node % (1U << BLOCK_SHIFT) == hash >> (32 - BLOCK_SHIFT);
}

static union amount sum_of(union amount a, union amount b, bool real)
{
    return real ? (union amount){.real = a.real + b.real}
                : (union amount){.integer = a.integer + b.integer};
}

uint64_t lists_rank_bytes(uint32_t count)
{
    return links_bytes(count) + array_bytes(blocks_for(count), sizeof(struct sublist));
}

static uint64_t bytes(struct engine *engine, const struct job_args *args)
{
    const struct list_job *job = args->query;
    (void)engine;
    return lists_rank_bytes(job->count);
}

static void clear_sublists(void *context, struct team_range blocks)
{
    const struct ranking *ranking = context;
    for (uint64_t block = blocks.begin; block < blocks.end; block++)
        ranking->sublists[block] = (struct sublist){.next = NO_NODE, .head = NO_NODE};
}

static void note_first(const struct ranking *ranking, uint32_t splitter, const struct walk *walk,
                       union amount offset)
{
    struct sublist *first = &ranking->sublists[block_of(splitter)];
    first->is_first = true;
    first->head = walk->start;
    first->offset = offset;
}

/* The walk has come to a splitter or to NO_NODE. */
static void end_walk(const struct ranking *ranking, const struct walk *walk)
{
    if (is_splitter(walk->start)) {
        struct sublist *own = &ranking->sublists[block_of(walk->start)];
        own->weight = walk->passed;
        own->next = walk->at == NO_NODE ? NO_NODE : block_of(walk->at);
        if (!ranking->links.has_predecessor[walk->start])
            note_first(ranking, walk->start, walk, (union amount){0});
    } else if (walk->at != NO_NODE) {
        note_first(ranking, walk->at, walk, walk->passed);
    }
}

/* The walks take a step each in turn, so a node has been fetched by the time it is wanted. */
static void walk_from_range(void *context, struct team_range range)
{
    const struct ranking ranking = *(const struct ranking *)context;
    struct walk walks[WALKS_IN_FLIGHT];
    uint32_t flying = 0, candidate = range.begin;
    do {
        for (; flying < WALKS_IN_FLIGHT && candidate < range.end; candidate++)
            if (!ranking.links.has_predecessor[candidate] || is_splitter(candidate))
                walks[flying++] = (struct walk){candidate, candidate, {0}};
        for (uint32_t i = flying; i-- > 0;) {
            struct walk *walk = &walks[i];
            struct node *place = &ranking.links.nodes[walk->at], node = *place;
            *place = (struct node){node.next, walk->start, walk->passed};
            walk->passed = sum_of(walk->passed, node.amount, ranking.real);
            walk->at = node.next;
            if (node.next != NO_NODE && !is_splitter(node.next)) {
                __builtin_prefetch(&ranking.links.nodes[node.next], 1);
            } else {
                end_walk(&ranking, walk);
                *walk = walks[--flying];
            }
        }
    } while ((flying || candidate < range.end) && !control_stopped(ranking.control));
}

static void rank_sublists(struct call *call, const struct ranking *ranking, uint32_t blocks)
{
    for (uint32_t block = 0; block < blocks && !call->failed; block++) {
        const struct sublist *sublist = &ranking->sublists[block];
        if (!sublist->is_first)
            continue;
        while (sublist->next != NO_NODE && call_continues(call)) {
            struct sublist *next = &ranking->sublists[sublist->next];
            next->head = sublist->head;
            next->offset = sum_of(sublist->offset, sublist->weight, ranking->real);
            sublist = next;
        }
    }
}

static void write_ranks(void *context, struct team_range range)
{
    struct ranking *ranking = context;
    const struct list_job job = *ranking->job;
    for (uint32_t index = range.begin; index < range.end; index++) {
        struct node node = ranking->links.nodes[index];
        uint32_t head = node.start;
        union amount rank = node.amount;
        if (node.start != NO_NODE && is_splitter(node.start)) {
            const struct sublist *sublist = &ranking->sublists[block_of(node.start)];
            head = sublist->head;
            rank = sum_of(sublist->offset, rank, ranking->real);
        }
        if (head == NO_NODE) {
            atomic_lower(&ranking->lowest_on_cycle, index);
            return;
        }
        if (job.weight_type == WEIGHTS_NONE)
            ((uint32_t *)job.ranks)[index] = rank.integer;
        else if (job.weight_type == WEIGHTS_INTEGER)
            ((uint64_t *)job.ranks)[index] = rank.integer;
        else
            ((double *)job.ranks)[index] = rank.real;
        if (job.heads)
            job.heads[index] = head;
    }
}

bool lists_rank(struct call *call, const struct graph *graph, struct list_job *job)
{
    struct arrays scratch = {0};
    struct ranking ranking = {job, call->control, .real = job->weight_type == WEIGHTS_REAL,
                              .lowest_on_cycle = NO_NODE};
    uint32_t blocks = blocks_for(job->count);
    job->fault = (struct shape_fault){FAULT_NONE, 0};
    links_gather(call, &scratch, graph, job, &ranking.links);
    job->lists = ranking.links.heads;
    ranking.sublists = arrays_add(call, &scratch, blocks, sizeof *ranking.sublists);
    team_for(call, blocks, clear_sublists, &ranking);
    team_for_ranges(call, job->count, (uint64_t)call->tuning->grain * GRAINS_PER_RANGE,
                    walk_from_range, &ranking);
    rank_sublists(call, &ranking, blocks);
    if (team_for(call, job->count, write_ranks, &ranking) && ranking.lowest_on_cycle != NO_NODE)
        call_finds_fault(call, &job->fault, FAULT_CYCLE, ranking.lowest_on_cycle);
    arrays_free(call, &scratch);
    return !call->failed;
}

static bool compute(struct stream *stream, const struct job_args *args, struct error *err)
{
    struct list_job *job = args->query;
    struct call call = call_on(stream, err);
    control_report(call.control, "ranking", 0, 0);
    return lists_rank(&call, args->graph, job);
}

const struct job_impl cpu_rank_list = {bytes, compute};
