/* A submission's own file, and the files that --with adds to it. */
#ifndef PC_SUBMISSION_SOURCES_H
#define PC_SUBMISSION_SOURCES_H

#include "base/arena.h"

struct pc_input_file {
    const char *path; /* as typed, or below a folder that was */
    const char *name; /* relative to the main file's folder */
    const char *text; /* UTF-8 without a mark; a NUL follows it */
    size_t size;
    bool was_utf16;
};

struct pc_sources {
    struct pc_input_file *files; /* the main one first */
    size_t count, capacity;
    struct pc_arena arena;
};

struct pc_source_paths {
    const char *main;
    const char *const *with; /* files and folders; ends with NULL, or is NULL */
    const char *output;      /* a file that is to be written, and so must not be a part; or NULL */
};

/* The paths are borrowed. Release the sources whether or not this succeeds. */
int pc_sources_load(struct pc_sources *sources, const struct pc_source_paths *paths,
                    struct pc_error *err);
void pc_sources_release(struct pc_sources *sources);
/* By its name; C and C++ files count too. */
bool pc_is_cuda_file(const char *name);

#endif
