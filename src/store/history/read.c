#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/sha256.h"
#include "base/text.h"
#include "job/origin.h"
#include "store/history/db.h"

#define SELECT_SHAPE                                                                               \
    "SELECT run, benchmark, spec, status, limits, time_ns, err_ns, best_ns, worst_ns, runs "       \
    "FROM shapes "

/* The series in a view: ?1 is `all`, ?2 the worktree, ?3 the service and ?4 the leaderboard. */
#define IN_VIEW                                                                                    \
    "(?1 OR worktree = ?2 AND (backend <> 'hosted' OR service = ?3)) "                             \
    "AND (?4 IS NULL OR leaderboard = ?4 COLLATE NOCASE) "

/* The series of run ?1, and if ?2 is true, its counterparts in other worktrees. */
#define PEERS                                                                                      \
    "(SELECT b.id FROM series a JOIN series b USING (backend, service, leaderboard, gpu, kind) "   \
    "WHERE a.id = (SELECT series FROM runs WHERE id = ?1) AND (?2 OR b.id = a.id)) "

/* A run that passed, and whose time is that of all its work: see limits.h. */
#define IS_WHOLE                                                                                   \
    "outcome = 'passed' AND time_ns > 0 AND NOT EXISTS (SELECT 1 FROM shapes WHERE run = runs.id " \
    "AND (limits LIKE 'capped at %' OR limits LIKE 'truncated%' OR limits LIKE 'traced, "          \
    "truncated%')) "

/* Reads a row from left to right. */
struct cursor {
    sqlite3_stmt *row;
    struct pc_arena *arena;
    int column;
};

static const char *next_text(struct cursor *cursor)
{
    const char *text = (const char *)sqlite3_column_text(cursor->row, cursor->column++);

    return text && *text ? pc_arena_copy(cursor->arena, text) : NULL;
}

/* For a column that is never empty, unless the file was edited. */
static const char *next_word(struct cursor *cursor)
{
    const char *text = next_text(cursor);

    return text ? text : "unknown";
}

static long long next_integer(struct cursor *cursor)
{
    return sqlite3_column_int64(cursor->row, cursor->column++);
}

static double next_real(struct cursor *cursor)
{
    int column = cursor->column++;

    return sqlite3_column_type(cursor->row, column) == SQLITE_FLOAT
               ? sqlite3_column_double(cursor->row, column)
               : NAN;
}

static int read_shape(struct pc_history *history, sqlite3_stmt *row, void *out,
                      struct pc_error *err)
{
    struct cursor cursor = {.row = row, .arena = &history->arena};
    struct pc_past_shape *shape = out;

    shape->run = next_integer(&cursor);
    shape->benchmark.index = (int)next_integer(&cursor);
    shape->benchmark.spec = next_text(&cursor);
    shape->benchmark.status = pc_shape_status_named(next_text(&cursor));
    shape->limits = next_text(&cursor);
    shape->time_ns = next_real(&cursor);
    shape->err_ns = next_real(&cursor);
    shape->best_ns = next_real(&cursor);
    shape->worst_ns = next_real(&cursor);
    shape->runs = next_real(&cursor);
    return pc_arena_check(&history->arena, err);
}

static int add_shape(struct pc_history *history, sqlite3_stmt *row, void *out, struct pc_error *err)
{
    struct pc_past_run *run = out;

    return read_shape(history, row, &run->shapes[run->shape_count++], err);
}

static void read_series(struct cursor *cursor, struct pc_series *series)
{
    series->worktree = next_text(cursor);
    series->backend = pc_backend_named(next_text(cursor));
    series->service = next_word(cursor);
    series->leaderboard = next_text(cursor);
    series->gpu = next_text(cursor);
    series->kind = next_word(cursor);
}

