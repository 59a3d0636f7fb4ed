#include "analysis/call/costs.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

/* Python takes up to about this long to get from one launch to the next. */
#define SHORT_GAP_NS 50000
/* The host's clock and the GPU's are aligned to about this. */
#define CLOCK_SKEW_NS 2000

static struct pc_cost new_cost(struct pc_call_breakdown *breakdown)
{
    return (struct pc_cost){
        .by_place = pc_arena_array(&breakdown->arena, breakdown->place_count, sizeof(double))};
}

static void add(struct pc_cost *cost, const struct pc_call_breakdown *breakdown, uint32_t site,
                double ns)
{
    cost->ns += ns;
    cost->count++;
    if (cost->by_place)
        cost->by_place[breakdown->site_places[site]] += ns;
}

/* The wait that was on when the GPU ran dry, and that ended before it got more work; or NULL. */
static const struct pc_work *wait_behind(const struct pc_walk *walk, size_t *next_wait)
{
    const struct pc_work_list *waits = &walk->timeline->waits;
    const struct pc_work *found = NULL;
    int64_t dry = pc_work_end(walk->last);

    for (; *next_wait < waits->count && waits->items[*next_wait].start_ns <= dry + CLOCK_SKEW_NS;
         ++*next_wait) {
        const struct pc_work *wait = &waits->items[*next_wait];

        if (pc_work_end(wait) > walk->work->start_ns + CLOCK_SKEW_NS)
            break;
        if (pc_work_end(wait) >= dry - CLOCK_SKEW_NS)
            found = wait;
    }
    return found;
}

/*
 * Credits the host's outermost spans that end within the gap, each with its part of that, and
 * returns their sum. A span that goes on is what launches the next work, and not what delays it.
 */
static double credit_host_work(double *by_name, const struct pc_call_breakdown *breakdown,
                               const struct pc_walk *walk, size_t *next_span)
{
    const struct pc_work_list *spans = &walk->timeline->host_work;
    int64_t dry = walk->last ? pc_work_end(walk->last) : walk->timeline->call_start_ns;
    int64_t unexplained_end = walk->work->start_ns;
    size_t first = *next_span;
    double sum = 0;

    while (*next_span < spans->count &&
           pc_work_end(&spans->items[*next_span]) <= walk->work->start_ns + CLOCK_SKEW_NS)
        ++*next_span;
    for (size_t i = *next_span; by_name && i-- > first;) {
        const struct pc_work *span = &spans->items[i];
        int64_t start = span->start_ns > dry ? span->start_ns : dry;
        int64_t end = pc_work_end(span) < unexplained_end ? pc_work_end(span) : unexplained_end;

        if (end <= start)
            continue;
        by_name[span->name] += breakdown->idle_scale * (double)(end - start);
        sum += breakdown->idle_scale * (double)(end - start);
        unexplained_end = start;
    }
    return sum;
}

static void name_host_work(struct pc_gaps *gaps, const struct pc_names *names,
                           const double *by_name)
{
    for (uint32_t id = 0; by_name && id < names->count; id++) {
        if (by_name[id] > gaps->host_work_ns) {
            gaps->host_work_ns = by_name[id];
            gaps->host_work = names->items[id].text;
        }
    }
}

/*
 * Ordinary memory is first copied to a pinned buffer, which can take twice as long as the upload.
 * The rest of a gap only happens to end in one.
 */
static double lead_of_upload(const struct pc_work *upload, double gap_ns, double host_ns)
{
    double staging_ns = fmin(gap_ns - host_ns, 2 * (double)upload->duration_ns);

    return fmax(staging_ns, fmin(gap_ns, SHORT_GAP_NS));
}

/* `host_ns` is the part of the gap's `ns` in which the host is known to have had other work. */
static void find_cause(struct pc_gaps *gaps, const struct pc_call_breakdown *breakdown,
                       const struct pc_walk *walk, const struct pc_work *wait, double ns,
                       double host_ns)
{
    const struct pc_work *last = walk->last;

    /* Without the wait, only as much of that work as the wait was long could have come sooner. */
    double after_wait_ns = wait ? ns - fmax(host_ns - (double)wait->duration_ns, 0) : 0;

    /* Uploading ordinary memory waits too, and the cure for that is not to upload. */
    if (walk->work->kind == PC_WORK_FROM_HOST)
        add(&gaps->at_uploads, breakdown, walk->work->site,
            lead_of_upload(walk->work, ns, host_ns));
    else if (last && wait && last->kind == PC_WORK_FROM_HOST)
        add(&gaps->at_uploads, breakdown, last->site, fmin(ns, SHORT_GAP_NS));
    else if (wait)
        add(&gaps->after_waits, breakdown, wait->site ? wait->site : last->site, after_wait_ns);
    else if (last && last->kind == PC_WORK_TO_HOST && breakdown->timeline->waits.count == 0)
        add(&gaps->after_waits, breakdown, last->site, ns - host_ns);
}

struct pc_gaps pc_cost_of_gaps(struct pc_call_breakdown *breakdown)
{
    const struct pc_names *names = &breakdown->timeline->names;
    struct pc_gaps gaps = {.all = new_cost(breakdown),
                           .after_waits = new_cost(breakdown),
                           .at_uploads = new_cost(breakdown)};
    double *host_work = pc_arena_array(&breakdown->arena, names->count, sizeof *host_work);
    size_t next_wait = 0, next_span = 0;

