#include "submission/folder/choose.h"

#include <string.h>
#include <sys/stat.h>

#include "base/os/file.h"
#include "base/text.h"
#include "submission/bundle/includes.h"
#include "submission/bundle/places.h"
#include "submission/bundle/python_checks.h"
#include "submission/check.h"
#include "submission/folder/products.h"
#include "submission/folder/secrets.h"
#include "submission/python_modules.h"
#include "submission/task_files.h"

struct chooser {
    struct pc_folder_entries *entries;
    const struct pc_input_file *named;
    size_t named_count;
    struct pc_arena *arena;
    char home[PC_PATH_MAX]; /* the main file's folder */
    bool has_task;          /* in that folder */

    /* The named files and those that they need, directly or not. */
    const struct pc_input_file **needed;
    size_t needed_count;
};

static bool is_source(const char *name)
{
    static const char *const endings[] = {".inc",   ".ipp", ".tpp",   ".def",  ".hip",  ".ptx",
                                          ".s",     ".asm", ".cl",    ".ll",   ".mlir", ".ttir",
                                          ".ttgir", ".j2",  ".jinja", ".tmpl", ".in",   NULL};

    return pc_is_python_file(name) || pc_is_cuda_file(name) || pc_has_ending(name, endings);
}

static bool is_data(const char *name)
{
    static const char *const endings[] = {".json", ".jsonl", ".yaml", ".yml", ".toml", ".csv",
                                          ".tsv",  ".txt",   ".dat",  ".ini", ".cfg",  NULL};

    return pc_has_ending(name, endings);
}

/* Reads a file that would be taken, and judges it by what it holds. */
static int read_entry(struct chooser *chooser, struct pc_folder_entry *entry, bool is_needed,
                      struct pc_error *err)
{
    struct pc_input_file *file = &entry->file;
    struct stat status;

    if (stat(file->path, &status) < 0)
        return pc_fail_errno(err, PC_EINPUT, "cannot read '%s'", file->path);
    entry->verdict = PC_LEFT_NOT_TEXT;
    if (!S_ISREG(status.st_mode) || (size_t)status.st_size > PC_LARGEST_INPUT_FILE)
        return 0;
    if (!is_needed && status.st_size > PC_SUBMISSION_LIMIT) {
        entry->verdict = PC_LEFT_UNFIT;
        return 0;
    }
    if (pc_input_file_read(file, chooser->arena, err) < 0)
        return -1;
    if (pc_find_secret(file))
        entry->verdict = PC_LEFT_SECRET;
    else if (pc_is_popcorn_text(file->text) || pc_has_bundle_mark(file->text) ||
             (!is_source(file->name) && pc_is_capture_text(file->text)))
        entry->verdict = PC_LEFT_RESULT;
    else if (pc_input_file_is_text(file))
        entry->verdict = PC_TAKEN;
    return 0;
}

static void judge_by_place(const struct chooser *chooser, struct pc_folder_entry *entry)
{
    const struct pc_input_file *file = &entry->file;

    for (size_t i = 0; i < chooser->named_count; i++)
        if (pc_equal(file->name, chooser->named[i].name) &&
            pc_is_same_file(file->path, chooser->named[i].path))
            entry->verdict = PC_NAMED;
    if (entry->verdict == PC_NAMED)
        return;
    if (chooser->has_task && pc_task_has_file(chooser->home, file->path))
        entry->verdict = PC_LEFT_TASKS;
    else if (pc_is_task_module(file->name) && !pc_starts_with(file->name, "submission"))
        entry->verdict = chooser->has_task ? PC_LEFT_TASKS : PC_LEFT_SHADOWED;
    else if (pc_is_task_module(file->name))
        entry->verdict = PC_LEFT_SHADOWED;
}

/* `user` refers to the entry at `at`. Unless `is_sure`, it may do without. */
static int need(struct chooser *chooser, struct pc_folder_entry *entry,
                const struct pc_input_file *user, const char *at, bool is_sure,
                struct pc_error *err)
{
    if (entry->verdict == PC_LEFT_UNUSED && read_entry(chooser, entry, true, err) < 0)
        return -1;
    if (entry->verdict == PC_TAKEN && !entry->is_needed) {
        entry->is_needed = true;
        chooser->needed[chooser->needed_count++] = &entry->file;
    }
    if (!is_sure || entry->verdict == PC_TAKEN || entry->verdict == PC_NAMED ||
        entry->verdict == PC_LEFT_TASKS)
        return 0;
    pc_error_set(err, PC_EINPUT, "%s:%zu: this needs '%s', which is left out: %s", user->path,
                 pc_input_file_line(user, at), entry->file.path, pc_entry_reason(entry->verdict));
    if (entry->verdict == PC_LEFT_SHADOWED)
        return pc_hint(err, "rename it; if it is a copy of the task's, name the others one by one");
    if (entry->verdict == PC_LEFT_NOT_TEXT)
        return pc_hint(err, "a bundle holds only text, which the service's checks can read");
    return pc_hint(err, "if it may be uploaded, name it with a --with of its own");
}

/* An entry that is a folder holds no files of its own, so any path into it leads to it. */
static bool is_included(const struct pc_include *include, const struct pc_folder_entry *entry)
{
    if (!entry->is_folder)
        return pc_include_find(include, &entry->file, 1) != NULL;
    return pc_path_below(include->name, entry->file.name) && pc_exists(include->path);
}

static bool is_named_include(const struct chooser *chooser, const struct pc_include *include)
{
    return pc_include_find(include, chooser->named, chooser->named_count) != NULL;
}

