#include "analysis/diff/diff.h"

const char *const pc_side_names[PC_SIDES] = {"before", "after"};

double pc_ratio(double before, double after)
{
    return before == 0 && after == 0 ? 1 : after / before;
}

double pc_rounding_gap(double before, double after)
{
    return before > 0 && after > 0 ? 0 : before + after;
}

const struct pc_kernel_diagnosis *pc_changed_kernel(const struct pc_kernel_change *change)
{
    return change->sides[change->sides[PC_AFTER] ? PC_AFTER : PC_BEFORE];
}

const struct pc_kernel_diagnosis *pc_faced_kernel(const struct pc_kernel_change *change)
{
    return change->replaces ? change->replaces : change->sides[PC_BEFORE];
}

bool pc_measured_warns(const struct pc_measured *measured, enum pc_warning_id id)
{
    return pc_warnings_have(&measured->assessment.warnings, id);
}

bool pc_measured_has_gaps(const struct pc_measured *measured)
{
    return pc_measured_warns(measured, PC_WARN_SHAPE_FAILED) ||
           pc_measured_warns(measured, PC_WARN_TRUNCATED_CAPTURE) ||
           pc_measured_warns(measured, PC_WARN_SKIPPED_ROWS) ||
           pc_measured_warns(measured, PC_WARN_PROFILER_ERROR);
}

bool pc_diff_has_calls(const struct pc_shape_change *shape)
{
    for (int side = 0; side < PC_SIDES; side++)
        if (!shape->sides[side] || !pc_call_is_known(&shape->sides[side]->assessment.call))
            return false;
    return true;
}

void pc_diff_release(struct pc_diff *diff)
{
    for (int side = 0; side < PC_SIDES; side++)
        pc_diagnosis_release(&diff->diagnoses[side]);
    pc_arena_release(&diff->arena);
}
