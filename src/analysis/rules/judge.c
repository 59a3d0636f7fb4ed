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
    pc_rule_dram_bandwidth, pc_rule_cache_bandwidth, pc_rule_compute_pipe, pc_rule_unaligned_lds,
    pc_rule_serial_chain, pc_rule_spin_wait;

/* Among findings of equal saving, the earlier is told first. */
static const struct pc_rule *const rules[] = {
    &pc_rule_launch_overhead,
    &pc_rule_atomic_contention,
    &pc_rule_local_memory,
    &pc_rule_uncoalesced_access,
    &pc_rule_bank_conflicts,
    &pc_rule_unaligned_lds,
    &pc_rule_spin_wait,
    &pc_rule_serial_chain,
    &pc_rule_small_grid,
    &pc_rule_tail_wave,
    &pc_rule_divergence,
    &pc_rule_low_occupancy,
    &pc_rule_barrier_wait,
    &pc_rule_redundant_loads,
    &pc_rule_narrow_accesses,
    &pc_rule_little_work_per_thread,
    &pc_rule_instruction_overhead,
    &pc_rule_tensor_cores_unused,
    &pc_rule_needless_fp64,
    &pc_rule_slow_math,
    &pc_rule_no_overlap,
    &pc_rule_exposed_epilogue,
    &pc_rule_memory_latency,
    &pc_rule_dram_bandwidth,
    &pc_rule_cache_bandwidth,
    &pc_rule_compute_pipe,
};

enum { RULE_COUNT = PC_COUNT(rules) };

#define WORTH_A_REDESIGN 0.5

/* The order in which findings are told. Within each, the larger saving comes first. */
enum tier { LARGE_FIXES, OTHER_FIXES, THE_ROOF, AFTERTHOUGHTS, SYMPTOMS };

/* What came of one rule. */
struct ruling {
    const struct pc_rule *rule;
    size_t position;
    struct pc_draft draft;
    double saving;               /* the estimator's price, as far as the floor allows; or 0 */
    const struct pc_rule *cause; /* the finding that explains this one, or NULL */
    enum pc_rule_result result;
    enum tier tier;
};

static bool is_roof(const struct ruling *ruling)
{
    return ruling->rule->kind == PC_RULE_MEMORY_ROOF || ruling->rule->kind == PC_RULE_COMPUTE_ROOF;
}

static bool has_fix(const struct ruling *ruling)
{
    return ruling->result == PC_FOUND && !is_roof(ruling) && !ruling->draft.is_hint;
}

static bool has_sure_fix(const struct ruling *ruling)
{
    return has_fix(ruling) && !ruling->draft.is_conditional;
}

/* Only the roof that the kernel is nearest to is told. Returns it, or NULL. */
static struct ruling *keep_nearest_roof(struct ruling rulings[RULE_COUNT])
{
    struct ruling *nearest = NULL;

    for (struct ruling *ruling = rulings; ruling < rulings + RULE_COUNT; ruling++)
        if (is_roof(ruling) && ruling->result == PC_FOUND &&
            (!nearest || ruling->draft.reached > nearest->draft.reached))
            nearest = ruling;
    for (struct ruling *ruling = rulings; ruling < rulings + RULE_COUNT; ruling++)
        if (is_roof(ruling) && ruling->result == PC_FOUND && ruling != nearest)
            ruling->result = PC_NOT_FOUND;
    return nearest;
}

static double price(const struct pc_rule *rule, const struct pc_fix *fix,
                    const struct pc_rule_input *input)
{
    double saving = pc_saving_of(input->signals, fix);

    if (rule->lowers_floor || fix->removes_launch)
        return saving;
    return fmin(saving, 1 - input->floor.ns / input->signals->duration_ns);
}

/* What a ruling's fix still saves once `earlier` is made. */
static double saving_added(const struct ruling *ruling, const struct pc_fix *earlier,
                           const struct pc_signals *s)
{
    struct pc_fix both = pc_fixes_joined(earlier, &ruling->draft.fix);

    return fmax(pc_saving_of(s, &both) - pc_saving_of(s, earlier), 0);
}

/* The fixes of all the faults but one. */
static struct pc_fix other_fixes(const struct ruling *one, const struct ruling rulings[RULE_COUNT])
{
    struct pc_fix all = {0};

    for (const struct ruling *other = rulings; other < rulings + RULE_COUNT; other++)
        if (other != one && has_sure_fix(other) && other->rule->kind == PC_RULE_FAULT)
            all = pc_fixes_joined(&all, &other->draft.fix);
    return all;
}

