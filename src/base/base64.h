/* Base64, decoded in pieces of any size. Both the standard and the URL-safe alphabet are read. */
#ifndef PC_BASE_BASE64_H
#define PC_BASE_BASE64_H

#include <stdint.h>

#include "base/buf.h"

/* Zeroed to start. Holds the bits that do not yet make a byte. */
struct pc_base64 {
    uint32_t bits;
    unsigned bit_count;
};

/* The room that decoding `size` characters needs. */
#define PC_BASE64_ROOM(size) ((size) / 4 * 3 + 4)

/*
 * Decodes up to the first character outside the alphabet, padding included, and returns how many
 * it took. What that character means is for the caller to decide.
 */
size_t pc_base64_decode(struct pc_base64 *state, const char *text, size_t size, unsigned char *out,
                        size_t *out_size);
/* Appends the URL-safe form, without padding. */
void pc_base64_encode_url(struct pc_buf *out, const void *data, size_t size);

#endif
