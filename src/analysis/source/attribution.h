/*
 * One launch, instruction by instruction. A warp is sampled where it waits, which is seldom where
 * the fault is, so each wait is moved to the instruction that caused it.
 */
#ifndef PC_ANALYSIS_SOURCE_ATTRIBUTION_H
#define PC_ANALYSIS_SOURCE_ATTRIBUTION_H

#include "analysis/source/sites.h"

/* Samples, where they were taken and what they waited for. A queue's busiest user stands for all.
 */
struct pc_wait {
    uint32_t waiter, culprit; /* positions in `sites` */
    enum pc_cause cause;
    double samples;
};

struct pc_attribution {
    const struct pc_launch *launch;
    /* Otherwise only the sampled instructions are here, and most waits stay where they are. */
    bool is_decoded;
    struct pc_code_site *sites; /* by offset */
    size_t site_count;
    struct pc_wait *waits;
    size_t wait_count, wait_capacity;
    double samples; /* the sum of `blamed`, which is that of the samples */
    double blamed_for[PC_CAUSE_COUNT];
    double role_samples[PC_ROLE_COUNT]; /* the mbarrier waits, by role */
    struct pc_arena arena;
};

/* Any launch will do; one without instructions has no sites. It points into the capture.
 * Release it whether or not this succeeds. */
int pc_attribute(struct pc_attribution *out, const struct pc_launch *launch, struct pc_error *err);
void pc_attribution_release(struct pc_attribution *attribution);

#endif
