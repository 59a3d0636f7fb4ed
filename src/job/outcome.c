#include "job/outcome.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "job/conditions.h"

enum { MOST_CASES = 10000 };

const char *const pc_fault_names[] = {"ok",      "wrong_output",  "crashed",
                                      "timeout", "compile_error", NULL};

/* Splits "<kind>.<index>.<field>", and returns the index or -1. */
static long case_index(const char *key, const char *kind, const char **field)
{
    size_t length = strlen(kind);
    char *end;

    if (!key || strncmp(key, kind, length) != 0 || key[length] != '.')
        return -1;

    long index = strtol(key + length + 1, &end, 10);
    *field = end + 1;
    return end > key + length + 1 && *end == '.' && index >= 0 && index < MOST_CASES ? index : -1;
}

/* Evaluators report on one line, so they write a line break as a backslash and an n. */
static const char *with_line_breaks(struct pc_arena *arena, const char *text)
{
    char *copy = pc_arena_array(arena, strlen(text) + 1, 1), *out = copy;

    for (; copy && *text; text++) {
        bool is_break = text[0] == '\\' && text[1] == 'n';

        *out++ = is_break ? '\n' : *text;
        text += is_break;
    }
    return copy;
}

static double number_in(const cJSON *value)
{
    double number;

    if (cJSON_IsNumber(value))
        return value->valuedouble;
    return value->valuestring && pc_parse_double(value->valuestring, &number) ? number : NAN;
}

static void read_field(struct pc_arena *arena, struct pc_case *item, const char *field,
                       const cJSON *value)
{
    const char *text = value->valuestring ? value->valuestring : "";
    const struct {
        const char *name;
        double *destination;
    } numbers[] = {{"mean", &item->mean_ns},
                   {"err", &item->err_ns},
                   {"best", &item->best_ns},
                   {"worst", &item->worst_ns},
                   {"runs", &item->runs}};

    for (size_t i = 0; i < PC_COUNT(numbers); i++)
        if (strcmp(field, numbers[i].name) == 0)
            *numbers[i].destination = number_in(value);
    if (strcmp(field, "spec") == 0)
        item->spec = pc_arena_copy(arena, text);
    else if (*text &&
             (strcmp(field, "error") == 0 || (!item->detail && strcmp(field, "message") == 0)))
        item->detail = with_line_breaks(arena, text);
}

/* Keys come in any order, and after a crash any of them may be missing. */
static void read_cases(struct pc_arena *arena, struct pc_cases *cases, const cJSON *result,
                       const char *kind)
{
    const cJSON *value;
    const char *field;
    long index, count = 0;

    cJSON_ArrayForEach (value, result)
        if ((index = case_index(value->string, kind, &field)) >= count)
            count = index + 1;

    struct pc_case *items = count ? pc_arena_array(arena, (size_t)count, sizeof *items) : NULL;
    if (!items)
        return;
    for (long i = 0; i < count; i++)
        items[i] = (struct pc_case){.index = -1,
                                    .spec = "",
                                    .mean_ns = NAN,
                                    .err_ns = NAN,
                                    .best_ns = NAN,
                                    .worst_ns = NAN,
                                    .runs = NAN};
    cJSON_ArrayForEach (value, result) {
        if ((index = case_index(value->string, kind, &field)) < 0)
            continue;
        items[index].index = (int)index;
        items[index].passed |= strcmp(field, "mean") == 0;
        read_field(arena, &items[index], field, value);
    }
    cJSON_ArrayForEach (value, result)
        if ((index = case_index(value->string, kind, &field)) >= 0 && strcmp(field, "status") == 0)
            items[index].passed = pc_equal(value->valuestring, "pass");

    *cases = (struct pc_cases){.items = items};
    for (long i = 0; i < count; i++)
        if (items[i].index >= 0)
            items[cases->count++] = items[i];
}

static void keep_failure(struct pc_outcome *outcome, const struct pc_execution *execution)
{
    struct pc_arena *arena = &outcome->arena;

    outcome->failed = *execution;
    outcome->failed.result = NULL;
    outcome->failed.out = pc_arena_copy(arena, execution->out);
    outcome->failed.errors = pc_arena_copy(arena, execution->errors);
    outcome->failed.compiler_out = pc_arena_copy(arena, execution->compiler_out);
    outcome->failed.compiler_errors = pc_arena_copy(arena, execution->compiler_errors);
    pc_execution_explain(execution, &outcome->failure);
}

static const char *followed_by(struct pc_arena *arena, const char *earlier, const char *text)
{
    if (!text)
        return earlier;
    if (!earlier || !*earlier)
        return pc_arena_copy(arena, text);
    return pc_arena_printf(arena, "%s%s%s", earlier,
                           *text && !pc_ends_with(earlier, "\n") ? "\n" : "", text);
}

int pc_outcome_add_stage(struct pc_outcome *outcome, const struct pc_stage *stage,
                         const struct pc_execution *execution, struct pc_error *err)
{
    struct pc_arena *arena = &outcome->arena;

    if (outcome->stage_count == PC_MOST_STAGES)
        return pc_fail(err, PC_ESERVICE, "the submission has more than %d runs", PC_MOST_STAGES);

    struct pc_stage *copy = &outcome->stages[outcome->stage_count++];
    *copy = *stage;
    copy->mode = pc_arena_copy(arena, stage->mode);
    copy->runner = pc_arena_copy(arena, stage->runner);
    copy->start_time = pc_arena_copy(arena, stage->start_time);
    copy->end_time = pc_arena_copy(arena, stage->end_time);
    if (!stage->secret) {
        const struct pc_case *earlier = outcome->benchmarks.items;

        read_cases(arena, &outcome->tests, execution->result, "test");
        read_cases(arena, &outcome->benchmarks, execution->result, "benchmark");
        if (outcome->benchmarks.items != earlier)
            outcome->has_ranked_times = pc_equal(stage->mode, pc_mode_names[PC_MODE_LEADERBOARD]);
        outcome->out = followed_by(arena, outcome->out, execution->out);
        outcome->errors = followed_by(arena, outcome->errors, execution->errors);
        if (!stage->passed && outcome->failure.status == PC_OK)
            keep_failure(outcome, execution);
    }
    return pc_arena_check(arena, err);
}

