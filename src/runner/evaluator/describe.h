/* What a local run's manifest says about its machine and its configuration. */
#ifndef PC_RUNNER_EVALUATOR_DESCRIBE_H
#define PC_RUNNER_EVALUATOR_DESCRIBE_H

#include "runner/evaluator/evaluator.h"

/* `job` is NULL for a program, which has no task. */
int pc_describe_local_run(struct pc_run *run, const struct pc_local_job *job, const cJSON *system,
                          struct pc_error *err);

#endif
