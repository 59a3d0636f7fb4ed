#ifndef PC_CLI_VENUE_H
#define PC_CLI_VENUE_H

/* Where a file is to run, for the commands that submit. */

#include "cli/command.h"
#include "cli/progress.h"
#include "cli/target_args.h"
#include "flow/venue.h"

struct pc_venue_args {
    const char *leaderboard, *gpu, *task, *note;
    struct pc_strings with;
    struct pc_integers shapes;
    bool local, wait_for_quota, fresh;
    struct pc_target_args target;
};

/* For a PC_OPT_GROUP row. */
extern const struct pc_option pc_venue_options[];

typedef int pc_venue_work(struct pc_cli *cli, const struct pc_venue *venue,
                          struct pc_progress *progress, const void *context, struct pc_error *err);

/* Checks the submission if it goes to the service, sets the venue up, calls `work`, and closes it.
 */
int pc_with_venue(struct pc_cli *cli, const struct pc_venue_args *args,
                  const struct pc_submission *submission, pc_venue_work *work, const void *context,
                  struct pc_error *err);

/* Takes the leaderboard and GPU that `args` name, or else those of the submission's directives. */
int pc_read_destination(struct pc_cli *cli, struct pc_request *request,
                        const struct pc_venue_args *args, struct pc_error *err);

/* Notes what a verdict needs to suggest commands. `flag` is one more option for them, or NULL. */
int pc_note_invocation(struct pc_cli *cli, struct pc_request *request,
                       const struct pc_venue_args *args, const char *flag, struct pc_error *err);

/* From the folder `path`, which names the leaderboard if nothing else does; or from the service. */
int pc_cli_load_task(struct pc_cli *cli, struct pc_task *task, struct pc_origin *origin,
                     const char *path, struct pc_error *err);

#endif
