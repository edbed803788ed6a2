/* Triangles with labels and arcs against brute force. */
#include "tests/unit/engine/subject.h"

enum { SIDE_KINDS = 4, ARC_PATTERNS = SIDE_KINDS * SIDE_KINDS * SIDE_KINDS };

/* Two bits of `sides` say which arcs each side must have, and of `labels` which label a vertex. */
static struct pattern triad(int sides, int labels, bool induced)
{
    struct pattern pattern = shape_clique(3);
    for (int vertex = 0; vertex < 3; vertex++, sides /= SIDE_KINDS, labels /= 4) {
        if (sides & 1)
            shape_add_arc(&pattern, vertex, (vertex + 1) % 3);
        if (sides & 2)
            shape_add_arc(&pattern, (vertex + 1) % 3, vertex);
        if (labels % 4)
            pattern.labels[vertex] = labels % 4 - 1;
    }
    return induced ? shape_induced(pattern) : pattern;
}

static uint64_t check_triad(const struct subject *subject, struct pattern pattern)
{
    ck_assert_ptr_nonnull(plan_of(subject, &pattern, BY_ANY_MEANS).formula);
    uint64_t expected = expected_subgraphs(subject, &pattern);
    check_count(subject, &pattern, BY_ANY_MEANS, ample_bytes(), count_of(expected));
    return expected;
}

START_TEST(every_choice_of_arcs)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct subject subject = subject_open(&rig, untidy(sample_skewed(60, 900, 7), true, 7));
    subject_label(&subject, 3, 7);
    uint64_t total = 0;
    for (int sides = 0; sides < ARC_PATTERNS; sides++) {
        if (!takes_turn(_i, sides))
            continue;
        total += check_triad(&subject, triad(sides, 0, false));
        total += check_triad(&subject, triad(sides, sides % 2 * (sides * 11 % 64), true));
    }
    ck_assert_uint_gt(total, 1000);
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

START_TEST(every_choice_of_labels)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct subject subject = subject_open(&rig, sample_skewed(60, 900, 8));
    subject_label(&subject, 3, 8);
    uint64_t total = 0;
    for (int labels = 0; labels < 64; labels++)
        if (takes_turn(_i, labels))
            total += check_triad(&subject, triad(0, labels, false));
    ck_assert_uint_gt(total, 1000);
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

/* A book's spine gets many rounds of visits, a dense graph has long lists, a ring has no hub, and
 * a star has no visit. */
START_TEST(graphs_of_every_kind)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct sample samples[] = {sample_book(700, 3), sample_uniform(90, 6000, 9),
                               sample_ring(900, 3), sample_star(70, 2), sample_clique(2)};
    for (int i = 0; i < (int)(sizeof samples / sizeof *samples); i++) {
        struct subject subject = subject_open(&rig, untidy(samples[i], true, i));
        subject_label(&subject, 2, i);
        ck_assert_int_eq(check_triad(&subject, triad(1 + 4 + 2 * 16, 0, false)) > 0, i < 3);
        check_triad(&subject, triad(1, 1, false));
        subject_close(&subject);
    }
    rig_close(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_each_variant(tests, every_choice_of_arcs);
    add_for_each_variant(tests, every_choice_of_labels);
    add_for_each_variant(tests, graphs_of_every_kind);
}
