#include "job/warning.h"

const char *pc_warning_name(enum pc_warning_id id)
{
    static const char *const names[PC_WARNING_COUNT] = {
        [PC_WARN_WRONG_OUTPUT] = "wrong_output",
        [PC_WARN_SHAPE_FAILED] = "shape_failed",
        [PC_WARN_PARTIAL_RUN] = "partial_run",
        [PC_WARN_STALE_RESULT] = "stale_result",
        [PC_WARN_DIFFERENT_LAUNCH_COUNT] = "different_launch_count",
        [PC_WARN_DIFFERENT_CONDITIONS] = "different_conditions",
        [PC_WARN_SAME_RUN] = "same_run",
        [PC_WARN_LAUNCH_CAP_REACHED] = "launch_cap_reached",
        [PC_WARN_AUTOTUNING] = "autotuning",
        [PC_WARN_PARTIAL_COVERAGE] = "partial_coverage",
        [PC_WARN_TRUNCATED_CAPTURE] = "truncated_capture",
        [PC_WARN_PROFILER_ERROR] = "profiler_error",
        [PC_WARN_AMBIGUOUS_NUMBER] = "ambiguous_number",
        [PC_WARN_UNREADABLE_NUMBER] = "unreadable_number",
        [PC_WARN_SKIPPED_ROWS] = "skipped_rows",
        [PC_WARN_REPORT_NOT_READ] = "report_not_read",
        [PC_WARN_MISSING_COUNTERS] = "missing_counters",
        [PC_WARN_NO_LINE_INFO] = "no_line_info",
        [PC_WARN_FEW_SAMPLES] = "few_samples",
        [PC_WARN_UNREADABLE_SHAPE] = "unreadable_shape",
        [PC_WARN_MISSING_SHAPE] = "missing_shape",
        [PC_WARN_NO_RESULT] = "no_result",
        [PC_WARN_CAPTURE_GONE] = "capture_gone",
        [PC_WARN_DIFFERENT_SERVICE] = "different_service",
        [PC_WARN_DIFFERENT_LEADERBOARD] = "different_leaderboard",
        [PC_WARN_DIFFERENT_OPTIONS] = "different_options",
        [PC_WARN_DIFFERENT_GPU] = "different_gpu",
        [PC_WARN_DIFFERENT_TIMING] = "different_timing",
        [PC_WARN_DIFFERENT_SHAPE] = "different_shape",
        [PC_WARN_DIFFERENT_LAUNCH_CAP] = "different_launch_cap",
    };

    return names[id];
}

bool pc_warnings_have(const struct pc_warnings *list, enum pc_warning_id id)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].id == id)
            return true;
    return false;
}

void pc_warnings_add(struct pc_warnings *list, struct pc_warning warning)
{
    if (!pc_warnings_have(list, warning.id))
        list->items[list->count++] = warning;
}
