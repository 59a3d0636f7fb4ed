#include "flow/evaluate.h"

#include <math.h>

#include "base/text.h"
#include "submission/compile_error.h"

static void find_compile_error(struct pc_outcome *outcome, const struct pc_submission *submission)
{
    char error[sizeof outcome->failure.message];

    if (outcome->failure.status == PC_EKERNEL && !outcome->first_error &&
        pc_first_compile_error(error, sizeof error, &outcome->failed, submission)) {
        outcome->first_error = pc_arena_copy(&outcome->arena, error);
        pc_blame_compile_error(&outcome->failure, error);
    }
}

int pc_job_evaluate(struct pc_outcome *outcome, const struct pc_job *job,
                    struct pc_observer *observer, struct pc_error *err)
{
    const struct pc_backend *backend = job->backend;
    const struct pc_request *request = &job->request;

    *outcome = (struct pc_outcome){0};
    if (!backend->evaluate || request->mode == PC_MODE_PROFILE)
        return pc_fail(err, PC_EUSAGE, "the %s backend cannot evaluate in the mode '%s'",
                       pc_backend_name(backend->id), pc_mode_names[request->mode]);
    if (backend->evaluate(backend->self, request, outcome, observer, err) < 0)
        return -1;
    if (backend->task)
        pc_outcome_number_shapes(outcome, backend->task, request);
    if (request->submission)
        find_compile_error(outcome, request->submission);
    return 0;
}

int pc_flow_evaluate(struct pc_evaluation *out, const struct pc_job *job,
                     struct pc_observer *observer, struct pc_error *err)
{
    struct pc_job done = *job;
    struct pc_outcome *outcome = &out->outcome;

    *out = (struct pc_evaluation){0};
    if (pc_job_evaluate(outcome, job, observer, err) < 0)
        return -1;
    /* A job that was only picked up has no other source. */
    if (!job->request.submission && outcome->source && *outcome->source) {
        const char *name = outcome->file_name ? outcome->file_name : "submission.py";

        if (pc_submission_from_text(&out->source, name, outcome->source, err) < 0)
            return -1;
        done = pc_session_job(job->session, outcome->mode, &out->source);
        find_compile_error(outcome, &out->source);
    }
    pc_record_outcome(&out->record, &done, outcome);
    return 0;
}

void pc_evaluation_release(struct pc_evaluation *evaluation)
{
    pc_record_release(&evaluation->record);
    pc_submission_release(&evaluation->source);
    pc_outcome_release(&evaluation->outcome);
}

int pc_flow_estimate(struct pc_roofline *out, struct pc_outcome *outcome, const struct pc_job *job,
                     const struct pc_roofline_query *query, struct pc_observer *observer,
                     struct pc_error *err)
{
    struct pc_job benchmark = *job;
    struct pc_request *request = &benchmark.request;
    struct pc_roofline_query timed = *query;

    request->mode = PC_MODE_BENCHMARK;
    request->shapes = &job->request.origin.capture.benchmark_index;
    request->shape_count = *request->shapes == PC_ALL_BENCHMARKS ? 0 : 1;
    if (pc_job_evaluate(outcome, &benchmark, observer, err) < 0)
        return -1;
    if (!outcome->passed) {
        *err = outcome->failure;
        return -1;
    }
    timed.time_ns = outcome->benchmarks.count == 1 ? outcome->benchmarks.items[0].mean_ns : NAN;
    if (!(timed.time_ns > 0))
        return pc_fail(err, PC_EKERNEL, "the evaluator reported no time for the shape");
    timed.gpu = outcome->gpu;
    if (pc_roofline_judge(out, &timed, err) == 0)
        return 0;
    timed.gpu = query->gpu;
    if (timed.gpu && pc_roofline_judge(out, &timed, err) == 0)
        return 0;
    err->status = PC_EPROFILER;
    return pc_hint(err,
                   "give the peaks yourself: popcorn roofline --flops %s --bytes %s --time %.0fns "
                   "--peak-flops N --peak-bandwidth N",
                   pc_exact(timed.flops).text, pc_exact(timed.bytes).text, timed.time_ns);
}
