#include "store/history/best.h"

#include <math.h>
#include <stdint.h>

#include "base/text.h"
#include "store/history/rows.h"

/* The series of kind ?3 whose key is ?2: in the worktree ?1, or in any if ?4 is true. */
#define PEERS                                                                                      \
    "(SELECT id FROM series WHERE conditions = ?2 AND kind = ?3 AND (?4 OR worktree = ?1)) "

/* Whether a row of `runs` may be the best. */
#define STANDS                                                                                     \
    "NOT runs.outdated AND NOT EXISTS (SELECT 1 FROM runs failed INDEXED BY failures "             \
    "  WHERE failed.sha256 = runs.sha256 AND failed.fault IS NOT NULL AND NOT failed.outdated "    \
    "  AND (SELECT worktree, conditions FROM series WHERE id = failed.series) = "                  \
    "      (SELECT worktree, conditions FROM series WHERE id = runs.series)) "

/* The same, and it is neither of the source ?5 nor the run ?6. */
#define COMPETES STANDS "AND (?5 IS NULL OR runs.sha256 IS NOT ?5) AND runs.id IS NOT ?6 "

/* A run that passed, and whose time is that of all its work: see limits.h. */
#define IS_WHOLE                                                                                   \
    "outcome = 'passed' AND time_ns > 0 AND NOT EXISTS (SELECT 1 FROM shapes WHERE run = runs.id " \
    "AND (limits LIKE 'capped at %' OR limits LIKE 'truncated%' OR limits LIKE 'traced, "          \
    "truncated%')) "

static const char best_score[] =
    "SELECT id FROM runs INDEXED BY runs_by_score WHERE series IN " PEERS
    "AND score_ns IS NOT NULL AND " COMPETES "ORDER BY ifnull(standing_ns, score_ns), id LIMIT 1";

/* Counted, because newer SQLite makes EXISTS a join, and then reads every run to sort them. */
static const char best_of_widest[] =
    "WITH peers AS " PEERS ", "
    "latest AS (SELECT id FROM runs INDEXED BY runs_by_age WHERE series IN peers "
    "  AND " IS_WHOLE "AND " COMPETES "ORDER BY id DESC LIMIT 1), "
    "widest AS (SELECT shape_set FROM runs INDEXED BY runs_by_size WHERE series IN peers "
    "  AND " IS_WHOLE "AND " COMPETES "AND 0 < (SELECT count(*) FROM shapes "
    "    WHERE run = runs.id AND key IN (SELECT key FROM shapes WHERE run IN latest)) "
    "  ORDER BY timed_shapes DESC, id DESC LIMIT 1) "
    "SELECT id FROM runs INDEXED BY runs_by_time WHERE series IN peers "
    "AND shape_set = (SELECT shape_set FROM widest) AND " IS_WHOLE "AND " COMPETES
    "ORDER BY ifnull(standing_ns, time_ns), id LIMIT 1";

static struct pc_sql contest(struct pc_history *history, const char *text, enum pc_run_kind kind,
                             const struct pc_best_query *query)
{
    struct pc_sql sql =
        pc_sql_under(history, text, &query->like->conditions, pc_run_kind_names[kind]);

    sql.values[3] = (struct pc_sql_value)PC_SQL_INTEGER(query->across_worktrees);
    sql.values[4] = (struct pc_sql_value)PC_SQL_TEXT(query->except);
    return sql;
}

/*
 * A run whose task is not known has no best of its own, if there is a run of the same problem whose
 * task is. Brev only profiles, on the GPU that the service times on.
 */
static int find_known_peer(struct pc_past_run *run, struct pc_history *history,
                           struct pc_error *err)
{
    const struct pc_sql sql = {
        "SELECT (SELECT max(id) FROM runs WHERE series = b.id) AS newest FROM series a, series b "
        "WHERE a.id = ? AND b.task IS NOT NULL AND (" PC_SAME_PROBLEM "AND a.gpu = b.gpu "
        "  OR (a.backend, b.backend, b.gpu, b.kind) = ('brev', 'hosted', 'B200', 'benchmark') "
        "  AND (a.worktree, a.leaderboard) = (b.worktree, b.leaderboard)) "
        "AND newest IS NOT NULL ORDER BY newest DESC LIMIT 1",
        {PC_SQL_ID(run->series_id)}};

