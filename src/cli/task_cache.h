/* A hosted leaderboard's task, kept in $XDG_CACHE_HOME/popcorn/tasks for each service. */
#ifndef PC_CLI_TASK_CACHE_H
#define PC_CLI_TASK_CACHE_H

#include "cli/command.h"
#include "job/task.h"

/*
 * Uses a copy that is under an hour old, else asks the service, and falls back on an older copy if
 * that cannot be reached. `task` starts zeroed; release it whether or not this succeeds.
 */
int pc_task_of_board(struct pc_task *task, struct pc_cli *cli, const char *board,
                     struct pc_error *err);

#endif
