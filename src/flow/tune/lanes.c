#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/os/worker.h"
#include "flow/backend_local.h"
#include "flow/tune/tuner.h"
#include "runner/remote/workspace.h"

/*
 * Several variants at once on the user's own compute, each lane on a thread. Lanes that share a GPU
 * start up and compile together, and are then timed in turn while nothing else runs. Lanes with a
 * GPU each time the original first, and their times are scaled by it.
 */

struct crew {
    struct pc_tuner *tuner;
    bool shares_gpu;
    atomic_bool is_over;

    pthread_mutex_t lock; /* for the rest, and the tuner */
    pthread_cond_t changed;
    size_t compiling, waiting, paused, under_way; /* the paused are among those waiting */
    bool is_timing, is_original_taken, has_announced;
    struct pc_error fault; /* the first */
};

struct lane {
    struct crew *crew;
    pthread_t thread;
    struct pc_observer observer;
    struct pc_workspace kept;
    struct pc_target target;
    struct pc_local_backend local;
    bool has_turn;
    struct pc_variant original; /* on its own GPU */
};

static bool should_stop(void *context)
{
    struct crew *crew = context;

    return atomic_load(&crew->is_over) || pc_observer_stopped(crew->tuner->observer);
}

static void pass_notice_on(void *context, const char *line)
{
    pc_observe_notice(((struct crew *)context)->tuner->observer, "%s", line);
}

static void step_aside(struct lane *lane)
{
    if (lane->has_turn)
        lane->crew->is_timing = lane->has_turn = false;
    else
        lane->crew->compiling--;
}

static void wait_for_turn(void *context, bool is_paused)
{
    struct lane *lane = context;
    struct crew *crew = lane->crew;

    pthread_mutex_lock(&crew->lock);
    step_aside(lane);
    crew->waiting++;
    crew->paused += is_paused;
    pthread_cond_broadcast(&crew->changed);
    while (crew->compiling > 0 || crew->is_timing || (!is_paused && crew->paused > 0))
        pthread_cond_wait(&crew->changed, &crew->lock);
    crew->waiting--;
    crew->paused -= is_paused;
    crew->is_timing = lane->has_turn = true;
    pthread_mutex_unlock(&crew->lock);
}

/* The lock is held before and after, here and in all that follows. */
static int measure(struct lane *lane, struct pc_variant *variant, struct pc_error *err)
{
    struct crew *crew = lane->crew;
    struct pc_job job = pc_venue_job(crew->tuner->venue, PC_MODE_BENCHMARK, NULL);
    const struct pc_gpu_turn turn = {wait_for_turn, lane};
    struct pc_evaluation evaluation;

    job.backend = &lane->local.backend;
    job.is_unrecorded = true;
    job.request.turn = crew->shares_gpu ? &turn : NULL;
    job.request.is_sequel = crew->has_announced;
    crew->has_announced = true;
    crew->compiling++;
    pthread_mutex_unlock(&crew->lock);

    int result = pc_tuner_run(&evaluation, crew->tuner, variant, job, &lane->observer, err);

    pthread_mutex_lock(&crew->lock);
    step_aside(lane);
    if (result == 0 && atomic_load(&crew->is_over))
        result = pc_observer_check(&lane->observer, err);
    if (result == 0)
        result = pc_tuner_judge(crew->tuner, variant, &evaluation.outcome, err);
    pc_evaluation_release(&evaluation);
    return result;
}

static int calibrate(struct lane *lane, struct pc_error *err)
{
    struct pc_tuner *tuner = lane->crew->tuner;
    struct pc_variant *original = tuner->tuning->original;

    lane->original = (struct pc_variant){.point = original->point};
    memcpy(lane->original.sha256, original->sha256, sizeof original->sha256);
    if (measure(lane, &lane->original, err) < 0)
        return -1;
    if (original->result.status == PC_VARIANT_UNDER_WAY) {
        *original = lane->original;
        pc_tuner_announce(tuner, original);
    }
    return 0;
}

