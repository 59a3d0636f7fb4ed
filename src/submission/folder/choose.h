/* Chooses, among the files of --with's folders, those that the kernel can use. */
#ifndef PC_SUBMISSION_FOLDER_CHOOSE_H
#define PC_SUBMISSION_FOLDER_CHOOSE_H

#include "submission/folder/entries.h"

/*
 * Gives each entry its verdict, and reads those that it takes. `named` are the main file and the
 * files that were named one by one. Fails if the kernel needs something that is left out.
 */
int pc_folder_choose(struct pc_folder_entries *entries, const struct pc_input_file *named,
                     size_t named_count, struct pc_arena *arena, struct pc_error *err);

#endif
