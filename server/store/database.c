#include "server/store/database.h"

#include "runtime/arithmetic.h"
#include "runtime/counted.h"
#include "server/base/limits.h"
#include "server/store/sql.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <xxhash.h>

/* A record can be longer than a blob, and a sweep takes a fixed number of rows at a time. */
enum { PART_BYTES = 256 << 10 };
/* Even deleting records takes room at first, so the log must never take the last of the disk. */
enum { SWEEPING_BYTES = 256 << 10 };

enum {
    STATE_CHECKSUM_COLUMN = sizeof(struct catalog_state) / sizeof(uint64_t),
    NAME_COLUMN = sizeof(struct entry_numbers) / sizeof(uint64_t),
    ENTRY_CHECKSUM_COLUMN,
    BYTES_COLUMN = 3,
};

static void take_turn(struct database *database)
{
    pthread_mutex_lock(&database->turnstile);
    pthread_mutex_lock(&database->lock);
    pthread_mutex_unlock(&database->turnstile);
}

static void end_turn(struct database *database)
{
    pthread_mutex_unlock(&database->lock);
}

/* The row of a new catalog is all zeros, and so is its checksum. */
static int64_t state_checksum(const struct catalog_state *state)
{
    static const struct catalog_state fresh;
    return memcmp(state, &fresh, sizeof fresh) ? (int64_t)XXH3_64bits(state, sizeof *state) : 0;
}

static int64_t entry_checksum(const struct entry *entry)
{
    return (int64_t)XXH3_64bits_withSeed(&entry->is, sizeof entry->is,
                                         XXH3_64bits(entry->name, strlen(entry->name)));
}

static bool read_state(struct database *database)
{
    sqlite3_stmt *row = database->statements[SQL_GET_STATE];
    bool is_sound = sqlite3_step(row) == SQLITE_ROW;
    sql_numbers(row, &database->state, sizeof database->state);
    is_sound &=
        sqlite3_column_int64(row, STATE_CHECKSUM_COLUMN) == state_checksum(&database->state);
    sqlite3_reset(row);
    return is_sound && database->state.graphs <= MAX_GRAPHS;
}

static bool read_entry(sqlite3_stmt *row, struct entry *entry)
{
    const char *name = (const char *)sqlite3_column_text(row, NAME_COLUMN);
    if (!name || strlen(name) >= sizeof entry->name)
        return false;
    strcpy(entry->name, name);
    sql_numbers(row, &entry->is, sizeof entry->is);
    return sqlite3_column_int64(row, ENTRY_CHECKSUM_COLUMN) == entry_checksum(entry);
}

/* A row that went missing would make its snapshot look like an orphan, so they are counted. */
static bool read_entries(struct database *database, struct entry *entries)
{
    sqlite3_stmt *row = database->statements[SQL_LIST_GRAPHS];
    bool is_sound = true;
    for (uint64_t i = 0; is_sound && i < database->state.graphs; i++)
        is_sound = sqlite3_step(row) == SQLITE_ROW && read_entry(row, &entries[i]) &&
                   (i == 0 || entries[i - 1].is.graph < entries[i].is.graph);
    is_sound = is_sound && sqlite3_step(row) == SQLITE_DONE;
    sqlite3_reset(row);
    return is_sound;
}

static bool read_inventory(struct database *database, struct inventory *inventory,
                           struct error *err)
{
    const struct catalog_state *state = &database->state;
    if (!read_state(database))
        return sql_refuse(database, "it is damaged (the table 'state')", err);
    if (directory_noted_commits(database->directory) > state->commits)
        return sql_refuse(database,
                          "it is damaged or out of date, and lacks the latest changes (to "
                          "go on without them, remove the file 'commits')",
                          err);
    *inventory = (struct inventory){calloc(state->graphs + 1, sizeof(struct entry)), state->graphs,
                                    state->highest};
    if (!inventory->entries)
        return error_no_host_memory(err);
    return read_entries(database, inventory->entries) ||
           sql_refuse(database, "it is damaged (the table 'graphs')", err);
}

struct database *database_open(const struct directory *directory, struct inventory *inventory,
                               struct error *err)
{
    *inventory = (struct inventory){0};
    struct database *database = malloc(sizeof *database);
    if (!database) {
        error_no_host_memory(err);
        return NULL;
    }
    *database = (struct database){directory, .turnstile = PTHREAD_MUTEX_INITIALIZER,
                                  .lock = PTHREAD_MUTEX_INITIALIZER};
    if (sql_open(database, err) && read_inventory(database, inventory, err) &&
        sql_accept(database, err))
        return database;
    database_close(database);
    return NULL;
}

void database_close(struct database *database)
{
    if (database)
        sql_close(database);
    free(database);
}

static bool remove_graph(struct database *database, uint64_t graph, struct catalog_state *state)
{
    if (!sql_run(sql_bind(database, SQL_REMOVE_GRAPH, &graph, sizeof graph)))
        return false;
    state->graphs -= (uint64_t)sqlite3_changes(database->sqlite);
    return true;
}

static bool put_graph(struct database *database, const struct entry *entry,
                      struct catalog_state *state)
{
    sqlite3_stmt *row = sql_bind(database, SQL_ADD_GRAPH, &entry->is, sizeof entry->is);
    sqlite3_bind_text(row, NAME_COLUMN + 1, entry->name, -1, SQLITE_STATIC);
    sqlite3_bind_int64(row, ENTRY_CHECKSUM_COLUMN + 1, entry_checksum(entry));
    state->graphs++;
    return remove_graph(database, entry->is.graph, state) && sql_run(row);
}

