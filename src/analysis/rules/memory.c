/* Faults in how a kernel uses memory. */
#include "analysis/rules/amd.h"
#include "analysis/rules/rules.h"
#include "analysis/source/access_pattern.h"

/* Between a misaligned access, whose 20% L1 recovers, and a stride of two, which wastes 33%. */
#define WASTED_SECTORS 0.25
#define WASTED_WAVEFRONTS 0.2
/* A few spills outside the main loop stay below this. */
#define MOSTLY_LOCAL 0.2
#define WAITING 0.4

/* The load on the path to global memory. */
static double global_path_load(const struct pc_signals *s)
{
    /* L1 belongs to an SM, so idle SMs do not lighten it. */
    double load = fmax(pc_busiest_memory(s), pc_while_active(s, s->l1));

    if (s->is_amd)
        return fmax(fmax(s->dram, s->l2), s->l1);

    /* An L1 that shared memory keeps busy says nothing about global accesses. */
    if (s->shared_load > load / 2)
        return fmax(fmax(s->dram, s->l2), load - s->shared_load);
    return load;
}

/* A fix that takes this share of the traffic off the path to global memory. */
static struct pc_fix without_traffic(const struct pc_rule_input *input, double share)
{
    const struct pc_signals *s = input->signals;

    return (struct pc_fix){.loads = {[PC_LOAD_L1] = share * pc_global_part_of_l1(s),
                                     [PC_LOAD_L2] = share,
                                     [PC_LOAD_DRAM] = fmin(share, 1 - input->floor.dram_share)}};
}

static const char *name_accesses(unsigned accesses)
{
    switch (accesses) {
    case PC_ACCESS_LOAD:
        return "Loads";
    case PC_ACCESS_STORE:
        return "Stores";
    case PC_ACCESS_LOAD | PC_ACCESS_STORE:
        return "Loads and stores";
    default:
        return "Accesses";
    }
}

static void explain_strided(const struct pc_rule_input *input, struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;

    pc_draft_summary(draft, "%s are strided or scattered: %.0f%% of the traffic is wasted.",
                     name_accesses(s->wasteful), 100 * s->excess_sectors);
    if (pc_is_triton_code(input->workload))
        pc_draft_action(draft,
                        "Make the block's addresses contiguous along one axis. To transpose, load "
                        "a 2-D tile and store it transposed; Triton reorders it for you.");
    else if (s->wasteful == PC_ACCESS_STORE)
        pc_draft_action(draft, "Make neighbouring threads write neighbouring addresses; reorder a "
                               "tile in shared memory first.");
    else
        pc_draft_action(draft, "Make neighbouring threads use neighbouring addresses: swap the "
                               "indices, or load whole tiles.");
}

static void explain_misaligned(const struct pc_rule_input *input, struct pc_draft *draft)
{
    pc_draft_summary(
        draft,
        "%s are contiguous, but start inside a 32-byte sector: %.0f%% of the traffic is wasted.",
        name_accesses(input->signals->wasteful), 100 * input->signals->excess_sectors);
    pc_draft_action(draft, "Start each warp at a multiple of 32 bytes: pad the rows, or load from "
                           "aligned addresses and shift the values in registers.");
}

static void explain_split(const struct pc_rule_input *input, struct pc_draft *draft, int width)
{
    pc_draft_summary(draft,
                     "%s are in the right order, but a thread's neighbouring elements move %d "
                     "byte%s at a time, and not as one vector: %.0f%% of L1's work is wasted.",
                     name_accesses(input->signals->wasteful), width, width == 1 ? "" : "s",
                     100 * input->signals->excess_sectors);
    pc_draft_advice(
        draft, input,
        (struct pc_advice){
            .any = "Move them in one access, through a uint4 or float4 pointer that is aligned to "
                   "16 bytes. The compiler splits a vector whose alignment it does not know, so "
                   "check that __align__ is on the type.",
            .triton =
                "Triton splits a vector that it cannot prove aligned, as after a shift of the "
                "index. If it is aligned, say so with tl.multiple_of. If not, let each thread take "
                "one element at a time: loop over blocks of 32 x num_warps elements.",
            .helion = "A vector is split if it may not be aligned, as after a shift of the index. "
                      "Let each thread take one element of a row: a last block size of 32 x "
                      "num_warps, with more rows in the tile.",
            .cute =
                "Use a copy atom with num_bits_per_copy=128, on a tensor with assumed_align=16."});
}

