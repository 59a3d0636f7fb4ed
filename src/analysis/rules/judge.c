#include "analysis/rules/judge.h"

#include <stdlib.h>

#include "analysis/rules/amd.h"
#include "base/text.h"

/* A smaller gain is within the error of the estimates, which is less with decoded instructions. */
#define LARGE_GAIN 0.15
#define SMALL_GAIN 0.05
/* Times its floor: up to the first a kernel is done, and from the second its roof is avoidable. */
#define NEAR_FLOOR 1.15
#define FAR_FROM_FLOOR 1.5

extern const struct pc_rule pc_rule_launch_overhead, pc_rule_atomic_contention,
    pc_rule_local_memory, pc_rule_uncoalesced_access, pc_rule_bank_conflicts, pc_rule_small_grid,
    pc_rule_tail_wave, pc_rule_divergence, pc_rule_low_occupancy, pc_rule_barrier_wait,
    pc_rule_redundant_loads, pc_rule_narrow_accesses, pc_rule_little_work_per_thread,
    pc_rule_instruction_overhead, pc_rule_tensor_cores_unused, pc_rule_needless_fp64,
    pc_rule_slow_math, pc_rule_no_overlap, pc_rule_exposed_epilogue, pc_rule_memory_latency,
    pc_rule_dram_bandwidth, pc_rule_cache_bandwidth, pc_rule_compute_pipe, pc_rule_unaligned_lds;

/* Among findings of equal saving, the earlier is told first. */
static const struct pc_rule *const rules[] = {
    &pc_rule_launch_overhead,      &pc_rule_atomic_contention,
    &pc_rule_local_memory,         &pc_rule_uncoalesced_access,
    &pc_rule_bank_conflicts,       &pc_rule_unaligned_lds,
    &pc_rule_small_grid,           &pc_rule_tail_wave,
    &pc_rule_divergence,           &pc_rule_low_occupancy,
    &pc_rule_barrier_wait,         &pc_rule_redundant_loads,
    &pc_rule_narrow_accesses,      &pc_rule_little_work_per_thread,
    &pc_rule_instruction_overhead, &pc_rule_tensor_cores_unused,
    &pc_rule_needless_fp64,        &pc_rule_slow_math,
    &pc_rule_no_overlap,           &pc_rule_exposed_epilogue,
    &pc_rule_memory_latency,       &pc_rule_dram_bandwidth,
    &pc_rule_cache_bandwidth,      &pc_rule_compute_pipe,
};

enum { RULE_COUNT = PC_COUNT(rules) };

/* The order in which findings are told. */
enum tier { LARGE_FAULTS, OTHER_FAULTS, THE_ROOF, AFTERTHOUGHTS, SYMPTOMS };

/* What came of one rule. */
struct ruling {
    const struct pc_rule *rule;
    size_t position;
    struct pc_draft draft;
    double saving;               /* the raw one, as far as the floor allows */
    const struct pc_rule *cause; /* the finding that explains this one, or NULL */
    enum pc_rule_result result;
    enum tier tier;
};

static bool is_roof(const struct ruling *ruling)
{
    return ruling->rule->kind == PC_RULE_MEMORY_ROOF || ruling->rule->kind == PC_RULE_COMPUTE_ROOF;
}

static bool can_explain(const struct ruling *cause, const struct ruling *symptom)
{
    for (size_t i = 0; i < PC_MOST_CAUSES; i++)
        if (pc_equal(symptom->rule->explained_by[i], cause->rule->id))
            return true;
    return false;
}

/* Only the roof that the kernel is nearest to is told. Returns it, or NULL. */
static const struct ruling *keep_nearest_roof(struct ruling rulings[RULE_COUNT])
{
    const struct ruling *nearest = NULL;

    for (struct ruling *ruling = rulings; ruling < rulings + RULE_COUNT; ruling++)
        if (is_roof(ruling) && ruling->result == PC_FOUND &&
            (!nearest || ruling->draft.raw_saving > nearest->draft.raw_saving))
            nearest = ruling;
    for (struct ruling *ruling = rulings; ruling < rulings + RULE_COUNT; ruling++)
        if (is_roof(ruling) && ruling->result == PC_FOUND && ruling != nearest)
            ruling->result = PC_NOT_FOUND;
    return nearest;
}

static void drop_minor_findings(struct ruling rulings[RULE_COUNT],
                                const struct pc_rule_input *input, bool is_at_roof)
{
    double above_floor = 1 - input->floor.ns / input->signals->duration_ns, fixed = 0;
    double least = input->workload->is_decoded ? SMALL_GAIN : LARGE_GAIN;

    for (struct ruling *ruling = rulings; ruling < rulings + RULE_COUNT; ruling++)
        if (ruling->rule->kind == PC_RULE_FIXED_COST && ruling->result == PC_FOUND)
            fixed += ruling->draft.raw_saving;
    for (struct ruling *ruling = rulings; ruling < rulings + RULE_COUNT; ruling++) {
        bool is_last_resort = ruling->rule->kind == PC_RULE_LAST_RESORT;

        ruling->saving = ruling->draft.raw_saving;
        /* Warps wait at any roof, so their waiting is no news there. */
        if (is_last_resort && is_at_roof)
            ruling->result = PC_NOT_FOUND;
        if (ruling->result != PC_FOUND || (ruling->rule->kind != PC_RULE_FAULT && !is_last_resort))
            continue;
        /* No change to the code shortens the fixed part of a launch. */
        ruling->draft.raw_saving *= 1 - fixed;
        ruling->saving = ruling->rule->lowers_floor ? ruling->draft.raw_saving
                                                    : fmin(ruling->draft.raw_saving, above_floor);
        if (ruling->saving < (fixed > 0 ? LARGE_GAIN : least) && (!is_last_resort || fixed > 0))
            ruling->result = PC_NOT_FOUND;
    }
}

