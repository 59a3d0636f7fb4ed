#include "cli/names.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "base/json.h"
#include "base/os/clock.h"
#include "base/os/outfile.h"
#include "base/os/system.h"
#include "base/sha256.h"
#include "base/text.h"
#include "cli/service.h"
#include "hosted/boards.h"
#include "store/history/history.h"

enum { FRESH_S = 3600, PATIENCE_S = 3, MOST_RUNS = 20 };

/* A shell expands the words that it is offered. */
static bool is_plain_word(const char *name)
{
    return *name &&
           !name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-")];
}

static void refresh(struct pc_service *service, const char *path, struct pc_buf *names)
{
    struct pc_error ignored;
    cJSON *boards = NULL;
    const cJSON *board;

    service->http.timeout_s = PATIENCE_S;
    service->http.deadline = pc_now() + PATIENCE_S;
    if (pc_boards_fetch_with(service, PC_TRY_ONCE, &boards, &ignored) < 0)
        return;
    cJSON_ArrayForEach (board, boards)
        if (is_plain_word(pc_json_text(board, "name", "")))
            pc_buf_printf(names, "%s\n", pc_json_text(board, "name", ""));
    cJSON_Delete(boards);
    if (*path && names->state == PC_BUF_OK)
        pc_write_file(path, names->data, names->size, PC_OUTFILE_TYPED, &ignored);
}

static int print_boards(struct pc_cli *cli, struct pc_connection *connection, const void *unused,
                        struct pc_error *err)
{
    char folder[PC_PATH_MAX], path[PC_PATH_MAX] = "", digest[PC_SHA256_HEX_SIZE];
    const char *url = connection->service.base;
    struct pc_buf names = PC_BUF(PC_MIB);
    struct pc_error ignored;
    struct stat status;

    (void)unused;
    if (pc_sha256_hex(digest, url, strlen(url), err) < 0 ||
        (pc_user_folder(folder, PC_CACHE_FOLDER) &&
         pc_path(path, err, "%s/leaderboards-%.16s", folder, digest) < 0))
        return -1;
    if (stat(path, &status) < 0 || difftime(time(NULL), status.st_mtime) > FRESH_S)
        refresh(&connection->service, path, &names);
    if (names.size == 0)
        pc_read_file(&names, path, &ignored);
    for (char *rest = NULL, *name = names.data ? strtok_r(names.data, "\n", &rest) : NULL; name;
         name = strtok_r(NULL, "\n", &rest))
        pc_print(&cli->out, "%s\n", name);
    pc_buf_release(&names);
    return 0;
}

int pc_print_board_names(struct pc_cli *cli, struct pc_error *err)
{
    return pc_with_service(cli, PC_ANONYMOUS, print_boards, NULL, err);
}

int pc_print_references(struct pc_cli *cli, struct pc_error *err)
{
    const struct pc_history_view view = {0};
    struct pc_history *history = NULL;
    struct pc_past_runs runs = {0};

    pc_print(&cli->out, "@last\n@prev\n@best\n");

    int result = pc_history_open(&history, PC_HISTORY_PATIENT, err) < 0
                     ? -1
                     : pc_history_list(&runs, history, &view, MOST_RUNS, err);
    for (size_t i = 0; result == 0 && i < runs.count; i++)
        pc_print(&cli->out, "@%lld\n", runs.items[i].id);
    pc_history_close(history);
    return result;
}
