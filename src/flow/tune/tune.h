#ifndef PC_FLOW_TUNE_TUNE_H
#define PC_FLOW_TUNE_TUNE_H

/* Searches a submission's variants for the fastest, and confirms it against the original. */

#include "analysis/tune/tuning.h"
#include "flow/session.h"

enum { PC_FREE_HOSTED_RUNS = 6 };

struct pc_tune_options {
    size_t max_runs; /* of variants here, and of all runs on the service; 0 if the user gave none */
    size_t workers;  /* how many variants are under way at once; 0 to choose */
    bool is_fresh;   /* reuse nothing */
    bool writes;     /* a better winner goes into the files, if it has passed every check */
};

/*
 * The session's submission is the original, and the space is borrowed. The result holds whatever
 * was measured, so look at it and release it whether or not this succeeds.
 */
int pc_flow_tune(struct pc_tuning *out, const struct pc_space *space, struct pc_session *session,
                 const struct pc_tune_options *options, struct pc_observer *observer,
                 struct pc_error *err);

#endif
