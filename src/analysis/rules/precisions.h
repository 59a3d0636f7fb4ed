/* Which type to multiply in, once FP32 products move to the tensor cores. */
#ifndef PC_ANALYSIS_RULES_PRECISIONS_H
#define PC_ANALYSIS_RULES_PRECISIONS_H

#include <stddef.h>

#include "job/precision.h"

enum pc_dialect {
    PC_DIALECT_CUDA,
    PC_DIALECT_TRITON,
    PC_DIALECT_HELION,
    PC_DIALECT_MATMUL,
    PC_DIALECT_CUDNN,
    PC_DIALECTS
};

struct pc_precision_choice {
    struct pc_precision_trial tried;
    int compute_capability; /* 90 for 9.0; 0 if it is not known */
    enum pc_dialect dialect;
};

/* Whether the GPU has a type that is not known to fail. */
bool pc_can_narrow(const struct pc_precision_choice *choice);
/* Writes a sentence or two. It needs pc_can_narrow. */
void pc_advise_precision(char *out, size_t size, const struct pc_precision_choice *choice);

#endif
