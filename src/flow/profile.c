#include "flow/profile.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/assess.h"
#include "analysis/diagnose.h"
#include "base/os/outfile.h"
#include "base/text.h"
#include "flow/benchmarks.h"
#include "load/input.h"
#include "render/report/report.h"
#include "store/run/manifest.h"

/* Until the run is finished, only the run's announcing thread touches the profile. */
struct progress {
    struct pc_profile *profile;
    const struct pc_job *job;
    const struct pc_profile_listener *listener;
    const struct pc_observer *observer;
    bool was_stopped; /* before every shape was analysed */
};

static int diagnose(struct pc_profiled_shape *shape, const struct progress *progress,
                    const struct pc_origin *origin, const struct pc_conditions *conditions,
                    struct pc_error *err)
{
    struct pc_profile *profile = progress->profile;
    const struct pc_session *session = progress->job->session;
    const struct pc_run_shape *stored = shape->stored;
    const struct pc_listed_shape files = {
        .benchmark = stored->benchmark,
        .error = stored->cause.status == PC_OK ? NULL : stored->cause.message,
        .path = stored->directory,
        .archive = stored->archive};
    struct pc_shape_facts facts = {
        .origin = origin, .benchmark = stored->benchmark, .cause = files.error};
    struct pc_capture *capture = NULL;
    struct pc_buf source = {0};
    struct pc_error problem;

    if (pc_load_run_shape(&capture, origin, &files, PC_LOAD_ALL, &problem) < 0)
        facts.error = problem.message;
    facts.capture = capture;
    pc_benchmark_find(&facts, &source, session->history, conditions);

    int result = pc_diagnosis_add(&profile->diagnosis, &facts, err);
    pc_buf_release(&source);
    if (session->is_loop && result == 0 && !profile->capture)
        profile->capture = capture;
    else
        pc_capture_free(capture);
    if (result < 0)
        return -1;
    if (facts.error && !pc_shape_is_usable(&stored->benchmark))
        return 0;
    if (facts.error) {
        *err = problem;
        return -1;
    }
    shape->diagnosis = profile->diagnosis.last;
    return 0;
}

static void take_shape(void *context, const struct pc_run_shape *stored)
{
    struct progress *progress = context;
    struct pc_profile *profile = progress->profile;
    struct pc_profiled_shape *shape = &profile->shapes[profile->shape_count++];
    struct pc_origin origin = profile->request.origin;
    struct pc_conditions conditions = pc_job_conditions(progress->job, PC_KIND_PROFILE);
    struct pc_history *history = progress->job->session->history;
    struct pc_error fault;

    origin.gpu = pc_run_copy_gpu(profile->run, &profile->diagnosis.arena);
    if (!conditions.gpu)
        conditions.gpu = origin.gpu;
    shape->stored = stored;
    /* On a full disk a zip stays packed, and reading it would take room that others need. */
    bool is_due = stored->file_count > 0 || !pc_shape_is_usable(&stored->benchmark);
    progress->was_stopped |= pc_observer_stopped(progress->observer);
    if (is_due && !progress->was_stopped &&
        diagnose(shape, progress, &origin, &conditions, &fault) < 0 &&
        profile->analysis_fault.status == PC_OK) {
        profile->analysis_fault = fault;
        pc_error_prefix(&profile->analysis_fault, "no verdict for profile.%d",
                        stored->benchmark.index);
    }
    shape->time = pc_record_shape(&profile->record, &stored->benchmark, &origin, shape->diagnosis);
    /* A history that cannot be read costs only this comparison. */
    shape->has_earlier =
        history && !isnan(shape->time.time_ns) &&
        pc_history_last_shape(&shape->earlier, history, &conditions, &shape->time, &fault) > 0;
    if (progress->listener)
        progress->listener->on_shape(progress->listener->context, profile, shape);
}

/* What only the finished manifest knows: the run's status, and the specs of shapes that crashed. */
static void describe_ending(struct pc_profile *profile)
{
    struct pc_diagnosis *diagnosis = &profile->diagnosis;
    struct pc_manifest manifest;
    struct pc_error ignored;

    diagnosis->run_status = pc_run_status(profile->run);
    if (pc_equal(diagnosis->run_status, "complete") ||
        pc_manifest_read(&manifest, &diagnosis->arena, profile->directory, &ignored) < 0)
        return;

    const char *shortfall = pc_manifest_shortfall(&manifest, &diagnosis->arena);
    if (shortfall)
        pc_warnings_add(&diagnosis->warnings, pc_partial_run_warning(&diagnosis->arena, shortfall));
    for (struct pc_shape_diagnosis *shape = diagnosis->first; shape; shape = shape->next)
        for (size_t i = 0; !shape->benchmark.spec && i < manifest.shape_count; i++)
            if (manifest.shapes[i].benchmark.index == shape->benchmark.index)
                shape->benchmark.spec = manifest.shapes[i].benchmark.spec;
}

