/* No text here may hold the word that the service bans from submissions. */
#include "analysis/call/findings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/call/costs.h"
#include "analysis/call/traffic.h"
#include "base/amounts.h"
#include "base/text.h"

/* Shares of the call's time. Launching leaves small gaps in any call, hence the higher ones. */
#define NOTABLE_COST 0.05
#define NOTABLE_IDLE 0.15
#define NOTABLE_CROWD 0.2
/* Times the bytes of the inputs and outputs. */
#define MUCH_TRAFFIC 1.3
/* Starting a call's first launch, and seeing its last one end, takes about this long. */
#define LEAST_COST_NS 10000.0

enum { MANY_LAUNCHES = 10, SEVERAL_PASSES = 3, MOST_FINDINGS = 8 };

struct judge {
    struct pc_shape_diagnosis *shape;
    struct pc_call_breakdown *breakdown;
    struct pc_arena *arena;
    double total_ns;
    const char *whole; /* what that is the time of */
    long long calls;   /* at least 1 */
};

static void cite(struct pc_finding *finding, struct pc_figure figure, double threshold)
{
    finding->evidence[finding->evidence_count++] = (struct pc_evidence){figure, threshold, false};
}

static void cite_count(struct pc_finding *finding, const char *metric, const char *label,
                       long long count, long long least)
{
    cite(finding, (struct pc_figure){metric, label, PC_FIGURE_PLAIN, (double)count}, (double)least);
}

static void blame_lines(struct pc_finding *finding, const struct judge *judge, struct pc_cost *cost)
{
    const struct pc_call_breakdown *breakdown = judge->breakdown;

    while (cost->by_place && finding->line_count < PC_MOST_FINDING_LINES) {
        size_t top = 0;

        cost->by_place[0] = 0;
        for (size_t i = 1; i < breakdown->place_count; i++)
            if (breakdown->places[i].site->file && cost->by_place[i] > cost->by_place[top])
                top = i;
        if (cost->by_place[top] < NOTABLE_COST * cost->ns)
            return;
        finding->lines[finding->line_count++] = pc_line_of_site(
            breakdown->places[top].site, cost->by_place[top] / cost->ns, judge->arena);
        cost->by_place[top] = 0;
    }
}

/* Returns the new finding, for its texts; or NULL if the cost is too small to tell. */
static struct pc_finding *add_finding(struct judge *judge, const char *id, struct pc_cost *cost,
                                      double least_share)
{
    double share = fmin(cost->ns / judge->total_ns, 1);

    if (share < least_share || cost->ns < LEAST_COST_NS)
        return NULL;

    struct pc_finding *finding = &judge->shape->findings[judge->shape->finding_count++];
    *finding = (struct pc_finding){.id = id, .saving = share};
    cite(finding, (struct pc_figure){"call_share", judge->whole, PC_FIGURE_PERCENT, 100 * share},
         round(100 * least_share));
    blame_lines(finding, judge, cost);
    return finding;
}

static const char *plural(long long count, const char *one, const char *many)
{
    return count == 1 ? one : many;
}

static const char *idle_remedy(const struct judge *judge, const struct pc_gaps *gaps)
{
    const struct pc_call *call = judge->breakdown->call;
    bool is_submission = judge->shape->assessment.is_one_call;
    bool is_call = is_submission || call->marked_calls == 1;

    if (gaps->after_waits.ns > gaps->all.ns / 2)
        return "Most of it follows a synchronisation: see host_sync.";
    if (call->launches > 1 && gaps->short_ns > gaps->all.ns / 2 &&
        gaps->at_uploads.ns < gaps->all.ns / 4)
        return is_submission ? "The host cannot launch as fast as the GPU finishes. Make fewer, "
                               "larger launches: batch them, or fuse them into one kernel."
                             : "The host cannot launch as fast as the GPU finishes. Batch or fuse "
                               "the launches, or replay them as a CUDA graph.";
    /* A module that is built in the call has its weights made on the CPU, and moved. */
    if (is_call && call->from_host > 0)
        return "Take the host's work out of the call: build no modules or CPU tensors in it (use "
               "torch.nn.functional on the tensors that you are given), and compile at import.";
    if (is_call)
        return "Take the host's work out of the call: compile and set up at import, and keep what "
               "does not change between calls. An autotuner's look-up and torch.compile's guards "
               "run in every call, so launch the chosen kernel directly.";
    return "Take set-up, allocation and data loading out of the timed path. If the trace includes "
           "the program's start, trace one warm call instead.";
}

