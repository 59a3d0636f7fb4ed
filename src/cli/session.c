#include "cli/session.h"

#include <math.h>

#include "base/os/clock.h"
#include "cli/checks.h"
#include "cli/service.h"
#include "flow/task_cache.h"
#include "render/page/units.h"

enum { TIMEOUT_S = 3600, IDLE_TIMEOUT_S = 300, TASK_FRESH_S = 3600 };

void pc_apply_timeouts(struct pc_service *service, const struct pc_wait_args *wait,
                       bool waits_for_quota)
{
    service->http.timeout_s = wait->timeout.given ? wait->timeout.value : TIMEOUT_S;
    service->http.idle_timeout_s =
        wait->idle_timeout.given ? wait->idle_timeout.value : IDLE_TIMEOUT_S;
    if (waits_for_quota)
        service->quota_patience_s = wait->timeout.given ? wait->timeout.value : INFINITY;
    pc_http_restart_clock(&service->http);
}

int pc_with_hosted_session(struct pc_cli *cli, struct pc_session *session,
                           struct pc_service *service, const struct pc_place_args *place,
                           const struct pc_session_work *work, struct pc_error *err)
{
    int result = pc_session_open_hosted(session, service, err);

    pc_apply_timeouts(service, &place->wait, place->wait_for_quota);
    if (result == 0)
        result = work->run(cli, session, work->context, err);
    pc_session_close(session);
    return result;
}

struct task_order {
    struct pc_task *task;
    const char *leaderboard;
};

static int fetch_task(struct pc_cli *cli, struct pc_connection *connection, const void *context,
                      struct pc_error *err)
{
    const struct task_order *order = context;
    struct pc_task_lookup lookup = {.fresh_s = TASK_FRESH_S, .persistence = PC_TRY_BRIEFLY};
    int result =
        pc_task_of_board(order->task, &lookup, &connection->service, order->leaderboard, err);

    pc_progress_clear(&connection->progress);
    if (lookup.cache_fault.status != PC_OK)
        pc_cli_note(cli, "the task is not cached: %s", lookup.cache_fault.message);
    if (lookup.is_stale)
        pc_cli_note(cli, "the service is out of reach, so this is the task as it was %s ago",
                    pc_span_text(lookup.stale_s).text);
    return result;
}

/* From the folder `path`, or else from the service. */
static int load_task(struct pc_cli *cli, struct pc_task *task, struct pc_origin *origin,
                     const char *path, struct pc_error *err)
{
    char folder[PC_PATH_MAX];

    if (!path && origin->leaderboard)
        return pc_with_service(cli, PC_ANONYMOUS, fetch_task,
                               &(struct task_order){task, origin->leaderboard}, err);
    if (!path) {
        pc_error_set(err, PC_EUSAGE, "--local needs a task");
        return pc_hint(
            err, "name a leaderboard with --leaderboard, or a folder with a task.yml with --task");
    }
    if (pc_path_absolute(folder, path, err) < 0)
        return -1;
    origin->task_dir = pc_arena_copy(&cli->arena, folder);
    return pc_task_load(task, path, err);
}

int pc_with_local_session(struct pc_cli *cli, struct pc_session *session,
                          const struct pc_place_args *place, const struct pc_session_work *work,
                          struct pc_error *err)
{
    struct pc_task task = {0};
    struct pc_target target;
    int result = -1;

    session->request.origin.target = place->target.on;
    if (pc_target_from_args(&target, &place->target, err) < 0 ||
        load_task(cli, &task, &session->request.origin, place->task, err) < 0)
        goto done;
    if (place->wait.timeout.given)
        target.deadline = pc_now() + place->wait.timeout.value;
    if (pc_session_open_local(session, &task, &target, err) == 0)
        result = work->run(cli, session, work->context, err);
done:
    pc_session_close(session);
    pc_task_release(&task);
    return result;
}

struct hosted_loop {
    struct pc_session *session;
    const struct pc_place_args *place;
    const struct pc_session_work *work;
};

static int run_hosted_loop(struct pc_cli *cli, struct pc_connection *connection,
                           const void *context, struct pc_error *err)
{
    const struct hosted_loop *loop = context;

    return pc_with_hosted_session(cli, loop->session, &connection->service, loop->place, loop->work,
                                  err);
}

int pc_with_loop_session(struct pc_cli *cli, const struct pc_submission *submission,
                         const struct pc_place_args *place, const struct pc_capture_args *capture,
                         const struct pc_session_work *work, struct pc_error *err)
{
    struct pc_session session = {.request = {.submission = submission,
                                             .mode = PC_MODE_BENCHMARK,
                                             .shapes = place->shapes.items,
                                             .shape_count = place->shapes.count},
                                 .artifacts_dir = capture ? capture->artifacts_dir : NULL,
                                 .note = place->wait.note,
                                 .is_loop = true};
    const struct pc_origin *origin = &session.request.origin;

    if (pc_request_from_args(&session.request, cli, place, capture, err) < 0)
        return -1;
    if (pc_place_is_local(place))
        return pc_with_local_session(cli, &session, place, work, err);
    if (!origin->leaderboard || !origin->gpu) {
        const char *missing = origin->leaderboard ? "gpu" : "leaderboard";

        pc_error_set(err, PC_EUSAGE, "%s needs --%s", cli->command, missing);
        return pc_hint(err, "or put '#!POPCORN %s NAME' at the top of the file", missing);
    }
    if (!place->no_check && pc_cli_check(cli, submission, origin->leaderboard, err) < 0)
        return -1;
    return pc_with_service(cli, PC_ID_REQUIRED, run_hosted_loop,
                           &(struct hosted_loop){&session, place, work}, err);
}
