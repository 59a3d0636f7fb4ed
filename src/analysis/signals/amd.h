#ifndef PC_ANALYSIS_SIGNALS_AMD_H
#define PC_ANALYSIS_SIGNALS_AMD_H

/* Signals from the counters of AMD's CDNA GPUs. docs/amd.md gives each formula. */

#include "analysis/signals/signals.h"

/* Fills signals that are all missing. */
void pc_amd_signals_read(struct pc_signals *signals, const struct pc_launch *launch);
struct pc_roof_point pc_amd_roof_point(const struct pc_launch *launch);
bool pc_amd_has_counters(const struct pc_launch *launch);

#endif
