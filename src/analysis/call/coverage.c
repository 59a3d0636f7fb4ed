#include "analysis/call/coverage.h"

#include <math.h>

#include "analysis/call/reach.h"
#include "analysis/commands/next_command.h"
#include "base/amounts.h"

/* A benchmark also times the launching, so the kernels of a short call never add up to it. */
#define LOW_COVERAGE 0.7
#define LEAST_MISSING_NS 10000.0

/* Sets the warning's command, and returns the sentences that explain it. */
static const char *tell_reach(struct pc_warning *warning, const struct pc_assessment *assessment,
                              const struct pc_shape_facts *facts, struct pc_arena *arena)
{
    const struct pc_reach *reach = &assessment->reach;
    struct pc_origin origin = *facts->origin;
    struct pc_shape_facts next = *facts;

    origin.capture.kernel_name = reach->filter;
    origin.capture.kernel_name_base = NULL;
    next.origin = &origin;
    warning->next = reach->filter ? pc_next_profile(arena, &next, 0) : pc_next_try(arena, facts);
    switch (reach->finding) {
    case PC_REACH_OWN_KERNELS:
        return "It has none of your file's own kernels.";
    case PC_REACH_LATER:
        return "The main kernel comes later, or is one of these and runs many times.";
    case PC_REACH_LOOP:
        return pc_arena_printf(arena,
                               "%.48s runs in a loop, and is probably the main kernel: the call is "
                               "as long as %.0f launches of it.",
                               reach->kernel, assessment->benchmark_ns / reach->launch_ns);
    default:
        return "No long kernel is left to find: the time is in many short launches, or on the "
               "host. Fuse them, or replay them as a CUDA graph.";
    }
}

bool pc_covers_little(double held_ns, double whole_ns)
{
    return whole_ns > 0 && held_ns < LOW_COVERAGE * whole_ns &&
           whole_ns - held_ns >= LEAST_MISSING_NS;
}

void pc_check_coverage(struct pc_assessment *out, const struct pc_shape_facts *facts,
                       struct pc_arena *arena)
{
    bool is_traced = pc_call_is_known(&out->call);
    double held_ns = is_traced ? out->call.total_ns : out->measured_ns;
    double whole_ns = facts->benchmarked.mean_ns;

    out->benchmark_ns = whole_ns > 0 ? whole_ns : NAN;
    out->coverage = whole_ns > 0 && held_ns >= 0 ? fmin(held_ns / whole_ns, 1) : NAN;
    if (isnan(out->coverage) || !pc_covers_little(held_ns, whole_ns) || is_traced)
        return;

    struct pc_warning warning = {.id = PC_WARN_PARTIAL_COVERAGE};
    bool is_capped = pc_warnings_have(&out->warnings, PC_WARN_LAUNCH_CAP_REACHED);
    const char *explanation = "What follows is about that part alone.";

    if (out->is_filtered || is_capped) {
        out->reach = pc_reach_further(facts, is_capped, arena);
        explanation = tell_reach(&warning, out, facts, arena);
    } else if (out->warnings.count == 0 && facts->capture->tool == PC_TOOL_NCU) {
        warning.next = pc_next_try(arena, facts);
        explanation =
            "It has every launch, so the rest is in no kernel: Python, launching, copies or "
            "synchronisation. Cut that first: allocate once, read nothing back (.item(), .cpu()), "
            "and replay the launches as a CUDA graph.";
    }

    const char *share = pc_arena_printf(
        arena, "capture holds %s of the %s that the benchmark measured (%s)",
        pc_duration_text(held_ns).text, pc_duration_text(whole_ns).text,
        out->coverage < 0.001 ? "under 0.1%" : pc_percent_text(100 * out->coverage).text);
    warning.message = pc_arena_printf(arena, "The %s. %s", share, explanation);
    warning.brief = pc_arena_printf(arena, "the %s", share);
    for (size_t i = 0; i < out->warnings.count; i++)
        if (out->warnings.items[i].id == PC_WARN_LAUNCH_CAP_REACHED)
            out->warnings.items[i].next = warning.next;
    pc_warnings_add(&out->warnings, warning);
}
