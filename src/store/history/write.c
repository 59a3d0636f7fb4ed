#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/os/clock.h"
#include "base/sha256.h"
#include "base/text.h"
#include "base/url.h"
#include "store/history/rows.h"

/* How far back to look for a run that has all of a new run's shapes. */
enum { MOST_CANDIDATES = 50, SET_DIGITS = 16 };

/* A repeat that is this much slower shows that the earlier time is not to be had again. */
#define CONTRADICTION 1.05

struct addition {
    struct pc_history *history;
    struct pc_past_run *run;
    size_t timed;
    const char **keys; /* of the shapes */
    char set[PC_SHA256_HEX_SIZE];
};

static double score_of(const struct pc_past_run *run)
{
    const struct pc_conditions *conditions = &run->conditions;
    struct pc_score score = {.ranking = conditions->ranking};
    size_t ranked = conditions->ranking == PC_RANK_LAST ? 1 : conditions->shape_count;

    if (conditions->shape_count == 0 || !pc_past_run_is_timed(run))
        return NAN;
    for (size_t i = 0; i < run->shape_count; i++)
        if (pc_is_ranked(conditions->ranking, conditions->shape_count,
                         run->shapes[i].benchmark.index))
            pc_score_add(&score, run->shapes[i].time_ns);
    return score.count == ranked ? pc_score_value(&score) : NAN;
}

