/* The end of a run: its status, and the one fault to report. */
#include "job/shape.h"
#include "store/run/state.h"

static int gravity(enum pc_status status)
{
    switch (status) {
    case PC_OK:
        return 0;
    case PC_EPROFILER:
        return 1;
    case PC_EKERNEL:
        return 2;
    case PC_EIO:
        return 4;
    default:
        return 3;
    }
}

static void explain_disk_fault(const struct pc_run *run, struct pc_error *err)
{
    size_t zips = 0;

    for (size_t i = 0; i < run->shape_count; i++)
        zips += run->shapes[i]->shape.archive != NULL;
    *err = run->disk_fault;
    if (zips > 0)
        pc_error_set_hint(err,
                          "the zips of %zu of %zu shapes are whole, in '%s/" PC_RESULT_FOLDER
                          "'; make room and unzip them, or give them to 'popcorn report'",
                          zips, run->shape_count, run->directory);
}

static int report_gravest_fault(const struct pc_run *run, struct pc_error *err)
{
    const struct pc_run_shape *worst = NULL;
    enum pc_status status = run->failure.status;

    if (run->disk_fault.status != PC_OK) {
        explain_disk_fault(run, err);
        return -1;
    }
    for (size_t i = 0; i < run->shape_count; i++) {
        const struct pc_run_shape *shape = &run->shapes[i]->shape;

        if (!pc_shape_is_usable(&shape->benchmark) &&
            gravity(shape->cause.status) > gravity(status)) {
            worst = shape;
            status = shape->cause.status;
        }
    }
    if (status == PC_OK)
        return 0;
    *err = worst ? worst->cause : run->failure;
    return worst ? pc_context(err, "profile.%d", worst->benchmark.index) : -1;
}

/* A shape that crashed never said what it was, but the metadata that comes last does. */
static void fill_in_specs(struct pc_run *run)
{
    const cJSON *specs = pc_json_object(run->metadata, "benchmark_specs");

    for (size_t i = 0; i < run->shape_count; i++) {
        struct pc_stored_shape *stored = run->shapes[i];
        const cJSON *shape = pc_json_object(specs, pc_exact(stored->shape.benchmark.index).text);

        if (shape && !stored->shape.benchmark.spec)
            stored->shape.benchmark.spec = pc_spec_text(&stored->arena, shape);
    }
}

static void decide_status(struct pc_run *run)
{
    size_t usable = 0;

    for (size_t i = 0; i < run->shape_count; i++)
        usable += pc_shape_is_usable(&run->shapes[i]->shape.benchmark);
    if (usable == 0)
        run->status = "failed";
    else if (usable < run->shape_count || run->failure.status != PC_OK)
        run->status = "partial";
    else
        run->status = "complete";
}

/* A job that reports success may still have sent less than it lists. */
static void check_shape_count(struct pc_run *run)
{
    size_t listed = (size_t)cJSON_GetArraySize(pc_json_object(run->metadata, "benchmark_specs"));
    bool wants_all = run->plan.request->origin.capture.benchmark_index == PC_ALL_BENCHMARKS;

    if (run->shape_count == 0) {
        pc_error_set(&run->failure, PC_ESERVICE, "the job ended without profiling any shape");
    } else if (wants_all && run->shape_count < listed) {
        pc_error_set(&run->failure, PC_ESERVICE, "the runner lists %zu shapes, but sent only %zu",
                     listed, run->shape_count);
        pc_error_set_hint(&run->failure, "profile those that are missing with --benchmark-index");
    }
}

static bool leaves_nothing(const struct pc_run *run)
{
    enum pc_status status = run->failure.status;
    bool refused = status == PC_EUSAGE || status == PC_EINPUT || status == PC_EAUTH ||
                   status == PC_EREFUSED || status == PC_ERATE_LIMIT;

    return run->shape_count == 0 && (refused || !run->accepted);
}

int pc_run_finish(struct pc_run *run, const struct pc_error *failure, struct pc_error *err)
{
    struct pc_error fault;

    pc_run_stop_writing(run);
    if (failure)
        run->failure = *failure;
    else
        check_shape_count(run);
    fill_in_specs(run);
    decide_status(run);
    if (!(leaves_nothing(run) && pc_run_remove(run, &fault) == 0) &&
        (pc_manifest_write(run, &fault) < 0 || pc_manifest_write_kept(run, &fault) < 0))
        pc_run_note_disk_fault(run, &fault);
    /* Only now, since the announcer may be stuck behind a reader that never reads. */
    pc_observe_stakes(run->plan.observer, PC_RESULT_IS_SAFE);
    pc_worker_finish(&run->announcer);
    return report_gravest_fault(run, err);
}
