#include "hosted/boards.h"

#include <string.h>
#include <strings.h>

#include "base/clock.h"

enum { SUGGESTION_TIMEOUT_S = 5 };

static void forget_seeds(cJSON *node)
{
    while (pc_json_get(node, "secret_seed"))
        cJSON_DeleteItemFromObjectCaseSensitive(node, "secret_seed");
    for (cJSON *child = node->child; child; child = child->next)
        forget_seeds(child);
}

static int fetch(struct pc_service *service, enum pc_persistence persistence, cJSON **boards,
                 struct pc_error *err)
{
    struct pc_call call = {
        .path = "/leaderboards", .persistence = persistence, .reply_type = cJSON_Array};

    if (pc_service_call(service, &call, boards, err) < 0)
        return -1;
    forget_seeds(*boards);
    for (const cJSON *board = (*boards)->child; board; board = board->next) {
        if (!pc_json_text(board, "name", NULL)) {
            cJSON_Delete(*boards);
            *boards = NULL;
            return pc_service_odd_reply(service, "a name for each leaderboard", err);
        }
    }
    return 0;
}

int pc_boards_fetch(struct pc_service *service, cJSON **boards, struct pc_error *err)
{
    return fetch(service, PC_TRY_BRIEFLY, boards, err);
}

int pc_boards_find(const cJSON **board, const cJSON *boards, const char *name, struct pc_error *err)
{
    struct pc_nearest nearest = {.typed = name};

    for (*board = boards->child; *board; *board = (*board)->next) {
        if (strcasecmp(pc_json_text(*board, "name", ""), name) == 0)
            return 0;
        pc_nearest_offer(&nearest, pc_json_text(*board, "name", ""));
    }
    pc_error_set(err, PC_EREFUSED, "there is no leaderboard '%s'", name);
    if (nearest.best)
        return pc_hint(err, "did you mean '%s'?", nearest.best);
    return pc_hint(err, "'popcorn leaderboards' lists them");
}

void pc_board_list_gpus(char *out, size_t size, const cJSON *board)
{
    const cJSON *gpu;

    out[0] = '\0';
    cJSON_ArrayForEach (gpu, pc_json_array(board, "gpu_types")) {
        size_t used = strlen(out);

        if (cJSON_IsString(gpu))
            pc_format(out + used, size - used, "%s%s", used ? ", " : "", gpu->valuestring);
    }
}

int pc_board_find_gpu(const char **gpu, const cJSON *board, const char *name, struct pc_error *err)
{
    struct pc_nearest nearest = {.typed = name};
    const cJSON *item;
    char all[256];

    cJSON_ArrayForEach (item, pc_json_array(board, "gpu_types")) {
        *gpu = cJSON_IsString(item) ? item->valuestring : "";
        if (strcasecmp(*gpu, name) == 0)
            return 0;
        pc_nearest_offer(&nearest, *gpu);
    }
    pc_board_list_gpus(all, sizeof all, board);
    pc_error_set(err, PC_EREFUSED, "the leaderboard '%s' has no GPU '%s'",
                 pc_json_text(board, "name", ""), name);
    if (nearest.best)
        return pc_hint(err, "did you mean '%s'? It has %s", nearest.best, all);
    return pc_hint(err, "choose with --gpu among %s", all);
}

bool pc_board_is_open(const cJSON *board)
{
    time_t deadline;

    return !pc_parse_time(pc_json_text(board, "deadline", ""), &deadline) || deadline > time(NULL);
}

void pc_boards_suggest(struct pc_service *service, const char *leaderboard, const char *gpu,
                       struct pc_error *err)
{
    struct pc_error finding;
    const cJSON *board;
    cJSON *boards;

    if (err->status != PC_EREFUSED ||
        (!strstr(err->message, "does not exist") && !strstr(err->message, "GPU")))
        return;
    service->http.timeout_s = SUGGESTION_TIMEOUT_S;
    pc_http_restart_clock(&service->http);
    if (fetch(service, PC_TRY_ONCE, &boards, &finding) < 0)
        return;
    if (pc_boards_find(&board, boards, leaderboard, &finding) < 0 ||
        (gpu && pc_board_find_gpu(&gpu, board, gpu, &finding) < 0))
        pc_error_set_hint(err, "%s", finding.hint);
    cJSON_Delete(boards);
}
