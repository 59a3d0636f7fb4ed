/* Opens the session that a command's options describe. */
#ifndef PC_CLI_SESSION_H
#define PC_CLI_SESSION_H

#include "cli/progress.h"
#include "cli/session_args.h"
#include "flow/session.h"

/* Applies the time limits and --wait-for-quota, and starts the clock. */
void pc_apply_timeouts(struct pc_service *service, const struct pc_wait_args *wait,
                       bool waits_for_quota);

struct pc_session_work {
    int (*run)(struct pc_cli *cli, struct pc_session *session, const void *context,
               struct pc_error *err);
    const void *context;
};

/*
 * Each opens the session, which has its first members, does the work, and closes it. The service
 * has the user's id.
 */
int pc_with_hosted_session(struct pc_cli *cli, struct pc_session *session,
                           struct pc_service *service, const struct pc_place_args *place,
                           const struct pc_session_work *work, struct pc_error *err);
int pc_with_local_session(struct pc_cli *cli, struct pc_session *session,
                          const struct pc_place_args *place, const struct pc_session_work *work,
                          struct pc_error *err);
/* One or the other, for `try` and `tune`, which ask for nothing that is missing. */
int pc_with_loop_session(struct pc_cli *cli, const struct pc_submission *submission,
                         const struct pc_place_args *place, const struct pc_capture_args *capture,
                         const struct pc_session_work *work, struct pc_error *err);

#endif
