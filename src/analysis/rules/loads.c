/* Loads that are too many, too narrow, or too few for a thread. */
#include "analysis/rules/rules.h"

#include <math.h>

#define BUSY_L1 0.7
#define BUSY_L2 0.55
#define MANY_TIMES 4
#define AVOIDABLE 0.1
#define ON_NARROW 0.12
#define FEW_BYTES 12
#define FEW_INSTRUCTIONS 400
/* The best matrix products keep L2 about this busy, for a tensor pipe that is always busy. */
#define LEAN_FEED 0.75
enum { WIDEST = 16 };

/* These three each look at one level of memory, for loads that it serves again and again. */
static enum pc_rule_result repeats_from_dram(const struct pc_rule_input *input,
                                             struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;
    double avoidable = (s->dram_read_bytes - input->floor.read_bytes) /
                       (s->dram_read_bytes + s->dram_written_bytes);

    if (input->workload->repeated_bytes == 0 || !(avoidable >= AVOIDABLE))
        return PC_NOT_FOUND;
    pc_draft_summary(
        draft,
        "Several lines load the same data, and reading it again makes %.0f%% of the DRAM traffic.",
        100 * avoidable);
    double block_bytes = input->workload->original_bytes / s->blocks;
    bool fits = pc_block_can_hold(s, block_bytes);
    if (fits)
        pc_draft_advice(
            draft, input,
            (struct pc_advice){
                .any =
                    "Load it once, and keep it in registers or shared memory for the later passes.",
                .triton = "Load it once, as one block that covers the whole row, and reuse that "
                          "value in the later passes."});
    else
        pc_draft_action(draft,
                        "A block reads %.0f kB in each pass, more than it can keep. Take what the "
                        "first pass computes from an earlier kernel that reads the same data; or "
                        "run the later pass backwards, in fewer and larger blocks, so that it hits "
                        "in L2. If a block has several rows, finish one at a time.",
                        block_bytes / 1000);
    pc_cite_share(draft, "repeated_dram_pct", "read again", avoidable, PC_AT_LEAST, AVOIDABLE);
    draft->blame = PC_BLAME_REPEATED;
    if (!fits)
        avoidable /= 2;
    return pc_draft_fix(
        draft,
        (struct pc_fix){
            .loads =
                {[PC_LOAD_DRAM] = avoidable, [PC_LOAD_L2] = avoidable, [PC_LOAD_L1] = avoidable},
            .waits[PC_ON_GLOBAL] = avoidable * pc_memory_stalls(s)});
}

static void advise_reuse(const struct pc_rule_input *input, struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;
    const struct pc_workload *w = input->workload;
    const char *how;

    if (!pc_can_add_registers(s) && !pc_can_add_warps(s))
        how = "the registers are full, so make the tile of outputs squarer, and not larger.";
    else if (pc_is_triton_code(w))
        how = "double the block of outputs that a program computes.";
    else if (s->pipes[PC_PIPE_TENSOR] >= 0.05)
        how = "give each warp and block a larger tile of outputs.";
    else if (w->ops[PC_OP_SHARED_LOAD].blamed > w->ops[PC_OP_GLOBAL_LOAD].blamed)
        how =
            "compute a tile of outputs per thread (4x4 or more) in registers, with 16-byte loads.";
    else
        how = "compute several outputs per thread in registers. Stage what a block shares in "
              "shared memory, and small tables in constant memory.";
    pc_draft_action(draft, "Use each loaded value more often: %s", how);
}

static enum pc_rule_result repeats_from_l1(const struct pc_rule_input *input,
                                           struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;
    const struct pc_workload *w = input->workload;
    const struct pc_part global = w->ops[PC_OP_GLOBAL_LOAD], shared = w->ops[PC_OP_SHARED_LOAD];
    double times = (w->loaded_bytes + w->shared_loaded_bytes) / fmax(input->floor.read_bytes, 1);
    double math = fmax(s->arithmetic, s->pipes[PC_PIPE_TENSOR]);
    /* A tile twice as wide and high halves the loads; most first attempts do a little better. */
    const double saved = 0.6;

    if (!(s->l1 >= BUSY_L1) || times < MANY_TIMES ||
        global.blamed + shared.blamed - w->tile_waits < 0.3 || math > s->l1 / 2)
        return PC_NOT_FOUND;
    pc_draft_summary(draft,
                     "Each byte is loaded again and again, and these loads keep L1 and shared "
                     "memory %.0f%% busy.",
                     100 * s->l1);
    advise_reuse(input, draft);
    pc_cite_share(draft, s->names->l1, "L1", s->l1, PC_AT_LEAST, BUSY_L1);
    pc_cite_count(draft, "loads_per_byte", "loads of each byte", round(times), PC_AT_LEAST,
                  MANY_TIMES);
    return pc_draft_fix(
        draft,
        (struct pc_fix){
            .loads = {[PC_LOAD_L1] = saved,
                      [PC_LOAD_L2] = saved,
                      [PC_LOAD_ISSUE] = saved * (global.ran + shared.ran),
                      [PC_LOAD_INT] = saved},
            .waits = {
                [PC_ON_GLOBAL] = saved * global.blamed, [PC_ON_SHARED] = saved * shared.blamed}});
}

