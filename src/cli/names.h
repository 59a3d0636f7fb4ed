#ifndef PC_CLI_NAMES_H
#define PC_CLI_NAMES_H

/* The names that shells offer as completions, one on each line. */

#include "cli/command.h"

/* Asks the service at most once an hour, and prints those it last had if that fails. */
int pc_print_board_names(struct pc_cli *cli, struct pc_error *err);
/* The @ references, with those of the latest runs in this worktree. */
int pc_print_references(struct pc_cli *cli, struct pc_error *err);

#endif
