#include "cli/service.h"
#include "cli/setup_folder.h"
#include "hosted/boards.h"
#include "job/request.h"
#include "render/listings/listings.h"

struct rank_args {
    const char *gpu;
    struct pc_given_integer top;
};

struct inquiry {
    const struct rank_args *args;
    struct pc_problem_name problem;
};

struct ranking_view {
    struct pc_cli *cli;
    struct pc_service *service;
    const char *leaderboard;
    char user_id[48]; /* empty if it is not known */
    size_t top, shown;
};

static int show_ranking(struct ranking_view *view, const char *gpu, struct pc_error *err)
{
    struct pc_cli *cli = view->cli;
    cJSON *ranking;
    int result = 0;

    if (pc_board_ranking(view->service, view->leaderboard, gpu, &ranking, err) < 0)
        return -1;

    const cJSON *own = pc_ranking_entry_of(ranking, view->user_id);
    if (cli->json) {
        struct pc_jsonw *w = pc_cli_json(cli);

        pc_jsonw_object(w, NULL);
        pc_jsonw_text(w, "gpu", gpu);
        pc_render_ranking_json(w, ranking, own, view->top);
        pc_jsonw_object_end(w);
    } else {
        if (view->shown++ > 0)
            pc_print(&cli->out, "\n");
        pc_print_styled(&cli->out, PC_BOLD, "%s on %s\n", view->leaderboard, gpu);
        result = pc_render_ranking(&cli->out, ranking, own, view->top, err);
    }
    cJSON_Delete(ranking);
    return result;
}

static int show_every_gpu(struct ranking_view *view, struct pc_error *err)
{
    const cJSON *board, *gpu;
    cJSON *boards;

    if (pc_boards_fetch(view->service, &boards, err) < 0)
        return -1;

    int result = pc_boards_find(&board, boards, view->leaderboard, err);
    cJSON_ArrayForEach (gpu, pc_json_array(board, "gpu_types"))
        if (result == 0 && cJSON_IsString(gpu))
            result = show_ranking(view, gpu->valuestring, err);
    cJSON_Delete(boards);
    return result;
}

/* A ranking is public, but the service refuses it to an id that does not work. */
static int find_user(struct ranking_view *view, const struct pc_identity *identity,
                     struct pc_error *err)
{
    if (!identity->id[0] ||
        pc_account_user_id(view->service, view->user_id, sizeof view->user_id, err) == 0 ||
        err->status != PC_EAUTH)
        return 0;
    pc_cli_note(view->cli, "the id from %s does not work, so your place is not marked",
                identity->source);
    return pc_service_use_id(view->service, NULL, err);
}

static int rank(struct pc_cli *cli, struct pc_connection *connection, const void *context,
                struct pc_error *err)
{
    const struct inquiry *inquiry = context;
    const struct rank_args *args = inquiry->args;
    const char *gpu = args->gpu ? pc_gpu_spelling(args->gpu) : inquiry->problem.gpu;
    struct ranking_view view = {.cli = cli,
                                .service = &connection->service,
                                .leaderboard = inquiry->problem.leaderboard,
                                .top = args->top.given ? (size_t)args->top.value : SIZE_MAX};

    if (find_user(&view, &connection->identity, err) < 0)
        return -1;
    if (cli->json) {
        pc_jsonw_text(pc_cli_json(cli), "leaderboard", view.leaderboard);
        pc_jsonw_array(pc_cli_json(cli), "rankings");
    }

    int result = gpu ? show_ranking(&view, gpu, err) : show_every_gpu(&view, err);
    if (cli->json)
        pc_jsonw_array_end(pc_cli_json(cli));
    if (result < 0 && gpu)
        pc_boards_suggest(view.service, view.leaderboard, gpu, err);
    return result;
}

static int run(struct pc_cli *cli, const void *args, struct pc_error *err)
{
    struct inquiry inquiry = {.args = args};

    if (pc_cli_problem(&inquiry.problem, cli, err) < 0)
        return -1;
    return pc_with_service(cli, PC_ID_IF_ANY, rank, &inquiry, err);
}

static const struct pc_option options[] = {
    {.name = "gpu",
     .kind = PC_OPT_TEXT,
     .placeholder = "NAME",
     .offset = offsetof(struct rank_args, gpu),
     .help = "only this GPU's ranking (default: each of the leaderboard's)"},
    {.name = "top",
     .kind = PC_OPT_INTEGER,
     .placeholder = "N",
     .minimum = 1,
     .offset = offsetof(struct rank_args, top),
     .help = "only the first N places, and yours"},
    {0},
};

const struct pc_command pc_cmd_rank = {
    .name = "rank",
    .group = PC_GROUP_LEADERBOARD,
    .summary = "show a ranking, your place and the gap to first",
    .operands = "[LEADERBOARD]",
    .description = "In a folder from 'popcorn setup', the leaderboard and GPU default to its own.",
    .examples = "popcorn rank qr_v2 --gpu B200 --top 10",
    .most_operands = 1,
    .options = options,
    .args_size = sizeof(struct rank_args),
    .run = run,
};
