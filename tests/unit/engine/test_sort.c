/* Sorting. The result is checked rather than made a second time: the same keys, each rightly placed
 * after the one before by C's own comparisons, can be in only one order. */
#include "tests/unit/engine/keys.h"
#include "tests/unit/engine/subject.h"
#include "tests/unit/engine/trial.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A mode is a type, a direction, and whether `order` is wanted. */
enum { KEY_TYPES = NUMBER_FLOAT64 + 1, MODES = KEY_TYPES * 4 };

struct sort_case {
    enum key_shape shape;
    uint32_t count;
    int mode; /* Any number. Neighbours differ in type, and mostly in the rest. */
};

#define COMPARE(type, keys, a, b)                                                                  \
    ((((const type *)(keys))[a] > ((const type *)(keys))[b]) -                                     \
     (((const type *)(keys))[a] < ((const type *)(keys))[b]))

/* 0 for an integer key. */
static double real_at(const void *keys, enum number_type type, uint32_t index)
{
    if (type == NUMBER_FLOAT32)
        return ((const float *)keys)[index];
    return type == NUMBER_FLOAT64 ? ((const double *)keys)[index] : 0;
}

static int compare_values(const struct sort_job *job, uint32_t a, uint32_t b)
{
    switch (job->type) {
    case NUMBER_INT32:
        return COMPARE(int32_t, job->keys, a, b);
    case NUMBER_UINT32:
        return COMPARE(uint32_t, job->keys, a, b);
    case NUMBER_FLOAT32:
        return COMPARE(float, job->keys, a, b);
    case NUMBER_INT64:
        return COMPARE(int64_t, job->keys, a, b);
    case NUMBER_UINT64:
        return COMPARE(uint64_t, job->keys, a, b);
    default:
        return COMPARE(double, job->keys, a, b);
    }
}

/* Negative if key `a` belongs before key `b`. */
static int compare_places(const struct sort_job *job, uint32_t a, uint32_t b)
{
    double real_a = real_at(job->keys, job->type, a), real_b = real_at(job->keys, job->type, b);
    if (isnan(real_a) || isnan(real_b))
        return !!isnan(real_a) - !!isnan(real_b);
    int sign = compare_values(job, a, b);
    if (sign == 0 && !job->order)
        sign = !!signbit(real_b) - !!signbit(real_a);
    return job->descending ? -sign : sign;
}

/* The same for the same keys in any order, whichever NaNs they are. */
static uint64_t fingerprint(const void *keys, enum number_type type, uint32_t count)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t state = isnan(real_at(keys, type, i)) ? UINT64_MAX : key_bits_at(keys, type, i);
        state = random_next(&state);
        sum += random_next(&state);
    }
    return sum;
}

/* Stability makes the pairs of key and position rise strictly, so no position comes twice. */
static void check_sorted(const char *name, const struct sort_job *job, const void *input)
{
    for (uint32_t i = 0; job->order && i < job->count; i++)
        if (job->order[i] >= job->count ||
            key_bits_at(job->keys, job->type, i) != key_bits_at(input, job->type, job->order[i]))
            ck_abort_msg("%s: key %u is not the input's key %u", name, i, job->order[i]);
    for (uint32_t i = 1; i < job->count; i++) {
        int sign = compare_places(job, i - 1, i);
        if (sign > 0)
            ck_abort_msg("%s: key %u belongs before key %u", name, i, i - 1);
        if (sign == 0 && job->order && job->order[i - 1] >= job->order[i])
            ck_abort_msg("%s: equal keys %u and %u come from %u and %u", name, i - 1, i,
                         job->order[i - 1], job->order[i]);
    }
    if (fingerprint(job->keys, job->type, job->count) != fingerprint(input, job->type, job->count))
        ck_abort_msg("%s: the keys are not those of the input", name);
}

static struct sort_job job_new(const struct sort_case *sort)
{
    int rest = sort->mode + sort->mode / KEY_TYPES * 3;
    struct sort_job job = {sort->mode % KEY_TYPES, .descending = rest / 2 % 2, sort->count};
    job.keys = output_array(job.count, number_bytes(job.type));
    job.order = rest % 2 ? output_array(job.count, sizeof *job.order) : NULL;
    return job;
}

static void job_close(struct sort_job *job)
{
    free(job->keys);
    free(job->order);
}

static struct label label_of_sort(const struct sort_job *job, enum key_shape shape)
{
    static const char *const types[] = {"int32", "uint32", "float32", "int64", "uint64", "float64"};
    struct label label;
    snprintf(label.text, sizeof label.text, "%u %s keys, %s, %s, %s order", job->count,
             types[job->type], key_shape_name(shape), job->descending ? "descending" : "ascending",
             job->order ? "with" : "without");
    return label;
}

static void check_strategy(const struct rig *rig, const char *name, const struct sort_job *job,
                           enum key_shape shape)
{
    enum { WORTH_A_STRATEGY = 1000000 };
    if (job->count < WORTH_A_STRATEGY)
        return;
    /* The GPU engine gives 32-bit keys to a radix sort, which has only the one strategy. */
    bool adapts = !rig_is_gpu(rig) || number_bytes(job->type) == sizeof(uint64_t);
    if (shape == KEYS_UNIFORM)
        ck_assert_msg(!job->was_nearly_sorted, "%s: taken for nearly sorted", name);
    if (shape == KEYS_NEARLY_SORTED && adapts)
        ck_assert_msg(job->was_nearly_sorted, "%s: not taken for nearly sorted", name);
}

