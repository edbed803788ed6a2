#include "server/store/store.h"

#include "runtime/arithmetic.h"
#include "runtime/counted.h"
#include "server/store/format/replay.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct store {
    struct directory directory;
    struct database *database;
    _Atomic uint64_t highest_number;

    /* Graphs that the catalog still has, but a FILE_DROPPED says are gone. The next commit that
     * succeeds removes them. */
    uint64_t *dropped;
    size_t dropped_count;
    uint64_t highest_version, reserved_version; /* For the next commit, and as of the last. */
    _Atomic uint64_t doubted_snapshot;          /* The new one of a commit IN_DOUBT, or 0. */
};

static bool make_room_for_drop(struct store *store, struct error *err)
{
    uint64_t *more = reallocarray(store->dropped, store->dropped_count + 1, sizeof *more);
    if (more)
        store->dropped = more;
    return more || error_no_host_memory(err);
}

static void raise_highest_version(struct store *store, uint64_t version)
{
    if (version > store->highest_version)
        store->highest_version = version;
}

static bool set_aside_dropped(struct store *store, struct inventory *inventory, struct error *err)
{
    size_t kept = 0;
    for (size_t i = 0; i < inventory->count; i++) {
        const struct entry *entry = &inventory->entries[i];
        if (!directory_is_marked(&store->directory, entry->is.graph, FILE_DROPPED)) {
            inventory->entries[kept++] = *entry;
            continue;
        }
        if (!make_room_for_drop(store, err))
            return false;
        store->dropped[store->dropped_count++] = entry->is.graph;
        raise_highest_version(store, entry->is.version);
    }
    inventory->count = kept;
    inventory->highest.version = store->reserved_version = store->highest_version;
    return true;
}

struct tidying {
    struct store *store;
    const struct inventory *inventory;
};

static void remove_if_orphan(void *context, uint64_t number)
{
    const struct tidying *tidying = context;
    const struct directory *directory = &tidying->store->directory;
    for (size_t i = 0; i < tidying->inventory->count; i++)
        if (tidying->inventory->entries[i].is.snapshot.number == number)
            return;
    int fd = directory_open_file(directory, number, FILE_SNAPSHOT, O_RDONLY);
    if (fd < 0)
        return;
    if (snapshot_is_recognised(fd) && !directory_is_marked(directory, number, FILE_KEPT))
        directory_remove(directory, number, FILE_SNAPSHOT);
    close(fd);
}

static void remove_if_spent(void *context, uint64_t graph)
{
    const struct store *store = context;
    for (size_t i = 0; i < store->dropped_count; i++)
        if (store->dropped[i] == graph)
            return;
    if (directory_is_marked(&store->directory, graph, FILE_DROPPED))
        directory_remove(&store->directory, graph, FILE_DROPPED);
}

static bool tidy(struct store *store, struct inventory *inventory, struct error *err)
{
    store->highest_number = inventory->highest.number;
    store->highest_version = inventory->highest.version;
    if (!set_aside_dropped(store, inventory, err))
        return false;
    directory_visit(&store->directory, FILE_SNAPSHOT, remove_if_orphan,
                    &(struct tidying){store, inventory});
    directory_visit(&store->directory, FILE_DROPPED, remove_if_spent, store);
    database_sweep_all(store->database);
    return true;
}

struct store *store_open(const char *path, struct inventory *inventory, struct error *err)
{
    *inventory = (struct inventory){0};
    struct store *store = calloc(1, sizeof *store);
    if (!store)
        error_no_host_memory(err);
    else if (directory_open(&store->directory, path, err) &&
             (store->database = database_open(&store->directory, inventory, err)) &&
             directory_furnish(&store->directory, err) && tidy(store, inventory, err))
        return store;
    store_close(store);
    return NULL;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    database_close(store->database);
    directory_close(&store->directory);
    free(store->dropped);
    free(store);
}

static bool fail_for_errno(struct error *err)
{
    bool is_passing = errno == EMFILE || errno == ENFILE || errno == ENOMEM;
    return error_set(err, is_passing ? ERR_BUSY : ERR_STORAGE, "%s", strerror(errno));
}

static bool blame_write(struct error *err, const char *file)
{
    struct error cause = *err;
    if (cause.kind == ERR_STORAGE || cause.kind == ERR_BUSY)
        error_set(err, cause.kind,
                  "cannot write %s in the state directory: %s; nothing was changed, so make room "
                  "there or mend the disk, and retry",
                  file, cause.message);
    return false;
}

