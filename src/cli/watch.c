#include "cli/watch.h"

#include <stdlib.h>

#include "base/os/clock.h"
#include "base/os/file.h"
#include "base/os/interrupt.h"
#include "base/text.h"
#include "submission/bundle/bundle.h"

/* Editors save by renaming too, and folders may be on a network, so the paths are polled. */
#define INTERVAL_S 0.03

static struct stat status_of(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 ? status : (struct stat){0};
}

static bool is_same_version(const struct stat *first, const struct stat *second)
{
    return first->st_ino == second->st_ino && first->st_size == second->st_size &&
           !pc_modified_before(first, second) && !pc_modified_before(second, first);
}

static void add_file(struct pc_watch *watch, const char *path)
{
    for (size_t i = 0; i < watch->count; i++)
        if (pc_equal(watch->files[i].path, path))
            return;
    if (pc_array_reserve(&watch->files, &watch->capacity, watch->count + 1, sizeof *watch->files,
                         &(struct pc_error){0}) < 0)
        watch->arena.failed = true;
    else
        watch->files[watch->count++] =
            (struct pc_watched_file){pc_arena_printf(&watch->arena, "%s", path), status_of(path)};
}

void pc_watch_start(struct pc_watch *watch, const struct pc_source_paths *paths)
{
    *watch = (struct pc_watch){.paths = *paths, .lock = PTHREAD_MUTEX_INITIALIZER};
    add_file(watch, paths->main);
    for (const char *const *path = paths->with; path && *path; path++)
        if (!pc_is_directory(*path))
            add_file(watch, *path);
}

static int load(struct pc_watch *watch, struct pc_submission *submission, struct pc_error *err)
{
    struct pc_sources sources;
    int result = pc_sources_load(&sources, &watch->paths, err);

    *submission = (struct pc_submission){0};
    for (size_t i = 0; i < sources.count; i++)
        if (sources.files[i].path)
            add_file(watch, sources.files[i].path);
    if (result == 0)
        result = pc_bundle(submission, sources.files, sources.count, err);
    pc_sources_release(&sources);
    return result < 0 ? -1 : pc_arena_check(&watch->arena, err);
}

static bool find_changes(struct pc_watch *watch)
{
    bool has_changed = false;

    for (struct pc_watched_file *file = watch->files; file < watch->files + watch->count; file++) {
        struct stat now = status_of(file->path);

        has_changed |= !is_same_version(&file->status, &now);
        file->status = now;
    }
    return has_changed;
}

int pc_watch_load(struct pc_watch *watch, struct pc_submission *submission, struct pc_error *err)
{
    find_changes(watch);
    watch->has_changed = watch->is_saved = watch->is_edited = false;

    int result = load(watch, submission, err);
    pc_copy(watch->sha256, sizeof watch->sha256, submission->sha256);
    return result;
}

/* A save is over once the files have stayed as they are from one look to the next. */
static void look(struct pc_watch *watch)
{
    bool had_changed = watch->has_changed;
    struct pc_submission submission;
    struct pc_error ignored;

    if (pc_now() - watch->last_look < INTERVAL_S)
        return;
    watch->last_look = pc_now();
    watch->has_changed = find_changes(watch);
    if (!had_changed || watch->has_changed)
        return;
    watch->is_saved = true;
    if (load(watch, &submission, &ignored) < 0 || !pc_equal(submission.sha256, watch->sha256))
        watch->is_edited = true;
    pc_submission_release(&submission);
}

bool pc_watch_is_edited(struct pc_watch *watch)
{
    pthread_mutex_lock(&watch->lock);
    look(watch);

    bool is_edited = watch->is_edited;
    pthread_mutex_unlock(&watch->lock);
    return is_edited;
}

int pc_watch_wait(struct pc_watch *watch, double deadline, struct pc_error *err)
{
    watch->is_saved = watch->is_edited;
    while (pc_interrupt_check(err) == 0) {
        look(watch);
        if (watch->is_saved)
            return 1;
        if (deadline > 0 && pc_now() > deadline)
            return 0;
        pc_sleep(INTERVAL_S);
    }
    return -1;
}

void pc_watch_release(struct pc_watch *watch)
{
    pthread_mutex_destroy(&watch->lock);
    free(watch->files);
    pc_arena_release(&watch->arena);
}
