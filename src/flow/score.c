#include "flow/score.h"

#include <math.h>
#include <string.h>

#include "analysis/call/coverage.h"
#include "analysis/score/floor.h"
#include "base/json.h"
#include "base/text.h"
#include "flow/inspect.h"
#include "hosted/boards.h"
#include "store/history/best.h"
#include "store/history/limits.h"

int pc_score_begin(struct pc_scorecard *card, struct pc_history *history,
                   const struct pc_past_run *run, struct pc_error *err)
{
    *card = (struct pc_scorecard){.run_id = run->id,
                                  .leaderboard = run->conditions.leaderboard,
                                  .gpu = run->conditions.gpu,
                                  .file_name = run->file_name,
                                  .ranking =
                                      run->conditions.task ? run->conditions.ranking : PC_RANK_GEOM,
                                  .is_ranking_known = run->conditions.task != NULL,
                                  .task_shape_count = run->conditions.shape_count,
                                  .first_place_ns = NAN};
    card->shapes = pc_arena_array(&card->arena, run->shape_count + 1, sizeof *card->shapes);
    if (!card->shapes)
        return pc_fail_memory(err);
    for (size_t i = 0; i < run->shape_count; i++) {
        struct pc_past_shape shape = run->shapes[i], best;

        shape.run = run->id;

        int found = history ? pc_history_best_shape(&best, history, &shape, false, err) : 0;
        if (found < 0)
            return -1;
        card->shapes[card->shape_count++] =
            (struct pc_scored_shape){.benchmark = shape.benchmark,
                                     .time_ns = shape.time_ns,
                                     .best_ns = found ? best.time_ns : shape.time_ns,
                                     .floor_ns = NAN};
    }
    return 0;
}

void pc_score_use_task(struct pc_scorecard *card, const struct pc_task *task)
{
    card->ranking = task->ranking;
    card->is_ranking_known = true;
    card->task_shape_count = task->benchmarks.count;
    for (size_t i = 0; i < card->shape_count; i++) {
        struct pc_shape *shape = &card->shapes[i].benchmark;
        int index = pc_task_find_shape(task, shape->spec, shape->index);

        if (index >= 0)
            shape->index = index;
    }
}

/* Schema 1 kept no floors, but the profile may still be on the disk. */
static double floor_on_disk(struct pc_history *history, const struct pc_past_run *profile,
                            const struct pc_past_shape *shape)
{
    struct pc_inspection inspection;
    struct pc_diagnosis diagnosis = {.path = profile->run_dir};
    struct pc_error ignored;
    double floor_ns = NAN;

    if (pc_inspection_open_run(&inspection, history, profile, shape->benchmark.index, &ignored) ==
            0 &&
        pc_flow_diagnose(&diagnosis, &inspection, &ignored) == 0 && diagnosis.first)
        floor_ns = pc_shape_floor_ns(diagnosis.first);
    pc_diagnosis_release(&diagnosis);
    pc_inspection_close(&inspection);
    return floor_ns;
}

static double profiled_floor(struct pc_history *history, const struct pc_past_run *run,
                             const struct pc_shape *wanted)
{
    struct pc_past_shape shape, timed;
    struct pc_past_run profile;
    struct pc_error ignored;

    if (pc_history_whole_profile(&shape, history, run, wanted, &ignored) <= 0 ||
        pc_history_get(&profile, history, shape.run, &ignored) <= 0)
        return NAN;
    if (!profile.conditions.task && isnan(shape.floor_ns) && profile.run_dir)
        return floor_on_disk(history, &profile, &shape);
    /* The benchmark may have come after the profile was judged. */
    if (!pc_limits_parse(shape.limits).traced &&
        pc_history_benchmark_of(&timed, history, &profile.conditions, profile.sha256, wanted,
                                &ignored) > 0 &&
        pc_covers_little(shape.time_ns, timed.time_ns))
        return NAN;
    return shape.floor_ns;
}

