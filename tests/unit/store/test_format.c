#include "graph/ids_table.h"
#include "runtime/counted.h"
#include "runtime/utf8.h"
#include "tests/unit/store/live.h"

#include <math.h>
#include <unistd.h>

enum { BATCHES = 40 };

/* Some batches first, so that the ids are out of order. */
static int file_of_small_graph(struct live *live, int kind)
{
    live_open(live, kind, 8, 12);
    for (int i = 0; i < 4; i++)
        counted_free(live_update(live, (struct record_key){0}).bytes);
    ck_assert(!ids_are_in_order(live->annotations.ids));
    return live_file(live, live_snapshot(live));
}

static void flip(int fd, off_t at, int bit)
{
    unsigned char byte;
    bool ok = pread(fd, &byte, 1, at) == 1;
    byte ^= 1 << bit;
    if (!ok || pwrite(fd, &byte, 1, at) != 1)
        ck_abort();
}

static void expect_refusal(struct live *live, int fd, const char *words)
{
    struct snapshot found;
    if (snapshot_read(fd, &(struct snapshot_options){.stamp = LIVE_STAMP}, &found, live->work) ||
        live->err.kind != ERR_STORAGE || !strstr(live->err.message, words))
        ck_abort_msg("expected '%s', found '%s'", words, live->err.message);
}

START_TEST(fields_of_many_pieces_come_back_and_none_can_change)
{
    struct live live;
    struct snapshot found;
    live_open(&live, _i, 40000, 300000);
    int fd = live_file(&live, live_snapshot(&live));
    ck_assert(snapshot_read(fd, &(struct snapshot_options){0}, &found, live.work));
    live_expect_same(&live, &found);
    flip(fd, 3 << 19, 0);
    expect_refusal(&live, fd, "checksum");
    live_close(&live);
}
END_TEST

START_TEST(any_changed_byte_and_any_other_length_is_refused)
{
    struct live live;
    int fd = file_of_small_graph(&live, _i);
    off_t size = lseek(fd, 0, SEEK_END);
    for (off_t at = 0; at < size; at++) {
        flip(fd, at, at % 8);
        expect_refusal(&live, fd, "");
        flip(fd, at, at % 8);
    }
    for (off_t length = size + 1; length >= 0; length -= length > size ? 2 : 1) {
        ck_assert_int_eq(ftruncate(fd, length), 0);
        expect_refusal(&live, fd, "");
    }
    live_close(&live);
}
END_TEST

static bool has_arc(const struct graph_image *image, uint32_t source, uint32_t target)
{
    for (uint64_t arc = image->offsets[source]; arc < image->offsets[source + 1]; arc++)
        if (image->neighbours[arc] == target)
            return true;
    return false;
}

static bool is_sound_vertex(const struct snapshot *snapshot, uint32_t vertex)
{
    const struct graph_image *image = snapshot->image;
    const struct labels *labels = labels_of(snapshot->annotations.labels);
    for (uint64_t arc = image->offsets[vertex]; arc < image->offsets[vertex + 1]; arc++) {
        uint32_t target = image->neighbours[arc];
        if (target >= image->vertices || target == vertex ||
            (arc > image->offsets[vertex] && target <= image->neighbours[arc - 1]) ||
            (!image->directed && !has_arc(image, target, vertex)))
            return false;
    }
    struct id id = ids_get(snapshot->annotations.ids, vertex);
    uint32_t found, label = labels ? labels->of_vertex[vertex] : NO_LABEL;
    return ids_find(snapshot->annotations.ids, id, &found) && found == vertex &&
           (!id.name || utf8_valid(id.name, id.length)) &&
           (label == NO_LABEL || labels_find(labels, labels_text(labels, label)) == label);
}

static bool is_sound(const struct snapshot *snapshot)
{
    const struct property *weights = snapshot->annotations.weights;
    for (uint64_t i = 0; weights && i < weights->length; i++)
        if (!isfinite(weights_of(weights)[i]) || weights_of(weights)[i] < 0)
            return false;
    for (uint32_t vertex = 0; vertex < snapshot->image->vertices; vertex++)
        if (!is_sound_vertex(snapshot, vertex))
            return false;
    return true;
}

START_TEST(without_checksums_whatever_passes_is_a_sound_graph)
{
    struct live live;
    struct snapshot found;
    int fd = file_of_small_graph(&live, _i), passed = 0, refused = 0;
    for (off_t bit = 0, bits = lseek(fd, 0, SEEK_END) * 8; bit < bits; bit++) {
        flip(fd, bit / 8, bit % 8);
        bool ok = snapshot_read(fd, &(struct snapshot_options){.ignores_checksums = true}, &found,
                                live.work);
        if (ok ? !is_sound(&found) : live.err.kind != ERR_STORAGE)
            ck_abort_msg("bit %ld: %s", (long)bit, ok ? "unsound" : live.err.message);
        passed += ok;
        refused += !ok;
        snapshot_free(&found);
        flip(fd, bit / 8, bit % 8);
    }
    ck_assert(passed > 0 && refused > passed / 4);
    live_close(&live);
}
END_TEST

