/* Atomics that queue for the same addresses, in L2 or in shared memory. */
#include "analysis/rules/rules.h"

/* Atomics on one address keep a slice's atomic unit busy for one cycle in three at best. */
#define ONE_ADDRESS_LOAD 0.33
#define HOT_SLICE 0.15
#define BUSY_SHARED_ATOMICS 0.3
/* No DRAM access takes this long on an idle GPU, so warps that do must be in a queue. */
#define LONG_QUEUE_CYCLES 800
#define IDLE_UNIT 0.1
#define WAITING 0.4
#define RARE 0.02

enum { LEAST_GROWTH = 8 };

static double busiest_other_unit(const struct pc_signals *s)
{
    return fmax(pc_busiest_compute(s), pc_busiest_memory(s));
}

static bool has_hot_slice(const struct pc_signals *s, double least_load)
{
    return s->atomic_hot >= least_load && s->atomic_hot >= 2 * s->atomic_mean;
}

/* These three return the share of the time that the queue takes, from the best counters to the
 * poorest. */
static double queue_by_slice(const struct pc_signals *s, struct pc_draft *draft)
{
    bool is_skewed = has_hot_slice(s, HOT_SLICE);
    bool is_saturated = s->atomic_hot >= 1.5 * ONE_ADDRESS_LOAD;

    if (!is_skewed && !is_saturated)
        return 0;
    pc_cite_share(draft, s->names->atomic_hot, "hottest L2 atomic unit", s->atomic_hot, PC_AT_LEAST,
                  HOT_SLICE);
    pc_cite_share(draft, s->names->atomic_mean, "the mean one", s->atomic_mean, PC_AT_MOST,
                  s->atomic_hot / 2);
    return fmin(1, s->atomic_hot / ONE_ADDRESS_LOAD);
}

static double queue_by_sectors(const struct pc_signals *s, struct pc_draft *draft)
{
    double busiest = busiest_other_unit(s);

    if (!(s->atomic_sectors_per_cycle >= HOT_SLICE && busiest <= PC_BOUNDING / 2))
        return 0;
    pc_cite_count(draft, "atomic_sectors_per_cycle", "atomic sectors a cycle",
                  s->atomic_sectors_per_cycle, PC_AT_LEAST, HOT_SLICE);
    return 1 - busiest;
}

/* Without a counter of atomics, only the extreme case can be told. */
static double queue_by_latency(const struct pc_signals *s, struct pc_draft *draft)
{
    double busiest = busiest_other_unit(s);

    if (!(s->warp_latency >= LONG_QUEUE_CYCLES && busiest <= IDLE_UNIT &&
          pc_memory_stalls(s) >= WAITING))
        return NAN;
    pc_draft_summary(
        draft,
        "Warps queue for memory while every unit idles: most likely atomics on a few addresses.");
    pc_cite_count(draft, s->names->warp_latency, "cycles an instruction", s->warp_latency,
                  PC_AT_LEAST, LONG_QUEUE_CYCLES);
    pc_cite_share(draft, "busiest_unit_pct", "busiest unit", busiest, PC_AT_MOST, IDLE_UNIT);
    return 1 - busiest;
}

bool pc_atomics_fill_a_slice(const struct pc_signals *s)
{
    return has_hot_slice(s, PC_BOUNDING * ONE_ADDRESS_LOAD);
}

static double global_queue(const struct pc_rule_input *input, struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;

    pc_draft_summary(draft, "Atomics queue for the same few addresses, which L2 serves in turn.");
    pc_draft_advice(
        draft, input,
        (struct pc_advice){.any = "Reduce within each warp and block first, and issue one atomic "
                                  "per block; or spread the addresses.",
                           .triton = "Sum in registers first (tl.sum, or an accumulator across the "
                                     "loop), and issue the atomics once per program.",
                           .helion = "Sum within the tile first, or across an inner hl.tile loop, "
                                     "and call hl.atomic_add once for each outer tile."});
    /* Then the block has made its sum already, and only fewer blocks make fewer atomics. */
    if (round(s->atomic_sectors_per_cycle * s->cycles / s->blocks) == 1 &&
        s->waves >= PC_MANY_WAVES) {
        draft->finding.qualifier = "one_per_block";
        pc_draft_summary(draft, "Each block makes one atomic, and they all queue for the same "
                                "few addresses, which L2 serves in turn.");
        pc_advise_growth(draft, input, LEAST_GROWTH);
    }
    if (!pc_is_missing(s->atomic_hot))
        return queue_by_slice(s, draft);
    if (!pc_is_missing(s->atomic_sectors_per_cycle))
        return queue_by_sectors(s, draft);
    return queue_by_latency(s, draft);
}

static enum pc_rule_result test_atomic_contention(const struct pc_rule_input *input,
                                                  struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;
    double global = global_queue(input, draft), shared = 0;

    /*
     * A few atomics at the end of each block queue too, but hold up only the warps that make them,
     * and those at a fence behind them.
     */
    const struct pc_part atomics = input->workload->ops[PC_OP_GLOBAL_ATOMIC];
    double per_warp =
        atomics.ran * input->workload->instructions * s->warp_size / (s->blocks * s->block_size);
    if (input->workload->is_decoded && atomics.ran < RARE && per_warp < 2)
        global = fmin(global, atomics.blamed + pc_or(s->stalls[PC_STALL_DRAIN], 0) +
                                  pc_or(s->stalls[PC_STALL_MEMBAR], 0));
    if (s->shared_atomic_load >= BUSY_SHARED_ATOMICS && !pc_atomics_only_share_banks(input))
        shared = pc_pressure(s->shared_atomic_load);
    if (shared == 0 && !(global > 0))
        return pc_is_missing(global) ? PC_NOT_JUDGED : PC_NOT_FOUND;
    if (global >= shared)
        return pc_draft_fix(
            draft,
            (struct pc_fix){
                .loads = {[PC_LOAD_ATOMICS] = global, [PC_LOAD_L2] = global, [PC_LOAD_L1] = global},
                .hidden = global});

    *draft = (struct pc_draft){.blame = draft->blame};
    pc_draft_summary(draft, "Atomics on shared memory collide and are replayed one after another.");
    pc_draft_action(draft, "Combine values within the warp first (shuffles), or give each warp its "
                           "own copy of the counters.");
    pc_cite_share(draft, "shared_atomics_busy_pct", "shared memory busy with atomics",
                  s->shared_atomic_load, PC_AT_LEAST, BUSY_SHARED_ATOMICS);
    /* Each replay of a loop round a compare-and-swap issues its instructions again. */
    return pc_draft_fix(
        draft,
        (struct pc_fix){
            .loads = {[PC_LOAD_L1] = shared, [PC_LOAD_ISSUE] = shared, [PC_LOAD_INT] = shared},
            .hidden = shared});
}

const struct pc_rule pc_rule_atomic_contention = {
    .id = "atomic_contention",
    .kind = PC_RULE_FAULT,
    .test = test_atomic_contention,
    .blame = PC_BLAME_ATOMICS,
};