    return run->conditions.task ? 0 : pc_sql_past_run(run, history, &sql, err);
}

int pc_history_best(struct pc_past_run *out, struct pc_history *history,
                    const struct pc_best_query *query, struct pc_error *err)
{
    static const struct {
        const char *text;
        enum pc_run_kind kind;
    } contests[] = {{best_score, PC_KIND_BENCHMARK},
                    {best_score, PC_KIND_RANKED},
                    {best_of_widest, PC_KIND_BENCHMARK},
                    {best_of_widest, PC_KIND_RANKED},
                    {best_of_widest, PC_KIND_PROFILE}};
    struct pc_past_run like = *query->like;
    struct pc_best_query known = *query;
    int found = 0;

    if (find_known_peer(&like, history, err) < 0)
        return -1;
    known.like = &like;
    for (size_t i = 0; found == 0 && i < PC_COUNT(contests); i++) {
        const struct pc_sql sql = contest(history, contests[i].text, contests[i].kind, &known);

        found = pc_sql_past_run(out, history, &sql, err);
    }
    return found;
}

static void add_once(struct pc_past_runs *runs, const struct pc_past_run *run)
{
    for (size_t i = 0; i < runs->count; i++)
        if (runs->items[i].id == run->id)
            return;
    runs->items[runs->count++] = *run;
}

static int add_best(struct pc_past_runs *out, struct pc_history *history,
                    const struct pc_best_query *query, struct pc_error *err)
{
    const struct pc_sql profiles = contest(history, best_of_widest, PC_KIND_PROFILE, query);
    struct pc_past_run best, profile;
    int found = pc_history_best(&best, history, query, err);

    if (found <= 0)
        return found;
    add_once(out, &best);
    found = pc_sql_past_run(&profile, history, &profiles, err);
    if (found > 0 && profile.shape_count > 1 && pc_equal(profile.sha256, best.sha256))
        add_once(out, &profile);
    return found;
}

int pc_history_list_best(struct pc_past_runs *out, struct pc_history *history,
                         const struct pc_history_view *view, struct pc_error *err)
{
    const struct pc_sql sql =
        pc_sql_view(history,
                    PC_NEWEST_IN_VIEW
                    "GROUP BY backend, service, ifnull(task_dir, leaderboard), gpu ORDER BY 1 DESC",
                    view);
    struct pc_past_runs latest;

    if (pc_sql_past_runs(&latest, history, &sql, INT32_MAX, err) < 0)
        return -1;
    *out = (struct pc_past_runs){
        .items = pc_arena_array(&history->arena, 2 * latest.count + 1, sizeof *out->items)};
    if (!out->items)
        return pc_fail_memory(err);
    for (size_t i = 0; i < latest.count; i++) {
        const struct pc_best_query query = {.like = &latest.items[i],
                                            .across_worktrees = view->all};

        if (add_best(out, history, &query, err) < 0)
            return -1;
    }
    return 0;
}

/* Adds up the times of one run after another, and keeps the fastest that has them all. */
struct race {
    size_t shape_count;
    long long run, winner;
    struct pc_score score;
    double winning_ns;
};

static int add_time(struct pc_history *history, sqlite3_stmt *row, void *out, struct pc_error *err)
{
    struct race *race = out;
    long long run = sqlite3_column_int64(row, 0);

    (void)history, (void)err;
    if (run != race->run)
        race->score = (struct pc_score){.ranking = race->score.ranking};
    race->run = run;
    pc_score_add(&race->score, sqlite3_column_double(row, 1));
    if (race->score.count == race->shape_count && pc_score_value(&race->score) < race->winning_ns) {
        race->winning_ns = pc_score_value(&race->score);
        race->winner = run;
    }
    return 0;
}

