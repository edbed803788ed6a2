#include "query/decompose/estimate.h"

#include "query/mask.h"

#include <math.h>

#define EACH_BAND(band) for (int band = 0; band < BANDS; band++)

/* The members that a set has in each band; or, for one vertex, how likely it is to be there. */
struct spread {
    float in[BANDS];
};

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
    float size = 0;
    EACH_BAND(band)
        size += set->in[band];
    return size;
}

static void scale(struct spread *set, float factor)
{
    EACH_BAND(band)
        set->in[band] *= factor;
}

static struct spread one_of(struct spread set)
{
    scale(&set, 1 / (size_of(&set) + 1e-20F));
    return set;
}

/* With repeats. `order` is as a step's inner_order. */
static struct spread neighbours_of(const struct statistics *statistics, const struct spread *set,
                                   int order)
{
    struct spread found = {0};
    EACH_BAND(from) {
        if (!set->in[from])
            continue;
        EACH_BAND(to) {
            float share = !order ? 1 : to == from ? 0.5F : (float)((to > from) == (order > 0));
            found.in[to] += set->in[from] * statistics->neighbours[from][to] * share;
        }
    }
    return found;
}

/* Of several bounds on one side, the tightest implies the rest more often than not. */
static void bound(struct spread *set, const struct spread *fixed, uint64_t after, uint64_t before)
{
    struct spread shares[2];
    for (int side = 0; side < 2; side++) {
        EACH_BAND(band)
            shares[side].in[band] = 1;
        for (uint64_t levels = side ? before : after; levels;) {
            const struct spread *vertex = &fixed[mask_take(&levels)];
            float earlier = 0;
            EACH_BAND(band) {
                float above = earlier + vertex->in[band] / 2;
                shares[side].in[band] = least(shares[side].in[band], side ? 1 - above : above);
                earlier += vertex->in[band];
            }
        }
    }
    EACH_BAND(band)
        set->in[band] *= most(shares[0].in[band] * shares[1].in[band], 0);
}

/* `set` consists of lists of `length`, near the other set. They share what chance gives them, and
 * a part of the smaller. That part grows with each `earlier` set that they have been found in. */
static void intersect(const struct statistics *statistics, struct spread *set, float length,
                      const struct spread *other, float share, int earlier)
{
    float overlap = least(1, size_of(other) / share / (length + 1e-20F)) * share;
    EACH_BAND(band) {
        float closure = statistics->closure[band];
        closure = earlier ? sqrtf(closure) * (0.8F - 0.2F * closure) + 0.3F * closure : closure;
        set->in[band] *= least(1, other->in[band] / statistics->sizes[band] + closure * overlap);
    }
}

/* The different vertices among those that `lists` lists reach. */
static struct spread without_repeats(const struct statistics *statistics, struct spread set,
                                     float lists)
{
    EACH_BAND(band) {
        float apart = set.in[band] / (1 + statistics->closure[band] * least(lists, 16) / 3);
        set.in[band] = apart / (1 + apart / statistics->sizes[band]);
    }
    return set;
}

struct prices prices_scaled(struct prices prices, uint64_t percent)
{
    float *scaled[] = {&prices.outer, &prices.list,        &prices.pull,        &prices.push,
                       &prices.slot,  &prices.search_node, &prices.search_entry};
    for (size_t i = 0; i < sizeof scaled / sizeof *scaled; i++)
        *scaled[i] *= (float)percent / 100;
    return prices;
}

struct walk {
    const struct nodes *nodes;
    const struct prices *prices;
    struct spread fixed[TERM_VERTICES], tables[MAX_STEPS];
    float shares[MAX_STEPS]; /* Of each table, what labels and directions have left. */
    float times;             /* That the level in hand runs, for one root. */
    float steps, work;
};

static void walk_step(struct walk *walk, const struct core_step *step, int number)
{
    const struct statistics *statistics = walk->nodes->statistics;
    const struct prices *prices = walk->prices;
    struct spread set;
    float share, work;
    if (step->outer.lists) {
        set = neighbours_of(statistics, &walk->fixed[step->source], 0);
        share = node_at(walk->nodes, step->outer.lists)->share;
        bound(&set, walk->fixed, step->outer.after, step->outer.before);
        scale(&set, share);
        work = size_of(&set) * prices->outer;
    } else {
        set = walk->tables[step->source];
        share = walk->shares[step->source];
        work = size_of(&set) * (prices->outer + prices->slot);
    }
    for (int i = 0; i < step->lookup_count; i++)
        if (step->outer.lists || step->lookups[i] != step->source)
            intersect(statistics, &set, size_of(&set) / share, &walk->tables[step->lookups[i]],
                      least(1, walk->shares[step->lookups[i]] / share), 0);
    scale(&set, node_at(walk->nodes, step->weights)->share);

    float lists = size_of(&set);
    if (step->inner.lists) {
        struct spread ends = neighbours_of(statistics, &set, step->inner_order);
        float inner_share = node_at(walk->nodes, step->inner.lists)->share;
        bound(&ends, walk->fixed, step->inner.after, step->inner.before);
        scale(&ends, inner_share);
        work += lists * prices->list + size_of(&ends) * prices->pull;
        if (step->inner_lookup != NO_TABLE)
            intersect(statistics, &ends, size_of(&ends) / (lists + 1e-20F) / inner_share,
                      &walk->tables[step->inner_lookup], 1, 0);
        if (step->action == PUSH) {
            work += size_of(&ends) * prices->push;
            set = without_repeats(statistics, ends, lists);
            share = inner_share;
        }
    }
    work += step->action <= FIX ? size_of(&set) * prices->slot : 0;
    walk->tables[number] = set;
    walk->shares[number] = most(share, 1e-9F);
    walk->work += walk->times * work;
    walk->steps += walk->times;
    if (step->action == FIX) {
        walk->fixed[step->level + 1] = one_of(set);
        walk->times *= size_of(&set);
    } else if (step->action < FIX) {
        walk->times *= size_of(&set) / (size_of(&set) + 0.1F); /* An empty table ends the level. */
    }
}

