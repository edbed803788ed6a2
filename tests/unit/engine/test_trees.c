/* Rooting forests. */
#include "tests/unit/engine/subject.h"
#include "tests/unit/engine/tree_oracle.h"
#include "tests/unit/engine/trial.h"

#include <stdlib.h>

enum tree_shape { PATH, STAR, BINARY, BUSHY, DEEP, BROOM, FOREST, PAIRS, NO_EDGES, TREE_SHAPES };

struct rooting {
    const struct sample *sample;
    uint32_t root;
};

static uint32_t draw_parent(enum tree_shape shape, uint32_t vertex, uint32_t count, uint64_t *state)
{
    uint32_t nearby = vertex - 1 - random_below(state, vertex < 5 ? vertex : 5);
    switch (shape) {
    case PATH:
        return vertex - 1;
    case STAR:
        return 0;
    case BINARY:
        return (vertex - 1) / 2;
    case BUSHY:
        return random_below(state, vertex);
    case DEEP:
        return nearby;
    case BROOM:
        return vertex <= count / 2 ? vertex - 1 : count / 2;
    case FOREST:
        return random_below(state, 5) ? nearby : NO_NODE;
    case PAIRS:
        return vertex % 2 ? vertex - 1 : NO_NODE;
    default:
        return NO_NODE;
    }
}

static struct sample sample_forest(enum tree_shape shape, uint32_t count)
{
    static const char *const names[TREE_SHAPES] = {"path",       "star",      "binary tree",
                                                   "bushy tree", "deep tree", "broom",
                                                   "forest",     "pairs",     "dust"};
    struct sample sample = sample_new(count, "%s of %u", names[shape], count);
    uint64_t state = (count + 1) * UINT64_C(0x9e3779b97f4a7c15);
    for (uint32_t vertex = 1; vertex < count; vertex++) {
        uint32_t parent = draw_parent(shape, vertex, count, &state);
        if (parent != NO_NODE)
            sample_add(&sample, parent, vertex);
    }
    return sample;
}

static struct tree_job job_new(uint32_t vertices, uint32_t root)
{
    return (struct tree_job){root, .parents = output_array(vertices, sizeof(uint32_t)),
                             .depths = output_array(vertices, sizeof(uint32_t)),
                             .preorders = output_array(vertices, sizeof(uint32_t)),
                             .sizes = output_array(vertices, sizeof(uint32_t))};
}

static void job_close(struct tree_job *job)
{
    free(job->parents);
    free(job->depths);
    free(job->preorders);
    free(job->sizes);
}

static void check_answer(const struct sample *sample, const struct tree_job *job, bool rooted)
{
    struct tree_job want = job_new(sample->vertices, job->root);
    tree_oracle_root(sample, &want);
    ck_assert_msg(job->fault.kind == want.fault.kind && rooted == !want.fault.kind,
                  "%s: fault %d, not %d", sample->name, job->fault.kind, want.fault.kind);
    if (rooted)
        ck_assert_msg(job->trees == want.trees, "%s: %u trees, not %u", sample->name, job->trees,
                      want.trees);
    else
        ck_assert_msg(lies_on_a_cycle(sample, job->fault.node), "%s: %u is on no cycle",
                      sample->name, job->fault.node);
    for (uint32_t v = 0; rooted && v < sample->vertices; v++)
        if (job->parents[v] != want.parents[v] || job->depths[v] != want.depths[v] ||
            job->preorders[v] != want.preorders[v] || job->sizes[v] != want.sizes[v])
            ck_abort_msg("%s from %d: vertex %u has parent, depth, preorder and size %d %u %u %u, "
                         "not %d %u %u %u",
                         sample->name, (int)job->root, v, (int)job->parents[v], job->depths[v],
                         job->preorders[v], job->sizes[v], (int)want.parents[v], want.depths[v],
                         want.preorders[v], want.sizes[v]);
    job_close(&want);
}

