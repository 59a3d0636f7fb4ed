#ifndef PC_RUNNER_PROFILER_ROCPROF_H
#define PC_RUNNER_PROFILER_ROCPROF_H

/* Runs a program under rocprofv3: once for the trace, and then once for each group of counters. */

#include "runner/profiler/profiler.h"

/* Adds the options for a trace into this folder. */
void pc_rocprof_wrap(struct pc_words *argv, const char *folder);

/* As pc_trial_run, for a step that was wrapped. The trial is that of the trace. */
int pc_rocprof_run(struct pc_trial *trial, const struct pc_profiler *profiler, struct pc_host *host,
                   const struct pc_step *step, struct pc_error *err);

#endif
