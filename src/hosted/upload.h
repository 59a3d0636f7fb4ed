/* The form that carries a submission, on every route. */
#ifndef PC_HOSTED_UPLOAD_H
#define PC_HOSTED_UPLOAD_H

#include "hosted/http.h"
#include "job/request.h"

struct pc_upload {
    struct pc_form_field fields[7];
    char index[24], launch_count[24];
};

/* The file and the capture options that are set. `leaderboard` is a field too, unless NULL. */
const struct pc_form_field *
pc_upload_form(struct pc_upload *upload, const struct pc_request *request, const char *leaderboard);

#endif
