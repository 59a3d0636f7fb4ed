#include "analysis/warnings.h"

#include "analysis/call/library.h"
#include "analysis/commands/next_command.h"
#include "analysis/ranking.h"
#include "analysis/signals/read.h"
#include "analysis/source/hot_lines.h"
#include "base/amounts.h"
#include "base/text.h"
#include "capture/kernel_name.h"

enum { MOST_NAMED = 5 };

/* From this share of the time, a kernel is heavy, and its lack of counters is told. */
#define HEAVY 0.05

/* "a, b and c", or "a, b, c, d, e and 2 more" */
static const char *list_unjudged(const struct pc_kernel_diagnosis *kernel, struct pc_arena *arena)
{
    size_t count = kernel->not_judged_count;
    const char *names = kernel->not_judged[0];

    for (size_t i = 1; i < count && i < MOST_NAMED; i++)
        names = pc_arena_printf(arena, "%s%s%s", names, i + 1 == count ? " and " : ", ",
                                kernel->not_judged[i]);
    if (count > MOST_NAMED)
        names = pc_arena_printf(arena, "%s and %zu more", names, count - MOST_NAMED);
    return names;
}

static const char *profile_heaviest(const struct pc_shape_facts *facts,
                                    const struct pc_kernel_diagnosis *heaviest,
                                    struct pc_arena *arena)
{
    struct pc_origin origin = *facts->origin;
    struct pc_shape_facts next = *facts;
    size_t size;
    const char *function = pc_kernel_function(heaviest->name, &size);

    origin.capture.kernel_name = pc_arena_copy_span(arena, function, size);
    origin.capture.kernel_name_base = NULL;
    next.origin = &origin;
    return pc_next_profile(arena, &next, 1);
}

static bool is_heavy_and_uncounted(const struct pc_shape_diagnosis *shape, size_t rank)
{
    const struct pc_kernel_diagnosis *kernel = &shape->kernels[rank];
    /* A template's leader speaks for its other instances, unless one is large by itself. */
    bool has_leader = kernel->instance_of && !pc_template_led_by(kernel);

    return !kernel->has_counters && !kernel->is_cache_flush &&
           !pc_equal(kernel->library, PC_LIBRARY_DRIVER) &&
           (rank == 0 || pc_ranked_share(kernel) >= (has_leader ? 2 * HEAVY : HEAVY));
}

/* Beside a trace. It has no message if ncu measured all the heavy kernels. */
static struct pc_warning name_uncounted(const struct pc_shape_diagnosis *shape,
                                        const struct pc_shape_facts *facts, struct pc_arena *arena)
{
    struct pc_warning warning = {.id = PC_WARN_MISSING_COUNTERS};
    const char *names = "", *first_names = "";
    size_t count = 0;

    for (size_t i = 0; i < shape->kernel_count; i++) {
        const struct pc_kernel_diagnosis *kernel = &shape->kernels[i];
        const struct pc_kernel_template *family = pc_template_led_by(kernel);

        if (!is_heavy_and_uncounted(shape, i))
            continue;
        names = pc_arena_printf(arena, "%s%s%s (%s)", names, count > 0 ? ", " : "",
                                family ? family->name : kernel->short_name,
                                pc_percent_text(100 * pc_ranked_share(kernel)).text);
        if (++count <= MOST_NAMED)
            first_names = names;
        /* Asking for it by name would not change an autotuner's mind. */
        if (!warning.next && !facts->capture->kernels[kernel->position].untraced)
            warning.next = profile_heaviest(facts, kernel, arena);
    }
    if (count == 0)
        return warning;
    warning.message =
        pc_arena_printf(arena, "The trace gives only times: ncu took no counters of %s.", names);
    warning.brief = pc_arena_printf(arena, "no counters of %s%s", first_names,
                                    count > MOST_NAMED ? " and more" : "");
    return warning;
}

/* A program's own nsys command times each graph as a whole, unless it is told otherwise. */
static bool hides_kernels_in_graphs(const struct pc_shape_diagnosis *shape)
{
    for (size_t i = 0; i < shape->kernel_count; i++)
        if (pc_equal(shape->kernels[i].name, PC_WHOLE_GRAPH))
            return shape->kernels[i].time_share >= HEAVY;
    return false;
}

/* NULL if nothing is missing that AMD's counters could have told. */
static const char *gap_in_amd_counters(const struct pc_kernel_diagnosis *kernel)
{
    if (isnan(kernel->duration_ns))
        return "The dispatches have no times, so the load on memory is not known.";
    if (isnan(kernel->occupancy_limit))
        return "The counters are judged only for a gfx90a, gfx942 or gfx950, which the "
               "agent_info.csv or sysinfo.csv beside them must name.";
    if (isnan(kernel->dram + kernel->l2 + kernel->l1 + kernel->lds + kernel->valu + kernel->mfma))
        return "Some units' loads are not known: their counters, or the GPU's clocks, are missing. "
               "'popcorn run --tool rocprof' and rocprof-compute collect them all.";
    return NULL;
}

