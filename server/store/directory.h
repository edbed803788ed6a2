/* The files of a state directory, other than the catalog's. Any thread but the loop's. */
#pragma once

#include "runtime/error.h"

#define CATALOG_FILE "catalog.sqlite"

/* Files in snapshots/ are named by a number and one of these. */
enum file_kind {
    FILE_SNAPSHOT,
    FILE_KEPT,    /* Empty: the snapshot of this number is damaged, and is not to be removed. */
    FILE_DROPPED, /* Empty: the graph of this number was dropped while the catalog was full. */
};

struct directory {
    char *path; /* Absolute. */
    int root, snapshots, commits;
};

/* Makes the directory if need be, and locks it, but changes nothing in it. Call directory_close()
 * even if it fails. */
bool directory_open(struct directory *directory, const char *path, struct error *err);
/* Once the catalog has been accepted: makes what else belongs there, and all of it durable. */
bool directory_furnish(struct directory *directory, struct error *err);
void directory_close(struct directory *directory);

bool directory_has(const struct directory *directory, const char *name);
bool directory_has_empty(const struct directory *directory, const char *name);
/* What the disk has free, less what SQLite may need to empty its write-ahead log. */
uint64_t directory_spare_bytes(const struct directory *directory);
/* Whether a daemon has kept anything here. */
bool directory_was_used(const struct directory *directory);
/* Durable, and whole or absent. */
bool directory_put_catalog(const struct directory *directory, const void *bytes, size_t length,
                           struct error *err);

/* SQLite takes a damaged write-ahead log for one that ends early. So the number of commits is noted
 * outside it too, after each. The note may lag, and is 0 if unreadable, but is never ahead. */
uint64_t directory_noted_commits(const struct directory *directory);
void directory_note_commits(const struct directory *directory, uint64_t commits);

/* Relative to the state directory. */
struct file_name {
    char text[48];
};
struct file_name file_name(uint64_t number, enum file_kind kind);

/* As open(2). */
int directory_open_file(const struct directory *directory, uint64_t number, enum file_kind kind,
                        int flags);
/* Syncs a new file and its name, and closes it. Sets errno on failure. */
bool directory_seal(const struct directory *directory, int fd);
/* Makes an empty file durably. Sets errno on failure. */
bool directory_mark(const struct directory *directory, uint64_t number, enum file_kind kind);
bool directory_is_marked(const struct directory *directory, uint64_t number, enum file_kind kind);
void directory_remove(const struct directory *directory, uint64_t number, enum file_kind kind);

/* For each file with such a name; `visit` may remove it. */
void directory_visit(const struct directory *directory, enum file_kind kind,
                     void (*visit)(void *context, uint64_t number), void *context);
