#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "job/spec.h"
#include "store/run_state.h"
#include "store/unpack.h"

enum { EVIDENCE_BYTES = 4096, WORKER_STACK_MIB = 8 };

static bool is_usable(const struct pc_run_shape *shape)
{
    return shape->status == PC_SHAPE_OK || shape->status == PC_SHAPE_WRONG_OUTPUT;
}

static void unpack_shape(struct pc_run *run, struct pc_stored_shape *stored)
{
    struct pc_run_shape *shape = &stored->shape;
    const char *folder = pc_arena_printf(&stored->arena, "%s/" PC_RESULT_FOLDER "/profile-%d",
                                         run->directory, stored->slot);
    struct pc_unpacked unpacked;
    struct pc_error err;

    if (pc_arena_check(&stored->arena, &err) == 0 &&
        pc_unpack(&unpacked, &stored->arena, shape->archive, folder, &err) == 0) {
        shape->directory = folder;
        shape->files = unpacked.files;
        shape->file_count = unpacked.count;
        shape->skipped_entries = unpacked.skipped;
        if (unpacked.count == 0 && is_usable(shape)) {
            shape->status = PC_SHAPE_EMPTY;
            pc_error_set(&shape->cause, PC_EPROFILER, "the capture is empty: its zip has no files");
        }
    } else if (err.status == PC_EIO) {
        run->disk_full |= pc_is_disk_full(errno);
        pc_run_note_disk_fault(run, &err);
    } else {
        shape->status = PC_SHAPE_DAMAGED;
        pc_error_set(&shape->cause, PC_ESERVICE, "%s; it is kept as '%s'", err.message,
                     shape->archive);
        pc_error_set_hint(&shape->cause, "profile that shape again with --benchmark-index %d",
                          shape->index);
    }
}

static void land(struct pc_run *run, struct pc_stored_shape *stored)
{
    struct pc_error ignored;

    pthread_mutex_lock(&run->disk_lock);
    if (stored->shape.archive && !run->disk_full)
        unpack_shape(run, stored);
    run->landed++;
    /* If this fails the earlier manifest is still true, and the last one has room held for it. */
    pc_manifest_write(run, &ignored);

    struct pc_run_shape snapshot = stored->shape;
    pthread_mutex_unlock(&run->disk_lock);
    if (run->plan.on_shape)
        run->plan.on_shape(run->plan.context, &snapshot);
}

static void *work(void *context)
{
    struct pc_run *run = context;

    for (size_t next = 0;; next++) {
        pthread_mutex_lock(&run->queue_lock);
        while (next == run->shape_count && !run->closing)
            pthread_cond_wait(&run->queue_changed, &run->queue_lock);

        struct pc_stored_shape *stored = next < run->shape_count ? run->shapes[next] : NULL;
        pthread_mutex_unlock(&run->queue_lock);
        if (!stored)
            return NULL;
        land(run, stored);
    }
}

/* The stack's size is set because macOS and musl give a thread far less than the main one. */
static int start_worker(struct pc_run *run, struct pc_error *err)
{
    pthread_attr_t attributes;

    if ((errno = pthread_attr_init(&attributes)) == 0) {
        int cause = pthread_attr_setstacksize(&attributes, WORKER_STACK_MIB * PC_MIB);

        if (cause == 0)
            cause = pthread_create(&run->worker, &attributes, work, run);
        run->worker_running = cause == 0;
        pthread_attr_destroy(&attributes);
        errno = cause;
    }
    return run->worker_running ? 0 : pc_fail_errno(err, PC_EIO, "cannot start a thread");
}

static void stop_worker(struct pc_run *run)
{
    if (!run->worker_running)
        return;
    pthread_mutex_lock(&run->queue_lock);
    run->closing = true;
    pthread_cond_signal(&run->queue_changed);
    pthread_mutex_unlock(&run->queue_lock);
    pthread_join(run->worker, NULL);
    run->worker_running = false;
}

