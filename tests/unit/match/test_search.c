/* Plans, followed to the letter, against brute force. */
#include "query/mask.h"
#include "query/pattern.h"
#include "tests/unit/match/interpreter.h"
#include "tests/unit/suite.h"

#include <stdlib.h>

enum { VERTEX_BITS = 4, MAX_SYMMETRIES = 5040 };

struct listing {
    const struct world *world;
    const struct pattern *pattern;
    int (*symmetries)[MAX_PATTERN_VERTICES];
    uint64_t symmetry_count;
    uint64_t *keys, count, capacity; /* A key is the least packed row of a subgraph. */
};

static void keep_row(void *context, const int *map)
{
    struct listing *listing = context;
    if (listing->count == listing->capacity || !world_holds(listing->world, listing->pattern, map))
        ck_abort_msg("a row is one too many, or no match");
    uint64_t least = UINT64_MAX;
    for (uint64_t i = 0; i < listing->symmetry_count; i++) {
        uint64_t key = 0;
        for (int vertex = 0; vertex < listing->pattern->vertices; vertex++)
            key = key << VERTEX_BITS | map[listing->symmetries[i][vertex]];
        least = key < least ? key : least;
    }
    listing->keys[listing->count++] = least;
}

static int compare_keys(const void *one, const void *other)
{
    uint64_t a = *(const uint64_t *)one, b = *(const uint64_t *)other;
    return (a > b) - (a < b);
}

static void check_listing(const struct match_search *search, const struct world *world,
                          const struct pattern *pattern, uint64_t subgraphs)
{
    static int symmetries[MAX_SYMMETRIES][MAX_PATTERN_VERTICES];
    if (list_symmetries(pattern, NULL) > MAX_SYMMETRIES)
        return;
    struct listing listing = {.world = world,
                              .pattern = pattern,
                              .symmetries = symmetries,
                              .symmetry_count = list_symmetries(pattern, symmetries),
                              .keys = calloc(subgraphs + 1, sizeof *listing.keys),
                              .capacity = subgraphs};
    ck_assert_uint_eq(interpret(search, world, keep_row, &listing), subgraphs);
    qsort(listing.keys, listing.count, sizeof *listing.keys, compare_keys);
    uint64_t repeats = 0;
    for (uint64_t i = 1; i < listing.count; i++)
        repeats += listing.keys[i] == listing.keys[i - 1];
    ck_assert_uint_eq(repeats, 0);
    free(listing.keys);
}

static bool step_is_well_formed(const struct match_step *step, int levels, bool induced)
{
    uint64_t arcs = step->arc_from | step->arc_to | step->no_arc_from | step->no_arc_to;
    return mask_within(step->joined | step->below | step->distinct, mask_below(levels)) &&
           step->apart == (induced ? mask_below(levels) & ~step->joined : 0) &&
           mask_within(arcs, step->joined) && step->reuse >= -1 && step->reuse < levels &&
           (!step->min_degree || (int)step->min_degree > mask_size(step->joined));
}

static int count_unpinned_components(const struct pattern *pattern)
{
    int components = 0;
    for (uint64_t rest = mask_below(pattern->vertices); rest;) {
        bool pinned = false;
        for (uint64_t reached = mask_of(mask_first(rest)); reached & rest;) {
            int vertex = mask_first(reached & rest);
            rest &= ~mask_of(vertex);
            reached |= pattern->joined[vertex];
            pinned |= pattern->pins[vertex] != NO_PIN;
        }
        components += !pinned;
    }
    return components;
}

