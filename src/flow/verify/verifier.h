/* A verification that is under way, for the files that implement verify.h. */
#ifndef PC_FLOW_VERIFY_VERIFIER_H
#define PC_FLOW_VERIFY_VERIFIER_H

#include "analysis/verify/plan.h"
#include "flow/verify/verify.h"
#include "runner/verify/cases.h"

struct pc_verifier {
    struct pc_verification *out;
    struct pc_arena *arena; /* the result's */
    const struct pc_verify_options *options;
    struct pc_job job;
    struct pc_observer *observer;
    struct pc_case_runner runner;
    struct pc_planner planner;
    double started;
    double reserve; /* the share of the time that is kept for later */

    bool is_direct; /* popcorn cannot stand between this evaluator and the kernel */
    bool is_dropped[PC_VERIFY_CHECKS]; /* the check's other cases would tell nothing new */
    bool cannot_run; /* the submission does not load, hangs, or compiles for ever */
    const struct pc_verify_case *stuck; /* in the kernel for long, when the time ran out */
};

/* Whether verify.py can run the task, and its checker is in PyTorch. */
bool pc_can_listen_to(const struct pc_task *task);

/* In a call. An evaluator's pool would then wait for ever, so it is no use for a second look. */
bool pc_case_ended_its_process(const struct pc_verify_case *item);

/* How much of its time is used. Compiling does not count, unless it is quick. */
double pc_verifier_clock_s(const struct pc_verifier *verifier);
/* Runs these cases in a fresh process, to settle a doubt, even if the time is up. */
int pc_verifier_rerun(struct pc_verifier *verifier, enum pc_case_way way,
                      struct pc_verify_case *cases, size_t count, struct pc_error *err);
/*
 * Has the reference take the cases, and gives it the same results. If the task has none that passes
 * its first test, they are PC_CASE_UNFIT.
 */
int pc_verifier_control(struct pc_verifier *verifier, struct pc_verify_case *cases, size_t count,
                        struct pc_error *err);
/* The command, "submit" or "verify", that repeats one input. */
const char *pc_verifier_next(struct pc_verifier *verifier, const char *command, const char *spec);

/* Runs the planned cases that are waiting, until none is left that has time. */
int pc_verifier_run_cases(struct pc_verifier *verifier, struct pc_error *err);
/* Adds them to the coverage. Call it once. */
void pc_verifier_count_cases(struct pc_verifier *verifier);

/*
 * Finds out whose fault a case is that did not pass, and what kind. `batch` has the cases that ran
 * in its process. Unless the kernel is to blame, the case ends up as PC_CASE_REFUSED or _UNFIT.
 */
int pc_verifier_blame(struct pc_verifier *verifier, const struct pc_case_batch *batch,
                      struct pc_verify_case *item, struct pc_error *err);
bool pc_ran_out_of_memory(const struct pc_case_result *result);
/* Looks at what a probe has measured in a case that passed. */
void pc_verifier_judge_pass(struct pc_verifier *verifier, struct pc_verify_case *item);
/* Each of these adds its problems, remarks and coverage. */
int pc_verifier_judge_times(struct pc_verifier *verifier, struct pc_error *err);
void pc_verifier_judge_compile(struct pc_verifier *verifier);
int pc_verifier_sanitize(struct pc_verifier *verifier, struct pc_error *err);
/* Why that has nothing to run, or NULL. */
const char *pc_verifier_sanitizer_obstacle(const struct pc_verifier *verifier);
/* Fills in the precisions, for a kernel of FP32 tensors that has passed so far. */
int pc_verifier_try_precisions(struct pc_verifier *verifier, struct pc_error *err);

#endif
