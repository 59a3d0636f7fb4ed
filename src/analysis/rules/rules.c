/* What the rules share: how they word a finding, and how they weigh a unit's load. */
#include "analysis/rules/rules.h"

#include <math.h>

#include "base/text.h"

/* No real kernel holds a unit at its peak; a plain copy reaches about this much of DRAM's. */
#define ATTAINABLE 0.9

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

enum pc_rule_result pc_draft_conclude(struct pc_draft *draft, double raw_saving)
{
    if (isnan(raw_saving))
        return PC_NOT_JUDGED;
    draft->raw_saving = raw_saving;
    return raw_saving > 0 ? PC_FOUND : PC_NOT_FOUND;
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

double pc_headroom(double load)
{
    return load > ATTAINABLE ? 0 : 1 - load / ATTAINABLE;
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
    const char *const by_language[] = {[PC_LANGUAGE_CUDA] = advice.cuda,
                                       [PC_LANGUAGE_TRITON] = advice.triton,
                                       [PC_LANGUAGE_CUTE] = advice.cute,
                                       [PC_LANGUAGE_HIP] = advice.hip};
    const char *text = by_language[input->workload->language];

    pc_draft_action(draft, "%s", text ? text : advice.any);
}

bool pc_schedulers_are_full(const struct pc_signals *s)
{
    return s->issue >= PC_BOUNDING &&
           s->stalls[PC_STALL_NOT_SELECTED] >= 1.5 * s->stalls[PC_STALL_SELECTED];
}

bool pc_is_staged(const struct pc_rule_input *input)
{
    const struct pc_part *ops = input->workload->ops;

    return input->signals->async_loads > 0 ||
           ops[PC_OP_ASYNC_COPY].ran + ops[PC_OP_TMA_LOAD].ran + ops[PC_OP_TCGEN05_MMA].ran > 0;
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
