#include "analysis/warnings.h"

#include <math.h>
#include <string.h>

#include "base/quote.h"
#include "base/text.h"
#include "job/request.h"

enum { ENOUGH_SAMPLES = 100, MOST_NAMED = 5 };

struct scene {
    struct pc_shape_diagnosis *shape;
    const struct pc_capture *capture;
    const struct pc_origin *origin;
    struct pc_arena *arena;
};

static void warn(const struct scene *scene, const char *id, const char *message, const char *next)
{
    struct pc_shape_diagnosis *shape = scene->shape;

    if (shape->warning_count < PC_MOST_WARNINGS)
        shape->warnings[shape->warning_count++] = (struct pc_warning){id, message, next};
}

static const char *option(const struct scene *scene, const char *name, const char *value)
{
    return value
               ? pc_arena_printf(scene->arena, " %s %s", name, pc_shell_quoted(scene->arena, value))
               : "";
}

static const char *submit_command(const struct scene *scene, const char *mode)
{
    const struct pc_origin *origin = scene->origin;
    const char *file = origin->submission ? origin->submission : "submission.py";
    bool local = pc_equal(origin->backend, "local");

    return pc_arena_printf(
        scene->arena, "popcorn submit %s%s%s%s%s %s", *file == '-' ? "./" : "",
        pc_shell_quoted(scene->arena, file), local ? " --local" : "",
        origin->task_dir ? option(scene, "--task", origin->task_dir)
                         : option(scene, "--leaderboard", origin->leaderboard),
        local ? option(scene, "--on", origin->target) : option(scene, "--gpu", origin->gpu), mode);
}

/* A file from the service may have lost its manifest, but still has the evaluator's range. */
static bool is_submission(const struct scene *scene)
{
    const struct pc_capture *capture = scene->capture;

    return scene->origin->leaderboard || scene->origin->submission ||
           (capture->launch_count > 0 && capture->launches[0].nvtx &&
            !pc_equal(scene->origin->backend, "run") &&
            strstr(capture->launches[0].nvtx, "custom_kernel"));
}

/* The command that profiles this shape again. `launch_cap` is 0 to leave it as it was. */
static const char *profile_command(const struct scene *scene, long long launch_cap)
{
    const struct pc_origin *origin = scene->origin;
    char index[48] = "", count[48] = "";

    if (!is_submission(scene))
        return launch_cap == 0
                   ? "popcorn run -- ./your-program"
                   : pc_arena_printf(scene->arena,
                                     "popcorn run --launch-count %lld -- ./your-program",
                                     launch_cap);
    if (launch_cap == 0 && scene->capture->launch_cap != PC_DEFAULT_LAUNCH_COUNT)
        launch_cap = scene->capture->launch_cap;
    if (scene->shape->index >= 0)
        pc_format(index, sizeof index, " --benchmark-index %d", scene->shape->index);
    if (launch_cap > 0)
        pc_format(count, sizeof count, " --ncu-launch-count %lld", launch_cap);
    return pc_arena_printf(
        scene->arena, "%s%s%s%s%s",
        submit_command(scene, pc_equal(origin->backend, "brev") ? "--profile-brev" : "--profile"),
        index, option(scene, "--ncu-kernel-name", origin->ncu_kernel_name),
        option(scene, "--ncu-kernel-name-base",
               origin->ncu_kernel_name ? origin->ncu_kernel_name_base : NULL),
        count);
}

static const char *debug_command(const struct scene *scene)
{
    return is_submission(scene) ? submit_command(scene, "--mode test")
                                : "compute-sanitizer ./your-program";
}

static void check_launch_cap(const struct scene *scene)
{
    const struct pc_capture *capture = scene->capture;
    long long cap = capture->launch_cap, launches = scene->shape->launches;

    if (cap == 0 && launches == PC_DEFAULT_LAUNCH_COUNT && is_submission(scene))
        cap = PC_DEFAULT_LAUNCH_COUNT;
    if (capture->tool != PC_TOOL_NCU || cap <= 0 || launches < cap)
        return;
    warn(scene, "launch_cap_reached",
         pc_arena_printf(scene->arena,
                         "The capture stopped at its cap of %lld launch%s, so later kernels, "
                         "perhaps the main one, may be missing.",
                         cap, cap == 1 ? "" : "es"),
         profile_command(scene,
                         4 * (cap < PC_DEFAULT_LAUNCH_COUNT ? PC_DEFAULT_LAUNCH_COUNT : cap)));
}

/* ncu writes NaN for every counter of a launch that failed, or that it could not replay. */
static bool has_failed_counters(const struct pc_launch *launch)
{
    static const char *const witnesses[] = {"gpu__time_duration.sum", "sm__cycles_active.avg",
                                            "gpc__cycles_elapsed.max", "smsp__inst_executed.sum"};
    struct pc_metric metric;

    for (size_t i = 0; i < PC_COUNT(witnesses); i++)
        if (pc_launch_metric(launch, witnesses[i], &metric) && isnan(metric.value))
            return true;
    return false;
}

