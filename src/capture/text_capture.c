#include "capture/text_capture.h"

int pc_text_capture_read(struct pc_builder *builder, int fd, enum pc_read_failure *why,
                         struct pc_error *err)
{
    (void)builder;
    (void)fd;
    *why = PC_READ_NO_CAPTURE;
    return pc_fail(err, PC_EINPUT, "it is not an ncu report");
}
