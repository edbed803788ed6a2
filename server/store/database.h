/* The catalog and the log, in SQLite. Any thread but the loop's; calls take turns. */
#pragma once

#include "server/store/directory.h"
#include "server/store/entry.h"
#include "server/store/format/record.h"

struct database;

struct inventory {
    struct entry *entries; /* For the caller to free. */
    size_t count;
    struct watermarks highest;
};

/* Makes the catalog if the directory is new. One that it refuses is left exactly as it was.
 * `directory` must outlive the database. */
struct database *database_open(const struct directory *directory, struct inventory *inventory,
                               struct error *err);
/* Accepts NULL. */
void database_close(struct database *database);

struct transaction {
    const uint64_t *removed; /* Graphs. Their records stay until they are swept. */
    size_t removed_count;
    const struct entry *put; /* May be NULL. */
    struct record record;    /* If it has bytes, the batch that made the version of `put`. */
    struct watermarks highest;
};

enum durability {
    DURABLE,
    ABSENT,   /* Even after a crash. */
    IN_DOUBT, /* Absent, but a crash may bring it out, until a later transaction is durable. */
};

enum durability database_commit(struct database *database, const struct transaction *transaction,
                                struct error *err);

/* Reuses record->bytes, which the caller frees. A missing record is an empty one. */
bool database_read_record(struct database *database, struct record_key key, struct record *record,
                          struct host_work work);

/* Deletes a graph's records up to a version, a few at a time so that commits can come between. What
 * a failure or a stop leaves is for database_sweep_all(). */
void database_sweep(struct database *database, struct record_key last,
                    const struct control *control);
/* Deletes every record that no entry needs. Nobody may be reading any. */
void database_sweep_all(struct database *database);
