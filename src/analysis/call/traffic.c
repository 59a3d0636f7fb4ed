#include "analysis/call/traffic.h"

#include <math.h>

#include "analysis/rules/estimate.h"
#include "analysis/rules/machine.h"
#include "analysis/rules/rules.h"
#include "analysis/signals/read.h"
#include "base/text.h"

/* Of the time in kernels, that must have counters; and of the needed bytes, that they must show. */
#define NEARLY_ALL 0.9
/* Of the needed bytes, from which a kernel is named as a reader. */
#define NOTABLE_READER 0.1
#define NEAR_FLOOR 1.15

static double needed_bytes(const struct pc_capture *capture)
{
    const struct pc_timeline *timeline = &pc_capture_timed(capture)->timeline;

    /* With no other input, the output is changed in place, so it is read as well. */
    if (timeline->input_bytes == 0)
        return 2 * timeline->output_bytes;
    return timeline->input_bytes + timeline->output_bytes;
}

double pc_given_bytes(const struct pc_capture *capture, const struct pc_kernel *kernel)
{
    const struct pc_timeline *timeline = &pc_capture_timed(capture)->timeline;

    if (!kernel->traced || kernel->count != 1 || timeline->work.count == 0 ||
        timeline->work.items[0].kind != PC_WORK_KERNEL ||
        timeline->names.items[timeline->work.items[0].name].data != kernel->traced)
        return 0;
    return timeline->input_bytes + timeline->output_bytes;
}

/* Reads the judged launch, and returns how many such launches the kernel is worth; or 0. */
static double read_kernel(struct pc_signals *s, const struct pc_kernel_diagnosis *kernel,
                          const struct pc_capture *capture)
{
    pc_signals_read(s, capture->kernels[kernel->position].launches[kernel->launch_position]);
    if (kernel->is_cache_flush || !(kernel->duration_ns > 0) ||
        pc_is_missing(s->dram_read_bytes + s->dram_written_bytes + s->dram_peak + s->duration_ns))
        return 0;
    /* Launches of one kernel can differ in size, and the judged one is among the larger. */
    return kernel->launches == 1
               ? 1
               : fmin((double)kernel->launches, kernel->summed_ns / s->duration_ns);
}

static void note_reader(struct pc_traffic_account *account, struct pc_reader reader)
{
    for (size_t i = 0; i < PC_MOST_READERS && reader.kernel; i++) {
        struct pc_reader other = account->readers[i];

        if (reader.bytes <= other.bytes)
            continue;
        account->readers[i] = reader;
        account->reader_count += other.kernel == NULL;
        reader = other;
    }
}

/* A copy on the GPU reads its bytes and writes them, and a fill only writes. */
static double transferred_bytes(const struct pc_capture *timed)
{
    double bytes = 0;

    for (size_t i = 0; i < timed->transfer_count; i++) {
        double times = pc_equal(timed->transfers[i].name, "Device-to-Device") ? 2 : 1;

        bytes += times * pc_or(timed->transfers[i].bytes, 0);
    }
    return bytes;
}

/* Spills and wasted sectors, which its threads did not ask for, are the kernel's own findings. */
static bool moves_mostly_waste(const struct pc_signals *s)
{
    return pc_wastes_sectors(s) &&
           s->dram_read_bytes + s->dram_written_bytes > 2 * pc_asked_bytes(s);
}

/* Which bytes are the extra ones is not known, so each kernel loses the same share. */
static double price_extra(const struct pc_shape_diagnosis *shape, const struct pc_capture *capture,
                          double extra)
{
    double ns = 0;

    for (const struct pc_kernel_diagnosis *kernel = shape->kernels;
         kernel < shape->kernels + shape->kernel_count; kernel++) {
        struct pc_signals s;

        if (read_kernel(&s, kernel, capture) == 0 || kernel->needs_passes || moves_mostly_waste(&s))
            continue;

        /* What the SMs fetch again from L2, as tiles of a product do, is no part of it. */
        double on_chip = extra * fmin(s.dram_read_bytes / s.fetched_bytes, 1);
        /* Nor is its work in shared memory, such as a histogram's atomics. */
        double in_l1 = on_chip * pc_global_part_of_l1(&s);
        struct pc_fix fix = {
            .loads = {[PC_LOAD_DRAM] = extra, [PC_LOAD_L2] = on_chip, [PC_LOAD_L1] = in_l1},
            .waits[PC_ON_GLOBAL] = on_chip * pc_memory_stalls(&s)};
        /* What such a pass issues is mostly indexing and accesses, which go with their bytes. */
        if (kernel->is_plain_pass)
            fix.loads[PC_LOAD_ISSUE] = fix.loads[PC_LOAD_INT] = on_chip;
        ns += kernel->duration_ns * pc_saving_of(&s, &fix);
    }
    return ns;
}

/* A trace does not show whether an output was also read. */
static bool is_one_reading_over(const struct pc_call_traffic *traffic,
                                const struct pc_capture *timed)
{
    double extra = traffic->moved_bytes - traffic->needed_bytes;

    return timed->timeline.input_bytes > 0 && NEARLY_ALL * extra <= timed->timeline.output_bytes;
}