START_TEST(a_later_format_and_another_graph_are_told_from_damage)
{
    struct live live;
    int fd = file_of_small_graph(&live, 0);
    ck_assert(snapshot_is_recognised(fd) && snapshot_summary(fd, LIVE_STAMP, &live.err));
    ck_assert(!snapshot_summary(fd, LIVE_STAMP + 1, &live.err));
    ck_assert_ptr_nonnull(strstr(live.err.message, "another graph"));
    flip(fd, 8, 1);
    expect_refusal(&live, fd, "format 3, from a later release");
    ck_assert(!snapshot_is_recognised(fd));
    live_close(&live);
}
END_TEST

static bool replay_file(struct live *live, int fd, const struct record *records, int count,
                        struct snapshot *found)
{
    struct live_log log = {fd, records, count, .options.spare_arcs = count % 2 * 5000};
    return live_replay(live, &log, &live->budget, found);
}

START_TEST(replay_gives_what_the_engine_made_and_folds_into_a_snapshot)
{
    struct live live;
    struct snapshot found;
    struct record records[BATCHES];
    live_open(&live, _i, 10, 30);
    int fd = live_file(&live, live_snapshot(&live));
    for (int fold = 0; fold < 3; fold++) {
        for (int i = 0; i < BATCHES; i++) {
            records[i] = live_update(&live, (struct record_key){9, (uint64_t)i});
            ck_assert_msg(replay_file(&live, fd, records, i + 1, &found), "%s", live.err.message);
            live_expect_same(&live, &found);
        }
        ck_assert(replay_file(&live, fd, records, BATCHES, &found));
        fd = live_file(&live, found);
        for (int i = 0; i < BATCHES; i++)
            counted_free(records[i].bytes);
    }
    live_close(&live);
}
END_TEST

START_TEST(a_record_that_is_changed_or_out_of_place_is_refused)
{
    struct live live;
    struct snapshot found;
    int fd = file_of_small_graph(&live, _i);
    struct record records[] = {live_update(&live, (struct record_key){9, 0}),
                               live_update(&live, (struct record_key){9, 1})};
    ck_assert(!replay_file(&live, fd, records + 1, 1, &found));
    for (uint64_t at = 0; at < records[1].length; at++) {
        records[1].bytes[at] ^= 0x10;
        ck_assert(!replay_file(&live, fd, records, 2, &found) && live.err.kind == ERR_STORAGE);
        records[1].bytes[at] ^= 0x10;
    }
    counted_free(records[0].bytes);
    counted_free(records[1].bytes);
    live_close(&live);
}
END_TEST

START_TEST(a_read_that_is_stopped_or_short_of_memory_holds_nothing)
{
    struct live live;
    struct snapshot found;
    int fd = file_of_small_graph(&live, LIVE_WEIGHTED);
    struct record record = live_update(&live, (struct record_key){9, 0});
    uint64_t held = budget_used(&live.budget);
    for (live.budget.limit = held; !replay_file(&live, fd, &record, 1, &found);
         live.budget.limit += 32)
        ck_assert(live.err.kind == ERR_OUT_OF_MEMORY && budget_used(&live.budget) == held);
    snapshot_free(&found);
    control_stop(&live.control, ERR_CANCELLED);
    ck_assert(!replay_file(&live, fd, &record, 1, &found) && live.err.kind == ERR_CANCELLED);
    counted_free(record.bytes);
    live_close(&live);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, fields_of_many_pieces_come_back_and_none_can_change, 1, 3);
    tcase_add_loop_test(tests, any_changed_byte_and_any_other_length_is_refused, 0, LIVE_KINDS);
    tcase_add_loop_test(tests, without_checksums_whatever_passes_is_a_sound_graph, 0, LIVE_KINDS);
    tcase_add_test(tests, a_later_format_and_another_graph_are_told_from_damage);
    tcase_add_loop_test(tests, replay_gives_what_the_engine_made_and_folds_into_a_snapshot, 0,
                        LIVE_KINDS);
    tcase_add_loop_test(tests, a_record_that_is_changed_or_out_of_place_is_refused, 0, LIVE_KINDS);
    tcase_add_test(tests, a_read_that_is_stopped_or_short_of_memory_holds_nothing);
}
