/* The feed, the scanner and base64: any input gives the same events however it is split. */
#include <stdlib.h>

#include "fuzz.h"
#include "transcript.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    struct transcript whole = transcribe(text, size, size, size);

    if (!splits_alike(&whole, text, size, 1, 1) || !splits_alike(&whole, text, size, size / 2, 7))
        abort();
    release_transcript(&whole);
    return 0;
}
