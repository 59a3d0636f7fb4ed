/* The two groups of options that the commands which run a submission share. */
#ifndef PC_CLI_SESSION_ARGS_H
#define PC_CLI_SESSION_ARGS_H

#include "cli/command.h"
#include "cli/target_args.h"
#include "job/request.h"

/* Those that `popcorn wait` takes too. */
struct pc_wait_args {
    struct pc_given_number timeout, idle_timeout;
    const char *note;
};

/* Where to run, and on which shapes. */
struct pc_place_args {
    const char *leaderboard, *gpu, *task;
    struct pc_strings with;
    struct pc_integers shapes;
    bool local, wait_for_quota, no_check;
    struct pc_target_args target;
    struct pc_wait_args wait;
};

/* What a profile captures. */
struct pc_capture_args {
    const char *kernel_name, *kernel_name_base, *artifacts_dir;
    struct pc_given_integer launch_count, warmup;
    bool no_wrap;
};

/* For PC_OPT_GROUP rows. */
extern const struct pc_option pc_wait_options[], pc_place_options[], pc_capture_options[];

#define PC_ARTIFACTS_OPTION(at)                                                                    \
    {                                                                                              \
        .name = "artifacts-dir", .kind = PC_OPT_PATH, .placeholder = "DIR", .offset = (at),        \
        .help = "put a profile's run directory under DIR"                                          \
    }

/* The first option that puts the run on the user's own compute, such as "--task"; or NULL. */
const char *pc_place_is_local(const struct pc_place_args *place);
/* The first that was given of those that only a profile takes, or NULL. */
const char *pc_capture_args_first(const struct pc_capture_args *capture);

/*
 * Fills in a request that has its submission, from the options and the submission's directives. Its
 * leaderboard and GPU stay NULL if neither names them. `capture` may be NULL.
 */
int pc_request_from_args(struct pc_request *request, struct pc_cli *cli,
                         const struct pc_place_args *place, const struct pc_capture_args *capture,
                         struct pc_error *err);

#endif
