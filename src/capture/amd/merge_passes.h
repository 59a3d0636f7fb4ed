/* The last step in reading the files of AMD's profilers. */
#ifndef PC_CAPTURE_AMD_MERGE_PASSES_H
#define PC_CAPTURE_AMD_MERGE_PASSES_H

#include "capture/builder.h"

/* Makes one launch of each dispatch that is held. Does nothing to another tool's capture. */
int pc_amd_merge_passes(struct pc_builder *builder, struct pc_error *err);

#endif
