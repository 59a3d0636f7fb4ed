/* The folder that `popcorn setup` makes: a starter, and instructions for an agent. */
#ifndef PC_STORE_WORKSPACE_H
#define PC_STORE_WORKSPACE_H

#include "base/file.h"

struct pc_workspace {
    const char *directory; /* relative; "-1", "-2" and so on is added if it is taken */
    const char *leaderboard, *gpu, *competition;
    const struct pc_buf *starter;
};

/* Overwrites nothing, and leaves nothing on failure. `created` gets the folder's path. */
int pc_workspace_create(char created[PC_PATH_MAX], const struct pc_workspace *workspace,
                        struct pc_error *err);

#endif