static const struct pc_stage *passed_stage(const struct pc_outcome *outcome, bool secret)
{
    for (size_t i = 0; i < outcome->stage_count; i++) {
        const struct pc_stage *stage = &outcome->stages[i];

        if (stage->passed && stage->secret == secret &&
            pc_equal(stage->mode, pc_mode_names[outcome->mode]))
            return stage;
    }
    return NULL;
}

static bool a_secret_stage_failed(const struct pc_outcome *outcome)
{
    for (size_t i = 0; i < outcome->stage_count; i++)
        if (outcome->stages[i].secret && !outcome->stages[i].passed)
            return true;
    return false;
}

static void count_failed_cases(struct pc_error *failure, const struct pc_cases *cases,
                               const char *noun)
{
    size_t failed = 0;

    for (size_t i = 0; i < cases->count; i++)
        failed += !cases->items[i].passed;
    if (failed > 0)
        pc_error_prefix(failure, "%zu of %zu %s failed", failed, cases->count, noun);
}

static void find_fault(struct pc_outcome *outcome, bool public_passed, bool secret_passed)
{
    struct pc_error *failure = &outcome->failure;
    bool job_went_wrong = outcome->job_status && !pc_equal(outcome->job_status, "succeeded");

    if (pc_equal(outcome->job_status, "hacked")) {
        pc_error_set(failure, PC_EREFUSED, "the service's guard rejected the submission");
    } else if (failure->status != PC_OK) {
        count_failed_cases(failure, &outcome->tests, "tests");
        count_failed_cases(failure, &outcome->benchmarks, "benchmarks");
    } else if (a_secret_stage_failed(outcome)) {
        pc_error_set(failure, PC_EKERNEL, "the secret run failed, so the submission is not ranked");
        pc_error_set_hint(failure, "it uses other seeds: the kernel must be right for any input");
    } else if (!public_passed || !secret_passed || job_went_wrong) {
        pc_error_set(failure, PC_ESERVICE, "the job %s",
                     pc_equal(outcome->job_status, "timed_out")
                         ? "timed out on the service"
                         : "failed on the runner before it gave a result");
        pc_error_set_hint(failure, "this says nothing about the kernel; submit it again");
    } else if (outcome->mode == PC_MODE_LEADERBOARD && isnan(outcome->public_s)) {
        pc_error_set(failure, PC_EKERNEL,
                     "the score is not a number (NaN), so it cannot be ranked");
        pc_error_set_hint(failure, "run --mode benchmark to see which shape has no valid time");
    }
}

void pc_outcome_judge(struct pc_outcome *outcome)
{
    const struct pc_stage *public_side = passed_stage(outcome, false);
    const struct pc_stage *secret_side = passed_stage(outcome, true);
    bool for_ranking = outcome->mode == PC_MODE_LEADERBOARD && !outcome->local;
    struct pc_error *failure = &outcome->failure;

    outcome->public_s = public_side ? public_side->score_s : NAN;
    outcome->secret_s = secret_side ? secret_side->score_s : NAN;
    find_fault(outcome, public_side, secret_side || !for_ranking);
    outcome->passed = failure->status == PC_OK;
    outcome->ranked = outcome->passed && for_ranking;
    if (!outcome->passed && outcome->job_error) {
        size_t used = strlen(failure->message);

        pc_format(failure->message + used, sizeof failure->message - used, "; the service says: %s",
                  outcome->job_error);
    }
}

enum pc_fault pc_outcome_fault(const struct pc_outcome *outcome)
{
    const struct pc_execution *failed = &outcome->failed;

    if (outcome->failure.status != PC_EKERNEL || outcome->was_stopped)
        return PC_NO_FAULT;
    if (outcome->first_error || failed->compile_failed)
        return PC_FAULT_COMPILE_ERROR;
    if (failed->exit_code == PC_EXIT_TIME_LIMIT)
        return PC_FAULT_TIMEOUT;
    if (failed->exit_code == PC_EXIT_WRONG_OUTPUT || (failed->ran && failed->exit_code == 0))
        return PC_FAULT_WRONG_OUTPUT;
    return PC_FAULT_CRASHED;
}

void pc_outcome_number_shapes(struct pc_outcome *outcome, const struct pc_task *task,
                              const struct pc_request *request)
{
    for (size_t i = 0; i < outcome->benchmarks.count; i++) {
        struct pc_case *item = &outcome->benchmarks.items[i];
        long long given = request ? pc_request_shape_at(request, task, item->index) : item->index;
        int found = pc_task_find_shape(task, item->spec, given);

        item->index = found >= 0 ? found : (int)given;
    }
}

struct pc_execution pc_outcome_output(const struct pc_outcome *outcome)
{
    if (outcome->failed.ran || outcome->failed.compile_failed)
        return outcome->failed;
    return (struct pc_execution){
        .ran = outcome->out || outcome->errors, .out = outcome->out, .errors = outcome->errors};
}

void pc_outcome_release(struct pc_outcome *outcome)
{
    cJSON_Delete(outcome->detail);
    outcome->detail = NULL;
    pc_arena_release(&outcome->arena);
}