static bool try_rooting(struct rig *rig, struct graph *graph, const void *input, struct error *err)
{
    const struct rooting *rooting = input;
    struct tree_job job = job_new(graph->vertices, rooting->root);
    bool rooted = compute_job(rig->stream, JOB_rank_tree, graph, &job, err);
    bool answered = rooted || err->kind == ERR_BAD_INPUT;
    if (answered)
        check_answer(rooting->sample, &job, rooted);
    job_close(&job);
    return answered;
}

static uint64_t rooting_bytes(struct rig *rig, struct graph *graph, const void *input)
{
    (void)input;
    return bytes_of_job(rig->engine, JOB_rank_tree, graph, &(struct tree_job){0});
}

/* Frees the sample. */
static void check_rooting(struct rig *rig, struct sample sample, uint32_t root)
{
    struct error err = {0};
    struct graph *graph = graph_of(rig, &sample);
    if (!try_rooting(rig, graph, &(struct rooting){&sample, root}, &err))
        ck_abort_msg("%s: %s", sample.name, err.message);
    graph_close(rig, graph);
    sample_free(&sample);
}

START_TEST(tiny_forests_from_every_root)
{
    struct rig rig;
    rig_open(&rig, _i);
    for (uint32_t count = 0; count < 4; count++)
        for (uint32_t root = 0; root <= count; root++)
            if (takes_turn(_i, count + root)) {
                check_rooting(&rig, sample_forest(PATH, count), root < count ? root : NO_NODE);
                check_rooting(&rig, sample_forest(PAIRS, count), root < count ? root : NO_NODE);
            }
    for (uint32_t root = 0; root < 24; root++)
        if (takes_turn(_i, root))
            check_rooting(&rig, shuffled(sample_forest(FOREST, 24), 1), root);
    rig_close(&rig);
}
END_TEST

/* In a directed graph, two opposite arcs are one edge and not a cycle. */
START_TEST(every_shape)
{
    enum { AS_MADE, SHUFFLED, DIRECTED, INDEXES };
    struct rig rig;
    rig_open(&rig, _i);
    bool slow = test_engine_is_slow();
    for (int shape = 0; shape < TREE_SHAPES; shape++)
        for (int index = 0; index < INDEXES; index++) {
            if (!takes_turn(_i, shape + index))
                continue;
            uint32_t count = index != (shape + shape / 3) % INDEXES ? 257 : slow ? 2049 : 20001;
            struct sample sample = sample_forest(shape, count);
            if (index != AS_MADE)
                sample = shuffled(sample, shape);
            if (index == DIRECTED)
                sample = untidy(sample, true, shape);
            check_rooting(&rig, sample, (shape + index + _i) % 2 ? count - count / 3 : NO_NODE);
        }
    rig_close(&rig);
}
END_TEST

/* Long runs of vertices without arcs lie between those that have some. */
START_TEST(a_tree_among_dust)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct sample sample = sample_forest(BUSHY, 60);
    sample.vertices = 1500;
    check_rooting(&rig, shuffled(sample, _i), _i % 2 ? 700 : NO_NODE);
    rig_close(&rig);
}
END_TEST

enum flaw {
    RING,
    LOLLIPOP,
    DUMBBELL, /* The bar lies between cycles but on none. */
    CROSSED_CHORDS,
    AS_FEW_EDGES_AS_A_TREE,
    TRIANGLE_IN_A_FOREST,
    MANY_CYCLES,
    FLAWS,
};

