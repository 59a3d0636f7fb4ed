/* The user's file, as it will be sent or run. */
#ifndef PC_JOB_SUBMISSION_H
#define PC_JOB_SUBMISSION_H

#include "base/buf.h"
#include "base/sha256.h"

struct pc_submission {
    const char *path;   /* as typed; borrowed */
    const char *name;   /* its base name */
    struct pc_buf text; /* without a byte-order mark; UTF-16 is converted */
    bool was_utf16;
    char sha256[PC_SHA256_HEX_SIZE]; /* of `text` */
};

/* For source that the service gave back. `name` is borrowed. Release it even after a failure. */
int pc_submission_from_text(struct pc_submission *submission, const char *name, const char *text,
                            struct pc_error *err);
void pc_submission_release(struct pc_submission *submission);

#endif
