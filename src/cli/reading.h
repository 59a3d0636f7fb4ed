/* What the commands that read captures share: PATH, --benchmark-index and --kernel. */
#ifndef PC_CLI_READING_H
#define PC_CLI_READING_H

#include "capture/filter.h"
#include "cli/command.h"
#include "load/input.h"

struct pc_reading_args {
    struct pc_given_integer benchmark_index;
    struct pc_strings kernels;
};

/* For a PC_OPT_GROUP row. */
extern const struct pc_option pc_reading_options[];
/* A paragraph for a command's description. */
#define PC_READING_PATH_HELP                                                                       \
    "PATH is a run directory or a folder in one, a profile zip, an .ncu-rep or .ncu-repz, ncu's "  \
    "CSV or text output, an nsys stats CSV, a rocprofv3 kernel trace, or - for standard input. "   \
    "The default is the newest run in the working directory."

struct pc_reading {
    struct pc_input *input; /* holds only the shapes that were asked for */
    /* These three describe the shape that pc_reading_next last moved to. */
    const struct pc_input_shape *shape;
    struct pc_capture *capture; /* with its kernels marked `selected`; NULL if it cannot be read */
    struct pc_error problem;    /* why not */

    struct pc_cli *cli;
    const struct pc_reading_args *args;
    struct pc_kernel_filter *filter;
    unsigned flags;
    size_t position;
    bool any_loaded, any_selected;
    char kernels_seen[400];
};

/* Opens the operand, or the newest run. `flags` are pc_load_flag bits. Close it even on failure. */
int pc_reading_open(struct pc_reading *reading, struct pc_cli *cli,
                    const struct pc_reading_args *args, unsigned flags, struct pc_error *err);
/*
 * Frees the current capture (to keep it, take the pointer and leave NULL) and loads the next.
 * Returns 1 for a shape and 0 after the last. It fails on the last shape, rather than yield it,
 * when no shape could be read or --kernel matched in none. A pattern that matched nothing beside
 * one that did gets a warning.
 */
int pc_reading_next(struct pc_reading *reading, struct pc_error *err);
void pc_reading_close(struct pc_reading *reading);

/* The position of an option's value among its choices; 0 when the option was not given. */
size_t pc_choice_of(const char *const *choices, const char *value);

#endif
