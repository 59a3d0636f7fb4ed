/* A CUDA bundle: the main file, with each part in the place of the line that includes it. */
#ifndef PC_SUBMISSION_BUNDLE_CUDA_H
#define PC_SUBMISSION_BUNDLE_CUDA_H

#include "submission/input_file.h"

/* Adds all that follows the header. The main file is the first. */
int pc_bundle_cuda(struct pc_buf *out, const struct pc_input_file *files, size_t count,
                   struct pc_error *err);

#endif
