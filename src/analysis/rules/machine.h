/* What the best kernels reach, on any GPU. */
#ifndef PC_ANALYSIS_RULES_MACHINE_H
#define PC_ANALYSIS_RULES_MACHINE_H

/* Shares of a unit's peak. A plain copy reaches the first, as do L2 and the issue slots. */
#define PC_DRAM_REACH 0.9
/* L1, and a pipe that has nothing else to wait for. */
#define PC_PIPE_REACH 0.95
/* Useful arithmetic, over a whole kernel. */
#define PC_MATH_REACH 0.8
/* The very best hold DRAM, or a pipe, about this busy. Within 5% of it, tuning is over. */
#define PC_BEST_KNOWN 0.91
#define PC_AS_THE_BEST (0.95 * PC_BEST_KNOWN)
/* Even the busiest kernel starts and drains, for about this long. */
#define PC_RAMP_NS 2000.0

/* From this many, the first and the last wave no longer shape a kernel's averages. */
#define PC_MANY_WAVES 4

/* Twice as many accesses in flight remove this much of the waiting for them. */
#define PC_TWICE_IN_FLIGHT 0.5

#endif