static int read_run(struct pc_history *history, sqlite3_stmt *row, void *out, struct pc_error *err)
{
    struct cursor cursor = {.row = row, .arena = &history->arena};
    struct pc_past_run *run = out;

    run->id = next_integer(&cursor);
    run->series_id = next_integer(&cursor);
    read_series(&cursor, &run->series);
    run->created = next_word(&cursor);
    run->mode = next_word(&cursor);
    run->outcome = next_word(&cursor);
    run->error = next_text(&cursor);
    run->file_name = next_text(&cursor);
    run->sha256 = next_text(&cursor);
    run->commit = next_text(&cursor);
    run->note = next_text(&cursor);
    run->run_dir = next_text(&cursor);
    run->submission_id = next_integer(&cursor);
    run->started = next_text(&cursor);
    run->ranked = next_integer(&cursor);
    run->public_s = next_real(&cursor);
    run->secret_s = next_real(&cursor);
    run->time_ns = next_real(&cursor);
    run->previous = next_integer(&cursor);
    run->ratio = next_real(&cursor);

    long long count = next_integer(&cursor);
    const struct pc_sql shapes = {SELECT_SHAPE "WHERE run = ? ORDER BY position LIMIT ?",
                                  {PC_SQL_ID(run->id), PC_SQL_INTEGER(count)}};
    run->shape_count = 0;
    run->shapes = pc_arena_array(&history->arena, (size_t)count + 1, sizeof *run->shapes);
    return run->shapes ? pc_sql_run(history, &shapes, add_shape, run, err) : pc_fail_memory(err);
}

int pc_history_get(struct pc_past_run *out, struct pc_history *history, long long id,
                   struct pc_error *err)
{
    const struct pc_sql sql = {
        "SELECT runs.id, series.id, worktree, backend, service, leaderboard, gpu, kind, created, "
        "mode, outcome, error, file_name, sha256, git_commit, note, run_dir, submission_id, "
        "started, ranked, public_s, secret_s, time_ns, previous, ratio, "
        "(SELECT count(*) FROM shapes WHERE run = ?1) "
        "FROM runs JOIN series ON series.id = runs.series WHERE runs.id = ?1",
        {PC_SQL_ID(id)}};

    return pc_sql_run(history, &sql, read_run, out, err);
}

/* `sql` gives the id. */
static int get_found(struct pc_past_run *out, struct pc_history *history, const struct pc_sql *sql,
                     struct pc_error *err)
{
    long long id;
    int found = pc_sql_integer(&id, history, sql, err);

    return found <= 0 ? found : pc_history_get(out, history, id, err);
}

struct ids {
    long long *items;
    size_t count, capacity;
};

static int add_id(struct pc_history *history, sqlite3_stmt *row, void *out, struct pc_error *err)
{
    struct ids *ids = out;

    (void)history;
    if (pc_array_reserve(&ids->items, &ids->capacity, ids->count + 1, sizeof *ids->items, err) < 0)
        return -1;
    ids->items[ids->count++] = sqlite3_column_int64(row, 0);
    return 0;
}

/* `text` selects ids with IN_VIEW. They are all read first, so that writers get their turns. */
static int list_runs(struct pc_past_runs *out, struct pc_history *history, const char *text,
                     const struct pc_history_view *view, size_t limit, struct pc_error *err)
{
    struct pc_arena *arena = &history->arena;
    struct ids ids = {0};
    bool is_git;
    const struct pc_sql sql = {text,
                               {PC_SQL_INTEGER(view->all), PC_SQL_TEXT(pc_worktree(arena, &is_git)),
                                PC_SQL_TEXT(pc_hosted_address(arena)),
                                PC_SQL_TEXT(view->leaderboard), PC_SQL_INTEGER(limit + 1)}};
    int result = pc_sql_run(history, &sql, add_id, &ids, err);

    *out = (struct pc_past_runs){.items = pc_arena_array(arena, ids.count + 1, sizeof *out->items),
                                 .has_more = ids.count > limit};
    if (result >= 0 && !out->items)
        result = pc_fail_memory(err);
    for (size_t i = 0; result >= 0 && i < ids.count && i < limit; i++) {
        result = pc_history_get(&out->items[out->count], history, ids.items[i], err);
        out->count += result > 0;
    }
    free(ids.items);
    return result < 0 ? -1 : 0;
}

int pc_history_list(struct pc_past_runs *out, struct pc_history *history,
                    const struct pc_history_view *view, size_t limit, struct pc_error *err)
{
    return list_runs(out, history,
                     "SELECT id FROM runs INDEXED BY runs_by_age WHERE series IN "
                     "(SELECT id FROM series WHERE " IN_VIEW ") ORDER BY id DESC LIMIT ?5",
                     view, limit, err);
}

