#include "analysis/call/call.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/call/findings.h"
#include "analysis/call/timeline_plot.h"
#include "analysis/signals/read.h"
#include "base/text.h"

enum { MOST_LAUNCH_LINES = 16, MOST_PLACES = 30 };

static void advise_caller(struct pc_kernel_diagnosis *kernel, const struct pc_library *library,
                          const struct pc_shape_diagnosis *shape, struct pc_arena *arena)
{
    const struct pc_library_call call = {pc_is_call_of_one_launch(&shape->assessment),
                                         kernel->compute_capability, &shape->precisions};

    kernel->library = library->name;
    kernel->is_cache_flush = library->routine == PC_ROUTINE_CACHE_FLUSH;
    kernel->needs_passes = library->routine == PC_ROUTINE_SORT ||
                           library->routine == PC_ROUTINE_INDEXED_SORT ||
                           library->routine == PC_ROUTINE_SOLVER;
    kernel->is_plain_pass =
        library->routine == PC_ROUTINE_ELEMENTWISE || library->routine == PC_ROUTINE_REDUCTION;
    /* Its caller can work on no part of it. */
    kernel->phases = (struct pc_phases){0};
    if (kernel->is_cache_flush)
        kernel->finding_count = 0;
    kernel->library_advice = pc_library_advice(arena, library, NULL, NULL, &call);
    for (size_t i = 0; i < kernel->finding_count; i++) {
        struct pc_finding *finding = &kernel->findings[i];

        if (!finding->symptom_of)
            finding->action =
                pc_library_advice(arena, library, finding->id, finding->qualifier, &call);
    }
}

/* `diagnosed` is by the position of a kernel in the breakdown's capture. */
static void find_launch_lines(struct pc_kernel_diagnosis *const *diagnosed,
                              const struct pc_call_breakdown *breakdown, struct pc_arena *arena)
{
    for (size_t i = 0; i < breakdown->entry_count; i++) {
        const struct pc_breakdown_entry *entry = &breakdown->entries[i];
        const struct pc_kernel *traced = pc_breakdown_kernel(breakdown, entry->name);
        struct pc_kernel_diagnosis *kernel =
            traced ? diagnosed[traced - breakdown->capture->kernels] : NULL;

        if (!kernel || !entry->site->file || kernel->launched_from_count == MOST_LAUNCH_LINES)
            continue;
        if (!kernel->launched_from)
            kernel->launched_from =
                pc_arena_array(arena, MOST_LAUNCH_LINES, sizeof *kernel->launched_from);
        if (kernel->launched_from)
            kernel->launched_from[kernel->launched_from_count++] =
                pc_line_of_site(entry->site, fmin(round(entry->ns) / traced->total_ns, 1), arena);
    }
}

static void describe_kernels(struct pc_shape_diagnosis *shape, const struct pc_capture *capture,
                             struct pc_call_breakdown *breakdown, struct pc_arena *arena)
{
    struct pc_kernel_diagnosis *next = shape->kernels,
                               **diagnosed = pc_arena_array(&breakdown->arena,
                                                            breakdown->capture->kernel_count,
                                                            sizeof *diagnosed);

    for (size_t i = 0; diagnosed && i < capture->kernel_count; i++) {
        const struct pc_kernel *kernel = &capture->kernels[i];
        const struct pc_kernel *timed = capture->trace ? kernel->traced : kernel;
        struct pc_library library = {0};

        if (!kernel->selected)
            continue;
        if (timed) {
            diagnosed[timed - breakdown->capture->kernels] = next;
            library = breakdown->libraries[timed - breakdown->capture->kernels];
        }
        /* Only the counters' capture knows whether the kernel has source lines. */
        if (capture->trace && !kernel->is_only_traced && pc_has_source_lines(kernel))
            library = (struct pc_library){0};
        if (capture->trace && !library.name)
            library = pc_library_of(kernel, NULL);
        if (library.name)
            advise_caller(next, &library, shape, arena);
        next->has_counters = (capture->tool == PC_TOOL_NCU && !kernel->is_only_traced) ||
                             pc_has_amd_counters(kernel->launches[next->launch_position]);
        next++;
    }
    if (diagnosed)
        find_launch_lines(diagnosed, breakdown, arena);
}

