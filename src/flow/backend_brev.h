/* The Brev profiler as a backend. Beside the run, it leaves the copies that existing scripts read.
 */
#ifndef PC_FLOW_BACKEND_BREV_H
#define PC_FLOW_BACKEND_BREV_H

#include "flow/backend.h"
#include "hosted/brev.h"
#include "store/history/detached.h"
#include "store/zip/copy.h"

struct pc_brev_backend {
    struct pc_backend backend;
    struct pc_service service;
    char job_id[PC_JOB_ID_MAX]; /* of the last job */
    bool resumes;               /* profiling picks that job up, and sends nothing */
    char job_key[PC_JOB_ID_MAX + 16];
    const char *note;               /* kept with a job that is submitted, or NULL */
    struct pc_detached_job earlier; /* what was asked of a job that is resumed */
    cJSON *job;                     /* the service's account of it, once it has ended */
    struct pc_archive_copy *copies;
    size_t copy_count;
    struct pc_arena arena;
};

/* The struct must stay in place. Close it whether or not this succeeds. */
int pc_brev_backend_open(struct pc_brev_backend *brev, const char *user_id, struct pc_error *err);
/* Sends the request, and does not wait for it. */
int pc_brev_backend_submit(struct pc_brev_backend *brev, const struct pc_request *request,
                           struct pc_error *err);
/* Sets it to resume a job, and puts back `request` and the note, if that is known here. */
void pc_brev_backend_resume(struct pc_brev_backend *brev, const char *job_id,
                            struct pc_request *request);
void pc_brev_backend_close(struct pc_brev_backend *brev);

#endif
