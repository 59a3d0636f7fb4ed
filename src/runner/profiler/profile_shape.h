/* The passes that profile one shape of a task: a trace of the whole call, and then the counters. */
#ifndef PC_RUNNER_PROFILER_PROFILE_SHAPE_H
#define PC_RUNNER_PROFILER_PROFILE_SHAPE_H

#include "runner/evaluator/evaluator.h"

/* Fills a zeroed trial. Fails for a fault of the target. */
int pc_profile_shape(struct pc_evaluator *evaluator, const char *spec, struct pc_trial *trial,
                     struct pc_error *err);

#endif
