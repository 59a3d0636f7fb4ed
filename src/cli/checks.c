#include "cli/checks.h"

#include "base/os/file.h"
#include "cli/parts_list.h"
#include "submission/bundle/bundle.h"
#include "submission/bundle/places.h"
#include "submission/check.h"
#include "submission/kernelguard.h"

const struct pc_option pc_with_options[] = {
    {.name = "with",
     .kind = PC_OPT_LIST,
     .placeholder = "PATH",
     .help = "bundle this file or folder with FILE; repeatable"},
    {0},
};

/* A Python bundle gives its data files back as they were. */
static bool is_converted(const struct pc_sources *sources, size_t index)
{
    return index == 0 || pc_is_cuda_file(sources->files->name) ||
           pc_is_python_file(sources->files[index].name);
}

int pc_cli_load_sources(struct pc_cli *cli, struct pc_sources *sources,
                        const struct pc_source_paths *paths, struct pc_error *err)
{
    if (pc_sources_load(sources, paths, err) < 0)
        return -1;
    for (size_t i = 0; i < sources->count; i++)
        if (sources->files[i].encoding != PC_UTF8 && is_converted(sources, i))
            pc_cli_note(cli, "'%s' is saved as UTF-16; it is used as UTF-8",
                        sources->files[i].path);
    pc_cli_list_parts(cli, sources);
    return 0;
}

int pc_cli_load_submission(struct pc_cli *cli, struct pc_submission *submission,
                           const struct pc_source_paths *paths, struct pc_error *err)
{
    struct pc_sources sources;
    int result = pc_cli_load_sources(cli, &sources, paths, err);

    *submission = (struct pc_submission){0};
    if (result == 0)
        result = pc_bundle(submission, sources.files, sources.count, err);

    pc_sources_release(&sources);
    return result;
}

/* Moves a problem to the part that has it, and returns that file's path. */
static const char *locate(struct pc_arena *arena, struct pc_problem *problem,
                          const struct pc_submission *submission)
{
    struct pc_part_place place;

    if (!pc_bundle_locate(&place, pc_buf_text(&submission->text), problem->line))
        return submission->path;
    problem->line = place.line;
    return pc_arena_printf(arena, "%.*s%s", (int)(submission->name - submission->path),
                           submission->path, place.file);
}

static void write_problems(struct pc_jsonw *w, const char *const *paths,
                           const struct pc_problems *problems)
{
    pc_jsonw_array(w, "problems");
    for (size_t i = 0; i < problems->count; i++) {
        const struct pc_problem *problem = &problems->items[i];

        pc_jsonw_object(w, NULL);
        pc_jsonw_text(w, "id", problem->id);
        pc_jsonw_text(w, "file", paths[i]);
        pc_jsonw_integer(w, "line", (long long)problem->line);
        pc_jsonw_integer(w, "column", (long long)problem->column);
        pc_jsonw_text(w, "message", problem->message);
        pc_jsonw_text(w, "hint", problem->hint);
        pc_jsonw_object_end(w);
    }
    pc_jsonw_array_end(w);
}

static void describe(struct pc_error *err, const char *path, const struct pc_problem *problem)
{
    pc_error_set(err, PC_EINPUT, "%s:%zu:%zu: %s", path, problem->line, problem->column,
                 problem->message);
    if (problem->service_words)
        pc_error_set(err, PC_EINPUT, "%s; it would say: %s", err->message, problem->service_words);
    pc_error_set_hint(err, "%s", problem->hint);
}

static int report(struct pc_cli *cli, const char *const *paths, const struct pc_problems *problems,
                  struct pc_error *err)
{
    if (problems->total == 0)
        return 0;
    if (cli->json)
        write_problems(pc_cli_json(cli), paths, problems);
    if (problems->total > problems->count)
        pc_cli_note(cli, "these are the first %zu of %zu problems", problems->count,
                    problems->total);
    /* The last one is the command's own error, and so is printed in the same form. */
    for (size_t i = 0; i < problems->count; i++) {
        describe(err, paths[i], &problems->items[i]);
        if (i + 1 == problems->count)
            break;
        if (problems->items[i].hint == problems->items[i + 1].hint)
            err->hint[0] = '\0';
        pc_cli_print_error(cli, err);
    }
    return -1;
}

int pc_cli_check(struct pc_cli *cli, const struct pc_submission *submission,
                 const char *leaderboard, struct pc_error *err)
{
    struct pc_problems problems;
    const char *paths[PC_MOST_PROBLEMS] = {0};

    pc_check(&problems, submission, leaderboard);
    for (size_t i = 0; i < problems.count; i++)
        paths[i] = locate(&cli->arena, &problems.items[i], submission);
    return report(cli, paths, &problems, err);
}

int pc_cli_run_kernelguard(struct pc_cli *cli, const struct pc_submission *submission,
                           const struct pc_sources *sources, struct pc_error *err)
{
    const char *program = pc_kernelguard_program(), *paths[PC_MOST_PROBLEMS] = {0};
    struct pc_problems problems = {0};
    int refused = 0;

    if (!program)
        return 0;

    /* It names no lines, so each file goes alone too: that tells which one is at fault. */
    for (size_t i = 0; sources->count > 1 && i < sources->count; i++) {
        const struct pc_input_file *file = &sources->files[i];

        if (problems.count == PC_MOST_PROBLEMS || (i > 0 && !pc_is_python_file(file->name)))
            continue;
        refused = pc_kernelguard_check(&problems.items[problems.count], program, file->text,
                                       file->size, err);
        if (refused < 0)
            return -1;
        paths[problems.count] = file->path;
        problems.count += (size_t)refused;
    }
    if (problems.count == 0) {
        refused = pc_kernelguard_check(problems.items, program, pc_buf_text(&submission->text),
                                       submission->text.size, err);
        if (refused < 0)
            return -1;
        if (sources->count > 1)
            problems.items->hint =
                "each file passes alone; it is their code together that is refused";
        paths[0] = submission->path;
        problems.count = (size_t)refused;
    }
    problems.total = problems.count;
    if (problems.total == 0 && cli->diag.is_terminal)
        pc_cli_note(cli, "KernelGuard passes it too");
    return report(cli, paths, &problems, err);
}
