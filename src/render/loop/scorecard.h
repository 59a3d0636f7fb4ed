#ifndef PC_RENDER_LOOP_SCORECARD_H
#define PC_RENDER_LOOP_SCORECARD_H

/* What `popcorn score` prints. */

#include "analysis/score/scorecard.h"
#include "base/json_writer.h"
#include "render/page/sheet.h"

int pc_scorecard_print(struct pc_term *term, const struct pc_scorecard *card,
                       const struct pc_sheet_format *format, struct pc_error *err);

/* Adds members to the object that is open. */
void pc_scorecard_json(struct pc_jsonw *w, const struct pc_scorecard *card);

/* "geometric mean of 4 shapes" */
const char *pc_score_basis(struct pc_arena *arena, enum pc_ranking ranking, size_t shape_count);
/* The same for a card's time, saying so if that is not the score. */
const char *pc_scorecard_basis(struct pc_arena *arena, const struct pc_scorecard *card);

#endif