/* "cuBLAS sgemm", a kernel's own name, or a kind of copy. */
static const char *work_label(const struct pc_call_breakdown *breakdown, uint32_t name,
                              struct pc_arena *arena)
{
    const struct pc_kernel *kernel = pc_breakdown_kernel(breakdown, name);

    if (!kernel)
        return pc_arena_copy(arena, breakdown->timeline->names.items[name].text);

    const struct pc_library *library = &breakdown->libraries[kernel - breakdown->capture->kernels];
    if (!library->name)
        return pc_arena_copy(arena, kernel->short_name);
    return pc_arena_printf(arena, "%s %s", library->name,
                           library->label ? library->label : kernel->short_name);
}

static int costliest_first(const void *a, const void *b)
{
    const struct pc_breakdown_place *x = *(const struct pc_breakdown_place *const *)a;
    const struct pc_breakdown_place *y = *(const struct pc_breakdown_place *const *)b;
    double x_ns = x->work_ns + x->idle_ns, y_ns = y->work_ns + y->idle_ns;

    if (x_ns != y_ns)
        return x_ns < y_ns ? 1 : -1;
    return (x > y) - (x < y);
}

static struct pc_call_place describe_place(const struct pc_call_breakdown *breakdown,
                                           const struct pc_breakdown_place *place,
                                           struct pc_arena *arena)
{
    double share = (place->work_ns + place->idle_ns) / breakdown->call->total_ns;
    const struct pc_site *site = place->heaviest->site;

    return (struct pc_call_place){.line = pc_line_of_site(site, fmin(share, 1), arena),
                                  .function = pc_arena_copy(arena, site->function),
                                  .operation = pc_arena_copy(arena, site->operation),
                                  .work = work_label(breakdown, place->heaviest->name, arena),
                                  .work_count = place->heaviest->count,
                                  .count = place->count,
                                  .work_ns = round(place->work_ns),
                                  .idle_ns = place->idle_ns};
}

/* Returns each of the breakdown's places' position in the shape's, or SIZE_MAX; NULL on failure. */
static const size_t *list_places(struct pc_shape_diagnosis *shape,
                                 struct pc_call_breakdown *breakdown, struct pc_arena *arena)
{
    const struct pc_breakdown_place **sorted =
        pc_arena_array(&breakdown->arena, breakdown->place_count, sizeof *sorted);
    size_t *ranks = pc_arena_array(&breakdown->arena, breakdown->place_count, sizeof *ranks),
           count = 0;

    if (!sorted || !ranks)
        return NULL;
    for (size_t i = 0; i < breakdown->place_count; i++) {
        ranks[i] = SIZE_MAX;
        if (breakdown->places[i].heaviest)
            sorted[count++] = &breakdown->places[i];
    }
    if (count == 0 || (count == 1 && sorted[0] == breakdown->places))
        return ranks;
    qsort(sorted, count, sizeof *sorted, costliest_first);
    count = count < MOST_PLACES ? count : MOST_PLACES;
    shape->places = pc_arena_array(arena, count, sizeof *shape->places);
    for (size_t i = 0; shape->places && i < count; i++) {
        ranks[sorted[i] - breakdown->places] = i;
        shape->places[shape->place_count++] = describe_place(breakdown, sorted[i], arena);
    }
    return ranks;
}

int pc_diagnose_call(struct pc_shape_diagnosis *shape, const struct pc_capture *capture,
                     bool with_plot, struct pc_arena *arena, struct pc_error *err)
{
    const struct pc_call *call = &shape->assessment.call;
    struct pc_call_breakdown breakdown;
    int result = pc_breakdown_build(&breakdown, capture, call, err);

    if (result == 0) {
        describe_kernels(shape, capture, &breakdown, arena);
        pc_judge_call(shape, capture, &breakdown, arena);

        const size_t *ranks = pc_call_is_known(call) ? list_places(shape, &breakdown, arena) : NULL;
        if (ranks && with_plot)
            shape->plot = pc_timeline_plot_draw(shape, &breakdown, ranks, arena);
        if (breakdown.arena.failed || arena->failed)
            result = pc_fail_memory(err);
    }
    pc_breakdown_release(&breakdown);
    return result;
}