struct pc_traffic_account pc_account_traffic(const struct pc_shape_diagnosis *shape,
                                             const struct pc_capture *capture)
{
    struct pc_traffic_account account = {.traffic.needed_bytes = needed_bytes(capture)};
    struct pc_call_traffic *traffic = &account.traffic;
    double counted_ns = 0, arithmetic_ns = 0, peak = 0, cached = 0;
    double copied = transferred_bytes(pc_capture_timed(capture));

    if (!(traffic->needed_bytes > 0))
        return (struct pc_traffic_account){0};
    traffic->moved_bytes = copied;
    for (const struct pc_kernel_diagnosis *kernel = shape->kernels;
         kernel < shape->kernels + shape->kernel_count; kernel++) {
        struct pc_signals s;
        double launches = read_kernel(&s, kernel, capture);

        if (launches == 0)
            continue;
        counted_ns += kernel->duration_ns;
        arithmetic_ns += kernel->duration_ns * pc_or(kernel->arithmetic_share, 0);
        peak = fmax(peak, s.dram_peak);
        traffic->moved_bytes += launches * (s.dram_read_bytes + s.dram_written_bytes);
        /* The last of what a launch writes is still in L2 when ncu stops counting. */
        cached += launches * fmax(fmax(s.written_bytes, s.sent_bytes) - s.dram_written_bytes, 0);
        if (launches * s.dram_read_bytes >= NOTABLE_READER * traffic->needed_bytes)
            note_reader(&account, (struct pc_reader){kernel, launches * s.dram_read_bytes});
    }

    /* A call may be given more than it reads, such as a table or a spare buffer. */
    cached = fmin(cached, pc_capture_timed(capture)->timeline.output_bytes);
    if (!(counted_ns >= NEARLY_ALL * shape->assessment.measured_ns && peak > 0) ||
        traffic->moved_bytes + cached < NEARLY_ALL * traffic->needed_bytes)
        return (struct pc_traffic_account){0};

    double busy_ns = shape->assessment.call.busy_ns;
    double bytes_ns = traffic->needed_bytes / (PC_DRAM_REACH * peak);
    traffic->floor_ns = fmin(PC_RAMP_NS + fmax(bytes_ns, arithmetic_ns), busy_ns);
    traffic->is_arithmetic = arithmetic_ns > bytes_ns;
    account.kernels_ratio = (traffic->moved_bytes - copied) / traffic->needed_bytes;
    account.extra_ns = fmin(price_extra(shape, capture, fmax(1 - 1 / account.kernels_ratio, 0)),
                            busy_ns - traffic->floor_ns);
    account.may_update_output = is_one_reading_over(traffic, pc_capture_timed(capture));
    return account;
}

void pc_settle_floors(struct pc_shape_diagnosis *shape, double measured_ns)
{
    if (measured_ns > 0)
        shape->traffic.floor_ns = fmin(shape->traffic.floor_ns, measured_ns);
    if (shape->kernel_count != 1 || !pc_is_call_of_one_launch(&shape->assessment))
        return;

    /* The kernel's counters miss what is still in L2 at its end, which the call's bytes hold. */
    struct pc_kernel_diagnosis *kernel = shape->kernels;
    if (shape->traffic.floor_ns > kernel->floor_ns && !shape->traffic.is_arithmetic) {
        kernel->floor_ns = fmin(shape->traffic.floor_ns, kernel->duration_ns);
        kernel->floor_ratio = kernel->duration_ns / kernel->floor_ns;
    }
}

/* Without the call's own floor, only a lone launch shows that no pass over the data is spare. */
static bool is_near_floor(const struct pc_shape_diagnosis *shape)
{
    const struct pc_assessment *assessment = &shape->assessment;

    if (shape->traffic.floor_ns > 0)
        return assessment->call.total_ns <= NEAR_FLOOR * shape->traffic.floor_ns;
    if (pc_warnings_have(&assessment->warnings, PC_WARN_PARTIAL_COVERAGE) ||
        assessment->is_filtered)
        return false;
    return assessment->launches == 1 &&
           !(assessment->call.total_ns > NEAR_FLOOR * assessment->call.busy_ns);
}

/* A short kernel cannot keep DRAM as busy as a long one, yet may have nothing left to cut. */
static void say_little_is_left(struct pc_shape_diagnosis *shape, struct pc_arena *arena)
{
    const struct pc_call_traffic *traffic = &shape->traffic;
    struct pc_kernel_diagnosis *kernel = shape->kernels;

    if (shape->kernel_count != 1 || kernel->finding_count == 0 || kernel->library ||
        !pc_equal(kernel->findings->id, "dram_bandwidth") || kernel->findings->is_at_best ||
        !(traffic->floor_ns > 0) || !is_near_floor(shape) ||
        traffic->moved_bytes > NEAR_FLOOR * traffic->needed_bytes)
        return;
    kernel->findings->action = pc_arena_printf(
        arena,
        "It moves only its inputs and outputs, and its floor is %.0f%% away. What is left is "
        "tuning: try other sizes of block, and more bytes in flight for each thread.",
        100 * (1 - traffic->floor_ns / shape->assessment.call.total_ns));
}

void pc_say_when_to_stop(struct pc_shape_diagnosis *shape, struct pc_arena *arena)
{
    say_little_is_left(shape, arena);
    for (struct pc_kernel_diagnosis *kernel = shape->kernels;
         kernel < shape->kernels + shape->kernel_count; kernel++) {
        struct pc_finding *first = kernel->findings;

        /* While a command is offered that may still gain, it is too early to say either. */
        if (kernel->finding_count == 0 || !first->is_at_best || first->next || kernel->library)
            continue;
        /* A priced finding that follows, such as a narrower type's, is a reason to go on. */
        bool has_more = kernel->finding_count > 1 && kernel->findings[1].saving >= NEAR_FLOOR - 1;
        if (is_near_floor(shape) && !has_more)
            first->action = pc_arena_printf(
                arena, "Stop tuning this kernel: it is near its floor. %s", first->action);
        else
            first->summary = pc_arena_printf(
                arena, "%s It does this work as fast as the best kernels, so only less work helps.",
                first->summary);
    }
}
