/* The largest patterns, and counts that pass 32, 64 and 128 bits. */
#include "tests/unit/engine/subject.h"

/* One test for each size, on the variants in turn. */
static int open_for_size(struct rig *rig, int index)
{
    static const int sizes[] = {32, 33, MAX_PATTERN_VERTICES};
    rig_open(rig, index % test_engine_variants());
    return sizes[index];
}

START_TEST(long_paths_and_cycles)
{
    struct rig rig;
    int size = open_for_size(&rig, _i);
    struct pattern path = shape_path(size), cycle = shape_cycle(size);
    struct sample ring = sample_ring(size + 2, 1);
    sample_add(&ring, 0, 3);
    struct subject subject = subject_open(&rig, shuffled(ring, size));
    check_every_way(&subject, &cycle, 1);
    check_every_way(&subject, &path, expected_subgraphs(&subject, &path));
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

START_TEST(long_induced_paths_with_labels_and_arcs)
{
    struct rig rig;
    int size = open_for_size(&rig, _i);
    struct sample ring = sample_ring(size + 9, 1);
    ring.directed = true;
    struct subject subject = subject_open(&rig, ring);
    subject_label(&subject, 3, size);
    struct pattern path = shape_induced(shape_empty(size));
    for (int v = 1; v < size; v++)
        shape_add_arc(&path, v - 1, v);
    path.labels[size - 1] = 0;
    check_every_way(&subject, &path, subject.labels.sizes[0]);
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

/* A search need not foresee that a small clique is a dead end, so only the formula is asked. */
START_TEST(a_clique_nearly_as_large_as_the_graph)
{
    struct rig rig;
    int size = open_for_size(&rig, _i);
    int left_out = test_engine_is_slow() ? size < MAX_PATTERN_VERTICES : 2;
    struct subject subject = subject_open(&rig, sample_clique(size + left_out));
    struct pattern clique = shape_clique(size);
    struct count cliques = {0};
    count_add_choices(&cliques, 1, size + left_out, left_out);
    check_count(&subject, &clique, BY_ANY_MEANS, 0, cliques);
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

/* A search may refuse a count from 2^127 on; nothing else may be refused. */
static void check_wide(const struct subject *subject, struct pattern pattern, const char *expected,
                       bool search_may_refuse)
{
    for (enum way way = BY_ANY_MEANS; way <= BY_SEARCH; way++) {
        struct error err = {0};
        struct count subgraphs;
        if (try_count(subject, &pattern, way, ample_bytes(), &subgraphs, &err)) {
            struct count_text got = count_text(subgraphs);
            ck_assert_str_eq(got.text, expected);
        } else {
            ck_assert_msg(err.kind == ERR_TOO_LARGE && search_may_refuse &&
                              !plan_of(subject, &pattern, way).formula,
                          "%s: %s", subject->name, err.message);
        }
    }
}

START_TEST(counts_never_wrap)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct subject subject = subject_open(&rig, sample_star(3000, 1234));
    check_wide(&subject, shape_star(4), "4495501000", false);
    check_wide(&subject, shape_star(10), "53593460098946373964842000", false);
    check_wide(&subject, shape_star(20), "9024089434408036361582078891021375564607229287000", true);
    subject_close(&subject);

    /* Each hub's stars fit in 127 bits, but not those of all three. */
    subject = subject_open(&rig, sample_bipartite(3, 808));
    check_wide(&subject, shape_star(20), "346913780037444342735308406894488905200", true);
    subject_close(&subject);

    subject = subject_open(&rig, sample_book(202, 0));
    check_wide(&subject, shape_book(20), "18613422361350040309839600", false);
    check_wide(&subject, shape_star(64), "231158898858598617441238326532139836130585913350097600",
               true);
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

/* Two classes of leaves whose candidates overlap. */
START_TEST(a_tail_of_two_classes_past_64_bits)
{
    enum { LEAVES = 600, LABELLED = 5, FREE = 6 };
    struct rig rig;
    rig_open(&rig, _i);
    struct subject subject = subject_open(&rig, sample_star(LEAVES, 1));
    subject_label(&subject, 2, 1);
    struct pattern star = shape_star(1 + LABELLED + FREE);
    for (int leaf = 1; leaf <= LABELLED; leaf++)
        star.labels[leaf] = 0;
    struct count of_labelled = {0}, expected = {0};
    count_add_choices(&of_labelled, 1, subject.labels.sizes[0], LABELLED);
    count_add_choices(&expected, of_labelled.words[0], LEAVES - LABELLED, FREE);
    ck_assert_uint_gt(expected.words[1], 0);
    check_count(&subject, &star, BY_SEARCH, 0, expected);
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, long_paths_and_cycles, 0, 3);
    tcase_add_loop_test(tests, long_induced_paths_with_labels_and_arcs, 0, 3);
    tcase_add_loop_test(tests, a_clique_nearly_as_large_as_the_graph, 0, 3);
    add_for_each_variant(tests, counts_never_wrap);
    add_for_each_variant(tests, a_tail_of_two_classes_past_64_bits);
}
