#ifndef PC_JOB_SPEC_H
#define PC_JOB_SPEC_H

#include "base/arena.h"
#include "base/json.h"

/* A task's shape, a flat object, as an evaluator reads it: "n: 32; case: dense". */
const char *pc_spec_text(struct pc_arena *arena, const cJSON *shape);

#endif
