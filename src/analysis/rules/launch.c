/* Faults in the shape of a launch: too short, too few blocks, uneven, or too few warps. */
#include "analysis/rules/amd.h"
#include "analysis/rules/rules.h"

#define SHORT_LAUNCH_NS (4 * PC_LAUNCH_COST_NS)
#define PART_OF_A_WAVE 0.75
#define OVERLAPPING 1.25
/* Even grids leave the SMs idle for a few percent. */
#define UNEVEN 0.15
#define FEW_WARPS 0.4
#define LOW_LIMIT 0.5
#define NARROW_BLOCK_WARPS 2
/* A GPU starts about one block a cycle, and at this rate that no longer holds it back. */
#define EASY_BLOCKS_PER_CYCLE 0.25
#define MOST_GROWTH 1024
/* The driver sizes shared memory to the other limits, so a tie means little below this. */
#define BIG_TILE_BYTES 32768

static enum pc_rule_result test_launch_overhead(const struct pc_rule_input *input,
                                                struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;

    if (!(s->duration_ns > 0))
        return PC_NOT_JUDGED;
    if (s->duration_ns > SHORT_LAUNCH_NS)
        return PC_NOT_FOUND;
    pc_draft_summary(draft, "A launch lasts only %.1f µs, %s.", s->duration_ns / 1000,
                     s->duration_ns < 3000 ? "little or no more than an empty one"
                                           : "and an empty one takes 2 to 3 µs");
    if (input->call.is_only_launch)
        pc_draft_action(draft, "It is the call's only launch, so that part stays. Faster code can "
                               "shorten only the rest.");
    else
        pc_draft_action(draft, "Fuse it with its neighbours or batch the work: fewer launches help "
                               "more than faster code.");
    pc_cite(draft, (struct pc_figure){s->names->duration, "duration", PC_FIGURE_NS, s->duration_ns},
            PC_AT_MOST, SHORT_LAUNCH_NS);
    /* Nothing can be done about it, so it leads only where it is most of the time. */
    if (input->call.is_only_launch && s->duration_ns > 2 * PC_LAUNCH_COST_NS)
        return pc_draft_hint(draft);
    return pc_draft_fix(draft, (struct pc_fix){.removes_launch = true});
}

const struct pc_rule pc_rule_launch_overhead = {
    .id = "launch_overhead",
    .kind = PC_RULE_FIXED_COST,
    .test = test_launch_overhead,
};

/* The share of the waiting that a full SM would hide; 0 if it has warps enough. */
static double hidden_by_warps(const struct pc_signals *s)
{
    double busiest = pc_while_active(s, pc_busiest_unit(s));

    if (pc_is_missing(busiest) || pc_is_missing(s->occupancy))
        return NAN;
    if (s->occupancy > FEW_WARPS || busiest >= PC_BOUNDING)
        return 0;
    return 1 - s->occupancy;
}

static void cite_occupancy(const struct pc_signals *s, struct pc_draft *draft)
{
    pc_cite_share(draft, s->names->occupancy, "occupancy", s->occupancy, PC_AT_MOST, FEW_WARPS);
}

