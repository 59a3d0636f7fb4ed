/* A submission's own file, and the files that --with adds to it. */
#ifndef PC_SUBMISSION_SOURCES_H
#define PC_SUBMISSION_SOURCES_H

#include "submission/folder/entries.h"
#include "submission/input_file.h"

struct pc_sources {
    struct pc_input_file *files; /* the main one, those that were named, then those of folders */
    size_t count, capacity;
    struct pc_folder_entries entries; /* all that the folders hold, taken or not */
    struct pc_arena arena;
};

struct pc_source_paths {
    const char *main;
    const char *const *with; /* files and folders; ends with NULL, or is NULL */
};

/* The paths are borrowed. Release the sources whether or not this succeeds. */
int pc_sources_load(struct pc_sources *sources, const struct pc_source_paths *paths,
                    struct pc_error *err);
void pc_sources_release(struct pc_sources *sources);

#endif
