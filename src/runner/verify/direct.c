/* Cases that the evaluator runs by itself, as the service would. That works for any task. */
#include "runner/verify/cases.h"

#include <math.h>

#include "base/os/clock.h"
#include "base/text.h"
#include "job/outcome.h"

/* A hang is a run of this many times what its shapes have taken before, and this much longer. */
enum { HANG_FACTOR = 20, SHORTEST_HANG_S = 10 };

static const struct pc_case *case_at(const struct pc_cases *cases, size_t index)
{
    for (size_t i = 0; i < cases->count; i++)
        if ((size_t)cases->items[i].index == index)
            return &cases->items[i];
    return NULL;
}

static double hang_limit_s(const struct pc_case_batch *batch)
{
    double usual_s = batch->is_timed_alike ? 0 : INFINITY;

    for (size_t i = 0; i < batch->count; i++) {
        double run_s = batch->shapes[batch->cases[i]->shape].run_s;

        usual_s += run_s > 0 ? run_s : INFINITY;
    }
    return SHORTEST_HANG_S + HANG_FACTOR * usual_s;
}

static cJSON *new_facts(struct pc_case_runner *runner, const char *key, double value)
{
    cJSON *facts = pc_case_runner_keep(runner, cJSON_CreateObject());

    if (!cJSON_AddNumberToObject(facts, key, value))
        runner->arena.failed = true;
    return facts;
}

/* An evaluator may report nothing before its end, and then a crash is put down to the first case.
 */
static void read_tests(struct pc_case_runner *runner, const struct pc_case_batch *batch,
                       const struct pc_outcome *outcome, const struct pc_trial *trial,
                       double elapsed_s)
{
    const struct pc_execution *execution = &trial->execution;
    int status = execution->exit_code;
    const cJSON *facts = new_facts(runner, "run_s", elapsed_s / (double)batch->count);

    for (size_t i = 0; i < batch->count; i++) {
        const struct pc_case *test = case_at(&outcome->tests, i);
        struct pc_case_result *result = &batch->cases[i]->result;

        *result = (struct pc_case_result){.verdict = PC_CASE_PASSED, .facts = facts};
        if ((test && test->passed) || (execution->passed && status == 0))
            continue;
        if ((test && test->detail) || status == PC_EXIT_WRONG_OUTPUT) {
            result->verdict = PC_CASE_WRONG;
            result->message = pc_arena_copy(
                &runner->arena,
                test && test->detail ? test->detail : pc_json_text(trial->facts, "error", NULL));
        } else if (status == PC_EXIT_TIME_LIMIT) {
            result->verdict = hang_limit_s(batch) < batch->limit_s ? PC_CASE_HUNG : PC_CASE_CUT;
            result->stuck_s = elapsed_s;
        } else {
            pc_case_note_crash(result, runner, execution);
            if (status == PC_EXIT_BAD_SPEC || status == PC_EXIT_PIPE_ERROR)
                result->verdict = PC_CASE_REFUSED;
        }
        return;
    }
}

/* Each case has two benchmarks: of its other input, and of its own. */
static void read_times(struct pc_case_runner *runner, const struct pc_case_batch *batch,
                       const struct pc_outcome *outcome, const struct pc_trial *trial)
{
    for (size_t i = 0; i < batch->count; i++) {
        const struct pc_case *other = case_at(&outcome->benchmarks, 2 * i);
        const struct pc_case *own = case_at(&outcome->benchmarks, 2 * i + 1);
        struct pc_case_result *result = &batch->cases[i]->result;

        *result = (struct pc_case_result){.verdict = PC_CASE_UNFIT,
                                          .message = "the evaluator gave no times"};
        if (trial->step.timed_out)
            result->verdict = PC_CASE_CUT;
        if (!other || !own || !(other->best_ns > 0 && own->best_ns > 0))
            continue;

        cJSON *facts = new_facts(runner, "own_ns", own->best_ns);
        if (!cJSON_AddNumberToObject(facts, "other_ns", other->best_ns) ||
            !cJSON_AddTrueToObject(facts, "on_gpu"))
            runner->arena.failed = true;
        *result = (struct pc_case_result){.verdict = PC_CASE_PASSED, .facts = facts};
    }
}

static void ask_for_times(struct pc_evaluator_pass *pass, struct pc_arena *arena,
                          const struct pc_case_batch *batch)
{
    const char **specs = pc_arena_array(arena, 2 * batch->count, sizeof *specs);

    for (size_t i = 0; specs && i < batch->count; i++) {
        specs[2 * i] = batch->cases[i]->other;
        specs[2 * i + 1] = batch->cases[i]->spec;
    }
    pass->mode = PC_MODE_BENCHMARK;
    pass->specs = specs;
    pass->count = 2 * batch->count;
}

int pc_run_directly(struct pc_case_runner *runner, const struct pc_case_batch *batch,
                    struct pc_error *err)
{
    struct pc_outcome outcome = {0};
    struct pc_words words = {.arena = &outcome.arena};
    struct pc_evaluator_pass pass;
    struct pc_trial trial = {0};
    bool is_timed = batch->cases[0]->check == PC_CHECK_TIMING;
    double started = pc_now();
    int result = -1;

    pc_add_cache_settings(&words, runner);
    if (pc_batch_pass(&pass, &words, runner, batch, err) < 0)
        goto done;
    if (is_timed)
        ask_for_times(&pass, &outcome.arena, batch);
    else
        pass.time_limit_s = fmin(batch->limit_s, hang_limit_s(batch));
    if (batch->on_case)
        batch->on_case(batch->context, batch->cases[0]);
    if (pc_arena_check(&outcome.arena, err) < 0 ||
        pc_evaluator_run(&runner->evaluator, &pass, &trial, err) < 0 ||
        pc_outcome_add_stage(&outcome, &(struct pc_stage){.passed = true}, &trial.execution, err) <
            0)
        goto done;
    if (trial.failure.status != PC_OK) {
        *err = trial.failure;
        goto done;
    }
    if (is_timed)
        read_times(runner, batch, &outcome, &trial);
    else
        read_tests(runner, batch, &outcome, &trial, pc_now() - started);
    result = 0;
done:
    pc_trial_release(&trial);
    pc_outcome_release(&outcome);
    return result;
}
