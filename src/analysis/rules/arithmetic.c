/* Instructions that do the work the slow way, or are no part of it. */
#include "analysis/rules/rules.h"

#include <math.h>

#define MOSTLY_OVERHEAD 0.45
#define MANY_DIVISIONS 0.15
#define MANY_COPIES 8
#define BUSY_FP64 0.2
#define MUCH_SLOW_MATH 0.25

/* Blackwell's copies into tensor memory share a pipe with the multiplies. */
static enum pc_rule_result test_tensor_copies(const struct pc_signals *s, struct pc_draft *draft)
{
    double feed = pc_while_active(s, s->tensor_feed);

    pc_draft_summary(
        draft, "It makes %.0f copies into tensor memory for each multiply, and both use one pipe.",
        s->copies_per_multiply);
    pc_draft_action(draft, "Copy each tile of scale factors once, with the widest tcgen05.cp "
                           "shape, and reuse it for every multiply on that tile.");
    pc_cite_count(draft, "copies_per_multiply", "copies a multiply", round(s->copies_per_multiply),
                  PC_AT_LEAST, MANY_COPIES);
    pc_cite_share(draft, "tc_pipe_busy_pct", "that pipe busy", feed, PC_AT_LEAST, PC_BOUNDING / 2);
    return pc_draft_fix(draft,
                        (struct pc_fix){.loads[PC_LOAD_TENSOR_FEED] =
                                            1 - pc_or(s->pipes[PC_PIPE_TENSOR], 0) / s->tensor_feed,
                                        .hidden = feed});
}

static enum pc_rule_result test_instruction_overhead(const struct pc_rule_input *input,
                                                     struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;
    const struct pc_workload *w = input->workload;
    double overhead = w->ops[PC_OP_INTEGER].ran + w->ops[PC_OP_MOVE].ran + w->ops[PC_OP_BRANCH].ran;
    double blamed =
        w->ops[PC_OP_INTEGER].blamed + w->ops[PC_OP_MOVE].blamed + w->ops[PC_OP_BRANCH].blamed;
    bool divides = w->divisions.ran >= MANY_DIVISIONS;

    if (s->copies_per_multiply >= MANY_COPIES &&
        pc_while_active(s, s->tensor_feed) >= PC_BOUNDING / 2)
        return test_tensor_copies(s, draft);
    if (!(fmax(s->issue, s->pipes[PC_PIPE_INT]) >= PC_BOUNDING) || overhead < MOSTLY_OVERHEAD)
        return PC_NOT_FOUND;
    if (w->in_routine >= MOSTLY_OVERHEAD) {
        pc_draft_summary(draft, "The integer arithmetic of %s makes %.0f%% of the instructions.",
                         w->routine, 100 * w->in_routine);
        pc_draft_action(draft,
                        "Its cost for each element grows with its block or its bins. Give it "
                        "less, or use another method, in CUDA if need be.");
        pc_cite_share(draft, "overhead_instructions_pct", "in it", w->in_routine, PC_AT_LEAST,
                      MOSTLY_OVERHEAD);
    } else if (divides) {
        pc_draft_summary(draft,
                         "Integer division or %% by a variable makes %.0f%% of the instructions.",
                         100 * w->divisions.ran);
        pc_draft_advice(draft, input,
                        (struct pc_advice){
                            .any = "Use a shift or a mask for a power of two, make the divisor a "
                                   "compile-time constant, or step the index without dividing.",
                            .triton = "Make the divisor a tl.constexpr, or use a 2-D block or "
                                      "grid, which needs no // or %.",
                            .helion = "Fix the divisor with hl.specialize, or tile each dimension "
                                      "by itself, which needs no // or %."});
        pc_cite_share(draft, "division_instructions_pct", "dividing", w->divisions.ran, PC_AT_LEAST,
                      MANY_DIVISIONS);
    } else {
        pc_draft_summary(draft,
                         "Indexing, bounds checks and branches make %.0f%% of the instructions.",
                         100 * overhead);
        pc_draft_advice(
            draft, input,
            (struct pc_advice){
                .any = "Make loop bounds and strides compile-time constants so that loops unroll, "
                       "and move bounds checks and index arithmetic out of the inner loop.",
                .triton = "Make sizes and strides tl.constexpr, drop masks that are always true, "
                          "and advance pointers instead of recomputing them.",
                .helion = "Set static_shapes=True, and choose block_sizes that divide the sizes "
                          "and are long in the last dimension, so that the masks go."});
        pc_cite_share(draft, "overhead_instructions_pct", "overhead", overhead, PC_AT_LEAST,
                      MOSTLY_OVERHEAD);
    }
    pc_cite_share(draft, s->names->issue, "issue slots", s->issue, PC_AT_LEAST, PC_BOUNDING);
    /* Some indexing always remains: take half of it to go. */
    return pc_draft_fix(draft, (struct pc_fix){.loads = {[PC_LOAD_ISSUE] = overhead / 2,
                                                         [PC_LOAD_INT] = 0.5,
                                                         [PC_LOAD_SFU] = divides ? 1 : 0},
                                               .waits[PC_ON_EXECUTION] = blamed / 2});
}

