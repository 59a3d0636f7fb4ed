#include "base/sha256.h"

#include <openssl/evp.h>
#include <stdio.h>

int pc_sha256_hex(char out[PC_SHA256_HEX_SIZE], const void *data, size_t size, struct pc_error *err)
{
    unsigned char digest[EVP_MAX_MD_SIZE];

    if (EVP_Digest(data, size, digest, NULL, EVP_sha256(), NULL) != 1)
        return pc_fail(err, PC_EIO, "libcrypto cannot compute SHA-256");
    for (size_t i = 0; i < PC_SHA256_HEX_SIZE / 2; i++)
        snprintf(out + 2 * i, 3, "%02x", digest[i]);
    return 0;
}
