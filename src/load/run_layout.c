#include "load/run_layout.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/json.h"
#include "base/text.h"
#include "job/request.h"
#include "job/spec.h"

#define RESULT_FOLDER "result-0"
#define MANIFEST "manifest.json"

enum { FORMAT_VERSION = 1, MOST_UNLISTED_SHAPES = 1000 };
enum { DEEPEST_FILE = 3 }; /* result-0/profile-K/FILE */

static bool has_file(const char *folder, const char *name)
{
    char path[PC_PATH_MAX];

    return pc_format(path, sizeof path, "%s/%s", folder, name) && pc_exists(path);
}

/* A stray manifest.json does not make a folder a run. */
bool pc_is_run(const char *folder)
{
    if (pc_starts_with(pc_path_base(folder), PC_RUN_PREFIX) && has_file(folder, MANIFEST))
        return true;
    return has_file(folder, RESULT_FOLDER "/" MANIFEST) ||
           has_file(folder, RESULT_FOLDER "/profile-0") ||
           (has_file(folder, RESULT_FOLDER) && has_file(folder, MANIFEST));
}

static const char *text_in(struct pc_input *input, const cJSON *object, const char *key)
{
    const char *text = pc_json_text(object, key, "");

    return *text ? pc_arena_copy(&input->arena, text) : NULL;
}

static const char *path_in(struct pc_input *input, const cJSON *object, const char *key)
{
    const char *path = pc_json_text(object, key, "");

    if (!*path || !pc_path_is_inside(path))
        return NULL;
    return pc_arena_printf(&input->arena, "%s/%s", input->run_dir, path);
}

static int benchmark_index(long long index)
{
    return index >= 0 && index <= INT_MAX ? (int)index : -1;
}

static const char *spec_text(struct pc_input *input, const cJSON *spec)
{
    return cJSON_IsObject(spec) && spec->child ? pc_spec_text(&input->arena, spec) : NULL;
}

static void read_listed_shapes(struct pc_input *input, const cJSON *benchmarks, const cJSON *specs)
{
    const cJSON *entry;

    cJSON_ArrayForEach (entry, benchmarks) {
        struct pc_input_shape *shape = &input->shapes[input->shape_count++];
        const char *status = text_in(input, entry, "status");
        char key[16];

        *shape = (struct pc_input_shape){
            .index = benchmark_index(pc_json_integer(entry, "index", -1)),
            .spec = text_in(input, entry, "spec"),
            .status = status ? status : "ok",
            .error = text_in(input, entry, "error"),
            .path = path_in(input, entry, "directory"),
            .archive = path_in(input, entry, "archive"),
        };
        if (!shape->spec && pc_format(key, sizeof key, "%d", shape->index))
            shape->spec = spec_text(input, pc_json_get(specs, key));
    }
}

/*
 * The Rust client lists no shapes. Its profile-K is the Kth run in the order in which it read the
 * reply, and it writes the specs in that order too.
 */
static void read_unlisted_shapes(struct pc_input *input, const cJSON *specs, const cJSON *options)
{
    long long only = pc_json_integer(options, "benchmark_index", -1);
    const cJSON *spec = specs ? specs->child : NULL;
    bool described = spec != NULL;

    for (int k = 0; k < MOST_UNLISTED_SHAPES; k++, spec = spec ? spec->next : NULL) {
        char folder[32], zip[32], key[32];
        long long index = only;

        pc_format(folder, sizeof folder, RESULT_FOLDER "/profile-%d", k);
        pc_format(zip, sizeof zip, RESULT_FOLDER "/profile-%d.zip", k);
        if ((described && !spec) || (only >= 0 && k > 0))
            break;

        bool present = has_file(input->run_dir, folder) || has_file(input->run_dir, zip);
        if (!present && !spec)
            continue;
        if (only < 0 && !(spec && pc_parse_integer(spec->string, &index)))
            index = k;
        pc_format(key, sizeof key, "%lld", index);
        input->shapes[input->shape_count++] = (struct pc_input_shape){
            .index = benchmark_index(index),
            .spec = spec_text(input, pc_json_get(specs, key)),
            .status = present ? "ok" : "failed",
            .path = pc_arena_printf(&input->arena, "%s/%s", input->run_dir, folder),
            .archive = pc_arena_printf(&input->arena, "%s/%s", input->run_dir, zip),
        };
    }
}

static int by_index(const void *a, const void *b)
{
    const struct pc_input_shape *x = a, *y = b;

    return (x->index > y->index) - (x->index < y->index);
}

