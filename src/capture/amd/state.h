/* What reading.c holds for merge_passes.c. */
#ifndef PC_CAPTURE_AMD_STATE_H
#define PC_CAPTURE_AMD_STATE_H

#include "capture/amd/gpu.h"
#include "capture/builder.h"

enum { PC_MOST_AMD_GPUS = 128 };

enum pc_amd_depth { PC_AMD_STATISTICS = 1, PC_AMD_TRACE, PC_AMD_COUNTERS };

/* One table of counters or statistics, or the trace of a process that took counters. */
struct pc_amd_source {
    uint64_t signature; /* equal for sources whose dispatches add up */
    bool is_summary, is_appendix;
    long long thread; /* of its first dispatch */
    double percent;   /* the sum of a summary's shares of the time; NAN if one is missing */
};

/* A row of the capture that may yet be merged into another, or dropped. */
struct pc_amd_held {
    uint32_t position, source;
    uint32_t counters, timed_passes;
    int64_t start_ns; /* in the latest pass */
    double total_ns;  /* over its timed passes */
};

/* Where a counter's latest value went. */
struct pc_amd_latest {
    uint32_t source, held; /* each counts from 1 */
    uint32_t metric;       /* a position in the launch's metrics */
    int64_t start_ns;
};

struct pc_amd_reading {
    enum pc_amd_depth depth; /* of the fullest file so far */
    const char *format;

    struct pc_amd_gpu gpus[PC_MOST_AMD_GPUS];
    size_t gpu_count;
    bool gpus_differ;

    /* The process in hand. */

    bool is_appendix, has_counters, trace_is_new;

    struct pc_amd_source *sources;
    size_t source_count, source_capacity;
    struct pc_names identities; /* an id is a position in `held` */
    struct pc_amd_held *held;
    size_t held_capacity;
    uint32_t current;             /* in `held`, or PC_NO_NAME */
    struct pc_amd_latest *latest; /* by metric name */
    size_t latest_count, latest_capacity;

    struct pc_amd_table *table; /* the CSV table in hand */
};

/* NULL until one of AMD's files has been met. */
static inline struct pc_amd_reading *pc_amd_state(const struct pc_builder *builder)
{
    return builder->deferred.state;
}

#endif
