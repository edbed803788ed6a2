/* This program has its own fsync() and fdatasync(), which SQLite calls too. They record what they
 * were given, and fail when told to. */
#include "server/store/store.h"
#include "tests/unit/store/live.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static int syncs_left = INT_MAX;
static bool writes_fail_too; /* From the first failed sync on. */
static char synced[4096];    /* The last part of each path, and a space. */

static void limit_files(rlim_t bytes)
{
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, RLIM_INFINITY});
}

int fsync(int fd)
{
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    size_t used = strlen(synced);
    if (readlink(link, path, sizeof path - 1) > 0)
        snprintf(synced + used, sizeof synced - used, "%s ", strrchr(path, '/') + 1);
    if (syncs_left <= 0 && writes_fail_too)
        limit_files(0);
    errno = EIO;
    return syncs_left-- > 0 ? 0 : -1;
}

int fdatasync(int fildes)
{
    return fsync(fildes);
}

struct rig {
    struct live live;
    char path[32];
    struct store *store;
    struct entry entry; /* As it was last committed. */
};

static size_t open_store(struct rig *rig)
{
    struct inventory inventory;
    rig->store = store_open(rig->path, &inventory, &rig->live.err);
    ck_assert_msg(rig->store, "%s", rig->live.err.message);
    rig->entry = inventory.entries[0];
    free(inventory.entries);
    return inventory.count;
}

static bool load(struct rig *rig)
{
    struct live *live = &rig->live;
    struct snapshot snapshot = live_snapshot(live);
    uint64_t version = rig->entry.is.version + 1;
    struct entry entry = {{.version = version,
                           .snapshot_version = version,
                           .vertices = live->graph->vertices,
                           .edges = live->graph->edges,
                           .labels = live->annotations.labels->labels.count},
                          "g"};
    bool ok = snapshot_measure(&snapshot, &entry.is.snapshot.bytes, live->work) &&
              store_write(rig->store, &snapshot, &entry.is.snapshot, live->work);
    snapshot_free(&snapshot);
    entry.is.graph = entry.is.snapshot.number;
    struct change change = {rig->entry.is.graph ? &rig->entry : NULL, .put = &entry,
                            .has_new_snapshot = true};
    if (!ok)
        return false;
    if (!store_commit(rig->store, &change, &live->err)) {
        store_remove(rig->store, entry.is.snapshot.number);
        return false;
    }
    rig->entry = entry;
    return true;
}

static void rig_open(struct rig *rig)
{
    *rig = (struct rig){.path = "/tmp/gqd-store-XXXXXX"};
    ck_assert_ptr_nonnull(mkdtemp(rig->path));
    live_open(&rig->live, 0, 10, 30);
    ck_assert_uint_eq(open_store(rig), 0);
    ck_assert(load(rig));
}

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void rig_close(struct rig *rig)
{
    store_close(rig->store);
    live_close(&rig->live);
    ck_assert_int_eq(nftw(rig->path, remove_file, 4, FTW_DEPTH), 0);
}

START_TEST(a_snapshot_and_its_name_are_synced_before_the_catalog)
{
    struct rig rig;
    rig_open(&rig);
    synced[0] = '\0';
    ck_assert(load(&rig));
    ck_assert_str_eq(synced, "2.snapshot snapshots catalog.sqlite-wal ");
    rig_close(&rig);
}
END_TEST

enum { SYNCS_BEFORE_CATALOG = 2 };

/* The disk fails for good after so many syncs of the third version, and then the process dies. */
static void fail_and_crash(struct rig *rig, int syncs, bool fails_writes)
{
    rig_open(rig);
    store_close(rig->store);
    pid_t child = fork();
    if (child == 0) {
        open_store(rig);
        ck_assert(load(rig));
        syncs_left = syncs;
        writes_fail_too = fails_writes;
        _exit(load(rig) || rig->live.err.kind != ERR_STORAGE);
    }
    int status;
    ck_assert(waitpid(child, &status, 0) == child && status == 0);
}

static void expect_readable(struct rig *rig)
{
    struct snapshot found;
    ck_assert_uint_eq(open_store(rig), 1);
    ck_assert_msg(store_read(rig->store, &rig->entry, &(struct reading){0}, &found, rig->live.work),
                  "%s", rig->live.err.message);
    live_expect_same(&rig->live, &found);
}

START_TEST(after_a_failed_sync_and_a_crash_the_change_is_not_there)
{
    struct rig rig;
    fail_and_crash(&rig, _i, false);
    expect_readable(&rig);
    ck_assert_uint_eq(rig.entry.is.version, 2);
    rig_close(&rig);
}
END_TEST

START_TEST(a_commit_that_cannot_be_taken_back_keeps_its_snapshot)
{
    struct rig rig;
    fail_and_crash(&rig, SYNCS_BEFORE_CATALOG, true);
    expect_readable(&rig);
    rig_close(&rig);
}
END_TEST

static bool has_snapshot(const struct rig *rig, uint64_t number)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", rig->path, file_name(number, FILE_SNAPSHOT).text);
    return access(path, F_OK) == 0;
}

START_TEST(that_snapshot_goes_with_the_next_commit)
{
    struct rig rig;
    rig_open(&rig);
    syncs_left = SYNCS_BEFORE_CATALOG;
    ck_assert(!load(&rig) && has_snapshot(&rig, 2));
    syncs_left = INT_MAX;
    ck_assert(load(&rig) && !has_snapshot(&rig, 2) && has_snapshot(&rig, 3));
    rig_close(&rig);
}
END_TEST

/* A process can die between its write and its sync, and the next one acts on what it reads. */
START_TEST(what_a_crash_left_is_synced_at_the_start)
{
    struct rig rig;
    fail_and_crash(&rig, 0, false);
    synced[0] = '\0';
    open_store(&rig);
    ck_assert_msg(strstr(synced, "catalog.sqlite-wal ") && strstr(synced, "snapshots "), "%s",
                  synced);
    rig_close(&rig);
}
END_TEST

START_TEST(commits_work_again_once_syncs_do)
{
    struct rig rig;
    rig_open(&rig);
    syncs_left = 0;
    ck_assert(!store_commit(rig.store, &(struct change){.removed = &rig.entry}, &rig.live.err));
    ck_assert_int_eq(rig.live.err.kind, ERR_STORAGE);
    syncs_left = INT_MAX;
    ck_assert(load(&rig));
    store_close(rig.store);
    ck_assert_uint_eq(open_store(&rig), 1);
    ck_assert_uint_eq(rig.entry.is.version, 2);
    rig_close(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_snapshot_and_its_name_are_synced_before_the_catalog);
    tcase_add_loop_test(tests, after_a_failed_sync_and_a_crash_the_change_is_not_there, 0, 3);
    tcase_add_test(tests, a_commit_that_cannot_be_taken_back_keeps_its_snapshot);
    tcase_add_test(tests, that_snapshot_goes_with_the_next_commit);
    tcase_add_test(tests, what_a_crash_left_is_synced_at_the_start);
    tcase_add_test(tests, commits_work_again_once_syncs_do);
}
