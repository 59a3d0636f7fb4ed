/* Recognises keys, tokens and passwords, which must not be uploaded with a kernel. */
#ifndef PC_SUBMISSION_FOLDER_SECRETS_H
#define PC_SUBMISSION_FOLDER_SECRETS_H

#include "submission/input_file.h"

/* For the base name of a file or a folder. */
bool pc_is_secret_name(const char *name);
/* Where in its text a file has one, or NULL. */
const char *pc_find_secret(const struct pc_input_file *file);

#endif
