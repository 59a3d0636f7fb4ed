#ifndef PC_CAPTURE_TRACE_JSON_WINDOW_H
#define PC_CAPTURE_TRACE_JSON_WINDOW_H

/* Gives a JSON cursor a file of any length, a few megabytes at a time. */

#include <sys/types.h>

#include "base/error.h"
#include "capture/trace/json_cursor.h"

/* After a slide the window holds this much past the cursor, so no item is read in pieces. */
#define PC_LONGEST_JSON_ITEM PC_MIB

struct pc_json_window {
    struct pc_json_cursor cursor;
    char *text, *end;
    off_t offset; /* of `end` */
    int fd;
    bool at_end;
};

/* The cursor starts after any byte order mark. Close the window even on failure. */
int pc_json_window_open(struct pc_json_window *window, int fd, struct pc_error *err);
/* Tokens that were taken before are no longer valid. */
int pc_json_window_slide(struct pc_json_window *window, struct pc_error *err);
bool pc_json_window_is_exhausted(const struct pc_json_window *window);
/* Where in the file this byte of the window is. */
long long pc_json_window_place(const struct pc_json_window *window, const char *at);
void pc_json_window_close(struct pc_json_window *window);

/* Whether a file that starts with these bytes is an object, or a list of them. */
bool pc_looks_like_json(const char *head, size_t size);

#endif
