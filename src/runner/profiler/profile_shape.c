#include "runner/profiler/profile_shape.h"

#include "base/text.h"
#include "runner/profiler/counters.h"
#include "submission/compile_error.h"

/* Whether the run that should have given a trace shows what a second run could only repeat. */
static bool has_failed_for_good(const struct pc_call_trace *trace, const struct pc_local_job *job)
{
    const struct pc_trial *traced = &trace->trial;
    char error[sizeof traced->failure.message];

    return traced->failure.status != PC_OK || traced->step.timed_out ||
           (traced->execution.exit_code != 0 &&
            pc_first_compile_error(error, sizeof error, &traced->execution,
                                   job->request->submission));
}

/* Whether ncu's run gave no counters, through no fault of the kernel; *why then says so. */
static bool lacks_counters(const struct pc_trial *trial, struct pc_error *why)
{
    *why = trial->failure;
    if (why->status == PC_OK && trial->step.timed_out && !trial->has_capture)
        pc_error_set(why, PC_EPROFILER, "ncu did not finish in the task's time limit");
    else if (why->status == PC_OK)
        pc_execution_judge_profile(&trial->execution, trial->has_capture, why);
    return why->status == PC_EPROFILER;
}

/* Makes the traced run's trial the shape's. */
static void adopt_traced_run(struct pc_trial *trial, struct pc_call_trace *trace)
{
    pc_trial_release(trial);
    *trial = trace->trial;
    trace->trial = (struct pc_trial){0};
}

static int keep_trace_alone(struct pc_trial *trial, struct pc_call_trace *trace, const char *reason,
                            struct pc_error *err)
{
    adopt_traced_run(trial, trace);
    pc_format(trial->notice, sizeof trial->notice,
              "the verdict comes from the trace alone, with no counters: %s", reason);
    return pc_trial_pack(trial, &trace->files, trace->folder, err);
}

/* The traced run ended, so the stall is the profiler's and no fault of the kernel. */
static int keep_what_came_before_stall(struct pc_trial *trial, struct pc_call_trace *trace,
                                       const struct pc_request *request, struct pc_error *err)
{
    struct pc_error stall;

    pc_error_set(&stall, PC_EPROFILER, "%s", trial->notice);
    if (trial->details) {
        pc_trial_swap_captures(trial, &trace->trial);
        pc_copy(trace->trial.notice, sizeof trace->trial.notice, trial->notice);
        adopt_traced_run(trial, trace);
        return 0;
    }
    if (keep_trace_alone(trial, trace, stall.message, err) < 0)
        return -1;
    if (pc_request_needs_counters(request))
        trial->failure = stall;
    return 0;
}

/* Most evaluators check nothing in profile mode, but the traced run has. */
static void pass_on_wrong_output(struct pc_trial *trial, const struct pc_trial *traced)
{
    if (traced->execution.exit_code != PC_EXIT_WRONG_OUTPUT || trial->execution.exit_code != 0)
        return;
    trial->execution.exit_code = PC_EXIT_WRONG_OUTPUT;
    trial->execution.passed = false;
    cJSON_Delete(trial->facts);
    trial->execution.result = trial->facts = cJSON_Duplicate(traced->facts, true);
}

static int count_after_trace(struct pc_evaluator *evaluator, const char *spec,
                             struct pc_call_trace *trace, struct pc_trial *trial,
                             struct pc_error *err)
{
    const struct pc_request *request = evaluator->job->request;
    struct pc_error why;

    if (pc_host_require(&evaluator->host, "ncu", &why) < 0)
        return keep_trace_alone(trial, trace, why.message, err);
    if (trace->capture->kernel_count == 0 && !pc_request_needs_counters(request))
        return keep_trace_alone(trial, trace, "the call launches no kernel", err);
    if (pc_count_traced_call(evaluator, spec, trace, trial, &why) < 0)
        trial->failure = why;
    if (trial->step.has_hung && trial->failure.status == PC_OK)
        return keep_what_came_before_stall(trial, trace, request, err);
    if (!pc_request_needs_counters(request) && lacks_counters(trial, &why))
        return keep_trace_alone(trial, trace, why.message, err);
    pass_on_wrong_output(trial, &trace->trial);
    /* Whatever ended the shape, the trace is kept. */
    if (trial->has_capture)
        return 0;
    if (trial->failure.status == PC_OK)
        pc_execution_judge_profile(&trial->execution, false, &trial->failure);
    return pc_trial_pack(trial, &trace->files, trace->folder, err);
}

static int count_without_trace(struct pc_evaluator *evaluator, const char *spec,
                               struct pc_call_trace *trace, struct pc_trial *trial,
                               struct pc_error *err)
{
    if (has_failed_for_good(trace, evaluator->job)) {
        adopt_traced_run(trial, trace);
        return 0;
    }
    if (pc_host_require(&evaluator->host, "ncu", err) < 0)
        return pc_context(err, "the call could not be traced (%s)", trace->fault.message);
    if (pc_count_launches(evaluator, spec, &evaluator->profiler, trial, err) < 0)
        return -1;
    if (trial->has_capture)
        pc_format(trial->notice, sizeof trial->notice, "the whole call could not be traced: %s",
                  trace->fault.message);
    return 0;
}

/*
 * In place of an earlier shape's copy: the user's own file, unless ncu would see other kernels, or
 * need another build. One that the first call starts would look like a stall of ncu's.
 */
static int put_traced_source(struct pc_evaluator *evaluator, struct pc_error *err)
{
    const struct pc_submission *original = evaluator->job->request->submission;
    const struct pc_submission *profiled = &evaluator->job->wrap->copy;
    struct pc_submission copy;

    if (!pc_line_info_changes_kernels(profiled) && !pc_line_info_needs_nvcc(profiled))
        return pc_evaluator_put_submission(evaluator, original, err);

    int result = pc_add_line_info(&copy, original, err);
    if (result >= 0)
        result = pc_evaluator_put_submission(evaluator, result > 0 ? &copy : original, err);
    pc_submission_release(&copy);
    return result;
}

int pc_profile_shape(struct pc_evaluator *evaluator, const char *spec, struct pc_trial *trial,
                     struct pc_error *err)
{
    const struct pc_local_job *job = evaluator->job;
    struct pc_call_trace trace = {0};
    int result = 0;

    if (!evaluator->can_trace)
        return pc_count_launches(evaluator, spec, &evaluator->profiler, trial, err);
    if (pc_wrap_has_copy(job->wrap))
        result = put_traced_source(evaluator, err);
    if (result == 0)
        result = pc_call_trace_take(&trace, evaluator, spec, err);
    if (result == 0 && trace.capture)
        result = count_after_trace(evaluator, spec, &trace, trial, err);
    else if (result == 0)
        result = count_without_trace(evaluator, spec, &trace, trial, err);
    pc_call_trace_release(&trace);
    return result;
}