static const char *with_host_work(const struct judge *judge, const char *summary,
                                  const struct pc_gaps *gaps)
{
    char name[80];

    if (!gaps->host_work || gaps->host_work_ns < gaps->all.ns / 4)
        return summary;
    pc_copy(name, sizeof name, gaps->host_work);
    if (pc_find_any_case(name, strlen(name), "stream"))
        pc_copy(name, sizeof name, "one function");
    return pc_arena_printf(judge->arena, "%s The host spends %s of that on its own work, in %s.",
                           summary, pc_duration_text(round(gaps->host_work_ns)).text, name);
}

static void judge_idle_time(struct judge *judge, struct pc_gaps *gaps)
{
    struct pc_finding *finding = add_finding(judge, "gpu_idle", &gaps->all, NOTABLE_IDLE);

    if (!finding)
        return;
    finding->summary =
        pc_arena_printf(judge->arena, "The GPU is idle for %s, waiting for the host.",
                        pc_duration_text(gaps->all.ns).text);
    if (gaps->all.count > 1)
        finding->summary =
            pc_arena_printf(judge->arena, "%s The longest of %lld gaps is %s.", finding->summary,
                            gaps->all.count, pc_duration_text(gaps->longest_ns).text);
    finding->summary = with_host_work(judge, finding->summary, gaps);
    finding->action = idle_remedy(judge, gaps);
}

static void judge_waits(struct judge *judge, struct pc_cost *waits)
{
    struct pc_finding *finding = add_finding(judge, "host_sync", waits, NOTABLE_COST);

    if (!finding)
        return;
    finding->summary = pc_arena_printf(
        judge->arena,
        "The host synchronises with the GPU %lld time%s, which leaves it idle for %s.",
        waits->count, plural(waits->count, "", "s"), pc_duration_text(waits->ns).text);
    finding->action = "Remove synchronize(), .item(), .cpu(), .tolist() and tests of a tensor's "
                      "value, and keep such decisions on the GPU (torch.where).";
    cite_count(finding, "host_waits", "waits", waits->count, 1);
}

static void judge_host_copies(struct judge *judge, struct pc_cost *copies)
{
    struct pc_finding *finding = add_finding(judge, "host_copies", copies, NOTABLE_COST);

    if (!finding)
        return;
    finding->summary = pc_arena_printf(
        judge->arena, "%lld %s between the host and the GPU %s the kernels up for %s.",
        copies->count, plural(copies->count, "copy", "copies"),
        plural(copies->count, "holds", "hold"), pc_duration_text(copies->ns).text);
    finding->action = "Keep the data on the GPU: create tensors there (device=), and do not build "
                      "them on the CPU to move them. Copy what must move once, from pinned memory.";
    cite_count(finding, "host_copies", "copies", copies->count, 1);
}

static bool is_copy(const struct pc_kernel *kernel, const struct pc_library *library,
                    const void *context)
{
    (void)kernel;
    (void)context;
    return pc_only_copies(library->routine);
}

static void judge_device_copies(struct judge *judge)
{
    struct pc_cost copies =
        pc_cost_of_kernels(judge->breakdown, is_copy, NULL, PC_WITH_DEVICE_COPIES);
    struct pc_finding *finding = add_finding(judge, "fusable_copies", &copies, NOTABLE_COST);

    if (!finding)
        return;
    finding->summary =
        pc_arena_printf(judge->arena, "%lld %s on the GPU %s %s and compute%s nothing.",
                        copies.count, plural(copies.count, "copy or cast", "copies and casts"),
                        plural(copies.count, "takes", "take"), pc_duration_text(copies.ns).text,
                        plural(copies.count, "s", ""));
    finding->action = "Fuse them away: write results in place (out=), keep one type and layout, or "
                      "convert, join or pad inside the kernel that produces or uses the data.";
    cite_count(finding, "device_copies", "copies", copies.count, 1);
}

static bool is_elementwise(const struct pc_kernel *kernel, const struct pc_library *library,
                           const void *context)
{
    (void)kernel;
    (void)context;
    return library->routine == PC_ROUTINE_ELEMENTWISE;
}

