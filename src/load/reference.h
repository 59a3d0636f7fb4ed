#ifndef PC_LOAD_REFERENCE_H
#define PC_LOAD_REFERENCE_H

#include "base/file.h"

/* Turns @ID, @last, @prev or @best into the directory of that run. */
int pc_reference_resolve(char out[PC_PATH_MAX], const char *reference, struct pc_error *err);

#endif
