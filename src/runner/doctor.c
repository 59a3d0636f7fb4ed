#include "runner/doctor.h"

#include <string.h>

#include "base/text.h"
#include "runner/profiler/profiler.h"

enum { CHECK_LIMIT_S = 120 };

const char *const pc_check_names[] = {"gpu",  "python", "torch", "triton",  "nvcc",
                                      "nvtx", "ncu",    "nsys",  "rocprof", NULL};

static const struct {
    const char *name, *text;
} samples[] = {
    {"use_torch.py", "import torch\n"
                     "assert (torch.ones(8, device='cuda') + 1).sum().item() == 16\n"},
    {"use_triton.py", "import torch, triton, triton.language as tl\n"
                      "@triton.jit\n"
                      "def fill(out): tl.store(out + tl.arange(0, 8), 2.0)\n"
                      "out = torch.zeros(8, device='cuda')\n"
                      "fill[(1,)](out)\n"
                      "assert out.sum().item() == 16\n"},
    {"kernel.cu", "#include <cstdio>\n"
                  "__global__ void nothing() {}\n"
                  "int main() {\n"
                  "    nothing<<<1, 1>>>();\n"
                  "    cudaError_t status = cudaGetLastError();\n"
                  "    if (!status) status = cudaDeviceSynchronize();\n"
                  "    if (status) fprintf(stderr, \"%s\\n\", cudaGetErrorString(status));\n"
                  "    return status != 0;\n"
                  "}\n"},
    {"range.c", "#include <nvtx3/nvToolsExt.h>\n"
                "int main(void) { nvtxRangePushA(\"range\"); nvtxRangePop(); return 0; }\n"},
};

#define PACKAGE_VERSION(name)                                                                      \
    "python3 -c 'import importlib.util as u, importlib.metadata as m\n"                            \
    "assert u.find_spec(\"" name "\")\n"                                                           \
    "try: print(m.version(\"" name "\"))\n"                                                        \
    "except m.PackageNotFoundError: pass'"
#define TOOL_VERSION(name)                                                                         \
    "command -v " name " >&2 || exit; " name " --version 2>&1 | "                                  \
    "sed -nE 's/.*([Vv]ersion:* *|, V|Python )([0-9][0-9.]*).*/\\2/p' | head -n 1"

/* `find` prints a version if the thing is there. `use` tries it; a profiler is tried on a sample.
 */
static const struct check {
    const char *find, *use;
    bool needs_gpu, is_profiler;
    enum pc_tool tool;
} checks[PC_CHECK_COUNT] = {
    [PC_CHECK_PYTHON] = {TOOL_VERSION("python3"), "python3 -c pass", .needs_gpu = false},
    [PC_CHECK_TORCH] = {PACKAGE_VERSION("torch"), "python3 use_torch.py", .needs_gpu = true},
    [PC_CHECK_TRITON] = {PACKAGE_VERSION("triton"), "python3 use_triton.py", .needs_gpu = true},
    [PC_CHECK_NVCC] = {TOOL_VERSION("nvcc"), "nvcc -arch=native kernel.cu -o kernel && ./kernel",
                       .needs_gpu = true},
    [PC_CHECK_NVTX] = {"nvcc -E range.c >/dev/null", "nvcc -c range.c", .needs_gpu = false},
    [PC_CHECK_NCU] = {TOOL_VERSION("ncu"), .needs_gpu = true, .is_profiler = true, PC_TOOL_NCU},
    [PC_CHECK_NSYS] = {TOOL_VERSION("nsys"), .needs_gpu = true, .is_profiler = true, PC_TOOL_NSYS},
    [PC_CHECK_ROCPROF] = {TOOL_VERSION("rocprofv3"), .needs_gpu = true, .is_profiler = true,
                          PC_TOOL_ROCPROF},
};

const char *pc_health_name(enum pc_health health)
{
    static const char *const names[] = {"missing", "present", "works", "broken"};

    return names[health];
}

static int try_script(struct pc_tool_health *diagnosis, struct pc_host *host, const char *script,
                      struct pc_error *err)
{
    struct pc_step step = {.argv = (const char *[]){"sh", "-c", script, NULL},
                           .time_limit_s = CHECK_LIMIT_S};
    struct pc_trial trial = {0};
    int result = pc_trial_run(&trial, host, &step, err);

    diagnosis->health = trial.step.status == 0 ? PC_HEALTH_WORKS : PC_HEALTH_BROKEN;
    if (trial.step.status != 0)
        pc_quote_ending(&diagnosis->problem, &trial.execution);
    pc_trial_release(&trial);
    return result;
}

