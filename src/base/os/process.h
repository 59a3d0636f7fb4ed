/*
 * Child processes, from argument vectors. A child never inherits the user's id or the admin token,
 * and starts with every signal at its default. Any thread may call these.
 */
#ifndef PC_BASE_OS_PROCESS_H
#define PC_BASE_OS_PROCESS_H

#include <stdint.h>
#include <sys/types.h>

#include "base/buf.h"

/*
 * Runs a program, found on the PATH, with no input, and appends its stdout to `out` (which may be
 * NULL). Fails with PC_EINPUT if it cannot start (errno is then ENOENT for a missing one), does not
 * exit with 0 (the message quotes its stderr), overfills `out`, or outlasts the time limit. Its
 * whole process group is then ended. `argv` ends with NULL.
 */
int pc_process_output(struct pc_buf *out, const char *const *argv, double time_limit_s,
                      struct pc_error *err);
/* The same, with stdout written to a descriptor. */
int pc_process_output_to(int fd, const char *const *argv, double time_limit_s,
                         struct pc_error *err);

struct pc_filter {
    const char *const *argv;
    const char *input;
    size_t input_size;
    double time_limit_s;
    int highest_status; /* of those that are no failure: 1 for grep */
};

/* The same as pc_process_output, for a program that reads its standard input. */
int pc_process_filter(struct pc_buf *out, const struct pc_filter *filter, struct pc_error *err);

/* Whether the program is on the PATH. */
bool pc_is_installed(const char *program);
/* Starts a program, such as a browser, with no input or output, and leaves it running. */
int pc_process_launch(const char *const *argv, struct pc_error *err);

enum { PC_PROCESS_EXTRA_FD = 3 };

struct pc_process_plan {
    const char *const *argv;
    /* Ours, to become the child's 0, 1, 2 and PC_PROCESS_EXTRA_FD; -1 gives it /dev/null. */
    int fds[4];
    /* Stays in our process group, so that it can prompt on the terminal and gets its Ctrl-C. */
    bool foreground;
};

struct pc_process {
    intptr_t id;    /* its number or its handle; 0 once it has ended */
    intptr_t group; /* likewise; 0 if it is in ours */
    int status;     /* its exit status, or minus the signal that ended it */
};

/* A pipe that children do not inherit. */
int pc_pipe(int ends[2], struct pc_error *err);
/* Closes a descriptor unless it is -1, and sets it to -1. */
void pc_close(int *fd);
/* Fails as pc_process_output does when it cannot start. */
int pc_process_start(struct pc_process *process, const struct pc_process_plan *plan,
                     struct pc_error *err);
/* Whether it ended within that time. */
bool pc_process_wait(struct pc_process *process, double seconds);
/* Sends its group SIGTERM, and SIGKILL after `grace_s`. Harmless on one that has ended. */
void pc_process_end(struct pc_process *process, double grace_s);

#endif
