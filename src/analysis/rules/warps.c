/* Faults in how the threads of a warp, and the warps of a block, keep together. */
#include "analysis/rules/rules.h"

/* Of a warp's threads: those that are active, and those whose predicate is true as well. */
#define FEW_ACTIVE (24.0 / 32)
/* Tuned libraries predicate off up to a fifth. */
#define FEW_TRUE (18.0 / 32)
/* More than good tiled kernels spend there. */
#define AT_BARRIER 0.3

static double barrier_stalls(const struct pc_signals *s)
{
    return s->stalls[PC_STALL_BARRIER] + pc_or(s->stalls[PC_STALL_MEMBAR], 0);
}

/* Fewer instructions would do the work. DRAM and the tensor cores need their time all the same. */
static struct pc_fix without_instructions(double share)
{
    struct pc_fix fix = {
        .loads = {[PC_LOAD_ISSUE] = share, [PC_LOAD_L1] = share, [PC_LOAD_LDS] = share}};

    for (int pipe = 0; pipe < PC_PIPE_COUNT; pipe++)
        if (pipe != PC_PIPE_TENSOR)
            fix.loads[pipe] = share;
    return fix;
}

/* The share of a warp's time in which it issues, or waits for its own last instruction. */
static double executing(const struct pc_signals *s)
{
    /* One thread feeds the tensor cores or the copy engine by design, and mostly waits. */
    if (s->async_loads > 0)
        return 0;
    return pc_or(s->stalls[PC_STALL_WAIT], 0) + pc_or(s->stalls[PC_STALL_SELECTED], 0) +
           pc_or(s->stalls[PC_STALL_BRANCH_RESOLVING], 0);
}

static enum pc_rule_result test_divergence(const struct pc_rule_input *input,
                                           struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;
    double threads = fmin(s->threads, s->threads_true);
    double few_active = FEW_ACTIVE * s->warp_size, few_true = FEW_TRUE * s->warp_size;

    if (pc_is_missing(threads))
        return PC_NOT_JUDGED;
    /* One thread feeds Blackwell's tensor cores by design. */
    if (input->workload->ops[PC_OP_TCGEN05_MMA].ran > 0)
        return PC_NOT_FOUND;
    if (!(s->threads <= few_active || s->threads_true <= few_true) || threads <= 0)
        return PC_NOT_FOUND;
    /* Whole warps that are predicated off on their way to a barrier have not diverged. */
    if (s->threads > few_active && barrier_stalls(s) >= AT_BARRIER)
        return PC_NOT_FOUND;
    pc_draft_summary(draft,
                     "The average instruction does work in only %.2g of a warp's %.0f threads.",
                     threads, s->warp_size);
    /* In so small a block, the threads that its last warp lacks explain it. */
    if (s->block_size < 2 * s->warp_size && s->block_size != s->warp_size)
        pc_draft_action(draft, "Make the block size a multiple of %.0f.", s->warp_size);
    else
        pc_draft_action(draft, "Make a warp's threads take the same path: branch by warp, or group "
                               "similar work together.");
    pc_cite_count(draft, s->names->threads, "active threads", s->threads, PC_AT_MOST, few_active);
    pc_cite_count(draft, s->names->threads_true, "not predicated off", s->threads_true, PC_AT_MOST,
                  few_true);

    double idle = 1 - threads / s->warp_size;
    struct pc_fix fix = without_instructions(idle);
    /* Idle threads move no data. */
    fix.loads[PC_LOAD_L1] = fix.loads[PC_LOAD_LDS] = 0;
    fix.waits[PC_ON_EXECUTION] = idle * fmax(executing(s), pc_pressure(s->issue));
    return pc_draft_fix(draft, fix);
}

const struct pc_rule pc_rule_divergence = {
    .id = "divergence",
    .kind = PC_RULE_FAULT,
    .test = test_divergence,
    .blame = PC_BLAME_IDLE_THREADS,
    .fills = 1U << PC_LOAD_ISSUE | 1U << PC_LOAD_FP32 | 1U << PC_LOAD_FP64 | 1U << PC_LOAD_FP16 |
             1U << PC_LOAD_INT | 1U << PC_LOAD_SFU,
};

/* Predicated-off instructions load the SM's units without doing any of the work. */
static double predicated_off(const struct pc_signals *s)
{
    if (s->threads_true <= FEW_TRUE * s->warp_size && s->threads > FEW_ACTIVE * s->warp_size)
        return 1 - s->threads_true / s->threads;
    return 0;
}

static enum pc_rule_result test_barrier_wait(const struct pc_rule_input *input,
                                             struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;
    /* The hardware reports a wait for wgmma as a barrier too. */
    double waiting = fmax(barrier_stalls(s) - input->workload->tensor_waits, 0);
    bool may_be_wgmma = !input->workload->is_decoded && s->stalls[PC_STALL_GMMA] > 0;
    /* Where warps have separate roles, some are parked at a barrier by design. */
    double threshold = s->async_loads > 0 || may_be_wgmma ? 2 * AT_BARRIER : AT_BARRIER;

    if (pc_is_missing(barrier_stalls(s)))
        return PC_NOT_JUDGED;
    /* Warps that wait for one that spins, or for a chain's step, are those findings' matter. */
    const struct pc_phase *narrow = pc_narrowest_phase(&input->phases);
    if (waiting < threshold || (narrow && narrow->spinning >= 0.5) || pc_is_serial_chain(input))
        return PC_NOT_FOUND;
    if (s->stalls[PC_STALL_MEMBAR] > s->stalls[PC_STALL_BARRIER]) {
        /* A fence waits for the atomics before it, so their queue is the cause. */
        if (pc_atomics_fill_a_slice(s))
            return PC_NOT_FOUND;
        draft->finding.qualifier = "fence";
        pc_draft_summary(draft, "Warps spend %.0f%% of their time at memory fences.",
                         100 * waiting);
        pc_draft_action(draft, "Fence once after a batch of writes, and at the narrowest scope.");
        if (pc_is_triton_code(input->workload))
            pc_draft_more(draft, " An atomic fences too, unless it has sem=\"relaxed\".");
    } else {
        pc_draft_summary(draft,
                         "Warps spend %.0f%% of their time at a barrier, waiting for the slowest.",
                         100 * waiting);
        if (narrow && narrow->hottest.file)
            pc_draft_action(draft,
                            "Only %.0f of %.0f warps work around line %lld, for %.0f%% of the "
                            "time. Share that work among all warps, or use smaller blocks.",
                            narrow->working_warps, input->phases.block_warps, narrow->hottest.line,
                            100 * narrow->share);
        else
            pc_draft_action(
                draft, "Share the work between barriers among all warps, or use smaller blocks%s.",
                input->workload->ops[PC_OP_SHUFFLE].ran > 0 ? "" : " or warp shuffles");
    }
    pc_cite_share(draft, "stall_barrier_pct", "at a barrier", waiting, PC_AT_LEAST, threshold);
    pc_cite_share(draft, "busiest_unit_pct", "busiest unit", pc_busiest_unit(s), PC_AT_MOST,
                  PC_BOUNDING);

    struct pc_fix fix = without_instructions(predicated_off(s));
    fix.serial[PC_ON_OTHER_WARPS] = waiting;
    return pc_draft_fix(draft, fix);
}

const struct pc_rule pc_rule_barrier_wait = {
    .id = "barrier_wait",
    .kind = PC_RULE_FAULT,
    .test = test_barrier_wait,
    .blame = PC_BLAME_BARRIER,
};
