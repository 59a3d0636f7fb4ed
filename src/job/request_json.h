#ifndef PC_JOB_REQUEST_JSON_H
#define PC_JOB_REQUEST_JSON_H

#include "base/json_writer.h"
#include "job/request.h"

/* Writes the member "capture_options" as the service does: with only those that were given. */
void pc_capture_options_json(struct pc_jsonw *w, const struct pc_capture_options *options);

#endif
