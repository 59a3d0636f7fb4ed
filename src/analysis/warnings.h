/* Warnings about what a capture leaves the diagnosis unable to say. */
#ifndef PC_ANALYSIS_WARNINGS_H
#define PC_ANALYSIS_WARNINGS_H

#include "analysis/diagnosis.h"
#include "analysis/shape_facts.h"

/* The shape's kernels must have been judged. A failed allocation is left in the arena. */
void pc_warn_of_gaps(struct pc_shape_diagnosis *shape, const struct pc_shape_facts *facts,
                     struct pc_arena *arena);

#endif
