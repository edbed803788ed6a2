#include "query/decompose/estimate.h"

#include "query/decompose/layout.h"
#include "query/mask.h"

#include <math.h>

/* Left whole, such a loop becomes vector instructions. Unrolled first, it mostly stays scalar. */
#define EACH_BAND(band) _Pragma("GCC unroll 1") for (int(band) = 0; (band) < BANDS; (band)++)

/* The members that a set has in each band; or, for one vertex, how likely it is to be there. */
struct spread {
    float in[BANDS];
};

static const float TINY = 1e-9F; /* Spares a division its test. */

/* These compile to one instruction, where the library's must look for NaN. */
static float least(float a, float b)
{
    return a < b ? a : b;
}

static float most(float a, float b)
{
    return a > b ? a : b;
}

static float size_of(const struct spread *set)
{
    const float *in = set->in;
    return ((in[0] + in[4]) + (in[2] + in[6])) + ((in[1] + in[5]) + (in[3] + in[7]));
}

static void scale(struct spread *set, float factor)
{
    EACH_BAND(band)
    set->in[band] *= factor;
}

/* With repeats. `order` is as a step's inner_order. */
static struct spread neighbours_of(const struct statistics *statistics, const struct spread *set,
                                   int order)
{
    const float(*neighbours)[BANDS] =
        order ? statistics->neighbours_on_side[order > 0] : statistics->neighbours;
    struct spread found = {0};
    EACH_BAND(from)
    EACH_BAND(to)
    found.in[to] += set->in[from] * neighbours[from][to];
    return found;
}

struct fixed_vertex {
    struct spread neighbours;
    struct spread later; /* The share of each band that comes after it. */
};

static struct fixed_vertex one_of(const struct statistics *statistics, struct spread set)
{
    scale(&set, 1 / (size_of(&set) + TINY));
    struct fixed_vertex fixed = {neighbours_of(statistics, &set, 0)};
    float earlier = 0;
    EACH_BAND(band)
    {
        fixed.later.in[band] = least(earlier + set.in[band] / 2, 1);
        earlier += set.in[band];
    }
    return fixed;
}

/* Of several bounds on one side, the tightest implies the rest more often than not. */
static void bound(struct spread *set, const struct fixed_vertex *fixed, uint64_t after,
                  uint64_t before)
{
    if (!(after | before))
        return;
    struct spread above = {{1, 1, 1, 1, 1, 1, 1, 1}}, below = above;
    while (after) {
        const struct spread *later = &fixed[mask_take(&after)].later;
        EACH_BAND(band)
        above.in[band] = least(above.in[band], later->in[band]);
    }
    while (before) {
        const struct spread *later = &fixed[mask_take(&before)].later;
        EACH_BAND(band)
        below.in[band] = least(below.in[band], 1 - later->in[band]);
    }
    EACH_BAND(band)
    set->in[band] *= above.in[band] * below.in[band];
}

/* Some of the neighbours of nearby vertices, with one label. */
struct model_set {
    struct spread members;
    float label_share, direction_share; /* What those have left of a list. */
    int lists;                          /* How many it is the intersection of. */
};

/* `set` consists of lists of `length`. They share with the other set what chance gives them, and a
 * part of the smaller. That part is greater among vertices that have been found together before. */
static void intersect(const struct statistics *statistics, struct model_set *set, float length,
                      const struct model_set *other)
{
    float overlap = least(other->direction_share,
                          size_of(&other->members) * set->direction_share / (length + TINY));
    set->lists += other->lists;
    const float *closure = set->lists > 2 ? statistics->deep_closure : statistics->closure;
    EACH_BAND(band)
    set->members.in[band] *=
        least(1, other->members.in[band] / (statistics->sizes[band] * other->label_share) +
                     closure[band] * overlap);
}

static struct model_set set_of_lists(const struct nodes *nodes, uint16_t lists, struct spread all)
{
    const struct planned_node *planned = node_at(nodes, lists);
    float of_label = label_share(nodes, planned->node.label);
    scale(&all, planned->share);
    return (struct model_set){all, of_label, planned->share / of_label, 1};
}

