#include "server/store/directory.h"

#include "runtime/arithmetic.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <xxhash.h>

#define SNAPSHOTS "snapshots"
#define COMMITS_FILE "commits"
#define NEW_CATALOG_FILE CATALOG_FILE ".new"

enum { PRIVATE_FILE = 0600, PRIVATE_DIRECTORY = 0700 };

static int open_directory(int parent, const char *path)
{
    return openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* A pipe in a file's place must not stall the daemon. */
static int open_file(const struct directory *directory, const char *name, int flags)
{
    return openat(directory->root, name, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, PRIVATE_FILE);
}

static bool sync_and_close(int fd)
{
    bool is_synced = fd >= 0 && fsync(fd) == 0;
    int reason = errno;
    if (fd >= 0)
        close(fd);
    errno = reason;
    return is_synced;
}

static bool refuse(struct error *err, const char *path)
{
    return error_set(err, ERR_STORAGE, "cannot use the state directory %s: %s",
                     quote_string(path).text, strerror(errno));
}

bool directory_open(struct directory *directory, const char *path, struct error *err)
{
    *directory = (struct directory){.root = -1, .snapshots = -1, .commits = -1};
    bool is_new = mkdir(path, PRIVATE_DIRECTORY) == 0;
    if ((!is_new && errno != EEXIST) || !(directory->path = realpath(path, NULL)) ||
        (directory->root = open_directory(AT_FDCWD, directory->path)) < 0 ||
        (is_new && !sync_and_close(open_directory(directory->root, ".."))))
        return refuse(err, path);
    if (flock(directory->root, LOCK_EX | LOCK_NB) == 0)
        return true;
    return errno != EWOULDBLOCK
               ? refuse(err, path)
               : error_set(err, ERR_BUSY,
                           "another gqd is using the state directory %s; stop it, or choose "
                           "another directory",
                           quote_string(path).text);
}

/* The last daemon may have died between a write and its sync. */
static bool sync_all(const struct directory *directory)
{
    return (sync_and_close(open_file(directory, CATALOG_FILE "-wal", O_RDONLY)) ||
            errno == ENOENT) &&
           fsync(directory->snapshots) == 0 && fsync(directory->root) == 0;
}

bool directory_furnish(struct directory *directory, struct error *err)
{
    return ((mkdirat(directory->root, SNAPSHOTS, PRIVATE_DIRECTORY) == 0 || errno == EEXIST) &&
            (directory->snapshots = open_directory(directory->root, SNAPSHOTS)) >= 0 &&
            (directory->commits = open_file(directory, COMMITS_FILE, O_WRONLY | O_CREAT)) >= 0 &&
            sync_all(directory)) ||
           refuse(err, directory->path);
}

void directory_close(struct directory *directory)
{
    const int fds[] = {directory->commits, directory->snapshots, directory->root};
    for (size_t i = 0; i < sizeof fds / sizeof *fds; i++)
        if (fds[i] >= 0)
            close(fds[i]);
    free(directory->path);
}

bool directory_has(const struct directory *directory, const char *name)
{
    return fstatat(directory->root, name, &(struct stat){0}, AT_SYMLINK_NOFOLLOW) == 0 ||
           errno != ENOENT;
}

bool directory_has_empty(const struct directory *directory, const char *name)
{
    struct stat status;
    return fstatat(directory->root, name, &status, 0) == 0 && status.st_size == 0;
}

uint64_t directory_spare_bytes(const struct directory *directory)
{
    struct statvfs disk;
    struct stat log;
    if (fstatvfs(directory->root, &disk) != 0 || disk.f_blocks == 0 ||
        fstatat(directory->root, CATALOG_FILE "-wal", &log, 0) != 0)
        return UINT64_MAX;
    uint64_t free_bytes = disk.f_bavail * disk.f_frsize, owed = (uint64_t)log.st_size;
    return minus(free_bytes, owed);
}

bool directory_was_used(const struct directory *directory)
{
    return directory_has(directory, SNAPSHOTS) || directory_has(directory, CATALOG_FILE "-wal");
}

bool directory_put_catalog(const struct directory *directory, const void *bytes, size_t length,
                           struct error *err)
{
    int root = directory->root, fd = open_file(directory, NEW_CATALOG_FILE, O_WRONLY | O_CREAT);
    errno = fd < 0 ? errno : ENOSPC; /* A short write gives no reason. */
    bool is_written =
        fd >= 0 && write(fd, bytes, length) == (ssize_t)length && ftruncate(fd, (off_t)length) == 0;
    return (sync_and_close(fd) && is_written &&
            renameat(root, NEW_CATALOG_FILE, root, CATALOG_FILE) == 0 && fsync(root) == 0) ||
           refuse(err, directory->path);
}

struct note {
    uint64_t commits, checksum;
};

static struct note note_of(uint64_t commits)
{
    return (struct note){commits, XXH3_64bits(&commits, sizeof commits)};
}

uint64_t directory_noted_commits(const struct directory *directory)
{
    int fd = open_file(directory, COMMITS_FILE, O_RDONLY);
    if (fd < 0)
        return 0;
    struct note note;
    bool is_sound = read(fd, &note, sizeof note) == sizeof note &&
                    note.checksum == note_of(note.commits).checksum;
    close(fd);
    return is_sound ? note.commits : 0;
}

void directory_note_commits(const struct directory *directory, uint64_t commits)
{
    struct note note = note_of(commits);
    (void)!pwrite(directory->commits, &note, sizeof note, 0);
}

struct file_name file_name(uint64_t number, enum file_kind kind)
{
    static const char *const endings[] = {
        [FILE_SNAPSHOT] = "snapshot", [FILE_KEPT] = "kept", [FILE_DROPPED] = "dropped"};
    struct file_name name;
    snprintf(name.text, sizeof name.text, SNAPSHOTS "/%" PRIu64 ".%s", number, endings[kind]);
    return name;
}

int directory_open_file(const struct directory *directory, uint64_t number, enum file_kind kind,
                        int flags)
{
    return open_file(directory, file_name(number, kind).text, flags);
}

bool directory_seal(const struct directory *directory, int fd)
{
    return sync_and_close(fd) && fsync(directory->snapshots) == 0;
}

bool directory_mark(const struct directory *directory, uint64_t number, enum file_kind kind)
{
    if (directory_seal(directory, directory_open_file(directory, number, kind, O_WRONLY | O_CREAT)))
        return true;
    int reason = errno;
    directory_remove(directory, number, kind);
    errno = reason;
    return false;
}

bool directory_is_marked(const struct directory *directory, uint64_t number, enum file_kind kind)
{
    return directory_has_empty(directory, file_name(number, kind).text);
}

void directory_remove(const struct directory *directory, uint64_t number, enum file_kind kind)
{
    unlinkat(directory->root, file_name(number, kind).text, 0);
}

void directory_visit(const struct directory *directory, enum file_kind kind,
                     void (*visit)(void *context, uint64_t number), void *context)
{
    struct dirent **files;
    int count = scandirat(directory->root, SNAPSHOTS, &files, NULL, NULL);
    for (int i = 0; i < count; i++) {
        uint64_t number = strtoull(files[i]->d_name, NULL, 10);
        if (strcmp(files[i]->d_name, file_name(number, kind).text + sizeof SNAPSHOTS) == 0)
            visit(context, number);
        free(files[i]);
    }
    if (count >= 0)
        free(files);
}
