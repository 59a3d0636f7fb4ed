/* rocprofv3's JSON output, and the Chrome trace of the older rocprof. */
#ifndef PC_CAPTURE_AMD_JSON_H
#define PC_CAPTURE_AMD_JSON_H

#include "capture/builder.h"

/* Whether a file that starts with these bytes is one of the two. */
bool pc_looks_like_amd_json(const char *head, size_t size);
int pc_amd_json_read(struct pc_builder *builder, int fd, struct pc_error *err);

#endif
