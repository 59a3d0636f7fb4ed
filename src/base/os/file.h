/* Paths, folders and whole files. Failures to read are PC_EINPUT; failures to write, PC_EIO. */
#ifndef PC_BASE_OS_FILE_H
#define PC_BASE_OS_FILE_H

#include <sys/types.h>

#include "base/buf.h"

enum { PC_PATH_MAX = 4096 };

/* Formats a path, and fails rather than cut it. */
int pc_path(char out[PC_PATH_MAX], struct pc_error *err, const char *format, ...) PC_PRINTF(3, 4);
/* Prefixes the working directory to a relative path. The path need not exist. */
int pc_path_absolute(char out[PC_PATH_MAX], const char *path, struct pc_error *err);
/* The folder that holds `path`: "." for a bare name. */
void pc_path_parent(char out[PC_PATH_MAX], const char *path);
/* The longest leading part of `path` that exists. */
void pc_path_existing_part(char out[PC_PATH_MAX], const char *path);
/* A new hidden name in the folder of `path`. */
int pc_path_temporary(char out[PC_PATH_MAX], const char *path, struct pc_error *err);
/* An absolute path as briefly as it can be typed here, and never like an option. Borrowed. */
const char *pc_path_from_here(const char *path);
bool pc_is_working_directory(const char *path);
/* Borrowed from `path`. */
const char *pc_path_base(const char *path);
/* What follows `folder` in a path, by their text: "" for the folder itself, NULL if it is outside.
 */
const char *pc_path_below(const char *path, const char *folder);
/* Whether a path from someone else stays below the folder that it is relative to. */
bool pc_path_is_inside(const char *path);
/*
 * Reduces a name from someone else to one harmless component: its base name, without controls,
 * at most 200 bytes long, and never empty, hidden or like an option.
 */
void pc_path_safe_name(char out[PC_PATH_MAX], const char *name);

bool pc_exists(const char *path); /* true for a dangling link too */
bool pc_is_directory(const char *path);
/* Whether both are one regular file, under whatever names. */
bool pc_is_same_file(const char *first, const char *second);
struct stat;
bool pc_modified_before(const struct stat *first, const struct stat *second);
int pc_make_directories(const char *path, struct pc_error *err);
/* Follows no link. A path that does not exist is no failure. */
int pc_remove_tree(const char *path, struct pc_error *err);

/* Appends to `out`, whose ceiling bounds the file. */
int pc_read_file(struct pc_buf *out, const char *path, struct pc_error *err);
/* Reads a text file as UTF-8, however it was saved. `out` must be empty. */
int pc_read_text_file(struct pc_buf *out, const char *path, struct pc_error *err);
/* Retries short and interrupted writes. On failure, returns -1 with errno set. */
int pc_write_all(int fd, const void *data, size_t size);
bool pc_is_disk_full(int error_number);

/* Opens a temporary file that has no name, and returns its descriptor. */
int pc_spool_open(struct pc_error *err);
/* Fills `out` with size - 1 random lower-case letters and digits. */
int pc_random_name(char *out, size_t size, struct pc_error *err);

#endif
