/* Every mention of an arc becomes a key, and sorting brings an arc's mentions together, deletes
 * first. The first of them decides for all: the arc ends up present if the last is an insert. */
#include "cpu/update/changes.h"

#include "cpu/runtime/team.h"
#include "cpu/sort/counting_sort.h"
#include "cpu/sort/keys.h"

/* Finding a list and searching it, mostly out of cache. */
enum { STEPS_PER_LOOKUP = 16 };

enum verdict { NO_CHANGE, DELETE, INSERT };
enum { CHANGE_BUCKET, SOURCE_BUCKET, BUCKETS };

struct keying {
    const struct edge *edges;
    uint64_t *keys;
    bool is_insert, both_ways;
};

struct undirecting {
    const struct adjacency *lists;
    const struct changes *changes;
    uint64_t *keys;
};

struct sifting {
    const struct adjacency *lists;
    const uint64_t *keys;
    uint64_t count;
    uint8_t *verdicts; /* By key. */
    uint32_t *sources;
    uint64_t first_source_slot;
    struct changes *changes;
};

/* MAX_VERTICES leaves the bit for `is_insert`. */
static uint64_t key_of(uint32_t source, uint32_t target, bool is_insert)
{
    return (uint64_t)source << 32 | target << 1 | is_insert;
}

static uint32_t source_of(uint64_t key)
{
    return key >> 32;
}

static uint32_t target_of(uint64_t key)
{
    return (uint32_t)key >> 1;
}

static bool inserts(uint64_t key)
{
    return key & 1;
}

static bool name_one_arc(uint64_t key, uint64_t other)
{
    return key >> 1 == other >> 1;
}

struct index_cost changes_cost(const struct cpu_tuning *tuning, uint64_t arcs, uint32_t vertices)
{
    uint64_t sources = smaller(arcs, vertices);
    uint64_t sifting =
        array_bytes(arcs, sizeof(uint8_t)) + counting_sort_bytes(tuning, arcs, BUCKETS);
    return (struct index_cost){
        .kept = array_bytes(sources, sizeof(uint32_t)) +
                array_bytes(sources + 1, sizeof(uint64_t)) + array_bytes(arcs, sizeof(uint32_t)) +
                array_bytes(arcs, sizeof(bool)),
        .scratch = array_bytes(arcs, sizeof(uint64_t)) +
                   larger(keys_sort_bytes(tuning, NUMBER_UINT64, arcs, false), sifting),
    };
}

static void judge_arcs(void *context, struct team_range range)
{
    const struct sifting *sifting = context;
    const uint64_t *keys = sifting->keys;
    uint64_t deleted = 0, inserted = 0;
    for (uint64_t first = range.begin; first < range.end; first++) {
        uint32_t source = source_of(keys[first]), target = target_of(keys[first]);
        sifting->verdicts[first] = NO_CHANGE;
        if (source == target || (first && name_one_arc(keys[first - 1], keys[first])))
            continue;
        uint64_t last = first;
        while (last + 1 < sifting->count && name_one_arc(keys[last + 1], keys[first]))
            last++;
        bool was_there = span_contains(adjacency_list(sifting->lists, source), target);
        bool survives = was_there && inserts(keys[first]);
        bool is_there = survives || inserts(keys[last]);
        deleted += was_there && !survives;
        inserted += is_there && !survives;
        if (is_there != was_there)
            sifting->verdicts[first] = is_there ? INSERT : DELETE;
    }
    __atomic_fetch_add(&sifting->changes->deleted, deleted, __ATOMIC_RELAXED);
    __atomic_fetch_add(&sifting->changes->inserted, inserted, __ATOMIC_RELAXED);
}

/* Only changes ask, so no key is passed over twice. */
static bool is_first_change_of_source(const struct sifting *sifting, uint64_t index)
{
    uint32_t source = source_of(sifting->keys[index]);
    for (; index && source_of(sifting->keys[index - 1]) == source; index--)
        if (sifting->verdicts[index - 1] != NO_CHANGE)
            return false;
    return true;
}

static void scatter_changes(const void *context, uint64_t begin, uint64_t end, uint64_t *cursors,
                            bool placing)
{
    const struct sifting *sifting = context;
    const struct changes *changes = sifting->changes;
    for (uint64_t i = begin; i < end; i++) {
        if (sifting->verdicts[i] == NO_CHANGE)
            continue;
        uint64_t change = cursors[CHANGE_BUCKET]++;
        if (placing) {
            changes->targets[change] = target_of(sifting->keys[i]);
            changes->is_insert[change] = sifting->verdicts[i] == INSERT;
        }
        if (!is_first_change_of_source(sifting, i))
            continue;
        uint64_t index = cursors[SOURCE_BUCKET]++ - sifting->first_source_slot;
        if (placing) {
            sifting->sources[index] = source_of(sifting->keys[i]);
            changes->starts[index] = change;
        }
    }
}

