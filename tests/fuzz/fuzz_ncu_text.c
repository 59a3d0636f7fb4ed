/* ncu's text report. A kernel's line comes first, so that every input reaches the tables. */
#include "capture_fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char kernel[] = "  k() (1, 1, 1)x(32, 1, 1), Context 1, Stream 7, CC 9.0\n";

    read_and_check(file_with(kernel, strlen(kernel), data, size));
    return 0;
}