const struct pc_rule pc_rule_instruction_overhead = {
    .id = "instruction_overhead",
    .kind = PC_RULE_FAULT,
    .test = test_instruction_overhead,
    .blame = PC_BLAME_OVERHEAD,
    .needs_code = true,
};

static enum pc_rule_result test_needless_fp64(const struct pc_rule_input *input,
                                              struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;
    const struct pc_workload *w = input->workload;
    const struct pc_part doubles = w->ops[PC_OP_FP64], conversions = w->ops[PC_OP_CONVERT];
    double load = fmax(s->pipes[PC_PIPE_FP64], s->pipes[PC_PIPE_SFU]);

    if (!pc_widens_to_fp64(w) || !(load >= BUSY_FP64))
        return PC_NOT_FOUND;
    pc_draft_summary(draft,
                     "Floats are widened to FP64 and back, which makes %.0f%% of the instructions.",
                     100 * (doubles.ran + w->double_conversions));
    pc_draft_advice(
        draft, input,
        (struct pc_advice){
            .any = "Write literals as floats (0.5f, not 0.5), call the float functions (expf, "
                   "sqrtf), and keep no variable a double.",
            .triton = "Keep values in float32: look for float64 tensors, accumulators and casts."});
    pc_cite_share(draft, "pipe_busy_pct", "FP64 or conversion pipe", load, PC_AT_LEAST, BUSY_FP64);
    return pc_draft_fix(
        draft, (struct pc_fix){.arithmetic = w->double_conversions + doubles.ran / 2,
                               .loads = {[PC_LOAD_FP64] = 1, [PC_LOAD_SFU] = 0.9},
                               .waits[PC_ON_EXECUTION] = doubles.blamed + conversions.blamed});
}

const struct pc_rule pc_rule_needless_fp64 = {
    .id = "needless_fp64",
    .kind = PC_RULE_FAULT,
    .test = test_needless_fp64,
    .blame = PC_BLAME_FP64,
    .needs_code = true,
};

static enum pc_rule_result test_slow_math(const struct pc_rule_input *input, struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;
    const struct pc_workload *w = input->workload;
    /* A fast function takes two or three instructions, and an exact one ten or more. */
    const double saved = 0.7;

    if (w->slow_math.ran < MUCH_SLOW_MATH || !(pc_while_active(s, pc_busiest_compute(s)) >= 0.4))
        return PC_NOT_FOUND;
    pc_draft_summary(draft,
                     "Lines with exact division, roots or transcendental functions make %.0f%% of "
                     "the instructions.",
                     100 * w->slow_math.ran);
    pc_draft_advice(
        draft, input,
        (struct pc_advice){
            .any =
                "If the tolerance allows, use the fast forms (__expf, __logf, __sinf, __fdividef, "
                "rsqrtf) or --use_fast_math. Multiply by a reciprocal that is computed once.",
            .triton = "If the tolerance allows, use tl.exp2, tl.rsqrt and tl.sigmoid in place of "
                      "libdevice's functions. Multiply by a reciprocal that is computed once.",
            .helion = "If the tolerance allows, pass fast_math=True to helion.kernel, and use "
                      "torch.exp2 and torch.rsqrt. Multiply by a reciprocal that is computed once.",
            .cute = "If the tolerance allows, pass fastmath=True. Multiply by a reciprocal that is "
                    "computed once."});
    pc_cite_share(draft, "slow_math_instructions_pct", "on those lines", w->slow_math.ran,
                  PC_AT_LEAST, MUCH_SLOW_MATH);
    return pc_draft_fix(
        draft, (struct pc_fix){
                   .arithmetic = saved * w->slow_math.ran,
                   .loads = {[PC_LOAD_FP32] = saved, [PC_LOAD_INT] = saved, [PC_LOAD_SFU] = 0.3},
                   .waits[PC_ON_EXECUTION] = saved * w->slow_math.blamed});
}

const struct pc_rule pc_rule_slow_math = {
    .id = "slow_math",
    .kind = PC_RULE_FAULT,
    .test = test_slow_math,
    .blame = PC_BLAME_SLOW_MATH,
    .needs_code = true,
};
