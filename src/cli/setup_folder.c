#include "cli/setup_folder.h"

#include <string.h>

#include "base/os/file.h"
#include "cli/service.h"

static bool read_description(struct pc_problem_name *out, struct pc_arena *arena,
                             const char *folder)
{
    char path[PC_PATH_MAX];
    struct pc_error ignored;
    cJSON *description;

    if (pc_path(path, &ignored, "%s/.popcorn/setup.json", folder) < 0 ||
        pc_json_load(&description, path, &ignored) < 0)
        return false;
    out->leaderboard = pc_arena_copy(arena, pc_json_text(description, "leaderboard", NULL));
    out->gpu = pc_arena_copy(arena, pc_json_text(description, "gpu", NULL));
    cJSON_Delete(description);
    return out->leaderboard != NULL;
}

static bool search_upwards(struct pc_problem_name *out, struct pc_arena *arena)
{
    char folder[PC_PATH_MAX];
    struct pc_error ignored;

    if (pc_path_absolute(folder, ".", &ignored) < 0)
        return false;
    while (!read_description(out, arena, folder)) {
        char *slash = strrchr(folder, '/');

        if (!slash)
            return false;
        *slash = '\0';
    }
    return true;
}

int pc_cli_problem(struct pc_problem_name *out, struct pc_cli *cli, struct pc_error *err)
{
    *out = (struct pc_problem_name){0};
    if (cli->operands.count > 0) {
        out->leaderboard = cli->operands.items[0];
    } else if (!search_upwards(out, &cli->arena)) {
        pc_error_set(err, PC_EUSAGE, "LEADERBOARD is missing");
        return pc_hint(err, "name one from 'popcorn leaderboards', or run this in a folder from "
                            "'popcorn setup'");
    }
    out->leaderboard = pc_board_name(&cli->arena, out->leaderboard);
    return pc_arena_check(&cli->arena, err);
}
