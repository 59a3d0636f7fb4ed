#include "job/tool.h"

#include <string.h>

#include "base/text.h"

#define NEEDS_NO_COUNTERS                                                                          \
    "on your own GPU, 'popcorn run --tool nsys' needs no counters, and 'popcorn roofline' needs "  \
    "no profiler"
#define MATCH_THE_DRIVER                                                                           \
    "ncu and the driver, or the sandbox, do not match; use the ncu that came with this driver's "  \
    "CUDA version"

#define COUNTERS_OUT_OF_REACH                                                                      \
    "this comes of the driver, WSL, or a container or sandbox that keeps ncu from the counters: "  \
    "update the driver and ncu, and under WSL allow counters in the NVIDIA Control Panel"

const char *const pc_tool_names[] = {"ncu", "nsys", "rocprof", NULL};

const struct pc_tool_error pc_tool_errors[] = {
    {.sign = "ERR_NVGPUCTRPERM",
     .is_unmistakable = true,
     .message = "the host denies access to the GPU's counters (ERR_NVGPUCTRPERM), as rented "
                "containers often do; this is not the kernel's fault",
     .hint = NEEDS_NO_COUNTERS,
     .meaning = "the host denies access to the GPU's counters, which is not the kernel's fault; "
                "run as root (in Docker, with --cap-add=SYS_ADMIN), or have the driver loaded with "
                "NVreg_RestrictProfilingToAdminUsers=0"},
    {.sign = "LibraryNotLoaded",
     .is_unmistakable = true,
     .message = "ncu cannot load its driver library (LibraryNotLoaded): ncu and the driver or the "
                "sandbox disagree; this is not the kernel's fault",
     .hint = NEEDS_NO_COUNTERS,
     .meaning = MATCH_THE_DRIVER},
    {.sign = "driver is not compatible",
     .is_unmistakable = true,
     .message =
         "the driver is not compatible with this version of ncu; this is not the kernel's fault",
     .hint = NEEDS_NO_COUNTERS,
     .meaning = MATCH_THE_DRIVER},
    {.sign = "skipping importation of the QDSTRM",
     .is_unmistakable = true,
     .message = "nsys lacks its importer, so it could not make a report of its trace; this is not "
                "the kernel's fault",
     .hint = "install the whole of Nsight Systems: the copy inside Nsight Compute is not enough"},
    {.sign = "not compatible", .meaning = MATCH_THE_DRIVER},
    {.sign = "LaunchFailed",
     .message = "ncu could not replay a launch (LaunchFailed), so it was not measured",
     .hint = "run --mode test to see whether the kernel works without the profiler",
     .meaning = "a kernel crashed or was stopped while it was measured, so its counters are nan; "
                "check it with compute-sanitizer"},
    {.sign = "resource was unavailable",
     .message =
         "another profiler or a monitor holds the GPU's counters; this is not the kernel's fault",
     .hint = "stop it (for DCGM: dcgmi profile --pause); " NEEDS_NO_COUNTERS,
     .meaning = "another profiler or DCGM holds the GPU's counters; stop it and profile again"},
    {.sign = "not supported on",
     .message = "this ncu cannot profile this GPU; this is not the kernel's fault",
     .hint = "use a version of Nsight Compute that lists the GPU; " NEEDS_NO_COUNTERS,
     .meaning = "this ncu cannot profile this GPU; use a version that lists it"},
    {.sign = "Failed to find metric",
     .message =
         "this GPU or this ncu lacks a metric that was asked for; this is not the kernel's fault",
     .hint = "leave --set out, to collect what there is",
     .meaning =
         "this GPU has no metric of that name; 'ncu --query-metrics' lists those that it has"},
    {.sign = "Failed to prepare kernel",
     .message = "ncu could not set the GPU's counters up; this is not the kernel's fault",
     .hint = COUNTERS_OUT_OF_REACH "; " NEEDS_NO_COUNTERS,
     .meaning = COUNTERS_OUT_OF_REACH},
    {.sign = "Unknown Error on device",
     .message =
         "ncu could not use the GPU's counters (Unknown Error); this is not the kernel's fault",
     .hint = COUNTERS_OUT_OF_REACH "; " NEEDS_NO_COUNTERS,
     .meaning = COUNTERS_OUT_OF_REACH},
    {.sign = "Failed to profile",
     .message = "ncu could not profile a launch, and stopped the program",
     .hint = "check that the kernel works without the profiler, and stop any other profiler"},
    {.sign = "An error occurred while trying to profile", .is_the_programs = true},
    {.sign = "returned an error code",
     .is_the_programs = true,
     .meaning = "the program itself failed; run it without ncu first"},
    {.sign = "No kernels were profiled",
     .meaning = "no kernel ran, or a filter matched none; check --kernel-name and --nvtx-include, "
                "and that the range is opened by the thread that launches"},
    {0},
};

bool pc_tool_error_is_in(const struct pc_tool_error *error, const char *output)
{
    if (!output)
        return false;
    if (error->is_unmistakable)
        return strstr(output, error->sign) != NULL;
    for (const char *line = strstr(output, "==ERROR=="); line;) {
        const char *sign = strstr(line, error->sign), *end = line + strcspn(line, "\n");

        if (!sign)
            return false;
        if (sign < end)
            return true;
        line = strstr(end, "==ERROR==");
    }
    return false;
}

static bool is_the_programs(const char *words)
{
    for (const struct pc_tool_error *known = pc_tool_errors; known->sign; known++)
        if (known->is_the_programs && strstr(words, known->sign))
            return true;
    return false;
}

bool pc_tool_own_error(char *out, size_t size, const char *output)
{
    static const char mark[] = "==ERROR==";

    for (const char *line = output; line && (line = strstr(line, mark));) {
        line += strlen(mark);
        line += strspn(line, " ");
        pc_format(out, size, "%.*s", (int)strcspn(line, "\r\n"), line);
        if (*out && !is_the_programs(out))
            return true;
    }
    return false;
}
