#include "analysis/diagnose.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/assess.h"
#include "analysis/call/call.h"
#include "analysis/call/library.h"
#include "analysis/call/traffic.h"
#include "analysis/detail.h"
#include "analysis/ranking.h"
#include "analysis/rules/judge.h"
#include "analysis/signals/read.h"
#include "analysis/source/phases.h"
#include "analysis/tune/cures.h"
#include "analysis/warnings.h"
#include "base/text.h"

/* Of a call, below which a kernel or a finding in a partial capture is not worth advice. */
#define LEAST_SHARE 0.1

static int by_duration(const void *a, const void *b)
{
    const struct pc_launch *first = *(const struct pc_launch *const *)a;
    const struct pc_launch *second = *(const struct pc_launch *const *)b;

    if (first->duration_ns != second->duration_ns)
        return first->duration_ns < second->duration_ns ? 1 : -1;
    return (first > second) - (first < second);
}

/*
 * The launch to judge a kernel by: the median one, with each launch weighted by its time, so that
 * many tiny launches do not outvote a long one. A mean of the counters would describe no launch at
 * all when the sizes differ.
 */
static int typical_launch(const struct pc_launch **out, const struct pc_kernel *kernel,
                          struct pc_error *err)
{
    const struct pc_launch **timed = calloc(kernel->launch_count, sizeof *timed);
    size_t count = 0;
    double passed = 0, total = 0;

    if (!timed)
        return pc_fail_memory(err);
    for (size_t i = 0; i < kernel->launch_count; i++)
        if (kernel->launches[i]->duration_ns > 0)
            timed[count++] = kernel->launches[i];
    qsort(timed, count, sizeof *timed, by_duration);
    for (size_t i = 0; i < count; i++)
        total += timed[i]->duration_ns * (double)timed[i]->count;
    *out = kernel->launches[0];
    for (size_t i = 0; i < count && passed < total / 2; i++) {
        *out = timed[i];
        passed += timed[i]->duration_ns * (double)timed[i]->count;
    }
    free(timed);
    return 0;
}

/* A floor is that of launches which have the GPU to themselves, as ncu's do. */
static double time_alone(const struct pc_kernel *kernel, const struct pc_launch *judged)
{
    double ns = judged->duration_ns * (double)kernel->count;

    return fmax(fmin(ns, kernel->summed_ns), kernel->total_ns);
}

static struct pc_surroundings surroundings_of(const struct pc_kernel *kernel,
                                              const struct pc_assessment *assessment,
                                              const struct pc_shape_facts *facts)
{
    enum pc_routine routine = pc_library_of(kernel, NULL).routine;

    return (struct pc_surroundings){.has_tests = facts->origin->leaderboard != NULL,
                                    .precisions = facts->precisions,
                                    .given_bytes = pc_given_bytes(facts->capture, kernel),
                                    .is_library_product = routine == PC_ROUTINE_MATMUL ||
                                                          routine == PC_ROUTINE_CONVOLUTION,
                                    .is_only_launch = pc_is_call_of_one_launch(assessment),
                                    .launches_at_once = kernel->summed_ns / kernel->total_ns};
}

static int diagnose_kernel(struct pc_kernel_diagnosis *out, const struct pc_kernel *kernel,
                           struct pc_surroundings call, struct pc_diagnosis *diagnosis,
                           struct pc_error *err)
{
    struct pc_arena *arena = &diagnosis->arena;
    const struct pc_launch *launch;
    struct pc_signals signals;

    if (typical_launch(&launch, kernel, err) < 0)
        return -1;
    pc_signals_read(&signals, launch);

