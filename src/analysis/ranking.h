/* Which kernel to work on first. */
#ifndef PC_ANALYSIS_RANKING_H
#define PC_ANALYSIS_RANKING_H

#include "analysis/diagnosis.h"

/*
 * Groups the instances of each template, and orders the shape's kernels by time. A template's
 * leader has the place of the whole template. A timer's cache flush comes last. The kernels must
 * have their shares and their libraries.
 */
void pc_rank_kernels(struct pc_shape_diagnosis *shape, struct pc_arena *arena);
/* The template that this kernel is the leader of, or NULL. */
const struct pc_kernel_template *pc_template_led_by(const struct pc_kernel_diagnosis *kernel);
/* The time, and the share, by which it is ranked. */
double pc_ranked_ns(const struct pc_kernel_diagnosis *kernel);
double pc_ranked_share(const struct pc_kernel_diagnosis *kernel);
/* Whether one of the shape's first `count` kernels is this one, or leads its template. */
bool pc_is_covered_by_first(const struct pc_shape_diagnosis *shape, size_t count,
                            const struct pc_kernel_diagnosis *kernel);

/* What a finding without an estimate counts for, so that it leads only if no other does. */
#define PC_LEAST_SAVING 1e-6

/* A shape's first finding. Either pointer may be NULL; with no kernel, it is about the call. */
struct pc_headline {
    const struct pc_kernel_diagnosis *kernel;
    const struct pc_finding *finding;
    double saving; /* of the shape's time */
};

/* The call's or the heaviest kernel's, whichever should save more. */
struct pc_headline pc_headline_of(const struct pc_shape_diagnosis *shape);

#endif
