/*
 * A profile names source lines only if the compiler was asked for them. This makes the copy of a
 * Python submission that asks: nvcc, NVRTC, CuTe DSL and torch.compile. Every line keeps its
 * number.
 */
#ifndef PC_SUBMISSION_LINE_INFO_LINE_INFO_H
#define PC_SUBMISSION_LINE_INFO_LINE_INFO_H

#include "job/submission.h"

/*
 * Returns 1 if it made a copy, which the caller releases. Returns 0 if the submission needs none;
 * then, as after a failure, the copy is zeroed. The copy is for NVIDIA's compilers only.
 */
int pc_add_line_info(struct pc_submission *copy, const struct pc_submission *submission,
                     struct pc_error *err);
/* Whether such a copy has a build of its own with nvcc, which can take minutes. */
bool pc_line_info_needs_nvcc(const struct pc_submission *copy);
/* Whether such a copy may get other kernels, or names for them, than its original would. */
bool pc_line_info_changes_kernels(const struct pc_submission *copy);

#endif
