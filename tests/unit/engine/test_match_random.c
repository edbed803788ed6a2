/* Seeded random patterns with labels, arcs, pins and several components, against brute force. */
#include "tests/unit/engine/random_pattern.h"

enum { MOST_SUBGRAPHS = 3000 };

static void check_random_patterns(struct rig *rig, int features, uint64_t seed, int patterns)
{
    uint64_t state = (seed + 1) * UINT64_C(0x9e3779b97f4a7c15);
    uint32_t vertices = 9 + random_below(&state, 4);
    size_t draws = vertices * (3 + random_below(&state, 4));
    struct sample sample =
        seed % 3 ? sample_skewed(vertices, draws, seed) : sample_uniform(vertices, draws, seed);
    struct subject subject = subject_open(rig, untidy(sample, features & ARCS, seed));
    if (features & LABELS)
        subject_label(&subject, 2 + random_below(&state, 2), seed);
    while (patterns) {
        int size = 3 + random_below(&state, MOST_RANDOM_VERTICES - 2);
        struct pattern pattern = random_pattern(&subject, size, features, &state);
        uint64_t subgraphs = expected_subgraphs(&subject, &pattern);
        ck_assert_uint_gt(subgraphs, 0);
        if (subgraphs > MOST_SUBGRAPHS)
            continue;
        check_every_way(&subject, &pattern, subgraphs);
        patterns--;
    }
    subject_close(&subject);
}

START_TEST(every_mix_of_labels_arcs_pins_and_induced)
{
    struct rig rig;
    rig_open(&rig, _i);
    for (int features = 0; features < FEATURE_SETS; features++)
        if (takes_turn(_i, features))
            check_random_patterns(&rig, features, _i * FEATURE_SETS + features,
                                  test_engine_is_slow() ? 4 : 20);
    rig_close(&rig);
}
END_TEST

/* Under a second plan, these have groups at many depths. */
START_TEST(sparse_patterns_of_up_to_ten_vertices)
{
    struct rig rig;
    rig_open(&rig, _i);
    for (int features = LABELS; features < FEATURE_SETS; features += 2) {
        uint64_t seed = _i * FEATURE_SETS + features, state = seed * UINT64_C(0x9e3779b97f4a7c15);
        struct subject subject =
            subject_open(&rig, untidy(sample_skewed(18, 80, seed), features & ARCS, seed));
        subject_label(&subject, 3 + features % 3, seed);
        for (int left = test_engine_is_slow() || features & INDUCED ? 2 : 12; left; left--) {
            struct pattern pattern =
                random_sparse_pattern(&subject, 6 + (int)random_below(&state, 5), features, &state);
            uint64_t subgraphs = expected_subgraphs(&subject, &pattern);
            ck_assert_uint_gt(subgraphs, 0);
            check_count(&subject, &pattern, BY_SEARCH, ample_bytes(), count_of(subgraphs));
            if (subgraphs <= MOST_SUBGRAPHS)
                check_listing(&subject, &pattern, ample_bytes(), subgraphs / 3 + 1, subgraphs);
        }
        subject_close(&subject);
    }
    rig_close(&rig);
}
END_TEST

static struct pattern side_by_side(struct pattern left, struct pattern right)
{
    for (int v = 0; v < right.vertices; v++)
        left.joined[left.vertices + v] = right.joined[v] << left.vertices;
    left.vertices += right.vertices;
    return left;
}

/* Symmetries that exchange whole components, and tails with no neighbour to start from. */
START_TEST(disconnected_patterns)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct subject subject = subject_open(&rig, sample_uniform(11, 26, 5));
    subject_label(&subject, 2, 5);
    struct pattern edge = shape_path(2), two_kinds = side_by_side(edge, shape_empty(3));
    two_kinds.labels[2] = two_kinds.labels[3] = 0;
    const struct pattern patterns[] = {
        shape_empty(4),
        side_by_side(edge, edge),
        side_by_side(edge, side_by_side(edge, edge)),
        side_by_side(shape_clique(3), shape_empty(2)),
        side_by_side(shape_star(3), shape_star(3)),
        shape_pinned(side_by_side(edge, shape_empty(2)), 3, 4),
        two_kinds,
    };
    for (int i = 0; i < 2 * (int)(sizeof patterns / sizeof *patterns); i++) {
        struct pattern pattern = i % 2 ? shape_induced(patterns[i / 2]) : patterns[i / 2];
        if (takes_turn(_i, i))
            check_every_way(&subject, &pattern, expected_subgraphs(&subject, &pattern));
    }
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_each_variant(tests, every_mix_of_labels_arcs_pins_and_induced);
    add_for_each_variant(tests, sparse_patterns_of_up_to_ten_vertices);
    add_for_each_variant(tests, disconnected_patterns);
}
