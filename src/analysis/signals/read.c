#include "analysis/signals/read.h"

#include "analysis/signals/amd.h"
#include "analysis/signals/nvidia.h"

static bool is_amd(const struct pc_launch *launch)
{
    return launch->capture->tool == PC_TOOL_ROCPROF;
}

void pc_signals_read_measured(struct pc_signals *signals, const struct pc_launch *launch)
{
    pc_signals_clear(signals);
    if (is_amd(launch))
        pc_amd_signals_read(signals, launch);
    else
        pc_nvidia_signals_read(signals, launch);
}

void pc_signals_read(struct pc_signals *signals, const struct pc_launch *launch)
{
    pc_signals_read_measured(signals, launch);
    if (!is_amd(launch))
        pc_nvidia_signals_infer(signals, launch);
}

struct pc_roof_point pc_roof_point_read(const struct pc_launch *launch)
{
    if (is_amd(launch))
        return pc_amd_roof_point(launch);
    return pc_nvidia_roof_point(launch);
}

bool pc_has_amd_counters(const struct pc_launch *launch)
{
    return is_amd(launch) && pc_amd_has_counters(launch);
}

bool pc_has_failed_counters(const struct pc_launch *launch)
{
    return !is_amd(launch) && pc_nvidia_has_failed_counters(launch);
}

double pc_duration_rounding(const struct pc_launch *launch)
{
    return pc_launch_rounding(launch, "gpu__time_duration.sum");
}
