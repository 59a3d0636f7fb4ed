#include "flow/inspect.h"

#include <stdarg.h>
#include <string.h>

#include "analysis/assess.h"
#include "analysis/diagnose.h"
#include "base/text.h"
#include "flow/benchmarks.h"
#include "load/reference.h"
#include "store/history/attempt.h"

static void check_run(struct pc_inspection *inspection, bool means_latest)
{
    struct pc_arena *arena = &inspection->arena;
    struct pc_unfinished later;

    if (means_latest && pc_attempt_find_unfinished(&later, arena))
        pc_warnings_add(&inspection->run_warnings, pc_stale_warning(arena, &later));
    if (inspection->input->shortfall)
        pc_warnings_add(&inspection->run_warnings,
                        pc_partial_run_warning(arena, inspection->input->shortfall));
}

static int open_input(struct pc_inspection *inspection, const char *path,
                      const struct pc_selection *selection, unsigned flags, struct pc_error *err)
{
    char newest[PC_PATH_MAX];

    *inspection = (struct pc_inspection){.selection = *selection, .flags = flags};
    if (pc_kernel_filter_new(&inspection->filter, selection->kernels, selection->kernel_count,
                             err) < 0)
        return -1;
    if (!path && pc_newest_run(newest, err) < 0)
        return -1;
    if (pc_input_open(&inspection->input, path ? path : newest, err) < 0)
        return -1;
    if (selection->benchmark_index != PC_ALL_BENCHMARKS &&
        pc_input_keep_benchmark(inspection->input, selection->benchmark_index, err) < 0)
        return -1;
    check_run(inspection, !path || pc_means_latest(path));
    return 0;
}

/* An edit is often timed and not profiled, and then the newest profile is not about it. */
static void check_source(struct pc_inspection *inspection, const struct pc_past_run *profile)
{
    struct pc_arena *arena = &inspection->arena;
    struct pc_past_run latest;
    struct pc_error ignored;

    if (pc_warnings_have(&inspection->run_warnings, PC_WARN_STALE_RESULT) ||
        pc_history_latest(&latest, inspection->history, &ignored) <= 0 || !latest.sha256 ||
        latest.variant || latest.run_dir || pc_equal(latest.sha256, profile->sha256) ||
        !pc_equal(latest.conditions.leaderboard, profile->conditions.leaderboard))
        return;

    const char *clause =
        pc_arena_printf(arena, "profile, @%lld, is of another source than your latest run, @%lld",
                        profile->id, latest.id);
    pc_warnings_add(&inspection->run_warnings,
                    (struct pc_warning){.id = PC_WARN_STALE_RESULT,
                                        .message = pc_arena_printf(arena, "This %s.", clause),
                                        .brief = pc_arena_printf(arena, "this %s", clause),
                                        .next = "popcorn history"});
}

/* A run directory does not say all about its conditions; the history may. */
static int find_conditions(struct pc_inspection *inspection, bool is_newest, struct pc_error *err)
{
    const struct pc_manifest *manifest = &inspection->input->run;
    const struct pc_origin *origin = &manifest->origin;
    struct pc_past_run run;
    struct pc_error ignored;

    if (!origin->sha256 || !manifest->run_dir || pc_history_is_off())
        return 0;
    if (pc_history_open(&inspection->own_history, PC_HISTORY_HASTY, err) < 0)
        return -1;
    inspection->history = inspection->own_history;
    inspection->conditions = (struct pc_conditions){
        .backend = origin->backend, .leaderboard = origin->leaderboard, .gpu = origin->gpu};
    if (pc_history_profile_in(&run, inspection->history, manifest->run_dir, origin, &ignored) <= 0)
        return 0;
    inspection->conditions = run.conditions;
    if (is_newest)
        check_source(inspection, &run);
    return 0;
}

int pc_inspection_open(struct pc_inspection *inspection, const char *path,
                       const struct pc_selection *selection, unsigned flags, struct pc_error *err)
{
    if (open_input(inspection, path, selection, flags, err) < 0)
        return -1;
    return find_conditions(inspection, !path, err);
}

int pc_inspection_open_run(struct pc_inspection *inspection, struct pc_history *history,
                           const struct pc_past_run *run, long long index, struct pc_error *err)
{
    const struct pc_selection selection = {.benchmark_index = index};

    if (open_input(inspection, run->run_dir, &selection, PC_LOAD_ALL, err) < 0)
        return -1;
    inspection->history = history;
    inspection->conditions = run->conditions;
    return 0;
}

static void add_warning(struct pc_inspection *inspection, int benchmark, struct pc_warning warning)
{
    struct pc_shape_warning *added = pc_arena_array(&inspection->arena, 1, sizeof *added);

    if (!added)
        return;
    *added = (struct pc_shape_warning){.benchmark = benchmark, .warning = warning};
    if (inspection->last_warning)
        inspection->last_warning->next = added;
    else
        inspection->warnings = added;
    inspection->last_warning = added;
}

