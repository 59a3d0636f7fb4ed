/* Runs the cases of a verification on the user's own compute. */
#ifndef PC_RUNNER_VERIFY_CASES_H
#define PC_RUNNER_VERIFY_CASES_H

#include "job/verify_case.h"
#include "runner/evaluator/evaluator.h"

/* Start with zeroes, but for `is_cold`. The results of cases borrow from it. */
struct pc_case_runner {
    bool is_cold; /* it compiles afresh, with line numbers, into caches of the workspace's own */
    struct pc_evaluator evaluator;
    double compile_s;      /* all that was spent on compiling so far */
    double build_s;        /* of that, a CUDA task's one build */
    double longest_call_s; /* that has returned, less what is known to be compiling */

    struct pc_local_job job;
    struct pc_request request;
    cJSON *reports;
    struct pc_arena arena;
};

enum pc_case_way {
    PC_WAY_PROBED,  /* through verify.py */
    PC_WAY_CONTROL, /* the same, with the task's reference in the kernel's place */
    PC_WAY_DIRECT,  /* the evaluator by itself, which knows no probes but the one of times */
};

/* One fresh process. It may end before its last case, and does after one that is not passed. */
struct pc_case_batch {
    enum pc_case_way way;
    struct pc_verify_case *const *cases;
    size_t count;
    const struct pc_verify_shape *shapes;
    double now_s;        /* on the clock of the cases' deadlines */
    double limit_s;      /* from now */
    bool is_strict;      /* the limit includes compiling */
    bool is_timed_alike; /* the shapes' times include a start, so they can show a hang */
    /* Or NULL. Hears which case is running. */
    void (*on_case)(void *context, const struct pc_verify_case *item);
    void *context;
};

/* The runner must stay in place. Close it whether or not this succeeds. */
int pc_case_runner_open(struct pc_case_runner *runner, const struct pc_local_job *job,
                        struct pc_observer *observer, struct pc_error *err);
void pc_case_runner_close(struct pc_case_runner *runner);

/* Fills in the results. Fails for a fault of the target, or if the machine lacks what it needs. */
int pc_cases_run(struct pc_case_runner *runner, const struct pc_case_batch *batch,
                 struct pc_error *err);

/* For the files that implement this folder. */

/* Adds the NAME=VALUE words of a cold runner. */
void pc_add_cache_settings(struct pc_words *words, const struct pc_case_runner *runner);
/* The pass that runs a batch. `words` has the start of its prefix, and its arena holds the rest. */
int pc_batch_pass(struct pc_evaluator_pass *pass, struct pc_words *words,
                  struct pc_case_runner *runner, const struct pc_case_batch *batch,
                  struct pc_error *err);
int pc_run_probed(struct pc_case_runner *runner, const struct pc_case_batch *batch,
                  struct pc_error *err);
int pc_run_directly(struct pc_case_runner *runner, const struct pc_case_batch *batch,
                    struct pc_error *err);
/* Fills in a crash: what ended the process, and what it printed last. */
void pc_case_note_crash(struct pc_case_result *result, struct pc_case_runner *runner,
                        const struct pc_execution *execution);
/* The runner takes the tree over, and returns it. NULL stays NULL. */
cJSON *pc_case_runner_keep(struct pc_case_runner *runner, cJSON *tree);

#endif
