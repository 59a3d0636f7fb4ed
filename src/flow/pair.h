/* Times an edit against a rival in one process, on the user's own compute. */
#ifndef PC_FLOW_PAIR_H
#define PC_FLOW_PAIR_H

#include "flow/session.h"
#include "job/pairing.h"

/*
 * `job` is a benchmark of the edit, and `alone` its result. Where the
 * two cannot be paired it is no failure, and the pairing says why. It lives in the arena.
 */
int pc_flow_pair(struct pc_pairing *out, struct pc_arena *arena, const struct pc_job *job,
                 const struct pc_buf *rival, const struct pc_cases *alone,
                 struct pc_observer *observer, struct pc_error *err);

#endif
