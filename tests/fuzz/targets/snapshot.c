/* A snapshot, which is the first part, and the log records of the further parts replayed on it.
 * Each checksum is put right just before its field is read, so that the checks of structure are
 * reached.
 *
 *     c   Leave the checksums as they are.
 *     sN  The stamp that the snapshot must have.
 *     vN  The most vertices that the records may bring it to.
 *     wN  The spare arcs that its lists start with. */
#include "server/store/format/fields.h"
#include "server/store/format/replay.h"
#include "tests/fuzz/graph_checks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

/* The records' key has the graph 1, and their part's number as the version. */
enum { GRAPH_KEY = 1, NEW_STAMP = 7, MOST_VERTICES = 1 << 16 };

static bool repairs_checksums;

/* A field of several pieces is left alone. */
static void repair(const struct fields *fields, uint64_t bytes)
{
    uint64_t checksum, offset = fields->offset;
    if (!repairs_checksums || bytes == 0 || bytes > PIECE_BYTES ||
        offset + bytes + sizeof checksum > fields->end)
        return;
    if (fields->medium == FIELDS_IN_MEMORY) {
        checksum = XXH3_64bits_withSeed(fields->memory + offset, bytes, fields->salt + offset);
        memcpy(fields->memory + offset + bytes, &checksum, sizeof checksum);
        return;
    }
    static char piece[PIECE_BYTES];
    REQUIRE(pread(fields->fd, piece, bytes, (off_t)offset) == (ssize_t)bytes);
    checksum = XXH3_64bits_withSeed(piece, bytes, fields->salt + offset);
    REQUIRE(pwrite(fields->fd, &checksum, sizeof checksum, (off_t)(offset + bytes)) > 0);
}

__typeof__(fields_get) __real_fields_get, __wrap_fields_get;
__typeof__(fields_take) __real_fields_take, __wrap_fields_take;

bool __wrap_fields_get(struct fields *fields, void *into, uint64_t bytes)
{
    repair(fields, bytes);
    return __real_fields_get(fields, into, bytes);
}

void *__wrap_fields_take(struct fields *fields, uint64_t count, size_t item_bytes)
{
    repair(fields, count * item_bytes);
    return __real_fields_take(fields, count, item_bytes);
}

static struct host_work work_of(struct trial *trial)
{
    return (struct host_work){&trial->budget, &trial->control, &trial->err};
}

static bool has_arc(const struct graph_image *image, uint32_t source, uint32_t target)
{
    for (uint64_t arc = image->offsets[source]; arc < image->offsets[source + 1]; arc++)
        if (image->neighbours[arc] == target)
            return true;
    return false;
}

static void check_image(struct trial *trial, const struct graph_image *image)
{
    const uint64_t *offsets = image->offsets;
    REQUIRE(offsets[0] == 0 && offsets[image->vertices] == image->arcs);
    for (uint32_t vertex = 0; vertex < image->vertices; vertex++)
        REQUIRE(offsets[vertex] <= offsets[vertex + 1]);
    for (uint32_t vertex = 0; vertex < image->vertices; vertex++) {
        for (uint64_t arc = offsets[vertex]; arc < offsets[vertex + 1]; arc++) {
            uint32_t end = image->neighbours[arc];
            REQUIRE(end < image->vertices && end != vertex);
            REQUIRE(arc == offsets[vertex] || image->neighbours[arc - 1] < end);
            REQUIRE(image->directed || has_arc(image, end, vertex));
        }
    }
    trial_note(trial, &image->directed, sizeof image->directed);
    trial_note(trial, offsets, (image->vertices + 1) * sizeof *offsets);
    trial_note(trial, image->neighbours, image->arcs * sizeof *image->neighbours);
}

/* Leaves the digest of this snapshot alone. */
static bool check_snapshot(struct trial *trial, const struct snapshot *snapshot)
{
    const struct graph_image *image = snapshot->image;
    struct annotations notes = snapshot->annotations;
    struct host_work work = {&trial->budget, &trial->control, &trial->err};
    if (!property_flatten(notes.labels, work) || !property_flatten(notes.weights, work))
        return false;
    REQUIRE(ids_count(notes.ids) == image->vertices);
    REQUIRE(!notes.weights || notes.weights->length == image->arcs / (image->directed ? 1 : 2));
    trial->digest = 0;
    check_image(trial, image);
    check_ids(trial, notes.ids);
    check_labels(trial, labels_of(notes.labels), image->vertices);
    check_weights(trial, notes.weights);
    return true;
}

/* Compaction writes whatever was accepted, and must leave a file that gives the same graph. */
static bool check_round_trip(struct trial *trial, const struct snapshot *snapshot)
{
    int fd = memfd_create("snapshot", MFD_CLOEXEC);
    uint64_t digest = trial->digest, bytes = 0;
    struct snapshot again = {0};
    repairs_checksums = false;
    bool ok =
        snapshot_measure(snapshot, &bytes, work_of(trial)) &&
        snapshot_write(fd, snapshot, NEW_STAMP, work_of(trial)) &&
        snapshot_summary(fd, NEW_STAMP, &trial->err) &&
        snapshot_read(fd, &(struct snapshot_options){.stamp = NEW_STAMP}, &again, work_of(trial)) &&
        check_snapshot(trial, &again);
    if (!ok && !trial_was_cut_off(trial))
        fuzz_fail(__FILE__, __LINE__, trial->err.message);
    REQUIRE(!ok || (trial->digest == digest && lseek(fd, 0, SEEK_END) == (off_t)bytes));
    snapshot_free(&again);
    close(fd);
    return ok;
}

static bool replay_records(struct trial *trial, struct snapshot *snapshot,
                           const struct snapshot_options *room)
{
    struct replay replay =
        replay_begin(snapshot, room, snapshot->annotations.weights, work_of(trial));
    bool ok = true;
    for (size_t i = 1; ok && i < trial->script->part_count; i++) {
        struct bytes part = trial->script->parts[i];
        struct record record = {malloc(part.length), .length = part.length};
        REQUIRE(record.bytes);
        memcpy(record.bytes, part.at, part.length);
        ok = replay_add(&replay, (struct record_key){GRAPH_KEY, i}, record);
        free(record.bytes);
    }
    ok = ok && replay_finish(&replay);
    replay_free(&replay);
    return ok;
}

static bool restore(struct trial *trial)
{
    const struct script *script = trial->script;
    struct snapshot_options options = {.stamp = script->number['s'],
                                       .most_vertices = script->number['v'] % MOST_VERTICES,
                                       .spare_arcs = script->number['w'] % MOST_VERTICES};
    repairs_checksums = !script->has['c'];

    struct snapshot snapshot;
    bool ok = snapshot_read(trial_file(script->parts[0]), &options, &snapshot, work_of(trial));
    REQUIRE(ok || (!snapshot.image && !snapshot.annotations.ids));
    ok = ok && (script->part_count == 1 || replay_records(trial, &snapshot, &options)) &&
         check_snapshot(trial, &snapshot) && check_round_trip(trial, &snapshot);
    /* Otherwise the format has moved on from repair(), and nothing behind it is being tested. */
    REQUIRE(ok || script->has['c'] || script->has['r'] || !strstr(trial->err.message, "checksum"));
    snapshot_free(&snapshot);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    run_trials(data, size, restore);
    return 0;
}
