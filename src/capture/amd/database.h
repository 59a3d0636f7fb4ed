/* rocprofv3's rocpd database, its default output since ROCm 7, and that of the older rocprof. */
#ifndef PC_CAPTURE_AMD_DATABASE_H
#define PC_CAPTURE_AMD_DATABASE_H

#include "capture/builder.h"

/* Returns 1, or 0 for another program's database. */
int pc_amd_database_read(struct pc_builder *builder, int fd, struct pc_error *err);

#endif