static enum pc_rule_result test_small_grid(const struct pc_rule_input *input,
                                           struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;
    struct pc_fix fix = {0};

    if ((pc_is_missing(s->blocks) || pc_is_missing(s->sms)) && pc_is_missing(s->waves))
        return PC_NOT_JUDGED;
    if (pc_is_serial_chain(input) || pc_blocks_take_turns(input))
        return PC_NOT_FOUND;
    /* ncu runs a launch alone, but in the call others may fill the SMs that it leaves. */
    double at_once = input->call.launches_at_once >= OVERLAPPING ? input->call.launches_at_once : 1;
    double blocks = at_once * s->blocks, waves = at_once * s->waves;
    /* More blocks add warps only to the slots that are now empty. */
    if (waves <= PART_OF_A_WAVE && !pc_is_staged(input))
        fix.hidden = fmin(pc_or(hidden_by_warps(s), 0), 1 - waves);
    if (blocks < s->sms) {
        fix.idle = 1 - blocks / s->sms;

        bool lacks_warps = fix.hidden > fix.idle + 0.1;
        if (lacks_warps && fix.idle < UNEVEN)
            pc_draft_summary(draft,
                             "The grid has %.0f blocks for %.0f SMs, and one block has too few "
                             "warps to hide latency.",
                             s->blocks, s->sms);
        else
            pc_draft_summary(draft, "The grid has %.0f block%s for %.0f SMs, so %.0f sit idle%s.",
                             s->blocks, s->blocks == 1 ? "" : "s", s->sms, s->sms - blocks,
                             lacks_warps ? ", and the rest have too few warps to hide latency"
                                         : "");
        /* The new blocks go to the idle SMs first. */
        fix.hidden = fmax(1 - (1 - fix.hidden) / (1 - fix.idle), 0);
        pc_cite_count(draft, s->names->blocks, "blocks", s->blocks, PC_AT_MOST, s->sms);
    } else {
        pc_draft_summary(
            draft, "The grid fills %.0f%% of the GPU's block slots: too few warps to hide latency.",
            100 * s->waves);
        pc_cite_count(draft, s->names->waves, "waves", s->waves, PC_AT_MOST, PART_OF_A_WAVE);
    }
    if (at_once > 1)
        pc_draft_summary(draft,
                         "%.1f launches run at once, but grids of %.0f blocks still leave much of "
                         "the GPU empty.",
                         at_once, s->blocks);
    pc_draft_action(draft, "Launch more blocks: give each a smaller piece, or split a long loop or "
                           "reduction across blocks.");
    if (fix.hidden > 0 && s->block_size <= NARROW_BLOCK_WARPS * s->warp_size &&
        pc_is_triton_code(input->workload)) {
        pc_draft_more(draft, " Raise num_warps to 4 or 8 too.");
        draft->finding.qualifier = "narrow_blocks";
    }
    cite_occupancy(s, draft);
    return pc_draft_fix(draft, fix);
}

const struct pc_rule pc_rule_small_grid = {
    .id = "small_grid",
    .kind = PC_RULE_FAULT,
    .test = test_small_grid,
};

static enum pc_rule_result test_tail_wave(const struct pc_rule_input *input, struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;
    /* Without its counter, take the busiest SM to work for all but the launch's fixed cost. */
    double longest = pc_or(s->longest_active, 1 - PC_LAUNCH_COST_NS / s->duration_ns);

    /* The next launch fills the tail of one that it overlaps. */
    if (s->blocks < s->sms || input->call.launches_at_once >= OVERLAPPING)
        return PC_NOT_FOUND;
    if (pc_is_missing(s->active) || pc_is_missing(longest))
        return PC_NOT_JUDGED;
    /* It could just as well be a grid that is too small. */
    if (pc_is_missing(s->sms) && !(s->waves >= 1))
        return PC_NOT_JUDGED;

    double idle = longest > 0 ? 1 - s->active / longest : 0;
    double unfilled = s->waves > 1 ? 1 - s->waves / ceil(s->waves) : 0;
    /* The slots that the last wave leaves empty count only as far as occupancy shows them. */
    double thinned = fmin(unfilled, 1 - s->occupancy / s->occupancy_limit);
    thinned = fmin(thinned, 1 - pc_busiest_unit(s) / PC_DRAM_REACH);
    if (idle < UNEVEN && thinned < UNEVEN)
        return PC_NOT_FOUND;
    if (unfilled >= fmax(UNEVEN, idle / 2)) {
        pc_draft_summary(draft,
                         "The grid is %.2f waves, and the last one leaves most of the GPU waiting.",
                         s->waves);
        pc_draft_action(draft, "Size the grid to whole waves, or use smaller blocks of work so "
                               "that the last wave matters less.");
    } else {
        pc_draft_summary(
            draft,
            "Work is spread unevenly: SMs idle %.0f%% of the time while the last blocks finish.",
            100 * idle);
        pc_draft_action(
            draft, "Even out the work: split the longest blocks, or use many more, smaller ones.");
    }
    pc_cite_share(draft, "sm_idle_pct", "SMs idle", idle, PC_AT_LEAST, UNEVEN);
    pc_cite_share(draft, "unfilled_slots_pct", "block slots unfilled", unfilled, PC_AT_LEAST,
                  UNEVEN);
    return pc_draft_fix(
        draft,
        (struct pc_fix){.idle = idle, .serial[PC_ON_OTHER_WARPS] = (thinned - idle) / (1 - idle)});
}

