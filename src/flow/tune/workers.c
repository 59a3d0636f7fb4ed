#include "flow/tune/workers.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/os/worker.h"
#include "base/text.h"
#include "runner/remote/host.h"

/*
 * Several variants at once on the user's own compute, each worker on a thread. Workers that share a
 * GPU start up and compile together, and are then timed in turn while nothing else runs. Workers
 * with a GPU each time the original first, and their times are scaled by it.
 */

struct pool {
    struct pc_tuner *tuner;
    struct pc_request request; /* as it was at the start */
    bool shares_gpu;
    atomic_bool is_over;

    pthread_mutex_t lock; /* for the rest, and the tuner */
    pthread_cond_t changed;
    size_t compiling, waiting, paused, under_way; /* the paused are among those waiting */
    bool is_timing, is_original_taken;
    bool awaits_original;  /* which is timed first and alone, to show how long a run takes */
    struct pc_error fault; /* the first */
};

struct worker {
    struct pool *pool;
    pthread_t thread;
    struct pc_observer observer;
    struct pc_host kept;
    struct pc_target target; /* unused by the first, which goes on in the session's workspace */
    struct pc_local_backend local;
    bool is_unlike; /* its GPU is not of the session's kind, so its times would mislead */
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
static int evaluate(struct worker *worker, struct pc_variant_run *run, struct pc_error *err)
{
    struct pool *pool = worker->pool;
    const struct pc_gpu_lock gpu_lock = {wait_for_gpu, worker};

    run->job.backend = &worker->local.backend;
    run->job.is_search = true;
    run->job.request.gpu_lock = pool->shares_gpu ? &gpu_lock : NULL;
    pool->compiling++;
    pthread_mutex_unlock(&pool->lock);

    int result = pc_job_evaluate(&run->outcome, &run->job, &worker->observer, err);

    pthread_mutex_lock(&pool->lock);
    release_gpu(worker);
    run->job.request.gpu_lock = NULL;
    if (result == 0 && atomic_load(&pool->is_over))
        result = pc_observer_check(&worker->observer, err);
    return result;
}

static int check_conditions(struct worker *worker, struct pc_variant_run *run, struct pc_error *err)
{
    const struct pc_conditions now = pc_job_conditions(&run->job, PC_KIND_BENCHMARK);
    const char *changed =
        pc_conditions_difference(&run->arena, &worker->pool->tuner->session->conditions, &now);

    if (!changed)
        return 0;
    worker->is_unlike = true;
    pc_error_set(err, PC_EINPUT, "%s changed during the search", changed);
    return pc_hint(err, "times from before and after cannot be compared; run the search again");
}

static void scale_to_first_gpu(const struct worker *worker, struct pc_cases *timed)
{
    const struct pc_cases *here = &worker->original.result.shapes,
                          *there = &worker->pool->tuner->tuning->original->result.shapes;

    if (here->count != timed->count || there->count != timed->count)
        return;
    for (size_t i = 0; i < timed->count; i++) {
        double factor = there->items[i].mean_ns / here->items[i].mean_ns;

        timed->items[i].mean_ns *= factor;
        timed->items[i].err_ns *= factor;
    }
}

/* The original's time is not chosen for being short, so it is also the file's benchmark. */
static void record(struct pool *pool, struct pc_variant_run *run)
{
    if (run->job.variant || !pool->shares_gpu)
        pc_tuner_record(pool->tuner, run);
    run->job.is_search = false;
    if (!run->job.variant)
        pc_tuner_record(pool->tuner, run);
}

static int measure(struct worker *worker, struct pc_variant *variant, struct pc_error *err)
{
    struct pc_tuner *tuner = worker->pool->tuner;
    struct pc_variant *original = tuner->tuning->original;
    bool is_calibration = variant == &worker->original;
    struct pc_variant_run run;
    int result = -1;

    if (pc_variant_run_prepare(&run, tuner, variant, PC_MODE_BENCHMARK, err) < 0 ||
        evaluate(worker, &run, err) < 0 || check_conditions(worker, &run, err) < 0)
        goto done;
    scale_to_first_gpu(worker, &run.outcome.benchmarks);
    result = pc_tuner_judge(tuner, variant, &run, err);
    if (result < 0 || (is_calibration && original->result.is_done))
        goto done;
    if (is_calibration)
        *original = *variant;
    if (!run.job.variant && run.outcome.passed)
        tuner->session->request.usual_run_s =
            fmax(tuner->session->request.usual_run_s, run.outcome.run_s);
    record(worker->pool, &run);
    pc_tuner_announce(tuner, variant);
done:
    pc_variant_run_release(&run);
    return result;
}

static int calibrate(struct worker *worker, struct pc_error *err)
{
    const struct pc_variant *original = worker->pool->tuner->tuning->original;

    worker->original = (struct pc_variant){.point = original->point};
    memcpy(worker->original.sha256, original->sha256, sizeof original->sha256);
    return measure(worker, &worker->original, err);
}

/* *out is NULL once the search is over. */
static int take_variant(struct pc_variant **out, struct pool *pool, struct pc_error *err)
{
    struct pc_variant *original = pool->tuner->tuning->original;

    *out = NULL;
    if (!pool->is_original_taken && !original->result.is_done) {
        pool->is_original_taken = true;
        pool->awaits_original = pool->tuner->session->request.usual_run_s == 0;
        *out = original;
        return 0;
    }
    while (!should_stop(pool)) {
        if (pool->waiting == 0 && !pool->is_timing && !pool->awaits_original) {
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

    for (;;) {
        if (take_variant(&variant, pool, err) < 0)
            return -1;
        if (!variant)
            return 0;
        pool->under_way++;

        int result = measure(worker, variant, err);
        pool->under_way--;
        pool->awaits_original = false;
        if (result < 0)
            return -1;
        pthread_cond_broadcast(&pool->changed);
    }
}

/* Has its fork server import while the original is timed. A fault will show with its first job. */
static void get_ready(struct worker *worker)
{
    const struct pc_backend *backend = &worker->local.backend;

    backend->probe(backend->self, &worker->pool->request, &worker->observer, &(struct pc_error){0});
}

/* The first worker to end the search also ends any that still queues for a GPU. */
static void *run_worker(void *context)
{
    struct worker *worker = context;
    struct pool *pool = worker->pool;
    struct pc_error err;

    if (pool->shares_gpu && worker->target.kept)
        get_ready(worker);
    pthread_mutex_lock(&pool->lock);

    int result = pool->shares_gpu ? 0 : calibrate(worker, &err);
    if (worker->is_unlike && worker->target.kept) {
        pc_observe_notice(pool->tuner->observer,
                          "note: a job got %s, which is left out: it is not "
                          "like the first job's",
                          worker->local.machine.gpu);
    } else {
        if (result == 0)
            result = work(worker, &err);
        if (result < 0 && !atomic_load(&pool->is_over))
            pool->fault = err;
        atomic_store(&pool->is_over, true);
        pthread_cond_broadcast(&pool->changed);
    }
    pthread_mutex_unlock(&pool->lock);
    pc_host_let_go(&worker->target);
    return NULL;
}

static int start_worker(struct worker *worker, struct pool *pool, bool is_first,
                        struct pc_error *err)
{
    const struct pc_session *session = pool->tuner->session;

    worker->pool = pool;
    worker->observer = (struct pc_observer){
        .on_notice = pass_notice_on, .should_stop = should_stop, .context = pool};
    if (!is_first) {
        worker->target = *session->target;
        worker->target.kept = &worker->kept;
    }
    pc_local_backend_init(&worker->local, session->backend->task,
                          is_first ? session->target : &worker->target);
    return pc_thread_start(&worker->thread, run_worker, worker, err);
}

int pc_tuner_search_in_pool(struct pc_tuner *tuner, size_t worker_count, struct pc_error *err)
{
    struct pool pool = {.tuner = tuner,
                        .request = pc_session_job(tuner->session, PC_MODE_BENCHMARK,
                                                  tuner->session->request.submission)
                                       .request,
                        .shares_gpu = !pc_target_has_many_gpus(tuner->session->target),
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .changed = PTHREAD_COND_INITIALIZER};
    struct worker *workers = calloc(worker_count, sizeof *workers);
    size_t started = 0;

    if (!workers)
        return pc_fail_memory(err);
    /* Fewer workers only take longer. */
    while (started < worker_count && start_worker(&workers[started], &pool, started == 0, err) == 0)
        started++;
    for (size_t i = 0; i < started; i++)
        pthread_join(workers[i].thread, NULL);
    free(workers);
    if (pool.fault.status != PC_OK)
        *err = pool.fault;
    return started == 0 || pool.fault.status != PC_OK ? -1 : 0;
}
