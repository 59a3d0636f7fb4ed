#include "runner/evaluator/gpu_lock.h"

#include <math.h>

/* A variant that hangs before its turn holds up the others for this long. */
enum { LONGEST_START_S = 60 };

struct pause {
    const struct pc_local_job *job;
    bool is_over;
};

static double start_limit_s(const struct pc_local_job *job)
{
    return fmin(job->task->benchmark_limit_s, LONGEST_START_S);
}

static double wait_paused(void *context)
{
    struct pause *pause = context;
    const struct pc_gpu_lock *gpu_lock = pause->job->request->gpu_lock;

    if (!pause->is_over)
        gpu_lock->wait(gpu_lock->context, true);
    pause->is_over = true;
    return pause->job->task->benchmark_limit_s;
}

/* Triton may compile again for each shape. A fault will show again when the shapes are timed. */
static int compile_later_shapes(struct pc_evaluator *evaluator,
                                const struct pc_evaluator_pass *timed, struct pc_error *err)
{
    const struct pc_evaluator_pass pass = {.mode = PC_MODE_TEST,
                                           .specs = timed->specs + 1,
                                           .count = timed->count - 1,
                                           .time_limit_s = start_limit_s(evaluator->job),
                                           .hang_limit_s = timed->hang_limit_s};
    struct pc_trial trial = {0};
    int result = timed->count > 1 ? pc_evaluator_run(evaluator, &pass, &trial, err) : 0;

    pc_trial_release(&trial);
    return result;
}

/*
 * Starting Python and CUDA takes longer than the timing does, so that is done beside the others.
 * Returns 1 if the result stands. A failure does not, since they may have held the GPU's memory.
 */
static int run_with_pause(struct pc_evaluator *evaluator, struct pc_evaluator_pass pass,
                          struct pc_trial *trial, struct pc_error *err)
{
    struct pause pause = {.job = evaluator->job};

    pass.is_observed = true;
    pass.time_limit_s = start_limit_s(evaluator->job);
    pass.news = (struct pc_news_listener){.on_pause = wait_paused, .context = &pause};
    if (compile_later_shapes(evaluator, &pass, err) < 0 ||
        pc_evaluator_run(evaluator, &pass, trial, err) < 0)
        return -1;
    if (trial->step.has_hung)
        return 1;
    return pause.is_over && (trial->execution.passed || trial->step.timed_out);
}

int pc_evaluator_run_with_lock(struct pc_evaluator *evaluator, const struct pc_evaluator_pass *pass,
                               struct pc_trial *trial, struct pc_error *err)
{
    const struct pc_gpu_lock *gpu_lock = evaluator->job->request->gpu_lock;
    int stands = evaluator->job->task->main ? run_with_pause(evaluator, *pass, trial, err) : 0;

    if (stands != 0)
        return stands < 0 ? -1 : 0;
    pc_trial_release(trial);
    *trial = (struct pc_trial){0};
    if (pc_observer_check(evaluator->host.workspace.channel.observer, err) < 0)
        return -1;
    gpu_lock->wait(gpu_lock->context, false);
    return pc_evaluator_run(evaluator, pass, trial, err);
}
