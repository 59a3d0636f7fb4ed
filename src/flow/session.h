/*
 * What the jobs of one command share: where they run, the task, and the history. `submit`, `try`
 * and `tune` each open one. The struct must stay in place.
 */
#ifndef PC_FLOW_SESSION_H
#define PC_FLOW_SESSION_H

#include "flow/backend_hosted.h"
#include "flow/backend_local.h"
#include "store/history/history.h"

/* Start with zeroes and the first four members, which are borrowed. */
struct pc_session {
    struct pc_request request; /* what its jobs have in common; its shapes are those that matter */
    const char *artifacts_dir; /* where to put run directories; NULL for the working directory */
    const char *note;          /* for the history, or NULL */
    bool is_loop;              /* it runs several jobs, and builds on the history */

    const struct pc_backend *backend;
    const struct pc_target *target; /* NULL unless it runs a task on the user's own compute */
    struct pc_history *history;     /* NULL if that is turned off */
    const char *worktree, *commit;

    /* Filled by pc_session_probe: those of a benchmark that would start now. */
    struct pc_conditions conditions;
    const char *variables; /* see pc_machine */
    bool can_reuse;        /* the history is on, and the conditions are known to be current */

    struct pc_hosted_backend hosted;
    struct pc_local_backend local;
    struct pc_target own_target;
    struct pc_host host; /* that a loop keeps between its jobs */
    const char *task_dir;
    struct pc_arena arena;
};

/* Close the session whether or not these succeed. What they are given must outlive it. */
int pc_session_open(struct pc_session *session, const struct pc_backend *backend,
                    struct pc_error *err);
/* The service is open and has the user's id. */
int pc_session_open_hosted(struct pc_session *session, struct pc_service *service,
                           struct pc_error *err);
/* Fails with PC_EUSAGE if the task lacks what the request asks for. */
int pc_session_open_local(struct pc_session *session, const struct pc_task *task,
                          const struct pc_target *target, struct pc_error *err);
void pc_session_close(struct pc_session *session);

/* Finds out the conditions, without running the kernel or spending quota. A loop starts with it,
 * and is refused a shape that will not be timed. */
int pc_session_probe(struct pc_session *session, struct pc_observer *observer,
                     struct pc_error *err);
/* Whether the user's choice of shapes, if there is one, has this index. */
bool pc_session_wants_shape(const struct pc_session *session, long long index);
/* Whether it is one of those, or with no choice, a ranked one. The session has been probed. */
bool pc_session_times_shape(const struct pc_session *session, long long index);

/* What a flow is to do. The pointers are borrowed until its result is released. */
struct pc_job {
    struct pc_session *session;
    const struct pc_backend *backend;
    struct pc_request request;
    const char *note;
    const char *variant, *variant_name; /* of one of tune's: see pc_past_run. Or NULL */
    bool is_search;                     /* see PC_KIND_SEARCH */
};

/* `submission` may be NULL if nothing is sent. */
struct pc_job pc_session_job(struct pc_session *session, enum pc_mode mode,
                             const struct pc_submission *submission);
/* Those under which the job has run, or is running. They borrow from its backend. */
struct pc_conditions pc_job_conditions(const struct pc_job *job, enum pc_run_kind kind);

#endif