static void read_run_facts(struct pc_input *input, const cJSON *manifest, const cJSON *metadata)
{
    const cJSON *options = pc_json_object(metadata, "capture_options");

    input->run_status = text_in(input, manifest, "status");
    input->leaderboard = text_in(input, manifest, "leaderboard");
    input->gpu = text_in(input, manifest, "gpu");
    input->backend = text_in(input, manifest, "backend");
    input->task_dir = text_in(input, manifest, "task_dir");
    input->target = text_in(input, manifest, "target");
    input->config_sha256 = text_in(input, metadata, "config_sha256");
    input->ncu_kernel_name = text_in(input, options, "ncu_kernel_name");
    input->ncu_kernel_name_base = text_in(input, options, "ncu_kernel_name_base");
    input->launch_cap = pc_json_integer(
        options, "ncu_launch_count", pc_equal(input->backend, "run") ? 0 : PC_DEFAULT_LAUNCH_COUNT);
    input->submission_name = text_in(input, pc_json_object(manifest, "submission"), "name");
    if (input->submission_name)
        input->submission_path = pc_arena_printf(&input->arena, "%s/submission/%s", input->run_dir,
                                                 pc_path_base(input->submission_name));
}

static int read_manifest(struct pc_input *input, const cJSON *manifest, struct pc_error *err)
{
    const cJSON *metadata = pc_json_object(manifest, "profile_metadata");
    const cJSON *specs = pc_json_object(metadata, "benchmark_specs");
    const cJSON *benchmarks = pc_json_array(manifest, "benchmarks");
    size_t most = benchmarks ? (size_t)cJSON_GetArraySize(benchmarks) : MOST_UNLISTED_SHAPES;

    if (pc_json_integer(manifest, "format_version", FORMAT_VERSION) > FORMAT_VERSION) {
        pc_error_set(err, PC_EINPUT, "the run '%s' was written by a newer popcorn", input->run_dir);
        return pc_hint(err, "update popcorn");
    }
    input->shapes = pc_arena_array(&input->arena, most, sizeof *input->shapes);
    if (!input->shapes)
        return pc_fail_memory(err);
    read_run_facts(input, manifest, metadata);
    if (benchmarks)
        read_listed_shapes(input, benchmarks, specs);
    else
        read_unlisted_shapes(input, specs, pc_json_object(metadata, "capture_options"));
    qsort(input->shapes, input->shape_count, sizeof *input->shapes, by_index);
    return pc_arena_check(&input->arena, err);
}

static int read_run(struct pc_input *input, const char *folder, struct pc_error *err)
{
    const char *name = has_file(folder, MANIFEST) ? MANIFEST : RESULT_FOLDER "/" MANIFEST;
    char path[PC_PATH_MAX];
    cJSON *manifest = NULL;

    input->run_dir = pc_arena_copy(&input->arena, folder);
    if (pc_path(path, err, "%s/%s", folder, name) < 0)
        return -1;
    if (pc_exists(path) && pc_json_load(&manifest, path, err) < 0)
        return pc_hint(err, "name a shape's folder instead, such as " RESULT_FOLDER "/profile-0");

    int result = read_manifest(input, manifest, err);
    cJSON_Delete(manifest);
    return result;
}

static bool is_within(const char *path, const char *folder)
{
    return folder && pc_starts_with(path, folder) && strchr("/", path[strlen(folder)]);
}

static void keep_shape_at(struct pc_input *input, const char *path)
{
    size_t count = input->shape_count;

    input->shape_count = 0;
    for (size_t i = 0; i < count && input->shape_count == 0; i++) {
        if (is_within(path, input->shapes[i].path) || is_within(path, input->shapes[i].archive)) {
            input->shapes += i;
            input->shapes->path = pc_arena_copy(&input->arena, path);
            input->shapes->archive = NULL;
            input->shape_count = 1;
        }
    }
}

int pc_run_layout_read(struct pc_input *input, const char *path, struct pc_error *err)
{
    char *real = realpath(path, NULL), target[PC_PATH_MAX], folder[PC_PATH_MAX];
    bool resolved = real && pc_copy(target, sizeof target, real);

    free(real);
    if (!resolved)
        return 0;
    pc_copy(folder, sizeof folder, target);
    for (int depth = 0; !pc_is_run(folder); depth++) {
        char *slash = strrchr(folder, '/');

        if (depth == DEEPEST_FILE || !slash || slash == folder)
            return 0;
        *slash = '\0';
    }

    const char *rest = target + strlen(folder);
    bool is_whole = !*rest || pc_equal(rest, "/" RESULT_FOLDER) || pc_ends_with(rest, "/" MANIFEST);
    if (!is_whole && !pc_starts_with(rest, "/" RESULT_FOLDER "/"))
        return 0;
    /* A damaged manifest must not keep anyone from the captures below it. */
    if (read_run(input, folder, err) < 0) {
        input->shape_count = 0;
        return is_whole ? -1 : 0;
    }
    if (!is_whole)
        keep_shape_at(input, target);
    if (is_whole && input->shape_count == 0)
        return pc_fail(err, PC_EINPUT, "the run '%s' has no captures%s", path,
                       pc_equal(input->run_status, "running") ? " yet" : "");
    return 0;
}
