/* Loading and checking a submission, for `popcorn check` and `popcorn submit`. */
#ifndef PC_CLI_CHECKS_H
#define PC_CLI_CHECKS_H

#include "cli/command.h"
#include "job/submission.h"

/* Says so if the file was converted. Release the submission whether or not this succeeds. */
int pc_cli_load_submission(struct pc_cli *cli, struct pc_submission *submission, const char *path,
                           struct pc_error *err);
/* Fails with each problem as "file:line:column: message". `leaderboard` may be NULL. */
int pc_cli_check(struct pc_cli *cli, const struct pc_submission *submission,
                 const char *leaderboard, struct pc_error *err);

#endif