    for (struct pc_walk walk = {.timeline = breakdown->timeline}; pc_walk_next(&walk);) {
        double ns = pc_breakdown_gap(breakdown, &walk), host_ns = 0;

        if (ns <= 0)
            continue;
        add(&gaps.all, breakdown, walk.work->site, ns);
        gaps.longest_ns = fmax(gaps.longest_ns, ns);
        if (ns <= SHORT_GAP_NS)
            gaps.short_ns += ns;
        else
            host_ns = credit_host_work(host_work, breakdown, &walk, &next_span);
        find_cause(&gaps, breakdown, &walk, walk.last ? wait_behind(&walk, &next_wait) : NULL, ns,
                   host_ns);
    }
    name_host_work(&gaps, names, host_work);
    /* An untraced call also has the host's work after the last launch. */
    if (pc_call_is_known(breakdown->call))
        gaps.all.ns = pc_call_waiting_ns(breakdown->call);
    return gaps;
}

static void add_transfers(struct pc_cost *cost, const struct pc_capture *capture, const char *kind)
{
    for (size_t i = 0; i < capture->transfer_count; i++) {
        if (pc_ends_with(capture->transfers[i].name, kind) && capture->transfers[i].total_ns > 0) {
            cost->ns += capture->transfers[i].total_ns;
            cost->count += capture->transfers[i].count;
        }
    }
}

struct pc_cost pc_cost_of_host_copies(struct pc_call_breakdown *breakdown,
                                      const struct pc_gaps *gaps)
{
    const unsigned copies = 1U << PC_WORK_FROM_HOST | 1U << PC_WORK_TO_HOST;
    const struct pc_timeline *timeline = breakdown->timeline;
    struct pc_cost cost = new_cost(breakdown);

    if (!pc_call_is_known(breakdown->call)) {
        add_transfers(&cost, breakdown->capture, "Host-to-Device");
        add_transfers(&cost, breakdown->capture, "Device-to-Host");
        return cost;
    }
    for (const struct pc_work *work = timeline->work.items;
         work < timeline->work.items + timeline->work.count; work++)
        if (copies >> work->kind & 1)
            add(&cost, breakdown, work->site, (double)work->duration_ns);
    if (cost.count == 0)
        return cost;

    /* A copy that runs beside a kernel costs nothing. */
    double exposed_ns = breakdown->call->busy_ns - pc_busy_ns(timeline, ~copies);
    double exposed = cost.ns > 0 ? exposed_ns / cost.ns : 0;
    for (size_t i = 0; cost.by_place && gaps->at_uploads.by_place && i < breakdown->place_count;
         i++)
        cost.by_place[i] = cost.by_place[i] * exposed + gaps->at_uploads.by_place[i];
    cost.ns = exposed_ns + gaps->at_uploads.ns;
    return cost;
}

static void add_timeline_cost(struct pc_cost *cost, const struct pc_call_breakdown *breakdown,
                              const bool *chosen, enum pc_cost_extra extra)
{
    for (struct pc_walk walk = {.timeline = breakdown->timeline}; pc_walk_next(&walk);) {
        const struct pc_work *work = walk.work;
        const struct pc_kernel *kernel = pc_breakdown_kernel(breakdown, work->name);

        if (kernel ? !chosen[kernel - breakdown->capture->kernels]
                   : extra != PC_WITH_DEVICE_COPIES || work->kind != PC_WORK_COPY)
            continue;
        if (extra == PC_WITH_DEVICE_COPIES && breakdown->copies_input[work->site])
            continue;

        double ns = pc_work_own_ns(work);
        if (extra == PC_WITH_SHORT_GAPS)
            ns += fmin(pc_breakdown_gap(breakdown, &walk), SHORT_GAP_NS);
        add(cost, breakdown, work->site, ns);
    }
}

struct pc_cost pc_cost_of_kernels(struct pc_call_breakdown *breakdown, pc_kernel_test *test,
                                  const void *context, enum pc_cost_extra extra)
{
    const struct pc_capture *capture = breakdown->capture;
    struct pc_cost cost = new_cost(breakdown), summed = {0};
    bool *chosen = pc_arena_array(&breakdown->arena, capture->kernel_count, sizeof *chosen);

    for (size_t i = 0; chosen && i < capture->kernel_count; i++) {
        const struct pc_kernel *kernel = &capture->kernels[i];

        chosen[i] = kernel->total_ns >= 0 && test(kernel, &breakdown->libraries[i], context);
        if (chosen[i]) {
            summed.ns += kernel->total_ns;
            summed.count += kernel->count;
        }
    }
    if (extra == PC_WITH_DEVICE_COPIES)
        add_transfers(&summed, capture, "Device-to-Device");
    if (!chosen || summed.count == 0 || !pc_call_is_known(breakdown->call))
        return summed;
    add_timeline_cost(&cost, breakdown, chosen, extra);
    return cost;
}

bool pc_is_tiny(const struct pc_kernel *kernel)
{
    return kernel->summed_ns <= PC_TINY_LAUNCH_NS * (double)kernel->count;
}

double pc_summed_work_ns(const struct pc_capture *capture)
{
    double total = 0;

    for (size_t i = 0; i < capture->kernel_count; i++)
        total += capture->kernels[i].total_ns;
    for (size_t i = 0; i < capture->transfer_count; i++)
        total += fmax(capture->transfers[i].total_ns, 0);
    return total;
}
