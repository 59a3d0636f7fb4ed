#include "flow/tune/tune.h"

#include <math.h>

#include "base/os/system.h"
#include "flow/reuse.h"
#include "flow/tune/workers.h"
#include "store/history/best.h"
#include "submission/tune/write.h"

/* A space of up to ALWAYS_TIMED is gone through. Of a larger one it takes at most half, within
 * these. */
enum { ALWAYS_TIMED = 12, MOST_BY_DEFAULT = 96, DEFAULT_WORKERS = 4, MOST_ROUNDS = 2 };

static size_t choose_workers(const struct pc_tuner *tuner, size_t asked)
{
    const struct pc_target *target = tuner->session->target;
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

static int search_own_compute(struct pc_tuner *tuner, const struct pc_tune_options *options,
                              struct pc_error *err)
{
    double size = tuner->tuning->space->size;
    double most = fmin(fmax(ceil(size / 2), ALWAYS_TIMED), MOST_BY_DEFAULT);

    tuner->most_variants = (size_t)fmin(size, options->max_runs ? (double)options->max_runs : most);
    tuner->least_variants =
        options->max_runs ? tuner->most_variants : (size_t)fmax(ALWAYS_TIMED, most / 2);
    tuner->most_runs = SIZE_MAX;
    pc_observe_notice(tuner->observer, "Timing %s%zu of %.0f variants.",
                      (double)tuner->most_variants < size ? "at most " : "", tuner->most_variants,
                      size);
    return pc_tuner_search_in_pool(tuner, choose_workers(tuner, options->workers), err);
}

/* One run in the session's own workspace, or on the service. */
static int run_alone(struct pc_tuner *tuner, struct pc_variant *variant, enum pc_mode mode,
                     bool is_on_ranked_shapes, struct pc_error *err)
{
    struct pc_variant_run run;
    int result = pc_variant_run_prepare(&run, tuner, variant, mode, err);

    if (is_on_ranked_shapes)
        run.job.request.shape_count = 0;
    tuner->runs++;
    if (result == 0)
        result = pc_job_evaluate(&run.outcome, &run.job, tuner->observer, err);
    if (result == 0) {
        pc_tuner_record(tuner, &run);
        result = pc_tuner_judge(tuner, variant, &run, err);
    }
    pc_variant_run_release(&run);
    return result;
}

static bool has_tests(const struct pc_tuner *tuner)
{
    const struct pc_task *task = tuner->session->backend->task;

    return !task || task->tests.count > 0;
}

/* --max-runs counts what the history has too, so that the same command never searches further. */
static int plan_hosted(struct pc_tuner *tuner, size_t max_runs, struct pc_error *err)
{
    const struct pc_tuning *tuning = tuner->tuning;
    double outside = !tuning->space->holds_original, tests = has_tests(tuner);
    double known = (double)tuning->recalled + (outside && tuning->original->result.is_done);
    double benchmarks = tuning->space->size + outside;

    if (max_runs)
        benchmarks = fmin(benchmarks, fmax((double)max_runs - tests, 1));

    double missing = fmax(benchmarks - known, !tuning->original->result.is_done);
    if (!max_runs && missing + tests > PC_FREE_HOSTED_RUNS) {
        pc_error_set(
            err, PC_EUSAGE,
            "this would take %.0f runs on the service%s; more than %d in all need --max-runs",
            missing, tests ? ", and one to test the winner" : "", PC_FREE_HOSTED_RUNS);
        return pc_hint(
            err,
            "with --max-runs N, popcorn searches as well as N runs allow; --local needs no quota");
    }
    tuner->most_variants = tuner->least_variants = (size_t)(benchmarks - outside);
    tuner->most_runs = max_runs ? max_runs : PC_FREE_HOSTED_RUNS;
    if (missing > 0)
        pc_observe_notice(
            tuner->observer,
            "This takes up to %.0f runs on the service, one at a time: %.0f benchmark%s%s.",
            fmin(missing + tests, (double)tuner->most_runs), missing, missing == 1 ? "" : "s",
            tests && missing < (double)tuner->most_runs ? " and a test of the winner" : "");
    return 0;
}

static int search_hosted(struct pc_tuner *tuner, size_t max_runs, struct pc_error *err)
{
    struct pc_variant *variant = tuner->tuning->original;

    if (plan_hosted(tuner, max_runs, err) < 0)
        return -1;
    while (variant) {
        if (!variant->result.is_done) {
            if (run_alone(tuner, variant, PC_MODE_BENCHMARK, false, err) < 0)
                return -1;
            pc_tuner_announce(tuner, variant);
        }
        if (pc_tuner_next(&variant, tuner, err) < 0)
            return -1;
    }
    return 0;
}

static bool beats(struct pc_tuner *tuner, double best_ns, double original_ns, size_t runs)
{
    struct pc_tuning *tuning = tuner->tuning;
    struct pc_session *session = tuner->session;
    struct pc_error ignored;

    if (session->history)
        pc_history_noise(&tuning->noise, session->history, &session->conditions, &ignored);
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

            again.result.is_done = false;
            if (run_alone(tuner, &again, PC_MODE_BENCHMARK, false, err) < 0)
                return -1;
            if (!pc_variant_is_ok(&again)) {
                *pair[i] = again;
                tuning->best_again_ns = tuning->original_again_ns = NAN;
                return 0;
            }
            *means[i] = round == 1 ? again.time_ns
                                   : *means[i] + (again.time_ns - *means[i]) / (double)round;
        }
        tuning->is_better = beats(tuner, tuning->best_again_ns, tuning->original_again_ns, round);
    }
    return 0;
}

