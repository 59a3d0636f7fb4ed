#include "flow/backend_local.h"

static struct pc_local_job job_of(struct pc_local_backend *local, const struct pc_request *request)
{
    return (struct pc_local_job){.request = request,
                                 .task = local->backend.task,
                                 .target = local->target,
                                 .expected_gpu = local->expected_gpu,
                                 .machine = &local->machine};
}

static int probe(void *self, const struct pc_request *request, struct pc_observer *observer,
                 struct pc_error *err)
{
    const struct pc_local_job job = job_of(self, request);

    return pc_local_probe(&job, observer, err);
}

static int evaluate_task(void *self, const struct pc_request *request, struct pc_outcome *outcome,
                         struct pc_observer *observer, struct pc_error *err)
{
    struct pc_local_backend *local = self;
    const struct pc_local_job job = job_of(local, request);

    if (pc_local_check(request, local->backend.task, err) < 0)
        return -1;
    return pc_local_evaluate(outcome, &job, observer, err);
}

static int profile_task(void *self, const struct pc_request *request, struct pc_run *run,
                        struct pc_observer *observer, struct pc_error *err)
{
    struct pc_local_backend *local = self;
    const struct pc_local_job job = job_of(local, request);

    if (pc_local_check(request, local->backend.task, err) < 0)
        return -1;
    return pc_local_profile(run, &job, observer, err);
}

int pc_local_backend_pair(struct pc_pairing *out, struct pc_arena *arena,
                          struct pc_local_backend *local, const struct pc_request *request,
                          const struct pc_buf *rival, struct pc_observer *observer,
                          struct pc_error *err)
{
    const struct pc_local_job job = job_of(local, request);

    return pc_local_pair(out, arena, &job, rival, observer, err);
}

void pc_local_backend_init(struct pc_local_backend *local, const struct pc_task *task,
                           const struct pc_target *target)
{
    *local = (struct pc_local_backend){
        .backend = {.id = PC_BACKEND_LOCAL,
                    .service = pc_target_service(target),
                    .self = local,
                    .task = task,
                    .machine = &local->machine,
                    .probe = probe,
                    .evaluate = evaluate_task,
                    .profile = profile_task},
        .target = target,
    };
}

static int profile_program(void *self, const struct pc_request *request, struct pc_run *run,
                           struct pc_observer *observer, struct pc_error *err)
{
    const struct pc_program_backend *program = self;

    (void)request;
    return pc_program_profile(run, program->job, observer, err);
}

void pc_program_backend_init(struct pc_program_backend *program, const struct pc_program_job *job)
{
    *program = (struct pc_program_backend){
        .backend = {.id = PC_BACKEND_PROGRAM,
                    .service = pc_target_service(job->target),
                    .self = program,
                    .profile = profile_program},
        .job = job,
    };
}
