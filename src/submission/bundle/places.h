/*
 * Which part each line of a bundle came from. The bundle says so itself, in lines such as
 *
 *     #line 12 "helper.py" // popcorn
 *
 * which mean the same to a C compiler and are comments to Python. So the places are known wherever
 * the text is: in a run directory, in the history, or back from the service.
 */
#ifndef PC_SUBMISSION_BUNDLE_PLACES_H
#define PC_SUBMISSION_BUNDLE_PLACES_H

#include "base/arena.h"
#include "base/buf.h"
#include "job/submission.h"

/* Follows the comment sign, on a line of its own. */
#define PC_BUNDLE_BANNER " Made by popcorn bundle. Edit the parts, and not this file."

/* How the name starts of the folder that a Python bundle writes its parts to. */
#define PC_PARTS_FOLDER ".popcorn-parts-"

enum { PC_PART_NAME_MAX = 256 };

struct pc_part_place {
    char file[PC_PART_NAME_MAX];
    size_t line;
};

bool pc_is_bundle(const char *text);
/* Says that the next line is this one of that file; a NULL file starts lines of our own. */
void pc_bundle_mark(struct pc_buf *out, const char *file, size_t line);
/* False for a text that is no bundle, and for a line that is in none of its parts. */
bool pc_bundle_locate(struct pc_part_place *out, const char *text, size_t line);

/* Whether a line of the text would be read as a mark. */
bool pc_has_bundle_mark(const char *text);
/* The part's name, for the path of a file that a Python bundle wrote; else NULL. Borrowed. */
const char *pc_part_name_in_path(const char *path);

/* "kernel.py:13" for a line of the submission, bundled or not. */
const char *pc_submission_place(struct pc_arena *arena, const struct pc_submission *submission,
                                size_t line);

/* Goes through a text's lines, for callers that need the place of many. Start with {.next = text}.
 */
struct pc_bundle_walk {
    const char *next;
    size_t line;                /* in the bundle */
    struct pc_part_place place; /* its line is 0 outside the parts */

    struct pc_part_place coming;
};

/* The text must be a bundle. Returns false after its last line. */
bool pc_bundle_next_line(struct pc_bundle_walk *walk);

#endif
