#ifndef PC_CAPTURE_DECOMPRESS_H
#define PC_CAPTURE_DECOMPRESS_H

#include <stdbool.h>

#include "base/error.h"

/*
 * Decodes every zstd frame of a seekable file into a temporary one, and returns its descriptor.
 * A cut or damaged file gives what came before the fault, and clears *whole.
 */
int pc_decompress(int fd, bool *whole, struct pc_error *err);

#endif
