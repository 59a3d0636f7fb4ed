/* Makes the diagnosis of a shape: assesses its capture, then judges each kernel and the call. */
#ifndef PC_ANALYSIS_DIAGNOSE_H
#define PC_ANALYSIS_DIAGNOSE_H

#include "analysis/diagnosis.h"
#include "analysis/shape_facts.h"

/*
 * The capture must have been loaded with PC_LOAD_ALL. On success the shape is `last`. A failure
 * leaves the shapes as they were.
 */
int pc_diagnosis_add(struct pc_diagnosis *diagnosis, const struct pc_shape_facts *facts,
                     struct pc_error *err);

#endif
