/* The package popcorn_runner on a host, and its fork servers. See its __main__.py. */
#ifndef PC_RUNNER_EVALUATOR_PYTHON_RUNNER_H
#define PC_RUNNER_EVALUATOR_PYTHON_RUNNER_H

#include "runner/remote/host.h"

/* Adds the start of a command for one of its jobs, and puts it on the host if need be. */
int pc_runner_command(struct pc_words *argv, struct pc_host *host, const char *job,
                      struct pc_error *err);
/*
 * These fail only for a fault of the target: without a server, jobs run as plain processes. The
 * modules to import are chosen from the files in root/work.
 */
int pc_runner_serve(struct pc_host *host, struct pc_error *err);
/* Starts a profiler, whose command line ends with "--", for the job "profile" to take over. */
int pc_runner_stand_by(struct pc_host *host, const char *const *profiler, struct pc_error *err);

#endif
