#include "store/history/db.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os/clock.h"
#include "base/text.h"
#include "store/history/schema.h"
#include "store/history/state.h"

#define PATIENCE_S 5.0
#define HASTY_PATIENCE_S 0.2

/* A queue of writers that keeps moving is worth this many times the patience. */
enum { QUEUE_FACTOR = 12, SMALLEST_DATABASE = 512 };

static enum pc_status fault_status(const struct pc_history *history)
{
    return history->is_writing ? PC_EIO : PC_EINPUT;
}

static int fail_unusable(const struct pc_history *history, const char *why, struct pc_error *err)
{
    pc_error_set(err, fault_status(history), "the history '%s' %s", history->path, why);
    return pc_hint(err, "it was left as it is; move it away to start a new one");
}

static int fail_sqlite(const struct pc_history *history, int code, struct pc_error *err)
{
    enum pc_status status = fault_status(history);
    const char *path = history->path;

    switch (code & 0xff) {
    case SQLITE_NOMEM:
        return pc_fail_memory(err);
    case SQLITE_ERROR: /* a table or a column is gone */
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return fail_unusable(history, "is damaged", err);
    case SQLITE_BUSY:
        pc_error_set(err, status, "the history '%s' is locked by another program", path);
        return pc_hint(err, "close whatever has it open");
    case SQLITE_READONLY:
        pc_error_set(err, status, "the history '%s' is read-only", path);
        break;
    default:
        pc_error_set(err, status, "cannot use the history '%s': %s", path, sqlite3_errstr(code));
    }
    return pc_hint(err, "set XDG_STATE_HOME to keep it elsewhere");
}

static int execute(struct pc_history *history, const char *statements, struct pc_error *err)
{
    int code = sqlite3_exec(history->db, statements, NULL, NULL, NULL);

    return code == SQLITE_OK ? 0 : fail_sqlite(history, code, err);
}

static int bind(sqlite3_stmt *statement, int position, const struct pc_sql_value *value)
{
    if (value->type == SQLITE_INTEGER)
        return sqlite3_bind_int64(statement, position, value->integer);
    if (value->type == SQLITE_FLOAT && isfinite(value->real))
        return sqlite3_bind_double(statement, position, value->real);
    if (value->type == SQLITE_TEXT)
        return sqlite3_bind_text(statement, position, value->text, -1, SQLITE_STATIC);
    if (value->type == SQLITE_BLOB)
        return sqlite3_bind_blob64(statement, position, value->text, (sqlite3_uint64)value->integer,
                                   SQLITE_STATIC);
    return sqlite3_bind_null(statement, position);
}

/*
 * A list asks the same few questions of every run, and compiling one takes longer than answering
 * it. A statement is taken out while it is in use, since its reader may run others.
 */
static int take_statement(sqlite3_stmt **out, struct pc_history *history, const char *text)
{
    for (size_t i = 0; i < PC_SQL_MOST_KEPT; i++) {
        if (history->kept[i] && pc_equal(sqlite3_sql(history->kept[i]), text)) {
            *out = history->kept[i];
            history->kept[i] = NULL;
            return SQLITE_OK;
        }
    }
    return sqlite3_prepare_v2(history->db, text, -1, out, NULL);
}

/* It goes to the front. With no place free, the one that was used longest ago is dropped. */
static void keep_statement(struct pc_history *history, sqlite3_stmt *statement)
{
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    for (size_t i = 0; statement && i < PC_SQL_MOST_KEPT; i++) {
        sqlite3_stmt *older = history->kept[i];

        history->kept[i] = statement;
        statement = older;
    }
    sqlite3_finalize(statement);
}

static void disconnect(struct pc_history *history)
{
    for (size_t i = 0; i < PC_SQL_MOST_KEPT; i++) {
        sqlite3_finalize(history->kept[i]);
        history->kept[i] = NULL;
    }
    sqlite3_close(history->db);
}

static int run_statement(struct pc_history *history, const struct pc_sql *sql, pc_sql_reader *read,
                         void *out, struct pc_error *err)
{
    sqlite3_stmt *statement;
    int code = take_statement(&statement, history, sql->text), result = 0;

    for (int i = 0; code == SQLITE_OK && i < sqlite3_bind_parameter_count(statement); i++)
        code = bind(statement, i + 1, &sql->values[i]);
    while (result >= 0 && (code == SQLITE_OK || code == SQLITE_ROW))
        if ((code = sqlite3_step(statement)) == SQLITE_ROW)
            result = read && read(history, statement, out, err) < 0 ? -1 : 1;
    if (statement)
        keep_statement(history, statement);
    if (result >= 0 && code != SQLITE_DONE)
        return fail_sqlite(history, code, err);
    return result < 0 || pc_arena_check(&history->arena, err) < 0 ? -1 : result;
}

