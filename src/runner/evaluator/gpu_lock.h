#ifndef PC_RUNNER_EVALUATOR_GPU_LOCK_H
#define PC_RUNNER_EVALUATOR_GPU_LOCK_H

/* A benchmark that shares its GPU with others: see pc_gpu_lock. */

#include "runner/evaluator/evaluator.h"

/* As pc_evaluator_run, for a job whose request has a GPU lock. The pass's news is not told. */
int pc_evaluator_run_with_lock(struct pc_evaluator *evaluator, const struct pc_evaluator_pass *pass,
                               struct pc_trial *trial, struct pc_error *err);

#endif
