/*
 * A profile from start to end, on any backend: the run directory, each shape's diagnosis as it
 * lands, report.md and report.json, and the entry in the history.
 */
#ifndef PC_FLOW_PROFILE_H
#define PC_FLOW_PROFILE_H

#include "analysis/diagnosis.h"
#include "flow/record.h"

struct pc_profiled_shape {
    const struct pc_run_shape *stored;          /* as it landed */
    const struct pc_shape_diagnosis *diagnosis; /* NULL if no capture was analysed */
    struct pc_past_shape time;                  /* as the history will have it */
    bool has_earlier;
    struct pc_past_shape earlier; /* the previous profile of this shape on this GPU */
};

struct pc_profile;

/* Hears of each shape once it is stored and analysed: in order, and on a worker thread. */
struct pc_profile_listener {
    void (*on_shape)(void *context, const struct pc_profile *profile,
                     const struct pc_profiled_shape *shape);
    void *context;
};

struct pc_profile {
    struct pc_request request;
    struct pc_run *run;
    const char *directory;            /* NULL if the job left nothing; then the rest is empty */
    struct pc_profiled_shape *shapes; /* one for each of the run's */
    size_t shape_count;
    struct pc_diagnosis diagnosis;
    struct pc_capture *capture; /* in a loop, that of its one shape, if it could be read */
    struct pc_record record;
    struct pc_error failure;        /* PC_OK, or how the run ended */
    bool is_outranked;              /* a later fault is returned in its place */
    struct pc_error analysis_fault; /* the first; it costs no capture, and fails nothing */
};

/*
 * `listener` may be NULL. The result must stay in place. It holds whatever came, so look at it and
 * release it whether or not this succeeds.
 */
int pc_flow_profile(struct pc_profile *out, const struct pc_job *job,
                    const struct pc_profile_listener *listener, struct pc_observer *observer,
                    struct pc_error *err);
void pc_profile_release(struct pc_profile *profile);

#endif