static void measure(struct addition *addition)
{
    struct pc_past_run *run = addition->run;
    double logs = 0;

    for (size_t i = 0; i < run->shape_count; i++) {
        struct pc_past_shape *shape = &run->shapes[i];

        if (!(shape->time_ns > 0 && isfinite(shape->time_ns)))
            shape->time_ns = NAN;
        addition->timed += !isnan(shape->time_ns);
        logs += log(shape->time_ns);
    }

    bool went_through = pc_equal(run->outcome, "passed") || pc_equal(run->outcome, "wrong_output");
    run->time_ns = went_through && addition->timed ? exp(logs / (double)addition->timed) : NAN;
    run->score_ns = score_of(run);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Names the set of shapes, whatever their order. */
static int name_set(struct addition *addition, struct pc_error *err)
{
    size_t count = addition->run->shape_count;
    const char **sorted = pc_arena_array(&addition->history->arena, count + 1, sizeof *sorted);
    struct pc_buf text = PC_BUF(256 * PC_MIB);

    addition->keys = pc_arena_array(&addition->history->arena, count + 1, sizeof *addition->keys);
    if (!sorted || !addition->keys)
        return pc_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        sorted[i] = addition->keys[i] =
            pc_history_shape_key(addition->history, &addition->run->shapes[i]);
    qsort(sorted, count, sizeof *sorted, by_text);
    for (size_t i = 0; i < count; i++)
        pc_buf_add(&text, sorted[i], strlen(sorted[i]) + 1);

    int result = pc_buf_check(&text, PC_EIO, "the list of shapes", err);
    if (result == 0)
        result = pc_sha256_hex(addition->set, pc_buf_text(&text), text.size, err);
    addition->set[SET_DIGITS] = '\0';
    pc_buf_release(&text);
    return result;
}

/* A service that was reset gives out old ids again, so an id alone does not settle it. */
static int update_if_known(struct addition *addition, struct pc_error *err)
{
    struct pc_history *history = addition->history;
    struct pc_past_run *run = addition->run;
    const struct pc_sql find = {
        "SELECT runs.id FROM runs JOIN series ON series.id = runs.series "
        "WHERE submission_id = ? AND service = ? AND sha256 IS ? AND started IS ?",
        {PC_SQL_ID(run->submission_id),
         PC_SQL_TEXT(pc_url_key(&history->arena, run->conditions.service)),
         PC_SQL_TEXT(run->sha256), PC_SQL_TEXT(run->started)}};
    int found = pc_sql_integer(&run->id, history, &find, err);

    if (found <= 0)
        return found;

    const struct pc_sql update = {"UPDATE runs SET note = coalesce(?, note) WHERE id = ?",
                                  {PC_SQL_TEXT(run->note), PC_SQL_ID(run->id)}};
    if (pc_sql_run(history, &update, NULL, NULL, err) < 0)
        return -1;
    return pc_history_get(run, history, run->id, err);
}

/* A job that is fetched again has a new directory, and perhaps shapes that were missing. */
static int remove_earlier_fetch(struct addition *addition, struct pc_error *err)
{
    struct pc_history *history = addition->history;
    struct pc_past_run *run = addition->run;
    const struct pc_sql find = {
        "SELECT max(id) FROM runs WHERE series = ? AND started = ? AND submission_id IS NULL",
        {PC_SQL_ID(run->series_id), PC_SQL_TEXT(run->started)}};

    run->id = 0;
    if (run->conditions.backend != PC_BACKEND_BREV)
        return 0;
    if (pc_sql_integer(&run->id, history, &find, err) < 0)
        return -1;

    const struct pc_sql shapes = {"DELETE FROM shapes WHERE run = ?", {PC_SQL_ID(run->id)}};
    const struct pc_sql row = {"DELETE FROM runs WHERE id = ?", {PC_SQL_ID(run->id)}};
    return pc_sql_run(history, &shapes, NULL, NULL, err) < 0
               ? -1
               : pc_sql_run(history, &row, NULL, NULL, err);
}

struct candidate {
    const struct addition *addition;
    bool *paired; /* by shape of the new run */
    size_t pairs;
    double logs;
};

static int pair_shape(struct pc_history *history, sqlite3_stmt *row, void *out,
                      struct pc_error *err)
{
    struct candidate *candidate = out;
    const struct pc_past_run *run = candidate->addition->run;
    const char *key = (const char *)sqlite3_column_text(row, 0);

    (void)history, (void)err;
    for (size_t i = 0; i < run->shape_count; i++) {
        if (candidate->paired[i] || !pc_equal(key, candidate->addition->keys[i]))
            continue;
        candidate->paired[i] = true;
        candidate->pairs++;
        candidate->logs += log(run->shapes[i].time_ns / sqlite3_column_double(row, 1));
        break;
    }
    return 0;
}

static int try_candidate(struct pc_history *history, sqlite3_stmt *row, void *out,
                         struct pc_error *err)
{
    struct addition *addition = out;
    struct pc_past_run *run = addition->run;
    long long id = sqlite3_column_int64(row, 0);
    const struct pc_sql sql = {
        "SELECT key, time_ns FROM shapes WHERE run = ? AND time_ns > 0 ORDER BY position",
        {PC_SQL_ID(id)}};

    if (run->previous || (run->id && id > run->id))
        return 0;

    struct candidate candidate = {
        .addition = addition,
        .paired = pc_arena_array(&history->arena, run->shape_count, sizeof(bool))};
    if (!candidate.paired)
        return pc_fail_memory(err);
    if (pc_sql_run(history, &sql, pair_shape, &candidate, err) < 0)
        return -1;
    if (candidate.pairs == run->shape_count) {
        run->previous = id;
        run->ratio = exp(candidate.logs / (double)candidate.pairs);
        if (run->score_ns > 0 && sqlite3_column_double(row, 1) > 0)
            run->ratio = run->score_ns / sqlite3_column_double(row, 1);
    }
    return 0;
}

static int find_previous(struct addition *addition, struct pc_error *err)
{
    const struct pc_sql sql = {"SELECT run, (SELECT score_ns FROM runs WHERE id = run) FROM shapes "
                               "WHERE series = ? AND key = ? AND time_ns IS NOT NULL "
                               "ORDER BY run DESC LIMIT ?",
                               {PC_SQL_ID(addition->run->series_id), PC_SQL_TEXT(addition->keys[0]),
                                PC_SQL_INTEGER(MOST_CANDIDATES)}};

    addition->run->previous = 0;
    addition->run->ratio = NAN;
    if (isnan(addition->run->time_ns))
        return 0;
    return pc_sql_run(addition->history, &sql, try_candidate, addition, err);
}

static int insert_source(const struct addition *addition, const struct pc_buf *code,
                         struct pc_error *err)
{
    const struct pc_sql sql = {
        "INSERT OR IGNORE INTO sources VALUES (?, ?)",
        {PC_SQL_TEXT(addition->run->sha256), PC_SQL_BLOB(pc_buf_text(code), code->size)}};

    return pc_sql_run(addition->history, &sql, NULL, NULL, err);
}

static int insert_run(const struct addition *addition, struct pc_error *err)
{
    struct pc_past_run *run = addition->run;

    run->created = pc_arena_copy(&addition->history->arena, pc_utc_text(time(NULL)).text);

    const struct pc_sql sql = {
        "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
        "?, ?, ?, ?, ?, 0, ?, (SELECT standing_ns FROM runs INDEXED BY runs_by_source "
        "  WHERE (sha256, series, shape_set, outcome) = (?8, ?2, ?19, ?5) AND variables IS ?23 "
        "  ORDER BY id DESC LIMIT 1))",
        {PC_SQL_ID(run->id),          PC_SQL_ID(run->series_id),
         PC_SQL_TEXT(run->created),   PC_SQL_TEXT(run->mode),
         PC_SQL_TEXT(run->outcome),   PC_SQL_TEXT(run->error),
         PC_SQL_TEXT(run->file_name), PC_SQL_TEXT(run->sha256),
         PC_SQL_TEXT(run->commit),    PC_SQL_TEXT(run->note),
         PC_SQL_TEXT(run->run_dir),   PC_SQL_ID(run->submission_id),
         PC_SQL_TEXT(run->started),   PC_SQL_INTEGER(run->ranked),
         PC_SQL_REAL(run->public_s),  PC_SQL_REAL(run->secret_s),
         PC_SQL_REAL(run->time_ns),   PC_SQL_INTEGER(addition->timed),
         PC_SQL_TEXT(addition->set),  PC_SQL_ID(run->previous),
         PC_SQL_REAL(run->ratio),     PC_SQL_TEXT(run->fault ? pc_fault_names[run->fault] : NULL),
         PC_SQL_TEXT(run->variables), PC_SQL_TEXT(run->variant),
         PC_SQL_REAL(run->score_ns),  PC_SQL_REAL(run->run_s)}};
    if (pc_sql_run(addition->history, &sql, NULL, NULL, err) < 0)
        return -1;
    run->id = sqlite3_last_insert_rowid(addition->history->db);
    return 0;
}

static int insert_shape(const struct addition *addition, size_t position, struct pc_error *err)
{
    const struct pc_past_run *run = addition->run;
    const struct pc_past_shape *shape = &run->shapes[position];
    const struct pc_sql sql = {
        "INSERT INTO shapes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {PC_SQL_ID(run->id), PC_SQL_INTEGER(position), PC_SQL_ID(run->series_id),
         PC_SQL_TEXT(addition->keys[position]), PC_SQL_INTEGER(shape->benchmark.index),
         PC_SQL_TEXT(shape->benchmark.spec),
         PC_SQL_TEXT(pc_shape_status_name(shape->benchmark.status)), PC_SQL_TEXT(shape->limits),
         PC_SQL_REAL(shape->time_ns), PC_SQL_REAL(shape->err_ns), PC_SQL_REAL(shape->best_ns),
         PC_SQL_REAL(shape->worst_ns), PC_SQL_REAL(shape->runs), PC_SQL_REAL(shape->floor_ns)}};

    return pc_sql_run(addition->history, &sql, NULL, NULL, err);
}