static struct sample sample_flawed(enum flaw flaw, uint32_t count)
{
    if (flaw == MANY_CYCLES)
        return sample_uniform(count, count, flaw);
    struct sample sample = sample_forest(flaw == TRIANGLE_IN_A_FOREST ? FOREST : PATH, count);
    uint32_t last = count - 1;
    switch (flaw) {
    case RING:
        sample_add(&sample, last, 0);
        break;
    case AS_FEW_EDGES_AS_A_TREE:
        sample.vertices++;
        /* Falls through. */
    case LOLLIPOP:
        sample_add(&sample, last, last - 4);
        break;
    case DUMBBELL:
        sample_add(&sample, 0, 2);
        sample_add(&sample, last, last - 2);
        break;
    case CROSSED_CHORDS:
        sample_add(&sample, count / 2, count / 2 + 4);
        sample_add(&sample, count / 2 + 2, count / 2 + 4);
        sample_add(&sample, count / 2, count / 2 + 2);
        sample_add(&sample, count / 2 + 1, count / 2 + 3);
        break;
    default:
        sample.vertices += 2;
        sample_add(&sample, last, count);
        sample_add(&sample, count, count + 1);
        sample_add(&sample, last, count + 1);
    }
    return sample;
}

/* Three paths between two vertices, met in the same order at both, so that one Euler tour covers
 * every arc as it does in a tree. */
static struct sample sample_theta_with_tails(void)
{
    struct sample sample = sample_new(7, "theta with tails");
    sample_add(&sample, 0, 1);
    for (uint32_t middle = 2; middle < 5; middle++) {
        sample_add(&sample, 1, middle);
        sample_add(&sample, middle, 5);
    }
    sample_add(&sample, 5, 6);
    return sample;
}

START_TEST(a_cycle_is_refused_by_one_of_its_vertices)
{
    struct rig rig;
    rig_open(&rig, _i);
    uint32_t count = test_engine_is_slow() ? 700 : 10000;
    for (int flaw = 0; flaw < FLAWS; flaw++) {
        if (takes_turn(_i, flaw))
            check_rooting(&rig, sample_flawed(flaw, 20), flaw % 2 ? 7 : NO_NODE);
        if (takes_turn(_i, flaw + 1))
            check_rooting(&rig, untidy(shuffled(sample_flawed(flaw, count), flaw), flaw % 2, flaw),
                          flaw % 3 ? NO_NODE : count / 2);
    }
    check_rooting(&rig, sample_theta_with_tails(), NO_NODE);
    check_rooting(&rig, sample_clique(3 + 10 * _i), NO_NODE);
    rig_close(&rig);
}
END_TEST

START_TEST(rooting_behaves_as_a_job)
{
    uint32_t count = test_engine_is_slow() ? 1100 : 20000;
    struct sample samples[] = {
        untidy(shuffled(sample_forest(DEEP, count), 1), true, 1),
        sample_forest(STAR, count),
        sample_forest(NO_EDGES, count),
        sample_uniform(count / 8, count, 2),
        sample_forest(PATH, 0),
        sample_forest(FOREST, 300),
    };
    enum { SAMPLES = sizeof samples / sizeof *samples };
    struct rooting rootings[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        rootings[i] = (struct rooting){&samples[i], NO_NODE};
    check_trials(_i, rooting_bytes, try_rooting, samples, SAMPLES, rootings, sizeof *rootings);
}
END_TEST

START_TEST(millions_of_vertices)
{
    struct rig rig;
    rig_open(&rig, 0);
    uint32_t count = large_count(&rig) / 2;
    check_rooting(&rig, sample_forest(PATH, count), count / 3);
    check_rooting(&rig, shuffled(sample_forest(BUSHY, count / 4), 1), NO_NODE);
    check_rooting(&rig, untidy(shuffled(sample_forest(FOREST, count / 8), 2), true, 2), 5);
    check_rooting(&rig, sample_forest(STAR, count / 8), 9);
    check_rooting(&rig, shuffled(sample_flawed(DUMBBELL, count / 8), 3), NO_NODE);
    rig_close(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_each_variant(tests, tiny_forests_from_every_root);
    add_for_each_variant(tests, every_shape);
    add_for_each_variant(tests, a_tree_among_dust);
    add_for_each_variant(tests, a_cycle_is_refused_by_one_of_its_vertices);
    add_for_each_variant(tests, rooting_behaves_as_a_job);
    if (!test_engine_is_slow())
        tcase_add_test(tests, millions_of_vertices);
}
