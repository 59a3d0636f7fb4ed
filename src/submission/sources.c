#include "submission/sources.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "base/os/file.h"
#include "base/text.h"
#include "base/unicode.h"
#include "job/submission.h"
#include "submission/bundle/places.h"

enum { MOST_FILES = 500, DEEPEST_FOLDER = 16 };

struct loader {
    struct pc_sources *sources;
    const char *output;
};

bool pc_is_cuda_file(const char *name)
{
    static const char *const endings[] = {".cu", ".cuh", ".cpp", ".cc", ".c", ".h", ".hpp", ".inl"};

    for (size_t i = 0; i < PC_COUNT(endings); i++)
        if (pc_ends_with(name, endings[i]))
            return true;
    return false;
}

static int read_source(struct pc_sources *sources, struct pc_input_file *file, struct pc_error *err)
{
    struct pc_submission loaded;
    int result = pc_submission_load(&loaded, file->path, err);

    file->size = loaded.text.size;
    file->text = pc_arena_copy_span(&sources->arena, pc_buf_text(&loaded.text), file->size);
    file->was_utf16 = loaded.was_utf16;
    pc_submission_release(&loaded);
    return result < 0 ? -1 : pc_arena_check(&sources->arena, err);
}

static int append(struct pc_sources *sources, const struct pc_input_file *file,
                  struct pc_error *err)
{
    if (sources->count == MOST_FILES) {
        pc_error_set(err, PC_EINPUT, "--with names more than %d files", MOST_FILES);
        return pc_hint(err, "name only those that the kernel needs");
    }
    if (pc_array_reserve(&sources->files, &sources->capacity, sources->count + 1, sizeof *file,
                         err) < 0)
        return -1;
    sources->files[sources->count++] = *file;
    return 0;
}

/* The evaluator has imported these before it imports the submission. */
static bool is_the_tasks_module(const char *name)
{
    static const char *const modules[] = {"task", "utils", "reference", "eval", "submission"};

    for (size_t i = 0; i < PC_COUNT(modules); i++) {
        const char *rest = name + strlen(modules[i]);

        if (pc_starts_with(name, modules[i]) &&
            (pc_equal(rest, ".py") || (*rest == '/' && pc_ends_with(rest, ".py"))))
            return true;
    }
    return false;
}

static int check_part(const struct pc_input_file *file, struct pc_error *err)
{
    if (strlen(file->text) < file->size ||
        pc_utf8_valid_prefix(file->text, file->size) < file->size) {
        pc_error_set(err, PC_EINPUT, "'%s' is not UTF-8 text, so it cannot be bundled", file->path);
        return pc_hint(err, "save it as UTF-8, or leave it out by naming the others one by one");
    }
    if (is_the_tasks_module(file->name)) {
        pc_error_set(err, PC_EINPUT,
                     "'%s' has the name of one of the task's own modules, which would be imported "
                     "in its place",
                     file->path);
        return pc_hint(err, "rename it; if it is a copy of the task's, leave it out");
    }
    return 0;
}

static int add_file(struct loader *loader, const char *path, const char *name, bool is_in_folder,
                    struct pc_error *err)
{
    struct pc_sources *sources = loader->sources;
    struct pc_input_file file = {.path = pc_arena_copy(&sources->arena, path),
                                 .name = pc_arena_copy(&sources->arena, name)};

    for (size_t i = 0; i < sources->count; i++) {
        if (pc_is_same_file(path, sources->files[i].path))
            return 0;
        if (pc_equal(name, sources->files[i].name))
            return pc_fail(err, PC_EINPUT, "'%s' and '%s' would both be '%s' in the bundle",
                           sources->files[i].path, path, name);
    }
    if (read_source(sources, &file, err) < 0)
        return -1;
    if (is_in_folder && pc_is_bundle(file.text))
        return 0;
    if (loader->output && pc_is_same_file(path, loader->output))
        return pc_fail(err, PC_EUSAGE, "--output would overwrite '%s', which is a part", path);
    return check_part(&file, err) < 0 ? -1 : append(sources, &file, err);
}

