/* Ranks of different speeds work through ranges of items, and every message takes a while. */
#include "cluster/stealing.h"
#include "tests/unit/suite.h"

#include <string.h>

enum { MAX_RANKS = 16, ITEMS = 1 << 14, MAX_IN_FLIGHT = 8 };

/* In order, each after some ticks. */
struct wire {
    struct {
        uint64_t due;
        bool is_piece;
        struct job_piece piece;
        struct report report;
    } messages[MAX_IN_FLIGHT];
    uint32_t sent, received;
};

struct worker {
    struct wire to, from;
    struct assignment assignment;
    uint64_t first, next, end;
    uint64_t items_per_turn;
    bool refuses, has_piece;
};

struct table {
    struct stealing stealing;
    struct worker workers[MAX_RANKS];
    uint64_t now, ticks_unseated, longest_delay, seed;
    bool has_hub; /* Rank 0's first piece holds all the items. */
    uint8_t times_done[ITEMS];
};

static uint32_t mailbox(struct table *table, struct wire *wire)
{
    ck_assert(wire->sent - wire->received < MAX_IN_FLIGHT);
    uint32_t slot = wire->sent++ % MAX_IN_FLIGHT;
    wire->messages[slot].due = table->now + random_below(&table->seed, table->longest_delay + 1);
    return slot;
}

static bool arrives(const struct table *table, struct wire *wire, uint32_t *slot)
{
    *slot = wire->received % MAX_IN_FLIGHT;
    bool is_due = wire->received < wire->sent && wire->messages[*slot].due <= table->now;
    wire->received += is_due;
    return is_due;
}

static void assign(void *context, uint32_t rank, const struct job_piece *piece)
{
    struct table *table = context;
    ck_assert(rank < table->stealing.admitted);
    struct wire *wire = &table->workers[rank].to;
    uint32_t slot = mailbox(table, wire);
    wire->messages[slot].is_piece = piece;
    if (piece)
        wire->messages[slot].piece = *piece;
}

static uint64_t first_of_part(const struct table *table, uint32_t part, uint32_t parts)
{
    return table->has_hub ? (part ? ITEMS : 0) : (uint64_t)ITEMS * part / parts;
}

static void take(struct table *table, struct worker *worker, struct job_piece piece)
{
    ck_assert(!worker->has_piece);
    worker->has_piece = true;
    uint32_t part = piece.part, parts = piece.parts;
    worker->first = worker->next =
        piece.detail[1] ? piece.detail[0] : first_of_part(table, part, parts);
    worker->end = piece.detail[1] ? piece.detail[1] : first_of_part(table, part + 1, parts);
}

static double progress(const struct worker *worker)
{
    return (double)(worker->next - worker->first) / (double)(worker->end - worker->first);
}

static void take_turn(struct table *table, struct worker *worker)
{
    if (worker->assignment.piece.parts)
        take(table, worker, worker->assignment.piece);
    if (!worker->has_piece)
        return;
    for (uint64_t i = 0; i < worker->items_per_turn && worker->next < worker->end; i++)
        table->times_done[worker->next++]++;
    struct report report = {.is_done = worker->next == worker->end};
    if (!report.is_done) {
        report.progress = progress(worker);
        report.has_tried_split = worker->assignment.is_asked_to_split;
        uint64_t half = (worker->end - worker->next) / 2;
        if (report.has_tried_split && half && !worker->refuses) {
            report.spare = (struct job_piece){0, 1, {worker->end - half, worker->end}};
            worker->end -= half;
        }
        report.progress_after_split = progress(worker);
    }
    worker->has_piece = !report.is_done;
    worker->assignment = (struct assignment){0};
    worker->from.messages[mailbox(table, &worker->from)].report = report;
}

static void tick(struct table *table)
{
    for (uint32_t rank = 0, slot; rank < MAX_RANKS; rank++) {
        struct worker *worker = &table->workers[rank];
        while (arrives(table, &worker->to, &slot))
            assignment_receive(&worker->assignment, worker->to.messages[slot].is_piece
                                                        ? &worker->to.messages[slot].piece
                                                        : NULL);
        take_turn(table, worker);
        while (arrives(table, &worker->from, &slot))
            stealing_report(&table->stealing, rank, &worker->from.messages[slot].report);
    }
    table->now++;
}

