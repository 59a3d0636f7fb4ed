/*
 * The command line's observer. It shows a backend's activity on stderr: one live line on a
 * terminal, otherwise a plain line when the stage changes and once a minute. It stops the backend
 * once a signal was caught.
 */
#ifndef PC_CLI_PROGRESS_H
#define PC_CLI_PROGRESS_H

#include <pthread.h>

#include "cli/watch.h"
#include "job/observer.h"
#include "render/page/term.h"

struct pc_progress {
    struct pc_observer observer; /* give this to the backend; the struct must then stay in place */
    struct pc_term *term;
    pthread_mutex_t lock;
    struct pc_watch *watch; /* if not NULL, an edit of its files stops the backend too */
    bool live, line_is_drawn;
    double started, last_shown;
    char last_stage[sizeof(((struct pc_activity *)0)->stage)];
    char last_step[sizeof(((struct pc_activity *)0)->step)];
};

void pc_progress_start(struct pc_progress *progress, struct pc_term *term, bool live);
/* Between these two, any thread may print: the live line is out of the way. */
void pc_progress_hold(struct pc_progress *progress);
void pc_progress_resume(struct pc_progress *progress);
/* Removes the live line until the next activity. */
void pc_progress_clear(struct pc_progress *progress);

#endif
