/*
 * One launch's counters, reduced to what the rules ask about, whatever the GPU and the format.
 * Shares are from 0 to 1. A signal is in one of three states:
 *
 * - measured: a counter gave it, or the profiler's own text quoted it;
 * - inferred: it is a guess, most often a zero because the profiler did not mention it. A report
 *   may use it, but it never makes a finding come or go in a diff;
 * - missing: it is NAN, which passes no comparison, and which fmin and fmax leave out.
 */
#ifndef PC_ANALYSIS_SIGNALS_SIGNALS_H
#define PC_ANALYSIS_SIGNALS_SIGNALS_H

#include <math.h>

#include "analysis/diagnosis.h"

enum pc_pipe {
    PC_PIPE_FP32,
    PC_PIPE_FP64,
    PC_PIPE_FP16,
    PC_PIPE_INT,
    PC_PIPE_SFU,
    PC_PIPE_TENSOR,
    PC_PIPE_COUNT
};

enum pc_stall {
    PC_STALL_LONG_SCOREBOARD,
    PC_STALL_LG_THROTTLE,
    PC_STALL_TEX_THROTTLE,
    PC_STALL_DRAIN,
    PC_STALL_SHORT_SCOREBOARD,
    PC_STALL_MIO_THROTTLE,
    PC_STALL_BARRIER,
    PC_STALL_MEMBAR,
    PC_STALL_MATH_PIPE_THROTTLE,
    PC_STALL_WAIT,
    PC_STALL_GMMA,
    PC_STALL_BRANCH_RESOLVING,
    PC_STALL_NO_INSTRUCTION,
    PC_STALL_IMC_MISS,
    PC_STALL_DISPATCH,
    PC_STALL_SLEEPING,
    PC_STALL_MISC,
    PC_STALL_NOT_SELECTED,
    PC_STALL_SELECTED, /* issuing, so not a stall */
    PC_STALL_COUNT
};

enum pc_limiter {
    PC_LIMITER_SHARED_MEMORY,
    PC_LIMITER_REGISTERS,
    PC_LIMITER_BLOCKS,
    PC_LIMITER_BARRIERS,
    PC_LIMITER_WARPS,
    PC_LIMITER_COUNT
};

/* How a pipe, a stall reason or a limiter is called in JSON, and for people. */
struct pc_label {
    const char *id, *label;
};

extern const struct pc_label pc_pipes[PC_PIPE_COUNT];
extern const struct pc_label pc_stalls[PC_STALL_COUNT];
extern const struct pc_label pc_limiters[PC_LIMITER_COUNT];

/* The vendor's name for the counter behind a signal, which evidence cites. */
struct pc_signal_names {
    const char *duration, *blocks, *waves, *registers;
    const char *dram, *l2, *l1, *sm, *issue;
    const char *occupancy, *occupancy_limit, *blocks_allowed[PC_LIMITER_COUNT];
    const char *warp_latency, *threads, *threads_true;
    const char *atomic_hot, *atomic_mean;
    const char *l1_hit_rate, *l2_hit_rate, *dram_read_bytes, *dram_written_bytes;
};

struct pc_signals {
    const struct pc_signal_names *names;
    bool is_amd; /* then a warp is a wavefront, an SM a compute unit, and shared memory the LDS */
    int compute_capability; /* 90 for 9.0; 0 on AMD, and when unknown */
    bool doubts_conflicts;  /* only the hardware counted them, and it has false alarms */
    unsigned wasteful;      /* pc_memory_access bits: which accesses have excess sectors */

    /* From here on, every member is a double: pc_signals_keep_common walks over them. */
    double warp_size;
    double duration_ns, sms, blocks, block_size, waves;
    double active, longest_active; /* of the duration: the mean SM's, and the busiest SM's */
    double sm_cycles;              /* active cycles, summed over the SMs */

    /* Of each unit's peak, over the whole duration. `memory` and `sm` are ncu's summaries. */
    double dram, l2, l1, memory, sm, pipes[PC_PIPE_COUNT];
    double issue; /* of the issue slots, while active */
    double l1_hit_rate, l2_hit_rate, dram_read_bytes, dram_written_bytes;

    double dram_peak; /* bytes a nanosecond */
    double
        tensor_feed; /* of the tensor core's pipe for copies and multiplies alike, on Blackwell */
    double copies_per_multiply; /* into tensor memory */
    double
        arithmetic; /* of the FP32 pipe's peak: additions and multiplications of active threads */
    double cycles;  /* of the launch */

