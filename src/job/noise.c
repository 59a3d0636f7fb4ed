#include "job/noise.h"

#include <math.h>

/* Repeats on one H100 lay up to 2.4% apart. */
#define DEFAULT_SPREAD 0.01
/* A few close repeats must not make the next one look like news. */
#define LEAST_SPREAD 0.005
/* A wider gap is a disturbed run, and counts as one of this size. */
#define WIDEST_GAP 0.2

enum { DEFAULT_WEIGHT = 4, SIGMAS = 3 };

void pc_noise_add(struct pc_noise *noise, double ratio)
{
    if (!(ratio > 0) || isinf(ratio))
        return;
    noise->squares += pow(fmin(fabs(log(ratio)), WIDEST_GAP), 2);
    noise->repeats++;
}

double pc_noise_spread(const struct pc_noise *noise)
{
    /* The difference of two runs has twice the variance of one. */
    double squares = noise->squares / 2 + DEFAULT_WEIGHT * pow(DEFAULT_SPREAD, 2);
    double blended = sqrt(squares / (double)(noise->repeats + DEFAULT_WEIGHT));
    /* The default may make up for too few close repeats, but must not water down wide ones. */
    double seen = noise->repeats > 0 ? sqrt(noise->squares / 2 / (double)noise->repeats) : 0;

    return fmax(fmax(blended, seen), fmax(noise->least_spread, LEAST_SPREAD));
}

double pc_noise_threshold(const struct pc_noise *noise, double error, size_t runs)
{
    return SIGMAS * hypot(error, sqrt(2) * pc_noise_spread(noise)) / sqrt((double)runs);
}
