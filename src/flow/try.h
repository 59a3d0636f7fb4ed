#ifndef PC_FLOW_TRY_H
#define PC_FLOW_TRY_H

/* Tests a file, times it, compares it with the best so far, and profiles the shape with most to
 * gain. */

#include "flow/compare.h"
#include "flow/evaluate.h"
#include "flow/profile.h"
#include "flow/reuse.h"
#include "render/loop/try_result.h"

struct pc_try {
    struct pc_try_result tried;
    const struct pc_outcome *failed; /* the test or benchmark that did not pass, or NULL */

    /* Zeroed unless they were run. */
    struct pc_evaluation test, benchmark;
    struct pc_profile profile;

    /* What the result borrows. */
    struct pc_reusable earlier;
    struct pc_history *history;
    struct pc_past_run timed, baseline;
    struct pc_scorecard card;
    struct pc_compared times, causes;
    struct pc_inspection inspection;
    struct pc_diagnosis diagnosis;
    bool is_inspecting, has_run;
};

/*
 * Stops at the first failure, a kernel's too. Unless `is_fresh`, a step that this source has passed
 * is not run again. The result must stay in place. Look at it and release it whether or not this
 * succeeds.
 */
int pc_flow_try(struct pc_try *out, const struct pc_venue *venue, bool is_fresh,
                struct pc_observer *observer, struct pc_error *err);

void pc_try_release(struct pc_try *result);

#endif