static int follow_includes(struct chooser *chooser, const struct pc_input_file *file,
                           struct pc_error *err)
{
    struct pc_cuda_lexer lexer = {.at = file->text, .end = file->text + file->size};
    struct pc_include include;

    while (pc_include_next(&include, &lexer, file)) {
        struct pc_folder_entry *found = NULL;

        for (size_t i = 0; i < chooser->entries->count; i++) {
            struct pc_folder_entry *entry = &chooser->entries->items[i];

            /* Of a file's names, the one that is used. */
            if (is_included(&include, entry) &&
                (!found || pc_ends_with(entry->file.name, include.name)))
                found = entry;
        }
        if (found && !is_named_include(chooser, &include) &&
            need(chooser, found, file, lexer.at, true, err) < 0)
            return -1;
    }
    return 0;
}

/* Where a string ends with the file's base name, or NULL. */
static const char *find_mention(const char *text, const char *name)
{
    const char *base = pc_path_base(name);

    for (const char *at = text; *base && (at = strstr(at, base)); at++)
        if (at > text && strchr("\"'/", at[-1]) && at[strlen(base)] &&
            strchr("\"'", at[strlen(base)]))
            return at;
    return NULL;
}

static int follow_python(struct chooser *chooser, const struct pc_input_file *file,
                         struct pc_error *err)
{
    for (size_t i = 0; i < chooser->entries->count; i++) {
        struct pc_folder_entry *entry = &chooser->entries->items[i];
        const char *name = entry->file.name, *at = NULL;
        bool is_sure = false;

        if (entry->is_needed)
            continue;
        if (pc_is_python_file(name) || (entry->is_folder && entry->verdict == PC_LEFT_OUTSIDE)) {
            at = pc_python_import_of(file, name);
            /* An indented import may be optional, or be for another machine. */
            is_sure = at && (at == file->text || at[-1] == '\n');
        }
        if (!at && !entry->is_folder) {
            at = find_mention(file->text, name);
            /* A kernel may name a cache or a trace that it writes itself. */
            is_sure = entry->verdict != PC_LEFT_IGNORED && entry->verdict != PC_LEFT_RESULT &&
                      !pc_is_python_file(name);
        }
        if (at && need(chooser, entry, file, at, is_sure, err) < 0)
            return -1;
    }
    return 0;
}

static int follow_needs(struct chooser *chooser, struct pc_error *err)
{
    bool is_python = !pc_is_cuda_file(chooser->named->name);

    for (size_t i = 0; i < chooser->needed_count; i++) {
        const struct pc_input_file *file = chooser->needed[i];

        if (is_python && (i == 0 || pc_is_python_file(file->name))) {
            if (follow_python(chooser, file, err) < 0)
                return -1;
        } else if ((!is_python || is_source(file->name)) &&
                   follow_includes(chooser, file, err) < 0) {
            return -1;
        }
    }
    return 0;
}

/* Python may make up a module's or a file's name as it runs, so it gets all source and data. */
static int take_the_rest(struct chooser *chooser, struct pc_error *err)
{
    struct pc_folder_entries *entries = chooser->entries;
    struct pc_input_file *files = pc_arena_array(chooser->arena, entries->count + 1, sizeof *files);
    struct pc_error ignored;
    size_t count = 1, kernels = 0;

    if (!files)
        return pc_fail_memory(err);
    files[0] = *chooser->named;
    for (size_t i = 0; i < chooser->named_count; i++)
        kernels += pc_python_kernel_definition(chooser->named[i].text) != NULL;
    for (size_t i = 0; i < entries->count; i++) {
        struct pc_folder_entry *entry = &entries->items[i];

        if (entry->verdict == PC_LEFT_UNUSED &&
            (is_source(entry->file.name) || is_data(entry->file.name)) &&
            read_entry(chooser, entry, false, err) < 0)
            return -1;
        if (entry->verdict == PC_TAKEN) {
            files[count++] = entry->file;
            kernels += pc_python_kernel_definition(entry->file.text) != NULL;
        }
    }
    for (size_t i = 0; i < entries->count; i++) {
        struct pc_folder_entry *entry = &entries->items[i];

        if (entry->verdict != PC_TAKEN || entry->is_needed)
            continue;
        if (kernels > 1 && pc_python_kernel_definition(entry->file.text))
            entry->verdict = PC_LEFT_OTHER_KERNEL;
        else if (pc_is_python_file(entry->file.name) &&
                 pc_python_check_part(&entry->file, files, count, &ignored) < 0)
            entry->verdict = PC_LEFT_UNFIT;
    }
    return 0;
}

static bool holds(const char *folder, const char *name)
{
    char path[PC_PATH_MAX];

    return pc_format(path, sizeof path, "%s/%s", folder, name) && pc_exists(path);
}

int pc_folder_choose(struct pc_folder_entries *entries, const struct pc_input_file *named,
                     size_t named_count, struct pc_arena *arena, struct pc_error *err)
{
    struct chooser chooser = {
        .entries = entries,
        .named = named,
        .named_count = named_count,
        .arena = arena,
        .needed = pc_arena_array(arena, named_count + entries->count, sizeof(void *))};

    if (!chooser.needed)
        return pc_fail_memory(err);
    pc_path_parent(chooser.home, named->path);
    chooser.has_task = holds(chooser.home, "task.yml") || holds(chooser.home, "task.py");
    for (size_t i = 0; i < entries->count; i++)
        judge_by_place(&chooser, &entries->items[i]);
    for (size_t i = 0; i < named_count; i++)
        chooser.needed[chooser.needed_count++] = &named[i];
    if (follow_needs(&chooser, err) < 0)
        return -1;
    return pc_is_cuda_file(named->name) ? 0 : take_the_rest(&chooser, err);
}