static int test(struct pc_tuner *tuner, struct pc_variant *variant, struct pc_error *err)
{
    if (variant->result.is_tested || !has_tests(tuner) || tuner->runs >= tuner->most_runs)
        return 0;
    return run_alone(tuner, variant, PC_MODE_TEST, false, err);
}

/* A search on some of the shapes says nothing about the others. */
static int check_ranked_shapes(struct pc_tuner *tuner, struct pc_variant *variant,
                               struct pc_error *err)
{
    struct pc_session *session = tuner->session;
    const struct pc_task *task = session->backend->task;
    const struct pc_known known = pc_known_of(session, variant->sha256);
    bool has_all = true;

    for (long long index = 0; index < (long long)task->benchmarks.count; index++)
        if (pc_is_ranked(task->ranking, task->benchmarks.count, index))
            has_all &= pc_session_wants_shape(session, index);
    if (has_all ||
        (!tuner->is_fresh && pc_known_times(&known, PC_KIND_BENCHMARK, &(struct pc_request){0})))
        return 0;
    return run_alone(tuner, variant, PC_MODE_BENCHMARK, true, err);
}

/* Such as in the sanitizer or a ranked run, which a search does not repeat. */
static void take_known_failure(struct pc_tuner *tuner, struct pc_variant *variant)
{
    struct pc_session *session = tuner->session;
    struct pc_past_run failed;
    struct pc_error ignored;

    if (!session->can_reuse ||
        pc_history_failure_of(&failed, session->history, &session->conditions, variant->sha256,
                              &ignored) <= 0)
        return;
    variant->result.fault = failed.fault;
    variant->result.detail = pc_arena_printf(&tuner->tuning->arena, "in @%lld: %s", failed.id,
                                             failed.error ? failed.error : failed.outcome);
    pc_variant_score(variant, tuner->tuning->ranking);
}

static int confirm_here(struct pc_tuner *tuner, struct pc_error *err)
{
    struct pc_tuning *tuning = tuner->tuning;
    struct pc_variant *best = tuning->best, *original = tuning->original;

    if (test(tuner, best, err) < 0)
        return -1;
    if (best == original || !pc_variant_is_ok(best))
        return 0;
    if (best->time_ns < original->time_ns && time_again(tuner, err) < 0)
        return -1;
    tuning->is_better |= !pc_variant_is_ok(original);
    if (!tuning->is_better || !pc_variant_is_ok(best))
        return 0;
    return check_ranked_shapes(tuner, best, err);
}

