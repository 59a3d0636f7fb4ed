/* Every kind of CSV table, in any encoding. */
#include "capture_fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_and_check(file_with("", 0, data, size));
    return 0;
}
