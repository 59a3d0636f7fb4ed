/* A hosted leaderboard's task, kept in $XDG_CACHE_HOME/popcorn/tasks for each service. */
#ifndef PC_FLOW_TASK_CACHE_H
#define PC_FLOW_TASK_CACHE_H

#include "hosted/service.h"
#include "job/task.h"

/* Start with zeroes and the first two members. */
struct pc_task_lookup {
    double fresh_s; /* a copy that is younger than this is used without asking */
    enum pc_persistence persistence;
    bool is_stale;               /* a copy stood in for the service */
    double stale_s;              /* its age */
    struct pc_error cache_fault; /* PC_OK, or why the task could not be kept */
};

/*
 * Uses a copy that is fresh, else asks the service, and falls back on an older copy if
 * that cannot be reached. `task` starts zeroed; release it whether or not this succeeds.
 */
int pc_task_of_board(struct pc_task *task, struct pc_task_lookup *lookup,
                     struct pc_service *service, const char *board, struct pc_error *err);

#endif
