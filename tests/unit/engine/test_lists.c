/* List ranking, against a walk from each head. */
#include "tests/unit/engine/subject.h"
#include "tests/unit/engine/trial.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum layout { ORDERED, REVERSED, STRIDED, RANDOM, LAYOUTS };
enum { WEIGHT_TYPES = WEIGHTS_REAL + 1, ONE_LIST = 0, SINGLETONS = 1 };

struct lists {
    char name[96];
    uint32_t count;
    uint32_t *successors;
    uint32_t *sequence; /* The nodes in the order in which they were linked. */
    enum list_weights weight_type;
    void *weights;
    uint32_t forked; /* The lowest node that has a second successor in the graph, or NO_NODE. */
};

struct ranking {
    uint32_t *heads;
    uint64_t *integers;
    double *reals;
    uint32_t lists;
    struct shape_fault fault;
};

static void lay_out(uint32_t *sequence, uint32_t count, enum layout layout, uint64_t *state)
{
    /* A power of two, so that splitters taken at even steps would all fall in one stretch. */
    enum { STRIDE = 64 };
    for (uint32_t i = 0; i < count; i++)
        sequence[i] = layout == REVERSED ? count - 1 - i : i;
    for (uint32_t first = 0, i = 0; layout == STRIDED && first < STRIDE; first++)
        for (uint32_t node = first; node < count; node += STRIDE)
            sequence[i++] = node;
    for (uint32_t i = 1; layout == RANDOM && i < count; i++) {
        uint32_t other = random_below(state, i + 1);
        sequence[i] = sequence[other];
        sequence[other] = i;
    }
}

/* Integers add up to nearly 2^63. Reals differ so in size that a rank found by subtracting one
 * total from another would be wrong. */
static void *draw_weights(uint32_t count, enum list_weights type, uint64_t *state)
{
    if (type == WEIGHTS_NONE)
        return NULL;
    void *weights = output_array(count, sizeof(uint64_t));
    for (uint32_t node = 0; node < count; node++) {
        uint64_t weight = random_below(state, 8) ? random_next(state) % (INT64_MAX / count) : 0;
        if (type == WEIGHTS_INTEGER)
            ((uint64_t *)weights)[node] = weight;
        else
            ((double *)weights)[node] = (double)weight * (random_below(state, 300) ? 1e-15 : 1e15);
    }
    return weights;
}

static struct lists lists_new(uint32_t count, enum layout layout, uint32_t mean_length,
                              enum list_weights weight_type)
{
    static const char *const layouts[] = {"ordered", "reversed", "strided", "random"};
    uint64_t state = (count + 1) * UINT64_C(0x9e3779b97f4a7c15);
    struct lists lists = {.count = count,
                          .successors = output_array(count, sizeof(uint32_t)),
                          .sequence = output_array(count, sizeof(uint32_t)),
                          .weight_type = weight_type,
                          .weights = draw_weights(count, weight_type, &state),
                          .forked = NO_NODE};
    snprintf(lists.name, sizeof lists.name, "%u %s nodes, mean length %u, weight type %d", count,
             layouts[layout], mean_length ? mean_length : count, weight_type);
    lay_out(lists.sequence, count, layout, &state);
    for (uint32_t i = 0; i < count; i++) {
        bool ends = i + 1 == count || (mean_length && random_below(&state, mean_length) == 0);
        lists.successors[lists.sequence[i]] = ends ? NO_NODE : lists.sequence[i + 1];
    }
    return lists;
}

static void lists_free(struct lists *lists)
{
    free(lists->successors);
    free(lists->sequence);
    free(lists->weights);
}

/* Links the nodes at these two places in the sequence. */
static void link_places(struct lists *lists, uint32_t from, uint32_t to)
{
    lists->successors[lists->sequence[from]] = lists->sequence[to];
}

static void make_cycle(struct lists *lists, uint32_t first, uint32_t length)
{
    if (first > 0)
        lists->successors[lists->sequence[first - 1]] = NO_NODE;
    for (uint32_t i = 0; i < length; i++)
        link_places(lists, first + i, first + (i + 1) % length);
}

static struct sample sample_of_chains(const struct lists *lists)
{
    struct sample sample = sample_new(lists->count, "chains");
    sample.directed = true;
    for (uint32_t node = 0; node < lists->count; node++)
        if (lists->successors[node] != NO_NODE)
            sample_add(&sample, node, lists->successors[node]);
    return sample;
}

