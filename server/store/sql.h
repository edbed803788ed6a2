/* The inside of `struct database`: one connection to SQLite, and its statements. */
#pragma once

#include "server/store/directory.h"
#include "server/store/entry.h"

#include <pthread.h>
#include <sqlite3.h>

enum statement {
    SQL_GET_STATE,
    SQL_SET_STATE,
    SQL_LIST_GRAPHS,
    SQL_ADD_GRAPH,
    SQL_REMOVE_GRAPH,
    SQL_ADD_PART,
    SQL_GET_PARTS,
    SQL_SWEEP,
    SQL_FIND_STALE,
    SQL_COUNT,
};

/* The one row of the table `state`, as `struct entry_numbers` is one of `graphs`. */
struct catalog_state {
    uint64_t commits, graphs;
    struct watermarks highest;
};

struct database {
    const struct directory *directory;
    sqlite3 *sqlite;
    sqlite3_stmt *statements[SQL_COUNT];
    struct catalog_state state;
    /* Whoever is next for `lock` holds `turnstile`, so a sweep cannot take it back first. */
    pthread_mutex_t turnstile, lock;
};

/* Opens the catalog and checks its format, but writes nothing until sql_accept(). Call
 * sql_close() even if it fails. */
bool sql_open(struct database *database, struct error *err);
bool sql_accept(struct database *database, struct error *err);
void sql_close(struct database *database);

bool sql_execute(struct database *database, const char *sql);
/* Binds the 64-bit numbers of a struct to the first parameters. */
sqlite3_stmt *sql_bind(struct database *database, enum statement which, const void *numbers,
                       size_t bytes);
/* For a statement without rows. */
bool sql_run(sqlite3_stmt *statement);
/* Fills a struct of 64-bit numbers from the first columns. */
void sql_numbers(sqlite3_stmt *statement, void *numbers, size_t bytes);

/* These return false. The first gives SQLite's reason for its last failure. */
bool sql_fail(const struct database *database, struct error *err);
bool sql_refuse(const struct database *database, const char *why, struct error *err);
