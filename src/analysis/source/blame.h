/* The source lines behind a finding. */
#ifndef PC_ANALYSIS_SOURCE_BLAME_H
#define PC_ANALYSIS_SOURCE_BLAME_H

#include "analysis/signals/signals.h"
#include "analysis/source/workload.h"

/* What makes an instruction the place of a finding. */
enum pc_blame {
    PC_BLAME_NOTHING,
    PC_BLAME_SAMPLES,
    PC_BLAME_MEMORY_WAITS,
    PC_BLAME_SECTORS,
    PC_BLAME_CACHE_TRAFFIC,
    PC_BLAME_EXCESS_SECTORS,
    PC_BLAME_EXCESS_WAVEFRONTS,
    PC_BLAME_LOCAL_SECTORS,
    PC_BLAME_ATOMICS,
    PC_BLAME_IDLE_THREADS,
    PC_BLAME_BARRIER,
    PC_BLAME_LOADS,
    PC_BLAME_NARROW,
    PC_BLAME_REPEATED,
    PC_BLAME_TILE_LOADS,
    PC_BLAME_OVERHEAD,
    PC_BLAME_MULTIPLY_ADDS,
    PC_BLAME_TENSOR,
    PC_BLAME_FP64,
    PC_BLAME_SLOW_MATH,
    PC_BLAME_EPILOGUE,
};

/* Fills in the finding's lines. An inlined instruction counts for the user's own line. */
int pc_blame_lines(struct pc_finding *finding, enum pc_blame blame,
                   const struct pc_workload *workload, const struct pc_signals *signals,
                   struct pc_arena *arena, struct pc_error *err);

/* A copy of the place and its text, with nothing measured yet. */
struct pc_source_line pc_source_line_at(struct pc_location location, struct pc_arena *arena);

#endif
