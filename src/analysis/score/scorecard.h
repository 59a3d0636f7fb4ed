#ifndef PC_ANALYSIS_SCORE_SCORECARD_H
#define PC_ANALYSIS_SCORE_SCORECARD_H

/* A benchmark's shapes against their best times and their floors, and which of them to work on. */

#include "base/arena.h"
#include "job/shape.h"
#include "job/task.h"

/* A time that is not known is NAN. */
struct pc_scored_shape {
    struct pc_shape benchmark;
    double time_ns, best_ns, floor_ns;
    const char *floor_from; /* "profile" or "formula"; NULL with no floor */
    bool is_profiled;       /* with this source */

    /* Filled by pc_scorecard_total. */
    bool counts;                          /* it is ranked, or none of the shapes is */
    double gain_if_halved, gain_at_floor; /* the share of `time_ns` that would be saved */
};

struct pc_scorecard {
    long long run_id;
    const char *leaderboard, *gpu, *file_name;
    enum pc_ranking ranking;
    bool is_ranking_known;
    size_t task_shape_count; /* or 0 if it is not known */
    struct pc_scored_shape *shapes;
    size_t shape_count;
    double first_place_ns;
    const char *ranked_gpu; /* where that was set */

    /* Filled by pc_scorecard_total. */
    double time_ns, best_ns; /* of the shapes that count, added up as the task does */
    size_t counted;
    double score_ns; /* that time, or NAN if those shapes are not ranked */
    const struct pc_scored_shape *most_to_gain;
    bool is_partial; /* it lacks shapes that the leaderboard counts */

    struct pc_arena arena;
};

void pc_scorecard_total(struct pc_scorecard *card);

#endif