    int stall = pc_largest(signals.stalls, PC_STALL_SELECTED);
    *out = (struct pc_kernel_diagnosis){
        .name = pc_arena_copy(arena, kernel->name),
        .short_name = pc_arena_copy(arena, kernel->short_name),
        .launches = kernel->count,
        .duration_ns = kernel->total_ns,
        .summed_ns = kernel->summed_ns,
        .launch_id = launch->id,
        .dram = signals.dram,
        .l2 = signals.l2,
        .l1 = signals.l1,
        .compute = pc_busiest_compute(&signals),
        .occupancy = signals.occupancy,
        .l1_hit_rate = signals.l1_hit_rate,
        .l2_hit_rate = signals.l2_hit_rate,
        .top_stall = stall < 0 ? NULL : pc_stalls[stall].id,
        .top_stall_share = stall < 0 ? NAN : signals.stalls[stall],
        .lds = signals.shared_load,
        .valu = signals.issue,
        .mfma = signals.pipes[PC_PIPE_TENSOR],
        .occupancy_limit = signals.occupancy_limit,
        .roof = pc_roof_point_read(launch),
        .compute_capability = signals.compute_capability,
        .is_amd = signals.is_amd,
    };
    while (kernel->launches[out->launch_position] != launch)
        out->launch_position++;
    memcpy(out->grid, launch->grid, sizeof out->grid);
    memcpy(out->block, launch->block, sizeof out->block);
    struct pc_workload workload;
    int result = pc_workload_read(&workload, launch, err);
    if (result == 0)
        result = pc_phases_find(&out->phases, &workload, signals.block_size / signals.warp_size,
                                arena, err);
    if (result == 0)
        result = pc_judge(
            out,
            &(struct pc_rule_input){
                .signals = &signals, .workload = &workload, .phases = out->phases, .call = call},
            arena, err);
    if (result == 0 && diagnosis->with_detail)
        result = pc_detail_build(out, kernel, launch, &signals, arena, err);
    out->floor_ns = time_alone(kernel, launch) / out->floor_ratio;
    pc_workload_release(&workload);
    return result;
}

static void describe_capture(struct pc_shape_diagnosis *shape, const struct pc_capture *capture,
                             struct pc_arena *arena)
{

    shape->path = pc_arena_copy(arena, capture->path);
    shape->format = pc_arena_copy(arena, capture->format);
    for (size_t i = 0; i < capture->kernel_count && !shape->device; i++)
        shape->device = pc_arena_copy(arena, capture->kernels[i].launches[0]->device);
    shape->kernels = pc_arena_array(arena, capture->kernel_count, sizeof *shape->kernels);
    shape->transfers = pc_arena_array(arena, capture->transfer_count, sizeof *shape->transfers);
    for (size_t i = 0; shape->transfers && i < capture->transfer_count; i++) {
        shape->transfers[shape->transfer_count++] = capture->transfers[i];
        shape->transfers[i].name = pc_arena_copy(arena, capture->transfers[i].name);
    }
}

static void keep_sources(struct pc_diagnosis *diagnosis, const struct pc_capture *capture)
{
    struct pc_arena *arena = &diagnosis->arena;

    for (const struct pc_source_file *file = capture->files; file; file = file->next) {
        if (file->line_count == 0 || pc_diagnosis_source(diagnosis, file->name))
            continue;

        struct pc_source_text *text = pc_arena_array(arena, 1, sizeof *text);
        const char **lines = pc_arena_array(arena, file->line_count, sizeof *lines);
        if (!text || !lines)
            return;
        for (size_t i = 0; i < file->line_count; i++)
            lines[i] = pc_arena_copy(arena, file->lines[i]);
        *text = (struct pc_source_text){.name = pc_arena_copy(arena, file->name),
                                        .lines = lines,
                                        .line_count = file->line_count,
                                        .is_users = !file->is_library && file->made_from_count == 0,
                                        .next = diagnosis->sources};
        diagnosis->sources = text;
    }
}

