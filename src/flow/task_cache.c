#include "flow/task_cache.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "base/json_writer.h"
#include "base/os/outfile.h"
#include "base/os/system.h"
#include "base/sha256.h"
#include "base/text.h"
#include "hosted/boards.h"

static int cache_path(char out[PC_PATH_MAX], const char *service, const char *board,
                      struct pc_error *err)
{
    char folder[PC_PATH_MAX];
    char digest[PC_SHA256_HEX_SIZE], name[PC_PATH_MAX], key[PC_URL_MAX + PC_PATH_MAX];

    if (!pc_user_folder(folder, PC_CACHE_FOLDER))
        return pc_fail(err, PC_EIO, "neither XDG_CACHE_HOME nor HOME is set");
    pc_format(key, sizeof key, "%s\n%s", service, board);
    if (pc_sha256_hex(digest, key, strlen(key), err) < 0)
        return -1;
    pc_path_safe_name(name, board);
    return pc_path(out, err, "%s/tasks/%s-%.16s.json", folder, name, digest);
}

/* The copy's age in seconds, or -1 if there is none that can be used. */
static double read_copy(struct pc_task *task, const char *path)
{
    struct pc_error ignored;
    struct stat status;
    cJSON *definition = NULL;
    bool usable = stat(path, &status) == 0 && pc_json_load(&definition, path, &ignored) == 0 &&
                  pc_task_from_service(task, definition, &ignored) == 0;

    cJSON_Delete(definition);
    return usable ? fabs(difftime(time(NULL), status.st_mtime)) : -1;
}

static int save_copy(const cJSON *definition, const char *path, struct pc_error *err)
{
    struct pc_outfile file;

    if (pc_outfile_open(&file, path, PC_OUTFILE_TYPED, err) < 0)
        return -1;
    pc_jsonw_tree(&(struct pc_jsonw){.stream = file.stream}, NULL, definition);
    return pc_outfile_commit(&file, err);
}

static int fetch(struct pc_task *task, struct pc_service *service, const char *name,
                 enum pc_persistence persistence, struct pc_error *err)
{
    cJSON *boards = NULL;
    const cJSON *board;
    int result = -1;

    if (pc_boards_fetch_with(service, persistence, &boards, err) == 0 &&
        pc_boards_find(&board, boards, name, err) == 0) {
        pc_task_release(task);
        result = pc_task_from_service(task, pc_json_get(board, "task"), err);
    }
    cJSON_Delete(boards);
    return result;
}

int pc_task_of_board(struct pc_task *task, struct pc_task_lookup *lookup,
                     struct pc_service *service, const char *board, struct pc_error *err)
{
    char path[PC_PATH_MAX];
    struct pc_error fault;
    bool has_path = cache_path(path, service->name, board, &fault) == 0;
    double age = has_path ? read_copy(task, path) : -1;

    if (age >= 0 && age < lookup->fresh_s)
        return 0;
    if (fetch(task, service, board, lookup->persistence, err) == 0) {
        if (!has_path || save_copy(task->tree, path, &fault) < 0)
            lookup->cache_fault = fault;
        return 0;
    }
    if (err->status != PC_ESERVICE && err->status != PC_ERATE_LIMIT)
        return -1;
    if (age < 0 || pc_observer_stopped(service->http.observer))
        return pc_hint(err, "--task DIR runs a task of your own, with no service");
    lookup->is_stale = true;
    lookup->stale_s = age;
    return 0;
}