    /* Bytes. */
    double wanted_bytes;  /* the global traffic of threads, had it been coalesced */
    double written_bytes; /* by threads, to global memory, in whole sectors */
    double loaded_bytes;  /* likewise */
    double shared_read_bytes, shared_written_bytes; /* in whole wavefronts */
    double sent_bytes;                              /* from the SMs to L2 */
    double tma_bytes;                               /* loaded by the copy engine */
    double local_bytes, fetched_bytes; /* through L1; and all that came to the SMs from L2 */

    double occupancy, occupancy_limit;
    double blocks_allowed[PC_LIMITER_COUNT], registers, shared_bytes;

    double most_shared_bytes, memory_bytes; /* that the GPU allows a block, and that it has */
    double matrix_loads;                    /* ldmatrix instructions */

    double stalls[PC_STALL_COUNT]; /* of a warp's time */
    double warp_latency;           /* cycles from one instruction to the next */
    double threads, threads_true;  /* of a warp: active, and not predicated off */

    double excess_sectors; /* of the global sectors */

    double local_share; /* of the sectors through L1 */
    double local_load;  /* of L1's rate, while active */
    double spills;      /* instructions */
    double async_loads; /* above zero if the copy engine hides latency, and not other warps */

    double excess_wavefronts; /* of shared memory's wavefronts, atomics apart */
    double shared_load;       /* of shared memory's rate, while active */

    double shared_atomic_load;       /* the part of that which is atomics */
    double atomic_hot, atomic_mean;  /* of an L2 slice's atomic unit: the busiest, and the mean */
    double atomic_sectors_per_cycle; /* over the whole GPU */

    /* Only on AMD. There `l1` is the vector cache alone, and `issue` the load on the VALU. */
    double counter_waits;  /* of a warp's time: for memory of any kind, or at a barrier */
    double unaligned;      /* of the LDS's busy cycles: stalled by accesses that are not aligned */
    double scratch_bytes;  /* of a thread */
    double multiply_adds;  /* of the vector instructions */
    double half_products;  /* of those multiply-adds: the ones in FP16 */
    double flops_per_byte; /* the VALU's, for each byte from beyond L2 */
};

/*
 * From this share of its peak a unit bounds the kernel, and from the next it is at its roof. Below
 * the first, wider loads gain more than fewer bytes do.
 */
#define PC_BOUNDING 0.6
#define PC_AT_ROOF 0.8

static inline bool pc_is_missing(double signal)
{
    return isnan(signal);
}

static inline double pc_or(double signal, double if_missing)
{
    return pc_is_missing(signal) ? if_missing : signal;
}

/* What its threads and its copy engine ask of global memory, had all been coalesced. */
static inline double pc_asked_bytes(const struct pc_signals *signals)
{
    return signals->wanted_bytes + pc_or(signals->tma_bytes, 0);
}

/* Whether spills or scattered accesses add notably to what its threads ask of memory. */
static inline bool pc_wastes_sectors(const struct pc_signals *signals)
{
    return signals->excess_sectors > 0.1 || signals->local_share > 0.1;
}

/* With the copy engine came clusters and multicast. */
static inline bool pc_has_tma(const struct pc_signals *signals)
{
    return signals->compute_capability >= 90;
}

/* With cp.async came bf16 and TF32. */
static inline bool pc_has_cp_async(const struct pc_signals *signals)
{
    return signals->compute_capability >= 80;
}

/* Makes every signal missing. */
void pc_signals_clear(struct pc_signals *signals);
/* Makes each signal that one of the two lacks missing in both. */
void pc_signals_keep_common(struct pc_signals *first, struct pc_signals *second);

/* The position of the largest of `count` values, or -1 if none is above zero. */
int pc_largest(const double *values, int count);
/* The resource that allows the fewest blocks on an SM, or -1. */
int pc_tightest_limiter(const struct pc_signals *signals);
/* The share of a warp's time spent on global or local memory. */
double pc_memory_stalls(const struct pc_signals *signals);
/* Likewise on shared memory, with which ncu counts shuffles and the SFU. */
double pc_shared_stalls(const struct pc_signals *signals);
/* Whether no memory unit can be saturated unseen: each was measured, or ncu's summary of them. */
bool pc_knows_memory_loads(const struct pc_signals *signals);
/* The busiest of those that were measured. */
double pc_busiest_memory(const struct pc_signals *signals);
double pc_busiest_pipe(const struct pc_signals *signals);
double pc_busiest_compute(const struct pc_signals *signals);
/* Whether other warps are always ready to issue, so that one warp's waiting costs little. */
bool pc_schedulers_are_full(const struct pc_signals *signals);

#endif
