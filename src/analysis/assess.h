/*
 * The one judgement of a capture as a whole: how long it took, whether it holds all the work, and
 * what may mislead in it. Every command and the history start from this, so that they agree.
 */
#ifndef PC_ANALYSIS_ASSESS_H
#define PC_ANALYSIS_ASSESS_H

#include "analysis/assessment.h"
#include "analysis/shape_facts.h"

/* There must be a capture. Texts go into the arena, which remembers a failed allocation. */
void pc_assess(struct pc_assessment *out, const struct pc_shape_facts *facts,
               struct pc_arena *arena);
/* `shortfall` is a clause that says how the run falls short. */
struct pc_warning pc_partial_run_warning(struct pc_arena *arena, const char *shortfall);

#endif
