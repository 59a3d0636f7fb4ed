/* Kernel names short enough to read. */
#ifndef PC_CAPTURE_KERNEL_NAME_H
#define PC_CAPTURE_KERNEL_NAME_H

#include "base/arena.h"

/*
 * Replaces each of `count` different names with a short one that is still different from the rest:
 * the bare function name, and where that is shared, the template argument that tells it apart.
 */
int pc_shorten_kernel_names(const char **names, size_t count, struct pc_arena *arena,
                            struct pc_error *err);
/*
 * The function's own name within `name`, without return type, namespaces, template arguments or
 * parameters. It is the same in every format, whereas ncu's exports abbreviate the rest.
 */
const char *pc_kernel_function(const char *name, size_t *size);
/* The driver runs a graph's copies and fills as kernels, which a trace sees and ncu does not. */
bool pc_is_drivers_kernel(const char *name);
/* Of the template arguments that start at `at`, with their brackets; 0 if none do. */
size_t pc_template_arguments_size(const char *at);
/*
 * ncu's pages shorten "at::<unnamed>::f" to "unnamed>::f". Says whether that is at this offset in
 * a text that starts where a template argument does.
 */
bool pc_lacks_its_bracket(const char *arguments, size_t at);

#endif
