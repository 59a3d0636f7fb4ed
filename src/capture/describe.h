/* Takes each launch's duration, device and compute capability from its metrics. */
#ifndef PC_CAPTURE_DESCRIBE_H
#define PC_CAPTURE_DESCRIBE_H

#include "capture/model.h"

/* The metrics must be sorted. */
void pc_capture_describe_launches(struct pc_capture *capture);

#endif