static int fastest_on_shapes(struct pc_past_run *out, struct pc_history *history, struct pc_sql sql,
                             const struct pc_past_run *run, struct pc_error *err)
{
    bool is_mean = run->conditions.task && run->conditions.ranking == PC_RANK_MEAN;
    struct race race = {.shape_count = run->shape_count,
                        .score.ranking = is_mean ? PC_RANK_MEAN : PC_RANK_GEOM,
                        .winning_ns = INFINITY};
    const char *indexes = "";

    for (size_t i = 0; i < run->shape_count; i++)
        indexes = pc_arena_printf(&history->arena, "%s%s%d", indexes, i ? ", " : "",
                                  run->shapes[i].benchmark.index);
    sql.text = pc_arena_printf(
        &history->arena,
        "SELECT run, ifnull(CASE timed_shapes WHEN %zu THEN standing_ns END, shapes.time_ns) "
        "FROM shapes JOIN runs ON runs.id = run "
        "WHERE shapes.series IN " PEERS "AND key IN (SELECT key FROM shapes WHERE run = ?6 "
        "  AND benchmark IN (%s)) AND shapes.time_ns IS NOT NULL AND outcome = 'passed' "
        "AND " COMPETES "ORDER BY run",
        run->shape_count, indexes);
    if (pc_sql_run(history, &sql, add_time, &race, err) < 0)
        return -1;
    return pc_history_get(out, history, race.winner, err);
}

int pc_history_baseline(struct pc_past_run *out, struct pc_history *history,
                        const struct pc_past_run *run, struct pc_error *err)
{
    const char *const left_out[] = {run->sha256, NULL};
    int found = 0;

    for (size_t i = 0; found == 0 && i < PC_COUNT(left_out); i++) {
        const struct pc_best_query query = {.like = run, .except = left_out[i]};
        struct pc_sql sql = contest(history, best_score, run->conditions.kind, &query);

        sql.values[5] = (struct pc_sql_value)PC_SQL_ID(run->id);
        found = isnan(run->score_ns) ? fastest_on_shapes(out, history, sql, run, err)
                                     : pc_sql_past_run(out, history, &sql, err);
    }
    return found;
}

int pc_history_best_shape(struct pc_past_shape *out, struct pc_history *history,
                          const struct pc_past_shape *shape, bool across_worktrees,
                          struct pc_error *err)
{
    const struct pc_sql sql = {PC_SELECT_SHAPE
                               "INDEXED BY shapes_by_time WHERE series IN "
                               "(SELECT b.id FROM series a JOIN series b USING (conditions, kind) "
                               "  WHERE a.id = (SELECT series FROM runs WHERE id = ?1) "
                               "  AND (?2 OR b.id = a.id)) "
                               "AND key = ?3 AND status = 'ok' AND time_ns > 0 "
                               "AND (SELECT " STANDS "FROM runs WHERE id = run) "
                               "ORDER BY time_ns, run LIMIT 1",
                               {PC_SQL_ID(shape->run), PC_SQL_INTEGER(across_worktrees),
                                PC_SQL_TEXT(pc_history_shape_key(history, shape))}};

    return pc_sql_shape(out, history, &sql, err);
}

int pc_history_failure_of(struct pc_past_run *out, struct pc_history *history,
                          const struct pc_conditions *conditions, const char *sha256,
                          struct pc_error *err)
{
    const struct pc_sql sql = pc_sql_under(
        history,
        "SELECT id FROM runs INDEXED BY failures WHERE sha256 = ?3 AND fault IS NOT NULL "
        "AND NOT outdated AND series IN " PC_SAME_CONDITIONS "ORDER BY id DESC LIMIT 1",
        conditions, sha256);

    return pc_sql_past_run(out, history, &sql, err);
}
