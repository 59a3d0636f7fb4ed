#include "flow/verify/verifier.h"

#include <math.h>

#include "analysis/commands/next_command.h"
#include "base/os/clock.h"
#include "base/text.h"

/* A second look gets this long, and so many times what its cases took before. */
enum { RERUN_S = 30, RERUN_FACTOR = 10 };

bool pc_case_ended_its_process(const struct pc_verify_case *item)
{
    const struct pc_case_result *result = &item->result;

    return result->verdict == PC_CASE_CRASHED && !result->facts &&
           pc_equal(result->phase, "kernel");
}

double pc_verifier_clock_s(const struct pc_verifier *verifier)
{
    return pc_now() - verifier->started -
           (verifier->options->is_quick ? 0 : verifier->runner.compile_s);
}

int pc_verifier_rerun(struct pc_verifier *verifier, enum pc_case_way way,
                      struct pc_verify_case *cases, size_t count, struct pc_error *err)
{
    const struct pc_verify_shape *shapes = verifier->planner.plan.shapes;
    struct pc_verify_case **listed =
        pc_arena_array(verifier->arena, count, sizeof(struct pc_verify_case *));
    struct pc_case_batch batch = {.way = way,
                                  .cases = listed,
                                  .count = count,
                                  .shapes = shapes,
                                  .limit_s = RERUN_S,
                                  .is_timed_alike = verifier->is_direct};

    if (!listed)
        return pc_fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        listed[i] = &cases[i];
        cases[i].result = (struct pc_case_result){0};
        cases[i].until_s = INFINITY;
        batch.limit_s += RERUN_FACTOR * shapes[cases[i].shape].run_s;
    }
    return pc_cases_run(&verifier->runner, &batch, err);
}

int pc_verifier_control(struct pc_verifier *verifier, struct pc_verify_case *cases, size_t count,
                        struct pc_error *err)
{
    struct pc_verify_case *all = pc_arena_array(verifier->arena, count + 1, sizeof *all);
    const struct pc_task *task = verifier->job.backend->task;

    if (!all)
        return pc_fail_memory(err);
    all[0] = verifier->planner.plan.cases[0];
    if (task->tests.count > 0)
        all[0].spec = task->tests.specs[0];
    for (size_t i = 0; i < count; i++)
        all[i + 1] = cases[i];
    if (!verifier->is_direct &&
        pc_verifier_rerun(verifier, PC_WAY_CONTROL, all, count + 1, err) < 0)
        return -1;

    bool is_valid = !verifier->is_direct && all[0].result.verdict == PC_CASE_PASSED;
    for (size_t i = 0; i < count; i++)
        cases[i].result =
            is_valid ? all[i + 1].result : (struct pc_case_result){.verdict = PC_CASE_UNFIT};
    return 0;
}

const char *pc_verifier_next(struct pc_verifier *verifier, const char *command, const char *spec)
{
    return pc_next_on_specs(verifier->arena, &verifier->job.request.origin, command, &spec,
                            spec != NULL);
}
