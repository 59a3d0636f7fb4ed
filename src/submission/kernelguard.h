/* Runs KernelGuard, the service's own checker, as the service does. */
#ifndef PC_SUBMISSION_KERNELGUARD_H
#define PC_SUBMISSION_KERNELGUARD_H

#include "submission/check.h"

/* Its name on the PATH, or NULL if it is not installed. */
const char *pc_kernelguard_program(void);
/* Returns 1 and fills `problem` if the text is refused, and 0 if it passes. */
int pc_kernelguard_check(struct pc_problem *problem, const char *program, const char *text,
                         size_t size, struct pc_error *err);

#endif
