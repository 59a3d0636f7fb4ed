/* Which file an #include means. */
#ifndef PC_SUBMISSION_BUNDLE_INCLUDES_H
#define PC_SUBMISSION_BUNDLE_INCLUDES_H

#include "base/os/file.h"
#include "submission/cuda_tokens.h"
#include "submission/input_file.h"

struct pc_include {
    enum { PC_INCLUDE_QUOTED, PC_INCLUDE_ANGLED, PC_INCLUDE_COMPUTED } kind;
    char name[PC_PATH_MAX]; /* between the quotes or brackets */
    char path[PC_PATH_MAX]; /* that name, beside the file that includes it */
};

/* Reads the name that comes next in a file. */
void pc_include_read(struct pc_include *out, struct pc_cuda_lexer *lexer,
                     const struct pc_input_file *from);
/*
 * As a compiler does, it looks beside the including file first, and only if nothing is there, from
 * the main file's folder. NULL if what it finds is none of these files.
 */
const struct pc_input_file *pc_include_find(const struct pc_include *include,
                                            const struct pc_input_file *files, size_t count);
/* Goes on to the next #include or __has_include in a file. False if there is none. */
bool pc_include_next(struct pc_include *out, struct pc_cuda_lexer *lexer,
                     const struct pc_input_file *from);

#endif
