/* Reads the one capture in a file, a folder or a zip, from the richest form that can be read. */
#ifndef PC_LOAD_CAPTURE_FILES_H
#define PC_LOAD_CAPTURE_FILES_H

#include "capture/model.h"

int pc_capture_files_read_path(struct pc_capture **out, const char *path, unsigned flags,
                               struct pc_error *err);
/* A seekable file or zip with no name. */
int pc_capture_files_read_fd(struct pc_capture **out, int fd, unsigned flags, struct pc_error *err);

#endif
