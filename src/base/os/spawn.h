#ifndef PC_BASE_OS_SPAWN_H
#define PC_BASE_OS_SPAWN_H

/* Between process.c and each system's spawn.c, which has the rest of process.h. */

#include "base/os/process.h"

/* Takes NAME=VALUE. */
bool pc_is_secret_variable(const char *variable);
/* Unlike pc_process_wait, it leaves the process's group to be ended. */
bool pc_process_ends_within(const struct pc_process *process, double seconds);

#endif
