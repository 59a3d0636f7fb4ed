#include "flow/tune/tune.h"

#include <math.h>

#include "base/os/system.h"
#include "flow/tune/tuner.h"

/* A space of up to ALWAYS_TIMED is gone through. Of a larger one it takes at most half, within
 * these. */
enum { ALWAYS_TIMED = 12, MOST_BY_DEFAULT = 96, DEFAULT_WORKERS = 4, MOST_ROUNDS = 2 };

static size_t choose_workers(const struct pc_tuner *tuner, size_t asked)
{
    const struct pc_target *target = tuner->venue->target;
    double workers = DEFAULT_WORKERS;

    if (asked > 0)
        return asked;
    /* Each further GPU costs a run of the original. */
    if (pc_target_has_many_gpus(target))
        workers = fmin(workers, ceil((double)tuner->most_variants / 2));
    else if (target->kind != PC_TARGET_SSH)
        workers = fmin(workers, (double)pc_processor_count());
    return (size_t)fmax(workers, 1);
}

static int search_own_compute(struct pc_tuner *tuner, const struct pc_tune_limits *limits,
                              struct pc_error *err)
{
    double size = tuner->tuning->space->size;
    double most = fmin(fmax(ceil(size / 2), ALWAYS_TIMED), MOST_BY_DEFAULT);

    tuner->most_variants = (size_t)fmin(size, limits->max_runs ? (double)limits->max_runs : most);
    tuner->least_variants =
        limits->max_runs ? tuner->most_variants : (size_t)fmax(ALWAYS_TIMED, most / 2);
    tuner->most_runs = SIZE_MAX;
    pc_observe_notice(tuner->observer, "Timing %s%zu of %.0f variants.",
                      (double)tuner->most_variants < size ? "at most " : "", tuner->most_variants,
                      size);
    return pc_tuner_search_in_pool(tuner, choose_workers(tuner, limits->workers), err);
}

/* One run by the venue's own backend, which goes into the history. */
static int run_recorded(struct pc_tuner *tuner, struct pc_variant *variant, enum pc_mode mode,
                        struct pc_error *err)
{
    struct pc_job job = pc_venue_job(tuner->venue, mode, NULL);
    struct pc_evaluation evaluation;
    struct pc_error ignored;

    job.request.is_sequel = true;
    tuner->runs++;

    int result = pc_tuner_run(&evaluation, tuner, variant, job, tuner->observer, err);
    if (result == 0)
        result = pc_tuner_judge(tuner, variant, &evaluation.outcome, err);
    if (result == 0 && mode == PC_MODE_BENCHMARK && evaluation.record.entry.id)
        pc_history_noise(&tuner->tuning->noise, evaluation.record.writer,
                         evaluation.record.entry.id, &ignored);
    pc_evaluation_release(&evaluation);
    return result;
}

static int plan_hosted(struct pc_tuner *tuner, size_t max_runs, struct pc_error *err)
{
    const struct pc_tuning *tuning = tuner->tuning;
    double size = tuning->space->size, outside = !tuning->space->holds_original;
    double done = (double)tuning->recalled +
                  (outside && tuning->original->result.status != PC_VARIANT_UNDER_WAY);
    double needed = size + outside - done;

    if (!max_runs && needed > PC_FREE_HOSTED_RUNS) {
        pc_error_set(err, PC_EUSAGE,
                     "this would take %.0f runs on the service; more than %d need --max-runs",
                     needed, PC_FREE_HOSTED_RUNS);
        return pc_hint(
            err,
            "with --max-runs N, popcorn searches as well as N runs allow; --local needs no quota");
    }

    double allowed = max_runs ? (double)max_runs : PC_FREE_HOSTED_RUNS;
    /* The winner's test comes after going through the space, but before a longer search. */
    double timed = needed <= allowed ? needed : allowed - (allowed > 2);
    tuner->most_runs = (size_t)fmin(allowed, timed + 1);
    tuner->most_variants = tuner->least_variants = (size_t)fmax(timed + done - outside, 0);
    pc_observe_notice(tuner->observer,
                      "This takes up to %zu runs on the service, one at a time: %.0f benchmarks%s.",
                      tuner->most_runs, timed,
                      (double)tuner->most_runs > timed ? " and a test of the winner" : "");
    return 0;
}

static int search_hosted(struct pc_tuner *tuner, size_t max_runs, struct pc_error *err)
{
    struct pc_variant *variant = tuner->tuning->original;

    if (plan_hosted(tuner, max_runs, err) < 0)
        return -1;
    while (variant) {
        if (variant->result.status == PC_VARIANT_UNDER_WAY) {
            if (run_recorded(tuner, variant, PC_MODE_BENCHMARK, err) < 0)
                return -1;
            pc_tuner_announce(tuner, variant);
        }
        if (pc_tuner_next(&variant, tuner, err) < 0)
            return -1;
    }
    return 0;
}

