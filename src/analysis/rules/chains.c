/* Blocks that wait: for their own last step, or for another block. */
#include "analysis/rules/rules.h"
#include "analysis/source/phases.h"
#include "base/text.h"

#define LONG_CHAIN 16
/* A tiled loop loads in each of its rounds, and so could be split among blocks. */
#define STEPS_PER_LOAD 2
#define MOST_OF_A_BLOCK 0.5
#define LONG_SPIN 0.15

static bool is_step_of_chain(const struct pc_phase *phase)
{
    return phase->barriers > STEPS_PER_LOAD * phase->global_loads;
}

static double chain_steps(const struct pc_phases *phases, double *share)
{
    double steps = 0;

    *share = 0;
    for (size_t i = 0; i < phases->count; i++) {
        if (is_step_of_chain(&phases->items[i])) {
            steps += phases->items[i].barriers;
            *share += phases->items[i].share;
        }
    }
    return steps;
}

static bool has_many_steps(const struct pc_rule_input *input)
{
    const struct pc_part *ops = input->workload->ops;
    double share, steps = chain_steps(&input->phases, &share);
    double loads = ops[PC_OP_GLOBAL_LOAD].ran + ops[PC_OP_ASYNC_COPY].ran + ops[PC_OP_TMA_LOAD].ran;

    /* A tiled loop has its loads in one phase, and its multiplies in the next. */
    return loads <= ops[PC_OP_BARRIER].ran && steps >= LONG_CHAIN && share >= MOST_OF_A_BLOCK;
}

static bool is_narrow(const struct pc_phase *phase, const struct pc_phases *phases)
{
    return round(phase->working_warps) <= phases->block_warps / 2;
}

/* Steps within a warp need no barrier. They show as phases that few warps work through on chip. */
static double narrow_share(const struct pc_phases *phases)
{
    double share = 0;

    for (size_t i = 0; i < phases->count; i++) {
        const struct pc_phase *phase = &phases->items[i];

        if (phase->global_loads < 1 && is_narrow(phase, phases))
            share += phase->share * (1 - phase->spinning);
    }
    return share;
}

static double spinning_share(const struct pc_phases *phases)
{
    double share = 0;

    for (size_t i = 0; i < phases->count; i++)
        share += phases->items[i].share * phases->items[i].spinning;
    return share;
}

bool pc_blocks_take_turns(const struct pc_rule_input *input)
{
    return spinning_share(&input->phases) >= MOST_OF_A_BLOCK;
}

bool pc_is_serial_chain(const struct pc_rule_input *input)
{
    const struct pc_signals *s = input->signals;

    if (input->workload->tile_waits >= 0.1 || pc_is_staged(input))
        return false;
    /* With several waves, other blocks fill the gaps, and the chain's length is not the time. */
    return (has_many_steps(input) || narrow_share(&input->phases) >= MOST_OF_A_BLOCK) &&
           s->waves <= 1 && !(pc_while_active(s, pc_busiest_unit(s)) >= PC_BOUNDING);
}

const struct pc_phase *pc_narrowest_phase(const struct pc_phases *phases)
{
    const struct pc_phase *narrowest = NULL;
    double most = 0;

    for (size_t i = 0; i < phases->count; i++) {
        const struct pc_phase *phase = &phases->items[i];
        double idle = 1 - phase->working_warps / phases->block_warps;

        if (idle >= 0.5 && idle * phase->share > most) {
            most = idle * phase->share;
            narrowest = phase;
        }
    }
    return narrowest;
}

static void point_at(struct pc_draft *draft, const struct pc_phase *phase)
{
    if (!phase->hottest.file)
        return;
    draft->finding.lines[0] = phase->hottest;
    draft->finding.lines[0].share = phase->share;
    draft->finding.line_count = 1;
}

static enum pc_rule_result test_serial_chain(const struct pc_rule_input *input,
                                             struct pc_draft *draft)
{
    if (!pc_is_serial_chain(input))
        return PC_NOT_FOUND;

    const struct pc_phase *longest = pc_longest_phase(&input->phases);
    double share, steps = chain_steps(&input->phases, &share);
    char chain[64] = "steps on a few of its warps";
    if (has_many_steps(input)) {
        pc_format(chain, sizeof chain, "%.0f steps between barriers", steps);
        pc_cite_count(draft, "chain_steps", "steps", round(steps), PC_AT_LEAST, LONG_CHAIN);
    } else {
        share = narrow_share(&input->phases);
    }
    pc_draft_summary(
        draft,
        "Each block runs a chain of %s, which more blocks would not shorten. Its longest phase "
        "takes %.0f%% of the time, with %.0f of %.0f warps at work.",
        chain, 100 * longest->share, longest->working_warps, input->phases.block_warps);
    if (is_narrow(longest, &input->phases))
        pc_draft_action(draft, "Shorten that phase: share it among all the warps, or let the "
                               "others start on the next step meanwhile.");
    else
        pc_draft_action(draft, "Make the steps fewer or shorter: handle several columns or items "
                               "in each, keep a step's values in one warp's registers, and leave "
                               "the updates that can wait to one matrix product.");
    pc_cite_share(draft, "chain_time_pct", "in the chain", share, PC_AT_LEAST, MOST_OF_A_BLOCK);
    point_at(draft, longest);
    /* Take the chain to become half as long. */
    return pc_draft_fix(
        draft, (struct pc_fix){.serial[PC_ON_OTHER_WARPS] = share / 2, .hidden = share / 2});
}

const struct pc_rule pc_rule_serial_chain = {
    .id = "serial_chain",
    .kind = PC_RULE_FAULT,
    .test = test_serial_chain,
    .needs_code = true,
};

static enum pc_rule_result test_spin_wait(const struct pc_rule_input *input, struct pc_draft *draft)
{
    const struct pc_phase *worst = NULL;
    double spinning = spinning_share(&input->phases);

    for (size_t i = 0; i < input->phases.count; i++) {
        const struct pc_phase *phase = &input->phases.items[i];

        if (!worst || phase->share * phase->spinning > worst->share * worst->spinning)
            worst = phase;
    }
    if (!worst || spinning < LONG_SPIN)
        return PC_NOT_FOUND;
    pc_draft_summary(
        draft, "Blocks spend %.0f%% of their time in a loop that waits for another block's result.",
        100 * spinning);
    pc_draft_action(
        draft, "Publish each block's result as early as it is known, and do all that does not need "
               "the other's before waiting. Larger tiles make fewer blocks wait in turn.");
    pc_cite_share(draft, "spin_time_pct", "spinning", spinning, PC_AT_LEAST, LONG_SPIN);
    point_at(draft, worst);
    /* The block's other warps wait at a barrier meanwhile. */
    return pc_draft_fix(draft, (struct pc_fix){.serial[PC_ON_OTHER_WARPS] = spinning});
}

const struct pc_rule pc_rule_spin_wait = {
    .id = "spin_wait",
    .kind = PC_RULE_FAULT,
    .test = test_spin_wait,
    .needs_code = true,
};
