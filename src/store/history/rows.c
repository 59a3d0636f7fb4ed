#include "store/history/rows.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/text.h"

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

/* The position of the text among `names`, or 0. */
static int next_choice(struct cursor *cursor, const char *const *names, size_t count)
{
    const char *text = (const char *)sqlite3_column_text(cursor->row, cursor->column++);

    for (size_t i = 0; i < count && names[i]; i++)
        if (pc_equal(text, names[i]))
            return (int)i;
    return 0;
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
    shape->floor_ns = next_real(&cursor);
    return pc_arena_check(&history->arena, err);
}

static int add_shape(struct pc_history *history, sqlite3_stmt *row, void *out, struct pc_error *err)
{
    struct pc_past_run *run = out;

    return read_shape(history, row, &run->shapes[run->shape_count++], err);
}

static void read_conditions(struct cursor *cursor, struct pc_conditions *conditions)
{
    conditions->worktree = next_text(cursor);
    conditions->backend = pc_backend_named(next_text(cursor));
    conditions->service = next_word(cursor);
    conditions->leaderboard = next_text(cursor);
    conditions->gpu = next_text(cursor);
    conditions->kind = (enum pc_run_kind)next_choice(cursor, pc_run_kind_names, SIZE_MAX);
    conditions->task = next_text(cursor);
    conditions->task_dir = next_text(cursor);
    conditions->ranking =
        (enum pc_ranking)next_choice(cursor, pc_ranking_names, PC_COUNT(pc_ranking_names));
    conditions->shape_count = (size_t)next_integer(cursor);
    conditions->environment = next_text(cursor);
}

static int read_run(struct pc_history *history, sqlite3_stmt *row, void *out, struct pc_error *err)
{
    struct cursor cursor = {.row = row, .arena = &history->arena};
    struct pc_past_run *run = out;

    run->id = next_integer(&cursor);
    run->series_id = next_integer(&cursor);
    read_conditions(&cursor, &run->conditions);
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
    run->fault = (enum pc_fault)next_choice(&cursor, pc_fault_names, SIZE_MAX);
    run->variables = next_text(&cursor);
    run->variant = next_text(&cursor);
    run->score_ns = next_real(&cursor);
    run->run_s = next_real(&cursor);

    long long count = next_integer(&cursor);
    const struct pc_sql shapes = {PC_SELECT_SHAPE "WHERE run = ? ORDER BY position LIMIT ?",
                                  {PC_SQL_ID(run->id), PC_SQL_INTEGER(count)}};
    run->shape_count = 0;
    run->shapes = pc_arena_array(&history->arena, (size_t)count + 1, sizeof *run->shapes);
    return run->shapes ? pc_sql_run(history, &shapes, add_shape, run, err) : pc_fail_memory(err);
}

int pc_history_get(struct pc_past_run *out, struct pc_history *history, long long id,
                   struct pc_error *err)
{
    const struct pc_sql sql = {
        "SELECT runs.id, series.id, worktree, backend, service, leaderboard, gpu, kind, task, "
        "task_dir, ranking, task_shapes, environment, created, "
        "mode, outcome, error, file_name, sha256, git_commit, note, run_dir, submission_id, "
        "started, ranked, public_s, secret_s, time_ns, previous, ratio, fault, variables, "
        "variant, score_ns, run_s, "
        "(SELECT count(*) FROM shapes WHERE run = ?1) "
        "FROM runs JOIN series ON series.id = runs.series WHERE runs.id = ?1",
        {PC_SQL_ID(id)}};

    return pc_sql_run(history, &sql, read_run, out, err);
}

int pc_sql_past_run(struct pc_past_run *out, struct pc_history *history, const struct pc_sql *sql,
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

/* The ids are all read first, so that writers get their turns. */
int pc_sql_past_runs(struct pc_past_runs *out, struct pc_history *history, const struct pc_sql *sql,
                     size_t limit, struct pc_error *err)
{
    struct ids ids = {0};
    int result = pc_sql_run(history, sql, add_id, &ids, err);

    *out = (struct pc_past_runs){
        .items = pc_arena_array(&history->arena, ids.count + 1, sizeof *out->items),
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

int pc_sql_shape(struct pc_past_shape *out, struct pc_history *history, const struct pc_sql *sql,
                 struct pc_error *err)
{
    return pc_sql_run(history, sql, read_shape, out, err);
}

struct pc_sql pc_sql_view(struct pc_history *history, const char *text,
                          const struct pc_history_view *view)
{
    struct pc_arena *arena = &history->arena;
    bool is_git;

    return (struct pc_sql){text,
                           {PC_SQL_INTEGER(view->all), PC_SQL_TEXT(pc_worktree(arena, &is_git)),
                            PC_SQL_TEXT(pc_hosted_address(arena)), PC_SQL_TEXT(view->leaderboard)}};
}

struct pc_sql pc_sql_under(struct pc_history *history, const char *text,
                           const struct pc_conditions *conditions, const char *value)
{
    return (struct pc_sql){text,
                           {PC_SQL_TEXT(conditions->worktree ? conditions->worktree : ""),
                            PC_SQL_TEXT(pc_conditions_key(&history->arena, conditions)),
                            PC_SQL_TEXT(value)}};
}
