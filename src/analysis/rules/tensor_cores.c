/* Matrix products and convolutions that run on the FP32 or FP16 pipe. */
#include "analysis/rules/amd.h"
#include "analysis/rules/precisions.h"
#include "analysis/rules/rules.h"

#include <math.h>

/* Of the instructions. A product with no tiles has two loads and their indexing for each. */
#define MOSTLY_PRODUCTS 0.4
#define SOME_PRODUCTS 0.15
#define MUCH_REUSE 16
/* For each byte of DRAM traffic. A stencil has a few, and a convolution over channels hundreds. */
#define DENSE 16
#define IDLE_TENSOR 0.1
#define BUSY_FP32 0.3
/* A tensor core reads each operand once, where scalar code with a 4x4 tile reads it 16 times. */
#define WITH_NEW_LAYOUT 0.9

static struct pc_precision_choice choice_for(const struct pc_rule_input *input)
{
    struct pc_precision_choice choice = {.tried = input->call.precisions,
                                         .compute_capability = input->signals->compute_capability};

    if (input->workload->language == PC_LANGUAGE_TRITON)
        choice.dialect = PC_DIALECT_TRITON;
    if (input->workload->language == PC_LANGUAGE_HELION)
        choice.dialect = PC_DIALECT_HELION;
    return choice;
}

static bool is_fp32_dot(const struct pc_workload *w)
{
    return w->has_dot && pc_is_triton_code(w) && !w->has_half_data;
}

static void advise_tensor_cores(const struct pc_rule_input *input, struct pc_draft *draft)
{
    const struct pc_precision_choice choice = choice_for(input);
    char types[sizeof draft->action];

    if (is_fp32_dot(input->workload))
        pc_draft_action(draft, "Its dot is in exact FP32, which the tensor cores lack. Keep each "
                               "side of the tiles at 16 or more.");
    else
        pc_draft_advice(draft, input,
                        (struct pc_advice){.any = "Multiply tiles with mma or a library; a "
                                                  "convolution is a product over channels "
                                                  "and taps.",
                                           .triton = "Multiply tiles with tl.dot; a convolution is "
                                                     "a product over channels and taps.",
                                           .helion = "Multiply tiles with hl.dot; a convolution is "
                                                     "a product over channels and taps.",
                                           .cute = "Use a tensor-core MMA atom."});
    if (input->workload->has_half_data)
        return;
    pc_advise_precision(types, sizeof types, &choice);
    pc_draft_more(draft, " Accumulate in FP32. ");
    pc_draft_more(draft, types);
}

/* Its code is not ours to decode, but its name says what it does. The caller is advised later. */
static enum pc_rule_result test_library_product(const struct pc_signals *s, struct pc_draft *draft)
{
    double fp32 = s->pipes[PC_PIPE_FP32];

    if (!(fp32 >= BUSY_FP32 && s->pipes[PC_PIPE_TENSOR] < IDLE_TENSOR))
        return PC_NOT_FOUND;
    pc_draft_summary(draft, "It multiplies on the FP32 pipe, and the tensor cores are idle.");
    pc_cite_share(draft, "pipe_busy_pct", "FP32 pipe", fp32, PC_AT_LEAST, BUSY_FP32);
    return pc_draft_fix(draft, pc_fix_by_tensor_cores(fmin(fp32 / s->issue, 1)));
}

static enum pc_rule_result test_tensor_cores_unused(const struct pc_rule_input *input,
                                                    struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;
    const struct pc_workload *w = input->workload;
    const struct pc_precision_choice choice = choice_for(input);

    if (!w->has_half_data && !pc_can_narrow(&choice))
        return PC_NOT_FOUND;
    if (!w->is_decoded)
        return input->call.is_library_product && input->call.has_tests
                   ? test_library_product(s, draft)
                   : PC_NOT_FOUND;

    double reuse = (w->loaded_bytes + w->shared_loaded_bytes) / fmax(input->floor.read_bytes, 1);
    double products = w->multiply_adds * w->instructions * s->warp_size;
    bool is_dense = products >= DENSE * (input->floor.read_bytes + s->dram_written_bytes);
    bool surely_can = w->has_dot || w->has_half_data;
    double least = is_dense ? SOME_PRODUCTS : MOSTLY_PRODUCTS;

    if (w->multiply_adds < least || reuse < MUCH_REUSE || s->pipes[PC_PIPE_TENSOR] >= IDLE_TENSOR)
        return PC_NOT_FOUND;
    /* Otherwise it may be a stencil; or, with roots and exponentials, forces between particles. */
    if (!surely_can && !(is_dense && w->ops[PC_OP_MUFU].ran < w->multiply_adds / 20))
        return PC_NOT_FOUND;
    pc_draft_summary(draft,
                     "Scalar multiply-adds on reused operands make %.0f%% of the instructions: a "
                     "matrix product or a convolution, it seems, that is not on the tensor cores.",
                     100 * w->multiply_adds);
    advise_tensor_cores(input, draft);
    pc_cite_share(draft, "multiply_add_instructions_pct", "multiply-adds", w->multiply_adds,
                  PC_AT_LEAST, least);
    pc_cite_share(draft, "tensor_pipe_pct", "tensor pipe", s->pipes[PC_PIPE_TENSOR], PC_AT_MOST,
                  IDLE_TENSOR);
    /* It may need every bit of FP32, and only a task's tests can tell. */
    draft->is_conditional = !surely_can && !input->call.has_tests;
    /* The loads of the operands go with the multiply-adds, as does the indexing for them. */
    struct pc_fix fix = pc_fix_by_tensor_cores(fmax(w->multiply_adds, MOSTLY_PRODUCTS));
    /* Triton then lays the operands out anew, so their conflicts and spills go too. */
    if (is_fp32_dot(w))
        fix.loads[PC_LOAD_L1] = fix.hidden = WITH_NEW_LAYOUT;
    return pc_draft_fix(draft, fix);
}

const struct pc_rule pc_rule_tensor_cores_unused = {
    .id = "tensor_cores_unused",
    .kind = PC_RULE_FAULT,
    .test = test_tensor_cores_unused,
    .test_on_amd = pc_test_matrix_cores_unused,
    .blame = PC_BLAME_MULTIPLY_ADDS,
    .lowers_floor = true,
};
