/*
 * The few lines under each shape of a profile. People paste them into their submissions, so they
 * leave out any name or source line that has the word which the service bans.
 */
#ifndef PC_RENDER_REPORT_VERDICT_H
#define PC_RENDER_REPORT_VERDICT_H

#include "analysis/diagnosis.h"
#include "render/page/term.h"

struct pc_verdict {
    const struct pc_diagnosis *diagnosis;
    bool one_shape;   /* no other will follow, so there is room for more than one finding */
    long long budget; /* the bytes that earlier shapes left unused */
};

/* The diagnosis may still be growing. */
struct pc_verdict pc_verdict_start(const struct pc_diagnosis *diagnosis, bool one_shape);
/* Prints one of its shapes. A warning that an earlier shape had is only named. */
int pc_verdict_print_shape(struct pc_term *term, struct pc_verdict *verdict,
                           const struct pc_shape_diagnosis *shape, struct pc_error *err);
/* Prints the command that goes deeper. `run` is the run's path as it is to be typed. */
void pc_verdict_print_ending(struct pc_term *term, const struct pc_verdict *verdict,
                             const char *run, struct pc_arena *arena);

#endif
