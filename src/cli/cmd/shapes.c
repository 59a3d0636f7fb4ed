#include "base/text.h"
#include "cli/service.h"
#include "cli/setup_folder.h"
#include "hosted/boards.h"
#include "job/shape.h"
#include "job/task.h"
#include "render/page/table.h"

struct shapes_args {
    const char *task;
};

/* With `last`, which is the default, only the last shape is timed. */
static bool is_ranked(const cJSON *task, const cJSON *shape)
{
    return !shape->next || !pc_equal(pc_json_text(task, "ranking_by", "last"), "last");
}

static void write_shapes(struct pc_cli *cli, const char *leaderboard, const cJSON *task)
{
    struct pc_jsonw *w = pc_cli_json(cli);
    const cJSON *shapes = pc_json_array(task, "benchmarks"), *shape;
    int index = 0;

    pc_jsonw_text(w, "leaderboard", leaderboard);
    pc_jsonw_text(w, "ranking_by", pc_json_text(task, "ranking_by", NULL));
    pc_jsonw_array(w, "benchmarks");
    cJSON_ArrayForEach (shape, shapes) {
        pc_jsonw_object(w, NULL);
        pc_jsonw_integer(w, "index", index++);
        pc_jsonw_text(w, "spec", pc_spec_text(&cli->arena, shape));
        pc_jsonw_tree(w, "shape", shape);
        pc_jsonw_bool(w, "ranked", is_ranked(task, shape));
        pc_jsonw_object_end(w);
    }
    pc_jsonw_array_end(w);
}

/* Where every shape counts, a mark on each would say nothing. */
static int print_shapes(struct pc_cli *cli, const cJSON *task, struct pc_error *err)
{
    static const struct pc_column columns[] = {
        {.title = "Index", .kind = PC_COLUMN_NUMBER},
        {.title = "Shape"},
    };
    struct pc_table table = PC_TABLE(columns);
    const cJSON *shapes = pc_json_array(task, "benchmarks"), *shape;
    bool all_count = !shapes || !shapes->child || is_ranked(task, shapes->child);
    int index = 0;

    cJSON_ArrayForEach (shape, shapes)
        pc_table_cells(&table, pc_exact(index++).text,
                       pc_arena_printf(&cli->arena, "%s%s", pc_spec_text(&cli->arena, shape),
                                       !all_count && is_ranked(task, shape) ? "  (ranked)" : ""),
                       NULL);
    if (pc_table_print(&table, &cli->out, 0, err) < 0)
        return -1;
    fflush(cli->out.stream);
    if (all_count && index > 0 && cli->diag.is_terminal)
        pc_cli_note(cli, "every shape is ranked");
    return 0;
}

static int show(struct pc_cli *cli, const char *leaderboard, const cJSON *task,
                struct pc_error *err)
{
    if (cli->json)
        write_shapes(cli, leaderboard, task);
    else if (print_shapes(cli, task, err) < 0)
        return -1;
    return pc_arena_check(&cli->arena, err);
}

static int list_hosted(struct pc_cli *cli, struct pc_connection *connection, const void *name,
                       struct pc_error *err)
{
    const cJSON *board;
    cJSON *boards;

    if (pc_boards_fetch(&connection->service, &boards, err) < 0)
        return -1;

    int result = pc_boards_find(&board, boards, name, err);
    const cJSON *task = result == 0 ? pc_json_object(board, "task") : NULL;

    if (result == 0 && !pc_json_array(task, "benchmarks"))
        result = pc_service_odd_reply(&connection->service, "the task's 'benchmarks'", err);
    if (result == 0)
        result = show(cli, pc_json_text(board, "name", NULL), task, err);
    cJSON_Delete(boards);
    return result;
}

static int run(struct pc_cli *cli, const void *parsed, struct pc_error *err)
{
    const struct shapes_args *args = parsed;
    struct pc_task task;

    if (args->task && cli->operands.count > 0)
        return pc_fail(err, PC_EUSAGE, "name a leaderboard or give --task, but not both");
    if (!args->task) {
        struct pc_problem_name problem;

        if (pc_cli_problem(&problem, cli, err) < 0)
            return pc_hint(err, "%s, or give --task DIR", err->hint);
        return pc_with_service(cli, PC_ANONYMOUS, list_hosted, problem.leaderboard, err);
    }

    int result = pc_task_load(&task, args->task, err);
    if (result == 0)
        result = show(cli, NULL, task.tree, err);
    pc_task_release(&task);
    return result;
}

static const struct pc_option options[] = {
    {.name = "task",
     .kind = PC_OPT_PATH,
     .placeholder = "DIR",
     .offset = offsetof(struct shapes_args, task),
     .help = "the folder of a task.yml, in place of a leaderboard"},
    {0},
};

const struct pc_command pc_cmd_shapes = {
    .name = "shapes",
    .group = PC_GROUP_LEADERBOARD,
    .summary = "list a leaderboard's shapes, for --benchmark-index",
    .operands = "[LEADERBOARD]",
    .description = "If only some shapes count towards the score, they are marked (ranked). "
                   "In a folder from 'popcorn setup', the leaderboard defaults to its own.",
    .examples = "popcorn shapes eigh\n"
                "popcorn shapes --task problems/transpose",
    .most_operands = 1,
    .options = options,
    .args_size = sizeof(struct shapes_args),
    .run = run,
};
