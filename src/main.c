/* The process: its descriptors, its last words and its exit status. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/dispatch.h"

/*
 * A closed descriptor would be taken by the next socket or zip, and get our output. /dev/null is
 * opened for reading, so that writing to a closed stdout still counts as a failure.
 */
static int occupy_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != fd)
            return -1;
    return 0;
}

static void finish_json(struct pc_cli *cli, const struct pc_error *err)
{
    struct pc_jsonw *w = pc_cli_json(cli);

    if (err) {
        pc_jsonw_object(w, "error");
        pc_jsonw_text(w, "kind", pc_status_kind(err->status));
        pc_jsonw_text(w, "message", err->message);
        pc_jsonw_text(w, "hint", err->hint[0] ? err->hint : NULL);
        if (err->status == PC_ERATE_LIMIT)
            pc_jsonw_number(w, "retry_after_s", err->retry_after_s < 0 ? NAN : err->retry_after_s);
        pc_jsonw_object_end(w);
    }
    pc_jsonw_object_end(w);
}

static void print_error(struct pc_term *diag, const struct pc_error *err)
{
    pc_print_styled(diag, PC_RED, "error: ");
    pc_print(diag, "%s\n", err->message);
    if (err->hint[0]) {
        pc_print_styled(diag, PC_CYAN, "hint: ");
        pc_print(diag, "%s\n", err->hint);
    }
}

static int flush_results(struct pc_error *err)
{
    if (fflush(stdout) != 0)
        return pc_fail_errno(err, PC_EIO, "cannot write to standard output");
    return ferror(stdout) ? pc_fail(err, PC_EIO, "cannot write to standard output") : 0;
}

int main(int argc, char **argv)
{
    struct pc_error err = {0}, output_err = {0};

    if (argc < 1 || occupy_standard_descriptors() < 0)
        return pc_status_exit_code(PC_EIO);
    /* These become failed writes, which never cost a capture. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);

    struct pc_cli cli = {.out = pc_term_for(stdout), .diag = pc_term_for(stderr)};
    bool failed = pc_dispatch(&cli, argv + 1, &err) < 0;
    enum pc_status status = failed ? err.status : PC_OK;

    if (cli.json)
        finish_json(&cli, failed ? &err : NULL);
    flush_results(&output_err);
    if (failed)
        print_error(&cli.diag, &err);
    if (output_err.status != PC_OK) {
        /* Whoever closed the pipe, `head` for one, needs no message about it. */
        if (errno != EPIPE)
            print_error(&cli.diag, &output_err);
        status = output_err.status;
    }
    pc_arena_release(&cli.arena);
    fflush(stderr);
    if (pc_interrupted()) {
        signal(pc_interrupted(), SIG_DFL);
        raise(pc_interrupted());
    }
    return pc_status_exit_code(status);
}
