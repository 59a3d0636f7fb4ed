/* How a backend tells whoever is waiting what is going on. Every call accepts a NULL observer. */
#ifndef PC_JOB_OBSERVER_H
#define PC_JOB_OBSERVER_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct pc_activity {
    char stage[160]; /* "running on B200" */
    uint64_t bytes;  /* of the result so far */
    size_t shapes;
};

struct pc_observer {
    void (*on_activity)(void *context, const struct pc_activity *activity);
    void (*on_notice)(void *context, const char *line);
    void *context;
    struct pc_activity activity;
};

void pc_observe_stage(struct pc_observer *observer, const char *format, ...) PC_PRINTF(2, 3);
void pc_observe_received(struct pc_observer *observer, uint64_t bytes, size_t shapes);
/* Call several times a second while waiting, to keep a live display moving. */
void pc_observe_tick(struct pc_observer *observer);
/*
 * A line that stays on the screen. Scripts take words such as "failed", "invalid" and "timeout"
 * to mean that the kernel did not pass, so a notice must not use them.
 */
void pc_observe_notice(struct pc_observer *observer, const char *format, ...) PC_PRINTF(2, 3);
/* Ticks meanwhile, and fails when interrupted. */
int pc_observe_sleep(struct pc_observer *observer, double seconds, struct pc_error *err);

#endif
