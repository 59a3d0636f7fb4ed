/* What a launch's instructions do, summed up for the rules. Everything but `language` needs decoded
 * code, and is zero without it. */
#ifndef PC_ANALYSIS_SOURCE_WORKLOAD_H
#define PC_ANALYSIS_SOURCE_WORKLOAD_H

#include "analysis/source/attribution.h"
#include "analysis/source/marks.h"

enum pc_language {
    PC_LANGUAGE_UNKNOWN,
    PC_LANGUAGE_CUDA,
    PC_LANGUAGE_TRITON,
    PC_LANGUAGE_HELION,
    PC_LANGUAGE_CUTE,
    PC_LANGUAGE_HIP
};

/* Shares of all the instructions that ran, and of all the samples as they were blamed. */
struct pc_part {
    double ran, blamed;
};

struct pc_workload {
    struct pc_attribution attribution;
    enum pc_language language;
    bool is_decoded;
    uint8_t *marks;      /* pc_mark bits, for each of the attribution's sites */
    double instructions; /* executed by warps */
    struct pc_part ops[PC_OP_COUNT];
    struct pc_part narrow, dependent, divisions, epilogue, slow_math;
    double tile_waits;                  /* of the samples: waiting for a tile to arrive */
    double tensor_waits, barrier_waits; /* for wgmma, and at real barriers */
    /* Summed over all threads. */
    double loaded_bytes, stored_bytes, shared_loaded_bytes, narrow_bytes, repeated_bytes;
    double original_bytes; /* what the first of the repeated lines loads */
    double narrow_width;   /* bytes a thread, of the narrow access that costs the most */
    double widest_shared;  /* bytes a thread, of any access to shared memory */
    double wide_bytes;     /* of the loaded and stored ones, those moved 16 or more at a time */
    double multiply_adds;  /* scalar ones, as a share of the instructions */
    bool has_half_data;    /* it multiplies 16-bit floats, or widens them */
    const char *routine;   /* one of Triton's that works on integers, such as "tl.sort"; or NULL */
    double in_routine;     /* its share of the instructions */
    bool has_dot; /* most of its multiply-adds are on lines that ask for a matrix product */
    double double_conversions;    /* to and from FP64, as a share of the instructions */
    double tile_rounds;           /* executions of the busiest load of a tile, by all warps */
    double tile_bytes_per_thread; /* in one round of its loop */
    bool has_warp_roles;          /* some warps only load, and wait for free stages */
};

/* Helion compiles to Triton, and shares its launch options and its faults. */
static inline bool pc_is_triton_code(const struct pc_workload *workload)
{
    return workload->language == PC_LANGUAGE_TRITON || workload->language == PC_LANGUAGE_HELION;
}

/* Release it whether or not this succeeds. It points into the capture. */
int pc_workload_read(struct pc_workload *out, const struct pc_launch *launch, struct pc_error *err);
void pc_workload_release(struct pc_workload *workload);

/* Whether its FP64 arithmetic is on values that come from floats and go back to them. */
bool pc_widens_to_fp64(const struct pc_workload *workload);

#endif
