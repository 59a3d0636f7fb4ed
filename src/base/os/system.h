#ifndef PC_BASE_OS_SYSTEM_H
#define PC_BASE_OS_SYSTEM_H

/* What differs between systems, other than processes, signals and the terminal. Each has a
 * system.c. */

#include <stdbool.h>
#include <stddef.h>

#include "base/os/file.h"

struct pc_system {
    const char *separators; /* in a path; our own paths use '/' everywhere */
    const char *python;
    bool has_posix_shell; /* which a job on this machine needs */
};

extern const struct pc_system pc_system;

/* Sets up the standard descriptors, for the command line. A write that cannot be done then fails,
 * and does not end the process. */
int pc_system_begin(void);

/* The length of an absolute path's root, such as "/" or "C:/"; 0 for a relative path. */
size_t pc_path_root(const char *path);
/* Changes one component, if it would mean anything but a plain file here. Its length stays. */
void pc_make_name_plain(char *name);

/* NULL if there is none. */
const char *pc_home_directory(void);
/* $TMPDIR, else the system's. */
const char *pc_temp_directory(void);

enum pc_user_folder { PC_STATE_FOLDER, PC_CACHE_FOLDER };
/* Where popcorn keeps such files unless an XDG variable says otherwise. False without a home. */
bool pc_usual_folder(char out[PC_PATH_MAX], enum pc_user_folder folder);

/* That, or the one in $XDG_STATE_HOME or $XDG_CACHE_HOME. */
bool pc_user_folder(char out[PC_PATH_MAX], enum pc_user_folder folder);

/* As fsync, but through the drive's own cache too. */
int pc_sync(int fd);
/* Gives an open file the owner and group of another. False if we may not. */
bool pc_give_owner(int fd, const struct stat *model);
/* Waits until no other popcorn holds a folder. Returns a descriptor that holds it, or -1. */
int pc_lock_folder(const char *path);
long pc_processor_count(void);
/* False under Wine, whose Schannel accepts any certificate unless it is given the authorities. */
bool pc_system_checks_certificates(void);
/* Does nothing where there is no desktop. */
void pc_open_in_browser(const char *url);

#endif
