/* The database that `nsys export` and `nsys stats` leave beside a report. */
#ifndef PC_CAPTURE_TRACE_NSYS_H
#define PC_CAPTURE_TRACE_NSYS_H

#include "capture/builder.h"
#include "capture/read_failure.h"

int pc_nsys_database_read(struct pc_builder *builder, int fd, enum pc_read_failure *why,
                          struct pc_error *err);

#endif
