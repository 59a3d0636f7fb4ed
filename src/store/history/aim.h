/* What `try` captures of a shape when it is not told: what it was last told, or has worked out. */
#ifndef PC_STORE_HISTORY_AIM_H
#define PC_STORE_HISTORY_AIM_H

#include "store/history/history.h"

struct pc_aim {
    struct pc_capture_options capture; /* its benchmark_index is not kept */
    bool is_users;
    long long looks; /* how many profiles in a row have looked further, by themselves */
};

/* An aim outlives changes to the task and the machine. The first leaves *out alone if there is
 * none. */
int pc_history_aim(struct pc_aim *out, struct pc_history *history,
                   const struct pc_conditions *conditions, const char *spec, struct pc_error *err);
int pc_history_set_aim(struct pc_history *history, const struct pc_conditions *conditions,
                       const char *spec, const struct pc_aim *aim, struct pc_error *err);

#endif
