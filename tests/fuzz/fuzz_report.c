/* The container and protobuf of an .ncu-rep. The input is what follows the magic number. */
#include "capture_fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_and_check(file_with("NVR", sizeof "NVR", data, size));
    return 0;
}
