/* Reads a capture in any format. The content decides which. */
#ifndef PC_CAPTURE_READ_H
#define PC_CAPTURE_READ_H

#include "capture/builder.h"
#include "capture/read_failure.h"

/*
 * Adds a seekable file, from its start, to the builder. The tables of nsys and rocprofv3 may come
 * in several files. *why tells failures apart.
 */
int pc_capture_read(struct pc_builder *builder, int fd, enum pc_read_failure *why,
                    struct pc_error *err);
/* Copies what cannot be read twice, such as a pipe, to a temporary file. Returns its descriptor. */
int pc_capture_spool(int fd, struct pc_error *err);

#endif
