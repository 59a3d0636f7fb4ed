#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/os/worker.h"
#include "flow/backend_local.h"
#include "flow/tune/tuner.h"
#include "runner/remote/workspace.h"

/*
 * Several variants at once on the user's own compute, each worker on a thread. Workers that share a
 * GPU start up and compile together, and are then timed in turn while nothing else runs. Workers
 * with a GPU each time the original first, and their times are scaled by it.
 */

struct pool {
    struct pc_tuner *tuner;
    bool shares_gpu;
    atomic_bool is_over;

    pthread_mutex_t lock; /* for the rest, and the tuner */
    pthread_cond_t changed;
    size_t compiling, waiting, paused, under_way; /* the paused are among those waiting */
    bool is_timing, is_original_taken, has_announced;
    struct pc_error fault; /* the first */
};

struct worker {
    struct pool *pool;
    pthread_t thread;
    struct pc_observer observer;
    struct pc_workspace kept;
    struct pc_target target;
    struct pc_local_backend local;
    bool has_gpu;
    struct pc_variant original; /* on its own GPU */
};

static bool should_stop(void *context)
{
    struct pool *pool = context;

    return atomic_load(&pool->is_over) || pc_observer_stopped(pool->tuner->observer);
}

static void pass_notice_on(void *context, const char *line)
{
    pc_observe_notice(((struct pool *)context)->tuner->observer, "%s", line);
}

static void release_gpu(struct worker *worker)
{
    if (worker->has_gpu)
        worker->pool->is_timing = worker->has_gpu = false;
    else
        worker->pool->compiling--;
}

static void wait_for_gpu(void *context, bool is_paused)
{
    struct worker *worker = context;
    struct pool *pool = worker->pool;

    pthread_mutex_lock(&pool->lock);
    release_gpu(worker);
    pool->waiting++;
    pool->paused += is_paused;
    pthread_cond_broadcast(&pool->changed);
    while (pool->compiling > 0 || pool->is_timing || (!is_paused && pool->paused > 0))
        pthread_cond_wait(&pool->changed, &pool->lock);
    pool->waiting--;
    pool->paused -= is_paused;
    pool->is_timing = worker->has_gpu = true;
    pthread_mutex_unlock(&pool->lock);
}

/* The lock is held before and after, here and in all that follows. */
static int measure(struct worker *worker, struct pc_variant *variant, struct pc_error *err)
{
    struct pool *pool = worker->pool;
    struct pc_job job = pc_venue_job(pool->tuner->venue, PC_MODE_BENCHMARK, NULL);
    const struct pc_gpu_lock gpu_lock = {wait_for_gpu, worker};
    struct pc_evaluation evaluation;

    job.backend = &worker->local.backend;
    job.is_unrecorded = true;
    job.request.gpu_lock = pool->shares_gpu ? &gpu_lock : NULL;
    job.request.is_sequel = pool->has_announced;
    pool->has_announced = true;
    pool->compiling++;
    pthread_mutex_unlock(&pool->lock);

    int result = pc_tuner_run(&evaluation, pool->tuner, variant, job, &worker->observer, err);

    pthread_mutex_lock(&pool->lock);
    release_gpu(worker);
    if (result == 0 && atomic_load(&pool->is_over))
        result = pc_observer_check(&worker->observer, err);
    if (result == 0)
        result = pc_tuner_judge(pool->tuner, variant, &evaluation.outcome, err);
    pc_evaluation_release(&evaluation);
    return result;
}

static int calibrate(struct worker *worker, struct pc_error *err)
{
    struct pc_tuner *tuner = worker->pool->tuner;
    struct pc_variant *original = tuner->tuning->original;

    worker->original = (struct pc_variant){.point = original->point};
    memcpy(worker->original.sha256, original->sha256, sizeof original->sha256);
    if (measure(worker, &worker->original, err) < 0)
        return -1;
    if (original->result.status == PC_VARIANT_UNDER_WAY) {
        *original = worker->original;
        pc_tuner_announce(tuner, original);
    }
    return 0;
}

