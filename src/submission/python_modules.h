/* What a Python file imports, and whether it holds the kernel. */
#ifndef PC_SUBMISSION_PYTHON_MODULES_H
#define PC_SUBMISSION_PYTHON_MODULES_H

#include "submission/input_file.h"

/*
 * The import statement that would load the file or folder of this name, or NULL. Names are relative
 * to the main file's folder.
 */
const char *pc_python_import_of(const struct pc_input_file *file, const char *name);
/* The line that starts with "def custom_kernel(", be it in a string, as KernelGuard finds it. */
const char *pc_python_kernel_definition(const char *text);
/* Whether a top-level statement makes custom_kernel in another way. */
bool pc_python_assigns_kernel(const char *text);

#endif
