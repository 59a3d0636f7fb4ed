/* Finds what would make a Python bundle differ from its files, or hide code from the service. */
#ifndef PC_SUBMISSION_BUNDLE_PYTHON_CHECKS_H
#define PC_SUBMISSION_BUNDLE_PYTHON_CHECKS_H

#include "submission/input_file.h"

/* Makes a word of the user's mean nothing in the bundle's own copy of the code. */
#define PC_INERT_PREFIX "_popcorn_inert_"

/* The main file is the first. */
int pc_python_check_parts(const struct pc_input_file *files, size_t count, struct pc_error *err);
/* One Python file, as it would be in a bundle of those. */
int pc_python_check_part(const struct pc_input_file *file, const struct pc_input_file *files,
                         size_t count, struct pc_error *err);

#endif
