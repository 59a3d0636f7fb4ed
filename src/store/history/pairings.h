/*
 * Pairings, and what they do to the best so far. Two runs' own times differ by more noise than a
 * pairing of their sources does. So a source that was paired competes with a standing: its rival's,
 * times their ratio. Its later runs keep that, and a tie goes to the older source.
 */
#ifndef PC_STORE_HISTORY_PAIRINGS_H
#define PC_STORE_HISTORY_PAIRINGS_H

#include "job/pairing.h"
#include "store/history/history.h"

/* Two benchmarks in one series, and their times on the shapes that were compared. */
struct pc_match {
    const struct pc_past_run *run, *rival;
    size_t shape_count;
    double rival_ns;
    double ratio; /* of the run to the rival; 1 if they could not be told apart */
};

/* With no shapes in the pairing, the ratio counts only if the rival has a standing already. */
int pc_history_add_match(struct pc_history *history, const struct pc_match *match,
                         const struct pc_pairing *pairing, struct pc_error *err);
/* Of these two runs, in either order. Returns whether there is one, with all the run's shapes. */
int pc_history_pairing(struct pc_pairing *out, struct pc_history *history,
                       const struct pc_past_run *run, const struct pc_past_run *rival,
                       struct pc_error *err);

#endif
