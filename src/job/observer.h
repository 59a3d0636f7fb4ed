/*
 * How a backend tells whoever is waiting what is going on, and learns when to stop. Every call
 * accepts a NULL observer, and every callback may be NULL.
 */
#ifndef PC_JOB_OBSERVER_H
#define PC_JOB_OBSERVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct pc_activity {
    char step[80];   /* which of a command's jobs it is; or empty */
    char stage[160]; /* "running on B200" */
    uint64_t bytes;  /* of the result so far */
    size_t shapes;
};

/* What would be lost if the process ended now. */
enum pc_stakes {
    PC_NOTHING_AT_STAKE,
    PC_RESULT_AT_STAKE, /* it cannot be sent twice */
    PC_RESULT_IS_SAFE,  /* on the disk; only its analysis is left */
};

struct pc_observer {
    void (*on_activity)(void *context, const struct pc_activity *activity);
    void (*on_notice)(void *context, const char *line);
    void (*on_stakes)(void *context, enum pc_stakes stakes);
    bool (*should_stop)(void *context); /* asked from any thread */
    void *context;
    struct pc_activity activity;
    enum pc_stakes stakes;
};

/* One that stops with `observer` and shows nothing: for work on another thread. */
struct pc_observer pc_observer_muted(const struct pc_observer *observer);
bool pc_observer_stopped(const struct pc_observer *observer);
/* Fails with "interrupted" once the work should stop. */
int pc_observer_check(const struct pc_observer *observer, struct pc_error *err);

/* Returns what they were before. */
enum pc_stakes pc_observe_stakes(struct pc_observer *observer, enum pc_stakes stakes);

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
