#ifndef PC_ANALYSIS_SCORE_FLOOR_H
#define PC_ANALYSIS_SCORE_FLOOR_H

#include "analysis/diagnosis.h"

/* The sum of its kernels' floors. NAN unless the capture holds the whole call. */
double pc_shape_floor_ns(const struct pc_shape_diagnosis *shape);

#endif
