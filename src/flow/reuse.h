/* What the history knows of a source under a session's conditions, and need not be run again. */
#ifndef PC_FLOW_REUSE_H
#define PC_FLOW_REUSE_H

#include "flow/session.h"

/* Zeroed, nothing is known. Every run belongs to the session's history. */
struct pc_known {
    struct pc_past_runs passes; /* since the source last failed */
    /*
     * A recent failure on the service, in a mode that the source has never passed; or NULL. On the
     * user's own compute a failure is always tried again, since its cause may have been mended.
     */
    const struct pc_past_run *failure;
};

/* The session has been probed. A history that cannot be read knows nothing. */
struct pc_known pc_known_of(struct pc_session *session, const char *sha256);

/* Each gives the latest such run, or NULL. */
const struct pc_past_run *pc_known_test(const struct pc_known *known);
/* Of this kind, with a time for each shape that a benchmark of this request would time. */
const struct pc_past_run *pc_known_times(const struct pc_known *known, enum pc_run_kind kind,
                                         const struct pc_request *request);
/* Of the origin's one shape, captured with its options, and still on the disk. */
const struct pc_past_run *pc_known_profile(const struct pc_known *known,
                                           const struct pc_origin *origin);
/*
 * The longest that a passing test or benchmark of the best so far has run, if it has been timed on
 * the session's shapes; else 0.
 */
double pc_known_usual_run_s(struct pc_session *session);

#endif