/* A copy can be 97% of ten launches, and a thousandth of the call. */
static void set_against_call(struct pc_shape_diagnosis *shape, bool is_narrowed)
{
    const struct pc_assessment *assessment = &shape->assessment;
    size_t kept = 0;

    for (size_t i = 0; i < shape->kernel_count; i++) {
        struct pc_kernel_diagnosis *kernel = &shape->kernels[i];
        bool is_main = pc_equal(kernel->short_name, assessment->reach.kernel);

        kernel->is_minor = pc_ranked_share(kernel) < LEAST_SHARE && !is_main && !is_narrowed;
        if (kernel->is_minor)
            kernel->finding_count = 0;
        if (is_main) {
            struct pc_kernel_diagnosis main_kernel = *kernel;

            memmove(shape->kernels + 1, shape->kernels, i * sizeof *shape->kernels);
            shape->kernels[0] = main_kernel;
        }
    }
    for (size_t i = 0; i < shape->finding_count; i++) {
        shape->findings[i].saving *= assessment->coverage;
        if (shape->findings[i].saving >= LEAST_SHARE)
            shape->findings[kept++] = shape->findings[i];
    }
    shape->finding_count = kept;
}

static int diagnose_capture(struct pc_shape_diagnosis *shape, const struct pc_shape_facts *facts,
                            struct pc_diagnosis *diagnosis, struct pc_error *err)
{
    const struct pc_capture *capture = facts->capture;

    pc_assess(&shape->assessment, facts, &diagnosis->arena);
    shape->warnings = shape->assessment.warnings;
    shape->precisions = facts->precisions;
    describe_capture(shape, capture, &diagnosis->arena);
    if (diagnosis->with_sources)
        keep_sources(diagnosis, capture);
    if (pc_arena_check(&diagnosis->arena, err) < 0)
        return -1;

    bool is_partial = pc_warnings_have(&shape->warnings, PC_WARN_PARTIAL_COVERAGE);
    double whole_ns = is_partial ? shape->assessment.benchmark_ns : shape->assessment.measured_ns;
    for (size_t i = 0; i < capture->kernel_count; i++) {
        if (!capture->kernels[i].selected)
            continue;
        struct pc_kernel_diagnosis *kernel = &shape->kernels[shape->kernel_count++];
        if (diagnose_kernel(kernel, &capture->kernels[i],
                            surroundings_of(&capture->kernels[i], &shape->assessment, facts),
                            diagnosis, err) < 0)
            return -1;
        kernel->position = i;
        kernel->is_share_of_call = is_partial;
        kernel->time_share = kernel->duration_ns / whole_ns;
    }
    if (pc_diagnose_call(shape, capture, diagnosis->with_detail, &diagnosis->arena, err) < 0)
        return -1;
    pc_settle_floors(shape, facts->benchmarked.mean_ns);
    pc_rank_kernels(shape, &diagnosis->arena);
    if (is_partial)
        set_against_call(shape, diagnosis->is_narrowed);
    pc_add_tune_commands(shape, facts, &diagnosis->arena);
    pc_say_when_to_stop(shape, &diagnosis->arena);
    pc_warn_of_gaps(shape, facts, &diagnosis->arena);
    return 0;
}

int pc_diagnosis_add(struct pc_diagnosis *diagnosis, const struct pc_shape_facts *facts,
                     struct pc_error *err)
{
    struct pc_arena *arena = &diagnosis->arena;
    struct pc_shape_diagnosis *shape = pc_arena_array(arena, 1, sizeof *shape);

    if (!shape)
        return pc_fail_memory(err);
    if (!diagnosis->first)
        diagnosis->origin = pc_origin_copy(arena, facts->origin);
    shape->benchmark = facts->benchmark;
    shape->benchmark.spec = pc_arena_copy(arena, facts->benchmark.spec);
    shape->assessment.measured_ns = shape->assessment.time_ns = NAN;
    shape->assessment.benchmark_ns = shape->assessment.coverage = NAN;
    shape->assessment.call = pc_call_unknown();
    if (!facts->capture)
        shape->error = pc_arena_copy(arena, facts->error);
    else if (diagnose_capture(shape, facts, diagnosis, err) < 0)
        return -1;
    if (pc_arena_check(arena, err) < 0)
        return -1;
    if (diagnosis->last)
        diagnosis->last->next = shape;
    else
        diagnosis->first = shape;
    diagnosis->last = shape;
    return 0;
}
