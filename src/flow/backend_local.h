/* The user's own compute as a backend: for a task, or for any program. The structs must stay in
 * place. */
#ifndef PC_FLOW_BACKEND_LOCAL_H
#define PC_FLOW_BACKEND_LOCAL_H

#include "flow/backend.h"
#include "runner/local.h"

struct pc_local_backend {
    struct pc_backend backend;
    const struct pc_target *target;
    struct pc_machine machine;
    const char *expected_gpu; /* or NULL; if another one runs the job, the observer is told */
};

/* The GPU that runs a request is the one that counts, so its origin should name none. */
void pc_local_backend_init(struct pc_local_backend *local, const struct pc_task *task,
                           const struct pc_target *target);
/* See pc_local_pair. */
int pc_local_backend_pair(struct pc_pairing *out, struct pc_arena *arena,
                          struct pc_local_backend *local, const struct pc_request *request,
                          const struct pc_buf *rival, struct pc_observer *observer,
                          struct pc_error *err);

struct pc_program_backend {
    struct pc_backend backend;
    const struct pc_program_job *job;
};

void pc_program_backend_init(struct pc_program_backend *program, const struct pc_program_job *job);

#endif
