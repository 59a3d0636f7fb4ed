#include "submission/folder/products.h"

#include <string.h>

#include "base/os/file.h"
#include "base/text.h"
#include "submission/bundle/places.h"
#include "submission/input_file.h"

static bool holds_any(const char *folder, const char *const *names)
{
    char path[PC_PATH_MAX];

    for (; *names; names++)
        if (pc_format(path, sizeof path, "%s/%s", folder, *names) && pc_exists(path))
            return true;
    return false;
}

bool pc_is_environment_folder(const char *path)
{
    static const char *const marks[] = {
        "pyvenv.cfg",     "conda-meta",  "bin/activate", "Scripts/activate",
        "CMakeCache.txt", "build.ninja", "CACHEDIR.TAG", NULL};
    static const char *const endings[] = {"/site-packages",
                                          "/dist-packages",
                                          "/node_modules",
                                          "/__pypackages__",
                                          ".egg-info",
                                          ".dist-info",
                                          NULL};

    return holds_any(path, marks) || pc_has_ending(path, endings);
}

bool pc_is_capture_folder(const char *path)
{
    static const char *const marks[] = {"result-0/manifest.json", "result-0/profile-0", NULL};
    const char *name = pc_path_base(path);

    return pc_starts_with(name, "popcorn-profile-") || pc_starts_with(name, "torchinductor_") ||
           pc_equal(name, "torch_compile_debug") || holds_any(path, marks);
}

bool pc_is_capture_name(const char *name)
{
    static const char *const endings[] = {".ncu-rep",
                                          ".ncu-repz",
                                          ".nsys-rep",
                                          ".qdrep",
                                          ".pftrace",
                                          ".nvvp",
                                          ".rpd",
                                          ".trace.json",
                                          "trace.json.gz",
                                          "trace-lines.json.gz",
                                          "ncu-details.txt",
                                          "ncu-details.csv",
                                          "_agent_info.csv",
                                          "_kernel_trace.csv",
                                          "_counter_collection.csv",
                                          "_api_trace.csv",
                                          "_kernel_stats.csv",
                                          "_copy_trace.csv",
                                          "pmc_perf.csv",
                                          "sysinfo.csv",
                                          NULL};

    return pc_has_ending(name, endings);
}

bool pc_is_capture_text(const char *text)
{
    /* Headings of ncu, nsys, torch.profiler and rocprof. */
    static const char *const marks[] = {
        "==PROF==",           "Section: GPU Speed", "Metric Name",          "Kernel Name",
        "gpu__time_duration", "Total Time (ns)",    "Duration (ns)",        "Total (MB),Count",
        "Total Proj Time",    "\"traceEvents\"",    "\"deviceProperties\"", "Kernel_Name",
        "KernelName"};

    for (size_t i = 0; i < PC_COUNT(marks); i++)
        if (strstr(text, marks[i]))
            return true;
    return false;
}

bool pc_is_popcorn_text(const char *text)
{
    static const char *const starts[] = {
        "{\n  \"schema\": \"popcorn.",
        "<!doctype html>\n<html lang=en>\n<head>\n<meta charset=utf-8>\n",
        "Nsight Compute profile: ", "Local profile: ", "rocPROF profile: "};

    for (size_t i = 0; i < PC_COUNT(starts); i++)
        if (pc_starts_with(text, starts[i]))
            return true;
    /* A command that failed leaves one line. */
    if (pc_starts_with(text, "error: ") && strchr(text, '\n') == strrchr(text, '\n'))
        return true;
    /* A test's or a benchmark's result ends with the service's document. */
    return pc_is_bundle(text) ||
           (strstr(text, "{\n  \"done\": ") && strstr(text, "\n  \"file_name\": "));
}