static bool add_record(struct database *database, const struct entry *entry, struct record record)
{
    for (uint64_t at = 0; at < record.length; at += PART_BYTES) {
        const uint64_t key[] = {entry->is.graph, entry->is.version, at / PART_BYTES};
        uint64_t length = record.length - at < PART_BYTES ? record.length - at : PART_BYTES;
        sqlite3_stmt *row = sql_bind(database, SQL_ADD_PART, key, sizeof key);
        sqlite3_bind_blob(row, BYTES_COLUMN + 1, record.bytes + at, (int)length, SQLITE_STATIC);
        if (!sql_run(row))
            return false;
    }
    return true;
}

static bool write_rows(struct database *database, const struct transaction *transaction,
                       struct catalog_state *state)
{
    for (size_t i = 0; i < transaction->removed_count; i++)
        if (!remove_graph(database, transaction->removed[i], state))
            return false;
    if (transaction->put && !(put_graph(database, transaction->put, state) &&
                              add_record(database, transaction->put, transaction->record)))
        return false;
    state->commits++;
    state->highest.number = MAX(state->highest.number, transaction->highest.number);
    state->highest.version = MAX(state->highest.version, transaction->highest.version);
    sqlite3_stmt *row = sql_bind(database, SQL_SET_STATE, state, sizeof *state);
    sqlite3_bind_int64(row, STATE_CHECKSUM_COLUMN + 1, state_checksum(state));
    return sql_run(row);
}

/* Returns SQLite's extended code. */
static int attempt(struct database *database, const struct transaction *transaction,
                   struct error *err)
{
    struct catalog_state state = database->state;
    /* A record is written twice: to the write-ahead log, and from there to the database. */
    if (transaction->record.length && directory_spare_bytes(database->directory) <
                                          2 * transaction->record.length + SWEEPING_BYTES) {
        error_set(err, ERR_STORAGE, "the disk is full");
        return SQLITE_FULL;
    }
    if (sql_execute(database, "BEGIN IMMEDIATE") && write_rows(database, transaction, &state) &&
        sql_execute(database, "COMMIT")) {
        database->state = state;
        directory_note_commits(database->directory, state.commits);
        return SQLITE_OK;
    }
    int code = sqlite3_extended_errcode(database->sqlite);
    sql_fail(database, err);
    if (!sqlite3_get_autocommit(database->sqlite))
        sql_execute(database, "ROLLBACK");
    return code;
}

static bool is_unwritten(int code)
{
    return code == SQLITE_FULL || code == SQLITE_IOERR_WRITE;
}

static bool empty_write_ahead_log(struct database *database)
{
    return sqlite3_wal_checkpoint_v2(database->sqlite, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL,
                                     NULL) == SQLITE_OK;
}

enum durability database_commit(struct database *database, const struct transaction *transaction,
                                struct error *err)
{
    take_turn(database);
    int code = attempt(database, transaction, err);
    if (is_unwritten(code) && empty_write_ahead_log(database))
        code = attempt(database, transaction, err);
    enum durability outcome = DURABLE;
    if (code != SQLITE_OK) {
        /* If only the sync failed, the whole transaction lies in the write-ahead log, where
         * recovery would find it. The next one overwrites it, so that one comes at once. */
        empty_write_ahead_log(database);
        int overwriting = attempt(database, &(struct transaction){0}, &(struct error){0});
        outcome = overwriting == SQLITE_OK || is_unwritten(code) ? ABSENT : IN_DOUBT;
    }
    end_turn(database);
    return outcome;
}

static bool append_part(sqlite3_stmt *row, struct record *record, struct host_work work)
{
    const void *part = sqlite3_column_blob(row, 0);
    size_t length = (size_t)sqlite3_column_bytes(row, 0);
    unsigned char *bytes =
        counted_extend(work.budget, record->bytes, record->length + length, work.err);
    if (!bytes)
        return false;
    record->bytes = bytes;
    if (part) {
        memcpy(bytes + record->length, part, length);
        record->length += length;
    }
    return control_check(work.control, work.err);
}

bool database_read_record(struct database *database, struct record_key key, struct record *record,
                          struct host_work work)
{
    take_turn(database);
    sqlite3_stmt *row = sql_bind(database, SQL_GET_PARTS, &key, sizeof key);
    record->length = 0;
    int status = SQLITE_DONE;
    bool ok = true;
    while (ok && (status = sqlite3_step(row)) == SQLITE_ROW)
        ok = append_part(row, record, work);
    ok = ok && (status == SQLITE_DONE || sql_fail(database, work.err));
    sqlite3_reset(row);
    end_turn(database);
    return ok;
}

static bool sweep_some(struct database *database, struct record_key last)
{
    return sql_run(sql_bind(database, SQL_SWEEP, &last, sizeof last));
}

void database_sweep(struct database *database, struct record_key last,
                    const struct control *control)
{
    for (bool has_more = true; has_more && !control_stopped(control);) {
        take_turn(database);
        has_more = (sweep_some(database, last) ||
                    (empty_write_ahead_log(database) && sweep_some(database, last))) &&
                   sqlite3_changes(database->sqlite) > 0;
        if (!has_more)
            empty_write_ahead_log(database); /* Only now do the files shrink. */
        end_turn(database);
    }
}

void database_sweep_all(struct database *database)
{
    for (struct record_key last = {0};;) {
        take_turn(database);
        sqlite3_stmt *row = sql_bind(database, SQL_FIND_STALE, &last.graph, sizeof last.graph);
        uint64_t previous = last.graph;
        if (sqlite3_step(row) == SQLITE_ROW)
            sql_numbers(row, &last, sizeof last);
        sqlite3_reset(row);
        end_turn(database);
        if ((int64_t)last.graph <= (int64_t)previous)
            return;
        database_sweep(database, last, &(struct control){0});
    }
}
