#ifndef POPCORN_BASE_OS_WINDOWS_POSIX_H
#define POPCORN_BASE_OS_WINDOWS_POSIX_H

/*
 * The part of POSIX that popcorn uses, and that Windows lacks or does otherwise. The build puts
 * this before every source file, so the logic is the same everywhere. Paths are UTF-8, of any
 * length, and come back with '/'. Files are binary, are never inherited, and can be renamed or
 * removed while they are open.
 */

/* These come first, so that the names below change only our own code. */
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define O_CLOEXEC _O_NOINHERIT
#define O_NONBLOCK 0x10000000
#define EDQUOT 200
#define S_IFLNK 0xa000

enum { F_DUPFD_CLOEXEC = 1, F_SETFD, F_SETFL, FD_CLOEXEC };
enum { LOCK_SH = 1, LOCK_EX = 2, LOCK_NB = 4 };

#undef stat
#undef fstat
#undef ftruncate
#undef st_mtime
#define st_mtime st_mtim.tv_sec
#define access pc_win_access
#define fclose pc_win_fclose
#define fopen pc_win_fopen
#define fstat pc_win_fstat
#define ftruncate pc_win_ftruncate
#define getcwd pc_win_getcwd
#define isatty pc_win_isatty
#define mkdir pc_win_mkdir
#define mkstemp pc_win_mkstemp
#define open pc_win_open
#define read pc_win_read
#define rename pc_win_rename
#define rmdir pc_win_rmdir
#define stat pc_win_stat
#define unlink pc_win_unlink
#define write pc_win_write

struct stat {
    uint64_t st_dev, st_ino;
    unsigned st_nlink;
    int64_t st_size;
    struct timespec st_mtim;
    unsigned st_mode, st_gid;
};

/* files.c */
int open(const char *path, int flags, ...);
FILE *fopen(const char *path, const char *mode);
int mkstemp(char *pattern);
ssize_t read(int fd, void *out, size_t size);
ssize_t write(int fd, const void *data, size_t size);
ssize_t pread(int fd, void *out, size_t size, int64_t offset);
int ftruncate(int fd, int64_t size);
int fcntl(int fd, int command, int value);
int flock(int fd, int how);
int fchmod(int fd, unsigned mode);
int isatty(int fd);
int fstat(int fd, struct stat *out);

/* paths.c */
int stat(const char *path, struct stat *out);
int lstat(const char *path, struct stat *out);
int access(const char *path, int how);
char *getcwd(char *out, size_t size);
char *realpath(const char *path, char *out);
int mkdir(const char *path, unsigned mode);
char *mkdtemp(char *pattern);
int rename(const char *from, const char *to);
int unlink(const char *path);
int rmdir(const char *path);
int symlink(const char *target, const char *path);

/* streams.c. What was written to a stream in memory is there once it is closed. */
FILE *open_memstream(char **text, size_t *size);
int fclose(FILE *stream);
int dprintf(int fd, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* libc.c */
int getentropy(void *out, size_t size);
double erand48(unsigned short state[3]);
/* It knows %Y, %m, %d, %H, %M and %S. */
char *strptime(const char *text, const char *format, struct tm *out);
#define timegm _mkgmtime
#define strerror_r(number, out, size) strerror_s(out, size, number)
/* Users have no numbers, which is as if each were the one user of a container. */
#define getuid() 0U
#define getgid() 0U

#endif
