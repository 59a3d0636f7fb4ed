/* Time, waiting, and the signals that end a wait. */
#ifndef PC_BASE_CLOCK_H
#define PC_BASE_CLOCK_H

#include <time.h>

#include "base/text.h"

/* Seconds on a clock that never goes back. */
double pc_now(void);
/* 2026-12-25T08:56:55Z */
struct pc_short_text pc_utc_text(time_t when);
/* Reads ISO 8601 with any fraction, and Z, an offset or no zone (taken as UTC). */
bool pc_parse_time(const char *text, time_t *when);

/*
 * From now on SIGINT and SIGTERM only set a flag, so that work can be put in order first; main
 * raises the signal again. A second one ends the process at once.
 */
void pc_interrupt_catch(void);
/* The signal that was caught, or 0. */
int pc_interrupted(void);
/* Fails with "interrupted" once a signal was caught. */
int pc_interrupt_check(struct pc_error *err);
/* Fails early in the same way. */
int pc_sleep(double seconds, struct pc_error *err);

#endif
