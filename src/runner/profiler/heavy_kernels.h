/* Which kernels of a traced call are worth counters, as a filter for ncu. */
#ifndef PC_RUNNER_PROFILER_HEAVY_KERNELS_H
#define PC_RUNNER_PROFILER_HEAVY_KERNELS_H

#include "capture/model.h"

struct pc_heavy_kernels {
    size_t count;        /* they are the trace's first; 0 if it has no times */
    double share;        /* of the time in kernels */
    long long launches;  /* that the pattern matches, counting one for each name on each stream */
    const char *pattern; /* for ncu's demangled names; a namesake may match too */
};

struct pc_heavy_kernels pc_choose_heavy_kernels(const struct pc_capture *trace,
                                                struct pc_arena *arena);

#endif