static struct shape_fault count_predecessors(const struct lists *lists, uint32_t *predecessors)
{
    for (uint32_t node = 0; node < lists->count; node++) {
        uint32_t next = lists->successors[node];
        if (next < lists->count)
            predecessors[next]++;
        else if (next != NO_NODE)
            return (struct shape_fault){FAULT_OUT_OF_RANGE, node};
    }
    if (lists->forked != NO_NODE)
        return (struct shape_fault){FAULT_TWO_SUCCESSORS, lists->forked};
    for (uint32_t node = 0; node < lists->count; node++)
        if (predecessors[node] > 1)
            return (struct shape_fault){FAULT_TWO_PREDECESSORS, node};
    return (struct shape_fault){FAULT_NONE, 0};
}

static void walk_from(const struct lists *lists, uint32_t head, struct ranking *ranking)
{
    uint64_t integer = 0;
    double real = 0;
    for (uint32_t node = head; node != NO_NODE; node = lists->successors[node]) {
        ranking->heads[node] = head;
        if (lists->weights && lists->weight_type == WEIGHTS_REAL) {
            ranking->reals[node] = real;
            real += ((const double *)lists->weights)[node];
        } else {
            ranking->integers[node] = integer;
            integer += lists->weights ? ((const uint64_t *)lists->weights)[node] : 1;
        }
    }
    ranking->lists++;
}

static struct ranking ranking_of(const struct lists *lists)
{
    uint32_t count = lists->count, *predecessors = calloc(count + 1, sizeof *predecessors);
    struct ranking ranking = {.heads = output_array(count, sizeof(uint32_t)),
                              .integers = calloc(count + 1, sizeof(uint64_t)),
                              .reals = calloc(count + 1, sizeof(double)),
                              .fault = count_predecessors(lists, predecessors)};
    for (uint32_t node = 0; node < count && !ranking.fault.kind; node++)
        if (predecessors[node] == 0)
            walk_from(lists, node, &ranking);
    for (uint32_t node = 0; node < count && !ranking.fault.kind; node++)
        if (ranking.heads[node] >= count)
            ranking.fault = (struct shape_fault){FAULT_CYCLE, node};
    free(predecessors);
    return ranking;
}

static void check_ranks(const char *name, const struct list_job *job, const struct ranking *want)
{
    ck_assert_msg(job->lists == want->lists, "%s: %u lists, not %u", name, job->lists, want->lists);
    for (uint32_t node = 0; node < job->count; node++) {
        if (job->heads && job->heads[node] != want->heads[node])
            ck_abort_msg("%s: node %u has head %u, not %u", name, node, job->heads[node],
                         want->heads[node]);
        if (job->weight_type == WEIGHTS_REAL) {
            double rank = ((const double *)job->ranks)[node];
            if (!(fabs(rank - want->reals[node]) <= 1e-9 * want->reals[node]))
                ck_abort_msg("%s: node %u has rank %.17g, not %.17g", name, node, rank,
                             want->reals[node]);
            continue;
        }
        uint64_t rank = job->weights ? ((const uint64_t *)job->ranks)[node]
                                     : ((const uint32_t *)job->ranks)[node];
        if (rank != want->integers[node])
            ck_abort_msg("%s: node %u has rank %" PRIu64 ", not %" PRIu64, name, node, rank,
                         want->integers[node]);
    }
}

static struct list_job job_of(const struct lists *lists, const struct graph *graph)
{
    return (struct list_job){graph ? NULL : lists->successors, lists->count, lists->weight_type,
                             .weights = lists->weights};
}

static bool try_lists(struct rig *rig, struct graph *graph, const void *input, struct error *err)
{
    const struct lists *lists = input;
    struct list_job job = job_of(lists, graph);
    job.ranks = output_array(job.count, job.weights ? sizeof(uint64_t) : sizeof(uint32_t));
    job.heads = graph ? output_array(job.count, sizeof *job.heads) : NULL;
    bool ranked = compute_job(rig->stream, JOB_rank_list, graph, &job, err);
    bool answered = ranked || err->kind == ERR_BAD_INPUT;
    if (answered) {
        struct ranking want = ranking_of(lists);
        ck_assert_msg(job.fault.kind == want.fault.kind && ranked == !want.fault.kind &&
                          (ranked || job.fault.node == want.fault.node),
                      "%s: fault %d at %u, not %d at %u", lists->name, job.fault.kind,
                      job.fault.node, want.fault.kind, want.fault.node);
        if (ranked)
            check_ranks(lists->name, &job, &want);
        free(want.heads);
        free(want.integers);
        free(want.reals);
    }
    free(job.ranks);
    free(job.heads);
    return answered;
}

static uint64_t lists_bytes(struct rig *rig, struct graph *graph, const void *input)
{
    struct list_job job = job_of(input, graph);
    return bytes_of_job(rig->engine, JOB_rank_list, graph, &job);
}

