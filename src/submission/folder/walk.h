/* Lists a folder, and judges all that can be judged without reading a file. */
#ifndef PC_SUBMISSION_FOLDER_WALK_H
#define PC_SUBMISSION_FOLDER_WALK_H

#include "submission/folder/entries.h"

/*
 * Appends what is not hidden or a cache. A file that nothing rules out is PC_LEFT_UNUSED, for
 * pc_folder_choose to take. `name` is the folder's own in the bundle, and may be empty. `home`
 * is the main file's folder, without links.
 */
int pc_folder_walk(struct pc_folder_entries *entries, const char *path, const char *name,
                   const char *home, struct pc_arena *arena, struct pc_error *err);

#endif