static bool try_sort(struct rig *rig, struct graph *graph, const void *input, struct error *err)
{
    (void)graph;
    const struct sort_case *sort = input;
    struct sort_job job = job_new(sort);
    struct label label = label_of_sort(&job, sort->shape);
    keys_fill(&job, sort->shape, sort->count + sort->mode);
    void *unsorted = output_array(job.count, number_bytes(job.type));
    memcpy(unsorted, job.keys, job.count * number_bytes(job.type));
    bool ok = compute_job(rig->stream, JOB_sort, NULL, &job, err);
    if (ok) {
        check_sorted(label.text, &job, unsorted);
        check_strategy(rig, label.text, &job, sort->shape);
    }
    free(unsorted);
    job_close(&job);
    return ok;
}

static uint64_t sort_bytes(struct rig *rig, struct graph *graph, const void *input)
{
    (void)graph;
    struct sort_job job = job_new(input);
    uint64_t bytes = bytes_of_job(rig->engine, JOB_sort, NULL, &job);
    job_close(&job);
    return bytes;
}

static void check_sort(struct rig *rig, enum key_shape shape, uint32_t count, int mode)
{
    struct error err = {0};
    if (!try_sort(rig, NULL, &(struct sort_case){shape, count, mode}, &err))
        ck_abort_msg("%u keys, %s: %s", count, key_shape_name(shape), err.message);
}

START_TEST(sizes_around_the_thresholds)
{
    static const uint32_t counts[] = {0,   1,   2,    3,    31,   32,   33,   255,
                                      256, 257, 1023, 1024, 1025, 4095, 4096, 4097};
    struct rig rig;
    rig_open(&rig, _i);
    int rounds = test_engine_is_slow() ? 2 : KEY_SHAPES;
    for (int i = 0; i < (int)(sizeof counts / sizeof *counts); i++)
        for (int round = 0; round < rounds; round++)
            if (takes_turn(_i, i + round))
                check_sort(&rig, round * (test_engine_is_slow() ? i : 1) % KEY_SHAPES, counts[i],
                           i + 7 * round + 5 * _i);
    rig_close(&rig);
}
END_TEST

START_TEST(every_shape_in_every_mode)
{
    struct rig rig;
    rig_open(&rig, _i);
    for (int shape = 0; shape < KEY_SHAPES; shape++)
        for (int mode = 0; mode < MODES; mode++) {
            bool special = shape == KEYS_SPECIALS || shape == KEYS_ZEROS;
            if (!test_engine_is_slow())
                check_sort(&rig, shape, 1500 + mode, mode);
            else if ((special || (mode + shape) % 5 == 0) && takes_turn(_i, shape + mode / 2))
                check_sort(&rig, shape, 150 + mode, mode);
        }
    rig_close(&rig);
}
END_TEST

START_TEST(every_shape_beyond_one_block)
{
    struct rig rig;
    rig_open(&rig, _i);
    for (int shape = 0; shape < KEY_SHAPES; shape++) {
        bool larger = shape == KEYS_UNIFORM || shape == KEYS_NEARLY_SORTED_REPEATS;
        if (!test_engine_is_slow())
            for (int round = 0; round < 2; round++)
                check_sort(&rig, shape, 20011 + 50000 * round, 5 * shape + 7 * _i + 3 * round);
        else if (takes_turn(_i, shape))
            check_sort(&rig, shape, larger ? 20011 : 5003, 5 * shape + 4);
    }
    rig_close(&rig);
}
END_TEST

START_TEST(sorting_behaves_as_a_job)
{
    uint32_t count = test_engine_is_slow() ? 4500 : 50000;
    const struct sort_case cases[] = {
        {KEYS_UNIFORM, count, 3},       {KEYS_NEARLY_SORTED, count, 4},
        {KEYS_CLUSTERS, count, 2},      {KEYS_DISPLACED_BLOCK, count, 5},
        {KEYS_NEARLY_SORTED, count, 1}, {KEYS_UNIFORM, 5, 5},
        {KEYS_UNIFORM, 0, 1},           {KEYS_UNIFORM, 1200, 5 + _i},
    };
    enum { CASES = sizeof cases / sizeof *cases };
    for (int i = 0; i < CASES; i++) {
        struct trial trial = {"sort",
                              NULL,
                              &cases[i],
                              sort_bytes,
                              try_sort,
                              .with_stops = i < 2,
                              .with_budgets = i == CASES - 1};
        if (takes_turn(_i, i))
            check_trial(_i, &trial);
    }
}
END_TEST

/* `_i` is a shape. A card runs them all, on the engine as shipped and on one variant. */
START_TEST(millions_of_keys)
{
    struct rig rig;
    rig_open(&rig, 0);
    bool card = rig_is_card(&rig);
    bool main_shape = _i == KEYS_UNIFORM || _i == KEYS_NEARLY_SORTED;
    if (card || main_shape || _i == KEYS_CLUSTERS)
        check_sort(&rig, _i, large_count(&rig) / (card && !main_shape ? 4 : 1), 5 * _i + 4);
    if (card && main_shape)
        for (int mode = 0; mode < KEY_TYPES; mode++)
            check_sort(&rig, _i, large_count(&rig) / 8, mode);
    rig_close(&rig);
    if (card) {
        rig_open(&rig, (_i + 1) % test_engine_variants());
        check_sort(&rig, _i, large_count(&rig) / 32, 5 * _i + 7);
        rig_close(&rig);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_each_variant(tests, sizes_around_the_thresholds);
    add_for_each_variant(tests, every_shape_in_every_mode);
    add_for_each_variant(tests, every_shape_beyond_one_block);
    add_for_each_variant(tests, sorting_behaves_as_a_job);
    if (!test_engine_is_slow())
        tcase_add_loop_test(tests, millions_of_keys, 0, KEY_SHAPES);
}
