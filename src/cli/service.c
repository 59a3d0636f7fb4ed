#include "cli/service.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static int use_admin_token(struct pc_service *service, struct pc_error *err)
{
    const char *token = pc_env("POPCORN_ADMIN_TOKEN");

    if (!token) {
        pc_error_set(err, PC_EAUTH, "admin commands need a token");
        return pc_hint(err, "set POPCORN_ADMIN_TOKEN");
    }
    return pc_service_use_token(service, token, err);
}

static int authorise(struct pc_connection *connection, enum pc_access access, struct pc_error *err)
{
    if (access == PC_ANONYMOUS)
        return 0;
    if (access == PC_ADMIN)
        return use_admin_token(&connection->service, err);
    if (pc_account_identify(&connection->service, &connection->identity, err) < 0)
        return -1;
    return access == PC_ID_REQUIRED ? pc_account_require(&connection->identity, err) : 0;
}

int pc_with_service(struct pc_cli *cli, enum pc_access access, pc_online_work *work,
                    const void *args, struct pc_error *err)
{
    struct pc_connection *connection = calloc(1, sizeof *connection);

    if (!connection)
        return pc_fail_memory(err);
    pc_progress_start(&connection->progress, &cli->diag, !cli->no_tui);

    int result = pc_service_open_hosted(&connection->service, err);
    connection->service.http.observer = &connection->progress.observer;
    if (result == 0)
        result = authorise(connection, access, err) < 0 ? -1 : work(cli, connection, args, err);
    pc_progress_clear(&connection->progress);
    pc_service_close(&connection->service);
    free(connection);
    return result;
}

int pc_parse_submission_id(const char *text, long long *id, struct pc_error *err)
{
    if (pc_parse_integer(text, id) && *id >= 0)
        return 0;
    pc_error_set(err, PC_EUSAGE, "'%s' is not a submission's id, which is a whole number", text);
    return pc_hint(err, "'popcorn submissions list' shows yours");
}

const char *pc_board_name(struct pc_arena *arena, const char *typed)
{
    char *name = pc_arena_array(arena, strlen(typed) + 1, 1);

    if (!name)
        return typed;
    pc_copy(name, strlen(typed) + 1, typed);
    pc_lower(name);
    return name;
}

void pc_json_add_reply(struct pc_cli *cli, const cJSON *reply)
{
    struct pc_jsonw *w = pc_cli_json(cli);

    for (const cJSON *member = reply->child; member; member = member->next)
        if (!pc_equal(member->string, "schema") && !pc_equal(member->string, "error"))
            pc_jsonw_tree(w, member->string, member);
}
