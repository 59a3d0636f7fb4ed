/* Tells a task's own files from the user's. */
#ifndef PC_SUBMISSION_TASK_FILES_H
#define PC_SUBMISSION_TASK_FILES_H

#include <stdbool.h>

/* Whether the evaluator has imported a module of this name before it imports the submission. */
bool pc_is_task_module(const char *name);
/* Whether a file is the task.yml of `task`, which is that or its folder, or one that it lists. */
bool pc_task_has_file(const char *task, const char *path);

#endif