static enum pc_rule_result test_uncoalesced_access(const struct pc_rule_input *input,
                                                   struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;

    if (pc_is_missing(s->excess_sectors))
        return PC_NOT_JUDGED;
    if (s->excess_sectors < WASTED_SECTORS)
        return PC_NOT_FOUND;

    struct pc_access_pattern pattern = pc_wasteful_pattern(&input->workload->attribution);
    /* A real stride of two has as many loads once it is unrolled, but fetches bytes that none uses.
     */
    bool skips_bytes = pattern.is_load && s->fetched_bytes > 1.3 * input->workload->loaded_bytes;
    if (pattern.fault == PC_MISALIGNED)
        explain_misaligned(input, draft);
    else if (pattern.fault == PC_SPLIT && !skips_bytes)
        explain_split(input, draft, pattern.width);
    else
        explain_strided(input, draft);
    pc_cite_share(draft, "excess_sectors_pct", "wasted sectors", s->excess_sectors, PC_AT_LEAST,
                  WASTED_SECTORS);
    pc_cite_share(draft, "busiest_memory_pct", "busiest memory unit", pc_busiest_memory(s),
                  PC_AT_LEAST, PC_BOUNDING);

    /* Spare sectors cost time in so far as they keep the path busy, and local memory does not. */
    double pressure = pc_or(pc_pressure(global_path_load(s)), 1);
    double wasted = s->excess_sectors * (1 - pc_or(s->local_share, 0));
    struct pc_fix fix = without_traffic(input, wasted);
    fix.waits[PC_ON_GLOBAL] = wasted * pressure * fmax(pc_memory_stalls(s), pressure);
    return pc_draft_fix(draft, fix);
}

const struct pc_rule pc_rule_uncoalesced_access = {
    .id = "uncoalesced_access",
    .kind = PC_RULE_FAULT,
    .test = test_uncoalesced_access,
    .blame = PC_BLAME_EXCESS_SECTORS,
    .fills = 1U << PC_LOAD_L1 | 1U << PC_LOAD_L2 | 1U << PC_LOAD_DRAM,
};

static enum pc_rule_result test_atomics_in_one_bank(const struct pc_rule_input *input,
                                                    struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;
    const double replays = 2.0 / 3;

    pc_draft_summary(
        draft,
        "A warp's atomics go to different words of the same banks, and take about three passes.");
    pc_draft_action(draft, "Give each lane a bank of its own: keep 32 copies, as counts[bin * 32 + "
                           "lane]. A copy for each warp does not help.");
    pc_cite_share(draft, "shared_atomics_busy_pct", "shared memory busy with atomics",
                  s->shared_atomic_load, PC_AT_LEAST, PC_BOUNDING);
    return pc_draft_fix(
        draft, (struct pc_fix){.loads[PC_LOAD_L1] = replays,
                               .waits[PC_ON_SHARED] =
                                   replays * input->workload->ops[PC_OP_SHARED_ATOMIC].blamed});
}

/* A row must still start at a multiple of the widest access. */
static const char *padding_advice(const struct pc_rule_input *input)
{
    const struct pc_workload *w = input->workload;

    if (input->signals->matrix_loads > 0 || w->widest_shared >= 16)
        return "Pad each row by 16 bytes, which keeps its 16-byte accesses aligned, or swizzle the "
               "index in units of 16 bytes.";
    if (w->widest_shared >= 8)
        return "Pad each row by 8 bytes, which keeps its 8-byte accesses aligned, or swizzle the "
               "index in units of 8 bytes.";
    if (w->is_decoded)
        return "Pad each row by 4 bytes, or swizzle the index, so that a warp's threads hit "
               "different banks.";
    return "Pad each row by one element (by 16 bytes if it is read as vectors), or swizzle the "
           "index, so that a warp's threads hit different banks.";
}