static void advise_larger_tile(const struct pc_rule_input *input, struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;
    double warps = s->block_size / s->warp_size;

    if (!pc_can_double_tile(s)) {
        pc_draft_action(draft,
                        "A larger tile would not fit in the registers. Order the blocks in groups "
                        "that share operands%s.",
                        pc_has_tma(s) ? ", or share them across a cluster with multicast" : "");
        return;
    }
    pc_draft_advice(
        draft, input,
        (struct pc_advice){
            .any = pc_has_tma(s)
                       ? "Double one side of a block's output tile (128x256 suits Hopper and "
                         "Blackwell), or share operands across a cluster with multicast."
                       : "Double one side of a block's output tile.",
            .cute = s->compute_capability / 10 == 10
                        ? "Use a larger mma_tiler_mn, a cluster with multicast, or CtaGroup.TWO."
                        : NULL});
    if (pc_is_triton_code(input->workload))
        pc_draft_action(draft,
                        "Double one side of the output tile (128x256 suits 16-bit types)%s, and "
                        "keep 3 or 4 stages.",
                        warps < 8 ? ", with num_warps=8" : "");
    /* One operand's tile doubles. */
    if (!pc_can_scale_shared(s, 1.5))
        pc_draft_more(draft, " To fit in shared memory, halve the tiles' depth (along K).");
    if (s->dram >= 0.5)
        pc_draft_more(
            draft,
            " Much of it misses L2, so also order the blocks in groups that share operands.");
}

static enum pc_rule_result repeats_from_l2(const struct pc_rule_input *input,
                                           struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;
    double tensor = s->pipes[PC_PIPE_TENSOR], times = s->fetched_bytes / s->dram_read_bytes;

    if (!(tensor >= 0.1 && s->l2 >= BUSY_L2 && s->l2 >= 1.1 * tensor && times >= 2))
        return PC_NOT_FOUND;
    pc_draft_summary(draft,
                     "The tiles are too small: their operands keep L2 %.0f%% busy, and the tensor "
                     "cores only %.0f%%.",
                     100 * s->l2, 100 * tensor);
    advise_larger_tile(input, draft);
    pc_cite_share(draft, s->names->l2, "L2", s->l2, PC_AT_LEAST, BUSY_L2);
    pc_cite_count(draft, "fetches_per_byte", "fetches of each byte", round(times), PC_AT_LEAST, 2);

    double saved = fmin(1 - LEAN_FEED * tensor / s->l2, 0.5);
    return pc_draft_fix(
        draft, (struct pc_fix){
                   .loads = {[PC_LOAD_L2] = saved, [PC_LOAD_L1] = saved, [PC_LOAD_DRAM] = saved}});
}

static enum pc_rule_result test_redundant_loads(const struct pc_rule_input *input,
                                                struct pc_draft *draft)
{
    enum pc_rule_result (*const levels[])(const struct pc_rule_input *, struct pc_draft *) = {
        repeats_from_dram, repeats_from_l1, repeats_from_l2};
    const struct pc_draft blank = *draft;
    double most = 0;

    for (size_t i = 0; i < PC_COUNT(levels); i++) {
        struct pc_draft candidate = blank;

        if (levels[i](input, &candidate) != PC_FOUND)
            continue;

        double saving = pc_saving_of(input->signals, &candidate.fix);
        if (saving > most) {
            most = saving;
            *draft = candidate;
        }
    }
    return most > 0 ? PC_FOUND : PC_NOT_FOUND;
}

const struct pc_rule pc_rule_redundant_loads = {
    .id = "redundant_loads",
    .kind = PC_RULE_FAULT,
    .test = test_redundant_loads,
    .blame = PC_BLAME_LOADS,
    .needs_code = true,
};

