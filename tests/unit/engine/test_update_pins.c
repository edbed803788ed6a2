/* A pinned match on an updated graph makes do without the indexes that take time to build. */
#include "tests/unit/engine/ballast.h"
#include "tests/unit/engine/random_pattern.h"
#include "tests/unit/engine/version.h"

#include <string.h>

enum { MOST_SUBGRAPHS = 3000 };

/* Takes the version over. */
static struct subject subject_of(struct rig *rig, struct version version)
{
    struct subject subject = {
        .rig = rig, .graph = version.graph, .dense = dense_of(&version.model)};
    memcpy(subject.name, version.model.name, sizeof subject.name);
    sample_free(&version.model);
    return subject;
}

static void check_no_costly_indexes(const struct subject *subject)
{
    for (const struct index_slot *slot = subject->graph->indexes.slots; slot; slot = slot->next)
        if (slot->index && strcmp(slot->type->name, "labels") != 0 &&
            strcmp(slot->type->name, "undirected") != 0)
            ck_abort_msg("%s: a pinned match built the index \"%s\"", subject->name,
                         slot->type->name);
}

static bool has_pin(const struct pattern *pattern)
{
    for (int v = 0; v < pattern->vertices; v++)
        if (pattern->pins[v] != NO_PIN)
            return true;
    return false;
}

START_TEST(every_mix_of_labels_arcs_and_induced)
{
    struct rig rig;
    rig_open(&rig, _i);
    for (int features = 0, index = 0; features < FEATURE_SETS; features++) {
        if (!(features & PINS) || !takes_turn(_i, index++))
            continue;
        uint64_t seed = _i * FEATURE_SETS + features, state = seed * UINT64_C(0x9e3779b97f4a7c15);
        struct sample sample = untidy(sample_uniform(12, 50, seed), features & ARCS, seed);
        struct subject subject = subject_of(&rig, version_reach(&rig, sample, seed));
        if (features & LABELS)
            subject_label(&subject, 2, seed);
        for (int patterns = test_engine_is_slow() ? 4 : 30; patterns;) {
            int size = 1 + random_below(&state, MOST_RANDOM_VERTICES);
            struct pattern pattern = random_pattern(&subject, size, features, &state);
            uint64_t subgraphs = has_pin(&pattern) ? expected_subgraphs(&subject, &pattern) : 0;
            if (subgraphs == 0 || subgraphs > MOST_SUBGRAPHS)
                continue;
            check_every_way(&subject, &pattern, subgraphs);
            patterns--;
        }
        check_no_costly_indexes(&subject);
        subject_close(&subject);
    }
    rig_close(&rig);
}
END_TEST

enum { PATTERNS = 6 };

/* Vertex 0 is the one to pin. */
static struct pattern nth_pattern(int index, bool directed)
{
    struct pattern patterns[PATTERNS] = {
        shape_cycle(4), shape_clique(3), shape_induced(shape_path(3)),
        shape_star(3),  shape_path(3),   shape_book(4)};
    patterns[1].labels[2] = patterns[4].labels[1] = 0;
    if (directed) {
        shape_add_arc(&patterns[2], 1, 0);
        shape_add_arc(&patterns[2], 1, 2);
        shape_add_arc(&patterns[3], 0, 1);
        shape_add_arc(&patterns[3], 0, 2);
        shape_add_arc(&patterns[4], 1, 0);
        shape_add_arc(&patterns[4], 2, 1);
    }
    return patterns[index % PATTERNS];
}

/* A directed graph's undirected index is built on an earlier version, and so has changes too. The
 * pins are new vertices and their neighbours. */
static struct subject changed_subject(struct rig *rig, bool directed, uint32_t pins[PATTERNS])
{
    uint64_t state = 31 + rig->turn;
    struct version version = version_build(rig, untidy(sample_skewed(400, 2500, 7), directed, 7));
    for (int i = 0; i < PATTERNS; i += 2) {
        struct batch batch = batch_draw(&version.model, 6, &state);
        pins[i] = batch.vertices++;
        for (int edge = 0; edge < 4; edge++) {
            struct edge near = version.model.edges[random_below(&state, version.model.count)];
            sample_add(&batch.inserts, pins[i], near.source);
            sample_add(&batch.inserts, near.target, pins[i]);
            pins[i + 1] = near.source;
        }
        version_advance(rig, &version, batch);
    }
    struct subject subject = subject_of(rig, version);
    subject_label(&subject, 3, 7);
    return subject;
}

