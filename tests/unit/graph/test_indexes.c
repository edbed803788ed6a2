#include "graph/indexes.h"
#include "tests/unit/suite.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { INDEX_BYTES = 100 };

static const struct index_type dag = {.name = "dag"},
                               blocks = {"blocks", .is_in_host_memory = true};
static struct indexes indexes;
static atomic_int builds, live_indexes;
static atomic_bool builder_may_finish;

/* A job that asks for an index, perhaps on a thread of its own. */
struct asker {
    int parameter;
    bool build_fails;
    struct control control;
    struct error err;
    struct index *index;
    pthread_t thread;
};

static void set_up(void)
{
    indexes_init(&indexes);
    builds = 0;
    builder_may_finish = true;
}

static void tear_down(void)
{
    indexes_destroy(&indexes, NULL);
    ck_assert_int_eq(live_indexes, 0);
}

static void free_index(struct engine *engine, struct index *index)
{
    (void)engine;
    live_indexes--;
    free(index);
}

static struct index *build(void *context, struct error *err)
{
    builds++;
    while (!builder_may_finish)
        sched_yield();
    struct index *index = ((struct asker *)context)->build_fails ? NULL : malloc(sizeof *index);
    if (!index) {
        error_no_host_memory(err);
        return NULL;
    }
    *index = (struct index){.bytes = INDEX_BYTES, .free = free_index};
    live_indexes++;
    return index;
}

static void *ask(void *context)
{
    struct asker *asker = context;
    asker->index =
        indexes_get(&indexes, &dag, asker->parameter, build, asker, &asker->control, &asker->err);
    return asker->index;
}

/* Leaves `builder` inside build() until builder_may_finish, and `waiter` behind it. */
static void start_both(struct asker *builder, struct asker *waiter)
{
    builder_may_finish = false;
    ck_assert_int_eq(pthread_create(&builder->thread, NULL, ask, builder), 0);
    while (!builds)
        sched_yield();
    ck_assert_int_eq(pthread_create(&waiter->thread, NULL, ask, waiter), 0);
    while (!control_progress(&waiter->control).phase)
        sched_yield();
}

START_TEST(each_key_is_built_once_until_it_is_detached)
{
    struct asker by_id = {.parameter = 0}, by_degree = {.parameter = 1};
    struct index *first = ask(&by_id);
    ck_assert(first && ask(&by_id) == first && indexes_peek(&indexes, &dag, 0) == first);
    ck_assert(ask(&by_degree) != first && builds == 2);
    ck_assert_uint_eq(indexes_bytes(&indexes), 2 * INDEX_BYTES);

    struct index *chain = NULL;
    indexes_detach(&indexes, &chain);
    ck_assert(!indexes_peek(&indexes, &dag, 0) && !indexes_bytes(&indexes) && live_indexes == 2);
    indexes_free_chain(chain, NULL);
    ck_assert_int_eq(live_indexes, 0);
    ck_assert(ask(&by_id) && builds == 3);
}
END_TEST

START_TEST(types_are_kept_apart_and_the_first_offer_stays)
{
    struct asker asker = {0};
    ck_assert(ask(&asker) && !indexes_peek(&indexes, &blocks, 0));
    ck_assert(!indexes_hold_host_memory(&indexes));

    struct index *first = build(&asker, &asker.err), second = {0};
    ck_assert_ptr_eq(indexes_offer(&indexes, &blocks, 0, first), first);
    ck_assert_ptr_eq(indexes_offer(&indexes, &blocks, 0, &second), first);
    ck_assert_ptr_eq(indexes_peek(&indexes, &dag, 0), asker.index);
    ck_assert(indexes_hold_host_memory(&indexes));

    struct index *chain = NULL;
    indexes_detach(&indexes, &chain);
    indexes_free_chain(chain, NULL);
    ck_assert(!indexes_hold_host_memory(&indexes));
}
END_TEST

START_TEST(the_rank_with_most_counts_until_the_indexes_are_detached)
{
    struct asker by_id = {.parameter = 0}, by_degree = {.parameter = 1};
    indexes_note_elsewhere(&indexes, INDEX_BYTES + 1);
    indexes_note_elsewhere(&indexes, 1);
    ck_assert(ask(&by_id) && indexes_bytes(&indexes) == INDEX_BYTES + 1);
    ck_assert(ask(&by_degree) && indexes_bytes(&indexes) == 2 * INDEX_BYTES);

    struct index *chain = NULL;
    indexes_detach(&indexes, &chain);
    indexes_free_chain(chain, NULL);
    ck_assert_uint_eq(indexes_bytes(&indexes), 0);
}
END_TEST

START_TEST(jobs_that_ask_together_share_one_build)
{
    struct asker builder = {0}, waiter = {0};
    start_both(&builder, &waiter);
    ck_assert(!indexes_peek(&indexes, &dag, 0) && !indexes_bytes(&indexes));
    builder_may_finish = true;
    pthread_join(builder.thread, NULL);
    pthread_join(waiter.thread, NULL);
    ck_assert(builder.index && waiter.index == builder.index && builds == 1);
    ck_assert(builder.control.prepare_ms > 0 && waiter.control.prepare_ms > 0);
}
END_TEST

START_TEST(a_waiter_builds_the_index_if_the_builder_fails)
{
    struct asker builder = {.build_fails = true}, waiter = {0};
    start_both(&builder, &waiter);
    builder_may_finish = true;
    pthread_join(builder.thread, NULL);
    pthread_join(waiter.thread, NULL);
    ck_assert(!builder.index && builder.err.kind == ERR_OUT_OF_MEMORY);
    ck_assert(waiter.index && indexes_bytes(&indexes) == INDEX_BYTES);
}
END_TEST

START_TEST(a_waiter_can_be_stopped_while_the_build_goes_on)
{
    struct asker builder = {0}, waiter = {0};
    start_both(&builder, &waiter);
    control_stop(&waiter.control, ERR_TIMEOUT);
    pthread_join(waiter.thread, NULL);
    ck_assert(!waiter.index && waiter.err.kind == ERR_TIMEOUT);
    builder_may_finish = true;
    pthread_join(builder.thread, NULL);
    ck_assert_ptr_nonnull(builder.index);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, each_key_is_built_once_until_it_is_detached);
    tcase_add_test(tests, types_are_kept_apart_and_the_first_offer_stays);
    tcase_add_test(tests, the_rank_with_most_counts_until_the_indexes_are_detached);
    tcase_add_test(tests, jobs_that_ask_together_share_one_build);
    tcase_add_test(tests, a_waiter_builds_the_index_if_the_builder_fails);
    tcase_add_test(tests, a_waiter_can_be_stopped_while_the_build_goes_on);
}
