#include "capture/amd/transfers.h"

#include <string.h>

#include "base/text.h"
#include "capture/trace/record.h"

static const char *const directions[][3] = {
    {"Host-to-Device", "HOST_TO_DEVICE", "CopyHostToDevice"},
    {"Device-to-Host", "DEVICE_TO_HOST", "CopyDeviceToHost"},
    {"Device-to-Device", "DEVICE_TO_DEVICE", "CopyDeviceToDevice"},
    {"Host-to-Host", "HOST_TO_HOST", "CopyHostToHost"},
};

const char *pc_amd_direction_named(const char *name, size_t size)
{
    char text[48];

    if (size >= sizeof text)
        return NULL;
    memcpy(text, name, size);
    text[size] = '\0';

    const char *rest = text + (pc_starts_with(text, "MEMORY_COPY_") ? strlen("MEMORY_COPY_") : 0);
    for (size_t i = 0; i < PC_COUNT(directions); i++)
        if (pc_equal(rest, directions[i][1]) || pc_equal(rest, directions[i][2]))
            return directions[i][0];
    return NULL;
}

struct pc_transfer *pc_amd_transfer_kind(struct pc_builder *builder, const char *direction,
                                         size_t size)
{
    const char *known = pc_amd_direction_named(direction, size);

    return pc_record_transfer_kind(builder, known ? known : direction,
                                   known ? strlen(known) : size);
}
