/*
 * The history of runs: one SQLite file that any number of processes read and write at once.
 * A number that is not known is NAN, an id 0, and a text NULL. Whatever is read belongs to the
 * history, until it is closed. One thread at a time.
 */
#ifndef PC_STORE_HISTORY_HISTORY_H
#define PC_STORE_HISTORY_HISTORY_H

#include "base/arena.h"
#include "base/buf.h"
#include "job/noise.h"
#include "job/origin.h"
#include "job/shape.h"

/* Times are only ever compared within a series. */
struct pc_series {
    enum pc_backend_id backend;
    const char *worktree, *service, *leaderboard, *gpu;
    const char *kind; /* "test", "profile", or "benchmark", which takes in ranked runs */
};

struct pc_past_shape {
    long long run;
    struct pc_shape benchmark;
    const char *limits; /* see limits.h */
    double time_ns;     /* a benchmark's mean, or a profile's summed kernel time */
    double err_ns, best_ns, worst_ns, runs;
};

struct pc_past_run {
    struct pc_series series;
    const char *mode;
    const char *outcome; /* "passed", "wrong_output", "partial" or "failed" */
    const char *error, *file_name, *sha256, *commit, *note, *run_dir;
    long long submission_id;
    const char *started; /* by the service's clock; for a Brev job, a text that only it has */
    bool ranked;
    double public_s, secret_s;
    struct pc_past_shape *shapes;
    size_t shape_count;

    /* Filled in when the run is added. */
    long long id, series_id;
    const char *created;
    double time_ns;     /* the geometric mean, if the run went through and every shape has a time */
    long long previous; /* the last run before it in its series that has all its shapes */
    double ratio;       /* to that run, over those shapes */
};

/* The run's shape that has this spec, however it is spelt; or NULL. */
const struct pc_shape *pc_past_run_shape(const struct pc_past_run *run, const char *spec);

struct pc_past_runs {
    struct pc_past_run *items; /* the newest first */
    size_t count;
    bool has_more;
};

/* Which runs to look at. */
struct pc_history_view {
    bool all;                /* else only this worktree's, and of hosted runs, this service's */
    const char *leaderboard; /* or NULL for any */
};

enum pc_history_access {
    PC_HISTORY_READ, /* a file that does not exist is an empty history */
    PC_HISTORY_PEEK, /* the same, but it hardly waits for a lock */
    PC_HISTORY_WRITE,
};

struct pc_history;

/* Whether POPCORN_NO_HISTORY is set. */
bool pc_history_is_off(void);
/* The top of the git worktree around the working directory, else that directory. NULL if gone. */
const char *pc_worktree(struct pc_arena *arena, bool *is_git);

/* Never changes a file that is damaged, is not a history, or has a newer schema. */
int pc_history_open(struct pc_history **out, enum pc_history_access access, struct pc_error *err);
void pc_history_close(struct pc_history *history);

/*
 * Adds the run whole or not at all. `code` is NULL unless the run has a `sha256`. A submission that
 * is there already only takes the new note. A Brev job that is there is replaced, under its old id.
 */
int pc_history_add(struct pc_history *history, struct pc_past_run *run, const struct pc_buf *code,
                   struct pc_error *err);

int pc_history_list(struct pc_past_runs *out, struct pc_history *history,
                    const struct pc_history_view *view, size_t limit, struct pc_error *err);
/* The best run of each series, as pc_history_best has it; with `all`, across worktrees. */
int pc_history_list_best(struct pc_past_runs *out, struct pc_history *history,
                         const struct pc_history_view *view, struct pc_error *err);
/* From the recent runs like this one, in any worktree, that repeat an earlier source. */
int pc_history_noise(struct pc_noise *out, struct pc_history *history, long long run,
                     struct pc_error *err);

/* The source that has this SHA-256. `out` must be empty. */
int pc_history_code(struct pc_buf *out, struct pc_history *history, const char *sha256,
                    struct pc_error *err);

/* The rest return 1 if there is such a run or shape, and 0 if not. */

int pc_history_get(struct pc_past_run *out, struct pc_history *history, long long id,
                   struct pc_error *err);
/* The run before `run` in its series, leaving out those that should have a time and have none. */
int pc_history_before(struct pc_past_run *out, struct pc_history *history,
                      const struct pc_past_run *run, struct pc_error *err);
/*
 * The fastest run in the series of `run` that passed, and was neither capped nor cut short. Only
 * runs of one set of shapes compete: the largest set that shares a shape with the series' latest
 * times.
 */
int pc_history_best(struct pc_past_run *out, struct pc_history *history,
                    const struct pc_past_run *run, bool across_worktrees, struct pc_error *err);
/* The fastest other run of the same shapes in its series; of another source, if there is one. */
int pc_history_baseline(struct pc_past_run *out, struct pc_history *history,
                        const struct pc_past_run *run, struct pc_error *err);

/* The shortest time with the right output for one of a run's shapes, in any run of its series. */
int pc_history_best_shape(struct pc_past_shape *out, struct pc_history *history,
                          const struct pc_past_shape *shape, bool across_worktrees,
                          struct pc_error *err);
/* The latest time for a shape with the same spec and limits. */
int pc_history_last_shape(struct pc_past_shape *out, struct pc_history *history,
                          const struct pc_series *series, const struct pc_past_shape *shape,
                          struct pc_error *err);

/* The latest benchmark of this source and shape, on the series' leaderboard and GPU. */
int pc_history_benchmark_of(struct pc_past_shape *out, struct pc_history *history,
                            const struct pc_series *series, const char *sha256,
                            const struct pc_shape *shape, struct pc_error *err);

#endif
