#include "flow/backend_hosted.h"

#include "base/text.h"
#include "flow/task_cache.h"
#include "hosted/background.h"
#include "hosted/boards.h"
#include "hosted/profile.h"
#include "submission/check.h"
#include "submission/wrap.h"

enum { TASK_LOOKUP_S = 20 };

static int suggest_names(struct pc_service *service, const struct pc_request *request,
                         struct pc_error *err)
{
    pc_boards_suggest(service, request->origin.leaderboard, request->origin.gpu, err);
    return -1;
}

int pc_hosted_backend_submit(struct pc_hosted_backend *hosted, const struct pc_request *request,
                             struct pc_error *err)
{
    long long id;

    hosted->submission_id = PC_NO_SUBMISSION;
    if (pc_background_submit(hosted->service, request, &id, err) < 0)
        return suggest_names(hosted->service, request, err);
    hosted->submission_id = id;
    return 0;
}

static int await_outcome(struct pc_hosted_backend *hosted, const struct pc_request *request,
                         struct pc_outcome *outcome, struct pc_error *err)
{
    long long id = hosted->submission_id;
    char digits[24];

    pc_format(digits, sizeof digits, "%lld", id);
    if (pc_background_wait(hosted->service, id, &outcome->detail, err) < 0)
        return pc_hint_resume(PC_BACKEND_HOSTED, digits, err);
    outcome->submission_id = id;
    outcome->mode = hosted->resumes ? pc_background_mode(outcome->detail) : request->mode;
    outcome->gpu = request->origin.gpu;
    outcome->source = pc_json_text(outcome->detail, "code", NULL);
    if (outcome->mode == PC_MODE_PROFILE) {
        pc_error_set(err, PC_EREFUSED,
                     "submission %lld was a profile, and the service keeps no captures", id);
        return pc_hint(err, "look for its popcorn-profile-* folder, or profile it again");
    }
    return pc_background_outcome(outcome, outcome->detail, err);
}

static int evaluate(void *self, const struct pc_request *request, struct pc_outcome *outcome,
                    struct pc_observer *observer, struct pc_error *err)
{
    struct pc_hosted_backend *hosted = self;
    struct pc_observer *earlier = pc_service_observe(hosted->service, observer);
    /* Each job of a series has the whole time limit. */
    pc_http_restart_clock(&hosted->service->http);

    int result = hosted->resumes ? 0 : pc_hosted_backend_submit(hosted, request, err);

    if (result == 0)
        result = await_outcome(hosted, request, outcome, err);
    pc_service_observe(hosted->service, earlier);
    return result;
}

/* Asks once, and briefly: a service that cannot say must not hold up the profile. */
static int look_up_task(struct pc_task *task, struct pc_service *service, const char *leaderboard,
                        struct pc_error *err)
{
    double timeout_s = service->http.timeout_s;
    struct pc_task_lookup lookup;

    if (timeout_s <= 0 || timeout_s > TASK_LOOKUP_S)
        service->http.timeout_s = TASK_LOOKUP_S;
    pc_http_restart_clock(&service->http);

    int result = pc_task_of_board(task, &lookup, service, leaderboard, PC_TRY_ONCE, err);
    service->http.timeout_s = timeout_s;
    pc_http_restart_clock(&service->http);
    return result;
}

static int wrap_for_task(struct pc_wrap *wrap, const struct pc_request *request,
                         const struct pc_task *task, struct pc_error *err)
{
    if (pc_evaluator_kind_of(task) == PC_EVALUATOR_LACKS_PROFILE_MODE) {
        if (request->unchecked && request->origin.range.warmup == 0)
            return 0;
        pc_error_set(err, PC_EUSAGE,
                     "the evaluator of '%s' has no profile mode, so the service can capture "
                     "nothing; no quota was spent",
                     request->origin.leaderboard);
        return pc_hint(err, "profile on a GPU of your own with --local%s",
                       request->unchecked ? "" : ", or send it anyway with --no-check");
    }
    if (pc_wrap_plan(wrap, request, task, err) < 0)
        return -1;
    if (wrap->copy.text.size <= PC_SUBMISSION_LIMIT || request->unchecked)
        return 0;
    pc_error_set(err, PC_EINPUT,
                 "with the wrapper that opens the NVTX range, the file is over the service's "
                 "1,000,000 bytes");
    return pc_hint(err, "shorten it by %zu bytes", wrap->copy.text.size - PC_SUBMISSION_LIMIT);
}

static int plan_wrap(struct pc_wrap *wrap, struct pc_service *service,
                     const struct pc_request *request, struct pc_error *err)
{
    const struct pc_origin *origin = &request->origin;
    struct pc_task task = {0};
    struct pc_error fault;
    int result = 0;

    /* rocPROF records the whole program, with no range. */
    if (pc_gpu_is_amd(origin->gpu) && origin->range.warmup > 0)
        return pc_fail(err, PC_EUSAGE, "--warmup does not apply to an AMD GPU");
    if (pc_gpu_is_amd(origin->gpu))
        return 0;
    if (look_up_task(&task, service, origin->leaderboard, &fault) == 0) {
        result = wrap_for_task(wrap, request, &task, err);
    } else if (origin->range.warmup > 0) {
        *err = fault;
        result = pc_context(err, "--warmup needs the leaderboard's task");
    }
    pc_task_release(&task);
    return result < 0 ? -1 : pc_observer_check(service->http.observer, err);
}

static int profile(void *self, const struct pc_request *request, struct pc_run *run,
                   struct pc_observer *observer, struct pc_error *err)
{
    struct pc_hosted_backend *hosted = self;
    struct pc_observer *earlier = pc_service_observe(hosted->service, observer);
    struct pc_request sent = *request;
    struct pc_wrap wrap = {0};
    int result = plan_wrap(&wrap, hosted->service, request, err);

    if (result == 0 && wrap.kind == PC_WRAP_APPENDED) {
        sent.submission = &wrap.copy;
        pc_run_note_wrap(run, &wrap);
        pc_observe_notice(observer, "%s", wrap.notice);
    }
    if (result == 0 && (result = pc_hosted_profile(hosted->service, &sent, run, err)) < 0)
        suggest_names(hosted->service, request, err);
    pc_wrap_release(&wrap);
    pc_service_observe(hosted->service, earlier);
    return result;
}

void pc_hosted_backend_init(struct pc_hosted_backend *hosted, struct pc_service *service)
{
    *hosted = (struct pc_hosted_backend){
        .backend = {.id = PC_BACKEND_HOSTED,
                    .service = service->name,
                    .self = hosted,
                    .evaluate = evaluate,
                    .profile = profile},
        .service = service,
        .submission_id = PC_NO_SUBMISSION,
    };
}