static void judge_elementwise(struct judge *judge)
{
    struct pc_cost passes = pc_cost_of_kernels(judge->breakdown, is_elementwise, NULL, PC_ALONE);

    if (passes.count < SEVERAL_PASSES * judge->calls)
        return;

    struct pc_finding *finding = add_finding(judge, "unfused_elementwise", &passes, NOTABLE_CROWD);
    if (!finding)
        return;
    finding->summary = pc_arena_printf(
        judge->arena, "%lld elementwise operations take %s, each with its own pass over memory.",
        passes.count, pc_duration_text(passes.ns).text);
    finding->action = "Fuse each chain of them into one kernel, with torch.compile or Triton.";
    cite_count(finding, "elementwise_launches", "launches", passes.count, SEVERAL_PASSES);
}

static const struct pc_finding *judge_loop(struct judge *judge)
{
    struct pc_loop loop =
        pc_find_loop(judge->breakdown, judge->shape->benchmark.spec, judge->calls);
    struct pc_finding *finding = add_finding(judge, "batch_loop", &loop.cost, NOTABLE_CROWD);

    if (!finding)
        return NULL;
    finding->summary = pc_arena_printf(
        judge->arena,
        loop.is_batch ? "Kernels too small to fill the GPU run again for each of the batch's %lld "
                        "items, one after another."
                      : "The same launches, too small to fill the GPU, are repeated %lld times, as "
                        "in a loop over a batch.",
        loop.rounds);
    if (loop.is_in_library)
        finding->action = "The loop is inside the library's routine. Use one that works on the "
                          "whole batch at once, or write a kernel that gives each item a block.";
    else if (loop.is_batch)
        finding->action = "Handle the whole batch in one launch: use a batched call (torch.bmm, a "
                          "leading dimension), or make the batch a dimension of the grid.";
    else
        finding->action = "If the rounds are independent, run them as one batch, in one launch. If "
                          "each needs the last, move the loop into the kernel.";
    cite_count(finding, "loop_rounds", "rounds", loop.rounds, loop.fewest_rounds);
    return finding;
}

static bool is_tiny(const struct pc_kernel *kernel, const struct pc_library *library,
                    const void *context)
{
    (void)library;
    (void)context;
    return pc_is_tiny(kernel);
}

static bool is_tiny_step_of_solver(const struct pc_kernel *kernel, const struct pc_library *library,
                                   const void *context)
{
    return library->routine == PC_ROUTINE_SOLVER && is_tiny(kernel, library, context);
}

static const char *tiny_remedy(struct judge *judge, double tiny_ns, double working_ns)
{
    if (pc_cost_of_kernels(judge->breakdown, is_tiny_step_of_solver, NULL, PC_WITH_SHORT_GAPS).ns >
        tiny_ns / 2)
        return "They are a library solver's steps. Pass it the whole batch in one call; if you do "
               "already, only a kernel of your own makes fewer launches.";
    if (working_ns > tiny_ns / 2)
        return "Fuse or batch them. That saves their launches; the rest of their time is work.";
    return "Fuse or batch them: fewer launches help here, and faster kernels do not.";
}

static void judge_tiny_launches(struct judge *judge, const struct pc_finding *loop)
{
    struct pc_cost tiny = pc_cost_of_kernels(judge->breakdown, is_tiny, NULL, PC_WITH_SHORT_GAPS);

    if (tiny.count < MANY_LAUNCHES * judge->calls)
        return;

    struct pc_finding *finding = add_finding(judge, "tiny_launches", &tiny, NOTABLE_CROWD);
    if (!finding)
        return;
    finding->summary = pc_arena_printf(
        judge->arena, "%lld tiny launches, of kernels that average %s or less, cost %s.",
        tiny.count, pc_duration_text(PC_TINY_LAUNCH_NS).text, pc_duration_text(tiny.ns).text);
    /* The rest of their time is work, which a fused kernel would still have to do. */
    double working_ns = pc_cost_of_kernels(judge->breakdown, is_tiny, NULL, PC_ALONE).ns -
                        (double)tiny.count * PC_LAUNCH_COST_NS;
    finding->saving *= 1 - fmax(working_ns, 0) / tiny.ns;
    finding->action = tiny_remedy(judge, tiny.ns, working_ns);
    cite_count(finding, "tiny_launches", "launches", tiny.count, MANY_LAUNCHES);
    if (loop && loop->saving >= finding->saving / 2)
        finding->symptom_of = loop->id;
}

