/* The "key: value" lines that an evaluator reports. */
#ifndef PC_RUNNER_REMOTE_FACTS_H
#define PC_RUNNER_REMOTE_FACTS_H

#include "base/buf.h"
#include "base/json.h"

/*
 * Makes an object of strings, in which a key's last line counts. Lines with no colon are skipped.
 * `text` is cut up in the process. The caller frees *out with cJSON_Delete.
 */
int pc_facts_parse(cJSON **out, struct pc_buf *text, struct pc_error *err);

#endif