/* The different vertices among those that `lists` lists reach. */
static void drop_repeats(const struct statistics *statistics, struct model_set *set, float lists)
{
    EACH_BAND(band)
    {
        float apart =
            set->members.in[band] / (1 + statistics->closure[band] * least(lists, 16) / 3);
        set->members.in[band] = apart / (1 + apart / (statistics->sizes[band] * set->label_share));
    }
}

struct prices prices_scaled(struct prices prices, uint64_t percent)
{
    float factor = (float)percent / 100;
    float *scaled[] = {&prices.outer,       &prices.list,      &prices.inner,
                       &prices.slot,        &prices.merge,     &prices.search_node,
                       &prices.search_test, &prices.tail_test, &prices.fewest_tail_test,
                       &prices.rare_case};
    for (size_t i = 0; i < sizeof scaled / sizeof *scaled; i++)
        *scaled[i] *= factor;
    return prices;
}

/* What a step does each time that it runs. */
struct step_work {
    float times;                /* For one root. */
    float items, lists, ys;     /* Its x before and after the lookups, and their y. */
    float found;                /* Of those y, the ones that its lookup has. */
    float entries, most, range; /* Of its table; and what the engine knows to bound those. */
    struct model_set table;
};

struct walk {
    const struct nodes *nodes;
    const struct core_program *program;
    struct fixed_vertex fixed[TERM_VERTICES];
    struct step_work steps[MAX_STEPS];
};

static float range_of(const struct walk *walk, const struct reach *reach)
{
    struct spread all;
    EACH_BAND(band)
    all.in[band] = walk->nodes->statistics->sizes[band];
    bound(&all, walk->fixed, reach->after, reach->before);
    return size_of(&all);
}

static void walk_inner(const struct walk *walk, const struct core_step *step,
                       struct step_work *work)
{
    const struct statistics *statistics = walk->nodes->statistics;
    struct model_set ends =
        set_of_lists(walk->nodes, step->inner.lists,
                     neighbours_of(statistics, &work->table.members, step->inner_order));
    float most_ends = size_of(&ends.members);
    bound(&ends.members, walk->fixed, step->inner.after, step->inner.before);
    work->ys = size_of(&ends.members);
    if (step->inner_lookup != NO_TABLE) {
        const struct step_work *sought = &walk->steps[step->inner_lookup];
        intersect(statistics, &ends, work->ys / (work->lists + TINY), &sought->table);
        most_ends = sought->entries;
    }
    work->found = size_of(&ends.members);
    if (step->action != PUSH)
        return;
    drop_repeats(statistics, &ends, work->lists);
    work->table = ends;
    work->most = most_ends;
}

/* Returns how often the next step runs, for each time that this one does. */
static float walk_step(struct walk *walk, const struct core_step *step, struct step_work *work)
{
    /* Where one level has many vertices so has the next, which the product of their means misses.
     */
    const float clumping = 1.4F;
    const struct statistics *statistics = walk->nodes->statistics;
    struct spread *members = &work->table.members;
    if (step->outer.lists) {
        work->table =
            set_of_lists(walk->nodes, step->outer.lists, walk->fixed[step->source].neighbours);
        bound(members, walk->fixed, step->outer.after, step->outer.before);
    } else {
        work->table = walk->steps[step->source].table;
    }
    work->most = work->items = size_of(members);
    for (int i = 0; i < step->lookup_count; i++) {
        const struct step_work *other = &walk->steps[step->lookups[i]];
        work->most = least(work->most, other->entries);
        if (step->outer.lists || step->lookups[i] != step->source)
            intersect(statistics, &work->table, size_of(members), &other->table);
    }
    scale(members, node_at(walk->nodes, step->weights)->share);
    work->lists = step->inner.lists ? size_of(members) : 0;
    work->ys = work->found = 0;
    if (step->inner.lists)
        walk_inner(walk, step, work);
    work->entries = size_of(members);
    if (step->action < FIX)
        work->range = range_of(walk, step->action == PUSH ? &step->inner : &step->outer);
    if (step->action == FIX) {
        walk->fixed[step->level + 1] = one_of(statistics, *members);
        return work->entries * (step->level ? clumping : 1);
    }
    return step->action < FIX ? work->entries / (work->entries + 0.1F)
                              : 1; /* None ends the level. */
}