static enum pc_rule_result test_bank_conflicts(const struct pc_rule_input *input,
                                               struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;

    if (s->shared_atomic_load >= PC_BOUNDING && pc_atomics_only_share_banks(input))
        return test_atomics_in_one_bank(input, draft);
    if (pc_is_missing(s->excess_wavefronts))
        return PC_NOT_JUDGED;
    if (s->excess_wavefronts < WASTED_WAVEFRONTS)
        return PC_NOT_FOUND;

    /* At worst every thread of a warp needs a pass of its own. */
    double passes = 1 / fmax(1 - s->excess_wavefronts, 1 / s->warp_size);
    if (s->doubts_conflicts)
        pc_draft_summary(draft,
                         "Shared memory takes %.2g times the passes that it needs, perhaps from "
                         "bank conflicts. The hardware also counts clashes that no code can avoid; "
                         "ncu's --set full tells them apart.",
                         passes);
    else
        pc_draft_summary(
            draft, "Bank conflicts make shared memory take %.2g times the passes that it needs.",
            passes);
    pc_draft_advice(draft, input,
                    (struct pc_advice){
                        .any = padding_advice(input),
                        .triton = "Triton lays out shared memory itself: avoid the transposition "
                                  "or layout change on this line, or try another block shape.",
                        .cute = "Give the shared-memory layout a swizzle.",
                        .hip = "Swizzle the index with XOR, or pad each row by 16 bytes, so that "
                               "neighbouring threads hit different banks. In Triton, try another "
                               "block shape, kpack or matrix_instr_nonkdim."});
    pc_cite_share(draft, "excess_wavefronts_pct", "wasted wavefronts", s->excess_wavefronts,
                  PC_AT_LEAST, WASTED_WAVEFRONTS);
    pc_cite_share(draft, "shared_memory_busy_pct", "shared memory busy", s->shared_load,
                  PC_AT_LEAST, PC_BOUNDING);

    /* Extra passes lengthen the waits in so far as shared memory is busy. */
    double pressure = pc_or(pc_pressure(pc_or(s->shared_load, pc_while_active(s, s->l1))), 1);
    double wasted = s->excess_wavefronts;
    return pc_draft_fix(
        draft,
        (struct pc_fix){
            .loads =
                {[PC_LOAD_L1] = wasted * pc_or(pc_shared_part_of_l1(s), 1), [PC_LOAD_LDS] = wasted},
            .waits[PC_ON_SHARED] = wasted * pressure * fmax(pc_shared_stalls(s), pressure)});
}

const struct pc_rule pc_rule_bank_conflicts = {
    .id = "bank_conflicts",
    .kind = PC_RULE_FAULT,
    .test = test_bank_conflicts,
    .blame = PC_BLAME_EXCESS_WAVEFRONTS,
    .fills = 1U << PC_LOAD_L1 | 1U << PC_LOAD_LDS,
};

static enum pc_rule_result test_local_memory(const struct pc_rule_input *input,
                                             struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;

    if (pc_is_missing(s->local_share))
        return PC_NOT_JUDGED;
    if (s->local_share < MOSTLY_LOCAL)
        return PC_NOT_FOUND;
    /* Triton has no arrays to index, so it uses local memory only to spill. */
    if (s->spills > 0 || pc_is_triton_code(input->workload)) {
        pc_draft_summary(
            draft, "Registers spill to local memory, which makes %.0f%% of the memory traffic.",
            100 * s->local_share);
        pc_draft_advice(
            draft, input,
            (struct pc_advice){
                .any = "Keep fewer values live (smaller tiles, less unrolling), or "
                       "allow more registers.",
                .cuda = pc_can_add_registers(s)
                            ? "Keep fewer values live (smaller tiles, less unrolling), or relax "
                              "__launch_bounds__ or maxnreg."
                            : "Keep fewer values live (smaller tiles, less unrolling): a thread "
                              "has all the registers that a block of this size allows.",
                .triton = pc_can_add_warps(s)
                              ? "Give each thread fewer values: raise num_warps or shrink the "
                                "block, and drop any maxnreg."
                              : "The block does not fit in an SM's registers, with any num_warps. "
                                "Shrink it, and loop over the pieces."});
        if (!pc_can_add_warps(s))
            draft->finding.qualifier = "full_sm";
    } else {
        pc_draft_summary(draft,
                         "Per-thread data is in local memory, not registers, and makes %.0f%% of "
                         "the memory traffic.",
                         100 * s->local_share);
        pc_draft_action(draft,
                        "Index per-thread arrays only with constants (unroll their loops), or move "
                        "them to shared memory.%s",
                        pc_is_missing(s->spills)
                            ? " If there are none, registers spill: keep fewer values live."
                            : "");
    }
    pc_cite_share(draft, "local_sectors_pct", "local sectors", s->local_share, PC_AT_LEAST,
                  MOSTLY_LOCAL);
    pc_cite_share(draft, "stall_memory_pct", "waiting for memory", pc_memory_stalls(s), PC_AT_LEAST,
                  WAITING);

    /* That traffic costs time where warps wait for it, or where it fills L1. */
    double cost = pc_or(fmax(pc_memory_stalls(s), pc_pressure(s->local_load)), 1);
    struct pc_fix fix = without_traffic(input, s->local_share);
    fix.waits[PC_ON_GLOBAL] = s->local_share * cost;
    return pc_draft_fix(draft, fix);
}

