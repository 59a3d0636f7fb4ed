/* Nsight Compute's own file format, .ncu-rep. */
#ifndef PC_CAPTURE_NCUREP_REPORT_H
#define PC_CAPTURE_NCUREP_REPORT_H

#include "capture/builder.h"
#include "capture/read_failure.h"

/* Reads the `size` bytes of a seekable file that starts with the magic number. */
int pc_ncurep_read(struct pc_builder *builder, int fd, uint64_t size, enum pc_read_failure *why,
                   struct pc_error *err);

#endif