static void check_pinned(const struct subject *subject, const uint32_t pins[PATTERNS], int variant)
{
    for (int i = 0; i < PATTERNS; i++) {
        struct pattern pattern = shape_pinned(nth_pattern(i, subject->graph->directed), 0,
                                              pins[(i + variant) % PATTERNS]);
        if (takes_turn(variant, i))
            check_every_way(subject, &pattern, expected_subgraphs(subject, &pattern));
    }
}

START_TEST(pins_at_changed_lists_with_and_without_the_ranked_indexes)
{
    struct rig rig;
    rig_open(&rig, _i);
    for (int directed = 0; directed < 2; directed++) {
        uint32_t pins[PATTERNS];
        struct subject subject = changed_subject(&rig, directed, pins);
        check_pinned(&subject, pins, _i);
        check_no_costly_indexes(&subject);

        for (int labelled = 0; labelled < 2; labelled++) {
            struct pattern unpinned = labelled ? nth_pattern(1, directed) : shape_clique(3);
            check_count(&subject, &unpinned, BY_SEARCH, ample_bytes(),
                        count_of(expected_subgraphs(&subject, &unpinned)));
            check_pinned(&subject, pins, _i);
        }
        subject_close(&subject);
    }
    rig_close(&rig);
}
END_TEST

START_TEST(a_pinned_match_stays_within_its_bound)
{
    struct rig rig;
    struct ballast ballast;
    rig_open(&rig, _i);
    ballast_open(&rig, &ballast);
    for (int directed = 0; directed < 2; directed++) {
        uint32_t pins[PATTERNS];
        struct subject subject = changed_subject(&rig, directed, pins);
        for (int i = 0; i < PATTERNS; i++) {
            if (!takes_turn(_i, i))
                continue;
            drop_indexes(&rig, subject.graph);
            struct pattern pattern = shape_pinned(nth_pattern(i, directed), 0, pins[i]);
            struct match_plan plan = plan_of(&subject, &pattern, BY_SEARCH);
            struct match_query query = query_of(&subject, &plan, i % 2 ? ample_bytes() : 0);
            struct engine_memory before = start_measuring(&rig, &ballast);
            uint64_t bound = match_bytes(rig.engine, subject.graph, &query);
            check_count(&subject, &pattern, BY_SEARCH, query.spare_bytes,
                        count_of(expected_subgraphs(&subject, &pattern)));
            check_growth(&rig, shape_text(&pattern).text, before, bound,
                         indexes_bytes(&subject.graph->indexes));
            check_no_costly_indexes(&subject);
        }
        subject_close(&subject);
    }
    ballast_close(&rig, &ballast);
    rig_close(&rig);
}
END_TEST

/* Too large for brute force, so a fresh graph gives the counts. */
START_TEST(pins_at_the_hubs_of_a_large_graph)
{
    struct rig rig;
    rig_open(&rig, 0);
    uint64_t state = 41 + _i;
    struct generator generator = {GENERATOR_KRON, rig_is_card(&rig) ? 16 : 12, 8};
    struct sample sample = sample_generated(&generator);
    sample.directed = _i;
    struct version version = version_build(&rig, sample);
    for (int i = 0; i < 3; i++) {
        struct batch batch = batch_draw(&version.model, 30, &state);
        batch.counts_triangles = i == 0;
        version_advance(&rig, &version, batch);
    }
    struct subject updated = {"an updated kron", &rig, .graph = version.graph};
    struct subject fresh = subject_open(&rig, version.model);
    subject_label(&updated, 3, 1);
    subject_label(&fresh, 3, 1);
    for (int i = 0; i < 2 * PATTERNS; i++) {
        uint32_t pin = kron_shuffle(i < PATTERNS ? 0 : i, generator.scale);
        struct pattern pattern = shape_pinned(nth_pattern(i, _i), 0, pin);
        check_count(&updated, &pattern, BY_ANY_MEANS, ample_bytes(),
                    count_subgraphs(&fresh, &pattern, BY_ANY_MEANS, ample_bytes()));
    }
    check_no_costly_indexes(&updated);
    subject_close(&updated);
    subject_close(&fresh);
    rig_close(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_each_variant(tests, every_mix_of_labels_arcs_and_induced);
    add_for_each_variant(tests, pins_at_changed_lists_with_and_without_the_ranked_indexes);
    add_for_each_variant(tests, a_pinned_match_stays_within_its_bound);
    if (!test_engine_is_slow())
        tcase_add_loop_test(tests, pins_at_the_hubs_of_a_large_graph, 0, 2);
}
