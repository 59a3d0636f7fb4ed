#ifndef PC_HOSTED_EXECUTION_JSON_H
#define PC_HOSTED_EXECUTION_JSON_H

#include "job/execution.h"

/* Reads the service's account of a run. Any part may be NULL, and the result borrows from all. */
struct pc_execution pc_execution_from_json(const cJSON *process, const cJSON *compilation,
                                           const cJSON *result);

#endif