int pc_run_create(struct pc_run **out, const struct pc_run_plan *plan, struct pc_error *err)
{
    struct pc_run *run = malloc(sizeof *run);

    *out = NULL;
    if (!run)
        return pc_fail_memory(err);
    *run = (struct pc_run){.plan = *plan,
                           .queue_lock = PTHREAD_MUTEX_INITIALIZER,
                           .queue_changed = PTHREAD_COND_INITIALIZER,
                           .disk_lock = PTHREAD_MUTEX_INITIALIZER,
                           .status = "running",
                           .reserve = -1};
    if (start_worker(run, err) < 0 || pc_run_lay_out(run, err) < 0) {
        pc_run_free(run);
        return -1;
    }
    *out = run;
    return 0;
}

void pc_run_mark_accepted(struct pc_run *run)
{
    run->accepted = true;
}

static bool replace_tree(cJSON **kept, const cJSON *tree)
{
    cJSON *copy = tree ? cJSON_Duplicate(tree, true) : NULL;

    if (copy) {
        cJSON_Delete(*kept);
        *kept = copy;
    }
    return copy || !tree;
}

int pc_run_describe(struct pc_run *run, const cJSON *result, struct pc_error *err)
{
    pthread_mutex_lock(&run->disk_lock);

    bool copied = replace_tree(&run->system, pc_json_object(result, "system")) &&
                  replace_tree(&run->metadata, pc_json_object(result, "profile_metadata"));
    pthread_mutex_unlock(&run->disk_lock);
    return copied ? 0 : pc_fail_memory(err);
}

static bool slot_is_taken(const struct pc_run *run, int slot)
{
    for (size_t i = 0; i < run->shape_count; i++)
        if (run->shapes[i]->slot == slot)
            return true;
    return false;
}

/* When all shapes are profiled, profile-K holds benchmark K in whatever order they come. */
static int choose_slot(const struct pc_run *run, int index)
{
    bool all = run->plan.request->capture.benchmark_index == PC_ALL_BENCHMARKS;
    int slot = all && index >= 0 && !slot_is_taken(run, index) ? index : (int)run->shape_count;

    while (slot_is_taken(run, slot))
        slot++;
    return slot;
}

static const char *last_lines(const char *text)
{
    size_t length = strlen(text);

    if (length <= EVIDENCE_BYTES)
        return text;
    text += length - EVIDENCE_BYTES;

    const char *line_end = strchr(text, '\n');
    return line_end && line_end[1] ? line_end + 1 : text;
}

static void judge(struct pc_stored_shape *stored, const struct pc_shape_report *report,
                  bool has_capture)
{
    struct pc_run_shape *shape = &stored->shape;

    if (report->failure) {
        shape->status = PC_SHAPE_FAILED;
        shape->cause = *report->failure;
    } else if (report->execution) {
        shape->status = pc_execution_judge_profile(report->execution, has_capture, &shape->cause);
    } else if (!has_capture) {
        shape->status = PC_SHAPE_FAILED;
        pc_error_set(&shape->cause, PC_ESERVICE, "the runner gave neither a capture nor a reason");
    }
    if (report->execution && shape->status == PC_SHAPE_FAILED)
        shape->evidence =
            pc_arena_copy(&stored->arena, last_lines(pc_execution_evidence(report->execution)));
}

