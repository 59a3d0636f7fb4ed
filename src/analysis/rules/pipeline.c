/* Tiled kernels whose loads, multiplies and stores take turns instead of overlapping. */
#include "analysis/rules/rules.h"

#include <math.h>

#define WAITS_FOR_TILES 0.15
#define LONG_EPILOGUE 0.15
enum { DEEP_PIPELINE = 4 };

/* How many rounds of tiles its shared memory holds; NAN if that cannot be told. */
static double stages_of(const struct pc_rule_input *input)
{
    const struct pc_signals *s = input->signals;
    const struct pc_workload *w = input->workload;
    double round_bytes =
        s->tma_bytes > 0 ? s->tma_bytes / w->tile_rounds : w->tile_bytes_per_thread * s->block_size;

    if (w->ops[PC_OP_ASYNC_COPY].ran + w->ops[PC_OP_TMA_LOAD].ran == 0)
        return 1;
    return round_bytes > 0 ? fmax(floor(s->shared_bytes / round_bytes), 1) : NAN;
}

static const char *staging_advice(const struct pc_signals *s)
{
    if (pc_has_tma(s))
        return "Load the next tiles while multiplying this one: keep 3 or 4 stages in shared "
               "memory, filled by cp.async or TMA.";
    if (pc_has_cp_async(s))
        return "Load the next tiles while multiplying this one: keep 3 or 4 stages in shared "
               "memory, filled by cp.async.";
    return "Load the next tile into registers while multiplying this one, and keep two buffers in "
           "shared memory.";
}

static void advise_overlap(const struct pc_rule_input *input, struct pc_draft *draft, double stages)
{
    if (stages >= DEEP_PIPELINE) {
        pc_draft_action(draft,
                        "It has room for %.0f stages already, so the loads are too slow: %sorder "
                        "the tiles for reuse in L2%s.",
                        stages, pc_can_double_tile(input->signals) ? "use larger tiles, and " : "",
                        pc_has_tma(input->signals) ? ", or load with TMA and multicast" : "");
    } else if (!pc_can_scale_shared(input->signals, (stages + 1) / stages)) {
        pc_draft_action(draft, "Shared memory has no room for another stage. Halve the tiles' "
                               "depth (along K), and keep twice as many stages.");
    } else if (pc_is_triton_code(input->workload) && stages >= 2) {
        bool fits = pc_can_scale_shared(input->signals, DEEP_PIPELINE / stages);

        pc_draft_action(draft, "Raise num_stages from %.0f to %.0f.", stages,
                        fits ? DEEP_PIPELINE : stages + 1);
    } else {
        pc_draft_advice(
            draft, input,
            (struct pc_advice){
                .any = staging_advice(input->signals),
                .triton = "Set num_stages=3 or 4, so that the next tiles load while this one is "
                          "multiplied.",
                .cute =
                    "Give the operands' pipeline 4 or more stages, and a warp that only loads."});
    }
}

static enum pc_rule_result test_no_overlap(const struct pc_rule_input *input,
                                           struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;
    const struct pc_workload *w = input->workload;
    double warps = s->blocks * s->block_size / s->warp_size, stages = stages_of(input);
    bool multiplies =
        w->ops[PC_OP_MMA].ran + w->ops[PC_OP_WGMMA].ran + w->ops[PC_OP_TCGEN05_MMA].ran > 0 ||
        w->multiply_adds >= 0.25;
    bool loops = w->tile_rounds >= 2 * (s->tma_bytes > 0 ? s->blocks : warps);

    if (!multiplies || !loops || w->tile_waits < WAITS_FOR_TILES || pc_schedulers_are_full(s))
        return PC_NOT_FOUND;
    pc_draft_summary(
        draft, "The multiplies wait for their tiles to arrive, for %.0f%% of the warps' time.",
        100 * w->tile_waits);
    advise_overlap(input, draft, stages);
    pc_cite_share(draft, "tile_wait_pct", "waiting for tiles", w->tile_waits, PC_AT_LEAST,
                  WAITS_FOR_TILES);
    pc_cite_count(draft, "pipeline_stages", "stages", stages, PC_AT_MOST, DEEP_PIPELINE - 1);
    /* Where warps have roles, a waiting warp is seldom an idle tensor core. */
    double exposed = w->has_warp_roles ? 0.3 : 0.85;
    struct pc_fix fix = {0};
    if (!pc_is_staged(input) && w->tile_waits >= 0.4) /* asynchronous copies would also spare L1 */
        fix.loads[PC_LOAD_L1] = w->tile_waits;
    else if (s->occupancy > 0.3) /* many blocks on an SM already cover for each other */
        exposed /= 3;
    fix.serial[PC_ON_GLOBAL] = exposed * w->tile_waits;
    return pc_draft_fix(draft, fix);
}

const struct pc_rule pc_rule_no_overlap = {
    .id = "no_overlap",
    .kind = PC_RULE_FAULT,
    .test = test_no_overlap,
    .blame = PC_BLAME_TILE_LOADS,
    .needs_code = true,
};

static enum pc_rule_result test_exposed_epilogue(const struct pc_rule_input *input,
                                                 struct pc_draft *draft)
{
    const struct pc_signals *s = input->signals;
    const struct pc_workload *w = input->workload;
    int limiter = pc_tightest_limiter(s);

    if (w->epilogue.blamed < LONG_EPILOGUE || limiter < 0 || s->blocks_allowed[limiter] > 3)
        return PC_NOT_FOUND;
    pc_draft_summary(draft,
                     "The code after the multiplies takes %.0f%% of the warps' time, while the "
                     "tensor cores idle.",
                     100 * w->epilogue.blamed);
    if (!pc_has_tma(s))
        pc_draft_action(draft, "Store the tile through shared memory, 16 bytes at a time, and read "
                               "no output that is overwritten.");
    else
        pc_draft_advice(
            draft, input,
            (struct pc_advice){
                .any = "Store the tile through shared memory, 16 bytes at a time or with TMA, and "
                       "read "
                       "no output that is overwritten. Then overlap it with the next tile, in a "
                       "persistent loop.",
                .triton = "Loop over tiles in one program for each SM, store through a tensor "
                          "descriptor, and read no output that is overwritten.",
                .helion =
                    "Try pid_type=\"persistent_blocked\" and indexing=\"tensor_descriptor\" in "
                    "the Config, and read no output that is overwritten.",
                .cute =
                    "Store with TMA, and overlap it with the next tile: "
                    "StaticPersistentTileScheduler, epilogue warps and two accumulator stages."});
    pc_cite_share(draft, "epilogue_blame_pct", "in the epilogue", w->epilogue.blamed, PC_AT_LEAST,
                  LONG_EPILOGUE);
    /* Another block on the SM multiplies meanwhile, and some of the storing always remains. */
    return pc_draft_fix(draft,
                        (struct pc_fix){.serial[PC_ON_EXECUTION] =
                                            0.6 * w->epilogue.blamed / s->blocks_allowed[limiter]});
}

const struct pc_rule pc_rule_exposed_epilogue = {
    .id = "exposed_epilogue",
    .kind = PC_RULE_FAULT,
    .test = test_exposed_epilogue,
    .blame = PC_BLAME_EPILOGUE,
    .needs_code = true,
};