/* A cause explains a roof if its own saving is large, and anything else with half of the saving. */
static const struct pc_rule *cause_of(const struct ruling *symptom,
                                      const struct ruling rulings[RULE_COUNT])
{
    double least = is_roof(symptom) ? 0 : symptom->draft.raw_saving / 2;
    const struct pc_rule *cause = NULL;

    for (const struct ruling *other = rulings; other < rulings + RULE_COUNT; other++) {
        if (other->result != PC_FOUND || other->draft.is_hint ||
            (is_roof(symptom) && other->saving < LARGE_GAIN))
            continue;
        if (can_explain(other, symptom) && other->draft.raw_saving > least) {
            least = other->draft.raw_saving;
            cause = other->rule;
        }
    }
    return cause;
}

/* A roof is only as good as the work that reaches it. */
static bool may_hide_waste(const struct ruling *roof, const struct ruling rulings[RULE_COUNT])
{
    for (const struct ruling *other = rulings; other < rulings + RULE_COUNT; other++)
        if (other->rule->is_waste && other->result == PC_NOT_JUDGED && can_explain(other, roof))
            return true;
    return false;
}

static enum tier tier_of(const struct ruling *ruling, const struct ruling *roof, double floor_ratio)
{
    if (ruling->cause)
        return SYMPTOMS;
    if (is_roof(ruling))
        return THE_ROOF;
    bool is_done = roof && (roof->draft.raw_saving >= PC_AT_ROOF || floor_ratio <= NEAR_FLOOR);
    if (ruling->draft.is_hint || (ruling->saving < LARGE_GAIN && is_done))
        return AFTERTHOUGHTS;
    return ruling->saving >= LARGE_GAIN && !ruling->rule->is_redesign ? LARGE_FAULTS : OTHER_FAULTS;
}

static int by_importance(const void *a, const void *b)
{
    const struct ruling *first = *(const struct ruling *const *)a;
    const struct ruling *second = *(const struct ruling *const *)b;

    if (first->tier != second->tier)
        return first->tier < second->tier ? -1 : 1;
    if (first->draft.raw_saving != second->draft.raw_saving)
        return first->draft.raw_saving > second->draft.raw_saving ? -1 : 1;
    return first->position < second->position ? -1 : 1;
}

/*
 * "Latency" says that no unit is saturated, which takes a counter for each, or a tiny launch. The
 * issue slots stand in for the math pipes only when a finding shows what the warps wait for.
 */
static enum pc_bound bound_of(const struct ruling *roof, const struct ruling rulings[RULE_COUNT],
                              const struct pc_signals *s)
{
    bool knows_compute = !pc_is_missing(s->sm);

    if (roof)
        return roof->rule->kind == PC_RULE_COMPUTE_ROOF ? PC_BOUND_COMPUTE : PC_BOUND_MEMORY;
    for (const struct ruling *ruling = rulings; ruling < rulings + RULE_COUNT; ruling++) {
        if (ruling->result != PC_FOUND)
            continue;
        if (ruling->rule->kind == PC_RULE_FIXED_COST)
            return PC_BOUND_LATENCY;
        knows_compute |= !pc_is_missing(s->issue);
    }
    /* ncu's summary can show a saturated memory unit, without saying which. */
    if (pc_is_missing(s->dram + s->l2 + s->l1) && s->memory >= PC_BOUNDING)
        return PC_BOUND_MEMORY;
    return pc_knows_memory_loads(s) && knows_compute ? PC_BOUND_LATENCY : PC_BOUND_UNKNOWN;
}

/* A roof is a reason to stop only if the work that fills it is needed. */
static void set_against_floor(struct pc_finding *roof, const struct pc_rule_input *input,
                              struct pc_arena *arena)
{
    double ratio = input->signals->duration_ns / input->floor.ns;

    if (ratio <= NEAR_FLOOR) {
        roof->action = pc_arena_printf(arena, "Stop tuning this kernel: it is near its floor. %s",
                                       roof->action);
    } else if (ratio >= FAR_FROM_FLOOR) {
        roof->summary =
            pc_arena_printf(arena, "%s %s", roof->summary, pc_what_fills_roof(roof, input, arena));
        /* Redesigns have gained about the square root of what the floor allowed. */
        roof->saving = 1 - 1 / sqrt(ratio);
    }
}

