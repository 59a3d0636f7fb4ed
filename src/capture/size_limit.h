/* The largest capture that is read, so that a pipe or a compressed file cannot fill the disk. */
#ifndef PC_CAPTURE_SIZE_LIMIT_H
#define PC_CAPTURE_SIZE_LIMIT_H

#include <stdint.h>

#include "base/error.h"

#define PC_CAPTURE_CEILING (4ULL << 30)

/* Fails with the message about PC_CAPTURE_CEILING if `size` is above it. */
int pc_capture_check_size(uint64_t size, struct pc_error *err);

#endif