void pc_inspection_warn(struct pc_inspection *inspection, int benchmark, enum pc_warning_id id,
                        const char *format, ...)
{
    char message[4096];
    va_list args;

    va_start(args, format);
    pc_vformat(message, sizeof message, format, args);
    va_end(args);
    add_warning(
        inspection, benchmark,
        (struct pc_warning){.id = id, .message = pc_arena_copy(&inspection->arena, message)});
}

static void note_kernels(struct pc_inspection *inspection)
{
    char *seen = inspection->kernels_seen;

    for (size_t i = 0; i < inspection->capture->kernel_count && !pc_ends_with(seen, "..."); i++) {
        const char *name = inspection->capture->kernels[i].short_name;
        size_t used = strlen(seen), room = sizeof inspection->kernels_seen - used;

        if (!strstr(seen, name))
            pc_format(seen + used, room, "%s%s", used ? ", " : "",
                      room > 2 * PC_SHORT_NAME_COLUMNS ? name : "...");
    }
}

static int fail_unmatched(const struct pc_inspection *inspection, struct pc_error *err)
{
    const struct pc_selection *selection = &inspection->selection;

    pc_error_set(err, PC_EUSAGE, "no kernel in '%s' matches '%s'%s", inspection->input->path,
                 selection->kernels[0],
                 selection->kernel_count > 1 ? " or the other patterns" : "");
    if (!inspection->kernels_seen[0])
        return pc_hint(err, "it has only transfers");
    return pc_hint(err, "it has: %s", inspection->kernels_seen);
}

static void load_shape(struct pc_inspection *inspection, size_t position)
{
    const struct pc_input *input = inspection->input;
    struct pc_shape_facts *facts = &inspection->facts;
    struct pc_assessment assessment;

    *facts = (struct pc_shape_facts){.origin = &input->run.origin,
                                     .benchmark = input->run.shapes[position].benchmark,
                                     .cause = input->run.shapes[position].error};
    if (pc_input_load_with(&inspection->capture, input, position, inspection->flags,
                           &inspection->problem) < 0) {
        facts->error = inspection->problem.message;
        pc_inspection_warn(inspection, facts->benchmark.index, PC_WARN_UNREADABLE_SHAPE, "%s",
                           facts->error);
        return;
    }
    facts->capture = inspection->capture;
    pc_benchmark_find(facts, &inspection->benchmarked_source, inspection->history,
                      &inspection->conditions);
    inspection->any_loaded = true;
    if (pc_kernel_filter_apply(inspection->filter, inspection->capture))
        inspection->any_selected = true;
    else
        note_kernels(inspection);
    pc_assess(&assessment, facts, &inspection->arena);
    for (size_t i = 0; i < assessment.warnings.count; i++)
        add_warning(inspection, facts->benchmark.index, assessment.warnings.items[i]);
}

static void drop_capture(struct pc_inspection *inspection)
{
    pc_capture_free(inspection->capture);
    inspection->capture = NULL;
    inspection->facts.capture = NULL;
}

int pc_inspection_next(struct pc_inspection *inspection, struct pc_error *err)
{
    size_t count = inspection->input->run.shape_count;

    drop_capture(inspection);
    if (pc_arena_check(&inspection->arena, err) < 0)
        return -1;
    if (inspection->position == count)
        return 0;
    for (size_t i = 0; inspection->position == 0 && i < inspection->run_warnings.count; i++)
        add_warning(inspection, -1, inspection->run_warnings.items[i]);
    load_shape(inspection, inspection->position++);
    inspection->is_last = inspection->position == count;
    if (!inspection->is_last || inspection->any_selected)
        return 1;
    if (inspection->any_loaded)
        return fail_unmatched(inspection, err);
    *err = inspection->problem;
    return -1;
}

void pc_inspection_rewind(struct pc_inspection *inspection)
{
    drop_capture(inspection);
    inspection->position = 0;
    inspection->warnings = inspection->last_warning = NULL;
}

const char *pc_inspection_unmatched(const struct pc_inspection *inspection)
{
    return pc_kernel_filter_unmatched(inspection->filter);
}

void pc_inspection_close(struct pc_inspection *inspection)
{
    drop_capture(inspection);
    pc_kernel_filter_free(inspection->filter);
    pc_buf_release(&inspection->benchmarked_source);
    pc_history_close(inspection->own_history);
    pc_input_free(inspection->input);
    pc_arena_release(&inspection->arena);
}

int pc_flow_diagnose(struct pc_diagnosis *diagnosis, struct pc_inspection *inspection,
                     struct pc_error *err)
{
    int status;
    const struct pc_input *input = inspection->input;

    diagnosis->path = input->path;
    diagnosis->is_narrowed = inspection->selection.kernel_count > 0;
    diagnosis->warnings = inspection->run_warnings;
    diagnosis->run_status = input->run.status;
    /* The Rust client states none, and release 1.0.0 overlooked shapes that never came. */
    if (input->shortfall && (!input->run.status || pc_equal(input->run.status, "complete")))
        diagnosis->run_status = "partial";
    while ((status = pc_inspection_next(inspection, err)) > 0)
        if (pc_diagnosis_add(diagnosis, &inspection->facts, err) < 0)
            return -1;
    return status;
}