static void check_counters(struct pc_shape_diagnosis *shape, const struct pc_shape_facts *facts,
                           struct pc_arena *arena)
{
    const struct pc_capture *capture = facts->capture;
    const struct pc_kernel_diagnosis *heaviest = &shape->kernels[0];
    struct pc_warning warning = {.id = PC_WARN_MISSING_COUNTERS,
                                 .next = pc_next_profile(arena, facts, 0)};
    struct pc_warning uncounted = {0};
    size_t failed = 0, untimed = 0;

    if (capture->trace)
        uncounted = name_uncounted(shape, facts, arena);
    for (size_t i = 0; i < capture->launch_count; i++) {
        const struct pc_launch *launch = &capture->launches[i];

        if (launch->selected && pc_has_failed_counters(launch)) {
            failed++;
            untimed += isnan(launch->duration_ns) ? 1 : 0;
        }
    }
    if (untimed > 0) {
        warning.message = pc_arena_printf(
            arena,
            "Counters are NaN in %zu of %zu launches: ncu could not measure them, or the launch "
            "failed. A test run tells which.",
            failed, capture->launch_count);
        warning.next = pc_next_test(arena, facts);
    } else if (failed > 0) {
        warning.message = pc_arena_printf(
            arena,
            "Counters are NaN in %zu of %zu launches. The kernel ran, but ncu could not read them. "
            "Try another version of ncu: on a B200, 2026.2 does this and 2025.2.1 does not.",
            failed, capture->launch_count);
    } else if (capture->tool == PC_TOOL_ROCPROF && heaviest->has_counters) {
        warning = (struct pc_warning){.id = warning.id, .message = gap_in_amd_counters(heaviest)};
    } else if (hides_kernels_in_graphs(shape)) {
        warning.message = "nsys timed each CUDA graph as a whole, which hides its kernels. To see "
                          "them, trace again with --cuda-graph-trace=node.";
        warning.next = NULL;
    } else if (capture->tool != PC_TOOL_NCU) {
        warning.message =
            "A trace has times but no counters, so it cannot say why a kernel is slow.";
        if (capture->tool == PC_TOOL_ROCPROF)
            warning.next = "popcorn roofline --help";
    } else if (uncounted.message) {
        warning = uncounted;
    } else if (heaviest->not_judged_count > 0) {
        warning.message = pc_arena_printf(
            arena,
            "This %s lacks the counters to judge %s; the .ncu-rep of a full capture has them.",
            capture->format, list_unjudged(heaviest, arena));
    }
    if (failed > 0 && uncounted.message) {
        warning.message = pc_arena_printf(arena, "%s %s", warning.message, uncounted.message);
        warning.brief = uncounted.brief;
    }
    /* The service would take the same counters with the same ncu again. */
    if (facts->origin->backend == PC_BACKEND_HOSTED && untimed == 0)
        warning.next = NULL;
    if (warning.message)
        pc_warnings_add(&shape->warnings, warning);
}

static bool is_launch_bound(const struct pc_kernel_diagnosis *kernel)
{
    return kernel->finding_count > 0 && pc_equal(kernel->findings[0].id, "launch_overhead");
}

static void check_lines(struct pc_shape_diagnosis *shape, const struct pc_shape_facts *facts,
                        struct pc_arena *arena)
{
    const struct pc_kernel *heaviest = &facts->capture->kernels[shape->kernels[0].position];
    bool has_instructions = false, has_lines = false;
    double samples = 0;

    for (size_t i = 0; i < heaviest->launch_count; i++) {
        const struct pc_launch *launch = heaviest->launches[i];

        for (size_t k = 0; k < launch->instruction_count; k++) {
            samples += launch->instructions[k].counts.samples;
            has_lines |= launch->instructions[k].location_count > 0;
            has_instructions = true;
        }
    }
    if (has_instructions && !has_lines) {
        struct pc_warning warning = {
            .id = PC_WARN_NO_LINE_INFO,
            .message = "The heaviest kernel has no source lines. If it is yours, compile it with "
                       "-lineinfo (extra_cuda_cflags in load_inline).",
            .next = pc_next_profile(arena, facts, 0)};

        pc_warnings_add(&shape->warnings, warning);
    }
    if (has_instructions && samples < PC_ENOUGH_SAMPLES) {
        const char *advice = is_launch_bound(&shape->kernels[0]) ? " Profile a larger shape." : "";
        struct pc_warning warning = {
            .id = PC_WARN_FEW_SAMPLES,
            .message = pc_arena_printf(
                arena, "The heaviest kernel has %.0f samples, so its hot lines are rough.%s",
                samples, advice),
            .next = pc_next_for_samples(arena, facts)};

        pc_warnings_add(&shape->warnings, warning);
    }
}

void pc_warn_of_gaps(struct pc_shape_diagnosis *shape, const struct pc_shape_facts *facts,
                     struct pc_arena *arena)
{
    if (shape->kernel_count == 0 || shape->kernels[0].is_minor)
        return;
    check_counters(shape, facts, arena);
    /* Nobody can compile a library's kernel with lines, or needs its hot ones. */
    if (!shape->kernels[0].library)
        check_lines(shape, facts, arena);
}
