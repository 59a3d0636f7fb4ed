/*
 * A place where kernels run. Every backend yields the same outcome and the same run directory, and
 * one that fails never hands the job to another.
 */
#ifndef PC_FLOW_BACKEND_H
#define PC_FLOW_BACKEND_H

#include "job/conditions.h"
#include "job/observer.h"
#include "job/outcome.h"
#include "store/run/run.h"

struct pc_backend {
    enum pc_backend_id id;
    const char *service; /* where it runs, for the history: a URL, a target or "local" */
    const char *job_key; /* if not NULL, names its last job, which is recorded once however often it
                            is fetched */
    void *self;

    /* What its latest job found, from before that job's first result. Either may be NULL. */
    const struct pc_task *task;
    const struct pc_machine *machine;
    bool is_task_stale; /* it is a copy that the service did not confirm */

    /* Finds those, and runs nothing. NULL for a backend that only profiles. */
    int (*probe)(void *self, const struct pc_request *request, struct pc_observer *observer,
                 struct pc_error *err);
    /*
     * Fills and judges a zeroed outcome. A kernel that does not pass is no failure here. NULL for a
     * backend that only profiles.
     */
    int (*evaluate)(void *self, const struct pc_request *request, struct pc_outcome *outcome,
                    struct pc_observer *observer, struct pc_error *err);
    /* Adds each shape to the run. */
    int (*profile)(void *self, const struct pc_request *request, struct pc_run *run,
                   struct pc_observer *observer, struct pc_error *err);
    /* Called once a run that left something is finished. May be NULL. */
    int (*finish)(void *self, const struct pc_run *run, struct pc_error *err);
};

/* Those of its machine, or NULL. */
const char *pc_backend_variables(const struct pc_backend *backend);

/* The command that picks up a job which a service goes on with. */
const char *pc_wait_command(struct pc_arena *arena, enum pc_backend_id backend, const char *job);
/* Hints at it, if `err` is a fault that the job outlives. Returns -1. */
int pc_hint_resume(enum pc_backend_id backend, const char *job, struct pc_error *err);

#endif