static void scale_to_first_gpu(const struct worker *worker, struct pc_variant *variant)
{
    const struct pc_tuning *tuning = worker->pool->tuner->tuning;
    const struct pc_cases *here = &worker->original.result.shapes,
                          *there = &tuning->original->result.shapes;
    struct pc_cases *shapes = &variant->result.shapes;

    if (here->count != shapes->count || there->count != shapes->count)
        return;
    for (size_t i = 0; i < shapes->count; i++)
        shapes->items[i].mean_ns *= there->items[i].mean_ns / here->items[i].mean_ns;
    pc_variant_score(variant, tuning->ranking);
}

/* *out is NULL once the search is over. */
static int take_variant(struct pc_variant **out, struct pool *pool, struct pc_error *err)
{
    struct pc_variant *original = pool->tuner->tuning->original;

    *out = NULL;
    if (!pool->is_original_taken && original->result.status == PC_VARIANT_UNDER_WAY) {
        pool->is_original_taken = true;
        *out = original;
        return 0;
    }
    while (!should_stop(pool)) {
        if (pool->waiting == 0 && !pool->is_timing) {
            if (pc_tuner_next(out, pool->tuner, err) < 0)
                return -1;
            if (*out || pool->under_way == 0)
                return 0;
        }
        pthread_cond_wait(&pool->changed, &pool->lock);
    }
    return pc_observer_check(pool->tuner->observer, err);
}

static int work(struct worker *worker, struct pc_error *err)
{
    struct pool *pool = worker->pool;
    struct pc_variant *variant;

    if (!pool->shares_gpu && calibrate(worker, err) < 0)
        return -1;
    for (;;) {
        if (take_variant(&variant, pool, err) < 0)
            return -1;
        if (!variant)
            return 0;
        pool->under_way++;

        int result = measure(worker, variant, err);
        pool->under_way--;
        if (result < 0)
            return -1;
        scale_to_first_gpu(worker, variant);
        pc_tuner_announce(pool->tuner, variant);
        pthread_cond_broadcast(&pool->changed);
    }
}

/* The first worker to leave ends the search, and with it any worker that still queues for a GPU. */
static void *run_worker(void *context)
{
    struct worker *worker = context;
    struct pool *pool = worker->pool;
    struct pc_error err;

    pthread_mutex_lock(&pool->lock);
    if (work(worker, &err) < 0 && !atomic_load(&pool->is_over))
        pool->fault = err;
    atomic_store(&pool->is_over, true);
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    pc_workspace_let_go(&worker->target);
    return NULL;
}

static int start_worker(struct worker *worker, struct pool *pool, struct pc_error *err)
{
    const struct pc_venue *venue = pool->tuner->venue;
    const struct pc_local_backend *model = venue->job.backend->self;

    worker->pool = pool;
    worker->observer = (struct pc_observer){
        .on_notice = pass_notice_on, .should_stop = should_stop, .context = pool};
    worker->target = *venue->target;
    worker->target.kept = pool->shares_gpu ? NULL : &worker->kept;
    pc_local_backend_init(&worker->local, venue->task, &worker->target);
    worker->local.expected_gpu = model->expected_gpu;

    return pc_thread_start(&worker->thread, run_worker, worker, err);
}

int pc_tuner_search_in_pool(struct pc_tuner *tuner, size_t worker_count, struct pc_error *err)
{
    struct pool pool = {.tuner = tuner,
                        .shares_gpu = !pc_target_has_many_gpus(tuner->venue->target),
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .changed = PTHREAD_COND_INITIALIZER};
    struct worker *workers = calloc(worker_count, sizeof *workers);
    size_t started = 0;

    if (!workers)
        return pc_fail_memory(err);
    /* Fewer workers only take longer. */
    while (started < worker_count && start_worker(&workers[started], &pool, err) == 0)
        started++;
    for (size_t i = 0; i < started; i++)
        pthread_join(workers[i].thread, NULL);
    free(workers);
    if (pool.fault.status != PC_OK)
        *err = pool.fault;
    return started == 0 || pool.fault.status != PC_OK ? -1 : 0;
}
