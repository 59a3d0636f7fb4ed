/* Recognises what tools leave in a folder: packages, builds, captures and popcorn's own results. */
#ifndef PC_SUBMISSION_FOLDER_PRODUCTS_H
#define PC_SUBMISSION_FOLDER_PRODUCTS_H

#include <stdbool.h>

/* A virtualenv, a conda environment, installed packages or a build. */
bool pc_is_environment_folder(const char *path);
/* A run directory under any name, or a shape's folder. */
bool pc_is_capture_folder(const char *path);
bool pc_is_capture_name(const char *name);
/* By the headings of the profilers. */
bool pc_is_capture_text(const char *text);
/* A bundle, a job's result, or JSON or HTML of popcorn's. The start of the text is enough. */
bool pc_is_popcorn_text(const char *text);

#endif