static int is_wanted(const struct dirent *entry)
{
    const char *name = entry->d_name;

    return name[0] != '.' && !pc_equal(name, "__pycache__") && !pc_ends_with(name, ".pyc") &&
           !pc_ends_with(name, "~") && !pc_starts_with(name, "popcorn-profile-");
}

/* In the order of the names, so that the same files always make the same bundle. */
static int add_folder(struct loader *loader, const char *path, const char *name, int depth,
                      struct pc_error *err)
{
    struct pc_arena *arena = &loader->sources->arena;
    struct dirent **entries;

    if (depth > DEEPEST_FOLDER)
        return pc_fail(err, PC_EINPUT, "'%s' is nested too deep, or a link leads in a circle",
                       path);

    int count = scandir(path, &entries, is_wanted, alphasort), result = 0;
    if (count < 0)
        return pc_fail_errno(err, PC_EINPUT, "cannot read '%s'", path);
    for (int i = 0; i < count; i++) {
        const char *entry = entries[i]->d_name;
        const char *inner_path =
            pc_arena_printf(arena, "%s%s%s", path, pc_ends_with(path, "/") ? "" : "/", entry);
        const char *inner_name = pc_arena_printf(arena, "%s%s%s", name, *name ? "/" : "", entry);

        if (result == 0 && pc_is_directory(inner_path))
            result = add_folder(loader, inner_path, inner_name, depth + 1, err);
        else if (result == 0 && pc_is_same_file(inner_path, inner_path)) /* a regular file */
            result = add_file(loader, inner_path, inner_name, true, err);
        free(entries[i]);
    }
    free((void *)entries);
    return result;
}

/*
 * Its path from `home`, the main file's folder; one that is elsewhere goes beside the main file. A
 * link keeps its own name, since that is what gets imported.
 */
static int name_of(char out[PC_PATH_MAX], const char *path, const char *home, struct pc_error *err)
{
    char typed[PC_PATH_MAX], parent[PC_PATH_MAX], folder[PC_PATH_MAX], whole[PC_PATH_MAX];

    if (pc_path(typed, err, "%s", path) < 0)
        return -1;
    for (size_t end = strlen(typed); end > 1 && typed[end - 1] == '/';)
        typed[--end] = '\0';
    pc_path_parent(parent, typed);
    if (!realpath(typed, whole) || !realpath(parent, folder))
        return pc_fail_errno(err, PC_EINPUT, "cannot read '%s'", path);

    const char *base = pc_path_base(typed);
    if (pc_equal(whole, home))
        return pc_path(out, err, "%s", "");
    if (!pc_equal(base, ".") && !pc_equal(base, "..") &&
        pc_path(whole, err, "%s/%s", folder, base) < 0)
        return -1;

    bool is_inside = pc_starts_with(whole, home) && whole[strlen(home)] == '/';
    return pc_path(out, err, "%s", is_inside ? whole + strlen(home) + 1 : pc_path_base(whole));
}

int pc_sources_load(struct pc_sources *sources, const struct pc_source_paths *paths,
                    struct pc_error *err)
{
    struct pc_input_file main_file = {.path = paths->main, .name = pc_path_base(paths->main)};
    struct loader loader = {.sources = sources, .output = paths->output};
    char parent[PC_PATH_MAX], home[PC_PATH_MAX], name[PC_PATH_MAX];

    *sources = (struct pc_sources){0};
    if (read_source(sources, &main_file, err) < 0 || append(sources, &main_file, err) < 0)
        return -1;
    if (!paths->with)
        return 0;
    pc_path_parent(parent, paths->main);
    if (!realpath(parent, home))
        return pc_fail_errno(err, PC_EINPUT, "cannot read '%s'", parent);
    for (const char *const *path = paths->with; *path; path++) {
        if (name_of(name, *path, home, err) < 0)
            return -1;
        if ((pc_is_directory(*path) ? add_folder(&loader, *path, name, 0, err)
                                    : add_file(&loader, *path, name, false, err)) < 0)
            return -1;
    }
    return pc_arena_check(&sources->arena, err);
}

void pc_sources_release(struct pc_sources *sources)
{
    free(sources->files);
    pc_arena_release(&sources->arena);
    *sources = (struct pc_sources){0};
}
