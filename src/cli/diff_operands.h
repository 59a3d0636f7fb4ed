/* Turns the operands of `popcorn diff` into the two things to compare. */
#ifndef PC_CLI_DIFF_OPERANDS_H
#define PC_CLI_DIFF_OPERANDS_H

#include "cli/command.h"
#include "flow/compare.h"

struct pc_diff_operands {
    struct pc_compare_side sides[PC_SIDES];
    struct pc_past_run runs[PC_SIDES]; /* what the sides point to */
};

/* The diff has its gates, and may get warnings. Negative on failure. */
int pc_diff_operands_resolve(struct pc_diff_operands *out, struct pc_cli *cli, struct pc_diff *diff,
                             struct pc_history *history, bool needs_captures, struct pc_error *err);

#endif
