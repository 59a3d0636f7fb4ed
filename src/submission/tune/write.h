/* Puts a variant's values into the user's files. */
#ifndef PC_SUBMISSION_TUNE_WRITE_H
#define PC_SUBMISSION_TUNE_WRITE_H

#include "submission/tune/space.h"

/* Finds out beforehand whether the files that hold the constants can be replaced. */
int pc_space_probe_files(const struct pc_space *space, struct pc_error *err);
/*
 * Every other byte stays, in whatever encoding. So do the owner, the permissions and any hard
 * links. Each file is replaced whole or not at all, where that allows it, and none is if one has
 * been edited since it was read.
 */
int pc_space_write(const struct pc_space *space, const struct pc_point *point,
                   struct pc_error *err);

#endif
