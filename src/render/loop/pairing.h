#ifndef PC_RENDER_LOOP_PAIRING_H
#define PC_RENDER_LOOP_PAIRING_H

#include "base/amounts.h"
#include "base/json_writer.h"
#include "job/pairing.h"

/* "1.2% faster, ±0.2", or "2.66x slower, ±0.01". */
struct pc_short_text pc_interval_text(const struct pc_interval *interval);
/* Adds "paired" and "not_paired" to the object that is open. */
void pc_pairing_json(struct pc_jsonw *w, const struct pc_pairing *pairing,
                     const struct pc_interval *score);

#endif
