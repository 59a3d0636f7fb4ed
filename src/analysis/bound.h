/* What limits a kernel, whether counters or arithmetic say so. */
#ifndef PC_ANALYSIS_BOUND_H
#define PC_ANALYSIS_BOUND_H

enum pc_bound { PC_BOUND_UNKNOWN, PC_BOUND_MEMORY, PC_BOUND_COMPUTE, PC_BOUND_LATENCY };

/* What any launch costs, in ramping up and draining, as a profiler times it. */
#define PC_LAUNCH_COST_NS 2500.0

static inline const char *pc_bound_name(enum pc_bound bound)
{
    static const char *const names[] = {"unknown", "memory", "compute", "latency"};

    return names[bound];
}

#endif
