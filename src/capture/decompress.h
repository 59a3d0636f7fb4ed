/* Unpacks a capture that was compressed with gzip or zstd. The file must be seekable. */
#ifndef PC_CAPTURE_DECOMPRESS_H
#define PC_CAPTURE_DECOMPRESS_H

#include <stdbool.h>

#include "base/error.h"

bool pc_is_compressed(int fd);
/*
 * Decodes every member or frame into a temporary file, and returns its descriptor. A cut or
 * damaged file gives what came before the fault, and clears *whole.
 */
int pc_decompress(int fd, bool *whole, struct pc_error *err);

#endif