struct program_cost estimate_program(const struct nodes *nodes, const struct prices *prices,
                                     const struct core_program *program)
{
    const struct statistics *statistics = nodes->statistics;
    float share = label_share(nodes, program->label) * node_at(nodes, program->weights)->share;
    struct program_cost cost = {0};
    float longest = 0;
    struct walk walk;
    walk.nodes = nodes;
    walk.prices = prices;
    EACH_BAND(band) {
        walk.fixed[0] = (struct spread){0};
        walk.fixed[0].in[band] = walk.times = 1;
        walk.steps = walk.work = 0;
        for (int i = 0; i < program->step_count; i++)
            walk_step(&walk, &program->steps[i], i);
        int size = LARGE_TEAM;
        while (size < SMALL_TEAM && walk.work < walk.steps * prices->least_work[size])
            size++;
        cost.team_size[band] = size;
        cost.of_root[band] = walk.work + walk.steps * prices->step[size];
        cost.total += statistics->sizes[band] * (share * cost.of_root[band] + prices->outer);
        if (program->steps[program->step_count - 1].level == 0) /* Its roots have no parts. */
            longest = most(longest, cost.of_root[band] * prices->teams[size] / 4);
    }
    cost.total = most(cost.total, longest);
    return cost;
}

/* The candidates of a step of a search. `*work` gets the entries that are read or looked up. */
static struct spread candidates_of(const struct nodes *nodes, const struct match_step *step,
                                   const struct spread *fixed, float *work)
{
    const struct statistics *statistics = nodes->statistics;
    struct spread lists[MAX_PATTERN_VERTICES], set;
    EACH_BAND(band)
        set.in[band] = statistics->sizes[band];
    int shortest = -1, earlier = 0;
    for (uint64_t rest = step->joined; rest;) {
        int level = mask_take(&rest);
        lists[level] = neighbours_of(statistics, &fixed[level], 0);
        bound(&lists[level], fixed, 0, step->below);
        if (shortest < 0 || size_of(&lists[level]) < size_of(&set))
            set = lists[shortest = level];
    }
    if (shortest < 0)
        bound(&set, fixed, 0, step->below);
    float length = size_of(&set), two_way = (float)statistics->two_way_edges /
                                            (float)(statistics->edges + 1);
    float listed = step->pin != NO_PIN ? 1 : (float)step->list.count;
    float share = label_share(nodes, step->label) *
                  powf((1 + two_way) / 2, (float)mask_size(step->arc_from | step->arc_to));
    int tests = mask_size(step->joined | step->apart) - 1 + (share < 1);
    *work = (listed ? least(listed, length) : length) * (float)(tests > 0 ? tests : 0);
    for (uint64_t rest = step->joined & ~mask_of(shortest); rest;)
        intersect(statistics, &set, length, &lists[mask_take(&rest)], 1, earlier++);
    for (uint64_t rest = step->apart; rest; mask_take(&rest))
        EACH_BAND(band)
            set.in[band] *= 1 - statistics->closure[band] / 2;
    scale(&set, share * (listed ? listed / (float)statistics->vertices : 1));
    return set;
}

double estimate_search(const struct nodes *nodes, const struct prices *prices,
                       const struct match_search *search)
{
    double total = (double)prices->search_level * (search->visited + 1);
    EACH_BAND(band) {
        struct spread fixed[MAX_PATTERN_VERTICES];
        double matches[MAX_PATTERN_VERTICES + 1] = {1};
        for (int number = 0; number < search_set_count(search); number++) {
            const struct match_step *step = search_set(search, number);
            float work;
            struct spread set = candidates_of(nodes, step, fixed, &work);
            if (number >= search->visited) { /* Its size is kept until what it needs changes. */
                uint64_t needed = step->joined | step->apart | step->below;
                total += matches[needed ? 64 - __builtin_clzll(needed) : 0] * work *
                         prices->search_entry;
                continue;
            }
            if (number == 0)
                EACH_BAND(other)
                    set.in[other] *= (float)(other == band);
            fixed[number] = one_of(set);
            matches[number + 1] = matches[number] * size_of(&set);
            total += matches[number] * work * prices->search_entry +
                     matches[number + 1] * prices->search_node;
        }
    }
    return total;
}
