#ifndef PC_ANALYSIS_RULES_AMD_H
#define PC_ANALYSIS_RULES_AMD_H

/* The tests that differ on AMD's GPUs, and AMD's words for what the others find. */

#include "analysis/rules/rules.h"

enum pc_rule_result pc_test_scratch(const struct pc_rule_input *input, struct pc_draft *draft);
enum pc_rule_result pc_test_matrix_cores_unused(const struct pc_rule_input *input,
                                                struct pc_draft *draft);
enum pc_rule_result pc_test_counter_waits(const struct pc_rule_input *input,
                                          struct pc_draft *draft);
/* For a launch with no counters, whose occupancy is known only by its limit. */
enum pc_rule_result pc_test_occupancy_limit(const struct pc_rule_input *input,
                                            struct pc_draft *draft);

/* Says "wavefront" for "warp", and so on. Returns the text itself when the arena fails. */
const char *pc_in_amd_words(struct pc_arena *arena, const char *text);

#endif