/* The heaviest readers, and how much each reads. */
static const char *name_readers(const struct judge *judge, const struct pc_traffic_account *account)
{
    const char *text = "";

    for (size_t i = 0; i < account->reader_count; i++) {
        const char *name = account->readers[i].kernel->short_name;

        if (pc_find_any_case(name, strlen(name), "stream"))
            name = "one kernel";
        text =
            pc_arena_printf(judge->arena, "%s%s %s%s %s", text, i > 0 ? "," : "", name,
                            i > 0 ? "" : " reads", pc_bytes_text(account->readers[i].bytes).text);
    }
    return text;
}

static void judge_traffic(struct judge *judge, const struct pc_capture *capture)
{
    struct pc_traffic_account account = pc_account_traffic(judge->shape, capture);
    const struct pc_call_traffic *traffic = &account.traffic;
    struct pc_cost extra = {.ns = account.extra_ns};

    judge->shape->traffic = *traffic;
    /* What a copy adds is no fault of the kernels, and has a finding of its own. */
    if (!(account.kernels_ratio >= MUCH_TRAFFIC) || account.reader_count == 0)
        return;

    struct pc_finding *finding = add_finding(judge, "extra_traffic", &extra, NOTABLE_IDLE);
    if (!finding)
        return;

    double ratio = traffic->moved_bytes / traffic->needed_bytes;
    finding->summary = pc_arena_printf(
        judge->arena, "This call moves %.1fx what it must: %s, for %s of inputs and outputs.%s.",
        ratio, pc_bytes_text(traffic->moved_bytes).text, pc_bytes_text(traffic->needed_bytes).text,
        name_readers(judge, &account));
    if (account.may_update_output)
        finding->summary = pc_arena_printf(
            judge->arena, "%s If it has to read its output, as in y += x, nothing is extra.",
            finding->summary);
    if (pc_is_call_of_one_launch(&judge->shape->assessment))
        finding->action =
            "Read each input once: finish with a piece while it is in registers, shared memory or "
            "L2, and order the blocks so that neighbours share their data.";
    else
        finding->action =
            "Make fewer passes: fuse the kernels that read the same data, or one another's output, "
            "so that it stays on the chip. A scan or a reduction can hand its partial results from "
            "block to block. Keep what must go through memory in a narrower type.";
    cite(finding,
         (struct pc_figure){"traffic_ratio", "times its inputs and outputs", PC_FIGURE_PLAIN,
                            round(100 * ratio) / 100},
         MUCH_TRAFFIC);
}

static int by_importance(const void *a, const void *b)
{
    const struct pc_finding *x = a, *y = b;

    if (!x->symptom_of != !y->symptom_of)
        return x->symptom_of ? 1 : -1;
    if (x->saving != y->saving)
        return x->saving < y->saving ? 1 : -1;
    return strcmp(x->id, y->id);
}

/* Each of a timer's trials is a call, and no round of a loop. */
static long long count_calls(const struct pc_call_breakdown *breakdown)
{
    if (breakdown->call->marked_calls > 1)
        return (long long)breakdown->call->marked_calls;
    return breakdown->cache_flush ? breakdown->cache_flush->count : 1;
}

void pc_judge_call(struct pc_shape_diagnosis *shape, const struct pc_capture *capture,
                   struct pc_call_breakdown *breakdown, struct pc_arena *arena)
{
    const struct pc_call *call = breakdown->call;
    bool is_timed = pc_call_is_known(call);
    struct judge judge = {.shape = shape,
                          .breakdown = breakdown,
                          .arena = arena,
                          .total_ns =
                              is_timed ? call->total_ns : pc_summed_work_ns(breakdown->capture),
                          .whole = is_timed ? "share of the call" : "share of the GPU's work",
                          .calls = count_calls(breakdown)};

    if (!(judge.total_ns > 0) || breakdown->capture->kernel_count == 0 ||
        !pc_holds_whole_call(&shape->assessment) || pc_capture_has_holes(breakdown->capture))
        return;
    shape->findings = pc_arena_array(arena, MOST_FINDINGS, sizeof *shape->findings);
    if (!shape->findings)
        return;

    struct pc_gaps gaps = pc_cost_of_gaps(breakdown);
    struct pc_cost copies = pc_cost_of_host_copies(breakdown, &gaps);
    judge_idle_time(&judge, &gaps);
    judge_waits(&judge, &gaps.after_waits);
    judge_host_copies(&judge, &copies);
    judge_device_copies(&judge);
    judge_elementwise(&judge);
    judge_traffic(&judge, capture);
    judge_tiny_launches(&judge, judge_loop(&judge));
    qsort(shape->findings, shape->finding_count, sizeof *shape->findings, by_importance);
}