static void price_fixes(struct ruling rulings[RULE_COUNT], const struct pc_rule_input *input)
{
    /* The first rule is the launch's own cost, beside which the counters say little. */
    bool is_short = rulings[0].result == PC_FOUND, is_minor[RULE_COUNT] = {0};
    double least = input->workload->is_decoded && !is_short ? SMALL_GAIN : LARGE_GAIN;

    for (struct ruling *ruling = rulings; ruling < rulings + RULE_COUNT; ruling++) {
        if (!has_fix(ruling) || ruling->rule->kind == PC_RULE_LAST_RESORT)
            continue;

        /* Two faults can each fill a unit, so that either fix alone saves little. */
        struct pc_fix others = other_fixes(ruling, rulings);
        bool is_masked = saving_added(ruling, &others, input->signals) >= 2 * LARGE_GAIN;

        ruling->saving = price(ruling->rule, &ruling->draft.fix, input);
        is_minor[ruling->position] = ruling->saving < (is_masked ? SMALL_GAIN : least);
    }
    for (size_t i = 0; i < RULE_COUNT; i++)
        if (is_minor[i])
            rulings[i].result = PC_NOT_FOUND;
}

/* It is about the waiting that no fault explains, so it is priced on what their fixes leave. */
static void price_last_resort(struct ruling *ruling, const struct ruling rulings[RULE_COUNT],
                              const struct pc_rule_input *input, bool is_at_roof)
{
    struct pc_fix faults = other_fixes(ruling, rulings);
    double alone = price(ruling->rule, &ruling->draft.fix, input);

    /* Warps wait at any roof, and in any short launch, so their waiting is no news there. */
    if (is_at_roof || (rulings[0].result == PC_FOUND && alone < LARGE_GAIN))
        ruling->result = PC_NOT_FOUND;
    ruling->saving = fmin(alone, saving_added(ruling, &faults, input->signals));
}

static bool comes_before(const struct ruling *first, const struct ruling *second)
{
    if (first->saving != second->saving)
        return first->saving > second->saving;
    return first->position < second->position;
}

/* Waste stays, however fast another fix makes the kernel, unless that fix removes it. */
static bool leaves_waste(const struct pc_fix *fix, const struct pc_rule *waste)
{
    for (enum pc_load unit = 0; unit < PC_LOAD_COUNT; unit++)
        if (waste->fills >> unit & 1 && pc_relief_of(fix, unit) > 0)
            return false;
    return waste->fills != 0;
}

static bool explains(const struct ruling *cause, const struct ruling *symptom,
                     const struct pc_signals *s)
{
    if (is_roof(symptom))
        return cause->saving >= LARGE_GAIN &&
               pc_relief_of(&cause->draft.fix, symptom->draft.unit) > 0;

    /* Waiting is not worth curing first if a far larger redesign would end it. Waste is. */
    bool is_told_later = cause->tier > symptom->tier &&
                         (cause->saving < WORTH_A_REDESIGN || symptom->rule->fills != 0);
    if (!has_sure_fix(symptom) || is_told_later || !comes_before(cause, symptom) ||
        leaves_waste(&cause->draft.fix, symptom->rule))
        return false;

    /* Slow arithmetic stays too, and is the next limit. */
    if (symptom->draft.fix.arithmetic > 0 && cause->draft.fix.arithmetic == 0)
        return false;

    /* Of the time that is left, an unrelated fix would save as large a share as before. */
    double unrelated =
        (1 - pc_saving_of(s, &cause->draft.fix)) * pc_saving_of(s, &symptom->draft.fix);
    return saving_added(symptom, &cause->draft.fix, s) <= fmax(unrelated / 2, SMALL_GAIN / 2);
}

/* A finding is a symptom if a fix that saves more would take most of its own saving away. */
static void find_causes(struct ruling *const *by_saving, size_t count, const struct pc_signals *s)
{
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < count && !by_saving[i]->cause; k++)
            if (has_sure_fix(by_saving[k]) && !by_saving[k]->cause &&
                explains(by_saving[k], by_saving[i], s))
                by_saving[i]->cause = by_saving[k]->rule;
}

/* A roof is only as good as the work that reaches it. */
static bool may_hide_waste(const struct ruling *roof, const struct ruling rulings[RULE_COUNT])
{
    for (const struct ruling *other = rulings; other < rulings + RULE_COUNT; other++)
        if (other->result == PC_NOT_JUDGED && other->rule->fills >> roof->draft.unit & 1)
            return true;
    return false;
}

/* Far from the floor, a redesign can take load off the roof. That is a guess, for want of a fix. */
static void price_roof(struct ruling *roof, const struct ruling rulings[RULE_COUNT],
                       const struct pc_rule_input *input)
{
    double ratio = input->signals->duration_ns / input->floor.ns;

    if (!(ratio >= FAR_FROM_FLOOR) || may_hide_waste(roof, rulings))
        return;
    /* Redesigns have gained about the square root of what the floor allowed. */
    for (enum pc_load unit = 0; unit < PC_LOAD_COUNT; unit++)
        roof->draft.fix.loads[unit] = 1 - 1 / sqrt(ratio);
    roof->saving = price(roof->rule, &roof->draft.fix, input);
}

