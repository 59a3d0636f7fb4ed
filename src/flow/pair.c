#include "flow/pair.h"

#include <math.h>

/* Of one call on every shape. The least sampling takes about twenty such rounds a side. */
#define LONGEST_ROUND_NS 0.5e9
/* A time in pairs that is further than this from the time alone is of something else. */
#define MOST_DISTURBANCE 2.0

static bool is_disturbed(const struct pc_pairing *pairing, const struct pc_cases *alone)
{
    for (size_t i = 0; i < pairing->count; i++)
        for (size_t j = 0; j < alone->count; j++)
            if (alone->items[j].index == pairing->shapes[i].index &&
                (pairing->shapes[i].time_ns > alone->items[j].mean_ns * MOST_DISTURBANCE ||
                 pairing->shapes[i].time_ns <
                     fmin(alone->items[j].mean_ns, alone->items[j].best_ns) / MOST_DISTURBANCE))
                return true;
    return false;
}

int pc_flow_pair(struct pc_pairing *out, struct pc_arena *arena, const struct pc_job *job,
                 const struct pc_buf *rival, const struct pc_cases *alone,
                 struct pc_observer *observer, struct pc_error *err)
{
    double round_ns = 0;

    for (size_t i = 0; i < alone->count; i++)
        round_ns += alone->items[i].mean_ns;
    if (round_ns > LONGEST_ROUND_NS) {
        *out = (struct pc_pairing){.obstacle = "their calls are too long to repeat"};
        return 0;
    }
    if (pc_local_backend_pair(out, arena, &job->session->local, &job->request, rival, observer,
                              err) < 0)
        return -1;
    if (is_disturbed(out, alone))
        *out = (struct pc_pairing){.obstacle =
                                       "side by side, the times were far from the evaluator's own"};
    return 0;
}
