#include "server/users/fair_queue.h"
#include "tests/unit/suite.h"

enum { BACKLOG = 1000, SLOTS = 64, CLIENTS = 4, ROUNDS = 4000 };

static struct queue queue;
static struct queue_entry entries[BACKLOG];
static struct turns clients[CLIENTS];

static void set_up(void)
{
    ck_assert(queue_reserve(&queue, BACKLOG + SLOTS));
    for (size_t i = 0; i < BACKLOG; i++)
        entries[i] = (struct queue_entry){0};
    for (size_t i = 0; i < CLIENTS; i++)
        clients[i] = (struct turns){0};
}

static void tear_down(void)
{
    queue_free(&queue);
}

static void push_backlog(struct turns *client)
{
    for (size_t i = 0; i < BACKLOG; i++)
        queue_push(&queue, &entries[i], 0, client);
}

static size_t pops_before(const struct queue_entry *entry)
{
    size_t pops = 0;
    for (; queue_pop(&queue) != entry; pops++)
        ck_assert_uint_gt(queue.count, 0);
    return pops;
}

START_TEST(higher_priorities_go_first_and_equals_in_order)
{
    static const int priorities[] = {0, -MAX_PRIORITY, MAX_PRIORITY, 0, 5, 5};
    static const size_t expected[] = {2, 4, 5, 0, 3, 1};
    for (size_t i = 0; i < 6; i++)
        queue_push(&queue, &entries[i], priorities[i], &clients[0]);
    for (size_t i = 0; i < 6; i++)
        ck_assert_ptr_eq(queue_pop(&queue), &entries[expected[i]]);
    ck_assert(!queue_first(&queue) && !queue_pop(&queue));
}
END_TEST

START_TEST(a_backlog_delays_another_client_by_one)
{
    struct queue_entry newcomer = {0};
    push_backlog(&clients[0]);
    queue_push(&queue, &newcomer, 0, &clients[1]);
    ck_assert_uint_le(pops_before(&newcomer), 1);
}
END_TEST

START_TEST(an_urgent_job_does_not_put_others_behind_its_clients_backlog)
{
    struct queue_entry urgent = {0}, newcomer = {0};
    push_backlog(&clients[0]);
    queue_push(&queue, &urgent, 1, &clients[0]);
    ck_assert_ptr_eq(queue_pop(&queue), &urgent);
    queue_push(&queue, &newcomer, 0, &clients[1]);
    ck_assert_uint_le(pops_before(&newcomer), 1);
}
END_TEST

START_TEST(a_client_saves_up_no_turns_while_it_is_away)
{
    struct queue_entry late[SLOTS] = {0};
    push_backlog(&clients[0]);
    pops_before(&entries[BACKLOG / 2]);
    for (size_t i = 0; i < SLOTS; i++)
        queue_push(&queue, &late[i], 0, &clients[1]);
    for (size_t i = 0; i < SLOTS; i++)
        ck_assert_uint_eq(pops_before(&late[i]), i > 0);
}
END_TEST

START_TEST(a_hurried_entry_passes_every_priority)
{
    queue_push(&queue, &entries[0], MAX_PRIORITY, &clients[0]);
    queue_push(&queue, &entries[1], -MAX_PRIORITY, &clients[0]);
    queue_hurry(&queue, &entries[1]);
    ck_assert_ptr_eq(queue_pop(&queue), &entries[1]);
    ck_assert_ptr_eq(queue_pop(&queue), &entries[0]);
}
END_TEST

START_TEST(a_restored_entry_has_its_old_place)
{
    push_backlog(&clients[0]);
    queue_remove(&queue, &entries[3]);
    queue_reinsert(&queue, &entries[3]);
    ck_assert_uint_eq(pops_before(&entries[3]), 3);
}
END_TEST

START_TEST(a_short_entry_passes_only_those_of_its_own_priority)
{
    entries[1].is_short = entries[2].is_short = entries[3].is_short = true;
    queue_push(&queue, &entries[0], 0, &clients[0]);
    queue_push(&queue, &entries[1], -1, &clients[0]);
    ck_assert_ptr_null(queue_first_short(&queue));
    queue_push(&queue, &entries[2], 0, &clients[0]);
    queue_push(&queue, &entries[3], 0, &clients[0]);
    ck_assert_ptr_eq(queue_first_short(&queue), &entries[2]);
    queue_hurry(&queue, &entries[0]);
    ck_assert_ptr_eq(queue_first_short(&queue), &entries[0]);
}
END_TEST

START_TEST(users_take_turns_whatever_their_priorities_and_clients)
{
    struct user_queue users[2] = {0};
    struct fair_queue fair;
    fair_queue_init(&fair);
    ck_assert(queue_reserve(&users[0].jobs, SLOTS) && queue_reserve(&users[1].jobs, SLOTS));
    for (size_t i = 0; i < SLOTS; i++)
        fair_queue_push(&fair, &users[0], &entries[i], MAX_PRIORITY, &clients[1 + i % 3]);
    for (size_t i = 0; i < SLOTS; i++)
        fair_queue_push(&fair, &users[1], &entries[SLOTS + i], -MAX_PRIORITY, &clients[0]);
    for (size_t turn = 0; turn < 2 * (size_t)SLOTS; turn++) {
        struct user_queue *user = TAILQ_FIRST(&fair.users);
        ck_assert_ptr_eq(user, &users[turn % 2]);
        fair_queue_take(&fair, user, queue_first(&user->jobs));
    }
    ck_assert(fair.count == 0 && TAILQ_EMPTY(&fair.users));
    queue_free(&users[0].jobs);
    queue_free(&users[1].jobs);
}
END_TEST

static struct queue_entry *first_by_scanning(void)
{
    struct queue_entry *best = NULL;
    for (struct queue_entry *entry = entries; entry < entries + SLOTS; entry++) {
        if (!entry->position || (best && entry->priority < best->priority))
            continue;
        if (!best || entry->priority > best->priority || entry->turn < best->turn ||
            (entry->turn == best->turn && entry->arrival < best->arrival))
            best = entry;
    }
    return best;
}

START_TEST(random_operations_agree_with_a_scan)
{
    uint64_t random = 1 + (uint64_t)_i;
    for (int round = 0; round < ROUNDS; round++) {
        struct queue_entry *entry = &entries[random_below(&random, SLOTS)];
        uint64_t action = random_below(&random, 8);
        if (!entry->position)
            queue_push(&queue, entry, (int)random_below(&random, 3) - 1,
                       &clients[random_below(&random, CLIENTS)]);
        else if (action == 0)
            queue_hurry(&queue, entry);
        else if (action < 4)
            queue_remove(&queue, entry);
        else
            queue_pop(&queue);
        ck_assert_ptr_eq(queue_first(&queue), first_by_scanning());
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, higher_priorities_go_first_and_equals_in_order);
    tcase_add_test(tests, a_backlog_delays_another_client_by_one);
    tcase_add_test(tests, an_urgent_job_does_not_put_others_behind_its_clients_backlog);
    tcase_add_test(tests, a_client_saves_up_no_turns_while_it_is_away);
    tcase_add_test(tests, a_hurried_entry_passes_every_priority);
    tcase_add_test(tests, a_restored_entry_has_its_old_place);
    tcase_add_test(tests, a_short_entry_passes_only_those_of_its_own_priority);
    tcase_add_test(tests, users_take_turns_whatever_their_priorities_and_clients);
    tcase_add_loop_test(tests, random_operations_agree_with_a_scan, 0, 4);
}