/* Reserving the space first finds a full disk at once, without using up what other writes need. */
static bool claim_space(int fd, uint64_t bytes, struct error *err)
{
    return fallocate(fd, 0, 0, (off_t)bytes) == 0 ||
           (errno != ENOSPC && errno != EFBIG && errno != EDQUOT) || fail_for_errno(err);
}

static bool fill_file(struct store *store, int fd, const struct snapshot *snapshot,
                      struct snapshot_file *file, struct host_work work)
{
    bool is_written =
        (getentropy(&file->stamp, sizeof file->stamp) == 0 || fail_for_errno(work.err)) &&
        claim_space(fd, file->bytes, work.err) && snapshot_write(fd, snapshot, file->stamp, work);
    if (is_written)
        return directory_seal(&store->directory, fd) || fail_for_errno(work.err);
    close(fd);
    return false;
}

bool store_write(struct store *store, const struct snapshot *snapshot, struct snapshot_file *file,
                 struct host_work work)
{
    int fd;
    do {
        file->number = ++store->highest_number;
        fd = directory_open_file(&store->directory, file->number, FILE_SNAPSHOT,
                                 O_WRONLY | O_CREAT | O_EXCL);
    } while (fd < 0 && errno == EEXIST);
    if (fd < 0 ? fail_for_errno(work.err) : fill_file(store, fd, snapshot, file, work))
        return true;
    if (fd >= 0)
        store_remove(store, file->number);
    return blame_write(work.err, file_name(file->number, FILE_SNAPSHOT).text);
}

void store_remove(struct store *store, uint64_t snapshot)
{
    if (snapshot != store->doubted_snapshot)
        directory_remove(&store->directory, snapshot, FILE_SNAPSHOT);
}

static void settle_commit(struct store *store)
{
    uint64_t doubted = store->doubted_snapshot;
    store->doubted_snapshot = 0;
    if (doubted)
        store_remove(store, doubted);
    while (store->dropped_count)
        directory_remove(&store->directory, store->dropped[--store->dropped_count], FILE_DROPPED);
    store->reserved_version = store->highest_version;
}

/* The catalog may turn out to have the change, and would then remove the snapshot before it. */
static bool leave_in_doubt(struct store *store, const struct change *change, struct error *err)
{
    struct error cause = *err;
    if (change->put && change->has_new_snapshot)
        store->doubted_snapshot = change->put->is.snapshot.number;
    return error_set(err, cause.kind,
                     "cannot write " CATALOG_FILE " in the state directory: %s; nothing has "
                     "changed, but a restart may bring this change out, so mend the disk and retry",
                     cause.message);
}

bool store_commit(struct store *store, const struct change *change, struct error *err)
{
    const struct directory *directory = &store->directory;
    const struct entry *removed = change->removed;
    if (!make_room_for_drop(store, err))
        return false;
    if (change->keeps_file && !directory_mark(directory, removed->is.snapshot.number, FILE_KEPT)) {
        fail_for_errno(err);
        return blame_write(err, file_name(removed->is.snapshot.number, FILE_KEPT).text);
    }
    raise_highest_version(store, change->highest_version);
    if (removed) {
        raise_highest_version(store, removed->is.version);
        store->dropped[store->dropped_count] = removed->is.graph;
    }
    struct transaction transaction = {store->dropped,
                                      store->dropped_count + (removed != NULL),
                                      change->put,
                                      change->record,
                                      {store->highest_number, store->highest_version}};
    enum durability outcome = database_commit(store->database, &transaction, err);
    if (outcome == DURABLE) {
        settle_commit(store);
        return true;
    }
    if (change->put || !removed || !directory_mark(directory, removed->is.graph, FILE_DROPPED))
        return outcome == IN_DOUBT ? leave_in_doubt(store, change, err)
                                   : blame_write(err, CATALOG_FILE);
    store->dropped_count++;
    return true;
}

uint64_t store_reserved_version(const struct store *store)
{
    return store->reserved_version;
}

void store_sweep(struct store *store, struct record_key last, const struct control *control)
{
    database_sweep(store->database, last, control);
}

static bool blame_read(struct error *err, const struct entry *entry, const char *file)
{
    struct error cause = *err;
    if (cause.kind == ERR_STORAGE || cause.kind == ERR_BAD_INPUT)
        error_set(
            err, ERR_STORAGE,
            "the graph %s is unavailable: cannot read %s in the state directory: %s; the file "
            "is left as it is, and the graph can be dropped or replaced",
            quote_string(entry->name).text, file, cause.message);
    return false;
}