/* `keys` are in `scratch`, which this frees. */
static bool sift(struct call *call, struct arrays *kept, struct arrays *scratch,
                 const struct adjacency *lists, uint64_t *keys, uint64_t count,
                 struct changes *changes)
{
    *changes = (struct changes){0};
    struct sort_job sort = {.type = NUMBER_UINT64, .count = count};
    sort.keys = keys;
    if (!call->failed)
        keys_sort(call, &sort);
    struct sifting sifting = {lists, keys, count, .changes = changes};
    sifting.verdicts = arrays_add(call, scratch, count, sizeof *sifting.verdicts);
    struct counting_sort counting_sort = {scatter_changes, &sifting, count, .item_steps = 1,
                                          .buckets = BUCKETS};
    if (team_for_items(call, count, STEPS_PER_LOOKUP, judge_arcs, &sifting) &&
        counting_sort_count(call, scratch, &counting_sort)) {
        uint64_t changed = sifting.first_source_slot = counting_sort.starts[SOURCE_BUCKET];
        uint64_t sources = counting_sort.starts[BUCKETS] - changed;
        sifting.sources = arrays_add(call, kept, sources, sizeof *sifting.sources);
        changes->sources = (struct span){sifting.sources, sources};
        changes->starts = arrays_add(call, kept, sources + 1, sizeof *changes->starts);
        changes->targets = arrays_add(call, kept, changed, sizeof *changes->targets);
        changes->is_insert = arrays_add(call, kept, changed, sizeof *changes->is_insert);
        if (counting_sort_place(call, &counting_sort))
            changes->starts[sources] = changed;
    }
    arrays_free(call, scratch);
    return !call->failed;
}

static void key_edges(void *context, struct team_range range)
{
    const struct keying *keying = context;
    uint64_t *key = keying->keys + (range.begin << keying->both_ways);
    for (uint64_t i = range.begin; i < range.end; i++) {
        struct edge edge = keying->edges[i];
        *key++ = key_of(edge.source, edge.target, keying->is_insert);
        if (keying->both_ways)
            *key++ = key_of(edge.target, edge.source, keying->is_insert);
    }
}

static void key_list(struct call *call, struct keying *keying, const struct edge_list *list,
                     bool is_insert)
{
    keying->is_insert = is_insert;
    for (size_t block = 0; block < list->block_count && !call->failed; block++) {
        keying->edges = list->blocks[block].edges;
        team_for(call, list->blocks[block].count, key_edges, keying);
        keying->keys += list->blocks[block].count << keying->both_ways;
    }
}

bool changes_of_batch(struct call *call, struct arrays *kept, const struct adjacency *lists,
                      bool directed, const struct update_job *job, struct changes *changes)
{
    struct arrays scratch = {0};
    uint64_t count = (job->deletes.count + job->inserts.count) << !directed;
    uint64_t *keys = arrays_add(call, &scratch, count, sizeof *keys);
    struct keying keying = {.keys = keys, .both_ways = !directed};
    key_list(call, &keying, &job->deletes, false);
    key_list(call, &keying, &job->inserts, true);
    return sift(call, kept, &scratch, lists, keys, count, changes);
}

static bool has_arc_afterwards(const struct undirecting *undirecting, uint32_t source,
                               uint32_t target)
{
    return span_contains(adjacency_list(undirecting->lists, source), target) !=
           span_contains(changed_targets_of(undirecting->changes, source), target);
}

/* The ends of a deleted arc stay joined if the opposite arc is there. */
static void key_joins(void *context, struct team_range indices)
{
    const struct undirecting *undirecting = context;
    const struct changes *changes = undirecting->changes;
    for (uint32_t index = indices.begin; index < indices.end; index++)
        for (uint64_t i = changes->starts[index]; i < changes->starts[index + 1]; i++) {
            uint32_t source = changes->sources.ids[index], target = changes->targets[i];
            bool joined = changes->is_insert[i] || has_arc_afterwards(undirecting, target, source);
            undirecting->keys[2 * i] = key_of(source, target, joined);
            undirecting->keys[2 * i + 1] = key_of(target, source, joined);
        }
}

bool changes_without_direction(struct call *call, struct arrays *kept,
                               const struct adjacency *directed, const struct changes *of_directed,
                               const struct adjacency *undirected, struct changes *changes)
{
    struct arrays scratch = {0};
    uint64_t count = 2 * changes_count(of_directed);
    uint64_t *keys = arrays_add(call, &scratch, count, sizeof *keys);
    struct undirecting undirecting = {directed, of_directed, keys};
    team_for_lists(call, of_directed->starts, of_directed->sources.length, key_joins, &undirecting);
    return sift(call, kept, &scratch, undirected, keys, count, changes);
}
