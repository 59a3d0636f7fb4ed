#include "store/history/state.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/os/system.h"
#include "base/sha256.h"
#include "base/text.h"

int pc_state_path(char out[PC_PATH_MAX], const char *name, struct pc_error *err)
{
    char folder[PC_PATH_MAX], path[PC_PATH_MAX];

    if (!pc_user_folder(folder, PC_STATE_FOLDER))
        return pc_fail(err, PC_EIO,
                       "the history has no place: neither XDG_STATE_HOME nor HOME is set");
    return pc_path(path, err, "%s/%s", folder, name) < 0 ? -1 : pc_path_absolute(out, path, err);
}

int pc_state_path_for(char out[PC_PATH_MAX], const char *kind, const char *key,
                      struct pc_error *err)
{
    char digest[PC_SHA256_HEX_SIZE], name[PC_PATH_MAX];

    if (pc_sha256_hex(digest, key, strlen(key), err) < 0 ||
        pc_path(name, err, "%s/%.24s", kind, digest) < 0)
        return -1;
    return pc_state_path(out, name, err);
}

int pc_make_private_directories(const char *path, struct pc_error *err)
{
    char parent[PC_PATH_MAX];

    pc_path_parent(parent, path);
    if (pc_make_directories(parent, err) < 0)
        return -1;
    if (mkdir(path, 0700) < 0 && errno != EEXIST)
        return pc_fail_errno(err, PC_EIO, "cannot create the folder '%s'", path);
    return 0;
}

int pc_state_make_locked(const char *path)
{
    char folder[PC_PATH_MAX], hidden[PC_PATH_MAX];
    struct pc_error ignored;

    pc_path_parent(folder, path);
    if (pc_make_private_directories(folder, &ignored) < 0 ||
        pc_path_temporary(hidden, path, &ignored) < 0)
        return -1;

    int fd = open(hidden, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    /* It gets its name once it is locked, or another process would take it for one that ended. */
    if (fd < 0 || (flock(fd, LOCK_EX) == 0 && rename(hidden, path) == 0))
        return fd;
    unlink(hidden);
    close(fd);
    return -1;
}

void pc_state_remove_old(const char *path, double seconds)
{
    DIR *folder = opendir(path);
    char file[PC_PATH_MAX];
    struct stat status;

    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (pc_format(file, sizeof file, "%s/%s", path, entry->d_name) &&
            lstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
            difftime(time(NULL), status.st_mtime) > seconds)
            unlink(file);
    closedir(folder);
}
