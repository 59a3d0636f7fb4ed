/* Reads a launch's signals from the counters of whichever vendor's GPU ran it. */
#ifndef PC_ANALYSIS_SIGNALS_READ_H
#define PC_ANALYSIS_SIGNALS_READ_H

#include "analysis/signals/signals.h"

/* Measured and inferred signals. */
void pc_signals_read(struct pc_signals *signals, const struct pc_launch *launch);
/* The measured ones alone. */
void pc_signals_read_measured(struct pc_signals *signals, const struct pc_launch *launch);
struct pc_roof_point pc_roof_point_read(const struct pc_launch *launch);
/* Whether one of AMD's profilers took hardware counters of it. */
bool pc_has_amd_counters(const struct pc_launch *launch);
/* Whether ncu wrote NaN for a counter that the verdict rests on. */
bool pc_has_failed_counters(const struct pc_launch *launch);
/* How far the digits of a text file may have moved the launch's duration. */
double pc_duration_rounding(const struct pc_launch *launch);

#endif