/* What plan.h promises the engines, beyond the right answer. */
static void check_form(const struct match_search *search, const struct plan_request *request)
{
    const struct pattern *pattern = request->pattern;
    const struct match_tail *tail = &search->tail;
    int tail_size = (int)(tail->chosen[0] + tail->chosen[1]), fresh_starts = 0;
    bool ok = search->levels == pattern->vertices && search->visited + tail_size == search->levels;
    ok &= request->listing ? !tail_size && !tail->set_count : tail->chosen[0] > 0;
    ok &= !pattern->induced || tail_size <= 1;
    uint64_t mapped = 0;
    for (int level = 0; level < search->levels; level++)
        mapped |= mask_of(search->vertex_at[level]);
    ok &= mapped == mask_below(pattern->vertices);
    for (int level = 0; level < search->visited; level++) {
        const struct match_step *step = &search->steps[level];
        ok &= step_is_well_formed(step, level, pattern->induced);
        ok &= step->pin == NO_PIN || level == 0 || search->steps[level - 1].pin != NO_PIN;
        ok &= step->reuse < 0 || search->steps[step->reuse].pin == NO_PIN;
        fresh_starts += !step->joined && step->pin == NO_PIN;
    }
    for (int i = 0; i < tail->set_count; i++) {
        ok &= step_is_well_formed(&tail->sets[i], search->visited, pattern->induced);
        ok &= !tail->sets[i].min_degree && (tail->sets[i].pin == NO_PIN || tail_size == 1);
    }
    ck_assert(ok);
    ck_assert_int_le(fresh_starts, count_unpinned_components(pattern));
}

/* The statistics are made up, so that all manner of orders come out. Returns the subgraphs. */
static uint64_t check_pattern(uint64_t *random, const struct world *world,
                              const struct pattern *pattern)
{
    uint32_t vertices = 1 + random_below(random, 1 << random_below(random, 24));
    uint32_t sizes[WORLD_LABELS];
    for (int label = 0; label < WORLD_LABELS; label++)
        sizes[label] = 1 + random_below(random, 1 + (vertices >> random_below(random, 12)));
    struct labels labels = {.count = WORLD_LABELS, .sizes = sizes};
    struct plan_request request = {.pattern = pattern,
                                   .search_only = true,
                                   .vertices = vertices,
                                   .edges = vertices * random_below(random, 50),
                                   .directed = world->directed,
                                   .labels = &labels};
    struct match_plan plan = must_plan(&request);
    ck_assert_ptr_null(plan.formula);
    check_form(&plan.search, &request);
    uint64_t subgraphs = interpret(&plan.search, world, NULL, NULL);
    struct count found = count_of(subgraphs), embeddings = plan_embeddings(&plan, &found);
    ck_assert_uint_eq(must_fit(&embeddings), world_embeddings(world, pattern));
    ck_assert_uint_eq(must_fit(&embeddings), subgraphs * list_symmetries(pattern, NULL));

    request.listing = true;
    request.search_only = false;
    request.wants_few_rows = random_below(random, 2);
    plan = must_plan(&request);
    ck_assert_ptr_null(plan.formula);
    check_form(&plan.search, &request);
    check_listing(&plan.search, world, pattern, subgraphs);
    return subgraphs;
}

START_TEST(every_pattern_of_up_to_five_vertices)
{
    uint64_t random = _i;
    for (uint64_t pairs = 0; pairs < mask_of(_i * (_i - 1) / 2); pairs++) {
        struct pattern pattern = pattern_of_pairs(_i, pairs);
        struct world world = world_random(&random, 7, 75, pairs % 2, 0);
        check_pattern(&random, &world, &pattern);
        pattern.induced = true;
        world = world_random(&random, 8, 20 + 7 * mask_size(pairs), pairs % 2, 0);
        check_pattern(&random, &world, &pattern);
    }
}
END_TEST

