#include "analysis/shape_facts.h"

#include <string.h>

bool pc_is_submission(const struct pc_shape_facts *facts)
{
    const struct pc_origin *origin = facts->origin;
    const struct pc_capture *capture = facts->capture;

    if (origin->backend == PC_BACKEND_PROGRAM)
        return false;
    if (origin->leaderboard || origin->file_name)
        return true;
    if (capture->launch_count == 0)
        return false;

    /* A file from the service may have lost its manifest, but still has the evaluator's range. */
    const char *ranges = capture->launches[0].nvtx;
    return ranges && strstr(ranges, "custom_kernel");
}
