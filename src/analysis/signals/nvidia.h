/* The signals of an NVIDIA GPU, from ncu's counters. */
#ifndef PC_ANALYSIS_SIGNALS_NVIDIA_H
#define PC_ANALYSIS_SIGNALS_NVIDIA_H

#include "analysis/signals/signals.h"

/* Fills signals that are all missing with the measured ones. */
void pc_nvidia_signals_read(struct pc_signals *signals, const struct pc_launch *launch);
/* Then guesses some of those that are still missing. */
void pc_nvidia_signals_infer(struct pc_signals *signals, const struct pc_launch *launch);
struct pc_roof_point pc_nvidia_roof_point(const struct pc_launch *launch);
bool pc_nvidia_has_failed_counters(const struct pc_launch *launch);

#endif
