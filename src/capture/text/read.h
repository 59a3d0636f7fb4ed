/* Captures that are text: ncu's CSV and text output, and the tables of nsys and rocprofv3. */
#ifndef PC_CAPTURE_TEXT_READ_H
#define PC_CAPTURE_TEXT_READ_H

#include "capture/builder.h"
#include "capture/read_failure.h"

int pc_text_capture_read(struct pc_builder *builder, int fd, enum pc_read_failure *why,
                         struct pc_error *err);

#endif