static enum tier tier_of(const struct ruling *ruling, const struct ruling *roof, double floor_ratio)
{
    if (is_roof(ruling))
        return THE_ROOF;
    bool is_done = roof && (roof->draft.reached >= PC_AT_ROOF || floor_ratio <= NEAR_FLOOR);
    if (!has_sure_fix(ruling) || (ruling->saving < LARGE_GAIN && is_done))
        return AFTERTHOUGHTS;
    return ruling->saving >= LARGE_GAIN && !ruling->rule->is_redesign ? LARGE_FIXES : OTHER_FIXES;
}

static int by_importance(const void *a, const void *b)
{
    const struct ruling *first = *(const struct ruling *const *)a;
    const struct ruling *second = *(const struct ruling *const *)b;

    if (first->tier != second->tier)
        return first->tier < second->tier ? -1 : 1;
    return comes_before(first, second) ? -1 : 1;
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
static void set_against_floor(struct pc_finding *roof, double reached,
                              const struct pc_rule_input *input, struct pc_arena *arena)
{
    double ratio = input->signals->duration_ns / input->floor.ns;

    if (ratio <= NEAR_FLOOR && reached >= PC_AS_THE_BEST) {
        roof->is_at_best = true;
    } else if (ratio <= NEAR_FLOOR) {
        roof->summary = pc_arena_printf(arena, "%s The best kernels reach about %.0f%%.",
                                        roof->summary, 100 * PC_BEST_KNOWN);
    } else if (ratio >= FAR_FROM_FLOOR) {
        roof->summary =
            pc_arena_printf(arena, "%s %s", roof->summary, pc_what_fills_roof(roof, input, arena));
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
    finding.saving = has_fix(ruling) || ruling->saving > 0 ? ruling->saving : NAN;
    if (ruling->cause) {
        finding.symptom_of = ruling->cause->id;
        finding.action =
            pc_arena_printf(arena, "Fix %s first: this follows from it.", ruling->cause->id);
    } else if (is_roof(ruling) && !is_doubtful && !arena->failed) {
        set_against_floor(&finding, ruling->draft.reached, input, arena);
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
static struct ruling *run_rules(struct ruling rulings[RULE_COUNT], struct pc_rule_input *input)
{
    input->floor = pc_floor_of(input->signals, input->workload, input->call.given_bytes);
    for (size_t i = 0; i < RULE_COUNT; i++) {
        rulings[i] =
            (struct ruling){.rule = rules[i], .position = i, .draft.blame = rules[i]->blame};
        if (is_tested_for_amd(rules[i], input))
            rulings[i].result = rules[i]->test_on_amd(input, &rulings[i].draft);
        else if (input->workload->is_decoded || !rules[i]->needs_code)
            rulings[i].result = rules[i]->test(input, &rulings[i].draft);
    }

    struct ruling *roof = keep_nearest_roof(rulings);
    price_fixes(rulings, input);
    for (struct ruling *ruling = rulings; ruling < rulings + RULE_COUNT; ruling++)
        if (has_fix(ruling) && ruling->rule->kind == PC_RULE_LAST_RESORT)
            price_last_resort(ruling, rulings, input, roof != NULL);
    for (const struct ruling *ruling = rulings; ruling < rulings + RULE_COUNT; ruling++) {
        double fixed_ns = input->signals->duration_ns * (1 - ruling->saving);

        if (has_sure_fix(ruling) && ruling->rule->lowers_floor && fixed_ns < input->floor.ns)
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
    struct ruling *roof = run_rules(rulings, input);
    const char *unjudged[RULE_COUNT];
    size_t count = 0;

    kernel->floor_ratio = input->signals->duration_ns / input->floor.ns;
    kernel->floor_work = input->floor.work;
    kernel->arithmetic_share =
        fmin(input->floor.arithmetic_ns, input->floor.ns) / input->signals->duration_ns;
    for (size_t i = 0; i < RULE_COUNT; i++) {
        if (rulings[i].result == PC_NOT_JUDGED &&
            (!rules[i]->needs_code || is_tested_for_amd(rules[i], input)))
            unjudged[kernel->not_judged_count++] = rules[i]->id;
        if (rulings[i].result == PC_FOUND) {
            rulings[i].tier = tier_of(&rulings[i], roof, kernel->floor_ratio);
            found[count++] = &rulings[i];
        }
    }
    qsort(found, count, sizeof *found, by_importance);
    find_causes(found, count, input->signals);
    if (roof && found[0] == roof)
        price_roof(roof, rulings, input);
    for (size_t i = 0; i < count; i++)
        if (found[i]->cause)
            found[i]->tier = SYMPTOMS;
    qsort(found, count, sizeof *found, by_importance);

    struct pc_finding anywhere = {0};
    if (count == 0 && pc_blame_lines(&anywhere, PC_BLAME_SAMPLES, input->workload, input->signals,
                                     arena, err) < 0)
        return -1;
    kernel->hottest_line = anywhere.lines[0];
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
