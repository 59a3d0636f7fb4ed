#ifndef PC_CAPTURE_KERNELS_H
#define PC_CAPTURE_KERNELS_H

#include "capture/model.h"

/* Fills capture->kernels from the launches, which must not move afterwards. */
int pc_capture_group_kernels(struct pc_capture *capture, struct pc_error *err);

#endif
