/* Making errors. Messages are lower case, lead with what went wrong and quote their subject. */
#ifndef PC_BASE_ERROR_H
#define PC_BASE_ERROR_H

#include <popcorn/error.h>

#define PC_PRINTF(format_index, first_argument)                                                    \
    __attribute__((format(printf, format_index, first_argument)))
#define PC_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Replaces the whole error. The arguments may point into err itself. */
void pc_error_set(struct pc_error *err, enum pc_status status, const char *format, ...)
    PC_PRINTF(3, 4);
/* The same, followed by ": " and the text of errno. errno is preserved. */
void pc_error_set_errno(struct pc_error *err, enum pc_status status, const char *format, ...)
    PC_PRINTF(3, 4);
void pc_error_set_hint(struct pc_error *err, const char *format, ...) PC_PRINTF(2, 3);
/* Puts "<context>: " before the message, and keeps the status and the hint. */
void pc_error_prefix(struct pc_error *err, const char *format, ...) PC_PRINTF(2, 3);

/* Each is worth -1, so that a failure takes one statement. Macros let analysers see the value. */
#define pc_fail(...) (pc_error_set(__VA_ARGS__), -1)
#define pc_fail_errno(...) (pc_error_set_errno(__VA_ARGS__), -1)
#define pc_fail_memory(err) pc_fail(err, PC_EIO, "out of memory")
/* These two amend an error that is already set. */
#define pc_hint(...) (pc_error_set_hint(__VA_ARGS__), -1)
#define pc_context(...) (pc_error_prefix(__VA_ARGS__), -1)

int pc_status_exit_code(enum pc_status status);

#endif
