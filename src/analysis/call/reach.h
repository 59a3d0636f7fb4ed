/*
 * Where to look next, when a few launches hold little of a call. ncu stops after so many, and says
 * nothing of the rest, so this goes by what the captured ones show: their lengths, and their order.
 */
#ifndef PC_ANALYSIS_CALL_REACH_H
#define PC_ANALYSIS_CALL_REACH_H

#include "analysis/assessment.h"
#include "analysis/shape_facts.h"

/* The capture was cut short by a launch cap, or narrowed by a filter, or both. */
struct pc_reach pc_reach_further(const struct pc_shape_facts *facts, bool is_capped,
                                 struct pc_arena *arena);

#endif
