/* A file is named REQUEST.ID, in a folder for its service, and holds its task's digest. */
#include "store/history/pending.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/text.h"
#include "store/history/history.h"
#include "store/history/state.h"

/* After that long, whoever runs the same command wants a new measurement. */
enum { KEPT_S = 24 * 3600 };

static bool find_folder(char out[PC_PATH_MAX], const char *service)
{
    struct pc_error ignored;

    if (pc_history_is_off() || pc_state_path_for(out, "pending", service, &ignored) < 0)
        return false;
    pc_state_remove_old(out, KEPT_S);
    return true;
}

static bool name_request(char out[PC_SHA256_HEX_SIZE], const struct pc_request *request)
{
    char text[PC_PATH_MAX];
    struct pc_error ignored;

    pc_format(text, sizeof text, "%s %s %s %s", request->submission->sha256,
              pc_mode_names[request->mode], request->origin.gpu, request->origin.leaderboard);
    return pc_sha256_hex(out, text, strlen(text), &ignored) == 0;
}

void pc_pending_add(struct pc_pending *out, const struct pc_request *request, long long id,
                    bool is_detached)
{
    char folder[PC_PATH_MAX], name[PC_SHA256_HEX_SIZE] = "detached";
    struct pc_error ignored;

    *out = (struct pc_pending){.id = id};
    if (!find_folder(folder, request->origin.service) ||
        (!is_detached && !name_request(name, request)) ||
        pc_path(out->path, &ignored, "%s/%s.%lld", folder, name, id) < 0)
        return;
    out->fd = pc_state_make_locked(out->path);
    out->is_held = out->fd >= 0;
}

void pc_pending_set_task(struct pc_pending *pending, const char *task)
{
    if (pending->is_held)
        dprintf(pending->fd, "%s", task);
}

static bool take(struct pc_pending *out, const char *folder, const char *name, bool must_be_free)
{
    const char *dot = strrchr(name, '.');

    *out = (struct pc_pending){0};
    if (!dot || !pc_parse_integer(dot + 1, &out->id) ||
        !pc_format(out->path, sizeof out->path, "%s/%s", folder, name))
        return false;
    out->fd = open(out->path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    out->is_held = out->fd >= 0;
    if (!out->is_held)
        return false;

    bool is_free = flock(out->fd, LOCK_EX | LOCK_NB) == 0 && pc_exists(out->path);
    if ((must_be_free && !is_free) || read(out->fd, out->task, sizeof out->task - 1) < 0)
        pc_pending_release(out);
    return out->is_held;
}

static bool search(struct pc_pending *out, const char *service, const char *start, const char *end)
{
    char path[PC_PATH_MAX];
    DIR *folder = find_folder(path, service) ? opendir(path) : NULL;
    bool is_found = false;

    if (!folder)
        return false;
    for (const struct dirent *entry; !is_found && (entry = readdir(folder));)
        if (pc_starts_with(entry->d_name, start) && pc_ends_with(entry->d_name, end))
            is_found = take(out, path, entry->d_name, *start != '\0');
    closedir(folder);
    return is_found;
}

bool pc_pending_claim(struct pc_pending *out, const struct pc_request *request)
{
    char name[PC_SHA256_HEX_SIZE];

    return name_request(name, request) && search(out, request->origin.service, name, "");
}

bool pc_pending_find(struct pc_pending *out, const char *service, long long id)
{
    char ending[24];

    pc_format(ending, sizeof ending, ".%lld", id);
    return search(out, service, "", ending);
}

bool pc_pending_remove(struct pc_pending *pending)
{
    bool is_gone = pending->is_held && unlink(pending->path) == 0;

    pc_pending_release(pending);
    return is_gone;
}

void pc_pending_release(struct pc_pending *pending)
{
    if (pending->is_held)
        close(pending->fd);
    pending->is_held = false;
}
