#include "store/history/attempt.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/os/file.h"
#include "base/text.h"
#include "store/history/history.h"
#include "store/history/state.h"

enum { LONGEST_ACCOUNT = 400 };

static bool find_folder(char out[PC_PATH_MAX])
{
    struct pc_arena arena = {0};
    struct pc_error ignored;
    bool is_git;
    const char *worktree = pc_worktree(&arena, &is_git);
    bool found = !pc_history_is_off() && worktree &&
                 pc_state_path_for(out, "attempts", worktree, &ignored) == 0;

    pc_arena_release(&arena);
    return found;
}

/* Returns the next mark's descriptor, or -1 after the last. */
static int open_next(DIR *folder, const char *path, char name[PC_PATH_MAX])
{
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (entry->d_name[0] == '.' || !pc_format(name, PC_PATH_MAX, "%s/%s", path, entry->d_name))
            continue;

        int fd = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (fd >= 0)
            return fd;
    }
    return -1;
}

static bool has_ended(int fd)
{
    return flock(fd, LOCK_SH | LOCK_NB) == 0;
}

static void remove_ended(const char *path)
{
    DIR *folder = opendir(path);
    char name[PC_PATH_MAX];

    if (!folder)
        return;
    for (int fd; (fd = open_next(folder, path, name)) >= 0; close(fd))
        if (has_ended(fd))
            unlink(name);
    closedir(folder);
}

void pc_attempt_begin(struct pc_attempt *attempt, const char *what)
{
    char folder[PC_PATH_MAX], path[PC_PATH_MAX], name[12];
    struct pc_error ignored;

    if (!find_folder(folder) || pc_random_name(name, sizeof name, &ignored) < 0 ||
        pc_path(path, &ignored, "%s/%s", folder, name) < 0)
        return;

    int fd = pc_state_make_locked(path);
    if (fd < 0)
        return;
    dprintf(fd, "'%s'", what);
    *attempt = (struct pc_attempt){.is_open = true, .fd = fd};
    remove_ended(folder);
}

void pc_attempt_end(struct pc_attempt *attempt, const struct pc_error *failure)
{
    if (!attempt->is_open)
        return;
    if (failure)
        dprintf(attempt->fd, ": %.*s", (int)strcspn(failure->message, "\n"), failure->message);
    close(attempt->fd);
    attempt->is_open = false;
}

void pc_attempt_recorded(struct pc_attempt *attempt)
{
    char folder[PC_PATH_MAX];

    pc_attempt_end(attempt, NULL);
    if (find_folder(folder))
        remove_ended(folder);
}

bool pc_attempt_find_unfinished(struct pc_unfinished *out, struct pc_arena *arena)
{
    char path[PC_PATH_MAX], account[LONGEST_ACCOUNT];
    DIR *folder = find_folder(path) ? opendir(path) : NULL;
    char name[PC_PATH_MAX];

    *out = (struct pc_unfinished){.is_running = true};
    if (!folder)
        return false;
    for (int fd; out->is_running && (fd = open_next(folder, path, name)) >= 0; close(fd)) {
        ssize_t size = read(fd, account, sizeof account);

        out->account = size > 0 ? pc_arena_copy_span(arena, account, (size_t)size) : "a job";
        out->is_running = !has_ended(fd);
    }
    closedir(folder);
    return out->account != NULL;
}

struct pc_warning pc_stale_warning(struct pc_arena *arena, const struct pc_unfinished *later)
{
    const char *fate = later->is_running ? "is still running" : "left no result";

    return (struct pc_warning){
        .id = PC_WARN_STALE_RESULT,
        .message = pc_arena_printf(arena, "This is an older result. A later job %s (%s).", fate,
                                   later->account),
        .brief = pc_arena_printf(arena, "this is an older result; a later job %s (%s)", fate,
                                 later->account),
        .next = "popcorn history",
    };
}
