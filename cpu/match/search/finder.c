#include "cpu/match/search/finder.h"

#include "cpu/sets/search.h"

#include <string.h>

enum {
    /* Two lists for each earlier level, a base, the pins and a label. */
    MOST_OPERANDS = 2 * MAX_PATTERN_VERTICES + 3,
    /* For reaching a list and cutting it to size. */
    STEPS_PER_LIST = 8,
    STEPS_PER_SEARCH = 8, /* The halvings of a list of a few hundred. */
};

/* The lists that a window's candidates are in, each cut to its range; the shortest is first. */
struct operands {
    uint32_t begin, end;
    int count;
    struct span lists[MOST_OPERANDS];
};

static uint64_t buffer_length(uint32_t capacity)
{
    return round_up((uint64_t)capacity + MATCHES_SLACK, CACHE_LINE / sizeof(uint32_t));
}

uint64_t finder_space(int sets, uint32_t capacity)
{
    return (sets + 1) * buffer_length(capacity);
}

void finder_init(struct finder *finder, const struct program *program,
                 const struct set_kernels *kernels, uint32_t capacity, uint32_t *space)
{
    *finder = (struct finder){program, kernels, .stamps = {1}, .clock = 1, .capacity = capacity};
    finder->spare_buffer = space;
    for (int set = 0; set < search_set_count(program->search); set++)
        finder->kept[set].buffer = space + (set + 1) * buffer_length(capacity);
}

static inline struct span between(struct span span, uint32_t begin, uint32_t end)
{
    return span_below(span_from(span, begin), end);
}

/* The list of the first level in `levels`. */
static inline struct span list_at(struct finder *finder, int direction, uint64_t levels)
{
    finder->steps += STEPS_PER_LIST;
    return adjacency_list(&finder->program->view.adjacency[direction],
                          finder->vertex_at[__builtin_ctzll(levels)]);
}

/* Whether the set has role lists that can stand for those of `direction`. */
static inline bool has_role_lists(const struct finder *finder, const struct set_recipe *recipe,
                                  int direction)
{
    return recipe->role_lists &&
           direction == finder->program->view.role_directions[recipe->role_lists - 1];
}

static inline struct span role_list_at(struct finder *finder, const struct set_recipe *recipe,
                                       uint64_t levels)
{
    const struct search_view *view = &finder->program->view;
    finder->steps += STEPS_PER_LIST;
    return list_of(&view->role_lists, (recipe->role_lists - 1) * view->vertices +
                                          finder->vertex_at[__builtin_ctzll(levels)]);
}

static inline struct span only_list(struct finder *finder, const struct set_recipe *recipe)
{
    for (int direction = 0; direction < DIRECTIONS; direction++)
        if (recipe->all.inside[direction])
            return list_at(finder, direction, recipe->all.inside[direction]);
    return recipe->all.labelled ? recipe->label_members : recipe->pinned;
}

static inline void add_operand(struct operands *operands, struct span list)
{
    struct span *added = &operands->lists[operands->count++];
    *added = list = between(list, operands->begin, operands->end);
    if (list.length < operands->lists[0].length) {
        *added = operands->lists[0];
        operands->lists[0] = list;
    }
}

/* Each of the next six replaces the kept ids, by way of the spare buffer. */

static inline void take_spare_buffer(struct finder *finder, struct kept_window *kept,
                                     uint32_t count)
{
    uint32_t *filled = finder->spare_buffer;
    finder->spare_buffer = kept->buffer;
    kept->buffer = filled;
    kept->window.ids = (struct span){filled, count};
}

static void keep_all_numbers(struct finder *finder, struct kept_window *kept)
{
    uint32_t count = smaller(kept->window.end - kept->begin, finder->capacity);
    for (uint32_t i = 0; i < count; i++)
        finder->spare_buffer[i] = kept->begin + i;
    kept->window.end = kept->begin + count;
    take_spare_buffer(finder, kept, count);
}

static void keep_by_label(struct finder *finder, struct kept_window *kept, uint32_t label)
{
    const uint32_t *labels = finder->program->view.labels;
    struct span ids = kept->window.ids;
    uint32_t *to = finder->spare_buffer, count = 0;
    for (uint32_t i = 0; i < ids.length; i++) {
        to[count] = ids.ids[i];
        count += labels[ids.ids[i]] == label;
    }
    take_spare_buffer(finder, kept, count);
}

static void keep_by_roles(struct finder *finder, struct kept_window *kept, uint64_t wanted)
{
    const uint64_t *roles = finder->program->view.roles;
    struct span ids = kept->window.ids;
    uint32_t *to = finder->spare_buffer, count = 0;
    for (uint32_t i = 0; i < ids.length; i++) {
        to[count] = ids.ids[i];
        count += (roles[ids.ids[i]] & wanted) == wanted;
    }
    take_spare_buffer(finder, kept, count);
}

static inline void keep_by_list(struct finder *finder, struct kept_window *kept, struct span list,
                                bool inside)
{
    struct span ids = kept->window.ids;
    if (ids.length == 0)
        return;
    list = span_below(list, kept->window.end);
    bool searching = list.length > (uint64_t)ids.length * finder->kernels->search_ratio;
    finder->steps += searching ? STEPS_PER_SEARCH * ids.length : ids.length + list.length;
    take_spare_buffer(finder, kept,
                      (searching ? search_keep : finder->kernels->merge_keep)(
                          ids, list, inside, finder->spare_buffer));
}