static const char *name_unjudged(const struct scene *scene,
                                 const struct pc_kernel_diagnosis *kernel)
{
    size_t count = kernel->not_judged_count;
    const char *names = kernel->not_judged[0];

    for (size_t i = 1; i < count && i < MOST_NAMED; i++)
        names = pc_arena_printf(scene->arena, "%s%s%s", names, i + 1 == count ? " and " : ", ",
                                kernel->not_judged[i]);
    if (count > MOST_NAMED)
        names = pc_arena_printf(scene->arena, "%s and %zu more", names, count - MOST_NAMED);
    return names;
}

static void check_counters(const struct scene *scene)
{
    const struct pc_capture *capture = scene->capture;
    const struct pc_kernel_diagnosis *heaviest = &scene->shape->kernels[0];
    const char *message, *next = profile_command(scene, 0);
    size_t failed = 0;

    for (size_t i = 0; i < capture->launch_count; i++)
        failed += capture->launches[i].selected && has_failed_counters(&capture->launches[i]);
    if (failed > 0) {
        message = pc_arena_printf(scene->arena,
                                  "Counters are NaN in %zu of %zu launches: the kernel failed, or "
                                  "could not be replayed.",
                                  failed, capture->launch_count);
        next = debug_command(scene);
    } else if (capture->tool != PC_TOOL_NCU) {
        message = "A trace has times but no counters, so it cannot say why a kernel is slow.";
        if (capture->tool == PC_TOOL_ROCPROF)
            next = "popcorn roofline --help";
    } else if (heaviest->not_judged_count > 0) {
        message = pc_arena_printf(
            scene->arena,
            "This %s lacks the counters to judge %s; the .ncu-rep of a full capture has them.",
            capture->format, name_unjudged(scene, heaviest));
    } else {
        return;
    }
    warn(scene, "missing_counters", message, next);
}

static bool is_launch_bound(const struct pc_kernel_diagnosis *kernel)
{
    return kernel->finding_count > 0 && pc_equal(kernel->findings[0].id, "launch_overhead");
}

static void check_lines(const struct scene *scene, const struct pc_kernel *kernel)
{
    double samples = 0;
    bool has_instructions = false, has_lines = false;

    for (size_t i = 0; i < kernel->launch_count; i++)
        for (size_t k = 0; k < kernel->launches[i]->instruction_count; k++) {
            samples += kernel->launches[i]->instructions[k].counts.samples;
            has_lines |= kernel->launches[i]->instructions[k].location_count > 0;
            has_instructions = true;
        }
    if (has_instructions && !has_lines)
        warn(scene, "no_line_info",
             "The heaviest kernel has no source lines. If it is yours, compile it with -lineinfo "
             "(extra_cuda_cflags in load_inline).",
             profile_command(scene, 0));
    if (has_instructions && samples < ENOUGH_SAMPLES)
        warn(scene, "few_samples",
             pc_arena_printf(scene->arena,
                             "The heaviest kernel has %.0f samples, so its hot lines are "
                             "rough.%s",
                             samples,
                             is_launch_bound(&scene->shape->kernels[0]) ? " Profile a larger shape."
                                                                        : ""),
             scene->origin->leaderboard
                 ? pc_arena_printf(scene->arena, "popcorn shapes %s",
                                   pc_shell_quoted(scene->arena, scene->origin->leaderboard))
                 : "ncu --set full --warp-sampling-interval 0 -o profile ./your-program");
}

void pc_warnings_add(struct pc_shape_diagnosis *shape, const struct pc_shape_facts *facts,
                     const struct pc_origin *origin, struct pc_arena *arena)
{
    const struct pc_capture *capture = facts->capture;
    const struct scene scene = {shape, capture, origin, arena};

    if (facts->wrong_output)
        warn(&scene, "wrong_output",
             "The output was wrong, so the kernel may be skipping work that a correct one must do.",
             submit_command(&scene, "--mode test"));
    check_launch_cap(&scene);
    for (size_t i = 0; i < capture->warning_count; i++)
        warn(&scene, pc_arena_copy(arena, capture->warnings[i].id),
             pc_arena_copy(arena, capture->warnings[i].message),
             pc_equal(capture->warnings[i].id, "profiler_error") ? debug_command(&scene)
                                                                 : profile_command(&scene, 0));
    if (shape->kernel_count == 0)
        return;
    check_counters(&scene);
    for (size_t i = 0; i < capture->kernel_count; i++)
        if (capture->kernels[i].selected) {
            check_lines(&scene, &capture->kernels[i]);
            break;
        }
}
