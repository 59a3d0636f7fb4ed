#include "store/history/aim.h"

#include "store/history/db.h"

static struct pc_sql for_shape(struct pc_history *history, const char *text,
                               const struct pc_conditions *conditions, const char *spec)
{
    const char *key = pc_spec_key(&history->arena, spec);

    return (struct pc_sql){
        text,
        {PC_SQL_TEXT(conditions->worktree ? conditions->worktree : ""),
         PC_SQL_TEXT(conditions->service),
         PC_SQL_TEXT(conditions->task_dir ? conditions->task_dir : conditions->leaderboard),
         PC_SQL_TEXT(key ? key : "")}};
}

static int read_aim(struct pc_history *history, sqlite3_stmt *row, void *out, struct pc_error *err)
{
    struct pc_aim *aim = out;
    struct pc_arena *arena = &history->arena;

    aim->capture.kernel_name = pc_arena_copy(arena, (const char *)sqlite3_column_text(row, 0));
    aim->capture.kernel_name_base = pc_arena_copy(arena, (const char *)sqlite3_column_text(row, 1));
    aim->capture.launch_count = sqlite3_column_int64(row, 2);
    aim->is_users = sqlite3_column_int(row, 3);
    aim->looks = sqlite3_column_int64(row, 4);
    return pc_arena_check(arena, err);
}

int pc_history_aim(struct pc_aim *out, struct pc_history *history,
                   const struct pc_conditions *conditions, const char *spec, struct pc_error *err)
{
    const struct pc_sql sql =
        for_shape(history,
                  "SELECT kernel_name, name_base, launch_count, is_users, looks FROM aims "
                  "WHERE (worktree, service, problem, shape) = (?, ?, ?, ?)",
                  conditions, spec);

    return pc_sql_run(history, &sql, read_aim, out, err);
}

int pc_history_set_aim(struct pc_history *history, const struct pc_conditions *conditions,
                       const char *spec, const struct pc_aim *aim, struct pc_error *err)
{
    struct pc_sql sql = for_shape(history, "REPLACE INTO aims VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                                  conditions, spec);

    sql.values[4] = (struct pc_sql_value)PC_SQL_TEXT(aim->capture.kernel_name);
    sql.values[5] = (struct pc_sql_value)PC_SQL_TEXT(aim->capture.kernel_name_base);
    sql.values[6] = (struct pc_sql_value)PC_SQL_INTEGER(aim->capture.launch_count);
    sql.values[7] = (struct pc_sql_value)PC_SQL_INTEGER(aim->is_users);
    sql.values[8] = (struct pc_sql_value)PC_SQL_INTEGER(aim->looks);
    if (pc_history_begin(history, err) < 0)
        return -1;
    return pc_history_end(history, pc_sql_run(history, &sql, NULL, NULL, err), err);
}