static int open_snapshot(struct store *store, const struct entry *entry, struct error *err)
{
    int fd =
        directory_open_file(&store->directory, entry->is.snapshot.number, FILE_SNAPSHOT, O_RDONLY);
    if (fd < 0)
        fail_for_errno(err);
    return fd;
}

static bool close_snapshot(int fd, bool is_sound, const struct entry *entry, struct error *err)
{
    if (fd >= 0)
        close(fd);
    return is_sound ||
           blame_read(err, entry, file_name(entry->is.snapshot.number, FILE_SNAPSHOT).text);
}

bool store_summary(struct store *store, const struct entry *entry, struct error *err)
{
    int fd = open_snapshot(store, entry, err);
    bool ok = fd >= 0 && snapshot_summary(fd, entry->is.snapshot.stamp, err) &&
              ((uint64_t)lseek(fd, 0, SEEK_END) == entry->is.snapshot.bytes ||
               error_set(err, ERR_STORAGE, "it is not of the size that was written"));
    return close_snapshot(fd, ok, entry, err);
}

static bool replay_record(struct store *store, const struct entry *entry, uint64_t version,
                          struct replay *replay, struct record *record)
{
    struct record_key key = {entry->is.graph, version};
    struct error *err = replay->work.err;
    if (database_read_record(store->database, key, record, replay->work) &&
        (record->length || error_set(err, ERR_STORAGE, "it is missing")) &&
        replay_add(replay, key, *record))
        return true;
    char place[80];
    snprintf(place, sizeof place, "the log's record of version %" PRIu64 " in " CATALOG_FILE,
             version);
    return blame_read(err, entry, place);
}

static bool replay_log(struct store *store, const struct entry *entry, struct replay *replay)
{
    struct record record = {0};
    bool ok = true;
    for (uint64_t done = 0; ok && done < entry_batches(entry); done++)
        ok = replay_record(store, entry, entry->is.snapshot_version + done + 1, replay, &record);
    counted_free(record.bytes);
    ok = ok && (replay_finish(replay) || blame_read(replay->work.err, entry, CATALOG_FILE));
    replay_free(replay);
    return ok;
}

static bool agrees_with(const struct snapshot *graph, const struct entry *entry, struct error *err)
{
    const struct graph_image *image = graph->image;
    const struct annotations *annotations = &graph->annotations;
    const struct entry_numbers *is = &entry->is;
    if (image->vertices == is->vertices && image->directed == is->directed &&
        image->arcs == entry_arcs(entry) &&
        (!annotations->ids ||
         ((annotations->weights != NULL) == is->weighted &&
          (annotations->labels ? annotations->labels->labels.count : 0) == is->labels)))
        return true;
    error_set(err, ERR_STORAGE, "its counts are not those of the stored graph");
    return blame_read(err, entry, CATALOG_FILE);
}

/* A window for all of a log that is not overdue for compaction, or 0 if memory may be short. */
static uint64_t rows_in_a_hurry(const struct entry *entry, const struct budget *budget)
{
    enum { SNAPSHOT_BYTES_PER_ROW = 16, LEAST_ROWS = 1 << 19 };
    uint64_t in_log = entry->is.log_bytes / sizeof(struct edge) * 2;
    uint64_t rows = LEAST_ROWS + entry->is.snapshot.bytes / SNAPSHOT_BYTES_PER_ROW;
    rows = smaller(in_log, rows);
    uint64_t bytes = 2 * entry_bytes(entry) + rows * WINDOW_ROW_BYTES;
    return bytes <= budget_left(budget) ? rows : 0;
}

bool store_read(struct store *store, const struct entry *entry, struct reading *reading,
                struct snapshot *graph, struct host_work work)
{
    struct snapshot_options options = {
        .stamp = entry->is.snapshot.stamp,
        .most_vertices = (uint32_t)entry->is.vertices,
        .spare_arcs = reading->may_hurry ? rows_in_a_hurry(entry, work.budget) : 0,
        .only_lists = reading->only_lists,
    };
    *graph = (struct snapshot){0};
    int fd = open_snapshot(store, entry, work.err);
    if (!close_snapshot(fd, fd >= 0 && snapshot_read(fd, &options, graph, work), entry, work.err))
        return false;
    struct replay replay = replay_begin(graph, &options, entry->is.weighted, work);
    bool ok = (!entry_batches(entry) || replay_log(store, entry, &replay)) &&
              agrees_with(graph, entry, work.err);
    reading->footprint = replay.footprint;
    if (!ok)
        snapshot_free(graph);
    return ok;
}
