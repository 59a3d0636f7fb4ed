/* The names under which the history files runs and shapes. */
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "base/url.h"
#include "job/shape.h"
#include "store/history/rows.h"

const char *pc_worktree(struct pc_arena *arena, bool *is_git)
{
    char here[PC_PATH_MAX], marker[PC_PATH_MAX];

    *is_git = false;
    if (!getcwd(here, sizeof here))
        return NULL;
    for (size_t size = strlen(here); size > 0; size--) {
        if (here[size] != '/' && here[size] != '\0')
            continue;
        *is_git =
            pc_format(marker, sizeof marker, "%.*s/.git", (int)size, here) && pc_exists(marker);
        if (*is_git)
            return pc_arena_copy_span(arena, here, size);
    }
    return pc_arena_copy(arena, here);
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

const char *pc_history_shape_key(struct pc_history *history, const struct pc_past_shape *shape)
{
    struct pc_arena *arena = &history->arena;
    const char *key = pc_spec_key(arena, shape->benchmark.spec);

    if (!key)
        key = pc_arena_printf(arena, "#%d", shape->benchmark.index);
    return shape->limits ? pc_arena_printf(arena, "%s|%s", key, shape->limits) : key;
}

/* A task's name in a directive replaces that of its folder, which only stands in for one. */
static int rename_task(struct pc_history *history, const struct pc_conditions *conditions,
                       struct pc_error *err)
{
    struct pc_sql sql = pc_sql_under(
        history,
        "UPDATE series SET task_dir = ?4, leaderboard = ifnull((SELECT leaderboard FROM series "
        "  WHERE (worktree, conditions) = (?1, ?2) AND leaderboard <> ?3 AND ?5), ?3) "
        "WHERE (worktree, conditions) = (?1, ?2)",
        conditions, or_empty(conditions->leaderboard));
    bool is_folders_name = conditions->task_dir &&
                           pc_equal(pc_path_base(conditions->task_dir), conditions->leaderboard);

    sql.values[3] = (struct pc_sql_value)PC_SQL_TEXT(conditions->task_dir);
    sql.values[4] = (struct pc_sql_value)PC_SQL_INTEGER(is_folders_name);
    return pc_sql_run(history, &sql, NULL, NULL, err);
}

int pc_history_series_id(long long *out, struct pc_history *history,
                         const struct pc_conditions *conditions, struct pc_error *err)
{
    struct pc_sql sql = {
        "INSERT OR IGNORE INTO series (worktree, conditions, kind, backend, service, leaderboard, "
        "gpu, task, ranking, task_shapes, environment) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {PC_SQL_TEXT(or_empty(conditions->worktree)),
         PC_SQL_TEXT(pc_conditions_key(&history->arena, conditions)),
         PC_SQL_TEXT(pc_run_kind_names[conditions->kind]),
         PC_SQL_TEXT(pc_backend_name(conditions->backend)),
         PC_SQL_TEXT(pc_url_key(&history->arena, or_empty(conditions->service))),
         PC_SQL_TEXT(or_empty(conditions->leaderboard)), PC_SQL_TEXT(or_empty(conditions->gpu)),
         PC_SQL_TEXT(conditions->task),
         PC_SQL_TEXT(conditions->task ? pc_ranking_names[conditions->ranking] : NULL),
         PC_SQL_INTEGER(conditions->shape_count), PC_SQL_TEXT(conditions->environment)}};

    if (pc_sql_run(history, &sql, NULL, NULL, err) < 0 ||
        (conditions->task && rename_task(history, conditions, err) < 0))
        return -1;
    sql.text = "SELECT id FROM series WHERE (worktree, conditions, kind) = (?, ?, ?)";
    return pc_sql_integer(out, history, &sql, err);
}
