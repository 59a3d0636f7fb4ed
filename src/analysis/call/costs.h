/* How much of a call's time each possible cause costs, and at which places. */
#ifndef PC_ANALYSIS_CALL_COSTS_H
#define PC_ANALYSIS_CALL_COSTS_H

#include "analysis/call/breakdown.h"

/* Launching costs the host about this long, so a shorter kernel cannot hide the next launch. */
#define PC_TINY_LAUNCH_NS 10000.0

struct pc_cost {
    double ns;
    long long count;
    double *by_place; /* in the breakdown's arena; NULL if that has failed */
};

/* A gap has at most one cause. */
struct pc_gaps {
    struct pc_cost all, after_waits, at_uploads;
    double longest_ns;
    double short_ns;       /* in gaps that the launching of the next kernel explains */
    const char *host_work; /* the host's span that fills the most of the other gaps, or NULL */
    double host_work_ns;
};

/* All are empty without start times. */
struct pc_gaps pc_cost_of_gaps(struct pc_call_breakdown *breakdown);
/* The time in which only copies to or from the host ran, and the gaps that uploads cause. */
struct pc_cost pc_cost_of_host_copies(struct pc_call_breakdown *breakdown,
                                      const struct pc_gaps *gaps);

typedef bool pc_kernel_test(const struct pc_kernel *kernel, const struct pc_library *library,
                            const void *context);

/* With device copies, those that an operator makes for itself are left out. */
enum pc_cost_extra { PC_ALONE, PC_WITH_SHORT_GAPS, PC_WITH_DEVICE_COPIES };

/* The launches of the kernels that pass the test. Those that overlap are counted once. */
struct pc_cost pc_cost_of_kernels(struct pc_call_breakdown *breakdown, pc_kernel_test *test,
                                  const void *context, enum pc_cost_extra extra);

bool pc_is_tiny(const struct pc_kernel *kernel);
/* Of kernels and transfers, for a capture without start times. */
double pc_summed_work_ns(const struct pc_capture *capture);

struct pc_loop {
    struct pc_cost cost; /* empty if there is no loop */
    long long rounds, fewest_rounds;
    bool is_batch;      /* there is a round for each item of the batch that the shape names */
    bool is_in_library; /* a solver's, which has no batched form for this size */
};

/* Small launches that recur within each of `calls` calls. `spec` may be NULL. */
struct pc_loop pc_find_loop(struct pc_call_breakdown *breakdown, const char *spec, long long calls);

#endif