static bool beats(const struct pc_tuning *tuning, double best_ns, double original_ns, size_t runs)
{
    return log(original_ns / best_ns) >
           pc_noise_threshold(&tuning->noise, hypot(tuning->best->error, tuning->original->error),
                              runs);
}

/* A second round is run only if the first leaves it open. A variant that fails now loses its place.
 */
static int time_again(struct pc_tuner *tuner, struct pc_error *err)
{
    struct pc_tuning *tuning = tuner->tuning;
    struct pc_variant *pair[] = {tuning->best, tuning->original};
    double *means[] = {&tuning->best_again_ns, &tuning->original_again_ns};

    for (size_t round = 1; round <= MOST_ROUNDS && !tuning->is_better; round++) {
        for (size_t i = 0; i < PC_COUNT(pair); i++) {
            struct pc_variant again = *pair[i];

            if (run_recorded(tuner, &again, PC_MODE_BENCHMARK, err) < 0)
                return -1;
            if (again.result.status != PC_VARIANT_OK) {
                *pair[i] = again;
                pc_tuner_keep(tuner, pair[i]);
                tuning->best_again_ns = tuning->original_again_ns = NAN;
                return 0;
            }
            *means[i] = round == 1 ? again.time_ns
                                   : *means[i] + (again.time_ns - *means[i]) / (double)round;
        }
        tuning->is_better = beats(tuning, tuning->best_again_ns, tuning->original_again_ns, round);
    }
    return 0;
}

/* On the service every time is already the task's own evaluator's, and another would cost quota. */
static int confirm(struct pc_tuner *tuner, struct pc_error *err)
{
    struct pc_tuning *tuning = tuner->tuning;
    const struct pc_task *task = tuner->venue->task;
    struct pc_variant *best = tuning->best, *original = tuning->original;

    if (!best->result.is_tested && tuner->runs < tuner->most_runs &&
        (!task || task->tests.count > 0)) {
        if (run_recorded(tuner, best, PC_MODE_TEST, err) < 0)
            return -1;
        pc_tuner_keep(tuner, best);
    }
    if (best == original || best->result.status != PC_VARIANT_OK)
        return 0;
    if (!tuner->venue->target)
        tuning->is_better = beats(tuning, best->time_ns, original->time_ns, 1);
    else if (best->time_ns < original->time_ns && time_again(tuner, err) < 0)
        return -1;
    tuning->is_better |= original->result.status != PC_VARIANT_OK;
    return 0;
}

static int choose_winner(struct pc_tuner *tuner, struct pc_error *err)
{
    struct pc_tuning *tuning = tuner->tuning;

    do {
        pc_tuning_rank(tuning);
        tuning->is_better = false;
        tuning->best = tuning->count > 0 ? tuning->variants[0] : NULL;
        if (!tuning->best || tuning->best->result.status != PC_VARIANT_OK)
            return pc_fail(err, PC_EKERNEL, "no variant passed");
        if (confirm(tuner, err) < 0)
            return -1;
    } while (tuning->best->result.status != PC_VARIANT_OK);
    return 0;
}

int pc_flow_tune(struct pc_tuning *out, const struct pc_space *space, const struct pc_venue *venue,
                 const struct pc_tune_limits *limits, struct pc_observer *observer,
                 struct pc_error *err)
{
    struct pc_tuner tuner = {.tuning = out, .venue = venue, .observer = observer};

    *out = (struct pc_tuning){
        .space = space, .ranking = PC_RANK_GEOM, .best_again_ns = NAN, .original_again_ns = NAN};
    if (venue->task &&
        (venue->task->ranking != PC_RANK_LAST || venue->job.request.shape_count == 0))
        out->ranking = venue->task->ranking;

    int result = pc_tuner_begin(&tuner, limits->is_fresh, err);
    if (result == 0 && out->recalled > 0)
        pc_observe_notice(
            observer, "Resuming: an earlier search has timed %zu variants; --fresh starts again.",
            out->recalled);
    if (result == 0)
        result = venue->target ? search_own_compute(&tuner, limits, err)
                               : search_hosted(&tuner, limits->max_runs, err);
    if (result == 0)
        result = choose_winner(&tuner, err);
    if (result < 0) {
        out->best = NULL;
        pc_tuning_rank(out);
    }
    pc_journal_close(&tuner.journal);
    return result;
}
