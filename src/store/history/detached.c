#include "store/history/detached.h"

#include "base/os/outfile.h"
#include "base/text.h"
#include "base/url.h"
#include "store/history/state.h"

enum { KEPT_S = 30 * 24 * 3600 };

static int find_file(char out[PC_PATH_MAX], const char *service, const char *job_id,
                     struct pc_error *err)
{
    char key[PC_URL_MAX + PC_PATH_MAX];

    pc_format(key, sizeof key, "%s\n%s", service, job_id);
    return pc_state_path_for(out, "jobs", key, err);
}

int pc_detached_save(const char *job_id, const char *key, const struct pc_request *request,
                     const char *note, struct pc_error *err)
{
    char path[PC_PATH_MAX], folder[PC_PATH_MAX];
    struct pc_outfile file;

    if (find_file(path, request->origin.service, job_id, err) < 0)
        return -1;
    pc_path_parent(folder, path);
    pc_state_remove_old(folder, KEPT_S);
    if (pc_make_private_directories(folder, err) < 0 ||
        pc_outfile_open(&file, path, PC_OUTFILE_PRIVATE, err) < 0)
        return -1;

    struct pc_jsonw w = {.stream = file.stream};
    pc_jsonw_object(&w, NULL);
    pc_jsonw_text(&w, "key", key);
    pc_jsonw_text(&w, "leaderboard", request->origin.leaderboard);
    pc_jsonw_text(&w, "gpu", request->origin.gpu);
    pc_capture_options_json(&w, &request->origin.capture);
    pc_jsonw_text(&w, "note", note);
    pc_jsonw_text(&w, "file_name", request->submission->name);
    pc_jsonw_text(&w, "file_path", request->origin.file_path);
    pc_jsonw_text(&w, "source", pc_buf_text(&request->submission->text));
    pc_jsonw_object_end(&w);
    return pc_outfile_commit(&file, err);
}

int pc_detached_load(struct pc_detached_job *out, const char *service, const char *job_id,
                     struct pc_error *err)
{
    char path[PC_PATH_MAX];

    *out = (struct pc_detached_job){0};
    if (find_file(path, service, job_id, err) < 0 || !pc_exists(path))
        return 0;
    if (pc_json_load(&out->tree, path, err) < 0 ||
        pc_submission_from_text(&out->submission,
                                pc_json_text(out->tree, "file_name", "submission.py"),
                                pc_json_text(out->tree, "source", ""), err) < 0)
        return -1;
    out->key = pc_json_text(out->tree, "key", job_id);
    out->note = pc_json_text(out->tree, "note", NULL);
    out->request = (struct pc_request){
        .submission = &out->submission,
        .mode = PC_MODE_PROFILE,
        .origin = {.leaderboard = pc_json_text(out->tree, "leaderboard", NULL),
                   .gpu = pc_json_text(out->tree, "gpu", NULL),
                   .file_path = pc_json_text(out->tree, "file_path", NULL),
                   .capture = pc_capture_options_read(out->tree)},
    };
    return 1;
}

void pc_detached_release(struct pc_detached_job *job)
{
    pc_submission_release(&job->submission);
    cJSON_Delete(job->tree);
}