static enum pc_rule_result test_narrow_accesses(const struct pc_rule_input *input,
                                                struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;
    const struct pc_workload *w = input->workload;

    if (w->narrow.blamed < ON_NARROW)
        return PC_NOT_FOUND;

    int width = (int)w->narrow_width, elements = WIDEST / width;
    double fewer = 1 - 1.0 / elements;
    /* Each access brings its own address arithmetic and bounds check. */
    double indexing = w->narrow.ran + w->ops[PC_OP_INTEGER].ran + w->ops[PC_OP_BRANCH].ran;

    pc_draft_summary(draft,
                     "Threads move %d byte%s at a time, so they need many accesses, and few bytes "
                     "are in flight.",
                     width, width == 1 ? "" : "s");
    if (w->language == PC_LANGUAGE_TRITON)
        pc_draft_action(draft,
                        "Give each thread %d contiguous elements: a block of at least %.0f for "
                        "these %.0f warps, with sizes and strides that Triton knows to be "
                        "multiples of 16 (tl.constexpr, tl.multiple_of).",
                        elements, elements * s->block_size, s->block_size / s->warp_size);
    else if (w->language == PC_LANGUAGE_HELION)
        pc_draft_action(draft,
                        "Give each thread %d contiguous elements: a tile of at least %.0f for "
                        "these %.0f warps, long in its last dimension, with static_shapes=True.",
                        elements, elements * s->block_size, s->block_size / s->warp_size);
    else if (w->language == PC_LANGUAGE_CUTE)
        pc_draft_action(draft, "Use a copy atom with num_bits_per_copy=128.");
    else
        pc_draft_action(draft,
                        "Move 16 bytes at a time (uint4 or float4), and let each thread handle "
                        "those %d elements.",
                        elements);
    pc_cite_count(draft, "bytes_per_access", "bytes a thread", width, PC_AT_MOST, WIDEST / 2.0);
    pc_cite_share(draft, "narrow_blame_pct", "waiting for them", w->narrow.blamed, PC_AT_LEAST,
                  ON_NARROW);
    return pc_draft_fix(
        draft, (struct pc_fix){.loads = {[PC_LOAD_ISSUE] = fewer * indexing, [PC_LOAD_INT] = fewer},
                               .waits[PC_ON_GLOBAL] = fewer * w->narrow.blamed});
}

const struct pc_rule pc_rule_narrow_accesses = {
    .id = "narrow_accesses",
    .kind = PC_RULE_FAULT,
    .test = test_narrow_accesses,
    .blame = PC_BLAME_NARROW,
    .needs_code = true,
};

static enum pc_rule_result test_little_work_per_thread(const struct pc_rule_input *input,
                                                       struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;
    const struct pc_workload *w = input->workload;
    double bytes = (w->loaded_bytes + w->stored_bytes) / (s->blocks * s->block_size);
    double instructions = w->instructions * s->warp_size / (s->blocks * s->block_size);
    /* Four elements for each thread leave a quarter of what is done once per thread. */
    const double saved = 0.75;
    double per_thread = 1 - w->ops[PC_OP_FP64].ran - w->slow_math.ran;

    if (!(w->loaded_bytes > 0 && instructions <= FEW_INSTRUCTIONS && bytes <= FEW_BYTES &&
          s->waves >= PC_MANY_WAVES && s->dram < PC_BOUNDING) ||
        w->dependent.blamed > 0.3)
        return PC_NOT_FOUND;
    pc_draft_summary(draft,
                     "A thread moves only %.0f byte%s, so starting blocks, indexing and combining "
                     "results outweigh the work.",
                     fmax(bytes, 1), bytes < 1.5 ? "" : "s");
    if (pc_is_triton_code(w))
        pc_advise_growth(draft, input, 8);
    else
        pc_draft_action(draft, "Give each thread 8 or more elements: launch a few blocks per SM, "
                               "and loop over the data with 16-byte accesses.");
    pc_cite_count(draft, "bytes_per_thread", "bytes a thread", round(bytes), PC_AT_MOST, FEW_BYTES);
    pc_cite_count(draft, s->names->waves, "waves", round(s->waves), PC_AT_LEAST, PC_MANY_WAVES);
    return pc_draft_fix(
        draft,
        (struct pc_fix){
            .loads =
                {[PC_LOAD_L1] = saved, [PC_LOAD_ISSUE] = saved * per_thread, [PC_LOAD_INT] = saved},
            .hidden = saved * per_thread});
}

const struct pc_rule pc_rule_little_work_per_thread = {
    .id = "little_work_per_thread",
    .kind = PC_RULE_FAULT,
    .is_redesign = true,
    .test = test_little_work_per_thread,
    .blame = PC_BLAME_LOADS,
    .needs_code = true,
};
