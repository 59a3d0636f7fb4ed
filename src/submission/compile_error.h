/* The first error of a compiler, out of all that a failed evaluator printed. */
#ifndef PC_SUBMISSION_COMPILE_ERROR_H
#define PC_SUBMISSION_COMPILE_ERROR_H

#include "job/execution.h"
#include "job/submission.h"

/*
 * Writes it in the user's terms: `kernel.py:13: identifier "bin" is undefined`. It knows the errors
 * of nvcc, GCC, Clang, Triton and Python's parser. False if there is none, or no submission.
 */
bool pc_first_compile_error(char *out, size_t size, const struct pc_execution *execution,
                            const struct pc_submission *submission);
/* Words a kernel's failure by that error. */
void pc_blame_compile_error(struct pc_error *failure, const char *error);
/* "kernel.py:13" for a tool's path and line. `text` is that line, or NULL. */
const char *pc_user_place(struct pc_arena *arena, const struct pc_submission *submission,
                          const char *path, unsigned long line, const char *text);

#endif
