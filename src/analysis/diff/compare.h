/*
 * Makes a diff. Fill in its `sources`, pair the shapes, compare the captures of one shape after
 * another, and finish.
 */
#ifndef PC_ANALYSIS_DIFF_COMPARE_H
#define PC_ANALYSIS_DIFF_COMPARE_H

#include "analysis/diff/diff.h"

/* Keeps only benchmark `index`, unless that is negative. Fails if no shape has a partner. */
int pc_diff_pair_shapes(struct pc_diff *diff, long long index, struct pc_error *err);
/* A capture may be NULL. The diagnosis of any other must outlive the diff. */
int pc_diff_compare(struct pc_diff *diff, struct pc_shape_change *shape,
                    struct pc_capture *const captures[PC_SIDES],
                    const struct pc_shape_diagnosis *const diagnoses[PC_SIDES],
                    struct pc_error *err);
/* Works out the times, the warnings and the gates. Fails if nothing could be compared. */
int pc_diff_finish(struct pc_diff *diff, struct pc_error *err);
/* The change of a leaderboard's score, once the diff is finished. `count` is of its shapes. */
struct pc_time_change pc_diff_score(const struct pc_diff *diff, enum pc_ranking ranking,
                                    size_t count);

#endif
