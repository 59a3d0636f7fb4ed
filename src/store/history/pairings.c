#include "store/history/pairings.h"

#include <math.h>

#include "store/history/rows.h"

/* The runs of the same source, series and shapes as the run ?1, if it has ?2 shapes. */
#define LIKE_RUN                                                                                   \
    "id IN (SELECT b.id FROM runs a JOIN runs b INDEXED BY runs_by_source "                        \
    "  USING (sha256, series, shape_set) WHERE a.id = ?1 AND a.timed_shapes = ?2 "                 \
    "  AND b.outcome = 'passed' AND b.variables IS a.variables) "

static int add_shape(struct pc_history *history, const struct pc_match *match,
                     const struct pc_paired_shape *shape, struct pc_error *err)
{
    const struct pc_sql sql = {"REPLACE INTO pairings VALUES (?, ?, ?, ?, ?, ?, ?)",
                               {PC_SQL_ID(match->run->id), PC_SQL_ID(match->rival->id),
                                PC_SQL_INTEGER(shape->index), PC_SQL_REAL(shape->pairs),
                                PC_SQL_REAL(shape->log_ratio), PC_SQL_REAL(shape->error),
                                PC_SQL_REAL(shape->time_ns)}};

    return pc_sql_run(history, &sql, NULL, NULL, err);
}

static int add_match(struct pc_history *history, const struct pc_match *match,
                     const struct pc_pairing *pairing, struct pc_error *err)
{
    const struct pc_sql pin = {
        "UPDATE runs SET standing_ns = ifnull(standing_ns, ?3) WHERE " LIKE_RUN,
        {PC_SQL_ID(match->rival->id), PC_SQL_INTEGER(match->shape_count),
         PC_SQL_REAL(match->rival_ns)}};
    const struct pc_sql place = {
        "UPDATE runs SET standing_ns = ?5 * ifnull("
        "  (SELECT standing_ns FROM runs WHERE id = ?3 AND timed_shapes = ?2), ?4) WHERE " LIKE_RUN,
        {PC_SQL_ID(match->run->id), PC_SQL_INTEGER(match->shape_count), PC_SQL_ID(match->rival->id),
         PC_SQL_REAL(pairing->count > 0 ? match->rival_ns : NAN), PC_SQL_REAL(match->ratio)}};

    for (size_t i = 0; i < pairing->count; i++)
        if (add_shape(history, match, &pairing->shapes[i], err) < 0)
            return -1;
    if (pairing->count > 0 && pc_sql_run(history, &pin, NULL, NULL, err) < 0)
        return -1;
    return pc_sql_run(history, &place, NULL, NULL, err);
}

int pc_history_add_match(struct pc_history *history, const struct pc_match *match,
                         const struct pc_pairing *pairing, struct pc_error *err)
{
    if (pc_history_begin(history, err) < 0)
        return -1;
    return pc_history_end(history, add_match(history, match, pairing, err), err) < 0 ? -1 : 0;
}

static int read_shape(struct pc_history *history, sqlite3_stmt *row, void *out,
                      struct pc_error *err)
{
    struct pc_paired_shape *shape = out;

    (void)history, (void)err;
    shape->pairs = sqlite3_column_double(row, 0);
    shape->log_ratio = sqlite3_column_double(row, 1);
    shape->error = sqlite3_column_double(row, 2);
    shape->time_ns = sqlite3_column_double(row, 3);
    if (sqlite3_column_int(row, 4)) {
        shape->log_ratio = -shape->log_ratio;
        shape->time_ns *= exp(shape->log_ratio);
    }
    return 0;
}

int pc_history_pairing(struct pc_pairing *out, struct pc_history *history,
                       const struct pc_past_run *run, const struct pc_past_run *rival,
                       struct pc_error *err)
{
    struct pc_paired_shape *shapes =
        pc_arena_array(&history->arena, run->shape_count + 1, sizeof *shapes);

    if (!shapes)
        return pc_fail_memory(err);
    for (size_t i = 0; i < run->shape_count; i++) {
        const struct pc_sql sql = {
            "SELECT pairs, log_ratio, error, time_ns, run = ?2 FROM pairings WHERE benchmark = ?3 "
            "AND (run = ?1 AND rival = ?2 OR run = ?2 AND rival = ?1) ORDER BY run DESC LIMIT 1",
            {PC_SQL_ID(run->id), PC_SQL_ID(rival->id),
             PC_SQL_INTEGER(run->shapes[i].benchmark.index)}};
        int found = pc_sql_run(history, &sql, read_shape, &shapes[i], err);

        if (found <= 0)
            return found;
        shapes[i].index = run->shapes[i].benchmark.index;
    }
    *out = (struct pc_pairing){.shapes = shapes, .count = run->shape_count};
    return 1;
}
