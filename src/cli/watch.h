/* Loads a submission, and tells when it has been saved again. The struct must stay in place. */
#ifndef PC_CLI_WATCH_H
#define PC_CLI_WATCH_H

#include <pthread.h>
#include <sys/stat.h>

#include "job/submission.h"
#include "submission/sources.h"

struct pc_watched_file {
    const char *path;
    struct stat status; /* zeroed while it is missing */
};

struct pc_watch {
    struct pc_source_paths paths;
    pthread_mutex_t lock; /* for the rest */
    struct pc_watched_file *files;
    size_t count, capacity;
    char sha256[PC_SHA256_HEX_SIZE]; /* of the submission that was loaded last */
    double last_look;
    bool has_changed; /* at the last look, so a save may be under way */
    bool is_saved, is_edited;
    struct pc_arena arena;
};

void pc_watch_start(struct pc_watch *watch, const struct pc_source_paths *paths);
/* Even if this fails, the files are watched from now on. Release the submission either way. */
int pc_watch_load(struct pc_watch *watch, struct pc_submission *submission, struct pc_error *err);
/* Whether the files now hold something else than was loaded. Any thread may ask, and often. */
bool pc_watch_is_edited(struct pc_watch *watch);
/*
 * Returns 1 once a file is saved, with or without a change, and 0 at the deadline, if that is not
 * 0. Fails when interrupted.
 */
int pc_watch_wait(struct pc_watch *watch, double deadline, struct pc_error *err);
void pc_watch_release(struct pc_watch *watch);

#endif
