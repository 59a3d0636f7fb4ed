#ifndef PC_BASE_SHA256_H
#define PC_BASE_SHA256_H

#include <stddef.h>

#include "base/error.h"

enum { PC_SHA256_HEX_SIZE = 65 };

int pc_sha256_hex(char out[PC_SHA256_HEX_SIZE], const void *data, size_t size,
                  struct pc_error *err);

#endif
