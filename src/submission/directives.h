/* The "#!POPCORN key value" and "//!POPCORN key value" lines of a submission. */
#ifndef PC_SUBMISSION_DIRECTIVES_H
#define PC_SUBMISSION_DIRECTIVES_H

#include "job/submission.h"

enum pc_directive_key { PC_DIRECTIVE_LEADERBOARD, PC_DIRECTIVE_GPU, PC_DIRECTIVE_UNKNOWN };

struct pc_directive {
    size_t line;   /* from 1; 0 for a directive that is not there */
    size_t offset; /* of that line */
    /* In the unbroken run of comments at the top, which is all that the service reads. */
    bool leading;
    enum pc_directive_key key;
    char key_text[64], value[256]; /* the first value; either may be empty */
    size_t key_column, value_column, value_count;
};

/* Start with {.text = ...}. */
struct pc_directive_reader {
    const struct pc_buf *text;
    size_t offset, line;
    bool past_header;
};

bool pc_directive_next(struct pc_directive_reader *reader, struct pc_directive *out);
/* The last one with a value, except that a leading leaderboard binds, as it does on the service. */
struct pc_directive pc_directive_find(const struct pc_buf *text, enum pc_directive_key key);

#endif
