/* Finds out what a job's result depends on, on the machine where it is about to run. */
#ifndef PC_RUNNER_EVALUATOR_MACHINE_H
#define PC_RUNNER_EVALUATOR_MACHINE_H

#include "job/conditions.h"
#include "runner/remote/host.h"

/* The task's files and the submission must be in the host's workspace. */
int pc_machine_probe(struct pc_machine *out, struct pc_host *host, const struct pc_task *task,
                     struct pc_error *err);

#endif
