/* Matching on graphs that pass the limits of on-chip memory and of any fixed buffer. */
#include "tests/unit/engine/subject.h"

enum { HUB_DEGREE = 300000 };

/* A card runs every variant; a sanitized CPU has time for only the first. */
static bool open_if_affordable(struct rig *rig, int variant)
{
    rig_open(rig, variant);
    if (variant == 0 || rig_is_card(rig))
        return true;
    rig_close(rig);
    return false;
}

static struct count choices(uint64_t times, uint32_t items, uint32_t chosen)
{
    struct count count = {0};
    count_add_choices(&count, times, items, chosen);
    return count;
}

static void check_both_ways(const struct subject *subject, struct pattern pattern,
                            struct count expected)
{
    check_count(subject, &pattern, BY_ANY_MEANS, ample_bytes(), expected);
    check_count(subject, &pattern, BY_SEARCH, 0, expected);
}

START_TEST(a_wheel_with_a_huge_hub)
{
    enum { HUB = 777, ROWS = 1 << 16 };
    struct rig rig;
    if (!open_if_affordable(&rig, _i))
        return;
    struct subject subject = subject_open(&rig, sample_wheel(HUB_DEGREE, HUB));
    struct pattern at_hub = shape_pinned(shape_clique(3), 0, HUB);
    check_both_ways(&subject, at_hub, count_of(HUB_DEGREE));
    check_both_ways(&subject, shape_book(4), count_of(HUB_DEGREE));
    check_both_ways(&subject, shape_clique(4), count_of(0));
    check_both_ways(&subject, shape_star(6), choices(1, HUB_DEGREE, 5));
    for (int length = 4; length <= 5; length++) {
        struct pattern cycle = shape_cycle(length);
        check_count(&subject, &cycle, BY_ANY_MEANS, 0, count_of(HUB_DEGREE));
    }

    /* Every vertex of the rim is in two rows, and the hub in all. */
    static uint32_t vertices[3 * ROWS], appearances[HUB_DEGREE + 1];
    struct match_plan plan = plan_of(&subject, &at_hub, BY_LISTING);
    struct match_query query = query_of(&subject, &plan, 0);
    struct match_run *run = start_match(&subject, &query);
    while (!run->base.finished) {
        struct error err = {0};
        struct match_rows rows = {vertices, 0, ROWS, 3};
        ck_assert_msg(try_slice(rig.stream, run, &rows, &err), "%s", err.message);
        for (uint64_t i = 0; i < 3 * rows.count; i++)
            appearances[vertices[i]]++;
    }
    match_free(rig.stream, run);
    for (uint32_t v = 0; v <= HUB_DEGREE; v++) {
        if (appearances[v] != (v == HUB ? HUB_DEGREE : 2))
            ck_abort_msg("vertex %u is in %u rows", v, appearances[v]);
        appearances[v] = 0;
    }
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

START_TEST(two_huge_hubs_with_the_same_neighbours)
{
    struct rig rig;
    if (!open_if_affordable(&rig, _i))
        return;
    struct subject subject = subject_open(&rig, sample_book(HUB_DEGREE + 2, 5));
    struct pattern square = shape_cycle(4), house = shape_house();
    check_both_ways(&subject, shape_book(4), choices(1, HUB_DEGREE, 2));
    check_both_ways(&subject, shape_book(8), choices(1, HUB_DEGREE, 6));
    check_count(&subject, &square, BY_ANY_MEANS, 0, choices(1, HUB_DEGREE, 2));
    check_count(&subject, &house, BY_ANY_MEANS, 0, count_of(0));
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

START_TEST(neighbourhoods_of_more_than_1024)
{
    enum { SIZE = 1100 };
    struct rig rig;
    if (!open_if_affordable(&rig, _i))
        return;
    struct subject subject = subject_open(&rig, sample_clique(SIZE));
    struct pattern clique = shape_clique(4);
    check_count(&subject, &clique, BY_ANY_MEANS, ample_bytes(), choices(1, SIZE, 4));
    if (rig_is_card(&rig)) {
        struct pattern pentagon = shape_cycle(5), house = shape_house();
        check_count(&subject, &clique, BY_ANY_MEANS, 0, choices(1, SIZE, 4));
        check_count(&subject, &pentagon, BY_ANY_MEANS, 0, choices(12, SIZE, 5));
        check_count(&subject, &house, BY_ANY_MEANS, 0, choices(60, SIZE, 5));
    }
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

static void check_formulas_against_search(struct rig *rig, struct sample sample,
                                          const struct pattern *patterns, int count)
{
    struct subject subject = subject_open(rig, sample);
    for (int i = 0; i < count; i++) {
        ck_assert_ptr_nonnull(plan_of(&subject, &patterns[i], BY_ANY_MEANS).formula);
        check_count(&subject, &patterns[i], BY_SEARCH, i % 2 ? 0 : ample_bytes(),
                    count_subgraphs(&subject, &patterns[i], BY_ANY_MEANS, ample_bytes()));
    }
    subject_close(&subject);
}

START_TEST(formulas_agree_with_the_search)
{
    struct rig rig;
    if (!open_if_affordable(&rig, _i))
        return;
    const struct pattern patterns[] = {shape_clique(4), shape_book(4), shape_cycle(4),
                                       shape_path(4),   shape_house(), shape_cycle(5)};
    struct generator kron = {GENERATOR_KRON, rig_is_card(&rig) ? 15 : 11, 8};
    check_formulas_against_search(&rig, shuffled(sample_ring(70000, 3), 1), patterns, 6);
    check_formulas_against_search(&rig, untidy(sample_generated(&kron), true, 2), patterns, 4);
    rig_close(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
    if (test_engine_is_slow())
        return;
    add_for_each_variant(tests, a_wheel_with_a_huge_hub);
    add_for_each_variant(tests, two_huge_hubs_with_the_same_neighbours);
    add_for_each_variant(tests, neighbourhoods_of_more_than_1024);
    add_for_each_variant(tests, formulas_agree_with_the_search);
}
