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

int pc_submit_hosted(struct pc_cli *cli, const struct pc_submit_args *args,
                     struct pc_request *request, bool mode_is_known, struct pc_error *err);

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