int pc_history_list_best(struct pc_past_runs *out, struct pc_history *history,
                         const struct pc_history_view *view, struct pc_error *err)
{
    size_t kept = 0;

    if (list_runs(out, history,
                  "SELECT max((SELECT max(id) FROM runs WHERE runs.series = series.id)) "
                  "FROM series WHERE kind <> 'test' AND " IN_VIEW
                  "GROUP BY backend, service, leaderboard, gpu, kind ORDER BY 1 DESC",
                  view, INT32_MAX, err) < 0)
        return -1;
    for (size_t i = 0; i < out->count; i++) {
        const struct pc_past_run latest = out->items[i];
        int found = pc_history_best(&out->items[kept], history, &latest, view->all, err);

        if (found < 0)
            return -1;
        kept += (size_t)found;
    }
    out->count = kept;
    return 0;
}

int pc_history_before(struct pc_past_run *out, struct pc_history *history,
                      const struct pc_past_run *run, struct pc_error *err)
{
    const struct pc_sql sql = {
        "SELECT id FROM runs WHERE series = ? AND id < ? AND (timed_shapes > 0 OR mode = 'test') "
        "ORDER BY id DESC LIMIT 1",
        {PC_SQL_ID(run->series_id), PC_SQL_ID(run->id)}};

    return get_found(out, history, &sql, err);
}

int pc_history_best(struct pc_past_run *out, struct pc_history *history,
                    const struct pc_past_run *run, bool across_worktrees, struct pc_error *err)
{
    /* Counted, because newer SQLite makes EXISTS a join, and then reads every run to sort them. */
    const struct pc_sql sql = {
        "WITH peers AS " PEERS ", "
        "latest AS (SELECT id FROM runs INDEXED BY runs_by_age WHERE series IN peers "
        "  AND " IS_WHOLE "ORDER BY id DESC LIMIT 1), "
        "widest AS (SELECT shape_set FROM runs INDEXED BY runs_by_size WHERE series IN peers "
        "  AND " IS_WHOLE "AND 0 < (SELECT count(*) FROM shapes "
        "    WHERE run = runs.id AND key IN (SELECT key FROM shapes WHERE run IN latest)) "
        "  ORDER BY timed_shapes DESC, id DESC LIMIT 1) "
        "SELECT id FROM runs INDEXED BY runs_by_time WHERE series IN peers "
        "AND shape_set = (SELECT shape_set FROM widest) AND " IS_WHOLE
        "ORDER BY time_ns, id LIMIT 1",
        {PC_SQL_ID(run->id), PC_SQL_INTEGER(across_worktrees)}};

    return get_found(out, history, &sql, err);
}

int pc_history_baseline(struct pc_past_run *out, struct pc_history *history,
                        const struct pc_past_run *run, struct pc_error *err)
{
    const struct pc_sql sql = {
        "SELECT b.id FROM runs a JOIN runs b USING (series, shape_set) "
        "WHERE a.id = ? AND b.id != a.id AND b.outcome = 'passed' AND b.time_ns > 0 "
        "ORDER BY b.sha256 IS a.sha256, b.time_ns, b.id LIMIT 1",
        {PC_SQL_ID(run->id)}};

    return get_found(out, history, &sql, err);
}

static int read_repeat(struct pc_history *history, sqlite3_stmt *row, void *noise,
                       struct pc_error *err)
{
    (void)history;
    (void)err;
    pc_noise_add(noise, sqlite3_column_double(row, 0));
    return 0;
}

int pc_history_noise(struct pc_noise *out, struct pc_history *history, long long run,
                     struct pc_error *err)
{
    const struct pc_sql sql = {
        "SELECT time_ns / lag(time_ns) OVER (PARTITION BY sha256, shape_set ORDER BY id) "
        "FROM (SELECT * FROM runs INDEXED BY runs_by_age WHERE series IN " PEERS
        " ORDER BY id DESC LIMIT 200) "
        "WHERE outcome = 'passed' AND sha256 IS NOT NULL AND time_ns > 0",
        {PC_SQL_ID(run), PC_SQL_INTEGER(true)}};

