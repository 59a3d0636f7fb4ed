/* What is asked of a backend. Every string is borrowed. */
#ifndef PC_JOB_REQUEST_H
#define PC_JOB_REQUEST_H

#include "job/origin.h"
#include "job/submission.h"

enum pc_mode { PC_MODE_TEST, PC_MODE_BENCHMARK, PC_MODE_LEADERBOARD, PC_MODE_PROFILE };

/* Indexed by pc_mode; ends with NULL. */
extern const char *const pc_mode_names[];

/*
 * For benchmarks that are started together on one GPU. Each builds in a folder of its own, gets
 * as far as the kernel's first call or the evaluator's first clock, and then waits until the GPU is
 * quiet. It may wait a second time, with no process left, until the others hold no memory on the
 * GPU either.
 */
struct pc_gpu_lock {
    void (*wait)(void *context, bool is_paused);
    void *context;
};

struct pc_request {
    const struct pc_submission *submission; /* NULL when any program is profiled */
    enum pc_mode mode;
    struct pc_origin origin;
    const long long *shapes; /* the indexes that a local benchmark is limited to; none for all */
    size_t shape_count;
    const struct pc_gpu_lock *gpu_lock; /* or NULL */
    bool is_sequel;                     /* the user has been told already where it runs */
    bool profiles_later;                /* of a probe: a profile will probably follow */
    double usual_run_s; /* how long the baseline's evaluator ran, for telling a hang; or 0 */
    bool unchecked;     /* send a hosted profile even if its evaluator cannot give one */
    bool sanitize;      /* run local tests under compute-sanitizer */
    bool counts_flops;  /* a local profile is for a roofline, which a trace cannot give */
};

bool pc_mode_parse(const char *name, enum pc_mode *mode);
/* The GPUs that the service knows, as it spells them; ends with NULL. */
extern const char *const pc_gpu_names[];
/* A known name in the service's spelling, and any other as it is. */
const char *pc_gpu_spelling(const char *name);
bool pc_gpu_is_amd(const char *name);
/* Whether the service profiles it only by the route that ignores capture options. */
bool pc_gpu_takes_older_route(const char *name);
/* Whether any --ncu-* option was given. */
bool pc_request_steers_ncu(const struct pc_request *request);
/* Whether a local profile fails if it has only a trace. */
bool pc_request_needs_counters(const struct pc_request *request);

#endif
