/* What the files that make a diff share. */
#ifndef PC_ANALYSIS_DIFF_PARTS_H
#define PC_ANALYSIS_DIFF_PARTS_H

#include "analysis/diff/diff.h"

#define PC_UNPAIRED SIZE_MAX

/* Each side's items, and for each the position of its partner on the other side. */
struct pc_matching {
    size_t counts[PC_SIDES], *partners[PC_SIDES];
    const char **keys[PC_SIDES];
};

int pc_matching_start(struct pc_matching *matching, size_t before, size_t after,
                      struct pc_arena *arena, struct pc_error *err);
/* Pairs, in order, the items that are still single and whose keys are equal and not NULL. */
int pc_matching_find(struct pc_matching *matching, struct pc_arena *arena, struct pc_error *err);

/* Fills the shape's kernels, and shows each to the gates. */
int pc_diff_kernels(struct pc_diff *diff, struct pc_shape_change *shape,
                    struct pc_capture *const captures[PC_SIDES], struct pc_error *err);

/* The total over a kernel's launches of a metric that adds up; else the mean, weighted by time. */
double pc_kernel_value(const struct pc_kernel *kernel, const char *metric);
/* How far the digits of a text file may have moved that value. */
double pc_kernel_rounding(const struct pc_kernel *kernel, const char *metric);

/* Whether someone chose its metrics one by one, in place of ncu's sections. */
bool pc_has_chosen_metrics(const struct pc_launch *launch);
/* Whether `launch` lacks the end of a details page, which `other` has. */
bool pc_lacks_last_sections(const struct pc_launch *launch, const struct pc_launch *other);
/* Ranks the counters. The change's findings must be filled in. */
void pc_diff_counters(struct pc_kernel_change *change,
                      const struct pc_kernel *const kernels[PC_SIDES], struct pc_arena *arena);
/* The metric that a short name such as "registers" stands for, or NULL. */
const char *pc_counter_named(const char *name);
/* The short names; NULL past the last. */
const char *pc_counter_name_at(size_t position);

void pc_diff_add_warnings(struct pc_diff *diff);
/* "benchmark 2", or "the capture" for one with no index. */
const char *pc_diff_shape_name(struct pc_arena *arena, const struct pc_shape_change *shape);
/* "in BEFORE" and "in AFTER", as the command's operands are called. */
extern const char *const pc_side_places[PC_SIDES];
/* "a benchmark", "an ncu profile" or "a trace" */
const char *pc_timing_name(enum pc_timing timing);
bool pc_diff_filters_differ(const struct pc_diff *diff);

#endif
