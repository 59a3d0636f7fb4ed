/* A sandbox in the user's own Modal account, reached through Modal's Python SDK. */
#ifndef PC_RUNNER_REMOTE_MODAL_H
#define PC_RUNNER_REMOTE_MODAL_H

#include "runner/remote/target.h"

/* Spells the target's place, a GPU, as Modal does. Failure is PC_EUSAGE. */
int pc_modal_name_gpu(struct pc_target *target, struct pc_error *err);
/* The seconds after which Modal ends the sandbox, whatever has become of popcorn. */
long long pc_modal_time_limit(const struct pc_target *target);
void pc_modal_command(struct pc_words *command, const struct pc_target *target);
/* Amends the error of a sandbox that did not start, by that command's exit status. */
void pc_modal_explain(int status, struct pc_error *err);

#endif
