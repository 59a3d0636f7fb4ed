/* Turns rows into runs and shapes, for the files that read the history. */
#ifndef PC_STORE_HISTORY_ROWS_H
#define PC_STORE_HISTORY_ROWS_H

#include "store/history/db.h"

#define PC_SELECT_SHAPE                                                                            \
    "SELECT run, benchmark, spec, status, limits, shapes.time_ns, err_ns, best_ns, worst_ns, "     \
    "shapes.runs, floor_ns FROM shapes "

/* The series in a view, for pc_sql_view: ?1 is `all`, ?2 the worktree, ?3 the service and ?4 the
 * leaderboard. */
#define PC_IN_VIEW                                                                                 \
    "kind <> 'search' AND (?1 OR worktree = ?2 AND (backend <> 'hosted' OR service = ?3)) "        \
    "AND (?4 IS NULL OR leaderboard = ?4 COLLATE NOCASE) "

#define PC_NEWEST_IN_VIEW                                                                          \
    "SELECT max((SELECT max(id) FROM runs WHERE runs.series = series.id)) AS last "                \
    "FROM series WHERE " PC_IN_VIEW

/* The series of every kind whose worktree is ?1 and whose key is ?2, for pc_sql_under. */
#define PC_SAME_CONDITIONS "(SELECT id FROM series WHERE worktree = ?1 AND conditions = ?2) "

/* Whether the series a and b are at one place and for one problem, whatever else differs. */
#define PC_SAME_PROBLEM                                                                            \
    "(a.worktree, a.backend, a.service) = (b.worktree, b.backend, b.service) "                     \
    "AND (a.leaderboard = b.leaderboard OR a.task_dir = b.task_dir) "

struct pc_sql pc_sql_view(struct pc_history *history, const char *text,
                          const struct pc_history_view *view);
/* ?3 is `value`, which may be NULL. */
struct pc_sql pc_sql_under(struct pc_history *history, const char *text,
                           const struct pc_conditions *conditions, const char *value);

/* For a statement that starts with PC_SELECT_SHAPE. Returns 1 if it has a row. */
int pc_sql_shape(struct pc_past_shape *out, struct pc_history *history, const struct pc_sql *sql,
                 struct pc_error *err);
/* For statements that select runs' ids. The first returns 1 if there is one. */
int pc_sql_past_run(struct pc_past_run *out, struct pc_history *history, const struct pc_sql *sql,
                    struct pc_error *err);
int pc_sql_past_runs(struct pc_past_runs *out, struct pc_history *history, const struct pc_sql *sql,
                     size_t limit, struct pc_error *err);

#endif
