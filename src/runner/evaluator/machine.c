#include "runner/evaluator/machine.h"

#include <string.h>

#include "base/text.h"

static const unsigned char script[] = {
#include "environment.sh.inc"
};
static const unsigned char program[] = {
#include "popcorn_environment.py.inc"
};

enum { PROBE_LIMIT_S = 60 };

/* An option or a setup command may hold a secret, so only its digest is kept. */
static int add_secret(struct pc_buf *lines, const char *name, const char *value,
                      struct pc_error *err)
{
    char digest[PC_SHA256_HEX_SIZE];

    if (pc_sha256_hex(digest, value, strlen(value), err) < 0)
        return -1;
    pc_buf_printf(lines, "%s: %.16s\n", name, digest);
    return 0;
}

static int add_target(struct pc_buf *lines, const struct pc_target *target, struct pc_error *err)
{
    for (const char *const *option = target->options; option && *option; option++) {
        /* How long a job may take changes nothing about it. */
        if (pc_starts_with(*option, "--time="))
            continue;
        if (add_secret(lines, "--on-option", *option, err) < 0)
            return -1;
    }
    return target->setup ? add_secret(lines, "--on-setup", target->setup, err) : 0;
}

/* Lines that do not fit still count, through a digest of them all. */
static int keep_lines(struct pc_machine *out, const struct pc_buf *lines, struct pc_error *err)
{
    char digest[PC_SHA256_HEX_SIZE];
    int room = (int)(sizeof out->environment - sizeof digest - 1);

    if (pc_buf_check(lines, PC_EINPUT, "the list of the kernel's helpers", err) < 0)
        return -1;
    if (pc_copy(out->environment, sizeof out->environment, pc_buf_text(lines)))
        return 0;
    if (pc_sha256_hex(digest, lines->data, lines->size, err) < 0)
        return -1;
    pc_format(out->environment, sizeof out->environment, "%.*s\n%s", room, lines->data, digest);
    return 0;
}

static int run_probe(struct pc_step_result *found, struct pc_host *host, const struct pc_task *task,
                     struct pc_error *err)
{
    struct pc_arena arena = {0};
    struct pc_words argv = {.arena = &arena};
    /* Slurm and Modal give each job whichever card is free. */
    const char *identity = pc_target_has_many_gpus(host->target) ? "model" : "card";

    pc_words_add(&argv, "sh", "-c", (const char *)script, "sh", identity, (const char *)program,
                 NULL);
    pc_words_add_list(&argv, task->compiler_words);

    const struct pc_step step = {.argv = argv.items, .time_limit_s = PROBE_LIMIT_S};
    int result = pc_arena_check(&arena, err);
    if (result == 0)
        result = pc_workspace_run(&host->workspace, &step, found, err);
    pc_arena_release(&arena);
    return result;
}

int pc_machine_probe(struct pc_machine *out, struct pc_host *host, const struct pc_task *task,
                     struct pc_error *err)
{
    struct pc_buf lines = PC_BUF(PC_MIB);
    struct pc_step_result found = {0};
    const char *gpu = pc_host_gpu(host);
    int result = -1;

    *out = (struct pc_machine){0};
    if (run_probe(&found, host, task, err) < 0 || add_target(&lines, host->target, err) < 0)
        goto done;
    pc_buf_printf(&lines, "the driver: %s\n", pc_json_text(host->system, "driver", ""));
    if (task->multi_gpu)
        pc_buf_printf(&lines, "the number of GPUs: %lld\n",
                      pc_json_integer(host->system, "device_count", 0));
    pc_buf_add_text(&lines, pc_buf_text(&found.out));
    if (keep_lines(out, &lines, err) < 0)
        goto done;
    pc_copy(out->gpu, sizeof out->gpu, gpu ? gpu : "CPU");
    pc_copy(out->variables, sizeof out->variables, pc_buf_text(&found.report));
    /* A probe that fails costs only the reuse of results. The evaluator will tell what is wrong. */
    out->is_known = found.status == 0;
    result = 0;
done:
    pc_step_result_release(&found);
    pc_buf_release(&lines);
    return result;
}