static int read_integer(struct pc_history *history, sqlite3_stmt *row, void *out,
                        struct pc_error *err)
{
    (void)history, (void)err;
    *(long long *)out = sqlite3_column_int64(row, 0);
    return 0;
}

/* Gives up on a lock when the file has not changed for a while: its holder is not one of us. */
static int wait_for_lock(void *context, int attempts)
{
    struct pc_history *history = context;
    bool is_hasty = history->patience == PC_HISTORY_HASTY && !history->is_writing;
    double now = pc_now(), patience_s = is_hasty ? HASTY_PATIENCE_S : PATIENCE_S;
    struct stat status;
    unsigned long long stamp = stat(history->path, &status) == 0 ? status.st_mtime : 0;

    if (attempts == 0)
        history->waiting_since = now;
    if (attempts == 0 || stamp != history->last_stamp)
        history->last_change = now;
    history->last_stamp = stamp;
    if (now - history->last_change > patience_s ||
        now - history->waiting_since > QUEUE_FACTOR * patience_s)
        return 0;
    sqlite3_sleep(attempts < 10 ? attempts + 1 : 10);
    return 1;
}

/* *version is 0 for an empty file. Needs an open transaction. */
static int read_version(long long *version, struct pc_history *history, struct pc_error *err)
{
    static const char *const questions[] = {"PRAGMA application_id", "PRAGMA user_version",
                                            "SELECT count(*) FROM sqlite_master"};
    long long application = 0, tables = 0, *answers[] = {&application, version, &tables};

    *version = 0;
    for (size_t i = 0; i < PC_COUNT(questions); i++)
        if (run_statement(history, &(struct pc_sql){.text = questions[i]}, read_integer, answers[i],
                          err) < 0)
            return -1;
    if (application == PC_HISTORY_APPLICATION_ID && *version > PC_HISTORY_VERSION) {
        pc_error_set(err, fault_status(history),
                     "the history '%s' is from a newer popcorn: its schema has version %lld, and "
                     "this one knows version %d",
                     history->path, *version, PC_HISTORY_VERSION);
        return pc_hint(err, "upgrade popcorn, or set XDG_STATE_HOME to keep a separate history");
    }
    if (application == PC_HISTORY_APPLICATION_ID && *version > 0)
        return 0;
    if (application != 0 || *version != 0 || tables != 0)
        return fail_unusable(history, "is some other database", err);
    return 0;
}

int pc_history_end(struct pc_history *history, int result, struct pc_error *err)
{
    if (result >= 0 && execute(history, "COMMIT", err) < 0)
        result = -1;
    if (result < 0)
        sqlite3_exec(history->db, "ROLLBACK", NULL, NULL, NULL);
    history->is_writing = false;
    return result;
}

/* A migration is part of the transaction, so a process that is killed leaves the old version. */
static int begin_up_to_date(struct pc_history *history, struct pc_error *err)
{
    long long version;

    /* The default rollback journal, since WAL is unsafe on a cluster's network home folder. */
    if (execute(history, "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE", err) < 0 ||
        read_version(&version, history, err) < 0)
        return pc_history_end(history, -1, err);
    for (; version < PC_HISTORY_VERSION; version++)
        if (execute(history, pc_history_steps[version], err) < 0)
            return pc_history_end(history, -1, err);
    return 0;
}

static int bring_up_to_date(struct pc_history *history, struct pc_error *err)
{
    return begin_up_to_date(history, err) < 0 ? -1 : pc_history_end(history, 0, err);
}

static int connect_to_file(struct pc_history *history, struct pc_error *err)
{
    disconnect(history);

    /* A reader asks to write too, so that it can undo what a killed writer left half done. */
    int code = sqlite3_open_v2(history->path, &history->db, SQLITE_OPEN_READWRITE, NULL);
    history->is_file = code == SQLITE_OK;
    if (code != SQLITE_OK)
        return fail_sqlite(history, code, err);
    sqlite3_busy_handler(history->db, wait_for_lock, history);
    return 0;
}