/* Of one root, on teams of this size. `through` gets what it takes up to level 0 and to level 1. */
static float price_walk(const struct walk *walk, const struct prices *prices, int size,
                        float through[2])
{
    const struct core_program *program = walk->program;
    uint32_t near = (uint32_t)prices->near_bytes[size];
    enum access access[MAX_STEPS];
    float slots[MAX_STEPS], total = 0;
    for (int i = 0; i < program->step_count; i++) {
        const struct core_step *step = &program->steps[i];
        const struct step_work *work = &walk->steps[i];
        float cost = prices->step[size] + work->items * prices->outer + work->lists * prices->list +
                     work->ys * prices->inner;
        access[i] = NEAR_DIRECT;
        slots[i] = work->entries;
        if (step->action < FIX && prices->near_bytes[size]) {
            uint32_t range = (uint32_t)work->range + 1;
            if (step->action == PUSH && step->inner_lookup == NO_TABLE &&
                !whole_range_is_cheap(step, range, near))
                cost += prices->step[size] / 2 + work->lists * prices->list / 2;
            struct table_shape shape =
                choose_shape(step, range, (uint32_t)least(work->most, work->range), near);
            bool is_far = shape.bytes > near;
            access[i] = (is_far ? FAR_DIRECT : NEAR_DIRECT) + (shape.layout == HASHED);
            near -= is_far ? 0 : (uint32_t)shape.bytes;
            slots[i] = (float)shape.slots;
            cost += (float)shape.bytes * prices->clear[is_far];
        }
        if (step->action < FIX)
            cost += (step->action == PUSH ? work->found : work->entries) * prices->add[access[i]];
        if (!step->outer.lists)
            cost += slots[step->source] * prices->slot * (step->inner.lists ? 4.0F : 1);
        for (int j = 0; j < step->lookup_count; j++)
            cost += work->items * prices->find[access[step->lookups[j]]];
        bool is_wide = step->action == PUSH && step->width == WIDE;
        if (step->inner_lookup != NO_TABLE) {
            cost += work->ys * prices->find[access[step->inner_lookup]];
            is_wide |= program->steps[step->inner_lookup].width == WIDE;
        }
        bool is_last = step->action == ADD_TO_END;
        bool credits = is_last && (program->ends[0] == AT_Y || program->ends[1] == AT_Y);
        if (is_wide || credits || step->inner.weights)
            cost += (is_wide ? work->ys : work->found) * prices->rare_case * (credits ? 2.0F : 1);
        if (is_last && !credits && (program->ends[0] == AT_X || program->ends[1] == AT_X))
            cost += work->entries * prices->list * (program->ends[1] == NOWHERE ? 0.5F : 1);
        total += work->times * cost;
        for (int level = step->level; level < 2; level++)
            through[level] = total;
    }
    return total;
}

/* Of one root, on a group of lanes. Its lists are merged, or the longer is searched. */
static float price_in_group(const struct walk *walk, const struct prices *prices)
{
    const float steps_in_search = 12;
    float total = 0;
    for (int i = 0; i < walk->program->step_count; i++) {
        const struct core_step *step = &walk->program->steps[i];
        const struct step_work *work = &walk->steps[i];
        bool is_kept_at_x = step->action == ADD_TO_END &&
                            (walk->program->ends[0] == AT_X || walk->program->ends[1] == AT_X);
        if (step->action != FILL)
            total += prices->step[GROUP_OF_LANES];
        if (step->action != FILL && (step->weights || step->outer.weights || is_kept_at_x))
            total += work->items * (is_kept_at_x ? prices->list : prices->outer);
        if (!step->inner.lists)
            continue;
        float own = work->ys / (work->lists + TINY), sought = walk->steps[step->inner_lookup].most;
        total += work->lists *
                 (prices->list +
                  prices->merge * least(own + sought, least(own, sought) * steps_in_search));
    }
    return total;
}

