#include "runner/evaluator/describe.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "job/request.h"

/* A JSON object that is being written into memory. */
struct draft {
    struct pc_jsonw w;
    char *text;
    size_t size;
};

static int draft_open(struct draft *draft, struct pc_error *err)
{
    *draft = (struct draft){0};
    if (!(draft->w.stream = open_memstream(&draft->text, &draft->size)))
        return pc_fail_memory(err);
    pc_jsonw_object(&draft->w, NULL);
    return 0;
}

/* The caller frees the text whether or not this succeeds. */
static int draft_close(struct draft *draft, struct pc_error *err)
{
    pc_jsonw_object_end(&draft->w);

    bool failed = ferror(draft->w.stream);
    return fclose(draft->w.stream) != 0 || failed ? pc_fail_memory(err) : 0;
}

static int digest_configuration(char out[PC_SHA256_HEX_SIZE], const struct pc_local_job *job,
                                struct pc_error *err)
{
    const struct pc_task *task = job->task;
    struct draft draft;

    if (draft_open(&draft, err) < 0)
        return -1;
    pc_jsonw_tree(&draft.w, "config", pc_json_get(task->tree, "config"));
    for (const struct pc_task_file *file = task->files; file < task->files + task->file_count;
         file++)
        pc_jsonw_text(&draft.w, file->name,
                      file->data ? file->data : job->request->submission->sha256);
    pc_jsonw_tree(&draft.w, "tests", task->tests.array);
    pc_jsonw_tree(&draft.w, "benchmarks", task->benchmarks.array);
    pc_capture_options_json(&draft.w, &job->request->origin.capture);

    int result =
        draft_close(&draft, err) < 0 ? -1 : pc_sha256_hex(out, draft.text, draft.size, err);
    free(draft.text);
    return result;
}

static void write_metadata(struct pc_jsonw *w, const struct pc_local_job *job, const char *digest)
{
    long long index = 0, asked = job->request->origin.capture.benchmark_index;
    const cJSON *shape;
    char key[24];

    pc_jsonw_object(w, "profile_metadata");
    pc_capture_options_json(w, &job->request->origin.capture);
    pc_jsonw_object(w, "benchmark_specs");
    cJSON_ArrayForEach (shape, job->task->benchmarks.array) {
        pc_format(key, sizeof key, "%lld", index);
        if (asked == index++ || asked == PC_ALL_BENCHMARKS)
            pc_jsonw_tree(w, key, shape);
    }
    pc_jsonw_object_end(w);
    pc_jsonw_text(w, "config_sha256", digest);
    pc_jsonw_object_end(w);
}

int pc_describe_local_run(struct pc_run *run, const struct pc_local_job *job, const cJSON *system,
                          struct pc_error *err)
{
    char digest[PC_SHA256_HEX_SIZE];
    struct draft draft;
    cJSON *description = NULL;
    int result = -1;

    if ((job && digest_configuration(digest, job, err) < 0) || draft_open(&draft, err) < 0)
        return -1;
    pc_jsonw_tree(&draft.w, "system", system);
    if (job)
        write_metadata(&draft.w, job, digest);
    if (draft_close(&draft, err) == 0 &&
        pc_json_parse(&description, draft.text, draft.size, err) == 0)
        result = pc_run_describe(run, description, err);
    pc_run_mark_accepted(run);
    cJSON_Delete(description);
    free(draft.text);
    return result;
}