static int open_report(struct pc_outfile *file, const struct pc_profile *profile, const char *name,
                       struct pc_error *err)
{
    char path[PC_PATH_MAX];

    if (pc_path(path, err, "%s/%s", profile->directory, name) < 0)
        return -1;
    return pc_outfile_open(file, path, 0, err);
}

static int save_reports(const struct pc_profile *profile, struct pc_error *err)
{
    struct pc_outfile file;

    if (open_report(&file, profile, "report.md", err) < 0)
        return -1;

    struct pc_term page = {.stream = file.stream, .width = PC_DEFAULT_WIDTH};
    if (pc_report_markdown(&page, &profile->diagnosis, 0, err) < 0) {
        pc_outfile_discard(&file);
        return -1;
    }
    if (pc_outfile_commit(&file, err) < 0 || open_report(&file, profile, "report.json", err) < 0)
        return -1;
    pc_report_document(&(struct pc_jsonw){.stream = file.stream}, NULL, &profile->diagnosis);
    return pc_outfile_commit(&file, err);
}

static void record(struct pc_profile *profile, const struct pc_job *job)
{
    struct pc_past_shape *shapes =
        pc_arena_array(&profile->record.arena, profile->shape_count + 1, sizeof *shapes);

    for (size_t i = 0; shapes && i < profile->shape_count; i++) {
        shapes[i] = profile->shapes[i].time;
        /* The spec of a shape that crashed may have come only with the end of the reply. */
        shapes[i].benchmark = pc_run_shape(profile->run, i)->benchmark;
    }
    pc_record_profile(&profile->record, job, profile->run, shapes,
                      profile->failure.status == PC_OK ? NULL : &profile->failure);
}

/* Returns once every shape has been taken. */
static int fill_run(struct pc_profile *profile, const struct pc_backend *backend,
                    struct pc_observer *observer, struct pc_error *err)
{
    struct pc_error fault;

    bool filled =
        backend->profile(backend->self, &profile->request, profile->run, observer, &fault) == 0;
    return pc_run_finish(profile->run, filled ? NULL : &fault, err);
}

int pc_flow_profile(struct pc_profile *out, const struct pc_job *job,
                    const struct pc_profile_listener *listener, struct pc_observer *observer,
                    struct pc_error *err)
{
    const struct pc_backend *backend = job->backend;
    struct progress progress = {
        .profile = out, .job = job, .listener = listener, .observer = observer};
    const struct pc_run_plan plan = {.parent = job->session->artifacts_dir,
                                     .request = &out->request,
                                     .observer = observer,
                                     .on_shape = take_shape,
                                     .context = &progress};

    *out = (struct pc_profile){.request = job->request,
                               .shapes = calloc(PC_MOST_SHAPES, sizeof *out->shapes)};
    if (!out->shapes)
        return pc_fail_memory(err);
    pc_observe_stakes(observer, PC_RESULT_AT_STAKE);
    if (pc_run_create(&out->run, &plan, err) < 0)
        return -1;
    out->diagnosis.path = pc_run_directory(out->run);

    int result = fill_run(out, backend, observer, err);
    if (result == 0 && progress.was_stopped)
        result = pc_observer_check(observer, err);
    if (result < 0)
        out->failure = *err;
    out->directory = pc_run_directory(out->run);
    if (!out->directory)
        return result;

    struct pc_error fault;
    /* After a stop they would lack shapes; `popcorn report` reads them all. */
    describe_ending(out);
    if (out->diagnosis.first && !progress.was_stopped && save_reports(out, &fault) < 0)
        out->analysis_fault = fault;
    record(out, job);
    if (backend->finish && backend->finish(backend->self, out->run, &fault) < 0) {
        out->is_outranked = result < 0;
        *err = fault;
        return -1;
    }
    return result;
}

void pc_profile_release(struct pc_profile *profile)
{
    pc_capture_free(profile->capture);
    pc_run_free(profile->run);
    pc_record_release(&profile->record);
    pc_diagnosis_release(&profile->diagnosis);
    free(profile->shapes);
}