static void begin(struct table *table, uint32_t ranks, uint32_t parts)
{
    struct error err;
    ck_assert(stealing_open(&table->stealing, ranks, parts, assign, table, &err));
    for (uint32_t rank = 0; rank < parts; rank++)
        table->workers[rank].assignment.piece = first_piece(rank, parts);
}

/* Rank 0 is alone for the first ticks. Returns how many the job took. */
static uint64_t play(struct table *table, uint32_t ranks, uint64_t ticks_alone)
{
    uint32_t parts = ticks_alone ? 1 : ranks;
    begin(table, ranks, parts);
    while (table->now < table->ticks_unseated)
        tick(table);
    stealing_admit(&table->stealing, parts);
    for (double before = 0; !stealing_is_finished(&table->stealing);) {
        ck_assert(table->now < 4 * ITEMS);
        tick(table);
        if (table->now == table->ticks_unseated + ticks_alone)
            stealing_admit(&table->stealing, ranks);
        double after = stealing_progress(&table->stealing);
        ck_assert(after >= before - 1e-12 && after <= 1);
        before = after;
    }
    ck_assert(stealing_progress(&table->stealing) == 1);
    uint32_t done_once = 0;
    for (uint32_t item = 0; item < ITEMS; item++)
        done_once += table->times_done[item] == 1;
    ck_assert_uint_eq(done_once, ITEMS);
    stealing_close(&table->stealing);
    return table->now;
}

static struct table table;

static void set_table(uint64_t items_per_turn, bool has_hub)
{
    memset(&table, 0, sizeof table);
    table.seed = 1;
    table.has_hub = has_hub;
    for (uint32_t rank = 0; rank < MAX_RANKS; rank++)
        table.workers[rank].items_per_turn = items_per_turn;
}

START_TEST(every_item_is_done_once_whatever_the_timing)
{
    for (uint64_t seed = 1, round = 0; round < 200; round++) {
        set_table(0, random_below(&seed, 2));
        table.seed = random_next(&seed);
        table.longest_delay = random_below(&seed, MAX_IN_FLIGHT - 2);
        for (uint32_t rank = 0; rank < MAX_RANKS; rank++) {
            table.workers[rank].items_per_turn = 64 + random_below(&seed, 1000);
            table.workers[rank].refuses = random_below(&seed, 4) == 0;
        }
        table.ticks_unseated = random_below(&seed, 4);
        uint32_t ranks = 1 + random_below(&seed, MAX_RANKS);
        play(&table, ranks, random_below(&seed, 3));
    }
}
END_TEST

START_TEST(a_hub_does_not_set_the_finishing_time)
{
    set_table(8, true);
    ck_assert_uint_le(play(&table, 8, 0), ITEMS / (8 * 8) * 11 / 10);
}
END_TEST

START_TEST(nor_does_a_slow_rank)
{
    set_table(16, false);
    table.workers[2].items_per_turn = 1;
    ck_assert_uint_le(play(&table, 4, 0), ITEMS / (3 * 16 + 1) * 11 / 10);
}
END_TEST

START_TEST(ranks_that_join_late_get_their_share)
{
    set_table(8, false);
    ck_assert_uint_le(play(&table, 8, 3), ITEMS / (8 * 8) * 11 / 10);
}
END_TEST

/* Rank 0 seems to have most left, as the slow rank 1 has got further with a piece of the same size.
 */
START_TEST(a_piece_that_cannot_be_split_does_not_shield_one_that_can)
{
    set_table(64, false);
    table.workers[0] = (struct worker){.items_per_turn = 7, .refuses = true};
    table.workers[1].items_per_turn = 8;
    begin(&table, 3, 3);
    stealing_admit(&table.stealing, 3);
    while (table.now < ITEMS / 3 / 64 + 10)
        tick(&table);
    ck_assert(table.workers[2].has_piece && table.workers[2].first < 2 * ITEMS / 3);
    stealing_close(&table.stealing);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_item_is_done_once_whatever_the_timing);
    tcase_add_test(tests, a_hub_does_not_set_the_finishing_time);
    tcase_add_test(tests, nor_does_a_slow_rank);
    tcase_add_test(tests, ranks_that_join_late_get_their_share);
    tcase_add_test(tests, a_piece_that_cannot_be_split_does_not_shield_one_that_can);
}
