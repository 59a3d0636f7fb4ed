/* The parts of `popcorn submit`: one function for each backend, and what they share. */
#ifndef PC_CLI_SUBMIT_H
#define PC_CLI_SUBMIT_H

#include "cli/command.h"
#include "cli/submit_local.h"
#include "job/outcome.h"

/* The options for waiting on a service, which `popcorn wait` takes too. */
struct pc_wait_args {
    struct pc_given_number timeout, idle_timeout;
    const char *output, *artifacts_dir, *note;
};

extern const struct pc_option pc_wait_options[];

struct pc_submit_args {
    const char *leaderboard, *gpu, *mode;
    bool profile, profile_brev;
    struct pc_given_integer benchmark_index, launch_count;
    const char *kernel_name, *kernel_name_base;
    bool wait_for_quota, detach, no_check;
    struct pc_wait_args wait;
    bool local;
    struct pc_local_args own;
};

struct pc_connection;
struct pc_service;

/* Applies --timeout, --idle-timeout and --wait-for-quota, and starts the clock. */
void pc_apply_timeouts(struct pc_service *service, const struct pc_submit_args *args);
/* The command that picks a job up. */
const char *pc_wait_command(struct pc_cli *cli, const char *job, bool brev);
/* Hints at it, if `err` is a fault that the job outlives. Returns -1. */
int pc_hint_resume(struct pc_cli *cli, const char *job, bool brev, struct pc_error *err);

/* The request is whole and checked. */
int pc_submit_hosted(struct pc_cli *cli, struct pc_connection *connection,
                     const struct pc_submit_args *args, const struct pc_request *request,
                     struct pc_error *err);
/* `request` is NULL for a submission that was made earlier. */
int pc_await_submission(struct pc_cli *cli, struct pc_connection *connection,
                        const struct pc_wait_args *args, const struct pc_request *request,
                        long long id, struct pc_error *err);
/* With a `job_id` it picks that job up, and the request is not sent. */
int pc_submit_brev(struct pc_cli *cli, struct pc_connection *connection,
                   const struct pc_submit_args *args, const struct pc_request *request,
                   const char *job_id, struct pc_error *err);

/* Where a judged outcome came from and goes to. */
struct pc_delivery {
    const struct pc_submission *submission; /* NULL if the source is not at hand */
    const char *backend, *service;          /* as in pc_profile_job */
    const char *output, *note;              /* each may be NULL */
};

/* Prints the outcome, saves --output and records it. Fails with the outcome's own failure. */
int pc_deliver_outcome(struct pc_cli *cli, const struct pc_outcome *outcome,
                       const struct pc_delivery *delivery, struct pc_error *err);

#endif
