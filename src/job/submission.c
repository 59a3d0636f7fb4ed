#include "job/submission.h"

#include "base/os/file.h"

/* Well above the service's limit, which the checks explain and which a local run does not have. */
enum { LARGEST_FILE_MIB = 16 };

static void start(struct pc_submission *submission, const char *path)
{
    *submission = (struct pc_submission){
        .path = path, .name = pc_path_base(path), .text = PC_BUF(LARGEST_FILE_MIB * PC_MIB)};
}

static int take_digest(struct pc_submission *submission, struct pc_error *err)
{
    if (pc_buf_check(&submission->text, PC_EINPUT, "the submission", err) < 0)
        return -1;
    return pc_sha256_hex(submission->sha256, pc_buf_text(&submission->text), submission->text.size,
                         err);
}

int pc_submission_from_text(struct pc_submission *submission, const char *name, const char *text,
                            struct pc_error *err)
{
    start(submission, name);
    pc_buf_add_text(&submission->text, text);
    return take_digest(submission, err);
}

void pc_submission_release(struct pc_submission *submission)
{
    pc_buf_release(&submission->text);
}
