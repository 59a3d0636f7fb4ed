#include "job/pairing.h"

#include <math.h>

/* Two copies of one kernel differ by about this much, however long they are sampled. */
#define PLACEMENT 0.002
#define LEAST_CHANGE 0.005

enum { SIGMAS = 3 };

static struct pc_interval interval_of(double log_ratio, double error, double pairs)
{
    double margin = hypot(SIGMAS * error, PLACEMENT);

    return (struct pc_interval){.ratio = exp(log_ratio),
                                .low = exp(log_ratio - margin),
                                .high = exp(log_ratio + margin),
                                .is_significant = fabs(log_ratio) > fmax(margin, LEAST_CHANGE),
                                .pairs = pairs};
}

struct pc_interval pc_paired_shape_interval(const struct pc_paired_shape *shape)
{
    return interval_of(shape->log_ratio, shape->error, shape->pairs);
}

struct pc_interval pc_pairing_interval(const struct pc_pairing *pairing, enum pc_ranking ranking,
                                       size_t task_shapes)
{
    double weights = 0, logs = 0, rivals_ns = 0, variance = 0, pairs = 0;

    for (size_t i = 0; i < pairing->count; i++) {
        const struct pc_paired_shape *shape = &pairing->shapes[i];
        double weight = ranking == PC_RANK_MEAN ? shape->time_ns : 1;

        if (ranking == PC_RANK_LAST && pc_is_ranked(ranking, task_shapes, shape->index))
            return pc_paired_shape_interval(shape);
        weights += weight;
        logs += shape->log_ratio;
        rivals_ns += shape->time_ns / exp(shape->log_ratio);
        variance += pow(weight * shape->error, 2);
        pairs += shape->pairs;
    }
    return interval_of(ranking == PC_RANK_MEAN ? log(weights / rivals_ns) : logs / weights,
                       sqrt(variance) / weights, pairs);
}
