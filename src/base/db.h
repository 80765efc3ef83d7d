#ifndef LAKEWALK_BASE_DB_H
#define LAKEWALK_BASE_DB_H

/* SQLite, durable (WAL, synchronous=FULL) and versioned. A handle serves one
 * thread at a time. Failures are ERR_FILE and name the file; a broken UNIQUE
 * constraint is ERR_EXISTS. */

#include <sqlite3.h>

#include "base/error.h"

/* Opens a private database, creating it and its folders if need be. The list
 * ends with NULL; migrations[n] takes user_version from n to n + 1. A damaged
 * or newer file is refused and left as it is. Close with sqlite3_close(). */
sqlite3 *db_open(const char *name, const char *const *migrations,
		 struct error *err);

/* Prepares sql and binds one argument for each letter of types: 's' a string
 * (copied; may be NULL), 'i' an int64_t. Free with sqlite3_finalize(). */
sqlite3_stmt *db_query(sqlite3 *db, struct error *err, const char *sql,
		       const char *types, ...);
/* Resets a statement and binds it anew. */
void db_rebind(sqlite3_stmt *statement, const char *types, ...);
/* 1 for a row, 0 at the end, -1 on failure or if statement is NULL. */
int db_step(sqlite3_stmt *statement, struct error *err);
/* Runs one statement to its end. */
int db_run(sqlite3 *db, struct error *err, const char *sql, const char *types,
	   ...);
/* Borrowed until the next step; NULL for NULL. */
const char *db_text(sqlite3_stmt *statement, int column);

/* Starts a write transaction, waiting for other processes. */
int db_begin(sqlite3 *db, struct error *err);
/* Commits unless rc is negative or the commit fails; then it rolls back and
 * returns -1. Otherwise returns rc. */
int db_end(sqlite3 *db, int rc, struct error *err);

#endif
