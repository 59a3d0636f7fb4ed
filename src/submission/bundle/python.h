/*
 * A Python bundle: popcorn_run.py, a call of it with the data files as strings, and then each
 * Python file as code. That code is not indented, since many of KernelGuard's rules look only at a
 * file's top-level statements.
 */
#ifndef PC_SUBMISSION_BUNDLE_PYTHON_H
#define PC_SUBMISSION_BUNDLE_PYTHON_H

#include "submission/input_file.h"

/* Adds all that follows the header. The main file is the first. */
int pc_bundle_python(struct pc_buf *out, const struct pc_input_file *files, size_t count,
                     struct pc_error *err);

#endif