static struct pc_finding finding_of(const struct ruling *ruling,
                                    const struct ruling rulings[RULE_COUNT],
                                    const struct pc_rule_input *input, struct pc_arena *arena)
{
    struct pc_finding finding = ruling->draft.finding;
    bool is_doubtful = is_roof(ruling) && !ruling->cause && may_hide_waste(ruling, rulings);

    finding.id = ruling->rule->id;
    finding.is_roof = is_roof(ruling);
    finding.summary =
        pc_arena_printf(arena, "%s%s", ruling->draft.summary,
                        is_doubtful ? " These counters cannot say how much of that is waste." : "");
    finding.action = pc_arena_copy(arena, ruling->draft.action);
    finding.saving = is_roof(ruling) || ruling->draft.is_hint ? NAN : fmin(ruling->saving, 1);
    if (ruling->cause) {
        finding.symptom_of = ruling->cause->id;
        finding.action =
            pc_arena_printf(arena, "Fix %s first: this follows from it.", ruling->cause->id);
    } else if (is_roof(ruling) && !is_doubtful && !arena->failed) {
        set_against_floor(&finding, input, arena);
    }
    return finding;
}

static void use_amd_words(struct pc_finding *finding, struct pc_arena *arena)
{
    finding->summary = pc_in_amd_words(arena, finding->summary);
    finding->action = pc_in_amd_words(arena, finding->action);
    for (size_t i = 0; i < finding->evidence_count; i++)
        finding->evidence[i].figure.label =
            pc_in_amd_words(arena, finding->evidence[i].figure.label);
}

static bool is_tested_for_amd(const struct pc_rule *rule, const struct pc_rule_input *input)
{
    return input->signals->is_amd && rule->test_on_amd;
}

/* Returns the roof that the kernel is at, or NULL. */
static const struct ruling *run_rules(struct ruling rulings[RULE_COUNT],
                                      struct pc_rule_input *input)
{
    input->floor = pc_floor_of(input->signals, input->workload);
    for (size_t i = 0; i < RULE_COUNT; i++) {
        rulings[i] =
            (struct ruling){.rule = rules[i], .position = i, .draft.blame = rules[i]->blame};
        if (is_tested_for_amd(rules[i], input))
            rulings[i].result = rules[i]->test_on_amd(input, &rulings[i].draft);
        else if (input->workload->is_decoded || !rules[i]->needs_code)
            rulings[i].result = rules[i]->test(input, &rulings[i].draft);
    }

    const struct ruling *roof = keep_nearest_roof(rulings);
    drop_minor_findings(rulings, input, roof != NULL);
    for (const struct ruling *ruling = rulings; ruling < rulings + RULE_COUNT; ruling++) {
        double fixed_ns = input->signals->duration_ns * (1 - ruling->saving);

        if (ruling->result == PC_FOUND && ruling->rule->lowers_floor && !ruling->draft.is_hint &&
            fixed_ns < input->floor.ns)
            input->floor.ns = fixed_ns;
    }
    return roof;
}

enum pc_rule_result pc_judge_one(const char *id, struct pc_rule_input *input)
{
    struct ruling rulings[RULE_COUNT];

    run_rules(rulings, input);
    for (size_t i = 0; i < RULE_COUNT; i++)
        if (pc_equal(rules[i]->id, id))
            return rulings[i].result;
    return PC_NOT_JUDGED;
}

int pc_judge(struct pc_kernel_diagnosis *kernel, struct pc_rule_input *input,
             struct pc_arena *arena, struct pc_error *err)
{
    struct ruling rulings[RULE_COUNT], *found[RULE_COUNT];
    const struct ruling *roof = run_rules(rulings, input);
    const char *unjudged[RULE_COUNT];
    size_t count = 0;

    kernel->floor_ratio = input->signals->duration_ns / input->floor.ns;
    kernel->floor_work = input->floor.work;
    for (size_t i = 0; i < RULE_COUNT; i++) {
        if (rulings[i].result == PC_NOT_JUDGED &&
            (!rules[i]->needs_code || is_tested_for_amd(rules[i], input)))
            unjudged[kernel->not_judged_count++] = rules[i]->id;
        if (rulings[i].result == PC_FOUND) {
            rulings[i].cause = cause_of(&rulings[i], rulings);
            rulings[i].tier = tier_of(&rulings[i], roof, kernel->floor_ratio);
            found[count++] = &rulings[i];
        }
    }
    qsort(found, count, sizeof *found, by_importance);

    kernel->bound = bound_of(roof, rulings, input->signals);
    kernel->findings = pc_arena_array(arena, count, sizeof *kernel->findings);
    kernel->not_judged =
        pc_arena_copy_array(arena, unjudged, kernel->not_judged_count, sizeof *unjudged);
    if (pc_arena_check(arena, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        struct pc_finding *finding = &kernel->findings[kernel->finding_count++];

        *finding = finding_of(found[i], rulings, input, arena);
        if (input->signals->is_amd && !arena->failed)
            use_amd_words(finding, arena);
        if (pc_blame_lines(finding, found[i]->draft.blame, input->workload, input->signals, arena,
                           err) < 0)
            return -1;
    }
    return 0;
}