/* The next two free what they are given. `chains` is NULL to pass the array itself. */
static void check_input(struct rig *rig, struct lists lists, struct sample *chains)
{
    struct error err = {0};
    struct graph *graph = graph_of(rig, chains);
    if (!try_lists(rig, graph, &lists, &err))
        ck_abort_msg("%s: %s", lists.name, err.message);
    graph_close(rig, graph);
    if (chains)
        sample_free(chains);
    lists_free(&lists);
}

static void check_lists(struct rig *rig, struct lists lists, bool as_graph)
{
    struct sample chains = as_graph ? sample_of_chains(&lists) : (struct sample){0};
    check_input(rig, lists, as_graph ? &chains : NULL);
}

START_TEST(sizes_around_the_thresholds)
{
    static const uint32_t counts[] = {0,   1,   2,    3,    31,   32,   33,   255,
                                      256, 257, 1023, 1024, 1025, 4095, 4096, 4097};
    struct rig rig;
    rig_open(&rig, _i);
    for (int i = 0; i < (int)(sizeof counts / sizeof *counts); i++) {
        if (takes_turn(_i, i))
            check_lists(&rig, lists_new(counts[i], RANDOM, ONE_LIST, (i + _i / 2) % 3), false);
        if (takes_turn(_i, i + 1) && counts[i] < 1000)
            check_lists(&rig, lists_new(counts[i], i % LAYOUTS, 5, WEIGHTS_NONE), true);
    }
    rig_close(&rig);
}
END_TEST

/* A fourth kind of input, after the weight types, is a graph. */
START_TEST(every_layout_and_length)
{
    static const uint32_t mean_lengths[] = {ONE_LIST, SINGLETONS, 3, 400};
    struct rig rig;
    rig_open(&rig, _i);
    bool slow = test_engine_is_slow();
    for (int layout = 0; layout < LAYOUTS; layout++)
        for (int length = 0; length < 4; length++)
            for (int kind = 0; kind <= WEIGHT_TYPES; kind++)
                if (!slow || (kind == (layout + length) % 4 && takes_turn(_i, layout + 4 * length)))
                    check_lists(&rig,
                                lists_new(slow ? 2500 : 9000, layout, mean_lengths[length],
                                          kind % WEIGHT_TYPES),
                                kind == WEIGHT_TYPES);
    if (takes_turn(_i, 0))
        check_lists(&rig, lists_new(slow ? 30000 : 150000, RANDOM, ONE_LIST, WEIGHTS_NONE), false);
    rig_close(&rig);
}
END_TEST

enum flaw {
    SELF_LOOP,
    SELF_LOOP_AT_A_TAIL,
    JUST_OUT_OF_RANGE,
    FAR_OUT_OF_RANGE_AND_ALL_ELSE,
    FIRST_FLAW_OF_GRAPHS, /* A graph drops loops, and has no vertex out of range. */
    SHORT_CYCLES = FIRST_FLAW_OF_GRAPHS,
    LONG_CYCLE,
    LONG_AND_SHORT_CYCLES,
    ALL_ONE_CYCLE,
    ALL_PAIRS,
    TAIL_INTO_A_CYCLE,
    MERGES_AND_A_CYCLE,
    ALL_INTO_ONE,
    FLAWS,
};

static struct lists flawed(uint32_t count, enum layout layout, enum flaw flaw,
                           enum list_weights weight_type)
{
    struct lists lists = lists_new(count, layout, ONE_LIST, weight_type);
    snprintf(lists.name, sizeof lists.name, "%u nodes in layout %d, flaw %d", count, layout, flaw);
    uint32_t last = count - 1;
    switch (flaw) {
    case SELF_LOOP:
        make_cycle(&lists, count / 2, 1);
        break;
    case SELF_LOOP_AT_A_TAIL:
        link_places(&lists, last, last);
        break;
    case JUST_OUT_OF_RANGE:
        lists.successors[last] = lists.successors[count / 2] = count;
        break;
    case FAR_OUT_OF_RANGE_AND_ALL_ELSE:
        make_cycle(&lists, 0, 3);
        link_places(&lists, 5, 7);
        lists.successors[last - 1] = 0x80000000U;
        lists.successors[last] = NO_NODE - 1;
        break;
    case LONG_AND_SHORT_CYCLES:
        make_cycle(&lists, count / 2, count / 3);
        /* Falls through. */
    case SHORT_CYCLES:
        make_cycle(&lists, count / 8, 2);
        make_cycle(&lists, count / 4, 3);
        break;
    case LONG_CYCLE:
        make_cycle(&lists, count / 4, count / 2);
        break;
    case ALL_ONE_CYCLE:
        link_places(&lists, last, 0);
        break;
    case ALL_PAIRS:
        for (uint32_t place = 1; place < count; place += 2)
            link_places(&lists, place, place - 1);
        break;
    case TAIL_INTO_A_CYCLE:
        link_places(&lists, last, count / 3);
        break;
    case MERGES_AND_A_CYCLE:
        make_cycle(&lists, 0, 2);
        link_places(&lists, count / 4, count / 2);
        link_places(&lists, count / 3, last);
        break;
    default:
        for (uint32_t place = 0; place < last; place++)
            link_places(&lists, place, last);
    }
    return lists;
}