/* Part of what lies among the world's first vertices, so that there is a match to find. */
static struct pattern pattern_within(uint64_t *random, const struct world *world, int vertices)
{
    struct pattern pattern = pattern_without_edges(vertices);
    pattern.induced = random_below(random, 3) == 0;
    uint64_t edges = 1 + random_below(random, 4), arcs = random_below(random, 5);
    uint64_t labels = random_below(random, 5), pins = random_below(random, 12);
    for (int high = 0; high < vertices; high++) {
        if (random_below(random, 4) < labels)
            pattern.labels[high] = world->labels[high];
        if (pins == 0 || (pins < 4 && random_below(random, 4) == 0))
            pattern.pins[high] = random_below(random, 8) ? high : 0;
        for (int low = 0; low < high; low++) {
            if (!mask_has(world->joined[low], high) ||
                (!pattern.induced && random_below(random, 4) >= edges))
                continue;
            bool directed = random_below(random, 4) < arcs;
            pattern_join(&pattern, low, high, directed && mask_has(world->arcs[low], high));
            pattern_join(&pattern, high, low, directed && mask_has(world->arcs[high], low));
        }
    }
    return pattern_shuffled(random, &pattern);
}

START_TEST(random_labelled_directed_pinned_and_induced_patterns)
{
    enum { ROUNDS = 250 };
    uint64_t random = _i, matched = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int percent = 25 + (int)random_below(&random, 50);
        struct world world = world_random(&random, _i < 7 ? 8 : 9, _i < 7 ? percent + 20 : percent,
                                          round % 2, round % (WORLD_LABELS + 1));
        struct pattern pattern = pattern_within(&random, &world, _i);
        if (_i < 7 || count_unpinned_components(&pattern) <= 2)
            matched += check_pattern(&random, &world, &pattern) > 0;
    }
    ck_assert_uint_gt(matched, ROUNDS / 3);
}
END_TEST

static const char *const with_twins[] = {
    "star7",
    "book7",
    "wheel6",
    "a-b, a-c, a-d, b-e, b-f, b-g",
    "a-b, a-c, a-d, b-e, b-f",
    "a-x-b, a-y-b, a-z-b, a-w-b",
    "a-x-b, a-y-b, a-b, a-c, a-d, b-e",
    "a->b, a->c, d->a, e->a, a<->f",
    "a-b:0, a-c:0, a-d:1, a-e:1",
    "a-b:0, a-c:0, a-d, a-e",
    "a-b, c-d, e-f",
    "a-b-c-a, d-e-f-d, g",
    "a:0, b:0, c, d, e",
};

START_TEST(patterns_with_large_tails)
{
    uint64_t random = _i + 1, subgraphs = 0;
    struct pattern pattern = pattern_of_text(with_twins[_i]);
    for (int round = 0; round < 6; round++) {
        struct world world = world_random(&random, 8, 70, true, 2);
        subgraphs += check_pattern(&random, &world, &pattern);
    }
    ck_assert_uint_gt(subgraphs, 0);
}
END_TEST

START_TEST(a_pattern_of_the_largest_size_finds_itself)
{
    uint64_t random = _i + 1;
    struct world world = world_random(&random, MAX_PATTERN_VERTICES, 40, true, WORLD_LABELS);
    struct pattern pattern = pattern_without_edges(MAX_PATTERN_VERTICES);
    for (int vertex = 0; vertex < pattern.vertices; vertex++) {
        pattern.joined[vertex] = world.joined[vertex];
        pattern.arcs[vertex] = world.arcs[vertex];
        pattern.labels[vertex] = world.labels[vertex];
    }
    pattern.induced = _i;
    struct plan_request request = {
        .pattern = &pattern, .vertices = world.vertices, .edges = 800, .directed = true};
    struct match_plan plan = must_plan(&request);
    check_form(&plan.search, &request);
    ck_assert_uint_eq(interpret(&plan.search, &world, NULL, NULL), 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_pattern_of_up_to_five_vertices, 1, 6);
    tcase_add_loop_test(tests, random_labelled_directed_pinned_and_induced_patterns, 1, 10);
    tcase_add_loop_test(tests, patterns_with_large_tails, 0,
                        sizeof with_twins / sizeof *with_twins);
    tcase_add_loop_test(tests, a_pattern_of_the_largest_size_finds_itself, 0, 2);
}
