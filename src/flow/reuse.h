#ifndef PC_FLOW_REUSE_H
#define PC_FLOW_REUSE_H

/* The earlier runs that still hold at a venue. A history that cannot be read has none. */

#include "flow/venue.h"
#include "store/history/history.h"

struct pc_reusable {
    const struct pc_venue *venue;
    struct pc_history *history;
    struct pc_past_runs runs;
    long long stale_until; /* the last run that was made with another version of the task */
};

void pc_reusable_open(struct pc_reusable *reusable, const struct pc_venue *venue);

/* The latest run that passed of what this request asks for, or NULL. It is for tests and
 * benchmarks. */
const struct pc_past_run *pc_reusable_evaluation(const struct pc_reusable *reusable,
                                                 const struct pc_request *request);

/* The latest profile of that source and shape that is still on the disk, or NULL. */
const struct pc_past_run *pc_reusable_profile(const struct pc_reusable *reusable,
                                              const char *sha256, const char *spec);

void pc_reusable_close(struct pc_reusable *reusable);

#endif
