#include "analysis/call/breakdown.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/autotuning.h"
#include "base/buf.h"
#include "base/text.h"

const struct pc_kernel *pc_breakdown_kernel(const struct pc_call_breakdown *breakdown,
                                            uint32_t name)
{
    return breakdown->timeline->names.items[name].data;
}

double pc_breakdown_gap(const struct pc_call_breakdown *breakdown, const struct pc_walk *walk)
{
    return breakdown->idle_scale * (walk->last ? (double)walk->gap_ns : breakdown->lead_ns);
}

struct pc_source_line pc_line_of_site(const struct pc_site *site, double share,
                                      struct pc_arena *arena)
{
    return (struct pc_source_line){.file = pc_arena_copy(arena, site->file),
                                   .line = site->line,
                                   .source = pc_arena_copy(arena, site->source),
                                   .share = share,
                                   .samples = NAN};
}

static void scale_gaps(struct pc_call_breakdown *breakdown)
{
    const struct pc_timeline *timeline = breakdown->timeline;
    const struct pc_call *call = breakdown->call;

    breakdown->idle_scale = call->has_holes ? 0 : 1;
    if (call->has_holes || isnan(call->untraced_ns))
        return;
    if (timeline->marked_calls == 1)
        breakdown->lead_ns =
            fmax((double)timeline->work.items[0].start_ns - (double)timeline->call_start_ns, 0);
    if (pc_call_waiting_ns(call) < call->idle_ns + breakdown->lead_ns)
        breakdown->idle_scale = pc_call_waiting_ns(call) / (call->idle_ns + breakdown->lead_ns);
}

/* A line that calls several operators has a site for each. */
static void find_places(struct pc_call_breakdown *breakdown)
{
    struct pc_names keys = {0};
    char key[1200];

    breakdown->places[0].site = pc_timeline_site(breakdown->timeline, 0);
    for (uint32_t number = 1; number <= breakdown->timeline->site_count; number++) {
        const struct pc_site *site = pc_timeline_site(breakdown->timeline, number);

        pc_format(key, sizeof key, "%lld %s", site->line,
                  site->file ? site->file : site->operation);

        uint32_t id = pc_names_add(&keys, &breakdown->arena, key, strlen(key));
        if (id == PC_NO_NAME)
            return;
        breakdown->site_places[number] = id + 1;
        breakdown->copies_input[number] = pc_copies_its_input(site);
        breakdown->places[id + 1].site = site;
    }
    breakdown->place_count = (size_t)keys.count + 1;
}

static int longest_first(const void *a, const void *b)
{
    const struct pc_breakdown_entry *x = a, *y = b;

    if (x->ns != y->ns)
        return x->ns < y->ns ? 1 : -1;
    if (x->place != y->place)
        return x->place < y->place ? -1 : 1;
    return (x->name > y->name) - (x->name < y->name);
}

static int enter_work(struct pc_call_breakdown *breakdown, struct pc_error *err)
{
    struct pc_names keys = {0};
    size_t capacity = 0;

    for (struct pc_walk walk = {.timeline = breakdown->timeline}; pc_walk_next(&walk);) {
        const struct pc_work *work = walk.work;
        const uint32_t place = breakdown->site_places[work->site], key[] = {work->name, place};
        uint32_t id = pc_names_add(&keys, &breakdown->arena, (const char *)key, sizeof key);

        if (id == PC_NO_NAME)
            return pc_fail_memory(err);
        if (id == breakdown->entry_count) {
            if (pc_array_reserve(&breakdown->entries, &capacity, (size_t)id + 1,
                                 sizeof *breakdown->entries, err) < 0)
                return -1;
            breakdown->entries[breakdown->entry_count++] = (struct pc_breakdown_entry){
                .name = work->name,
                .place = place,
                .site = pc_timeline_site(breakdown->timeline, work->site)};
        }
        breakdown->entries[id].count++;
        breakdown->entries[id].ns += pc_work_own_ns(work);
        breakdown->places[place].count++;
        breakdown->places[place].work_ns += pc_work_own_ns(work);
        breakdown->places[place].idle_ns += pc_breakdown_gap(breakdown, &walk);
    }
    if (!breakdown->entries)
        return 0;
    qsort(breakdown->entries, breakdown->entry_count, sizeof *breakdown->entries, longest_first);
    for (size_t i = breakdown->entry_count; i > 0; i--)
        breakdown->places[breakdown->entries[i - 1].place].heaviest = &breakdown->entries[i - 1];
    return 0;
}

static int tell_libraries(struct pc_call_breakdown *breakdown, struct pc_error *err)
{
    const struct pc_capture *capture = breakdown->capture;
    const struct pc_kernel *flush = breakdown->cache_flush;
    const struct pc_site **sites =
        pc_arena_array(&breakdown->arena, capture->kernel_count, sizeof *sites);

    breakdown->libraries =
        pc_arena_array(&breakdown->arena, capture->kernel_count, sizeof *breakdown->libraries);
    if (pc_arena_check(&breakdown->arena, err) < 0)
        return -1;
    for (size_t i = breakdown->entry_count; i > 0; i--) {
        const struct pc_kernel *kernel =
            pc_breakdown_kernel(breakdown, breakdown->entries[i - 1].name);

        if (kernel)
            sites[kernel - capture->kernels] = breakdown->entries[i - 1].site;
    }
    for (size_t i = 0; i < capture->kernel_count; i++)
        breakdown->libraries[i] = pc_library_of(&capture->kernels[i], sites[i]);
    if (flush)
        breakdown->libraries[flush - capture->kernels] = pc_cache_flush_library;
    return 0;
}

int pc_breakdown_build(struct pc_call_breakdown *breakdown, const struct pc_capture *capture,
                       const struct pc_call *call, struct pc_error *err)
{
    const struct pc_capture *timed = pc_capture_timed(capture);
    size_t sites = timed->timeline.site_count + 1;

    *breakdown =
        (struct pc_call_breakdown){.capture = timed, .timeline = &timed->timeline, .call = call};
    breakdown->places = pc_arena_array(&breakdown->arena, sites, sizeof *breakdown->places);
    breakdown->site_places =
        pc_arena_array(&breakdown->arena, sites, sizeof *breakdown->site_places);
    breakdown->copies_input =
        pc_arena_array(&breakdown->arena, sites, sizeof *breakdown->copies_input);
    if (pc_arena_check(&breakdown->arena, err) < 0)
        return -1;
    breakdown->cache_flush = pc_find_cache_flush(timed);
    scale_gaps(breakdown);
    find_places(breakdown);
    if (pc_arena_check(&breakdown->arena, err) < 0 || (sites > 1 && enter_work(breakdown, err) < 0))
        return -1;
    return tell_libraries(breakdown, err);
}

void pc_breakdown_release(struct pc_call_breakdown *breakdown)
{
    free(breakdown->entries);
    pc_arena_release(&breakdown->arena);
}
