#include "submission/sources.h"

#include <stdlib.h>
#include <string.h>

#include "base/os/file.h"
#include "base/os/system.h"
#include "base/text.h"
#include "submission/folder/choose.h"
#include "submission/folder/secrets.h"
#include "submission/folder/walk.h"
#include "submission/task_files.h"

enum { MOST_FILES = 500 };

static int append(struct pc_sources *sources, const struct pc_input_file *file,
                  struct pc_error *err)
{
    for (size_t i = 0; i < sources->count; i++) {
        const struct pc_input_file *other = &sources->files[i];

        if (!pc_equal(file->name, other->name))
            continue;
        if (pc_is_same_file(file->path, other->path))
            return 0;
        return pc_fail(err, PC_EINPUT, "'%s' and '%s' would both be '%s' in the bundle",
                       other->path, file->path, file->name);
    }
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

static int add_named_file(struct pc_sources *sources, const char *path, const char *name,
                          struct pc_error *err)
{
    struct pc_input_file file = {.path = path, .name = pc_arena_copy(&sources->arena, name)};

    if (pc_equal(name, sources->files->name) && pc_is_same_file(path, sources->files->path))
        return 0;
    if (pc_input_file_read(&file, &sources->arena, err) < 0)
        return -1;

    const char *secret = pc_find_secret(&file);
    if (secret) {
        pc_error_set(err, PC_EINPUT,
                     "%s:%zu: this looks like a key or a password, so the file is "
                     "not bundled",
                     path, pc_input_file_line(&file, secret));
        return pc_hint(err, "take it out; others can read what is submitted");
    }
    if (pc_is_task_module(name)) {
        pc_error_set(err, PC_EINPUT,
                     "'%s' has the name of one of the task's own modules, which would be imported "
                     "in its place",
                     path);
        return pc_hint(err, "rename it; if it is a copy of the task's, leave it out");
    }
    return append(sources, &file, err);
}

/* Absolute, without "." and "..", and with its links left as they are. */
static int tidy_path(char out[PC_PATH_MAX], const char *path, struct pc_error *err)
{
    char whole[PC_PATH_MAX];

    if (pc_path_absolute(whole, path, err) < 0)
        return -1;

    size_t root = pc_path_root(whole), used = root;
    memcpy(out, whole, root);
    for (const char *at = whole + root; *at; at += strspn(at, pc_system.separators)) {
        size_t size = strcspn(at, pc_system.separators);

        if (size == 2 && pc_starts_with(at, "..")) {
            while (used > root && out[--used] != '/')
                continue;
        } else if (size > 1 || (size == 1 && *at != '.')) {
            if (used > root)
                out[used++] = '/';
            memcpy(out + used, at, size);
            used += size;
        }
        at += size;
    }
    out[used] = '\0';
    return 0;
}

/*
 * Its path from the main file's folder; one that is elsewhere goes beside the main file. Links keep
 * their own names, since those are what gets imported.
 */
static int name_of(char out[PC_PATH_MAX], const char *path, const char *real_home,
                   struct pc_error *err)
{
    char whole[PC_PATH_MAX], folder[PC_PATH_MAX], real[PC_PATH_MAX];

    if (!realpath(path, real))
        return pc_fail_errno(err, PC_EINPUT, "cannot read '%s'", path);
    if (tidy_path(whole, path, err) < 0)
        return -1;
    if (pc_path_below(real_home, real))
        return pc_path(out, err, "%s", "");

    /* The name starts after the outermost folder in the path that is the main file's. */
    for (const char *end = whole; (end = strchr(end, '/')); end++) {
        pc_format(folder, sizeof folder, "%.*s", (int)(end + 1 - whole), whole);
        if (realpath(folder, real) && pc_equal(real, real_home))
            return pc_path(out, err, "%s", end + 1);
    }
    pc_path_parent(folder, whole);

    const char *inside = realpath(folder, real) ? pc_path_below(real, real_home) : NULL;
    return pc_path(out, err, "%s%s%s", inside ? inside : "", inside && *inside ? "/" : "",
                   pc_path_base(whole));
}

static int add_paths(struct pc_sources *sources, const struct pc_source_paths *paths,
                     struct pc_error *err)
{
    struct pc_folder_entries *entries = &sources->entries;
    char parent[PC_PATH_MAX], home[PC_PATH_MAX], name[PC_PATH_MAX];

    pc_path_parent(parent, paths->main);
    if (!realpath(parent, home))
        return pc_fail_errno(err, PC_EINPUT, "cannot read '%s'", parent);
    for (const char *const *path = paths->with; *path; path++) {
        if (name_of(name, *path, home, err) < 0)
            return -1;
        if ((pc_is_directory(*path)
                 ? pc_folder_walk(entries, *path, name, home, &sources->arena, err)
                 : add_named_file(sources, *path, name, err)) < 0)
            return -1;
    }
    if (pc_folder_choose(entries, sources->files, sources->count, &sources->arena, err) < 0)
        return -1;
    for (size_t i = 0; i < entries->count; i++)
        if (entries->items[i].verdict == PC_TAKEN &&
            append(sources, &entries->items[i].file, err) < 0)
            return -1;
    return pc_arena_check(&sources->arena, err);
}

int pc_sources_load(struct pc_sources *sources, const struct pc_source_paths *paths,
                    struct pc_error *err)
{
    struct pc_input_file main_file = {.path = paths->main, .name = pc_path_base(paths->main)};

    *sources = (struct pc_sources){0};
    if (pc_input_file_read(&main_file, &sources->arena, err) < 0 ||
        append(sources, &main_file, err) < 0)
        return -1;
    return paths->with ? add_paths(sources, paths, err) : 0;
}

void pc_sources_release(struct pc_sources *sources)
{
    free(sources->files);
    free(sources->entries.items);
    pc_arena_release(&sources->arena);
    *sources = (struct pc_sources){0};
}
