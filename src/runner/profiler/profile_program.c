#include <stdlib.h>
#include <string.h>

#include "base/quote.h"
#include "base/text.h"
#include "runner/evaluator/describe.h"
#include "runner/local.h"

enum { LARGEST_COPY_MIB = 24, LOOKUP_LIMIT_S = 60, NOT_FOUND = 127 };

static int copy_file(struct pc_workspace *workspace, const char *path, struct pc_error *err)
{
    struct pc_buf bytes = PC_BUF(LARGEST_COPY_MIB * PC_MIB);
    int result = pc_read_file(&bytes, path, err);

    if (result == 0)
        result = pc_workspace_put(workspace, "work", path, pc_buf_text(&bytes), bytes.size, err);
    pc_buf_release(&bytes);
    return result;
}

/* A new sandbox has none of the user's files, so it is given those that the command names. */
static int bring_named_files(struct pc_host *host, const char *const *argv, struct pc_error *err)
{
    if (host->target->kind != PC_TARGET_MODAL)
        return 0;
    for (; *argv; argv++) {
        const char *path = *argv + (pc_starts_with(*argv, "./") ? 2 : 0);

        if (pc_path_is_inside(path) && pc_is_same_file(path, path) &&
            copy_file(&host->workspace, path, err) < 0)
            return -1;
    }
    return pc_workspace_enter(&host->workspace, err);
}

/* A profiler's own words for a missing program are obscure, and look like the program's crash. */
static int check_program(struct pc_host *host, const char *program, struct pc_error *err)
{
    static const char script[] =
        "path=$(command -v -- \"$1\") && [ ! -d \"$path\" ] && "
        "{ [ \"$path\" = \"${path##*/}\" ] || [ -x \"$path\" ]; } || exit 127";
    const char *argv[] = {"sh", "-c", script, "sh", program, NULL};
    struct pc_step step = {.argv = argv, .time_limit_s = LOOKUP_LIMIT_S, .is_users_program = true};
    struct pc_step_result found = {0};
    int result = pc_workspace_run(&host->workspace, &step, &found, err);

    if (result == 0 && found.status == NOT_FOUND) {
        result =
            pc_fail(err, PC_EINPUT, "there is no program '%s' on %s", program, host->target->name);
        if (host->target->kind == PC_TARGET_SSH)
            pc_error_set_hint(err, "nothing is copied there; commands start in your home folder, "
                                   "which --on-setup 'cd DIR' changes");
        else if (host->target->kind == PC_TARGET_MODAL)
            pc_error_set_hint(err, "only files in or below this folder that the command names are "
                                   "copied there, as in ./bench or 'python3 train.py'");
        else if (!strchr(program, '/'))
            pc_error_set_hint(err, "a program in this folder needs ./ before its name");
    }
    pc_step_result_release(&found);
    return result;
}

/* The run would read the ending by the evaluator protocol, which a program does not speak. */
static void explain_ending(struct pc_trial *trial, const struct pc_program_job *job)
{
    int status = trial->step.status;
    struct pc_error *failure = &trial->failure;

    if (failure->status != PC_OK || pc_execution_check_profiler(&trial->execution, failure) < 0)
        return;
    if (trial->step.timed_out) {
        pc_error_set(failure, PC_EKERNEL, "the program was stopped after %g s (--timeout)",
                     job->time_limit_s);
        if (pc_execution_was_replaying(&trial->execution))
            pc_error_set_hint(failure, "ncu replays each launch many times; capture fewer with "
                                       "--launch-count or --kernel");
    } else if (status != 0) {
        pc_error_set(failure, PC_EKERNEL, "the program ended with %s %d",
                     status < 0 ? "signal" : "exit status", abs(status));
    } else if (!trial->has_capture && !strstr(trial->execution.out, "Available Kernels:")) {
        pc_error_set(failure, PC_EPROFILER, "the capture is empty: no kernels were profiled");
        if (job->profiler.nvtx_range)
            pc_error_set_hint(failure,
                              "a range covers only launches made on the thread that opened it");
        else
            pc_error_set_hint(failure, "check that the program launches kernels%s",
                              job->profiler.launch_skip ? ", and more than --launch-skip" : "");
    }
}

static int profile(struct pc_run *run, const struct pc_program_job *job, struct pc_host *host,
                   const struct pc_profiler *profiler, struct pc_error *err)
{
    struct pc_arena arena = {0};
    struct pc_words argv = {.arena = &arena};
    struct pc_buf command = PC_BUF(2 * PC_KIB);
    struct pc_trial trial = {0};

    pc_profiler_wrap(&argv, profiler, host);
    pc_words_add_list(&argv, job->argv);
    for (const char *const *word = job->argv; *word; word++) {
        pc_buf_add_text(&command, word == job->argv ? "" : " ");
        pc_shell_quote(&command, *word);
    }

    struct pc_step step = {
        .argv = argv.items, .time_limit_s = job->time_limit_s, .is_users_program = true};
    int result = pc_arena_check(&arena, err);

    if (result == 0 && (result = pc_profiler_run(&trial, profiler, host, &step, err)) == 0) {
        explain_ending(&trial, job);
        /* Its output has been shown already, and is no part of the run. */
        if (trial.failure.status != PC_OK)
            trial.execution.out = NULL;
        result = pc_trial_store(&trial, run, 0, pc_buf_text(&command), err);
    }
    pc_trial_release(&trial);
    pc_buf_release(&command);
    pc_arena_release(&arena);
    return result;
}

int pc_program_profile(struct pc_run *run, const struct pc_program_job *job,
                       struct pc_observer *observer, struct pc_error *err)
{
    struct pc_profiler profiler = job->profiler;
    struct pc_host host;
    int result = pc_host_open(&host, job->target, observer, err);

    if (job->chooses_tool)
        profiler.tool = pc_tool_for(&host);
    if (result < 0 || pc_host_require(&host, pc_tool_program(profiler.tool), err) < 0 ||
        bring_named_files(&host, job->argv, err) < 0 ||
        check_program(&host, job->argv[0], err) < 0 ||
        pc_describe_local_run(run, NULL, host.system, err) < 0) {
        result = -1;
    } else {
        pc_observe_stage(observer, "profiling with %s on %s", pc_tool_program(profiler.tool),
                         pc_host_gpu(&host) ? pc_host_gpu(&host) : job->target->name);
        result = profile(run, job, &host, &profiler, err);
    }
    pc_host_close(&host);
    return result;
}
