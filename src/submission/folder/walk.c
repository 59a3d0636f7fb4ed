#include "submission/folder/walk.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "base/os/file.h"
#include "base/text.h"
#include "submission/folder/git_ignore.h"
#include "submission/folder/products.h"
#include "submission/folder/secrets.h"

enum { MOST_ENTRIES = 5000, DEEPEST_FOLDER = 16 };

struct walker {
    struct pc_folder_entries *entries;
    struct pc_arena *arena;
    const char *root; /* the folder that was named, without links */
    const char *home;
    struct pc_git_ignore git;
};

/* A folder that is being listed. */
struct level {
    const char *path, *name;
    const char *real; /* without links */
    int depth;
    const struct level *outer;
};

static bool is_listed(const char *name)
{
    return name[0] != '.' && !pc_equal(name, "__pycache__") && !pc_ends_with(name, ".pyc") &&
           !pc_ends_with(name, "~");
}

static int is_wanted(const struct dirent *entry)
{
    return is_listed(entry->d_name);
}

static const char *joined(struct pc_arena *arena, const char *folder, const char *name)
{
    bool needs_slash = *folder && !pc_ends_with(folder, "/");

    return pc_arena_printf(arena, "%s%s%s", folder, needs_slash ? "/" : "", name);
}

/* By its own name and place alone. */
static enum pc_entry_verdict judge(const char *path)
{
    bool is_folder = pc_is_directory(path);

    if (pc_is_secret_name(pc_path_base(path)))
        return PC_LEFT_SECRET;
    if (is_folder && pc_is_environment_folder(path))
        return PC_LEFT_ENVIRONMENT;
    if (is_folder ? pc_is_capture_folder(path) : pc_is_capture_name(pc_path_base(path)))
        return PC_LEFT_RESULT;
    return PC_LEFT_UNUSED;
}

/* A link gives no more than the folder would without it. Returns 1 if its target may be taken. */
static int may_follow(struct walker *walker, const struct level *level, const char *target,
                      struct pc_error *err)
{
    char path[PC_PATH_MAX], parent[PC_PATH_MAX];

    if (!pc_path_below(target, walker->root))
        return 0;
    for (; level; level = level->outer)
        if (pc_path_below(level->real, target))
            return 0; /* it leads in a circle */
    pc_copy(path, sizeof path, target);
    while (strlen(path) > strlen(walker->root)) {
        const char *name = pc_path_base(path);
        bool is_ignored;

        pc_path_parent(parent, path);
        if (pc_git_ignores(&is_ignored, &walker->git, parent, &name, 1, err) < 0)
            return -1;
        if (is_ignored || !is_listed(name) || judge(path) != PC_LEFT_UNUSED)
            return 0;
        pc_copy(path, sizeof path, parent);
    }
    return 1;
}

static int append(struct walker *walker, const struct pc_folder_entry *entry, struct pc_error *err)
{
    struct pc_folder_entries *entries = walker->entries;

    for (size_t i = 0; i < entries->count; i++)
        if (pc_equal(entries->items[i].file.name, entry->file.name) &&
            pc_is_same_file(entries->items[i].file.path, entry->file.path))
            return 0;
    if (entries->count == MOST_ENTRIES) {
        pc_error_set(err, PC_EINPUT, "'%s' holds more than %d files", walker->root, MOST_ENTRIES);
        return pc_hint(err, "name only those that the kernel needs");
    }
    if (pc_array_reserve(&entries->items, &entries->capacity, entries->count + 1, sizeof *entry,
                         err) < 0)
        return -1;
    entries->items[entries->count++] = *entry;
    return 0;
}

static int add_folder(struct walker *walker, const struct level *level, struct pc_error *err);

static int add_entry(struct walker *walker, const struct level *level, const char *name,
                     bool is_ignored, struct pc_error *err)
{
    struct pc_arena *arena = walker->arena;
    const char *path = joined(arena, level->path, name);
    struct pc_folder_entry entry = {
        .file = {.path = path, .name = joined(arena, level->name, name)},
        .verdict = judge(path),
        .is_folder = pc_is_directory(path)};
    char real[PC_PATH_MAX];

    if (is_ignored && entry.verdict == PC_LEFT_UNUSED)
        entry.verdict = PC_LEFT_IGNORED;
    if (entry.verdict != PC_LEFT_UNUSED)
        return append(walker, &entry, err);

    int may_take = realpath(path, real) != NULL;
    if (may_take && !pc_equal(real, joined(arena, level->real, name)))
        may_take = may_follow(walker, level, real, err);
    if (may_take < 0)
        return -1;
    if (!may_take)
        entry.verdict = PC_LEFT_OUTSIDE;
    if (!may_take || !entry.is_folder)
        return append(walker, &entry, err);

    /* What lies in the main file's folder keeps its path from there. */
    const char *inner_name = pc_equal(real, walker->home) ? "" : entry.file.name;
    const struct level inner = {path, inner_name, pc_arena_copy(arena, real), level->depth + 1,
                                level};
    return add_folder(walker, &inner, err);
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* In the order of the names, so that the same files always make the same bundle. */
static int add_folder(struct walker *walker, const struct level *level, struct pc_error *err)
{
    struct dirent **found;

    if (level->depth > DEEPEST_FOLDER)
        return pc_fail(err, PC_EINPUT, "'%s' is nested too deep", level->path);

    int found_count = scandir(level->path, &found, is_wanted, by_name);
    if (found_count < 0)
        return pc_fail_errno(err, PC_EINPUT, "cannot read '%s'", level->path);

    size_t count = (size_t)found_count;
    const char **names = pc_arena_array(walker->arena, count + 1, sizeof *names);
    bool *is_ignored = pc_arena_array(walker->arena, count + 1, sizeof *is_ignored);
    for (size_t i = 0; i < count; i++) {
        if (names)
            names[i] = pc_arena_copy(walker->arena, found[i]->d_name);
        free(found[i]);
    }
    free((void *)found);
    if (!names || !is_ignored || walker->arena->failed)
        return pc_fail_memory(err);
    if (pc_git_ignores(is_ignored, &walker->git, level->real, names, count, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        if (add_entry(walker, level, names[i], is_ignored[i], err) < 0)
            return -1;
    return 0;
}

int pc_folder_walk(struct pc_folder_entries *entries, const char *path, const char *name,
                   const char *home, struct pc_arena *arena, struct pc_error *err)
{
    char root[PC_PATH_MAX];
    struct walker walker = {.entries = entries, .arena = arena, .root = root, .home = home};

    if (!realpath(path, root))
        return pc_fail_errno(err, PC_EINPUT, "cannot read '%s'", path);

    /* The main file's own folder may have any name. */
    const struct pc_folder_entry whole = {
        .file = {.path = path, .name = pc_arena_copy(arena, name)},
        .verdict = judge(root),
        .is_folder = true};
    if (*name && whole.verdict != PC_LEFT_UNUSED)
        return append(&walker, &whole, err);

    const struct level top = {.path = path, .name = name, .real = root};
    int result = add_folder(&walker, &top, err);
    pc_git_ignore_release(&walker.git);
    return result;
}
