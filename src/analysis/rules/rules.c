/* What the rules share: how they word a finding, and how they weigh a unit's load. */
#include "analysis/rules/rules.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

void pc_draft_summary(struct pc_draft *draft, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    pc_vformat(draft->summary, sizeof draft->summary, format, args);
    va_end(args);
}

void pc_draft_action(struct pc_draft *draft, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    pc_vformat(draft->action, sizeof draft->action, format, args);
    va_end(args);
}

void pc_draft_more(struct pc_draft *draft, const char *text)
{
    size_t used = strlen(draft->action);

    pc_copy(draft->action + used, sizeof draft->action - used, text);
}

enum pc_rule_result pc_draft_fix(struct pc_draft *draft, struct pc_fix fix)
{
    draft->fix = fix;
    return PC_FOUND;
}

enum pc_rule_result pc_draft_roof(struct pc_draft *draft, enum pc_load unit, double reached)
{
    draft->unit = unit;
    draft->reached = reached;
    return PC_FOUND;
}

enum pc_rule_result pc_draft_hint(struct pc_draft *draft)
{
    draft->is_hint = true;
    return PC_FOUND;
}

void pc_cite(struct pc_draft *draft, struct pc_figure figure, enum pc_comparison comparison,
             double threshold)
{
    struct pc_finding *finding = &draft->finding;
    bool passes = comparison == PC_AT_MOST ? figure.value <= threshold : figure.value >= threshold;

    if (passes && finding->evidence_count < PC_MOST_EVIDENCE)
        finding->evidence[finding->evidence_count++] =
            (struct pc_evidence){figure, threshold, comparison == PC_AT_MOST};
}

void pc_cite_share(struct pc_draft *draft, const char *metric, const char *label, double share,
                   enum pc_comparison comparison, double threshold)
{
    pc_cite(draft, (struct pc_figure){metric, label, PC_FIGURE_PERCENT, 100 * share}, comparison,
            round(100 * threshold));
}

void pc_cite_count(struct pc_draft *draft, const char *metric, const char *label, double count,
                   enum pc_comparison comparison, double threshold)
{
    pc_cite(draft, (struct pc_figure){metric, label, PC_FIGURE_PLAIN, count}, comparison,
            threshold);
}

double pc_pressure(double load)
{
    return load > PC_AT_ROOF ? 1 : load / PC_AT_ROOF;
}

double pc_busiest_unit(const struct pc_signals *s)
{
    double memory = pc_busiest_memory(s), compute = pc_busiest_compute(s);

    if (!pc_knows_memory_loads(s) || pc_is_missing(compute))
        return NAN;
    return fmax(fmax(memory, compute), s->atomic_hot);
}

double pc_while_active(const struct pc_signals *s, double load)
{
    return s->active > 0 && s->active < 1 ? load / s->active : load;
}

void pc_draft_advice(struct pc_draft *draft, const struct pc_rule_input *input,
                     struct pc_advice advice)
{
    if (!advice.helion)
        advice.helion = advice.triton;

    const char *const by_language[] = {[PC_LANGUAGE_CUDA] = advice.cuda,
                                       [PC_LANGUAGE_TRITON] = advice.triton,
                                       [PC_LANGUAGE_HELION] = advice.helion,
                                       [PC_LANGUAGE_CUTE] = advice.cute,
                                       [PC_LANGUAGE_HIP] = advice.hip};
    const char *text = by_language[input->workload->language];

    pc_draft_action(draft, "%s", text ? text : advice.any);
}

double pc_shared_part_of_l1(const struct pc_signals *s)
{
    double part = s->shared_load / pc_while_active(s, s->l1);

    if (s->is_amd)
        return 0;
    return part > 1 ? 1 : part;
}

double pc_global_part_of_l1(const struct pc_signals *s)
{
    return 1 - pc_or(pc_shared_part_of_l1(s), 0);
}

bool pc_is_staged(const struct pc_rule_input *input)
{
    const struct pc_part *ops = input->workload->ops;

    return input->signals->async_loads > 0 ||
           ops[PC_OP_ASYNC_COPY].ran + ops[PC_OP_TMA_LOAD].ran + ops[PC_OP_TCGEN05_MMA].ran > 0;
}

struct pc_fix pc_fix_by_tensor_cores(double multiply_adds)
{
    /* A fragment is loaded once for a whole warp's tile. */
    const double loads = 0.65;

    return (struct pc_fix){
        .loads =
            {[PC_LOAD_L1] = loads, [PC_LOAD_LDS] = loads, [PC_LOAD_FP32] = 1, [PC_LOAD_FP16] = 1},
        .arithmetic = multiply_adds,
        .hidden = loads};
}

bool pc_atomics_only_share_banks(const struct pc_rule_input *input)
{
    const struct pc_attribution *code = &input->workload->attribution;
    double requests = 0, passes = 0;

    for (size_t i = 0; i < code->site_count; i++) {
        if (code->sites[i].sass->op == PC_OP_SHARED_ATOMIC) {
            requests += code->sites[i].executed;
            passes += code->sites[i].counts->wavefronts;
        }
    }
    /* The fullest bank then gets three or four. */
    return passes > 2 * requests && passes <= 4.5 * requests;
}
