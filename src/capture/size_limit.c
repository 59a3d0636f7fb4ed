#include "capture/size_limit.h"

int pc_capture_check_size(uint64_t size, struct pc_error *err)
{
    if (size <= PC_CAPTURE_CEILING)
        return 0;
    pc_error_set(err, PC_EINPUT, "the capture is larger than the limit of 4 GiB, uncompressed");
    return pc_hint(err, "profile fewer launches, with ncu's --launch-count or --kernel-name");
}