/* Every run costs quota, so there is no second timing, and only a real gain is tested. */
static int confirm_on_service(struct pc_tuner *tuner, struct pc_error *err)
{
    struct pc_tuning *tuning = tuner->tuning;
    struct pc_variant *best = tuning->best, *original = tuning->original;

    if (best == original)
        return 0;
    tuning->is_better =
        !pc_variant_is_ok(original) || beats(tuner, best->time_ns, original->time_ns, 1);
    return tuning->is_better ? test(tuner, best, err) : 0;
}

static int choose_winner(struct pc_tuner *tuner, struct pc_error *err)
{
    struct pc_tuning *tuning = tuner->tuning;

    do {
        pc_tuning_rank(tuning);
        tuning->is_better = false;
        tuning->best = tuning->count > 0 ? tuning->variants[0] : NULL;
        if (!tuning->best || !pc_variant_is_ok(tuning->best))
            return pc_fail(err, PC_EKERNEL, "no variant passed");
        tuning->best_again_ns = tuning->original_again_ns = NAN;
        if ((tuner->session->target ? confirm_here : confirm_on_service)(tuner, err) < 0)
            return -1;
        if (tuning->is_better && pc_variant_is_ok(tuning->best))
            take_known_failure(tuner, tuning->best);
    } while (!pc_variant_is_ok(tuning->best));
    tuning->is_checked = tuning->best->result.is_tested || !has_tests(tuner);
    return 0;
}

/* So that `score` and @last speak of the file as it now is, and not of the last variant to run. */
static void mark_file(struct pc_tuner *tuner)
{
    struct pc_session *session = tuner->session;
    const struct pc_submission *file = session->request.submission;
    const struct pc_tuning *tuning = tuner->tuning;
    const struct pc_known known =
        pc_known_of(session, tuning->is_written ? tuning->best->sha256 : file->sha256);
    const struct pc_past_run *run =
        pc_known_times(&known, PC_KIND_BENCHMARK, &(struct pc_request){0});
    struct pc_error ignored;

    if (!run)
        run = pc_known_times(&known, PC_KIND_BENCHMARK, &session->request);
    if (run)
        pc_history_mark_current(session->history, run, file->name, &ignored);
}

static int search(struct pc_tuner *tuner, const struct pc_tune_options *options,
                  struct pc_error *err)
{
    struct pc_tuning *tuning = tuner->tuning;
    struct pc_session *session = tuner->session;
    const struct pc_task *task = session->backend->task;

    if (task && task->ranking == PC_RANK_MEAN)
        tuning->ranking = PC_RANK_MEAN;
    if (pc_tuner_begin(tuner, err) < 0)
        return -1;
    if (tuning->recalled > 0)
        pc_observe_notice(tuner->observer,
                          "The history has %zu of these variants; --fresh times them again.",
                          tuning->recalled);
    if (session->target)
        return search_own_compute(tuner, options, err);
    return search_hosted(tuner, options->max_runs, err);
}

int pc_flow_tune(struct pc_tuning *out, const struct pc_space *space, struct pc_session *session,
                 const struct pc_tune_options *options, struct pc_observer *observer,
                 struct pc_error *err)
{
    struct pc_tuner tuner = {
        .tuning = out, .session = session, .observer = observer, .is_fresh = options->is_fresh};
    int result = -1;

    *out = (struct pc_tuning){
        .space = space, .ranking = PC_RANK_GEOM, .best_again_ns = NAN, .original_again_ns = NAN};
    if (pc_session_probe(session, observer, err) == 0 && search(&tuner, options, err) == 0)
        result = choose_winner(&tuner, err);
    if (result < 0) {
        out->best = NULL;
        pc_tuning_rank(out);
    } else if (options->writes && out->is_better && out->is_checked) {
        result = pc_space_write(space, &out->best->point, err);
        out->is_written = result == 0;
    }
    if (out->count > 0)
        mark_file(&tuner);
    return result;
}
