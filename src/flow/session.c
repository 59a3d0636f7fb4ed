#include "flow/session.h"

#include <stdlib.h>

#include "base/os/process.h"
#include "base/text.h"

#define GIT_TIME_LIMIT_S 2.0

static const char *head_commit(struct pc_arena *arena)
{
    static const char *const argv[] = {"git", "rev-parse", "--verify", "--quiet", "HEAD", NULL};
    struct pc_buf out = PC_BUF(PC_KIB);
    struct pc_error ignored;
    const char *commit = NULL;

    if (pc_process_output(&out, argv, GIT_TIME_LIMIT_S, &ignored) == 0 && out.size > 0)
        commit = pc_arena_copy(arena, pc_trim(out.data));
    pc_buf_release(&out);
    return commit;
}

int pc_session_open(struct pc_session *session, const struct pc_backend *backend,
                    struct pc_error *err)
{
    bool is_git;

    session->backend = backend;
    session->request.origin.backend = backend->id;
    session->request.origin.service = backend->service;
    if (pc_history_is_off())
        return 0;
    session->worktree = pc_worktree(&session->arena, &is_git);
    if (is_git)
        session->commit = head_commit(&session->arena);
    /* A lone job reads the history only to comment on its result, which must not wait for that. */
    return pc_history_open(&session->history,
                           session->is_loop ? PC_HISTORY_PATIENT : PC_HISTORY_HASTY, err);
}

int pc_session_open_hosted(struct pc_session *session, struct pc_service *service,
                           struct pc_error *err)
{
    pc_hosted_backend_init(&session->hosted, service);
    session->hosted.shows_budget = session->is_loop;
    return pc_session_open(session, &session->hosted.backend, err);
}

/* One spelling for the folder of a task, which may be named by its task.yml or through a link. */
static const char *real_folder(struct pc_arena *arena, const char *path)
{
    char folder[PC_PATH_MAX], resolved[PC_PATH_MAX];

    if (pc_is_directory(path))
        pc_copy(folder, sizeof folder, path);
    else
        pc_path_parent(folder, path);
    return pc_arena_copy(arena, realpath(folder, resolved) ? resolved : folder);
}

int pc_session_open_local(struct pc_session *session, const struct pc_task *task,
                          const struct pc_target *target, struct pc_error *err)
{
    struct pc_origin *origin = &session->request.origin;

    if (origin->task_dir)
        session->task_dir = real_folder(&session->arena, origin->task_dir);
    if (!origin->leaderboard && session->task_dir)
        origin->leaderboard = pc_path_base(session->task_dir);
    session->own_target = *target;
    session->own_target.kept = session->is_loop ? &session->host : NULL;
    session->target = &session->own_target;
    pc_local_backend_init(&session->local, task, session->target);
    /* The GPU that runs a job is the one that counts. */
    session->local.expected_gpu = origin->gpu;
    origin->gpu = NULL;
    if (pc_local_check(&session->request, task, err) < 0)
        return -1;
    return pc_session_open(session, &session->local.backend, err);
}

void pc_session_close(struct pc_session *session)
{
    if (session->target)
        pc_host_let_go(session->target);
    pc_hosted_backend_release(&session->hosted);
    pc_history_close(session->history);
    pc_arena_release(&session->arena);
}

/* The service times the ranked shapes, whichever the user would like. */
static int check_timed(const struct pc_session *session, struct pc_error *err)
{
    const struct pc_task *task = session->backend->task;

    for (size_t i = 0; !session->target && i < session->request.shape_count; i++) {
        long long index = session->request.shapes[i];

        if (pc_is_ranked(task->ranking, task->benchmarks.count, index))
            continue;
        pc_error_set(err, PC_EUSAGE,
                     "the service will not time shape %lld: '%s' ranks by its last shape, %zu, and "
                     "times only that",
                     index, session->request.origin.leaderboard, task->benchmarks.count - 1);
        return pc_hint(err, "leave --benchmark-index out; no quota was spent");
    }
    return 0;
}

int pc_session_probe(struct pc_session *session, struct pc_observer *observer, struct pc_error *err)
{
    const struct pc_backend *backend = session->backend;
    const struct pc_job job =
        pc_session_job(session, PC_MODE_BENCHMARK, session->request.submission);

    if (backend->probe(backend->self, &job.request, observer, err) < 0)
        return -1;
    if (backend->task && (pc_local_check(&session->request, backend->task, err) < 0 ||
                          check_timed(session, err) < 0))
        return -1;

    const struct pc_conditions conditions = pc_job_conditions(&job, PC_KIND_BENCHMARK);
    session->conditions = pc_conditions_copy(&session->arena, &conditions);
    session->variables = pc_arena_copy(&session->arena, pc_backend_variables(backend));
    session->can_reuse = session->history && conditions.task && !backend->is_task_stale;
    session->request.is_sequel = true;
    return pc_arena_check(&session->arena, err);
}

bool pc_session_wants_shape(const struct pc_session *session, long long index)
{
    const struct pc_request *request = &session->request;

    for (size_t i = 0; i < request->shape_count; i++)
        if (request->shapes[i] == index)
            return true;
    return request->shape_count == 0;
}

bool pc_session_times_shape(const struct pc_session *session, long long index)
{
    return pc_request_times_shape(&session->request, &session->conditions, index);
}

struct pc_job pc_session_job(struct pc_session *session, enum pc_mode mode,
                             const struct pc_submission *submission)
{
    struct pc_job job = {.session = session,
                         .backend = session->backend,
                         .request = session->request,
                         .note = session->note};

    job.request.mode = mode;
    job.request.submission = submission;
    job.request.origin.file_name = submission ? submission->name : NULL;
    job.request.origin.sha256 = submission ? submission->sha256 : NULL;
    /* Only a benchmark of our own can be limited to some shapes. */
    if (!session->target || mode != PC_MODE_BENCHMARK)
        job.request.shape_count = 0;
    return job;
}

struct pc_conditions pc_job_conditions(const struct pc_job *job, enum pc_run_kind kind)
{
    const struct pc_backend *backend = job->backend;
    const struct pc_machine *machine = backend->machine;
    struct pc_conditions conditions = {.worktree = job->session->worktree,
                                       .backend = backend->id,
                                       .service = backend->service,
                                       .gpu = job->request.origin.gpu,
                                       .kind = kind,
                                       .leaderboard = job->request.origin.leaderboard,
                                       .task_dir = job->session->task_dir};

    if (machine && machine->gpu[0])
        conditions.gpu = machine->gpu;
    if (!backend->task || (machine && !machine->is_known))
        return conditions;
    conditions.environment = machine ? machine->environment : NULL;
    conditions.task = backend->task->digest;
    conditions.ranking = backend->task->ranking;
    conditions.shape_count = backend->task->benchmarks.count;
    return conditions;
}
