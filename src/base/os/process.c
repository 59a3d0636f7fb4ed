#include "base/os/process.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/os/clock.h"
#include "base/os/file.h"
#include "base/os/interrupt.h"
#include "base/os/spawn.h"
#include "base/text.h"

void pc_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

bool pc_is_secret_variable(const char *variable)
{
    return pc_starts_with(variable, "POPCORN_CLI_ID=") ||
           pc_starts_with(variable, "POPCORN_SUBMITTER_ID=") ||
           pc_starts_with(variable, "POPCORN_ADMIN_TOKEN=");
}

/* Reads the child's stdout and stderr, each into its buffer, until it has ended. */
static int collect(struct pc_process *process, struct pollfd pipes[2], struct pc_buf *sinks[2],
                   double time_limit_s, struct pc_error *err)
{
    double end = pc_now() + time_limit_s;
    char chunk[16 * 1024];

    for (;;) {
        bool is_open = pipes[0].fd >= 0 || pipes[1].fd >= 0;
        bool ended = pc_process_ends_within(process, is_open ? 0 : 0.1);
        int ready = is_open ? poll(pipes, 2, ended ? 0 : 100) : 0;

        for (int i = 0; ready > 0 && i < 2; i++) {
            ssize_t size = pipes[i].revents ? read(pipes[i].fd, chunk, sizeof chunk) : -1;

            if (size > 0)
                pc_buf_add(sinks[i], chunk, (size_t)size);
            else if (size == 0)
                pc_close(&pipes[i].fd);
        }
        if (sinks[0] && pc_buf_check(sinks[0], PC_EINPUT, "its output", err) < 0)
            return -1;
        if (ended && ready == 0)
            return 0;
        if (pc_interrupt_check(err) < 0)
            return -1;
        if (pc_now() > end)
            return pc_fail(err, PC_EINPUT, "it did not finish in %g s", time_limit_s);
    }
}

static int check_status(int status, int highest, struct pc_buf *errors, struct pc_error *err)
{
    const char *words = errors->data ? pc_trim(errors->data) : "";

    if (status >= 0 && status <= highest)
        return 0;
    return pc_fail(err, PC_EINPUT, "it ended with %s %d%s%s", status < 0 ? "signal" : "exit status",
                   abs(status), *words ? ": " : "", words);
}

/* A descriptor of -1 is /dev/null. An exit status up to the highest is no failure. */
struct channels {
    int in_fd, out_fd;
    struct pc_buf *out; /* in place of out_fd */
    int highest_status;
};

static int run(struct channels channels, const char *const *argv, double time_limit_s,
               struct pc_error *err)
{
    struct pc_buf *out = channels.out;
    int out_pipe[2] = {-1, -1}, error_pipe[2] = {-1, -1}, result = -1;
    struct pc_buf errors = PC_BUF(64 * PC_KIB);
    struct pc_process process;

    if ((!out || pc_pipe(out_pipe, err) == 0) && pc_pipe(error_pipe, err) == 0) {
        struct pc_process_plan plan = {
            .argv = argv,
            .fds = {channels.in_fd, out ? out_pipe[1] : channels.out_fd, error_pipe[1], -1}};

        result = pc_process_start(&process, &plan, err);
    }

    int cause = result < 0 ? errno : 0;
    struct pollfd pipes[] = {{out_pipe[0], POLLIN, 0}, {error_pipe[0], POLLIN, 0}};

    pc_close(&out_pipe[1]);
    pc_close(&error_pipe[1]);
    if (result == 0) {
        result = collect(&process, pipes, (struct pc_buf *[]){out, &errors}, time_limit_s, err);
        pc_process_end(&process, 1);
        if (result < 0 || check_status(process.status, channels.highest_status, &errors, err) < 0)
            result = pc_context(err, "'%s' failed", argv[0]);
    }
    pc_close(&pipes[0].fd);
    pc_close(&pipes[1].fd);
    pc_buf_release(&errors);
    errno = cause;
    return result;
}

int pc_process_output(struct pc_buf *out, const char *const *argv, double time_limit_s,
                      struct pc_error *err)
{
    return run((struct channels){.in_fd = -1, .out_fd = -1, .out = out}, argv, time_limit_s, err);
}

int pc_process_output_to(int fd, const char *const *argv, double time_limit_s, struct pc_error *err)
{
    return run((struct channels){.in_fd = -1, .out_fd = fd}, argv, time_limit_s, err);
}

int pc_process_filter(struct pc_buf *out, const struct pc_filter *filter, struct pc_error *err)
{
    /* From a file, the program can take its input at any pace. */
    int fd = pc_spool_open(err), result;

    if (fd < 0)
        return -1;
    if (pc_write_all(fd, filter->input, filter->input_size) < 0 || lseek(fd, 0, SEEK_SET) < 0)
        result = pc_fail_errno(err, PC_EIO, "cannot write the input of '%s'", filter->argv[0]);
    else
        result = run((struct channels){fd, -1, out, filter->highest_status}, filter->argv,
                     filter->time_limit_s, err);
    close(fd);
    return result;
}

int pc_process_launch(const char *const *argv, struct pc_error *err)
{
    struct pc_process process;

    return pc_process_start(&process,
                            &(struct pc_process_plan){.argv = argv, .fds = {-1, -1, -1, -1}}, err);
}