const struct pc_rule pc_rule_local_memory = {
    .id = "local_memory",
    .kind = PC_RULE_FAULT,
    .test = test_local_memory,
    .test_on_amd = pc_test_scratch,
    .blame = PC_BLAME_LOCAL_SECTORS,
};

static enum pc_rule_result test_memory_latency(const struct pc_rule_input *input,
                                               struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;
    double on_global = pc_memory_stalls(s), on_shared = s->stalls[PC_STALL_SHORT_SCOREBOARD];
    double waiting = fmax(on_global, on_shared);

    if (pc_is_missing(on_global) || !pc_knows_memory_loads(s))
        return PC_NOT_JUDGED;
    if (waiting < WAITING)
        return PC_NOT_FOUND;
    if (on_shared > on_global) {
        pc_draft_summary(
            draft,
            "Warps spend %.0f%% of their time waiting for shared memory, shuffles or the SFU.",
            100 * on_shared);
        pc_draft_action(draft, "Break the chain: issue several independent accesses before using "
                               "any, or keep values in registers.");
        pc_cite_share(draft, "stall_short_scoreboard_pct", "waiting", on_shared, PC_AT_LEAST,
                      WAITING);
    } else {
        pc_draft_summary(
            draft, "Warps spend %.0f%% of their time waiting for memory that is not saturated.",
            100 * on_global);
        if (input->workload->dependent.blamed > on_global / 2)
            pc_draft_action(
                draft, "Each address comes from an earlier load. Follow several such chains in "
                       "each thread at once, or store the data so that no chain is needed.");
        else if (pc_is_staged(input) && !pc_can_scale_shared(s, 1.3))
            pc_draft_action(draft, "Shared memory has no room for more stages. Start each load "
                                   "earlier, or make the stages smaller and more numerous.");
        else if (pc_is_staged(input))
            pc_draft_action(
                draft, "Keep more bytes in flight: add pipeline stages, or load larger tiles.");
        else if (!pc_can_widen_accesses(input->workload))
            pc_draft_action(draft, "Keep more bytes in flight: issue several loads before using "
                                   "any (num_stages in Triton).");
        else
            pc_draft_action(draft, "Keep more bytes in flight: use 16-byte loads, and issue "
                                   "several before using any (num_stages in Triton).");
        pc_cite_share(draft, "stall_memory_pct", "waiting for memory", on_global, PC_AT_LEAST,
                      WAITING);
    }
    pc_cite_share(draft, s->names->dram, "DRAM", s->dram, PC_AT_MOST, PC_BOUNDING);

    struct pc_fix fix = {0};
    fix.waits[on_shared > on_global ? PC_ON_SHARED : PC_ON_GLOBAL] = PC_TWICE_IN_FLIGHT * waiting;
    return pc_draft_fix(draft, fix);
}

const struct pc_rule pc_rule_memory_latency = {
    .id = "memory_latency",
    .kind = PC_RULE_LAST_RESORT,
    .test = test_memory_latency,
    .test_on_amd = pc_test_counter_waits,
    .blame = PC_BLAME_MEMORY_WAITS,
};
