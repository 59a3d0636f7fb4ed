#include "runner/evaluator/python_runner.h"

#include <string.h>

static const unsigned char init_py[] = {
#include "__init__.py.inc"
};
static const unsigned char main_py[] = {
#include "__main__.py.inc"
};
static const unsigned char client_py[] = {
#include "client.py.inc"
};
static const unsigned char clocks_py[] = {
#include "clocks.py.inc"
};
static const unsigned char extensions_py[] = {
#include "extensions.py.inc"
};
static const unsigned char jobs_py[] = {
#include "jobs.py.inc"
};
static const unsigned char observe_py[] = {
#include "observe.py.inc"
};
static const unsigned char pair_py[] = {
#include "pair.py.inc"
};
static const unsigned char preload_py[] = {
#include "preload.py.inc"
};
static const unsigned char ratios_py[] = {
#include "ratios.py.inc"
};
static const unsigned char server_py[] = {
#include "server.py.inc"
};
static const unsigned char settings_py[] = {
#include "settings.py.inc"
};
static const unsigned char sides_py[] = {
#include "sides.py.inc"
};
static const unsigned char standby_py[] = {
#include "standby.py.inc"
};
static const unsigned char trace_py[] = {
#include "trace.py.inc"
};
static const unsigned char watchdog_py[] = {
#include "watchdog.py.inc"
};
static const unsigned char popcorn_wrapping_py[] = {
#include "popcorn_wrapping.py.inc"
};
/* clang-format on */

#define PACKAGE "popcorn_runner"

static const struct {
    const char *name;
    const unsigned char *text;
} files[] = {
    {PACKAGE "/__init__.py", init_py},
    {PACKAGE "/__main__.py", main_py},
    {PACKAGE "/client.py", client_py},
    {PACKAGE "/clocks.py", clocks_py},
    {PACKAGE "/extensions.py", extensions_py},
    {PACKAGE "/jobs.py", jobs_py},
    {PACKAGE "/observe.py", observe_py},
    {PACKAGE "/pair.py", pair_py},
    {PACKAGE "/preload.py", preload_py},
    {PACKAGE "/ratios.py", ratios_py},
    {PACKAGE "/server.py", server_py},
    {PACKAGE "/settings.py", settings_py},
    {PACKAGE "/sides.py", sides_py},
    {PACKAGE "/standby.py", standby_py},
    {PACKAGE "/trace.py", trace_py},
    {PACKAGE "/watchdog.py", watchdog_py},
    {"popcorn_wrapping.py", popcorn_wrapping_py},
};

int pc_runner_command(struct pc_words *argv, struct pc_host *host, const char *job,
                      struct pc_error *err)
{
    for (size_t i = 0; !host->has_runner && i < PC_COUNT(files); i++) {
        const char *text = (const char *)files[i].text;

        if (pc_workspace_put(&host->workspace, "kept", files[i].name, text, strlen(text), err) < 0)
            return -1;
    }
    host->has_runner = true;
    pc_words_add(argv, "python3",
                 pc_arena_printf(argv->arena, "%s/kept/" PACKAGE, host->workspace.root), job, NULL);
    return pc_arena_check(argv->arena, err);
}

static int leave_running(bool *has_started, struct pc_host *host, const char *job,
                         const char *const *args, struct pc_error *err)
{
    struct pc_arena arena = {0};
    struct pc_words argv = {.arena = &arena};
    int result = pc_runner_command(&argv, host, job, err);

    pc_words_add_list(&argv, args);
    if (result == 0)
        result = pc_arena_check(&arena, err);
    if (result == 0)
        result = pc_workspace_leave_running(&host->workspace, argv.items, err);
    *has_started = result > 0;
    pc_arena_release(&arena);
    return result < 0 ? -1 : 0;
}

int pc_runner_serve(struct pc_host *host, struct pc_error *err)
{
    return host->has_server ? 0 : leave_running(&host->has_server, host, "serve", NULL, err);
}

int pc_runner_stand_by(struct pc_host *host, const char *const *profiler, struct pc_error *err)
{
    return host->has_server ? leave_running(&host->has_standby, host, "stand-by", profiler, err)
                            : 0;
}
