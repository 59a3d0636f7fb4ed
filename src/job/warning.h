/* The ways in which a capture or a comparison can mislead. */
#ifndef PC_JOB_WARNING_H
#define PC_JOB_WARNING_H

#include <stdbool.h>
#include <stddef.h>

enum pc_warning_id {
    /* About a capture as a whole. */
    PC_WARN_WRONG_OUTPUT,
    PC_WARN_SHAPE_FAILED,
    PC_WARN_LAUNCH_CAP_REACHED,
    PC_WARN_AUTOTUNING,
    PC_WARN_PARTIAL_COVERAGE,
    PC_WARN_TRUNCATED_CAPTURE,
    PC_WARN_PROFILER_ERROR,
    PC_WARN_AMBIGUOUS_NUMBER,
    PC_WARN_UNREADABLE_NUMBER,
    PC_WARN_SKIPPED_ROWS,
    PC_WARN_REPORT_NOT_READ,
    /* About the run that it belongs to. */
    PC_WARN_PARTIAL_RUN,
    PC_WARN_STALE_RESULT,
    /* About what a command could make of it. */
    PC_WARN_MISSING_COUNTERS,
    PC_WARN_NO_LINE_INFO,
    PC_WARN_FEW_SAMPLES,
    PC_WARN_UNREADABLE_SHAPE,
    /* About the two sides of a diff. */
    PC_WARN_MISSING_SHAPE,
    PC_WARN_NO_RESULT,
    PC_WARN_CAPTURE_GONE,
    PC_WARN_DIFFERENT_SERVICE,
    PC_WARN_DIFFERENT_LEADERBOARD,
    PC_WARN_DIFFERENT_OPTIONS,
    PC_WARN_DIFFERENT_GPU,
    PC_WARN_DIFFERENT_TIMING,
    PC_WARN_DIFFERENT_SHAPE,
    PC_WARN_DIFFERENT_LAUNCH_CAP,
    PC_WARN_DIFFERENT_LAUNCH_COUNT,
    PC_WARN_DIFFERENT_CONDITIONS,
    PC_WARN_SAME_RUN,
    PC_WARNING_COUNT
};

struct pc_warning {
    enum pc_warning_id id;
    const char *message;
    const char *brief; /* a clause that listings print in its place, or NULL */
    const char *next;  /* a command that puts it right, or NULL */
};

/* Each id at most once, in the order of arrival. A zeroed list is empty. */
struct pc_warnings {
    struct pc_warning items[PC_WARNING_COUNT];
    size_t count;
};

/* "launch_cap_reached" */
const char *pc_warning_name(enum pc_warning_id id);
bool pc_warnings_have(const struct pc_warnings *list, enum pc_warning_id id);
/* The texts are borrowed. An id that the list has already changes nothing. */
void pc_warnings_add(struct pc_warnings *list, struct pc_warning warning);

#endif
