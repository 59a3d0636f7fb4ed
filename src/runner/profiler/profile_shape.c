#include "runner/profiler/profile_shape.h"

#include "base/text.h"
#include "runner/profiler/call_trace.h"
#include "runner/profiler/heavy_kernels.h"
#include "submission/compile_error.h"

/*
 * Until it reaches its cap, ncu adds milliseconds to every launch, wanted or not. But a cap could
 * shut out a heavy kernel if ncu tells names apart that the tracer does not.
 */
enum { MOST_UNCAPPED_LAUNCHES = 1000 };

static int count(struct pc_evaluator *evaluator, const char *spec,
                 const struct pc_profiler *profiler, struct pc_trial *trial, struct pc_error *err)
{
    const struct pc_local_job *job = evaluator->job;
    enum pc_wrap_kind kind = profiler->tool == PC_TOOL_NCU ? job->wrap->kind : PC_WRAP_NONE;
    bool is_observed = kind == PC_WRAP_OBSERVED;
    const struct pc_evaluator_pass pass = {.mode = is_observed ? PC_MODE_TEST : PC_MODE_PROFILE,
                                           .specs = &spec,
                                           .count = 1,
                                           .time_limit_s = job->task->benchmark_limit_s,
                                           .profiler = profiler,
                                           .is_observed = is_observed};

    if (kind == PC_WRAP_APPENDED &&
        pc_evaluator_put_submission(evaluator, &job->wrap->copy, err) < 0)
        return -1;
    return pc_evaluator_run(evaluator, &pass, trial, err);
}

/* The first launches of a long call are seldom the ones that matter. */
static void aim_at_heavy_kernels(struct pc_profiler *profiler, struct pc_call_trace *trace,
                                 struct pc_trial *trial)
{
    const struct pc_capture *capture = trace->capture;
    long long launches = 0;

    for (size_t i = 0; i < capture->kernel_count; i++)
        launches += capture->kernels[i].count;
    if (launches <= profiler->launch_count)
        return;

    struct pc_heavy_kernels heavy = pc_choose_heavy_kernels(capture, &trace->arena);
    if (heavy.count == 0 || trace->arena.failed)
        return;
    profiler->first_launch_of = heavy.pattern;
    profiler->kernel_name_base = "demangled";
    profiler->launch_count = launches > MOST_UNCAPPED_LAUNCHES ? heavy.launches : 0;
    pc_format(trial->notice, sizeof trial->notice,
              "the call makes %lld launches, so ncu measures one launch of each of its heaviest "
              "kernels (%zu, with %.0f%% of the time in kernels)",
              launches, heavy.count, 100 * heavy.share);
}

/* Whether the test that should have given a trace shows what a second run could only repeat. */
static bool has_failed_for_good(const struct pc_call_trace *trace, const struct pc_local_job *job)
{
    const struct pc_trial *test = &trace->trial;
    char error[sizeof test->failure.message];

    return test->failure.status != PC_OK || test->step.timed_out ||
           (test->execution.exit_code != 0 &&
            pc_first_compile_error(error, sizeof error, &test->execution,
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

/* Makes the test's trial the shape's. */
static void adopt_test(struct pc_trial *trial, struct pc_call_trace *trace)
{
    pc_trial_release(trial);
    *trial = trace->trial;
    trace->trial = (struct pc_trial){0};
}

static int keep_trace_alone(struct pc_trial *trial, struct pc_call_trace *trace, const char *reason,
                            struct pc_error *err)
{
    adopt_test(trial, trace);
    pc_format(trial->notice, sizeof trial->notice,
              "the verdict comes from the trace alone, with no counters: %s", reason);
    return pc_trial_pack(trial, &trace->files, trace->folder, err);
}

/* Most evaluators check nothing in profile mode, but the test has. */
static void pass_on_wrong_output(struct pc_trial *trial, const struct pc_trial *test)
{
    if (test->execution.exit_code != PC_EXIT_WRONG_OUTPUT || trial->execution.exit_code != 0)
        return;
    trial->execution.exit_code = PC_EXIT_WRONG_OUTPUT;
    trial->execution.passed = false;
    cJSON_Delete(trial->facts);
    trial->execution.result = trial->facts = cJSON_Duplicate(test->facts, true);
}

static int count_after_trace(struct pc_evaluator *evaluator, const char *spec,
                             struct pc_call_trace *trace, struct pc_trial *trial,
                             struct pc_error *err)
{
    const struct pc_request *request = evaluator->job->request;
    struct pc_profiler profiler = evaluator->profiler;
    struct pc_error why;

    if (pc_host_require(&evaluator->host, "ncu", &why) < 0)
        return keep_trace_alone(trial, trace, why.message, err);
    if (trace->capture->kernel_count == 0 && !pc_request_needs_counters(request))
        return keep_trace_alone(trial, trace, "the call launches no kernel", err);
    if (!pc_request_steers_ncu(request))
        aim_at_heavy_kernels(&profiler, trace, trial);
    profiler.other_files = &trace->files;
    if (count(evaluator, spec, &profiler, trial, &why) < 0)
        trial->failure = why;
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
        adopt_test(trial, trace);
        return 0;
    }
    if (pc_host_require(&evaluator->host, "ncu", err) < 0)
        return pc_context(err, "the call could not be traced (%s)", trace->fault.message);
    if (count(evaluator, spec, &evaluator->profiler, trial, err) < 0)
        return -1;
    if (trial->has_capture)
        pc_format(trial->notice, sizeof trial->notice, "the whole call could not be traced: %s",
                  trace->fault.message);
    return 0;
}

int pc_profile_shape(struct pc_evaluator *evaluator, const char *spec, struct pc_trial *trial,
                     struct pc_error *err)
{
    const struct pc_local_job *job = evaluator->job;
    struct pc_call_trace trace = {0};
    int result = 0;

    if (!evaluator->can_trace)
        return count(evaluator, spec, &evaluator->profiler, trial, err);
    /* An earlier shape left the wrapped copy there. */
    if (job->wrap->kind == PC_WRAP_APPENDED)
        result = pc_evaluator_put_submission(evaluator, job->request->submission, err);
    if (result == 0)
        result = pc_call_trace_take(&trace, evaluator, spec, err);
    if (result == 0 && trace.capture)
        result = count_after_trace(evaluator, spec, &trace, trial, err);
    else if (result == 0)
        result = count_without_trace(evaluator, spec, &trace, trial, err);
    pc_call_trace_release(&trace);
    return result;
}
