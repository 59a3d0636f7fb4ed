#include "capture/profiler_log.h"

#include <string.h>

#include "base/text.h"
#include "capture/builder.h"

#define DRIVER_MISMATCH                                                                            \
    "ncu and the driver, or the sandbox, do not match; use the ncu that came with this driver's "  \
    "CUDA version"

static const char *const meanings[][2] = {
    {"ERR_NVGPUCTRPERM",
     "the host denies access to the GPU's counters, which is not the kernel's fault; run as root "
     "(in Docker, with --cap-add=SYS_ADMIN), or have the driver loaded with "
     "NVreg_RestrictProfilingToAdminUsers=0"},
    {"LibraryNotLoaded", DRIVER_MISMATCH},
    {"not compatible", DRIVER_MISMATCH},
    {"LaunchFailed", "a kernel crashed or was stopped while it was measured, so its counters are "
                     "nan; check it with compute-sanitizer"},
    {"resource was unavailable", "another profiler or DCGM holds the GPU's counters; stop it and "
                                 "profile again"},
    {"not supported on", "this ncu cannot profile this GPU; use a version that lists it"},
    {"Failed to find metric", "this GPU has no metric of that name; 'ncu --query-metrics' lists "
                              "those that it has"},
    {"returned an error code", "the program itself failed; run it without ncu first"},
    {"No kernels were profiled",
     "no kernel ran, or a filter matched none; check --kernel-name and --nvtx-include, and that "
     "the range is opened by the thread that launches"},
};

void pc_profiler_log_feed(struct pc_profiler_log *log, const char *line)
{
    const char *error = strstr(line, "==ERROR=="), *warning = strstr(line, "==WARNING==");
    const char *meaning = NULL;

    log->seen = log->seen || error || warning || strstr(line, "==PROF==");
    if (!error && !(warning && strstr(warning, "No kernels were profiled")))
        return;

    const char *words = error ? error + strlen("==ERROR==") : warning + strlen("==WARNING==");
    for (size_t i = 0; !meaning && i < PC_COUNT(meanings); i++)
        if (strstr(words, meanings[i][0]))
            meaning = meanings[i][1];
    /* The first error is the cause and the rest follow from it, unless it says nothing. */
    if (!log->words[0] || (!log->meaning && meaning && !strstr(words, "error code") && error)) {
        pc_copy(log->words, sizeof log->words, words + strspn(words, " "));
        log->meaning = meaning;
    }
}

void pc_profiler_log_warn(const struct pc_profiler_log *log, struct pc_capture *capture)
{
    if (log->words[0])
        pc_capture_warn(capture, "profiler_error", "ncu reported '%s'%s%s", log->words,
                        log->meaning ? ": " : "", log->meaning ? log->meaning : "");
}

int pc_profiler_log_fail(const struct pc_profiler_log *log, struct pc_error *err)
{
    if (!log->words[0]) {
        pc_error_set(err, PC_EINPUT, "it holds ncu's progress messages, but no results");
        return pc_hint(err, "with --export ncu prints none: name the .ncu-rep that it wrote");
    }
    pc_error_set(err, PC_EPROFILER, "it holds no results, because ncu reported: %s", log->words);
    return pc_hint(err, "%s", log->meaning ? log->meaning : "fix that and profile again");
}
