/* The connection and its statements, for the files that implement history.h. */
#ifndef PC_STORE_HISTORY_DB_H
#define PC_STORE_HISTORY_DB_H

#include <sqlite3.h>

#include "base/os/file.h"
#include "store/history/history.h"

enum { PC_SQL_MOST_KEPT = 16 };

struct pc_history {
    sqlite3 *db;  /* NULL until it is needed */
    bool is_file; /* else it is in memory: empty, or a copy of a file that could not be migrated */
    bool is_writing;
    struct pc_error unreadable; /* so that a locked or damaged file costs only one wait */
    enum pc_history_patience patience;
    double waiting_since, last_change; /* see wait_for_lock */
    unsigned long long last_stamp;
    sqlite3_stmt *kept[PC_SQL_MOST_KEPT]; /* compiled and not in use, or NULL */
    struct pc_arena arena;
    char path[PC_PATH_MAX];
};

struct pc_sql_value {
    int type;
    long long integer; /* for a blob, its size */
    double real;
    const char *text;
};

/* NULL and NAN are bound as NULL; so is an id of 0. */
#define PC_SQL_TEXT(value)                                                                         \
    {                                                                                              \
        .type = SQLITE_TEXT, .text = (value)                                                       \
    }
#define PC_SQL_REAL(value)                                                                         \
    {                                                                                              \
        .type = SQLITE_FLOAT, .real = (value)                                                      \
    }
#define PC_SQL_INTEGER(value)                                                                      \
    {                                                                                              \
        .type = SQLITE_INTEGER, .integer = (long long)(value)                                      \
    }
#define PC_SQL_ID(value)                                                                           \
    {                                                                                              \
        .type = (value) ? SQLITE_INTEGER : SQLITE_NULL, .integer = (value)                         \
    }
#define PC_SQL_BLOB(data, size)                                                                    \
    {                                                                                              \
        .type = SQLITE_BLOB, .integer = (long long)(size), .text = (data)                          \
    }

enum { PC_SQL_MOST_VALUES = 26 };

struct pc_sql {
    const char *text;
    struct pc_sql_value values[PC_SQL_MOST_VALUES]; /* for ?1, ?2, ... */
};

typedef int pc_sql_reader(struct pc_history *history, sqlite3_stmt *row, void *out,
                          struct pc_error *err);

/* Runs one statement, gives each row to `read` unless it is NULL, and returns 1 if it had any. */
int pc_sql_run(struct pc_history *history, const struct pc_sql *sql, pc_sql_reader *read, void *out,
               struct pc_error *err);
/* The first column as a whole number. *out is 0 when there is no row. */
int pc_sql_integer(long long *out, struct pc_history *history, const struct pc_sql *sql,
                   struct pc_error *err);
/* Takes the write lock, and brings the tables up to date. */
int pc_history_begin(struct pc_history *history, struct pc_error *err);
/* Commits if `result` is not negative, and otherwise rolls back. */
int pc_history_end(struct pc_history *history, int result, struct pc_error *err);

/* What shapes are compared by: the spec in one spelling, and the limits. */
const char *pc_history_shape_key(struct pc_history *history, const struct pc_past_shape *shape);
/* Adds the series if it is new. */
int pc_history_series_id(long long *out, struct pc_history *history,
                         const struct pc_conditions *conditions, struct pc_error *err);

#endif
