/* The jobs that run on the user's own compute. */
#ifndef PC_RUNNER_LOCAL_H
#define PC_RUNNER_LOCAL_H

#include "job/outcome.h"
#include "job/pairing.h"
#include "runner/evaluator/evaluator.h"

/* Fails with PC_EUSAGE unless the task has the shapes that the request needs. */
int pc_local_check(const struct pc_request *request, const struct pc_task *task,
                   struct pc_error *err);
/* The shapes that a benchmark times: those that the request names, else the ranked ones. */
struct pc_task_shapes pc_local_shapes(const struct pc_request *request, const struct pc_task *task,
                                      struct pc_arena *arena);

/* Fills the job's machine, and runs nothing of the kernel. */
int pc_local_probe(const struct pc_local_job *job, struct pc_observer *observer,
                   struct pc_error *err);
/*
 * Test, benchmark or leaderboard mode. Fills and judges the outcome, which the caller releases
 * whatever happens. A kernel that does not pass is no failure here.
 */
int pc_local_evaluate(struct pc_outcome *outcome, const struct pc_local_job *job,
                      struct pc_observer *observer, struct pc_error *err);
/* After so long in one call or wait, a test or a benchmark is ended. 0 if there is no baseline. */
double pc_local_hang_limit_s(const struct pc_local_job *job);
/*
 * Times the job's submission against a rival, on the shapes of its benchmark. Where that cannot be
 * done it is no failure, and the pairing says why.
 */
int pc_local_pair(struct pc_pairing *out, struct pc_arena *arena, const struct pc_local_job *job,
                  const struct pc_buf *rival, struct pc_observer *observer, struct pc_error *err);
/* Adds each selected shape to the run: in turn, or on Slurm side by side. */
int pc_local_profile(struct pc_run *run, const struct pc_local_job *job,
                     struct pc_observer *observer, struct pc_error *err);

struct pc_program_job {
    const char *const *argv;
    const struct pc_target *target;
    struct pc_profiler profiler;
    bool chooses_tool;   /* by the GPU, in place of the profiler's */
    double time_limit_s; /* may be INFINITY */
};

/* Profiles any program, as the run's one shape. What it prints goes to the observer. */
int pc_program_profile(struct pc_run *run, const struct pc_program_job *job,
                       struct pc_observer *observer, struct pc_error *err);

#endif
