/* Groups too large to list, and graphs whose vertices colour refinement cannot tell apart. */
#include "query/mask.h"
#include "query/pattern.h"
#include "tests/unit/match/world.h"
#include "tests/unit/suite.h"

typedef bool joining_rule(int u, int v);

static bool never(int u, int v)
{
    return u == v;
}

static bool always(int u, int v)
{
    return u != v;
}

static bool star(int u, int v)
{
    return u == 0 || v == 0;
}

static bool cube(int u, int v)
{
    return mask_size(u ^ v) == 1;
}

static bool rook4(int u, int v)
{
    return u / 4 == v / 4 || u % 4 == v % 4;
}

/* Strongly regular with the same parameters as rook4. */
static bool shrikhande(int u, int v)
{
    int across = (u % 4 - v % 4) & 3, down = (u / 4 - v / 4) & 3;
    return (across | down) & 1 && (!across || !down || across == down);
}

static bool rook8(int u, int v)
{
    return u / 8 == v / 8 || u % 8 == v % 8;
}

static bool latin8(int u, int v)
{
    return rook8(u, v) || (u / 8 + u) % 8 == (v / 8 + v) % 8;
}

static bool paley61(int u, int v)
{
    for (int root = 1; root < 61; root++)
        if ((u + root * root) % 61 == v)
            return true;
    return false;
}

static bool cycle6(int u, int v)
{
    return (u + 1) % 6 == v || (v + 1) % 6 == u;
}

/* Disjoint copies of a graph with a known number of symmetries; 0 stands for vertices factorial. */
struct part {
    joining_rule *joins;
    int vertices, copies;
    uint64_t symmetries;
};

static const struct part unions[][3] = {
    {{always, 64, 1, 0}},
    {{never, 64, 1, 0}},
    {{always, 2, 32, 0}},
    {{always, 3, 21, 0}},
    {{star, 8, 8, 5040}},
    {{cube, 64, 1, 64 * 720}},
    {{cube, 8, 8, 48}},
    {{rook8, 64, 1, UINT64_C(2) * 40320 * 40320}},
    {{latin8, 64, 1, 64 * 6 * 4}},
    {{paley61, 61, 1, 61 * 30}},
    {{always, 3, 9, 0}, {cycle6, 6, 6, 12}},
    {{rook4, 16, 2, 1152}, {shrikhande, 16, 2, 192}},
    {{rook4, 16, 1, 1152}, {shrikhande, 16, 1, 192}, {always, 7, 4, 0}},
    {{rook4, 16, 1, 1152}, {shrikhande, 16, 1, 192}, {cycle6, 6, 5, 12}},
};

static void add_copy(struct pattern *pattern, const struct part *part, struct count *symmetries)
{
    for (int v = 0; v < part->vertices; v++) {
        for (int u = 0; u < v; u++)
            if (part->joins(u, v))
                pattern_join(pattern, pattern->vertices + u, pattern->vertices + v, false);
        count_multiply(symmetries, part->symmetries ? 1 : v + 1);
    }
    count_multiply(symmetries, part->symmetries ? part->symmetries : 1);
    pattern->vertices += part->vertices;
}

static struct count symmetries_of(const struct pattern *pattern, bool listing)
{
    struct match_plan plan = must_plan(&(struct plan_request){
        .pattern = pattern, .listing = listing, .vertices = MAX_VERTICES, .edges = 1 << 30});
    struct count one = count_of(1);
    return plan_embeddings(&plan, &one);
}

START_TEST(large_groups_and_those_of_their_complements)
{
    struct pattern pattern = pattern_without_edges(MAX_PATTERN_VERTICES);
    struct count expected = count_of(1);
    pattern.vertices = 0;
    for (int i = 0; i < 3; i++) {
        for (int copy = 1; copy <= unions[_i][i].copies; copy++) {
            add_copy(&pattern, &unions[_i][i], &expected);
            count_multiply(&expected, copy);
        }
    }
    char digits[COUNT_DIGITS + 1];
    count_format(&expected, digits);

    uint64_t random = _i + 1;
    for (int round = 0; round < 4; round++) {
        struct count found = symmetries_of(&pattern, round / 2);
        assert_count(&found, digits);
        pattern = pattern_shuffled(&random, &pattern);
        for (int vertex = 0; vertex < pattern.vertices; vertex++)
            pattern.joined[vertex] ^= mask_below(pattern.vertices) ^ mask_of(vertex);
    }
}
END_TEST

START_TEST(labels_and_arcs_are_kept)
{
    static const struct {
        const char *pattern, *symmetries;
    } cases[] = {
        {"star21", "2432902008176640000"},
        {"cycle64", "128"},
        {"path64", "2"},
        {"wheel64", "126"},
        {"a->b", "1"},
        {"a<->b", "2"},
        {"a-b<->c", "1"},
        {"a->b->c->a", "3"},
        {"a->b<-c->d<-a", "4"},
        {"a-b, c<->d, e->f, g->h", "8"},
        {"a:0-b:1-c:0-d:1-a", "4"},
        {"a:0-b", "1"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct pattern pattern = pattern_of_text(cases[i].pattern);
        struct count found = symmetries_of(&pattern, false);
        assert_count(&found, cases[i].symmetries);
    }
}
END_TEST

START_TEST(random_circulants_agree_with_brute_force)
{
    uint64_t random = 1;
    for (int round = 0; round < 200; round++) {
        int vertices = 5 + (int)random_below(&random, 8);
        struct pattern pattern = pattern_without_edges(vertices);
        for (int kind = 0; kind < 2; kind++) {
            int stride = 1 + (int)random_below(&random, vertices - 1);
            bool arc = random_below(&random, 2);
            for (int vertex = 0; vertex < vertices; vertex++)
                pattern_join(&pattern, vertex, (vertex + stride) % vertices, arc);
        }
        if (round % 4 == 0)
            pattern.pins[0] = pattern.pins[round % vertices] = 7;
        struct count found = symmetries_of(&pattern, round % 2);
        ck_assert_uint_eq(must_fit(&found), list_symmetries(&pattern, NULL));
    }
}
END_TEST

START_TEST(a_stopped_job_gets_no_plan)
{
    struct pattern pattern = pattern_of_text("cycle64");
    struct control control = {0};
    struct match_plan plan;
    struct error err;
    control_stop(&control, ERR_TIMEOUT);
    ck_assert(!plan_match(&plan, &(struct plan_request){.pattern = &pattern}, &control, &err));
    ck_assert_int_eq(err.kind, ERR_TIMEOUT);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, large_groups_and_those_of_their_complements, 0,
                        sizeof unions / sizeof *unions);
    tcase_add_test(tests, labels_and_arcs_are_kept);
    tcase_add_test(tests, random_circulants_agree_with_brute_force);
    tcase_add_test(tests, a_stopped_job_gets_no_plan);
}
