#include "runner/remote/host.h"

#include <string.h>

#include "base/os/clock.h"
#include "base/text.h"
#include "runner/remote/facts.h"

enum { PROBE_LIMIT_S = 60 };

/* Programs go to stdout and the system to descriptor 3. nvidia-smi ignores CUDA_VISIBLE_DEVICES. */
static const char probe[] =
    "for name in python3 nvcc compute-sanitizer ncu nsys rocprofv3; do\n"
    "    path=$(command -v $name) && printf '%s: %s\\n' $name \"$path\"\n"
    "done\n"
    "exec >&3\n"
    "query='--query-gpu=name,driver_version --format=csv,noheader'\n"
    "runtime=CUDA\n"
    "if gpus=$(nvidia-smi $query -i \"${CUDA_VISIBLE_DEVICES:?}\") || gpus=$(nvidia-smi $query)\n"
    "then printf '%s\\n' \"$gpus\" | sed -n '1s/.*, /driver: /p'\n"
    "else runtime=ROCm\n"
    "    gpus=$(rocminfo | awk -F': *' '/Marketing Name/ {n = $2} /Device Type: *GPU/ {print n}')\n"
    "    rocminfo | sed -n '/^ *Name: *gfx/{s/.*gfx/arch: gfx/;s/ *$//p;q;}'\n"
    "fi\n"
    "if [ -n \"$gpus\" ]; then\n"
    "    printf '%s\\n' \"$gpus\" | sed -n '1{s/, [^,]*$//;s/^/gpu: /p;}'\n"
    "    echo \"device_count: $(printf '%s\\n' \"$gpus\" | wc -l)\"\n"
    "    echo \"runtime: $runtime\"\n"
    "fi\n"
    "sed -n '/^model name/{s/^[^:]*/cpu/p;q;}' /proc/cpuinfo\n"
    "echo \"platform: $(uname -s)-$(uname -m)\"\n"
    "echo \"hostname: $(uname -n)\"\n";

static const char meaning_of_local[] =
    "--local uses a GPU of your own: reach one with --on ssh://HOST, rent one from your Modal "
    "account with --on modal://B200, or leave --local out to use the hosted service";

static int make_count_a_number(cJSON *system, struct pc_error *err)
{
    double count = (double)pc_json_integer(system, "device_count", 0);

    cJSON_DeleteItemFromObjectCaseSensitive(system, "device_count");
    return cJSON_AddNumberToObject(system, "device_count", count) ? 0 : pc_fail_memory(err);
}

static void end(struct pc_host *host)
{
    pc_workspace_close(&host->workspace);
    cJSON_Delete(host->system);
    cJSON_Delete(host->programs);
    *host = (struct pc_host){0};
}

static bool take_kept(struct pc_host *host, const struct pc_target *target,
                      struct pc_observer *observer)
{
    struct pc_host *kept = target->kept;

    if (!kept || !kept->workspace.is_open)
        return false;
    if (pc_now() >= kept->workspace.reusable_until || !pc_channel_is_up(&kept->workspace.channel)) {
        end(kept);
        return false;
    }
    *host = *kept;
    *kept = (struct pc_host){0};
    host->workspace.channel.observer = observer;
    return true;
}

int pc_host_open(struct pc_host *host, const struct pc_target *target, struct pc_observer *observer,
                 struct pc_error *err)
{
    struct pc_step_result found = {0};
    int result = -1;

    if (take_kept(host, target, observer))
        return 0;
    *host = (struct pc_host){.target = target};
    if (pc_workspace_open(&host->workspace, target, observer, err) == 0 &&
        pc_workspace_script(&host->workspace, probe, PROBE_LIMIT_S, &found, err) == 0 &&
        pc_facts_parse(&host->programs, &found.out, err) == 0 &&
        pc_facts_parse(&host->system, &found.report, err) == 0)
        result = make_count_a_number(host->system, err);
    if (result == 0 && found.timed_out)
        result = pc_fail(err, PC_EPROFILER, "the GPU driver on %s does not answer", target->name);
    else if (result == 0 && found.status != 0)
        result = pc_fail(err, PC_ESERVICE, "cannot run programs on %s: %s", target->name,
                         pc_buf_text(&found.errors));
    if (result < 0) {
        cJSON_Delete(host->system);
        host->system = NULL;
    }
    pc_step_result_release(&found);
    return result;
}

bool pc_host_is_usable(const struct pc_host *host)
{
    return host->workspace.is_open && !host->workspace.channel.broken;
}

