#include "graph/ids_table.h"
#include "runtime/counted.h"
#include "server/store/format/fields.h"
#include "tests/unit/store/live.h"

enum { MOST_BATCHES = 200 };

/* A history has two halves, so that what is largest in one may be gone in the other. */
static const struct history {
    uint32_t vertices;
    uint64_t edges;
    int batches;
    struct live_style halves[2];
} histories[] = {
    /* No log, and then a few edges in a large graph. */
    {9000, 30000, 0, {{0}}},
    {9000, 30000, 4, {{30, 30, 1, 1, 0, 0}, {30, 30, 1, 1, 0, 0}}},
    /* Names come to outweigh the lists. */
    {10, 10, 60, {{400, 1, 1, 4000, 200, 0}, {400, 1, 1, 4000, 200, 0}}},
    /* The same edges come and go, in a log far larger than the graph. */
    {80, 10, MOST_BATCHES, {{300, 300, 1, 0, 0, 0}, {300, 300, 1, 0, 0, 0}}},
    /* It fills up and empties. */
    {200, 10, 24, {{6000, 1, 1, 0, 0, 0}, {1, 20000, 1, 0, 0, 0}}},
    /* Long labels give way to a few short ones, while edges come. */
    {2000, 10, 20, {{1, 1, 3000, 0, 150, 99999}, {2000, 1, 3000, 100, 0, 0}}},
    {5000, 4000, 30, {{50, 1, 200, 0, 0, 99999}, {50, 1, 5000, 0, 0, 99999}}},
};

static struct footprint present_footprint(const struct live *live)
{
    return footprint_of(live->graph->edges << !live->graph->directed, &live->annotations);
}

/* Returns the footprint as the daemon keeps it. */
static struct footprint live_through(struct live *live, const struct history *history,
                                     struct record *records)
{
    struct footprint footprint = present_footprint(live);
    for (int i = 0; i < history->batches; i++) {
        live->style = history->halves[2 * i / history->batches];
        records[i] = live_update(live, (struct record_key){LIVE_GRAPH, (uint64_t)i});
        struct footprint own = present_footprint(live);
        own.record_bytes = records[i].length;
        own.relabelling_bytes = records[i].relabelling_bytes;
        footprint_cover(&footprint, own);
    }
    return footprint;
}

static bool comes_back_within(struct live *live, struct live_log *log, uint64_t limit)
{
    struct budget budget = {.limit = limit};
    struct snapshot found;
    bool ok = live_replay(live, log, &budget, &found);
    ck_assert_msg(ok || live->err.kind == ERR_OUT_OF_MEMORY, "%s", live->err.message);
    if (ok)
        live_expect_same(live, &found);
    ck_assert_uint_eq(budget_used(&budget), 0);
    return ok;
}

START_TEST(the_bound_is_enough_and_not_far_too_much)
{
    static struct record records[MOST_BATCHES];
    const struct history *history = &histories[_i / 2];
    struct live live;
    live_open(&live, _i % 2 * LIVE_WEIGHTED + _i / 2 % 2 * LIVE_DIRECTED, history->vertices,
              history->edges);
    struct live_log log = {live_file(&live, live_snapshot(&live)), records,
                           .count = history->batches};
    struct footprint kept = live_through(&live, history, records);
    uint64_t bound = footprint_bytes(&kept), small = history->batches ? 64 << 10 : 0;
    ck_assert(comes_back_within(&live, &log, bound));
    ck_assert(
        !comes_back_within(&live, &log, (bound - small) * (kept.relabelling_bytes ? 3 : 6) / 10));

    /* After a restart the daemon goes by what replay found, which may have been in a hurry. */
    log.options.spare_arcs = 100000;
    ck_assert(comes_back_within(&live, &log, UINT64_MAX));
    log.options.spare_arcs = 0;
    ck_assert(comes_back_within(&live, &log, footprint_bytes(&log.footprint)));

    /* Compaction reads only the lists, and leaves a snapshot with no more than its own footprint.
     */
    struct snapshot folded;
    log.options.only_lists = true;
    ck_assert(live_replay(&live, &log, &live.budget, &folded));
    folded.annotations = annotations_retain(&live.annotations);
    struct footprint own = present_footprint(&live);
    ck_assert(comes_back_within(&live, &(struct live_log){.fd = live_file(&live, folded)},
                                footprint_bytes(&own)));
    for (int i = 0; i < history->batches; i++)
        counted_free(records[i].bytes);
    live_close(&live);
}
END_TEST

/* Each of its fields has several pieces, and so have those of the snapshot after it. */
START_TEST(a_large_record_is_replayed_in_pieces)
{
    struct live live;
    live_open(&live, LIVE_WEIGHTED, 20000, 10);
    struct record records[8];
    struct live_log log = {live_file(&live, live_snapshot(&live)), .records = records};
    live.style = (struct live_style){.inserts = 260000, .deletes = 1, .labels = 1, .padding = 200};
    for (uint64_t added = 0; added * sizeof(double) <= PIECE_BYTES; log.count++) {
        ck_assert_int_lt(log.count, 8);
        uint64_t before = live.graph->edges;
        records[log.count] = live_update(&live, (struct record_key){LIVE_GRAPH, log.count});
        added = live.graph->edges - before;
    }
    ck_assert_uint_gt(present_footprint(&live).id_bytes, PIECE_BYTES);
    ck_assert(comes_back_within(&live, &log, UINT64_MAX));
    while (log.count)
        counted_free(records[--log.count].bytes);
    live.style.inserts = 1000;
    live.id_span *= 2;
    while (live.annotations.weights->values || !live.annotations.ids->newest->earlier)
        counted_free(live_update(&live, (struct record_key){0}).bytes);
    struct live_log later = {.fd = live_file(&live, live_snapshot(&live))};
    ck_assert(comes_back_within(&live, &later, UINT64_MAX));
    live_close(&live);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_bound_is_enough_and_not_far_too_much, 0,
                        2 * sizeof histories / sizeof *histories);
    tcase_add_test(tests, a_large_record_is_replayed_in_pieces);
}
