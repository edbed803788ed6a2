/* A triangle is lost if it is in the old version and has a deleted edge, and gained if it is in the
 * new one and has an inserted edge. It may have up to three, and counts only at the least of them,
 * by lower and then higher end. For an edge u < v and a third vertex w, the edge u-w is less if
 * w < v, and v-w is less if w < u. Within one version every changed edge is of the same kind. */
#include "cpu/update/live_triangles.h"

#include "cpu/runtime/team.h"
#include "cpu/sets/kernels.h"
#include "cpu/sets/search.h"
#include "cpu/sort/offsets.h"

enum {
    /* Lists are intersected a piece at a time, so that what they have in common fits on the stack.
     */
    PIECE_IDS = 1024,
    /* The ends of a changed edge tend to be hubs. */
    STEPS_PER_CHANGE = 256,
};

struct counting {
    const struct set_kernels *sets;
    const struct adjacency *before, *after;
    const struct changes *changes;
    uint64_t lost, gained; /* Shared between threads. */
};

/* `buffer` has room for `ids` plus MATCHES_SLACK. */
static struct span keep(const struct set_kernels *sets, struct span ids, struct span list,
                        bool in_list, uint32_t *buffer)
{
    if (ids.length == 0)
        return ids;
    list = span_below(span_from(list, ids.ids[0]), ids.ids[ids.length - 1] + 1);
    bool searching = list.length > (uint64_t)ids.length * sets->search_ratio;
    return (struct span){buffer,
                         (searching ? search_keep : sets->merge_keep)(ids, list, in_list, buffer)};
}

static uint32_t count_at_edge(const struct counting *counting, const struct adjacency *lists,
                              uint32_t low, struct span changed_at_low, uint32_t high)
{
    const struct set_kernels *sets = counting->sets;
    struct span of_low = adjacency_list(lists, low), of_high = adjacency_list(lists, high);
    struct span rest = of_low.length < of_high.length ? of_low : of_high;
    struct span longer = of_low.length < of_high.length ? of_high : of_low;
    struct span lesser_at_low = span_below(changed_at_low, high);
    struct span lesser_at_high = span_below(changed_targets_of(counting->changes, high), low);

    uint32_t buffers[2][PIECE_IDS + MATCHES_SLACK], triangles = 0;
    while (rest.length) {
        struct span thirds = {rest.ids, smaller(rest.length, PIECE_IDS)};
        rest = span_skip(rest, thirds.length);
        thirds = keep(sets, thirds, longer, true, buffers[0]);
        thirds = keep(sets, thirds, lesser_at_low, false, buffers[1]);
        triangles += keep(sets, thirds, lesser_at_high, false, buffers[0]).length;
    }
    return triangles;
}

static void count_at_changes(void *context, struct team_range range)
{
    struct counting *counting = context;
    const struct changes *changes = counting->changes;
    uint64_t lost = 0, gained = 0;
    for (uint64_t i = range.begin, index = 0; i < range.end; i++) {
        index = list_holding_from(changes->starts, changes->sources.length, index, i);
        uint32_t low = changes->sources.ids[index], high = changes->targets[i];
        struct span changed_at_low = changed_targets_at(changes, index);
        if (low < high && changes->is_insert[i])
            gained += count_at_edge(counting, counting->after, low, changed_at_low, high);
        else if (low < high)
            lost += count_at_edge(counting, counting->before, low, changed_at_low, high);
    }
    __atomic_fetch_add(&counting->lost, lost, __ATOMIC_RELAXED);
    __atomic_fetch_add(&counting->gained, gained, __ATOMIC_RELAXED);
}

bool live_triangles_count(struct call *call, const struct adjacency *before,
                          const struct adjacency *after, const struct changes *changes,
                          struct update_job *job)
{
    struct counting counting = {call->engine->sets, before, after, .changes = changes};
    bool ok =
        team_for_items(call, changes_count(changes), STEPS_PER_CHANGE, count_at_changes, &counting);
    job->triangles_lost = counting.lost;
    job->triangles_gained = counting.gained;
    return ok;
}