static void scale_to_first_gpu(const struct lane *lane, struct pc_variant *variant)
{
    const struct pc_tuning *tuning = lane->crew->tuner->tuning;
    const struct pc_cases *here = &lane->original.result.shapes,
                          *there = &tuning->original->result.shapes;
    struct pc_cases *shapes = &variant->result.shapes;

    if (here->count != shapes->count || there->count != shapes->count)
        return;
    for (size_t i = 0; i < shapes->count; i++)
        shapes->items[i].mean_ns *= there->items[i].mean_ns / here->items[i].mean_ns;
    pc_variant_score(variant, tuning->ranking);
}

/* *out is NULL once the search is over. */
static int take_variant(struct pc_variant **out, struct crew *crew, struct pc_error *err)
{
    struct pc_variant *original = crew->tuner->tuning->original;

    *out = NULL;
    if (!crew->is_original_taken && original->result.status == PC_VARIANT_UNDER_WAY) {
        crew->is_original_taken = true;
        *out = original;
        return 0;
    }
    while (!should_stop(crew)) {
        if (crew->waiting == 0 && !crew->is_timing) {
            if (pc_tuner_next(out, crew->tuner, err) < 0)
                return -1;
            if (*out || crew->under_way == 0)
                return 0;
        }
        pthread_cond_wait(&crew->changed, &crew->lock);
    }
    return pc_observer_check(crew->tuner->observer, err);
}

static int work(struct lane *lane, struct pc_error *err)
{
    struct crew *crew = lane->crew;
    struct pc_variant *variant;

    if (!crew->shares_gpu && calibrate(lane, err) < 0)
        return -1;
    for (;;) {
        if (take_variant(&variant, crew, err) < 0)
            return -1;
        if (!variant)
            return 0;
        crew->under_way++;

        int result = measure(lane, variant, err);
        crew->under_way--;
        if (result < 0)
            return -1;
        scale_to_first_gpu(lane, variant);
        pc_tuner_announce(crew->tuner, variant);
        pthread_cond_broadcast(&crew->changed);
    }
}

/* The first lane to leave ends the search, and with it any lane that still queues for a GPU. */
static void *run_lane(void *context)
{
    struct lane *lane = context;
    struct crew *crew = lane->crew;
    struct pc_error err;

    pthread_mutex_lock(&crew->lock);
    if (work(lane, &err) < 0 && !atomic_load(&crew->is_over))
        crew->fault = err;
    atomic_store(&crew->is_over, true);
    pthread_cond_broadcast(&crew->changed);
    pthread_mutex_unlock(&crew->lock);
    pc_workspace_let_go(&lane->target);
    return NULL;
}

static int start_lane(struct lane *lane, struct crew *crew, struct pc_error *err)
{
    const struct pc_venue *venue = crew->tuner->venue;
    const struct pc_local_backend *model = venue->job.backend->self;

    lane->crew = crew;
    lane->observer = (struct pc_observer){
        .on_notice = pass_notice_on, .should_stop = should_stop, .context = crew};
    lane->target = *venue->target;
    lane->target.kept = crew->shares_gpu ? NULL : &lane->kept;
    pc_local_backend_init(&lane->local, venue->task, &lane->target);
    lane->local.expected_gpu = model->expected_gpu;

    return pc_thread_start(&lane->thread, run_lane, lane, err);
}

int pc_tuner_search_in_lanes(struct pc_tuner *tuner, size_t lane_count, struct pc_error *err)
{
    struct crew crew = {.tuner = tuner,
                        .shares_gpu = !pc_target_has_many_gpus(tuner->venue->target),
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .changed = PTHREAD_COND_INITIALIZER};
    struct lane *lanes = calloc(lane_count, sizeof *lanes);
    size_t started = 0;

    if (!lanes)
        return pc_fail_memory(err);
    /* Fewer lanes only take longer. */
    while (started < lane_count && start_lane(&lanes[started], &crew, err) == 0)
        started++;
    for (size_t i = 0; i < started; i++)
        pthread_join(lanes[i].thread, NULL);
    free(lanes);
    if (crew.fault.status != PC_OK)
        *err = crew.fault;
    return started == 0 || crew.fault.status != PC_OK ? -1 : 0;
}
