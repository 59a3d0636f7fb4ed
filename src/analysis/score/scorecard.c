#include "analysis/score/scorecard.h"
#include "base/text.h"

#include <math.h>

/* However little work a call has, launching one kernel takes about this long. */
#define SHORTEST_CALL_NS 2000

/* The score if that one shape took `time_ns`. */
static double score_with(const struct pc_scorecard *card, const struct pc_scored_shape *changed,
                         double time_ns)
{
    struct pc_score score = {.ranking = card->ranking};

    for (size_t i = 0; i < card->shape_count; i++)
        pc_score_add(&score, &card->shapes[i] == changed ? time_ns : card->shapes[i].time_ns);
    return pc_score_value(&score);
}

/* A shape with no floor is taken to have half its time to spare. */
static double promise_of(const struct pc_scored_shape *shape)
{
    return isnan(shape->gain_at_floor) ? shape->gain_if_halved : shape->gain_at_floor;
}

/* In a geometric mean all halvings are equal, and then the longest shape is the easiest to see
 * into. */
static bool promises_more(const struct pc_scored_shape *shape, const struct pc_scored_shape *other)
{
    if (fabs(promise_of(shape) - promise_of(other)) > 1e-9)
        return promise_of(shape) > promise_of(other);
    return shape->time_ns > other->time_ns;
}

void pc_scorecard_total(struct pc_scorecard *card)
{
    struct pc_score best = {.ranking = card->ranking};

    card->score_ns = score_with(card, NULL, NAN);
    card->most_to_gain = NULL;
    for (size_t i = 0; i < card->shape_count; i++) {
        struct pc_scored_shape *shape = &card->shapes[i];

        shape->gain_if_halved = 1 - score_with(card, shape, shape->time_ns / 2) / card->score_ns;
        shape->gain_at_floor = NAN;
        if (!isnan(shape->floor_ns))
            shape->gain_at_floor =
                1 - score_with(card, shape,
                               fmin(fmax(shape->floor_ns, SHORTEST_CALL_NS), shape->time_ns)) /
                        card->score_ns;
        pc_score_add(&best, shape->best_ns);

        if (!isnan(promise_of(shape)) &&
            (!card->most_to_gain || promises_more(shape, card->most_to_gain)))
            card->most_to_gain = shape;
    }
    card->best_ns = pc_score_value(&best);

    card->is_partial = card->shape_count < card->task_shape_count;
    if (card->ranking == PC_RANK_LAST && card->shape_count > 0 && card->task_shape_count > 0)
        card->is_partial =
            !pc_equal(pc_spec_key(&card->arena, card->shapes[card->shape_count - 1].benchmark.spec),
                      card->last_shape_key);
}