START_TEST(each_fault_names_its_node)
{
    struct rig rig;
    rig_open(&rig, _i);
    bool slow = test_engine_is_slow();
    for (int flaw = 0; flaw < FLAWS; flaw++)
        for (int layout = 0; layout < LAYOUTS; layout++) {
            if (!takes_turn(_i, flaw + layout))
                continue;
            bool as_graph = flaw >= FIRST_FLAW_OF_GRAPHS && (flaw + layout) % 2;
            enum list_weights weight_type = as_graph ? WEIGHTS_NONE : (flaw + layout) % 3;
            check_lists(&rig, flawed(40, layout, flaw, weight_type), as_graph);
            if (!slow || layout == RANDOM)
                check_lists(&rig, flawed(slow ? 2600 : 20000, layout, flaw, weight_type), as_graph);
        }
    struct lists loop = lists_new(1, ORDERED, ONE_LIST, WEIGHTS_NONE);
    make_cycle(&loop, 0, 1);
    check_lists(&rig, loop, false);
    rig_close(&rig);
}
END_TEST

/* The extra arcs also give lower vertices two predecessors, which is the later kind of fault. */
START_TEST(a_fork_is_told_first)
{
    enum { COUNT = 700 };
    struct rig rig;
    rig_open(&rig, _i);
    struct lists lists = lists_new(COUNT, ORDERED, ONE_LIST, WEIGHTS_NONE);
    struct sample chains = sample_of_chains(&lists);
    lists.forked = COUNT / 2;
    sample_add(&chains, COUNT - 2, 1);
    sample_add(&chains, lists.forked, 2);
    check_input(&rig, lists, &chains);
    rig_close(&rig);
}
END_TEST

START_TEST(ranking_behaves_as_a_job)
{
    uint32_t count = test_engine_is_slow() ? 2500 : 50000;
    struct lists inputs[] = {
        lists_new(count, RANDOM, 50, WEIGHTS_NONE),
        lists_new(count, RANDOM, ONE_LIST, WEIGHTS_REAL),
        lists_new(count, ORDERED, SINGLETONS, WEIGHTS_INTEGER),
        lists_new(count, STRIDED, 2, WEIGHTS_NONE),
        flawed(count, RANDOM, LONG_AND_SHORT_CYCLES, WEIGHTS_NONE),
        lists_new(0, ORDERED, ONE_LIST, WEIGHTS_NONE),
        lists_new(1200, RANDOM, 100, _i % WEIGHT_TYPES),
    };
    enum { INPUTS = sizeof inputs / sizeof *inputs };
    struct sample chains = sample_of_chains(&inputs[0]);
    for (int i = 0; i < INPUTS; i++) {
        struct trial trial = {
            inputs[i].name,      i == 0 ? &chains : NULL,        &inputs[i], lists_bytes, try_lists,
            .with_stops = i < 2, .with_budgets = i == INPUTS - 1};
        if (takes_turn(_i, i))
            check_trial(_i, &trial);
        lists_free(&inputs[i]);
    }
    sample_free(&chains);
}
END_TEST

START_TEST(millions_of_nodes)
{
    struct rig rig;
    rig_open(&rig, 0);
    uint32_t count = large_count(&rig);
    check_lists(&rig, lists_new(count, RANDOM, ONE_LIST, WEIGHTS_NONE), false);
    check_lists(&rig, lists_new(count / 4, STRIDED, ONE_LIST, WEIGHTS_INTEGER), false);
    check_lists(&rig, lists_new(count / 4, RANDOM, 1000, WEIGHTS_REAL), false);
    check_lists(&rig, lists_new(count / 4, REVERSED, 4, WEIGHTS_NONE), true);
    check_lists(&rig, flawed(count / 4, RANDOM, LONG_CYCLE, WEIGHTS_NONE), false);
    rig_close(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_each_variant(tests, sizes_around_the_thresholds);
    add_for_each_variant(tests, every_layout_and_length);
    add_for_each_variant(tests, each_fault_names_its_node);
    add_for_each_variant(tests, a_fork_is_told_first);
    add_for_each_variant(tests, ranking_behaves_as_a_job);
    if (!test_engine_is_slow())
        tcase_add_test(tests, millions_of_nodes);
}