int pc_run_add_shape(struct pc_run *run, const struct pc_shape_report *report, struct pc_error *err)
{
    if (run->shape_count == PC_MOST_SHAPES)
        return pc_fail(err, PC_ESERVICE, "the run has more than %d shapes", PC_MOST_SHAPES);

    struct pc_stored_shape *stored = calloc(1, sizeof *stored);
    if (!stored)
        return pc_fail_memory(err);

    struct pc_run_shape *shape = &stored->shape;
    long long asked = run->plan.request->capture.benchmark_index;
    stored->slot = choose_slot(run, report->index);
    shape->index = report->index >= 0 ? report->index : asked >= 0 ? (int)asked : stored->slot;
    shape->spec = pc_arena_copy(&stored->arena, report->spec);
    shape->download_url = pc_arena_copy(&stored->arena, report->download_url);
    shape->evidence = "";
    judge(stored, report, run->archive.started || report->download_url);
    if (run->archive.started && pc_run_commit_archive(run, stored, &shape->cause) < 0) {
        shape->status = PC_SHAPE_FAILED;
        pc_error_prefix(&shape->cause, "the capture could not be saved");
    }

    int result = pc_arena_check(&stored->arena, err);
    pthread_mutex_lock(&run->queue_lock);
    run->shapes[run->shape_count++] = stored;
    pthread_cond_signal(&run->queue_changed);
    pthread_mutex_unlock(&run->queue_lock);
    return result;
}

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

        if (!is_usable(shape) && gravity(shape->cause.status) > gravity(status)) {
            worst = shape;
            status = shape->cause.status;
        }
    }
    if (status == PC_OK)
        return 0;
    *err = worst ? worst->cause : run->failure;
    return worst ? pc_context(err, "profile.%d", worst->index) : -1;
}

/* A shape that crashed never said what it was, but the metadata that comes last does. */
static void fill_in_specs(struct pc_run *run)
{
    const cJSON *specs = pc_json_object(run->metadata, "benchmark_specs");

    for (size_t i = 0; i < run->shape_count; i++) {
        struct pc_stored_shape *stored = run->shapes[i];
        const cJSON *shape = pc_json_object(specs, pc_exact(stored->shape.index).text);

        if (shape && !stored->shape.spec)
            stored->shape.spec = pc_spec_text(&stored->arena, shape);
    }
}

static void settle_status(struct pc_run *run)
{
    size_t usable = 0;

    for (size_t i = 0; i < run->shape_count; i++)
        usable += is_usable(&run->shapes[i]->shape);
    if (usable == 0)
        run->status = "failed";
    else if (usable < run->shape_count || run->failure.status != PC_OK)
        run->status = "partial";
    else
        run->status = "complete";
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

    stop_worker(run);
    pc_outfile_discard(&run->archive.file);
    pc_outfile_discard(&run->raw.file);
    pc_run_release_reserve(run);
    if (failure)
        run->failure = *failure;
    else if (run->shape_count == 0)
        pc_error_set(&run->failure, PC_ESERVICE, "the job ended without profiling any shape");
    fill_in_specs(run);
    settle_status(run);
    if (!(leaves_nothing(run) && pc_run_remove(run, &fault) == 0) &&
        (pc_manifest_write(run, &fault) < 0 || pc_manifest_write_kept(run, &fault) < 0))
        pc_run_note_disk_fault(run, &fault);
    return report_gravest_fault(run, err);
}

const char *pc_run_directory(const struct pc_run *run)
{
    return run->removed ? NULL : run->directory;
}

size_t pc_run_shape_count(const struct pc_run *run)
{
    return run->shape_count;
}

const struct pc_run_shape *pc_run_shape(const struct pc_run *run, size_t position)
{
    return &run->shapes[position]->shape;
}

const char *pc_run_status(const struct pc_run *run)
{
    return run->status;
}

const char *pc_run_device(const struct pc_run *run)
{
    const char *reported = pc_json_text(run->system, "gpu", "");

    return *reported ? reported : run->plan.request->gpu;
}

void pc_run_free(struct pc_run *run)
{
    if (!run)
        return;
    stop_worker(run);
    pc_outfile_discard(&run->archive.file);
    pc_outfile_discard(&run->raw.file);
    pc_run_release_reserve(run);
    for (size_t i = 0; i < run->shape_count; i++) {
        pc_arena_release(&run->shapes[i]->arena);
        free(run->shapes[i]);
    }
    cJSON_Delete(run->system);
    cJSON_Delete(run->metadata);
    free(run);
}
