/* What is known of a capture as a whole. assess.h fills it in. */
#ifndef PC_ANALYSIS_ASSESSMENT_H
#define PC_ANALYSIS_ASSESSMENT_H

#include "analysis/call/account.h"
#include "capture/model.h"
#include "job/warning.h"

struct pc_assessment {
    enum pc_tool tool;
    bool is_one_call; /* of a submission, and not however many a program chose to make */
    /* Of every kernel, whatever a filter selects. The time leaves out launches that have none. */
    long long launches;
    double measured_ns;
    /*
     * Of the whole call if `is_call_timed`, else of the selected kernels. NAN if a launch has no
     * time or the shape failed: unknown, not smaller.
     */
    double time_ns;
    double rounding_ns;   /* how far the digits of a text file may have moved `time_ns` */
    long long launch_cap; /* the most launches that it could hold, or 0 */
    bool is_traced;       /* the times are a tracer's, and not ncu's */
    bool is_call_timed;   /* `time_ns` includes the time in which the GPU waited for the host */
    bool is_filtered;     /* ncu was told to capture only some kernels */
    double ncu_ns;        /* beside a trace: ncu's own sum, if it has every launch; else NAN */
    struct pc_call call;
    double benchmark_ns, coverage; /* the share of that which the capture holds; both may be NAN */
    struct pc_warnings warnings;
};

#endif
