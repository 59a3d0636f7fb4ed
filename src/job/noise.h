#ifndef PC_JOB_NOISE_H
#define PC_JOB_NOISE_H

/*
 * How much a benchmark's mean moves from one run of the same code to the next. The evaluator's own
 * error does not show it: clocks, temperature and the placing of memory change only between runs.
 */

#include <stdbool.h>
#include <stddef.h>

/* Start with zeroes. */
struct pc_noise {
    double squares; /* of the logarithms of the ratios */
    size_t repeats;
    double least_spread; /* if the very sources that are compared have shown one */
};

/* Adds a run that repeated another. `ratio` is of their times. */
void pc_noise_add(struct pc_noise *noise, double ratio);

/* The standard deviation of one run's time, as a share of it. */
double pc_noise_spread(const struct pc_noise *noise);

/*
 * The least change that is not taken for noise, as the logarithm of a ratio. `error` is the
 * evaluator's standard error of that logarithm, and each side was run `runs` times.
 */
double pc_noise_threshold(const struct pc_noise *noise, double error, size_t runs);

#endif