const struct pc_rule pc_rule_tail_wave = {
    .id = "tail_wave",
    .kind = PC_RULE_FAULT,
    .test = test_tail_wave,
    .lowers_floor = true,
};

static void name_limiter(const struct pc_rule_input *input, struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;
    int limiter = pc_tightest_limiter(s);
    double percent = 100 * s->occupancy_limit;
    bool big_tile_ties =
        s->shared_bytes > BIG_TILE_BYTES &&
        s->blocks_allowed[PC_LIMITER_REGISTERS] == s->blocks_allowed[PC_LIMITER_SHARED_MEMORY];

    draft->finding.qualifier = limiter < 0 ? NULL : pc_limiters[limiter].id;
    if (limiter == PC_LIMITER_REGISTERS && big_tile_ties) {
        pc_draft_summary(
            draft,
            "Registers and shared memory each cap occupancy at %.0f%%, too low to hide latency.",
            percent);
        pc_draft_action(
            draft,
            "Use smaller tiles, which need less of both; or keep more loads in flight per warp.");
    } else if (limiter == PC_LIMITER_SHARED_MEMORY && s->shared_bytes > 0) {
        pc_draft_summary(draft,
                         "%.0f KiB of shared memory per block caps occupancy at %.0f%%, too low to "
                         "hide latency.",
                         s->shared_bytes / 1024, percent);
        pc_draft_action(draft, "Use less shared memory per block (smaller tiles, fewer stages), or "
                               "more threads per block.");
    } else if (limiter == PC_LIMITER_REGISTERS && s->registers > 0) {
        pc_draft_summary(
            draft, "%.0f registers per thread cap occupancy at %.0f%%, too low to hide latency.",
            s->registers, percent);
        pc_draft_advice(
            draft, input,
            (struct pc_advice){
                .any = "Keep fewer values live per thread (smaller tiles, less unrolling).",
                /* A tighter bound would only add to the spills. */
                .cuda = s->spills > 0 ? NULL
                                      : "Keep fewer values live per thread (smaller tiles, less "
                                        "unrolling), or set __launch_bounds__.",
                .hip = "Keep fewer values live per thread (smaller tiles, less unrolling), or ask "
                       "for more wavefronts: __launch_bounds__ in HIP, waves_per_eu in Triton.",
                .triton =
                    pc_can_add_warps(s)
                        ? "Give each thread fewer values: raise num_warps, or shrink the block."
                        : "Give each thread fewer values: shrink the block."});
    } else if (limiter == PC_LIMITER_BLOCKS && s->block_size > 0) {
        pc_draft_summary(
            draft, "Blocks of %.0f threads cap occupancy at %.0f%%: an SM holds only %.0f blocks.",
            s->block_size, percent, s->blocks_allowed[limiter]);
        pc_draft_action(draft,
                        "Use 128 to 256 threads per block. In Triton that is num_warps=4 or 8, "
                        "and a block that is as many times as large.");
    } else {
        pc_draft_summary(draft,
                         "A block's resources cap occupancy at %.0f%%, too low to hide latency.",
                         percent);
        pc_draft_action(draft, "Make blocks need less, so that more of them fit on an SM.");
    }
}

