/* Asks git what it ignores. A .gitignore outside any repository counts too. */
#ifndef PC_SUBMISSION_FOLDER_GIT_IGNORE_H
#define PC_SUBMISSION_FOLDER_GIT_IGNORE_H

#include "base/os/file.h"

/* Start with a zeroed one. */
struct pc_git_ignore {
    char spare[PC_PATH_MAX]; /* an empty repository, made when a folder has rules but none */
};

/*
 * Sets one flag for each of the names in a folder, whose path is absolute and has no links. Fails
 * if there may be rules and git cannot tell.
 */
int pc_git_ignores(bool *is_ignored, struct pc_git_ignore *git, const char *folder,
                   const char *const *names, size_t count, struct pc_error *err);
void pc_git_ignore_release(struct pc_git_ignore *git);

#endif
