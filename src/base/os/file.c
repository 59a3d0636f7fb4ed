#include "base/os/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os/system.h"
#include "base/text.h"
#include "base/unicode.h"

enum { LONGEST_SAFE_NAME = 200 };

int pc_path(char out[PC_PATH_MAX], struct pc_error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    bool whole = pc_vformat(out, PC_PATH_MAX, format, args);
    va_end(args);
    return whole ? 0 : pc_fail(err, PC_EIO, "the path '%.60s...' is too long", out);
}

static int prefix_working_directory(char out[PC_PATH_MAX], const char *path, struct pc_error *err)
{
    char here[PC_PATH_MAX];

    if (pc_path_root(path) > 0)
        return pc_path(out, err, "%s", path);
    if (!getcwd(here, sizeof here))
        return pc_fail_errno(err, PC_EIO, "cannot find the working directory");
    while (pc_starts_with(path, "./"))
        path += 1 + strspn(path + 1, "/");
    if (path[0] == '\0' || strcmp(path, ".") == 0)
        return pc_path(out, err, "%s", here);
    return pc_path(out, err, "%s%s%s", here, pc_ends_with(here, "/") ? "" : "/", path);
}

int pc_path_absolute(char out[PC_PATH_MAX], const char *path, struct pc_error *err)
{
    if (prefix_working_directory(out, path, err) < 0)
        return -1;
    for (char *at = out; (at = strpbrk(at, pc_system.separators)); at++)
        *at = '/';
    return 0;
}

const char *pc_path_from_here(const char *path)
{
    char here[PC_PATH_MAX];

    if (!getcwd(here, sizeof here) || !pc_starts_with(path, here))
        return path;

    const char *rest = path + strlen(here);
    return rest[0] == '/' && !strchr("-@", rest[1]) ? rest + 1 : path;
}

bool pc_is_working_directory(const char *path)
{
    char here[PC_PATH_MAX];

    return getcwd(here, sizeof here) && pc_equal(here, path);
}

const char *pc_path_base(const char *path)
{
    const char *root_end = path + pc_path_root(path), *base = path + strlen(path);

    while (base > root_end && !strchr(pc_system.separators, base[-1]))
        base--;
    return base;
}

void pc_path_parent(char out[PC_PATH_MAX], const char *path)
{
    int length = (int)(pc_path_base(path) - path);

    if (length == 0)
        pc_copy(out, PC_PATH_MAX, ".");
    else
        pc_format(out, PC_PATH_MAX, "%.*s", length - ((size_t)length > pc_path_root(path)), path);
}

void pc_path_existing_part(char out[PC_PATH_MAX], const char *path)
{
    char longer[PC_PATH_MAX] = "";

    pc_copy(out, PC_PATH_MAX, path);
    while (!pc_exists(out) && strcmp(out, longer) != 0) {
        pc_copy(longer, sizeof longer, out);
        pc_path_parent(out, longer);
    }
}

int pc_path_temporary(char out[PC_PATH_MAX], const char *path, struct pc_error *err)
{
    char folder[PC_PATH_MAX], name[11];

    pc_path_parent(folder, path);
    if (pc_random_name(name, sizeof name, err) < 0)
        return -1;
    return pc_path(out, err, "%s/.part-%s", folder, name);
}

bool pc_path_is_inside(const char *path)
{
    char name[PC_PATH_MAX];

    if (path[0] == '\0' || pc_path_root(path) > 0)
        return false;
    for (size_t size; *path; path += size + (path[size] == '/')) {
        size = strcspn(path, "/");
        if (!pc_format(name, sizeof name, "%.*s", (int)size, path) || pc_equal(name, ".."))
            return false;
        if (!pc_equal(name, "."))
            pc_make_name_plain(name);
        if (memcmp(name, path, size) != 0)
            return false;
    }
    return true;
}

void pc_path_safe_name(char out[PC_PATH_MAX], const char *name)
{
    const char *base = pc_path_base(name), *backslash = strrchr(base, '\\');

    pc_copy(out, LONGEST_SAFE_NAME + 1, backslash ? backslash + 1 : base);
    for (size_t at = 0, size = strlen(out); at < size;) {
        uint32_t code;
        size_t length = pc_utf8_decode(out + at, size - at, &code);

        if (length == 0 || pc_is_control(code))
            out[at++] = '_';
        else
            at += length;
    }
    if (out[0] == '\0')
        pc_copy(out, PC_PATH_MAX, "_");
    if (out[0] == '.' || out[0] == '-')
        out[0] = '_';
    pc_make_name_plain(out);
}

bool pc_exists(const char *path)
{
    struct stat info;

    return lstat(path, &info) == 0;
}

