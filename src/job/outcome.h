/* What came of a test, benchmark or leaderboard submission, on any backend. */
#ifndef PC_JOB_OUTCOME_H
#define PC_JOB_OUTCOME_H

#include "base/arena.h"
#include "job/execution.h"
#include "job/request.h"
#include "job/task.h"

/* A test or a benchmark shape. Times that were not measured are NAN. */
struct pc_case {
    int index;
    const char *spec;
    bool passed;
    const char *detail; /* or NULL */
    double mean_ns, err_ns, best_ns, worst_ns, runs;
};

struct pc_cases {
    struct pc_case *items;
    size_t count;
};

/* A ranked submission has a test, a benchmark and a leaderboard stage, public and then secret. */
struct pc_stage {
    const char *mode, *runner, *start_time, *end_time;
    bool secret, passed;
    double score_s; /* or NAN */
};

enum { PC_MOST_STAGES = 64 };

/* How a kernel failed. A fault of the service, the machine or a profiler is none of these. */
enum pc_fault {
    PC_NO_FAULT,
    PC_FAULT_WRONG_OUTPUT,
    PC_FAULT_CRASHED,
    PC_FAULT_TIMEOUT,
    PC_FAULT_COMPILE_ERROR,
};

/* As JSON and the history spell them; ends with NULL. */
extern const char *const pc_fault_names[];

/* Start with zeroes and the fields down to `detail`; its strings are borrowed or in `arena`. */
struct pc_outcome {
    enum pc_mode mode;
    bool local;
    long long submission_id; /* hosted only */
    const char *leaderboard, *gpu, *file_name;
    bool done;
    const char *job_status, *job_error; /* the service's words, or NULL */
    const char *source;                 /* as the service has it, or NULL */
    cJSON *detail;                      /* the service's reply, which the outcome owns, or NULL */

    /* Filled by pc_outcome_add_stage. */
    struct pc_stage stages[PC_MOST_STAGES];
    size_t stage_count;
    struct pc_cases tests, benchmarks;
    bool has_ranked_times;      /* `benchmarks` are the leaderboard stage's */
    struct pc_execution failed; /* the first public stage that did not pass, without its `result` */
    const char *out,
        *errors;             /* what the public stages printed, in order; NULL if it is not known */
    struct pc_error failure; /* PC_OK until a stage fails or pc_outcome_judge finds a fault */

    /* Filled by pc_outcome_judge. */
    bool passed, ranked;
    double public_s, secret_s; /* or NAN */
    bool was_stopped;          /* by the user, so it has only the shapes that were finished */

    double run_s; /* on the user's own compute, of its longest stage; or 0 */

    /* The first error of a compiler or the sanitizer, in the user's terms, or NULL. */
    const char *first_error;

    struct pc_arena arena;
};

/* Copies what it needs. A later stage's tests or times replace an earlier one's. */
int pc_outcome_add_stage(struct pc_outcome *outcome, const struct pc_stage *stage,
                         const struct pc_execution *execution, struct pc_error *err);
/* Call once, after the last stage. A local outcome needs no secret stage and is never ranked. */
void pc_outcome_judge(struct pc_outcome *outcome);
enum pc_fault pc_outcome_fault(const struct pc_outcome *outcome);
/*
 * An evaluator numbers the shapes that it was given. This gives each its index in the task, by its
 * spec. `request`, unless it is NULL, tells which shapes were given, for a spec that does not.
 */
void pc_outcome_number_shapes(struct pc_outcome *outcome, const struct pc_task *task,
                              const struct pc_request *request);
/* The output worth showing: that of the stage that failed, or else of all that passed. */
struct pc_execution pc_outcome_output(const struct pc_outcome *outcome);
void pc_outcome_release(struct pc_outcome *outcome);

#endif
