/* The ways in which a capture can mislead, each with the command that puts it right. */
#ifndef PC_ANALYSIS_WARNINGS_H
#define PC_ANALYSIS_WARNINGS_H

#include "analysis/diagnosis.h"

/* The shape's kernels must have been judged. A failed allocation is left in the arena. */
void pc_warnings_add(struct pc_shape_diagnosis *shape, const struct pc_shape_facts *facts,
                     const struct pc_origin *origin, struct pc_arena *arena);

#endif
