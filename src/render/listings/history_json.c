#include "render/listings/history.h"

static void write_id(struct pc_jsonw *w, const char *key, long long id)
{
    if (id > 0)
        pc_jsonw_integer(w, key, id);
    else
        pc_jsonw_null(w, key);
}

static void write_shapes(struct pc_jsonw *w, const char *key, const struct pc_past_shape *shapes,
                         size_t count)
{
    pc_jsonw_array(w, key);
    for (const struct pc_past_shape *shape = shapes; shape < shapes + count; shape++) {
        pc_jsonw_object(w, NULL);
        if (shape->benchmark.index >= 0)
            pc_jsonw_integer(w, "index", shape->benchmark.index);
        else
            pc_jsonw_null(w, "index");
        pc_jsonw_text(w, "spec", shape->benchmark.spec);
        pc_jsonw_integer(w, "run_id", shape->run);
        pc_jsonw_text(w, "status", pc_shape_status_name(shape->benchmark.status));
        pc_jsonw_text(w, "limits", shape->limits);
        pc_jsonw_number(w, "time_ns", shape->time_ns);
        pc_jsonw_number(w, "err_ns", shape->err_ns);
        pc_jsonw_number(w, "best_ns", shape->best_ns);
        pc_jsonw_number(w, "worst_ns", shape->worst_ns);
        pc_jsonw_number(w, "runs", shape->runs);
        pc_jsonw_object_end(w);
    }
    pc_jsonw_array_end(w);
}

void pc_history_run_json(struct pc_jsonw *w, const struct pc_past_run *run,
                         const struct pc_past_shape *records)
{
    const char *const texts[][2] = {
        {"created", run->created},
        {"leaderboard", run->conditions.leaderboard},
        {"gpu", run->conditions.gpu},
        {"mode", run->mode},
        {"backend", pc_backend_name(run->conditions.backend)},
        {"service", run->conditions.service},
        {"worktree", run->conditions.worktree},
        {"file_name", run->file_name},
        {"sha256", run->sha256},
        {"git_commit", run->commit},
        {"note", run->note},
        {"outcome", run->outcome},
        {"failure", run->error},
        {"run_dir", run->run_dir},
    };

    pc_jsonw_integer(w, "id", run->id);
    for (size_t i = 0; i < PC_COUNT(texts); i++)
        pc_jsonw_text(w, texts[i][0], texts[i][1]);
    write_id(w, "submission_id", run->submission_id);
    pc_jsonw_bool(w, "ranked", run->ranked);
    pc_jsonw_object(w, "score");
    pc_jsonw_number(w, "public_s", run->public_s);
    pc_jsonw_number(w, "secret_s", run->secret_s);
    pc_jsonw_object_end(w);
    pc_jsonw_number(w, "geomean_ns", run->time_ns);
    pc_jsonw_number(w, "score_ns", run->score_ns);
    pc_jsonw_text(w, "task_sha256", run->conditions.task);
    write_id(w, "previous_id", run->previous);
    pc_jsonw_number(w, "ratio", run->ratio);
    write_shapes(w, "benchmarks", run->shapes, run->shape_count);
    if (records)
        write_shapes(w, "best_benchmarks", records, run->shape_count);
}
