/* The target's half of a workspace, in POSIX shell. */
#ifndef PC_RUNNER_SHELL_CODE_H
#define PC_RUNNER_SHELL_CODE_H

/* Expects pc_tag, and the user's input on descriptor 4. Defines the functions that requests call.
 */
extern const char pc_shell_functions[];

#endif
