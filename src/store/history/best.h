/*
 * The best so far: the fastest source, by the task's ranking, that is not known to fail.
 *
 * A source is known to fail once a run of it has a fault under the same conditions, until a later
 * run passes the same check. A time stops counting when a later run of the source is clearly
 * slower. Each function but the list returns 1 if there is such a run or shape, and 0 if not.
 */
#ifndef PC_STORE_HISTORY_BEST_H
#define PC_STORE_HISTORY_BEST_H

#include "store/history/history.h"

struct pc_best_query {
    const struct pc_past_run *like; /* the best under its conditions, whatever its kind */
    bool across_worktrees;
    const char *except; /* the SHA-256 of a source to leave out, or NULL */
};

/*
 * Benchmarks come first, then runs in the ranked mode, and profiles only if there are neither.
 * Where no run has a score, those compete that have the largest set of shapes which shares one
 * with the latest times.
 */
int pc_history_best(struct pc_past_run *out, struct pc_history *history,
                    const struct pc_best_query *query, struct pc_error *err);
/*
 * The best under the latest conditions of each problem and place. After it comes that source's
 * profile of several shapes, if no other is faster.
 */
int pc_history_list_best(struct pc_past_runs *out, struct pc_history *history,
                         const struct pc_history_view *view, struct pc_error *err);
/*
 * What a benchmark has to beat: the best other source in its series, or else an earlier run of its
 * own. With no score, the fastest on the shapes that it has.
 */
int pc_history_baseline(struct pc_past_run *out, struct pc_history *history,
                        const struct pc_past_run *run, struct pc_error *err);
/* The shortest time for one of a run's shapes in its series. */
int pc_history_best_shape(struct pc_past_shape *out, struct pc_history *history,
                          const struct pc_past_shape *shape, bool across_worktrees,
                          struct pc_error *err);
/* The latest run through which a source is known to fail. */
int pc_history_failure_of(struct pc_past_run *out, struct pc_history *history,
                          const struct pc_conditions *conditions, const char *sha256,
                          struct pc_error *err);

#endif
