#include "cli/checks.h"
#include "cli/service.h"
#include "submission/bundle/bundle.h"

struct check_args {
    const char *leaderboard;
    struct pc_strings with;
};

static const struct pc_option options[] = {
    {.name = "leaderboard",
     .kind = PC_OPT_TEXT,
     .placeholder = "NAME",
     .offset = offsetof(struct check_args, leaderboard),
     .help = "also check that the file's directive agrees with this leaderboard"},
    {.kind = PC_OPT_GROUP, .group = pc_with_options, .offset = offsetof(struct check_args, with)},
    {0},
};

static int run(struct pc_cli *cli, const void *parsed, struct pc_error *err)
{
    const struct check_args *args = parsed;
    const char *path = cli->operands.items[0];
    const char *board = args->leaderboard ? pc_board_name(&cli->arena, args->leaderboard) : NULL;
    const struct pc_source_paths paths = {.main = path, .with = args->with.items};
    struct pc_submission submission = {0};
    struct pc_sources sources;
    int result = pc_cli_load_sources(cli, &sources, &paths, err);

    if (result == 0)
        result = pc_bundle(&submission, sources.files, sources.count, err);
    if (result == 0)
        result = pc_cli_check(cli, &submission, board, err);
    if (result == 0)
        result = pc_cli_run_kernelguard(cli, &submission, &sources, err);
    if (cli->json) {
        pc_jsonw_text(pc_cli_json(cli), "file", path);
        pc_jsonw_bool(pc_cli_json(cli), "ok", result == 0);
    }
    if (cli->json && result == 0) {
        pc_jsonw_array(pc_cli_json(cli), "problems");
        pc_jsonw_array_end(pc_cli_json(cli));
    } else if (result == 0) {
        pc_print(&cli->out, "%s: ok\n", path);
    }
    pc_submission_release(&submission);
    pc_sources_release(&sources);
    return result;
}

const struct pc_command pc_cmd_check = {
    .name = "check",
    .group = PC_GROUP_SUBMIT,
    .summary = "find what the service would refuse in a file, offline",
    .operands = "FILE",
    .description =
        "Checks the file's name, size, encoding and #!POPCORN directives, and looks for "
        "the word that the service bans. 'popcorn submit' does the same before it uploads.\n"
        "If KernelGuard, the service's own checker, is on the PATH, this command also runs it on "
        "what would be uploaded, and on each Python part.",
    .examples = "popcorn check submission.py",
    .least_operands = 1,
    .most_operands = 1,
    .options = options,
    .args_size = sizeof(struct check_args),
    .run = run,
};
