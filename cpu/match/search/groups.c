#include "cpu/match/search/groups.h"

#include "query/mask.h"

enum { STEPS_PER_LOOKUP = 4 };

/* Each intersection is counted from its first set. */
static void add_intersections(const struct span *sets, int count, uint32_t *sizes)
{
    for (int set = 0; set < count; set++) {
        sizes[1 << set] += sets[set].length;
        uint32_t passed[MAX_GROUP_SETS] = {0};
        for (uint32_t i = 0; set + 1 < count && i < sets[set].length; i++) {
            uint32_t vertex = sets[set].ids[i], others = 0;
            for (int other = set + 1; other < count; other++) {
                struct span list = sets[other];
                uint32_t at = passed[other];
                while (at < list.length && list.ids[at] < vertex)
                    at++;
                others |= (uint32_t)(at < list.length && list.ids[at] == vertex) << other;
                passed[other] = at;
            }
            group_sizes_add(sizes, 1U << set, others, 1);
        }
    }
}

bool group_measure_window(struct finder *finder, const struct match_group *group,
                          struct group_measure *measure)
{
    const struct program *program = finder->program;
    int first = group->first + program->search->tail.set_count;
    struct span sets[MAX_GROUP_SETS] = {0};
    uint32_t end = program->view.vertices;
    for (int set = 0; set < group->sets; set++) {
        uint32_t limit = finder_limit(finder, first + set);
        if (measure->next >= limit)
            continue;
        struct window window = finder_window(finder, first + set, measure->next, limit);
        sets[set] = window.ids;
        end = window.end < limit ? smaller(end, window.end) : end;
    }
    uint64_t distinct = 0;
    for (int set = 0; set < group->sets; set++) {
        sets[set] = span_below(sets[set], end);
        distinct |= program->sets[first + set].distinct & mask_below(group->depth);
        finder->steps += (uint64_t)sets[set].length * (group->sets - 1);
    }
    add_intersections(sets, group->sets, measure->sizes);
    while (distinct) {
        uint32_t taken = finder->vertex_at[mask_take(&distinct)], holders = 0;
        for (int set = 0; set < group->sets; set++)
            holders |= (uint32_t)span_contains(sets[set], taken) << set;
        group_sizes_add(measure->sizes, 0, holders, -1);
        finder->steps += (uint64_t)group->sets * STEPS_PER_LOOKUP;
    }
    measure->next = end;
    return end == program->view.vertices;
}
