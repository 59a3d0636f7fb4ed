#include "flow/backend_brev.h"

#include "base/os/file.h"
#include "base/text.h"
#include "store/history/history.h"

int pc_brev_backend_submit(struct pc_brev_backend *brev, const struct pc_request *request,
                           struct pc_error *err)
{
    struct pc_error fault;
    char token[9];

    if (pc_random_name(token, sizeof token, err) < 0 ||
        pc_brev_submit(&brev->service, request, brev->job_id, err) < 0)
        return -1;
    pc_format(brev->job_key, sizeof brev->job_key, "%s %s", brev->job_id, token);
    pc_observe_notice(brev->service.http.observer, "Profile job %s accepted.", brev->job_id);
    if (!pc_history_is_off() &&
        pc_detached_save(brev->job_id, brev->job_key, request, brev->note, &fault) < 0)
        pc_observe_notice(brev->service.http.observer,
                          "note: 'popcorn wait' would not know this job's source: %s",
                          fault.message);
    return 0;
}

void pc_brev_backend_resume(struct pc_brev_backend *brev, const char *job_id,
                            struct pc_request *request)
{
    struct pc_error fault;
    int found = pc_detached_load(&brev->earlier, brev->service.name, job_id, &fault);

    brev->resumes = true;
    pc_copy(brev->job_id, sizeof brev->job_id, job_id);
    pc_copy(brev->job_key, sizeof brev->job_key, found > 0 ? brev->earlier.key : job_id);
    if (found < 0)
        pc_observe_notice(brev->service.http.observer, "note: the job's source is not known: %s",
                          fault.message);
    if (found <= 0)
        return;
    *request = brev->earlier.request;
    if (!brev->note)
        brev->note = brev->earlier.note;
}

static int collect(struct pc_brev_backend *brev, struct pc_run *run, struct pc_error *err)
{
    if (pc_brev_wait(&brev->service, brev->job_id, &brev->job, err) < 0)
        return pc_hint_resume(PC_BACKEND_BREV, brev->job_id, err);
    pc_run_mark_accepted(run);
    if (pc_brev_download(&brev->service, brev->job, run, err) < 0)
        return pc_hint_resume(PC_BACKEND_BREV, brev->job_id, err);
    return pc_brev_check_job(brev->job, err);
}

static int profile(void *self, const struct pc_request *request, struct pc_run *run,
                   struct pc_observer *observer, struct pc_error *err)
{
    struct pc_brev_backend *brev = self;
    struct pc_observer *earlier = pc_service_observe(&brev->service, observer);

    cJSON_Delete(brev->job);
    brev->job = NULL;
    brev->copy_count = 0;

    int result = brev->resumes ? 0 : pc_brev_backend_submit(brev, request, err);
    if (result == 0)
        result = collect(brev, run, err);
    pc_service_observe(&brev->service, earlier);
    return result;
}

static const char *unique_stem(struct pc_brev_backend *brev, const cJSON *artifact, size_t position)
{
    const char *stem = pc_brev_artifact_stem(&brev->arena, artifact, position);

    for (size_t i = 0; i < brev->copy_count; i++)
        if (pc_equal(pc_path_base(brev->copies[i].folder), stem))
            return pc_arena_printf(&brev->arena, "%s-%zu", stem, position);
    return stem;
}

static int make_copies(void *self, const struct pc_run *run, struct pc_error *err)
{
    struct pc_brev_backend *brev = self;
    const cJSON *artifacts = pc_json_array(brev->job, "artifacts");
    const cJSON *artifact = artifacts ? artifacts->child : NULL;

    brev->copies = pc_arena_array(&brev->arena, pc_run_shape_count(run), sizeof *brev->copies);
    if (!brev->copies)
        return pc_fail_memory(err);
    for (size_t i = 0; artifact && i < pc_run_shape_count(run); i++, artifact = artifact->next) {
        const struct pc_run_shape *shape = pc_run_shape(run, i);

        if (!shape->directory)
            continue;

        if (pc_archive_copy(&brev->copies[brev->copy_count], &brev->arena, shape->archive,
                            pc_run_directory(run), unique_stem(brev, artifact, i), err) < 0)
            return -1;
        brev->copy_count++;
    }
    return 0;
}

int pc_brev_backend_open(struct pc_brev_backend *brev, const char *user_id, struct pc_error *err)
{
    *brev = (struct pc_brev_backend){.backend = {.id = PC_BACKEND_BREV,
                                                 .service = brev->service.name,
                                                 .job_key = brev->job_key,
                                                 .self = brev,
                                                 .profile = profile,
                                                 .finish = make_copies}};
    if (pc_brev_open(&brev->service, err) < 0)
        return -1;
    return pc_service_use_id(&brev->service, user_id, err);
}

void pc_brev_backend_close(struct pc_brev_backend *brev)
{
    cJSON_Delete(brev->job);
    pc_detached_release(&brev->earlier);
    pc_service_close(&brev->service);
    pc_arena_release(&brev->arena);
}
