/* The hosted API as a backend. */
#ifndef PC_FLOW_BACKEND_HOSTED_H
#define PC_FLOW_BACKEND_HOSTED_H

#include "flow/backend.h"
#include "hosted/service.h"
#include "store/history/pending.h"

enum { PC_NO_SUBMISSION = -1 };

struct pc_hosted_backend {
    struct pc_backend backend;
    struct pc_service *service;
    long long submission_id; /* of the last one that the service accepted, or PC_NO_SUBMISSION */
    bool resumes; /* evaluating waits for that one, whatever its mode, and sends nothing */

    bool shows_budget; /* while it waits, it says which run of the hour this is */

    const struct pc_request *current;
    struct pc_task task;
    bool has_looked_up;         /* the task, which is asked for once */
    struct pc_error task_fault; /* why it is not known */
    struct pc_pending pending;
};

/* The service is open and has the user's id. The struct must stay in place. */
void pc_hosted_backend_init(struct pc_hosted_backend *hosted, struct pc_service *service);
/* Sends a test, benchmark or leaderboard request, and does not wait for it. */
int pc_hosted_backend_detach(struct pc_hosted_backend *hosted, const struct pc_request *request,
                             struct pc_error *err);
/* Harmless on a zeroed one. */
void pc_hosted_backend_release(struct pc_hosted_backend *hosted);

#endif
