/* Every sum of the summation against its definition. */
#include "tests/unit/engine/subject.h"
#include "tests/unit/engine/summation_oracle.h"

enum {
    ALL_SUMS = (1 << FORMULA_SUMS) - 1,
    CLIQUES = 1 << SUM_CLIQUES,
    STARS = 1 << SUM_STARS,
    BOOKS = 1 << SUM_BOOKS,
};

/* Each vertex of one side is joined to all of the other, and the sides are cut into cliques of five
 * and of four. So oriented neighbourhoods are a little over `side`, and hold deep cliques but few.
 */
static struct sample linked_cliques(uint32_t side)
{
    struct sample sample = sample_bipartite(side, side);
    for (uint32_t u = 0; u < side; u++)
        for (uint32_t v = 0; v < u; v++) {
            if (u / 5 == v / 5)
                sample_add(&sample, u, v);
            if (u / 4 == v / 4)
                sample_add(&sample, side + u, side + v);
        }
    return shuffled(sample, side);
}

START_TEST(all_sums_at_once)
{
    struct rig rig;
    rig_open(&rig, _i);
    uint32_t scale = test_engine_is_slow() ? 1 : 4;
    struct sample samples[] = {
        sample_new(0, "no vertices"),
        sample_new(40, "no edges"),
        sample_clique(2),
        sample_clique(5),
        sample_clique(14 + 5 * scale),
        sample_ring(4, 1),
        sample_ring(5, 1),
        sample_ring(25 * scale, 4),
        sample_star(75 * scale, 41),
        sample_wheel(4, 0),
        sample_wheel(70 * scale, 50),
        sample_book(40 * scale, 20),
        sample_bipartite(3, 35 * scale),
        sample_uniform(15 + 8 * scale, 230 * scale, 1),
        sample_skewed(100 * scale, 400 * scale, 2),
        untidy(sample_skewed(30 * scale, 220 * scale, 3), true, 3),
    };
    for (int i = 0; i < (int)(sizeof samples / sizeof *samples); i++) {
        if (!takes_turn(_i, i)) {
            sample_free(&samples[i]);
            continue;
        }
        struct subject subject = subject_open(&rig, samples[i]);
        check_summation(&subject, (struct summation_query){ALL_SUMS, 4}, ample_bytes());
        check_summation(&subject, (struct summation_query){ALL_SUMS, 5}, 0);
        subject_close(&subject);
    }
    rig_close(&rig);
}
END_TEST

/* A sum must not lean on work that is done only for another. */
START_TEST(each_sum_alone)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct subject subject = subject_open(&rig, sample_skewed(80, 500, 4));
    for (int sum = 0; sum < FORMULA_SUMS; sum++)
        if (takes_turn(_i, sum))
            check_summation(&subject, (struct summation_query){1U << sum, 4}, ample_bytes());
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

START_TEST(stars_and_books_of_every_size)
{
    static const struct summation_query queries[] = {
        {STARS, 0},         {STARS, 1},          {STARS | BOOKS, 2},
        {STARS | BOOKS, 3}, {STARS | BOOKS, 19}, {STARS | BOOKS, 62},
    };
    struct rig rig;
    rig_open(&rig, _i);
    struct subject subject = subject_open(&rig, sample_book(400, 9));
    for (int i = 0; i < (int)(sizeof queries / sizeof *queries); i++)
        if (takes_turn(_i, i))
            check_summation(&subject, queries[i], ample_bytes());
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

START_TEST(cliques_of_four_to_nine)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct sample samples[] = {sample_uniform(30, 750, 5), linked_cliques(34), linked_cliques(66)};
    for (int i = 0; i < 3; i++) {
        struct subject subject = subject_open(&rig, samples[i]);
        /* The emulator can afford only one size on the widest graph. */
        bool only_one = test_engine_is_slow() && i == 2;
        for (int size = 4; size <= 9; size++)
            if (takes_turn(_i, i + size) && (!only_one || size == 5))
                check_summation(&subject, (struct summation_query){CLIQUES, size},
                                size % 2 ? ample_bytes() : 0);
        subject_close(&subject);
    }
    rig_close(&rig);
}
END_TEST

/* A clique of n has oriented neighbourhoods of every size below n. */
START_TEST(neighbourhoods_around_the_width_of_a_word)
{
    static const uint32_t sizes[] = {32, 33, 34, 64, 65, 66};
    struct rig rig;
    rig_open(&rig, _i);
    for (int i = 0; i < (int)(sizeof sizes / sizeof *sizes); i++) {
        if (!takes_turn(_i, i))
            continue;
        struct subject subject = subject_open(&rig, sample_clique(sizes[i]));
        check_summation(&subject, (struct summation_query){ALL_SUMS & ~(1 << SUM_PENTAGONS), 4}, 0);
        struct pattern pentagon = shape_cycle(5);
        struct count pentagons = {0};
        count_add_choices(&pentagons, 12, sizes[i], 5);
        check_count(&subject, &pentagon, BY_ANY_MEANS, ample_bytes(), pentagons);
        subject_close(&subject);
    }
    rig_close(&rig);
}
END_TEST

START_TEST(wide_neighbourhoods_with_holes)
{
    struct rig rig;
    rig_open(&rig, _i);
    uint32_t vertices = test_engine_is_slow() ? 100 : 220;
    struct subject subject =
        subject_open(&rig, sample_uniform(vertices, vertices * vertices * 2 / 3, _i));
    check_summation(&subject, (struct summation_query){CLIQUES, 4}, ample_bytes());
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

/* The last vertex is joined to all the members of a random graph. Leaves, which are in no clique,
 * give each member a higher degree than it has, so its neighbourhood is all of them. */
START_TEST(one_neighbourhood_wider_than_a_warp_holds)
{
    uint32_t members = test_engine_is_slow() ? 560 : 560 + 270 * _i;
    if (!takes_turn(_i, 0))
        return;
    struct sample sample = sample_uniform(members, members * 12, 7);
    for (uint32_t i = 0; i < 600; i++) /* Cliques that span the whole neighbourhood. */
        sample_add(&sample, i % 37 * (members / 37), i * i % 41 % 37 * (members / 37));
    sample.vertices++;
    for (uint32_t member = 0; member < members; member++)
        sample_add(&sample, member, members);
    struct dense cone = dense_of(&sample);
    sample.vertices += members * members;
    for (uint32_t leaf = 0; leaf < members * members; leaf++)
        sample_add(&sample, leaf % members, members + 1 + leaf);

    struct rig rig;
    rig_open(&rig, _i);
    struct subject subject = subject_open(&rig, sample);
    for (int size = 4; size <= 6; size++) {
        struct count sums[FORMULA_SUMS];
        brute_summation(&cone, (struct summation_query){CLIQUES, size}, sums);
        ck_assert_uint_gt(sums[SUM_CLIQUES].words[0], 100);
        struct pattern clique = shape_clique(size);
        check_count(&subject, &clique, BY_ANY_MEANS, ample_bytes(), sums[SUM_CLIQUES]);
    }
    dense_free(&cone);
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_each_variant(tests, all_sums_at_once);
    add_for_each_variant(tests, each_sum_alone);
    add_for_each_variant(tests, stars_and_books_of_every_size);
    add_for_each_variant(tests, cliques_of_four_to_nine);
    add_for_each_variant(tests, neighbourhoods_around_the_width_of_a_word);
    add_for_each_variant(tests, wide_neighbourhoods_with_holes);
    add_for_each_variant(tests, one_neighbourhood_wider_than_a_warp_holds);
}