/* By whether each has an arc to the vertex of the first level in `levels`. */
static void keep_by_own_arc(struct finder *finder, struct kept_window *kept, uint64_t levels,
                            bool has_arc)
{
    const struct adjacency *leaving = &finder->program->view.adjacency[LEAVING];
    uint32_t target = finder->vertex_at[__builtin_ctzll(levels)];
    struct span ids = kept->window.ids;
    uint32_t *to = finder->spare_buffer, count = 0;
    for (uint32_t i = 0; i < ids.length; i++) {
        to[count] = ids.ids[i];
        count += span_contains(adjacency_list(leaving, ids.ids[i]), target) == has_arc;
    }
    finder->steps += (uint64_t)ids.length * (STEPS_PER_LIST + STEPS_PER_SEARCH);
    take_spare_buffer(finder, kept, count);
}

static void keep_start_of(const struct finder *finder, struct kept_window *kept, struct span list)
{
    if (list.length > finder->capacity) {
        kept->window.end = list.ids[finder->capacity];
        list.length = finder->capacity;
    }
    kept->window.ids = list;
}

/* `kept` comes with its range set, and may leave with a shorter one. `base` may be NULL. */
static void compute(struct finder *finder, const struct set_recipe *recipe,
                    const struct kept_window *base, struct kept_window *kept)
{
    const struct conditions *conditions = base ? &recipe->beyond_base : &recipe->all;
    struct operands operands; /* Too large to clear. */
    operands.begin = kept->begin;
    operands.end = kept->window.end;
    operands.count = 0;
    if (base)
        add_operand(&operands, base->window.ids);
    if (recipe->pinned.length)
        add_operand(&operands, recipe->pinned);
    bool checks_roles = conditions->filtered;
    for (int direction = 0; direction < DIRECTIONS; direction++)
        for (uint64_t levels = conditions->inside[direction]; levels; levels &= levels - 1) {
            bool has_roles = has_role_lists(finder, recipe, direction);
            add_operand(&operands, has_roles ? role_list_at(finder, recipe, levels)
                                             : list_at(finder, direction, levels));
            checks_roles &= !has_roles;
        }
    /* A label's list is only worth starting from: looking a label up is cheaper than merging. */
    bool label_leads =
        conditions->labelled && recipe->knows_members &&
        (operands.count == 0 || recipe->label_members.length <= operands.lists[0].length);
    if (label_leads)
        add_operand(&operands, recipe->label_members);

    if (operands.count)
        keep_start_of(finder, kept, operands.lists[0]);
    else
        keep_all_numbers(finder, kept);
    finder->steps += kept->window.ids.length;
    if (checks_roles)
        keep_by_roles(finder, kept, recipe->roles);
    else if (conditions->labelled && !label_leads && !recipe->roles)
        keep_by_label(finder, kept, recipe->label);
    for (int i = 1; i < operands.count; i++)
        keep_by_list(finder, kept, operands.lists[i], true);
    bool lacks_arriving = finder->program->view.lacks_arriving;
    for (int direction = 0; direction < DIRECTIONS; direction++)
        for (uint64_t levels = conditions->outside[direction]; levels && kept->window.ids.length;
             levels &= levels - 1)
            if (lacks_arriving && direction == ARRIVING)
                keep_by_own_arc(finder, kept, levels, false);
            else
                keep_by_list(finder, kept,
                             span_from(list_at(finder, direction, levels), kept->begin), false);
    if (lacks_arriving)
        for (uint64_t levels = conditions->inside[ARRIVING]; levels; levels &= levels - 1)
            keep_by_own_arc(finder, kept, levels, true);

    /* With nothing to filter, the ids are still in the base's buffer, which it may reuse. */
    struct span ids = kept->window.ids;
    if (ids.length && ids.ids != kept->buffer)
        kept->window.ids.ids = memcpy(kept->buffer, ids.ids, ids.length * sizeof *ids.ids);
}

static inline bool covers(const struct finder *finder, int set, uint32_t begin, uint32_t end)
{
    const struct kept_window *kept = &finder->kept[set];
    return kept->stamp == finder->stamps[finder->program->sets[set].depth] &&
           kept->begin <= begin && end <= kept->window.end;
}

/* Reaches past `limit` as far as later uses might: bounds from deeper levels will change while the
 * window lasts, and a set that starts from it may ask less of degrees. */
static void renew(struct finder *finder, int set, uint32_t begin, uint32_t limit)
{
    const struct program *program = finder->program;
    const struct set_recipe *recipe = &program->sets[set];
    uint32_t end = finder_lowest(finder, recipe->below & ((UINT64_C(1) << recipe->depth) - 1),
                                 recipe->is_base ? program->view.vertices : recipe->degree_limit);
    const struct kept_window *base = NULL;
    if (recipe->base != NO_BASE && covers(finder, recipe->base, begin, limit)) {
        base = &finder->kept[recipe->base];
        end = smaller(end, base->window.end);
    }
    struct kept_window *kept = &finder->kept[set];
    kept->begin = begin;
    kept->window.end = end;
    kept->stamp = finder->stamps[recipe->depth];
    compute(finder, recipe, base, kept);
}

struct window finder_window(struct finder *finder, int set, uint32_t begin, uint32_t limit)
{
    const struct set_recipe *recipe = &finder->program->sets[set];
    if (recipe->kind == SET_LIST)
        return (struct window){between(only_list(finder, recipe), begin, limit), limit};
    if (!covers(finder, set, begin, begin + 1))
        renew(finder, set, begin, limit);
    struct window kept = finder->kept[set].window;
    return (struct window){between(kept.ids, begin, limit), smaller(kept.end, limit)};
}
