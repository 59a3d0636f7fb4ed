#ifndef PC_FLOW_TUNE_WORKERS_H
#define PC_FLOW_TUNE_WORKERS_H

#include "flow/tune/tuner.h"

/* Times variants on the user's own compute until there is no next one. */
int pc_tuner_search_in_pool(struct pc_tuner *tuner, size_t worker_count, struct pc_error *err);

#endif