/* `version` is the file's: 0 if there is nothing to copy. */
static int connect_to_copy(struct pc_history *history, long long version, struct pc_error *err)
{
    const struct pc_sql attach = {"ATTACH ? AS old", {PC_SQL_TEXT(history->path)}};

    disconnect(history);
    history->is_file = false;

    int code = sqlite3_open(":memory:", &history->db);
    if (code != SQLITE_OK)
        return fail_sqlite(history, code, err);
    if (version == 1 && (execute(history, pc_history_steps[0], err) < 0 ||
                         run_statement(history, &attach, NULL, NULL, err) < 0 ||
                         execute(history, pc_history_copy_of_version_1, err) < 0))
        return -1;
    return bring_up_to_date(history, err);
}

static int locate(struct pc_history *history, struct pc_error *err)
{
    struct stat status;

    if (pc_state_path(history->path, "history.db", err) < 0) {
        err->status = fault_status(history);
        return -1;
    }
    if (stat(history->path, &status) < 0)
        return 0;
    if (!S_ISREG(status.st_mode))
        return fail_unusable(history, "is not a file", err);
    /* SQLite would take a very short file for an empty one, and write over it. */
    if (status.st_size > 0 && status.st_size < SMALLEST_DATABASE)
        return fail_unusable(history, "is damaged", err);
    return 0;
}

static int connect_for_reading(struct pc_history *history, struct pc_error *err)
{
    long long version = 0;

    if (locate(history, err) < 0)
        return -1;
    if (access(history->path, F_OK) < 0 && (errno == ENOENT || errno == ENOTDIR))
        return connect_to_copy(history, version, err);
    if (connect_to_file(history, err) < 0 || execute(history, "BEGIN", err) < 0 ||
        pc_history_end(history, read_version(&version, history, err), err) < 0)
        return -1;
    if (version == PC_HISTORY_VERSION || (version > 0 && bring_up_to_date(history, err) == 0))
        return 0;
    /* An older file that cannot be written can still be read. */
    return connect_to_copy(history, version, err);
}

static int connect_for_writing(struct pc_history *history, struct pc_error *err)
{
    char folder[PC_PATH_MAX];

    if (locate(history, err) < 0)
        return -1;
    pc_path_parent(folder, history->path);
    if (pc_make_directories(folder, err) < 0)
        return -1;

    /* It holds the user's source, which is not for rivals on the same machine. */
    int fd = open(history->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0 && errno != EEXIST)
        return pc_fail_errno(err, PC_EIO, "cannot create the history '%s'", history->path);
    if (fd >= 0)
        close(fd);
    return connect_to_file(history, err);
}

int pc_history_begin(struct pc_history *history, struct pc_error *err)
{
    history->is_writing = true;
    if (!history->is_file && connect_for_writing(history, err) < 0) {
        history->is_writing = false;
        return -1;
    }
    if (begin_up_to_date(history, err) < 0)
        return -1;
    history->unreadable.status = PC_OK;
    return 0;
}

int pc_sql_run(struct pc_history *history, const struct pc_sql *sql, pc_sql_reader *read, void *out,
               struct pc_error *err)
{
    int result = -1;

    if (history->unreadable.status != PC_OK) {
        *err = history->unreadable;
        return -1;
    }
    if (pc_arena_check(&history->arena, err) == 0 &&
        (history->db || connect_for_reading(history, err) == 0))
        result = run_statement(history, sql, read, out, err);
    if (result < 0 && !history->is_writing)
        history->unreadable = *err;
    return result;
}

int pc_sql_integer(long long *out, struct pc_history *history, const struct pc_sql *sql,
                   struct pc_error *err)
{
    *out = 0;
    return pc_sql_run(history, sql, read_integer, out, err);
}

int pc_history_open(struct pc_history **out, enum pc_history_patience patience,
                    struct pc_error *err)
{
    if (!(*out = calloc(1, sizeof **out)))
        return pc_fail_memory(err);
    (*out)->patience = patience;
    return 0;
}

void pc_history_close(struct pc_history *history)
{
    if (!history)
        return;
    disconnect(history);
    pc_arena_release(&history->arena);
    free(history);
}

bool pc_history_is_off(void)
{
    return pc_env_flag("POPCORN_NO_HISTORY");
}
