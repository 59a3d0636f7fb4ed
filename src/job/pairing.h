/* Two sources that were timed side by side in one process, which cancels most of the noise. */
#ifndef PC_JOB_PAIRING_H
#define PC_JOB_PAIRING_H

#include "job/task.h"

struct pc_paired_shape {
    int index;
    double pairs;
    double log_ratio, error; /* of the edit's time to the rival's, with its standard error */
    double time_ns;          /* the edit's */
};

/* Zeroed, none was tried. */
struct pc_pairing {
    struct pc_paired_shape *shapes;
    size_t count;
    const char *obstacle; /* why there are none, as a clause */
};

struct pc_interval {
    double ratio, low, high;
    bool is_significant;
    double pairs;
};

struct pc_interval pc_paired_shape_interval(const struct pc_paired_shape *shape);
/* Of the score over its shapes. `task_shapes` is the number that the task has. */
struct pc_interval pc_pairing_interval(const struct pc_pairing *pairing, enum pc_ranking ranking,
                                       size_t task_shapes);

#endif
