/* Faults in how a kernel uses memory. */
#include "analysis/rules/amd.h"
#include "analysis/rules/rules.h"

#define WASTED_SECTORS 0.25
#define WASTED_WAVEFRONTS 0.2
#define MOSTLY_LOCAL 0.2
#define WAITING 0.4

/* No fix in memory saves the time that the arithmetic needs. */
static double capped_by_math(const struct pc_signals *s, double saving)
{
    return fmin(saving, pc_headroom(pc_while_active(s, pc_busiest_pipe(s))));
}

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

static enum pc_rule_result test_uncoalesced_access(const struct pc_rule_input *input,
                                                   struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;

    if (pc_is_missing(s->excess_sectors))
        return PC_NOT_JUDGED;
    if (s->excess_sectors < WASTED_SECTORS)
        return PC_NOT_FOUND;
    pc_draft_summary(draft, "%s are strided or scattered: %.0f%% of the traffic is wasted.",
                     name_accesses(s->wasteful), 100 * s->excess_sectors);
    if (input->workload->language == PC_LANGUAGE_TRITON)
        pc_draft_action(draft,
                        "Make the block's addresses contiguous along one axis. To transpose, load "
                        "a 2-D tile and store it transposed; Triton reorders it for you.");
    else if (s->wasteful == PC_ACCESS_STORE)
        pc_draft_action(draft, "Make neighbouring threads write neighbouring addresses; reorder a "
                               "tile in shared memory first.");
    else
        pc_draft_action(draft, "Make neighbouring threads use neighbouring addresses: swap the "
                               "indices, or load whole tiles.");
    pc_cite_share(draft, "excess_sectors_pct", "wasted sectors", s->excess_sectors, PC_AT_LEAST,
                  WASTED_SECTORS);
    pc_cite_share(draft, "busiest_memory_pct", "busiest memory unit", pc_busiest_memory(s),
                  PC_AT_LEAST, PC_BOUNDING);

    /* Spare sectors cost time in so far as they keep the path busy, and local memory does not. */
    double pressure = pc_or(pc_pressure(global_path_load(s)), 1);
    double global_share = 1 - pc_or(s->local_share, 0);
    return pc_draft_conclude(draft, capped_by_math(s, s->excess_sectors * pressure * global_share));
}

const struct pc_rule pc_rule_uncoalesced_access = {
    .id = "uncoalesced_access",
    .kind = PC_RULE_FAULT,
    .test = test_uncoalesced_access,
    .blame = PC_BLAME_EXCESS_SECTORS,
    .explained_by = {"atomic_contention"},
    .is_waste = true,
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
    return pc_draft_conclude(
        draft,
        pc_gain_of(s, (struct pc_fix){.l1 = replays,
                                      .waits = replays *
                                               input->workload->ops[PC_OP_SHARED_ATOMIC].blamed}));
}

/* A stall costs little while other warps are ready: such fixes gained an eighth of their share. */
static double unless_hidden(const struct pc_signals *s, double saving)
{
    return pc_schedulers_are_full(s) ? saving / 8 : saving;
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
    pc_draft_summary(draft,
                     "Bank conflicts make shared memory take %.2g times the passes that it needs.",
                     passes);
    pc_draft_advice(draft, input,
                    (struct pc_advice){
                        .any = "Pad each row by one element, or swizzle the index, so that a "
                               "warp's threads hit different banks.",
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

    /* Extra passes cost time in so far as shared memory is busy, and DRAM is not. */
    double load = pc_or(s->shared_load, pc_while_active(s, s->l1));
    double saving = fmin(s->excess_wavefronts * pc_or(pc_pressure(load), 1), pc_headroom(s->dram));
    /* The next busiest unit, often the issue slots, takes over once the replays are gone. */
    saving = fmin(saving, pc_headroom(s->issue));
    return pc_draft_conclude(draft, unless_hidden(s, capped_by_math(s, saving)));
}

const struct pc_rule pc_rule_bank_conflicts = {
    .id = "bank_conflicts",
    .kind = PC_RULE_FAULT,
    .test = test_bank_conflicts,
    .blame = PC_BLAME_EXCESS_WAVEFRONTS,
    .is_waste = true,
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
    if (s->spills > 0 || input->workload->language == PC_LANGUAGE_TRITON) {
        pc_draft_summary(
            draft, "Registers spill to local memory, which makes %.0f%% of the memory traffic.",
            100 * s->local_share);
        pc_draft_advice(
            draft, input,
            (struct pc_advice){.any = "Keep fewer values live (smaller tiles, less unrolling), or "
                                      "allow more registers.",
                               .cuda = "Keep fewer values live (smaller tiles, less unrolling), or "
                                       "relax __launch_bounds__ or maxnreg.",
                               .triton = "Give each thread fewer values: raise num_warps or shrink "
                                         "the block, and drop any maxnreg."});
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
    return pc_draft_conclude(draft, unless_hidden(s, capped_by_math(s, s->local_share * cost)));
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
    double busiest = fmax(pc_busiest_memory(s), pc_busiest_compute(s));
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
        else if (pc_is_staged(input))
            pc_draft_action(
                draft, "Keep more bytes in flight: add pipeline stages, or load larger tiles.");
        else
            pc_draft_action(draft, "Keep more bytes in flight: use 16-byte loads, and issue "
                                   "several before using any (num_stages in Triton).");
        pc_cite_share(draft, "stall_memory_pct", "waiting for memory", on_global, PC_AT_LEAST,
                      WAITING);
    }
    pc_cite_share(draft, s->names->dram, "DRAM", s->dram, PC_AT_MOST, PC_BOUNDING);
    /* Shorter waits help until some unit saturates. */
    return pc_draft_conclude(draft, waiting * pc_headroom(busiest));
}

const struct pc_rule pc_rule_memory_latency = {
    .id = "memory_latency",
    .kind = PC_RULE_LAST_RESORT,
    .test = test_memory_latency,
    .test_on_amd = pc_test_counter_waits,
    .blame = PC_BLAME_MEMORY_WAITS,
    .explained_by = {"uncoalesced_access", "local_memory", "atomic_contention", "launch_overhead",
                     "bank_conflicts", "small_grid", "tail_wave", "low_occupancy",
                     "narrow_accesses", "no_overlap", "redundant_loads", "little_work_per_thread",
                     "exposed_epilogue", "unaligned_lds"},
};