    *out = (struct pc_noise){0};
    return pc_sql_run(history, &sql, read_repeat, out, err) < 0 ? -1 : 0;
}

int pc_history_best_shape(struct pc_past_shape *out, struct pc_history *history,
                          const struct pc_past_shape *shape, bool across_worktrees,
                          struct pc_error *err)
{
    const struct pc_sql sql = {SELECT_SHAPE "INDEXED BY shapes_by_time WHERE series IN " PEERS
                                            "AND key = ?3 AND status = 'ok' AND time_ns > 0 "
                                            "ORDER BY time_ns, run LIMIT 1",
                               {PC_SQL_ID(shape->run), PC_SQL_INTEGER(across_worktrees),
                                PC_SQL_TEXT(pc_history_shape_key(history, shape))}};

    return pc_sql_run(history, &sql, read_shape, out, err);
}

int pc_history_last_shape(struct pc_past_shape *out, struct pc_history *history,
                          const struct pc_series *series, const struct pc_past_shape *shape,
                          struct pc_error *err)
{
    long long series_id;

    if (pc_history_series_id(&series_id, history, series, false, err) < 0)
        return -1;

    const struct pc_sql sql = {
        SELECT_SHAPE "WHERE series = ? AND key = ? AND time_ns IS NOT NULL "
                     "ORDER BY run DESC LIMIT 1",
        {PC_SQL_ID(series_id), PC_SQL_TEXT(pc_history_shape_key(history, shape))}};
    return pc_sql_run(history, &sql, read_shape, out, err);
}

int pc_history_benchmark_of(struct pc_past_shape *out, struct pc_history *history,
                            const struct pc_series *series, const char *sha256,
                            const struct pc_shape *shape, struct pc_error *err)
{
    const struct pc_past_shape wanted = {.benchmark = *shape};
    const struct pc_sql sql = {
        SELECT_SHAPE
        "WHERE series IN (SELECT id FROM series WHERE kind = 'benchmark' "
        "  AND leaderboard = ifnull(?1, '') COLLATE NOCASE AND gpu = ?2 COLLATE NOCASE) "
        "AND key = ?3 AND time_ns IS NOT NULL AND status = 'ok' "
        "AND (SELECT sha256 FROM runs WHERE id = run) = ?4 ORDER BY run DESC LIMIT 1",
        {PC_SQL_TEXT(series->leaderboard), PC_SQL_TEXT(series->gpu),
         PC_SQL_TEXT(pc_history_shape_key(history, &wanted)), PC_SQL_TEXT(sha256)}};

    return pc_sql_run(history, &sql, read_shape, out, err);
}

static int read_code(struct pc_history *history, sqlite3_stmt *row, void *out, struct pc_error *err)
{
    const void *code = sqlite3_column_blob(row, 0);

    (void)history;
    if (code)
        pc_buf_add(out, code, (size_t)sqlite3_column_bytes(row, 0));
    return pc_buf_check(out, PC_EINPUT, "the source", err);
}

int pc_history_code(struct pc_buf *out, struct pc_history *history, const char *sha256,
                    struct pc_error *err)
{
    const struct pc_sql sql = {"SELECT code FROM sources WHERE sha256 = ?", {PC_SQL_TEXT(sha256)}};
    char actual[PC_SHA256_HEX_SIZE];

    if (pc_sql_run(history, &sql, read_code, out, err) < 0 ||
        pc_sha256_hex(actual, pc_buf_text(out), out->size, err) < 0)
        return -1;
    if (!pc_equal(actual, sha256))
        return pc_fail(err, PC_EINPUT, "the source in '%s' is damaged: it has another SHA-256",
                       history->path);
    return 0;
}

const struct pc_shape *pc_past_run_shape(const struct pc_past_run *run, const char *spec)
{
    struct pc_arena arena = {0};
    const char *key = pc_spec_key(&arena, spec);
    const struct pc_shape *found = NULL;

    for (size_t i = 0; key && !found && i < run->shape_count; i++)
        if (pc_equal(key, pc_spec_key(&arena, run->shapes[i].benchmark.spec)) && !arena.failed)
            found = &run->shapes[i].benchmark;
    pc_arena_release(&arena);
    return found;
}
