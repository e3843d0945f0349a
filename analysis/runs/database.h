/* A database of runs: one SQLite file, whose tables docs/guide/runs.md describes.
 *
 * The first failure stays in the database's error, and what follows it does nothing. So a caller
 * can make many steps and check once. */
#ifndef TW_ANALYSIS_RUNS_DATABASE_H
#define TW_ANALYSIS_RUNS_DATABASE_H

#include "tdl/expression/value.h"

#include <sqlite3.h>

enum {
    TW_RUNS_VERSION = 1,
    TW_RUNS_APPLICATION = 0x54575244, /* "TWRD" */
};

enum tw_database_use {
    TW_DATABASE_READ, /* all that is read until it is closed is of one moment */
    TW_DATABASE_CHANGE,
    TW_DATABASE_CREATE, /* or change */
};

/* Zeroed, it can be closed. */
struct tw_database {
    sqlite3 *handle;
    const char *path;
    enum tw_database_use use;
    struct tw_error *error;
    bool has_failed;
};

extern const char *const tw_runs_schema[]; /* statements, up to a NULL */

/* Begins a transaction, and waits for another writer's. Without a path it is a new one in memory.
 * The caller keeps the path and the error, and closes it either way. */
bool tw_database_open(struct tw_database *database, const char *path, enum tw_database_use use,
                      struct tw_error *error);
bool tw_database_commit(struct tw_database *database);

/* Takes back what was not committed, and frees the statements. */
void tw_database_close(struct tw_database *database);

/* Whether the file begins as one of SQLite's. */
bool tw_is_database(const char *path);

/* Sets the error from SQLite's. Returns false. */
bool tw_database_fail(struct tw_database *database);

/* The database keeps it. NULL if it has failed. */
sqlite3_stmt *tw_sql_prepare(struct tw_database *database, const char *sql);

/* Starts it anew, with a value for each of its parameters. Texts must outlive its steps. */
void tw_sql_bind(struct tw_database *database, sqlite3_stmt *statement,
                 const struct tw_value *values);

/* True with a row; false at the end, or if it has failed. */
bool tw_sql_step(struct tw_database *database, sqlite3_stmt *statement);

static inline bool tw_sql_run(struct tw_database *database, sqlite3_stmt *statement,
                              const struct tw_value *values)
{
    tw_sql_bind(database, statement, values);
    return tw_sql_step(database, statement);
}

#define TW_SQL_BIND(database, statement, ...)                                                      \
    tw_sql_bind(database, statement, (const struct tw_value[]){__VA_ARGS__})
#define TW_SQL_RUN(database, statement, ...)                                                       \
    tw_sql_run(database, statement, (const struct tw_value[]){__VA_ARGS__})

/* NULL is none. */
static inline struct tw_value tw_sql_text(const char *text)
{
    return text ? tw_textual(tw_text_of(text)) : TW_NO_VALUE;
}

/* These give "" and NaN for none. */
const char *tw_sql_column_text(sqlite3_stmt *statement, int column);
double tw_sql_column_number(sqlite3_stmt *statement, int column);

#endif
