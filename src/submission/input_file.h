/* One of the user's files, as text. */
#ifndef PC_SUBMISSION_INPUT_FILE_H
#define PC_SUBMISSION_INPUT_FILE_H

#include "base/arena.h"
#include "base/unicode.h"

/* Well above the service's limit, which the checks explain and which a local run does not have. */
#define PC_LARGEST_INPUT_FILE (16 * PC_MIB)

struct pc_input_file {
    const char *path; /* as typed, or below a folder that was */
    const char *name; /* relative to the main file's folder */
    const char *text; /* as UTF-8 without a byte-order mark; a NUL follows it */
    size_t size;
    enum pc_encoding encoding; /* on the disk */
    bool has_mark;             /* likewise */
    bool is_garbled;           /* the text does not give the file's bytes back */
};

/* Reads file->path. The text goes into the arena. */
int pc_input_file_read(struct pc_input_file *file, struct pc_arena *arena, struct pc_error *err);
bool pc_input_file_is_text(const struct pc_input_file *file);
/* The number of the line that `at` points into. */
size_t pc_input_file_line(const struct pc_input_file *file, const char *at);

/* These two go by the name. C and C++ files count as CUDA. */
bool pc_is_cuda_file(const char *name);
bool pc_is_python_file(const char *name);
/* Whether the name ends with one of these, in any case. `endings` ends with NULL. */
bool pc_has_ending(const char *name, const char *const *endings);

#endif
