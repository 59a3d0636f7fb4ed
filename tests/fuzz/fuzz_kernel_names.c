/* Two kernels' names, on a line each, as ncu and a tracer write them. */
#include <stdlib.h>
#include <string.h>

#include "capture/trace/name_match.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *first = strndup((const char *)data, size);

    if (!first)
        return 0;

    char *newline = strchr(first, '\n');
    if (newline) {
        *newline = '\0';
        pc_name_likeness(first, newline + 1);
    }
    if (pc_name_likeness(first, first) < 0)
        abort();
    free(first);
    return 0;
}
