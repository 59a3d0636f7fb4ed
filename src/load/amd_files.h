#ifndef PC_LOAD_AMD_FILES_H
#define PC_LOAD_AMD_FILES_H

/* AMD's profilers spread one capture over files that only their names tell apart. */

#include "capture/builder.h"
#include "load/members.h"

/* How far below the folder that they were given they write: DIR/pmc_1/HOST/. */
enum { PC_AMD_FOLDER_DEPTH = 2 };

bool pc_has_amd_files(const struct pc_members *members);

/* Reads each process and each pass once. *first is the first file that had dispatches to give. */
int pc_amd_files_read(struct pc_builder *builder, const struct pc_member **first,
                      const struct pc_members *members, struct pc_error *err);

/* For one file of such a capture: reads the description of the GPU beside it, if there is one. */
void pc_amd_read_gpus_beside(struct pc_builder *builder, const char *path);

#endif
