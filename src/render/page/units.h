/* Quantities and their changes, for people, to three significant digits. NAN is shown as "-". */
#ifndef PC_RENDER_PAGE_UNITS_H
#define PC_RENDER_PAGE_UNITS_H

#include "base/amounts.h"
#include "base/arena.h"
#include "job/noise.h"
#include "render/page/term.h"

/* A wait: "45 s", "3 min 20 s", "2 h 5 min", "12 days". */
struct pc_short_text pc_span_text(double seconds);

/* Three significant digits without trailing zeros, but every digit before the point. */
struct pc_short_text pc_figure_text(double value);
/* `share` of `columns` (at most 15) filled with blocks, the rest with dots. */
struct pc_short_text pc_bar_text(double share, int columns);

/* A ratio is after over before. "-12%", "+3.1%", "0%"; "×12.5" from ten times up, and "from 0" for
 * an infinite ratio. */
struct pc_short_text pc_change_text(double ratio);
/* From here up, a change is given as a factor. */
#define PC_LARGE_FACTOR 1.5
/* For times: "8.5x faster", "3.1% slower", "no change". */
struct pc_short_text pc_speedup_text(double ratio);
/* Green for a time that fell by more than a percent, and red for one that rose. */
enum pc_style pc_speedup_style(double ratio);
/* A sentence that says what is taken for noise, and what that rests on. */
const char *pc_noise_text(struct pc_arena *arena, const struct pc_noise *noise);

/* "75.1 µs ± 0.1%"; the error may be NAN. */
struct pc_short_text pc_timing_text(double ns, double err_ns);

#endif