void pc_advise_growth(struct pc_draft *draft, const struct pc_rule_input *input, int least)
{
    const struct pc_signals *s = input->signals;
    double cycles_at_floor =
        s->cycles * pc_or(input->floor.ns / s->duration_ns, pc_busiest_unit(s));
    double needed = s->blocks / (EASY_BLOCKS_PER_CYCLE * cycles_at_floor);
    int growth = least;

    while (growth < needed && growth < MOST_GROWTH)
        growth *= 2;
    draft->finding.growth = growth;
    if (input->workload->language == PC_LANGUAGE_HELION)
        pc_draft_action(draft,
                        "Make the tile %d times as large (block_sizes), in its last dimension "
                        "first, with the same num_warps.",
                        growth);
    else if (input->workload->language == PC_LANGUAGE_TRITON)
        pc_draft_action(draft,
                        "Make the block %d times as large with the same num_warps, or loop over "
                        "several blocks in each program.",
                        growth);
    else
        pc_draft_action(
            draft, "Give each block %d times as much work, spread evenly over its warps.", growth);
}

/* A cap that is far from being reached is not what keeps the warps few. */
static bool blocks_end_too_soon(const struct pc_rule_input *input)
{
    const struct pc_signals *s = input->signals;

    if (!(s->occupancy <= s->occupancy_limit / 2))
        return false;
    if (s->occupancy_limit > LOW_LIMIT)
        return true;
    /* More threads cure both in CUDA. In Triton they only share out the same work. */
    if (pc_tightest_limiter(s) == PC_LIMITER_BLOCKS && !pc_is_triton_code(input->workload))
        return false;
    return s->waves >= PC_MANY_WAVES;
}

static enum pc_rule_result test_low_occupancy(const struct pc_rule_input *input,
                                              struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;
    double hidden = hidden_by_warps(s);

    if (pc_is_missing(hidden))
        return s->is_amd ? pc_test_occupancy_limit(input, draft) : PC_NOT_JUDGED;
    /* A part of a wave is a small grid, and stages hide latency without warps. */
    if (hidden <= 0 || s->waves <= PART_OF_A_WAVE || pc_is_staged(input))
        return PC_NOT_FOUND;
    if (pc_is_missing(s->occupancy_limit))
        return PC_NOT_JUDGED;
    draft->finding.qualifier_key = "limiter";

    bool ends_too_soon = blocks_end_too_soon(input);
    if (ends_too_soon) {
        draft->finding.qualifier = "block_lifetime";
        pc_draft_summary(
            draft, "Occupancy is %.0f%% of a possible %.0f%%: warps end faster than blocks start.",
            100 * s->occupancy, 100 * s->occupancy_limit);
        pc_advise_growth(draft, input, 4);
    } else if (s->occupancy_limit <= LOW_LIMIT) {
        name_limiter(input, draft);
    } else {
        return PC_NOT_FOUND;
    }
    cite_occupancy(s, draft);
    if (!ends_too_soon)
        pc_cite_share(draft, s->names->occupancy_limit, "its limit", s->occupancy_limit, PC_AT_MOST,
                      LOW_LIMIT);
    pc_cite_share(draft, "busiest_unit_pct", "busiest unit", pc_busiest_unit(s), PC_AT_MOST,
                  PC_BOUNDING);
    /* Registers are given up at a price, so count on only one block more. */
    if (pc_tightest_limiter(s) == PC_LIMITER_REGISTERS && !ends_too_soon)
        hidden = fmin(hidden, 1 / (s->blocks_allowed[PC_LIMITER_REGISTERS] + 1));
    /* With under two waves, only the blocks that now wait could join those that run. */
    if (s->waves > 1 && s->waves < 2)
        hidden = fmin(hidden, 1 - 1 / s->waves);
    return pc_draft_fix(draft, (struct pc_fix){.hidden = hidden});
}

const struct pc_rule pc_rule_low_occupancy = {
    .id = "low_occupancy",
    .kind = PC_RULE_FAULT,
    .test = test_low_occupancy,
};