const char *pc_host_gpu(const struct pc_host *host)
{
    return pc_json_text(host->system, "gpu", NULL);
}

int pc_host_require(const struct pc_host *host, const char *program, struct pc_error *err)
{
    static const struct {
        const char *program, *package, *otherwise;
    } sources[] = {
        {"python3", "Python 3", ""},
        {"nvcc", "the CUDA toolkit", ""},
        {"compute-sanitizer", "the CUDA toolkit", ""},
        {"ncu", "Nsight Compute",
         "; 'popcorn run --tool nsys' and 'popcorn roofline' work without it"},
        {"nsys", "Nsight Systems", ""},
        {"rocprofv3", "ROCm's rocprofiler-sdk", ""},
    };

    if (pc_json_get(host->programs, program))
        return 0;
    pc_error_set(err, PC_EPROFILER, "%s was not found on %s%s", program, host->target->name,
                 pc_host_gpu(host) ? "" : ", nor was a GPU");
    for (size_t i = 0; i < PC_COUNT(sources); i++)
        if (pc_equal(program, sources[i].program))
            pc_error_set_hint(err, "install %s or put it on the PATH%s%s", sources[i].package,
                              host->target->kind == PC_TARGET_HERE
                                  ? ", or use another machine with --on"
                                  : " with --on-setup",
                              sources[i].otherwise);
    return -1;
}

static bool mentions(const struct pc_execution *execution, const char *text)
{
    return (execution->errors && strstr(execution->errors, text)) ||
           (execution->out && strstr(execution->out, text));
}

static const char *missing_module(const struct pc_execution *execution)
{
    if (mentions(execution, "No module named 'torch'"))
        return "PyTorch";
    return mentions(execution, "No module named 'triton'") ? "Triton" : NULL;
}

static bool wanted_a_gpu(const struct pc_execution *execution)
{
    static const char *const signs[] = {"CUDA", "NVIDIA", "libcuda",
                                        "HIP",  "GPU",    "active drivers"};

    for (size_t i = 0; i < PC_COUNT(signs); i++)
        if (mentions(execution, signs[i]))
            return true;
    return execution->exit_code == PC_EXIT_CUDA_ERROR || missing_module(execution);
}

void pc_quote_ending(struct pc_error *err, const struct pc_execution *execution)
{
    const char *text = pc_execution_evidence(execution);
    size_t end = strlen(text), start;

    while (end > 0 && text[end - 1] == '\n')
        end--;
    for (start = end; start > 0 && text[start - 1] != '\n';)
        start--;
    if (execution->exit_code == PC_EXIT_TIME_LIMIT)
        pc_error_set(err, PC_EPROFILER, "it did not finish in time");
    else if (end == 0)
        pc_error_set(err, PC_EPROFILER, "it gave no reason");
    else
        pc_error_set(err, PC_EPROFILER, "%.*s", (int)(end - start), text + start);
}

int pc_host_check_crash(const struct pc_host *host, const struct pc_execution *execution,
                        struct pc_error *err)
{
    int code = execution->exit_code;

    if (!execution->ran || code == 0 || code == PC_EXIT_WRONG_OUTPUT || code == PC_EXIT_TIME_LIMIT)
        return 0;
    if (!pc_host_gpu(host) && wanted_a_gpu(execution)) {
        /* It is quoted because a GPU can work on a machine that lacks nvidia-smi. */
        pc_quote_ending(err, execution);
        pc_error_prefix(err, "no GPU was found on %s, and the evaluator stopped",
                        host->target->name);
        return pc_hint(err, "%s", meaning_of_local);
    }
    if (!missing_module(execution))
        return 0;
    pc_error_set(err, PC_EPROFILER, "%s on %s has no %s",
                 pc_json_text(host->programs, "python3", "Python"), host->target->name,
                 missing_module(execution));
    return pc_hint(err, "install it, or activate its environment first%s",
                   host->target->kind == PC_TARGET_HERE ? "" : " with --on-setup");
}

void pc_host_close(struct pc_host *host)
{
    struct pc_host *kept = pc_host_is_usable(host) && host->system ? host->target->kept : NULL;

    if (!kept || kept->workspace.is_open) {
        end(host);
        return;
    }
    *kept = *host;
    kept->workspace.channel.observer = NULL;
    *host = (struct pc_host){0};
}

void pc_host_let_go(const struct pc_target *target)
{
    if (target->kept)
        end(target->kept);
}
