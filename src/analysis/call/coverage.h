/* How much of a benchmarked call a capture holds, and how to reach the rest. */
#ifndef PC_ANALYSIS_CALL_COVERAGE_H
#define PC_ANALYSIS_CALL_COVERAGE_H

#include "analysis/assessment.h"
#include "analysis/shape_facts.h"

/*
 * Sets the assessment's coverage, from its times and the warnings that it has so far. When that is
 * low it adds the warning, and gives a launch cap's warning the same next command.
 */
void pc_check_coverage(struct pc_assessment *out, const struct pc_shape_facts *facts,
                       struct pc_arena *arena);
/* Whether kernels that took this long leave much of a call of that length unexplained. */
bool pc_covers_little(double held_ns, double whole_ns);

#endif