/* Sets the band's part of `cost`, and returns how long all may wait for its last task. */
static float estimate_band(struct walk *walk, const struct prices *prices, int band,
                           struct program_cost *cost)
{
    const struct core_program *program = walk->program;
    const struct statistics *statistics = walk->nodes->statistics;
    EACH_BAND(other)
    {
        walk->fixed[0].neighbours.in[other] = statistics->neighbours[band][other];
        walk->fixed[0].later.in[other] = other == band ? 0.5F : (float)(other > band);
    }
    float times = 1, lists = TINY, ys = 0;
    for (int i = 0; i < program->step_count; i++) {
        struct step_work *work = &walk->steps[i];
        work->times = times;
        times *= walk_step(walk, &program->steps[i], work);
        lists += work->times * work->lists;
        ys += work->times * work->ys;
    }
    cost->inner_length[band] = ys / lists;

    float roots = statistics->sizes[band] * label_share(walk->nodes, program->label) *
                  node_at(walk->nodes, program->weights)->share;
    float branches = walk->steps[program->step_count - 1].times, best = INFINITY, best_wait = 0;
    for (int size = runs_in_groups(program) ? GROUP_OF_LANES : ONE_WARP; size >= 0; size--) {
        if (!prices->step[size])
            continue;
        float through[2] = {INFINITY, INFINITY};
        float of_root = size == GROUP_OF_LANES ? price_in_group(walk, prices)
                                               : price_walk(walk, prices, size, through);
        float parts = most(least(of_root / through[0] / 4, branches / 2), 1);
        /* A task has only one team's part of the engine, but others run beside most of it. */
        float wait = of_root / parts * prices->teams[size] * least(roots, 1) / 4;
        float time =
            roots * of_root + wait + (mask_has(cost->sizes, size) ? 0 : prices->launch / 2);
        if (time >= best && size <= MEDIUM_TEAM && !(cost->sizes & mask_below(size)))
            break;
        if (time >= best)
            continue;
        best = time;
        best_wait = wait;
        cost->team_size[band] = size;
        cost->of_root[band] = of_root;
        cost->most_parts[band] = parts;
        cost->depth_ratio[band] = of_root / through[1];
    }
    cost->sizes |= mask_of(cost->team_size[band]);
    cost->of_band[band] = isfinite(best)
                              ? roots * cost->of_root[band] + statistics->sizes[band] * prices->list
                              : best;
    return best_wait;
}

struct program_cost estimate_program(const struct nodes *nodes, const struct prices *prices,
                                     const struct core_program *program,
                                     const struct program_cost *rival)
{
    const float telling_share = 0.2F, margin = 1.2F;
    struct program_cost cost = {0};
    float longest = 0, rivals = 0;
    struct walk walk;
    walk.nodes = nodes;
    walk.program = program;
    for (uint64_t rest = mask_below(BANDS); rest;) {
        int band = mask_first(rest);
        EACH_BAND(other)
        band = mask_has(rest, other) && rival->of_band[other] > rival->of_band[band] ? other : band;
        rest &= ~mask_of(band);
        longest = most(longest, estimate_band(&walk, prices, band, &cost));
        cost.total += cost.of_band[band];
        rivals += rival->of_band[band];
        cost.bands++;
        if (cost.total + longest >= rival->total ||
            (rivals > telling_share * rival->total && cost.total > margin * rivals))
            longest = INFINITY;
        rest = isfinite(longest) ? rest : 0;
    }
    cost.total += longest;
    return cost;
}

struct probed_search probed_search_of(const struct match_search *search)
{
    struct probed_search probed = {.visited = search->visited,
                                   .set_count = search_set_count(search)};
    for (int set = 0; set < probed.set_count; set++)
        probed.sets[set] = *search_set(search, set);
    return probed;
}

double estimate_search(const struct prices *prices, const struct probed_search *search,
                       const struct probe_result *results, uint32_t count)
{
    double total = 0;
    for (const struct probe_result *result = results; result < results + count; result++)
        total += (double)result->nodes * prices->search_node +
                 (double)result->tests * prices->search_test +
                 (double)result->tail_tests * prices->tail_test +
                 (double)result->fewest_tail_tests * prices->fewest_tail_test;
    return (double)prices->search_level * (search->visited + 1) + (count ? total / count : 0);
}
