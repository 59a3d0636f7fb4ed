/* Finds out which problem the user is working on, in a folder that `popcorn setup` made. */
#ifndef PC_CLI_SETUP_FOLDER_H
#define PC_CLI_SETUP_FOLDER_H

#include "cli/command.h"

struct pc_problem_name {
    const char *leaderboard;
    const char *gpu; /* NULL unless it comes from the folder */
};

/* The command's operand, or else that of the folder around the working directory. */
int pc_cli_problem(struct pc_problem_name *out, struct pc_cli *cli, struct pc_error *err);

#endif