static int try_profiler(struct pc_tool_health *diagnosis, struct pc_host *host, enum pc_tool tool,
                        const char *const *sample, struct pc_error *err)
{
    struct pc_profiler profiler = {.tool = tool,
                                   .launch_count = 1,
                                   .metrics = "gpu__time_duration.sum,sm__cycles_elapsed.max"};
    struct pc_arena arena = {0};
    struct pc_words argv = {.arena = &arena};
    struct pc_trial trial = {0};

    pc_profiler_wrap(&argv, &profiler, host);
    pc_words_add_list(&argv, sample);

    struct pc_step step = {.argv = argv.items, .time_limit_s = CHECK_LIMIT_S};
    int result =
        pc_arena_check(&arena, err) < 0 ? -1 : pc_profiler_run(&trial, &profiler, host, &step, err);
    bool works = trial.has_capture && trial.failure.status == PC_OK && trial.step.status == 0;

    diagnosis->health = works ? PC_HEALTH_WORKS : PC_HEALTH_BROKEN;
    diagnosis->problem = trial.failure;
    if (!works && trial.failure.status == PC_OK &&
        pc_execution_check_profiler(&trial.execution, &diagnosis->problem) == 0)
        pc_quote_ending(&diagnosis->problem, &trial.execution);
    pc_trial_release(&trial);
    pc_arena_release(&arena);
    return result;
}

static int find(struct pc_tool_health *diagnosis, struct pc_host *host, const char *script,
                struct pc_error *err)
{
    struct pc_step_result step = {0};
    int result = pc_workspace_script(&host->workspace, script, CHECK_LIMIT_S, &step, err);

    if (result == 0 && step.status == 0) {
        diagnosis->health = PC_HEALTH_PRESENT;
        pc_copy(diagnosis->version, sizeof diagnosis->version,
                step.out.size ? pc_trim(step.out.data) : "");
    }
    pc_step_result_release(&step);
    return result;
}

static int try_out(struct pc_tool_health *diagnoses, enum pc_check_id id, struct pc_host *host,
                   struct pc_error *err)
{
    const struct check *check = &checks[id];

    if (diagnoses[id].health == PC_HEALTH_MISSING || (check->needs_gpu && !pc_host_gpu(host)))
        return 0;
    if (!check->is_profiler)
        return try_script(&diagnoses[id], host, check->use, err);
    if (diagnoses[PC_CHECK_NVCC].health == PC_HEALTH_WORKS)
        return try_profiler(&diagnoses[id], host, check->tool, (const char *[]){"./kernel", NULL},
                            err);
    if (diagnoses[PC_CHECK_TORCH].health == PC_HEALTH_WORKS)
        return try_profiler(&diagnoses[id], host, check->tool,
                            (const char *[]){"python3", "use_torch.py", NULL}, err);
    return 0;
}

static void describe_gpu(struct pc_tool_health *diagnosis, const struct pc_host *host)
{
    const char *driver = pc_json_text(host->system, "driver", "");

    if (!pc_host_gpu(host))
        return;
    diagnosis->health = PC_HEALTH_WORKS;
    pc_format(diagnosis->version, sizeof diagnosis->version, "%lld x %s%s%s",
              pc_json_integer(host->system, "device_count", 1), pc_host_gpu(host),
              *driver ? ", driver " : "", driver);
}

int pc_doctor(struct pc_tool_health diagnoses[PC_CHECK_COUNT], unsigned wanted,
              const struct pc_target *target, struct pc_observer *observer, struct pc_error *err)
{
    struct pc_host host;
    int result = pc_host_open(&host, target, observer, err);

    memset(diagnoses, 0, PC_CHECK_COUNT * sizeof *diagnoses);
    describe_gpu(&diagnoses[PC_CHECK_GPU], &host);
    if (wanted & (1U << PC_CHECK_NCU | 1U << PC_CHECK_NSYS | 1U << PC_CHECK_ROCPROF))
        wanted |= 1U << PC_CHECK_NVCC | 1U << PC_CHECK_TORCH;
    for (size_t i = 0; result == 0 && i < PC_COUNT(samples); i++)
        result = pc_workspace_put(&host.workspace, "work", samples[i].name, samples[i].text,
                                  strlen(samples[i].text), err);
    for (enum pc_check_id id = PC_CHECK_PYTHON; result == 0 && id < PC_CHECK_COUNT; id++) {
        if (!(wanted & 1U << id))
            continue;
        pc_observe_stage(observer, "trying %s", pc_check_names[id]);
        if ((result = find(&diagnoses[id], &host, checks[id].find, err)) == 0)
            result = try_out(diagnoses, id, &host, err);
    }
    pc_host_close(&host);
    return result;
}
