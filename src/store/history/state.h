/* The folder that holds the history and what goes with it: $XDG_STATE_HOME/popcorn. */
#ifndef PC_STORE_HISTORY_STATE_H
#define PC_STORE_HISTORY_STATE_H

#include "base/os/file.h"

/* Absolute. Fails with PC_EIO if there is no home. */
int pc_state_path(char out[PC_PATH_MAX], const char *name, struct pc_error *err);
/* A place in the subfolder `kind` that belongs to `key`, which may be any text. */
int pc_state_path_for(char out[PC_PATH_MAX], const char *kind, const char *key,
                      struct pc_error *err);
/* Like pc_make_directories, but the last one is for this user alone. */
int pc_make_private_directories(const char *path, struct pc_error *err);
/*
 * Makes a private file, with its folders, and returns a descriptor that holds a lock on it; or -1.
 * The lock shows other processes that this one lives.
 */
int pc_state_make_locked(const char *path);
/* Removes the folder's files that are older than this. */
void pc_state_remove_old(const char *path, double seconds);

#endif
