/*
 * Finds where a constant gets its value: a top-level assignment in Python, or a #define or
 * constexpr in CUDA, be that a file or a string in Python.
 */
#ifndef PC_SUBMISSION_TUNE_CONSTANTS_H
#define PC_SUBMISSION_TUNE_CONSTANTS_H

#include "submission/sources.h"

struct pc_constant {
    size_t file;         /* among the sources */
    size_t offset, size; /* of the value, in that file's text */
    size_t line;
};

/* A name that is unknown, or that gets a value in several places, is PC_EUSAGE. */
int pc_constant_find(struct pc_constant *out, const struct pc_sources *sources, const char *name,
                     struct pc_error *err);

#endif
