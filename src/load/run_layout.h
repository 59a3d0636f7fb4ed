/* Finding the shapes of a run directory: ours, or the Rust client's. */
#ifndef PC_LOAD_RUN_LAYOUT_H
#define PC_LOAD_RUN_LAYOUT_H

#include "load/input.h"

#define PC_RUN_PREFIX "popcorn-profile-"

bool pc_is_run(const char *folder);
/*
 * If `path` is a run, fills in the input with all its shapes; if it is a shape's folder, zip or
 * file, with that one. Anything else leaves the input with no shape.
 */
int pc_run_layout_read(struct pc_input *input, const char *path, struct pc_error *err);

#endif
