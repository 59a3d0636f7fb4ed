#include "analysis/call/coverage.h"

#include <math.h>
#include <string.h>

#include "analysis/call/own_kernels.h"
#include "analysis/commands/next_command.h"
#include "base/amounts.h"
#include "base/buf.h"
#include "base/text.h"
#include "capture/kernel_name.h"

/* A benchmark also times the launching, so the kernels of a short call never add up to it. */
#define LOW_COVERAGE 0.7
#define LEAST_MISSING_NS 10000.0

/* ncu's expressions have lookahead, and match anywhere in a function's name. */
#define ONLY "regex:"
#define ALL_BUT "regex:^(?!("
#define ALL_BUT_END ")$)"
#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum { LONGEST_FILTER = 1000 }; /* the service takes 1024 characters */

static void add_alternative(struct pc_buf *filter, const struct pc_name *name)
{
    if (strspn(name->text, WORD) == name->size && filter->size + name->size + 32 < LONGEST_FILTER)
        pc_buf_printf(filter, "%s%s", filter->size > 0 ? "|" : "", name->text);
}

/* Those of this capture, and those that the filter of an earlier such warning left out. */
static void find_seen(struct pc_names *seen, const struct pc_shape_facts *facts,
                      struct pc_arena *arena)
{
    const char *earlier = facts->origin->capture.kernel_name;

    if (earlier && pc_starts_with(earlier, ALL_BUT)) {
        for (const char *at = earlier + strlen(ALL_BUT); strspn(at, WORD) > 0; at += *at == '|') {
            pc_names_add(seen, arena, at, strspn(at, WORD));
            at += strspn(at, WORD);
        }
    }
    for (size_t i = 0; i < facts->capture->kernel_count; i++) {
        size_t size;
        const char *function = pc_kernel_function(facts->capture->kernels[i].name, &size);

        pc_names_add(seen, arena, function, size);
    }
}

/* The CuTe DSL and Helion put a kernel's name inside a longer one. */
static bool was_seen(const struct pc_names *seen, const char *kernel)
{
    for (uint32_t i = 0; i < seen->count; i++) {
        const char *name = seen->items[i].text;

        if (pc_equal(name, kernel) ||
            ((pc_starts_with(name, "kernel_cutlass_") || pc_starts_with(name, "_helion_")) &&
             strstr(name, kernel)))
            return true;
    }
    return false;
}

/* Returns a filter for the file's kernels that are yet to be seen, or else for all unseen ones. */
static const char *next_filter(const struct pc_shape_facts *facts, bool *is_own,
                               struct pc_arena *arena)
{
    const char *earlier = facts->origin->capture.kernel_name;
    struct pc_buf names = PC_BUF(2 * LONGEST_FILTER);
    struct pc_names seen = {0}, own = {0};

    find_seen(&seen, facts, arena);
    /* After a filter, what is missing of the file's functions may be helpers that never launch. */
    if (facts->benchmarked.source && !earlier)
        pc_find_own_kernels(&own, facts->benchmarked.source, arena);
    for (uint32_t i = 0; i < own.count; i++)
        if (!was_seen(&seen, own.items[i].text))
            add_alternative(&names, &own.items[i]);
    *is_own = names.size > 0;
    for (uint32_t i = 0; !*is_own && i < seen.count; i++)
        add_alternative(&names, &seen.items[i]);

    const char *filter = pc_arena_printf(arena, "%s%s%s", *is_own ? ONLY : ALL_BUT,
                                         pc_buf_text(&names), *is_own ? "" : ALL_BUT_END);
    arena->failed |= names.state == PC_BUF_NO_MEMORY;
    pc_buf_release(&names);
    return filter;
}

/* Sets the warning's command, and returns the sentence that explains it. */
static const char *reach_further(struct pc_warning *warning, const struct pc_shape_facts *facts,
                                 struct pc_arena *arena)
{
    struct pc_origin origin = *facts->origin;
    struct pc_shape_facts next = *facts;
    bool is_own;

    origin.capture.kernel_name = next_filter(facts, &is_own, arena);
    origin.capture.kernel_name_base = NULL;
    next.origin = &origin;
    warning->next = pc_next_profile(arena, &next, 0);
    return is_own ? "The main kernel is probably missing; this profiles only your file's own."
                  : "The main kernel is probably missing; this leaves out those seen so far.";
}

static const char *trace_instead(struct pc_warning *warning, const struct pc_shape_facts *facts,
                                 struct pc_arena *arena)
{
    struct pc_origin origin = *facts->origin;
    struct pc_shape_facts next = *facts;

    origin.backend = PC_BACKEND_LOCAL;
    origin.capture = (struct pc_capture_options){.benchmark_index = origin.capture.benchmark_index};
    next.origin = &origin;
    warning->next = pc_next_profile(arena, &next, 0);
    return "It has every launch, so the rest is in no kernel: Python, launching, copies or "
           "synchronisation. Cut the host's work first. A trace on your own GPU shows where it is.";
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
    const char *explanation;
    if (out->is_filtered || pc_warnings_have(&out->warnings, PC_WARN_LAUNCH_CAP_REACHED))
        explanation = reach_further(&warning, facts, arena);
    else if (out->warnings.count == 0 && facts->capture->tool == PC_TOOL_NCU)
        explanation = trace_instead(&warning, facts, arena);
    else
        explanation = "What follows is about that part alone.";

    const char *share = pc_arena_printf(
        arena, "capture holds %s of the %s that the benchmark measured (%s)",
        pc_duration_text(held_ns).text, pc_duration_text(whole_ns).text,
        out->coverage < 0.001 ? "under 0.1%" : pc_percent_text(100 * out->coverage).text);
    warning.message = pc_arena_printf(arena, "The %s. %s", share, explanation);
    warning.brief = pc_arena_printf(arena, "the %s", share);
    if (!warning.next)
        warning.next = pc_next_profile(arena, facts, 0);
    for (size_t i = 0; i < out->warnings.count; i++)
        if (out->warnings.items[i].id == PC_WARN_LAUNCH_CAP_REACHED)
            out->warnings.items[i].next = warning.next;
    pc_warnings_add(&out->warnings, warning);
}
