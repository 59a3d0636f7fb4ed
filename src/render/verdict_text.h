/*
 * The few lines under each shape of a profile. People paste them into their submissions, so they
 * leave out any name or source line that has the word which the service bans.
 */
#ifndef PC_RENDER_VERDICT_TEXT_H
#define PC_RENDER_VERDICT_TEXT_H

#include "analysis/diagnosis.h"
#include "render/term.h"

/* Prints the last shape in at most `budget` bytes, without repeating what earlier shapes said. */
int pc_verdict_print_shape(struct pc_term *term, const struct pc_diagnosis *diagnosis,
                           size_t budget, struct pc_error *err);
bool pc_has_banned_word(const char *text);

#endif
