/* The Chrome trace that torch.profiler exports, read through a window of fixed size. */
#ifndef PC_CAPTURE_TRACE_TORCH_H
#define PC_CAPTURE_TRACE_TORCH_H

#include "capture/builder.h"
#include "capture/read_failure.h"

int pc_torch_trace_read(struct pc_builder *builder, int fd, enum pc_read_failure *why,
                        struct pc_error *err);

#endif