bool pc_is_directory(const char *path)
{
    struct stat info;

    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

const char *pc_path_below(const char *path, const char *folder)
{
    if (!pc_starts_with(path, folder))
        return NULL;

    const char *rest = path + strlen(folder);
    if (*rest == '/')
        return rest + 1;
    return !*rest || pc_ends_with(folder, "/") ? rest : NULL;
}

bool pc_is_same_file(const char *first, const char *second)
{
    struct stat a, b;

    return stat(first, &a) == 0 && stat(second, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static int make_directory(const char *path, struct pc_error *err)
{
    if (mkdir(path, 0777) == 0)
        return 0;

    int cause = errno == EEXIST ? ENOTDIR : errno;
    if (pc_is_directory(path))
        return 0;
    errno = cause;
    return pc_fail_errno(err, PC_EIO, "cannot create the folder '%s'", path);
}

bool pc_modified_before(const struct stat *first, const struct stat *second)
{
#ifdef __APPLE__
    struct timespec a = first->st_mtimespec, b = second->st_mtimespec;
#else
    struct timespec a = first->st_mtim, b = second->st_mtim;
#endif

    return a.tv_sec != b.tv_sec ? a.tv_sec < b.tv_sec : a.tv_nsec < b.tv_nsec;
}

int pc_make_directories(const char *path, struct pc_error *err)
{
    char partial[PC_PATH_MAX];

    if (pc_is_directory(path))
        return 0;
    if (pc_path(partial, err, "%s", path) < 0)
        return -1;
    for (char *slash = partial + pc_path_root(partial);
         (slash = strpbrk(slash, pc_system.separators)); slash++) {
        *slash = '\0';
        if (make_directory(partial, err) < 0)
            return -1;
        *slash = '/';
    }
    return make_directory(partial, err);
}

/* `path` has room for PC_PATH_MAX, and is as it was afterwards. */
static int remove_below(char *path)
{
    size_t size = strlen(path);
    struct stat info;
    int result = 0;

    if (lstat(path, &info) < 0)
        return errno == ENOENT ? 0 : -1;
    if (!S_ISDIR(info.st_mode))
        return unlink(path) < 0 && errno != ENOENT ? -1 : 0;

    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && result == 0 && (entry = readdir(folder));) {
        if (!pc_equal(entry->d_name, ".") && !pc_equal(entry->d_name, "..") &&
            pc_format(path + size, PC_PATH_MAX - size, "/%s", entry->d_name))
            result = remove_below(path);
        path[size] = '\0';
    }
    if (folder)
        closedir(folder);
    return result < 0 || (rmdir(path) < 0 && errno != ENOENT) ? -1 : 0;
}

int pc_remove_tree(const char *path, struct pc_error *err)
{
    char place[PC_PATH_MAX];

    if (pc_path(place, err, "%s", path) < 0)
        return -1;
    if (remove_below(place) < 0)
        return pc_fail_errno(err, PC_EIO, "cannot remove '%s'", path);
    return 0;
}

static int check_file_size(const struct pc_buf *buf, const char *path, struct pc_error *err)
{
    char quoted[PC_PATH_MAX];

    pc_format(quoted, sizeof quoted, "'%s'", path);
    return pc_buf_check(buf, PC_EINPUT, quoted, err);
}

int pc_read_file(struct pc_buf *out, const char *path, struct pc_error *err)
{
    char chunk[16384];
    ssize_t size = 1;
    int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return pc_fail_errno(err, PC_EINPUT, "cannot open '%s'", path);
    while (out->state == PC_BUF_OK && (size > 0 || (size < 0 && errno == EINTR))) {
        size = read(fd, chunk, sizeof chunk);
        if (size >= 0)
            pc_buf_add(out, chunk, (size_t)size);
    }

    int result = size < 0 ? pc_fail_errno(err, PC_EINPUT, "cannot read '%s'", path)
                          : check_file_size(out, path, err);
    close(fd);
    return result;
}

int pc_read_text_file(struct pc_buf *out, const char *path, struct pc_error *err)
{
    if (pc_read_file(out, path, err) < 0)
        return -1;
    pc_text_decode(out);
    return check_file_size(out, path, err);
}

int pc_write_all(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)data + done, size - done);

        if (written < 0 && errno != EINTR)
            return -1;
        if (written > 0)
            done += (size_t)written;
    }
    return 0;
}

bool pc_is_disk_full(int error_number)
{
    return error_number == ENOSPC || error_number == EDQUOT;
}

bool pc_user_folder(char out[PC_PATH_MAX], enum pc_user_folder folder)
{
    const char *chosen = pc_env(folder == PC_STATE_FOLDER ? "XDG_STATE_HOME" : "XDG_CACHE_HOME");

    /* The XDG specification says to ignore a relative path. */
    if (chosen && pc_path_root(chosen) > 0)
        return pc_format(out, PC_PATH_MAX, "%s/popcorn", chosen);
    return pc_usual_folder(out, folder);
}

int pc_spool_open(struct pc_error *err)
{
    char path[PC_PATH_MAX];

    if (pc_path(path, err, "%s/popcorn-XXXXXX", pc_temp_directory()) < 0)
        return -1;

    int fd = mkstemp(path);
    if (fd >= 0 && unlink(path) == 0 && fcntl(fd, F_SETFD, FD_CLOEXEC) == 0)
        return fd;
    pc_error_set_errno(err, PC_EIO, "cannot make a temporary file in '%s'", pc_temp_directory());
    if (fd >= 0)
        close(fd);
    return pc_hint(err, "set TMPDIR to a folder that you can write to");
}

int pc_random_name(char *out, size_t size, struct pc_error *err)
{
    /* No n: scripts glob for "*ncu*" to find the profiler's files. */
    static const char alphabet[32] = "0123456789abcdefghjkmpqrstuvwxyz";

    if (getentropy(out, size - 1) < 0)
        return pc_fail_errno(err, PC_EIO, "cannot get random bytes");
    for (size_t i = 0; i + 1 < size; i++)
        out[i] = alphabet[(unsigned char)out[i] % sizeof alphabet];
    out[size - 1] = '\0';
    return 0;
}