static bool was_profiled(struct pc_history *history, const struct pc_past_run *run,
                         const struct pc_shape *shape)
{
    struct pc_past_runs runs;
    struct pc_error ignored;

    if (pc_history_runs_of(&runs, history, &run->conditions, run->sha256, &ignored) < 0)
        return false;
    for (size_t i = 0; i < runs.count; i++)
        if (runs.items[i].run_dir && pc_equal(runs.items[i].outcome, "passed") &&
            pc_past_run_shape(&runs.items[i], shape->spec))
            return true;
    return false;
}

void pc_score_floors_from_profiles(struct pc_scorecard *card, struct pc_history *history,
                                   const struct pc_past_run *run)
{
    for (size_t i = 0; i < card->shape_count; i++) {
        struct pc_scored_shape *shape = &card->shapes[i];

        shape->floor_ns = profiled_floor(history, run, &shape->benchmark);
        shape->floor_from = isnan(shape->floor_ns) ? NULL : "profile";
        shape->is_profiled = was_profiled(history, run, &shape->benchmark);
    }
}

int pc_score_floors_from_formulas(struct pc_scorecard *card, const struct pc_formula *flops,
                                  const struct pc_formula *bytes,
                                  const struct pc_roofline_query *peaks, struct pc_error *err)
{
    bool has_both_peaks = peaks->peak_flops > 0 && peaks->peak_bandwidth > 0;

    for (size_t i = 0; i < card->shape_count; i++) {
        struct pc_scored_shape *shape = &card->shapes[i];
        const char *spec = shape->benchmark.spec ? shape->benchmark.spec : "";
        struct pc_roofline_query query = *peaks;
        struct pc_roofline roofline;

        if (!query.gpu && !has_both_peaks)
            query.gpu = card->gpu;
        query.time_ns = shape->time_ns > 0 ? shape->time_ns : 1;
        if ((flops->text && pc_parse_formula(&query.flops, flops, spec, err) < 0) ||
            (bytes->text && pc_parse_formula(&query.bytes, bytes, spec, err) < 0) ||
            pc_roofline_judge(&roofline, &query, err) < 0)
            return -1;
        shape->floor_ns = roofline.best_ns;
        shape->floor_from = "formula";
    }
    return 0;
}

/* The board's name for a GPU, which may be given as a driver names it. NULL if it has none. */
static const char *ranked_gpu(const cJSON *board, const char *name)
{
    const char *found = NULL;
    const cJSON *gpu;

    cJSON_ArrayForEach (gpu, pc_json_array(board, "gpu_types")) {
        const char *text = cJSON_GetStringValue(gpu);
        const char *at = text && name ? pc_find_any_case(name, strlen(name), text) : NULL;

        if (at && (at == name || at[-1] == ' ') && strchr(" -", at[strlen(text)]) && !found)
            found = text;
    }
    return found;
}

static int read_board(struct pc_scorecard *card, struct pc_service *service, const cJSON *board,
                      const char *gpu, struct pc_error *err)
{
    struct pc_task task = {0};
    struct pc_error ignored;
    cJSON *ranking;

    if (!card->is_ranking_known &&
        pc_task_from_service(&task, pc_json_object(board, "task"), &ignored) == 0)
        pc_score_use_task(card, &task);
    pc_task_release(&task);
    card->ranked_gpu = pc_arena_copy(&card->arena, ranked_gpu(board, gpu));
    if (!card->ranked_gpu)
        return pc_fail(err, PC_EREFUSED, "'%s' has no ranking on %s", card->leaderboard,
                       gpu ? gpu : "this GPU");
    if (pc_board_ranking(service, card->leaderboard, card->ranked_gpu, &ranking, err) < 0)
        return -1;
    card->first_place_ns = pc_json_number(pc_ranking_first(ranking), "submission_score") * 1e9;
    cJSON_Delete(ranking);
    return 0;
}

int pc_score_ask_service(struct pc_scorecard *card, struct pc_service *service, const char *gpu,
                         struct pc_error *err)
{
    const cJSON *board;
    cJSON *boards;

    if (pc_boards_fetch_with(service, PC_TRY_BRIEFLY, &boards, err) < 0)
        return -1;

    int result = pc_boards_find(&board, boards, card->leaderboard ? card->leaderboard : "", err);
    if (result == 0)
        result = read_board(card, service, board, gpu ? gpu : card->gpu, err);
    cJSON_Delete(boards);
    return result;
}
