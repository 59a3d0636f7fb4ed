#ifndef PC_FLOW_VENUE_H
#define PC_FLOW_VENUE_H

/* Where a series of jobs for one problem runs. Everything is borrowed. */

#include "flow/backend.h"
#include "job/task.h"
#include "runner/remote/target.h"

struct pc_venue {
    struct pc_job job;              /* what they have in common; its shapes are those that matter */
    const struct pc_task *task;     /* NULL if the service would not give it */
    const struct pc_target *target; /* NULL on the hosted service */
};

/* Only a benchmark of our own is limited to the venue's shapes. */
struct pc_job pc_venue_job(const struct pc_venue *venue, enum pc_mode mode,
                           const struct pc_submission *submission);

bool pc_venue_wants_shape(const struct pc_venue *venue, int index);

/* The same text for the same service or target, problem and GPU. */
const char *pc_venue_name(struct pc_arena *arena, const struct pc_venue *venue);

/* Changes when the files or shapes of a task that we run ourselves do. */
int pc_venue_task_digest(char out[PC_SHA256_HEX_SIZE], const struct pc_venue *venue,
                         struct pc_error *err);

#endif
