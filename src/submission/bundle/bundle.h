/* Makes the one file that the service takes. Every part stays plain text, for its checks to read.
 */
#ifndef PC_SUBMISSION_BUNDLE_BUNDLE_H
#define PC_SUBMISSION_BUNDLE_BUNDLE_H

#include "job/submission.h"
#include "submission/input_file.h"

/*
 * The main file comes first; alone, it is left as it is. Fails, with the reason, for files that
 * would not behave in a bundle as they do apart. The submission borrows the main file's path.
 * Release it whether or not this succeeds.
 */
int pc_bundle(struct pc_submission *out, const struct pc_input_file *files, size_t count,
              struct pc_error *err);

#endif