/*
 * A failure is mended by a pass in the same mode that has the shapes which failed. A ranked run
 * is a test and a benchmark too, and only the sanitizer can clear what the sanitizer found.
 */
static int outdate_failures(const struct addition *addition, struct pc_error *err)
{
    const struct pc_past_run *run = addition->run;
    struct pc_sql sql = pc_sql_under(
        addition->history,
        "UPDATE runs INDEXED BY failures SET outdated = 1 WHERE sha256 = ?3 "
        "AND fault IS NOT NULL AND NOT outdated AND series IN " PC_SAME_CONDITIONS
        "AND (?6 = 'sanitizer' OR (SELECT kind FROM series WHERE id = runs.series) <> 'sanitizer') "
        "AND (?5 = 'leaderboard' AND mode = 'test' "
        "  OR (mode = ?5 OR ?5 = 'leaderboard' AND mode = 'benchmark') AND NOT EXISTS "
        "  (SELECT spec FROM shapes WHERE run = runs.id AND status <> 'ok' AND spec <> '' "
        "   EXCEPT SELECT spec FROM shapes WHERE run = ?4))",
        &run->conditions, run->sha256);

    sql.values[3] = (struct pc_sql_value)PC_SQL_ID(run->id);
    sql.values[4] = (struct pc_sql_value)PC_SQL_TEXT(run->mode);
    sql.values[5] = (struct pc_sql_value)PC_SQL_TEXT(pc_run_kind_names[run->conditions.kind]);
    return pc_sql_run(addition->history, &sql, NULL, NULL, err);
}

