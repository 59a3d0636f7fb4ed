#ifndef PC_RENDER_LOOP_TUNING_H
#define PC_RENDER_LOOP_TUNING_H

/* What `popcorn tune` prints. */

#include "analysis/tune/tuning.h"
#include "base/json_writer.h"
#include "render/page/sheet.h"

/* A page gets a plot too. */
int pc_tuning_print(struct pc_term *term, const struct pc_tuning *tuning,
                    const struct pc_sheet_format *format, struct pc_error *err);

/* Adds members to the object that is open. */
void pc_tuning_json(struct pc_jsonw *w, const struct pc_tuning *tuning);

/* For each constant, the times of the variants that have each of its values, as SVG. */
void pc_tuning_plot(struct pc_term *term, const struct pc_tuning *tuning, struct pc_arena *arena);

#endif
