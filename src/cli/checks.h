/* Loading and checking a submission, for `popcorn check` and `popcorn submit`. */
#ifndef PC_CLI_CHECKS_H
#define PC_CLI_CHECKS_H

#include "cli/command.h"
#include "job/submission.h"
#include "submission/sources.h"

/* --with, for a PC_OPT_GROUP row at a struct pc_strings. */
extern const struct pc_option pc_with_options[];

/* Both say what was converted, and what folders gave. Release the result whether or not they
 * succeed. */
int pc_cli_load_sources(struct pc_cli *cli, struct pc_sources *sources,
                        const struct pc_source_paths *paths, struct pc_error *err);
int pc_cli_load_submission(struct pc_cli *cli, struct pc_submission *submission,
                           const struct pc_source_paths *paths, struct pc_error *err);
/* Fails with each problem as "file:line:column: message". `leaderboard` may be NULL. */
int pc_cli_check(struct pc_cli *cli, const struct pc_submission *submission,
                 const char *leaderboard, struct pc_error *err);
/* Fails in the same way if KernelGuard is installed and refuses the submission or a Python part. */
int pc_cli_run_kernelguard(struct pc_cli *cli, const struct pc_submission *submission,
                           const struct pc_sources *sources, struct pc_error *err);

#endif