static int outdate_times(const struct addition *addition, struct pc_error *err)
{
    const struct pc_past_run *run = addition->run;
    const struct pc_sql sql = {
        "UPDATE runs INDEXED BY runs_by_source SET outdated = 1 WHERE sha256 = ? AND series = ? "
        "AND shape_set = ? AND outcome = 'passed' AND time_ns < ? AND variables IS ?",
        {PC_SQL_TEXT(run->sha256), PC_SQL_ID(run->series_id), PC_SQL_TEXT(addition->set),
         PC_SQL_REAL(run->time_ns / CONTRADICTION), PC_SQL_TEXT(run->variables)}};

    return pc_sql_run(addition->history, &sql, NULL, NULL, err);
}

static int insert(struct addition *addition, const struct pc_buf *code, struct pc_error *err)
{
    struct pc_past_run *run = addition->run;
    int known = update_if_known(addition, err);

    if (known != 0)
        return known < 0 ? -1 : 0;
    if (pc_history_series_id(&run->series_id, addition->history, &run->conditions, err) < 0 ||
        remove_earlier_fetch(addition, err) < 0 || find_previous(addition, err) < 0 ||
        (code && insert_source(addition, code, err) < 0) || insert_run(addition, err) < 0)
        return -1;
    for (size_t i = 0; i < run->shape_count; i++)
        if (insert_shape(addition, i, err) < 0)
            return -1;
    if (!pc_equal(run->outcome, "passed"))
        return 0;
    return outdate_failures(addition, err) < 0 ? -1 : outdate_times(addition, err);
}

int pc_history_add(struct pc_history *history, struct pc_past_run *run, const struct pc_buf *code,
                   struct pc_error *err)
{
    struct addition addition = {.history = history, .run = run};

    measure(&addition);
    if (name_set(&addition, err) < 0 || pc_history_begin(history, err) < 0)
        return -1;
    return pc_history_end(history, insert(&addition, code, err), err) < 0 ? -1 : 0;
}

static int write_together(struct pc_history *history, const struct pc_sql *first,
                          const struct pc_sql *second, struct pc_error *err)
{
    if (pc_history_begin(history, err) < 0)
        return -1;

    int result = pc_sql_run(history, first, NULL, NULL, err);
    if (result >= 0)
        result = pc_sql_run(history, second, NULL, NULL, err);
    return pc_history_end(history, result, err);
}

int pc_history_mark_current(struct pc_history *history, const struct pc_past_run *run,
                            const char *file_name, struct pc_error *err)
{
    struct pc_sql naming =
        pc_sql_under(history,
                     "UPDATE runs INDEXED BY runs_by_source SET file_name = ?4, variant = NULL "
                     "WHERE sha256 = ?3 AND variant IS NOT NULL AND series IN " PC_SAME_CONDITIONS
                     "AND (SELECT kind FROM series WHERE id = runs.series) <> 'search'",
                     &run->conditions, run->sha256);
    struct pc_sql marking = pc_sql_view(
        history, "REPLACE INTO current SELECT ?2, ?5, ifnull(last, 0) FROM (" PC_NEWEST_IN_VIEW ")",
        &(struct pc_history_view){0});

    naming.values[3] = (struct pc_sql_value)PC_SQL_TEXT(file_name);
    marking.values[4] = (struct pc_sql_value)PC_SQL_ID(run->id);
    return write_together(history, &naming, &marking, err);
}

#define SEARCHES "(SELECT id FROM series WHERE (worktree, conditions, kind) = (?1, ?2, 'search'))"

int pc_history_forget_searches(struct pc_history *history, const struct pc_conditions *conditions,
                               struct pc_error *err)
{
    const struct pc_sql shapes = pc_sql_under(
        history,
        "DELETE FROM shapes WHERE run IN (SELECT id FROM runs WHERE series IN " SEARCHES ")",
        conditions, NULL);
    const struct pc_sql runs =
        pc_sql_under(history, "DELETE FROM runs WHERE series IN " SEARCHES, conditions, NULL);

    return write_together(history, &shapes, &runs, err);
}
