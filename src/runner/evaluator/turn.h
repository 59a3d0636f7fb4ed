#ifndef PC_RUNNER_EVALUATOR_TURN_H
#define PC_RUNNER_EVALUATOR_TURN_H

/* A benchmark that shares its GPU with others: see pc_gpu_turn. */

#include "runner/evaluator.h"

/* As pc_evaluator_run, for a job whose request has a turn. The pass's news is not told. */
int pc_evaluator_run_in_turn(struct pc_evaluator *evaluator, const struct pc_evaluator_pass *pass,
                             struct pc_trial *trial, struct pc_error *err);

#endif
