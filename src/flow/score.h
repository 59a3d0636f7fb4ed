#ifndef PC_FLOW_SCORE_H
#define PC_FLOW_SCORE_H

/* Fills a scorecard from the history, the profiles that it names, formulas and the ranking. */

#include "analysis/roofline.h"
#include "analysis/score/scorecard.h"
#include "analysis/values/quantity.h"
#include "hosted/service.h"
#include "store/history/history.h"

/* It borrows from the run. `history` may be NULL. Release the card's arena whether or not this
 * succeeds. */
int pc_score_begin(struct pc_scorecard *card, struct pc_history *history,
                   const struct pc_past_run *run, struct pc_error *err);

void pc_score_use_task(struct pc_scorecard *card, const struct pc_task *task);

/* From each shape's latest profile that held the whole call: of the run's source, if it has one. */
void pc_score_floors_from_profiles(struct pc_scorecard *card, struct pc_history *history,
                                   const struct pc_past_run *run);

/* `peaks` needs no work or time, and with no GPU it is the card's. A formula's text may be NULL for
 * 0. */
int pc_score_floors_from_formulas(struct pc_scorecard *card, const struct pc_formula *flops,
                                  const struct pc_formula *bytes,
                                  const struct pc_roofline_query *peaks, struct pc_error *err);

/* Takes the board's way of ranking, and its first place on `gpu`, or else on the card's own. */
int pc_score_ask_service(struct pc_scorecard *card, struct pc_service *service, const char *gpu,
                         struct pc_error *err);

#endif
