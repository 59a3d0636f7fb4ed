#include "flow/try.h"

#include <math.h>

#include "base/text.h"
#include "flow/score.h"

struct course {
    struct pc_try *out;
    const struct pc_venue *venue;
    bool is_fresh;
    struct pc_observer *observer;
};

static struct pc_job next_job(const struct course *run, enum pc_mode mode)
{
    struct pc_job job = pc_venue_job(run->venue, mode, run->venue->job.request.submission);

    job.request.is_sequel = run->out->has_run;
    return job;
}

static int evaluate(const struct course *run, enum pc_mode mode, struct pc_error *err)
{
    struct pc_try *out = run->out;
    struct pc_evaluation *evaluation = mode == PC_MODE_TEST ? &out->test : &out->benchmark;
    struct pc_try_step *step = mode == PC_MODE_TEST ? &out->tried.test : &out->tried.benchmark;
    const struct pc_job job = next_job(run, mode);
    const struct pc_past_run *earlier =
        run->is_fresh ? NULL : pc_reusable_evaluation(&out->earlier, &job.request);

    if (earlier) {
        *step = (struct pc_try_step){PC_STEP_REUSED, earlier->id};
        out->timed = *earlier;
        return 0;
    }
    out->has_run = true;
    if (pc_flow_evaluate(evaluation, &job, run->observer, err) < 0)
        return -1;
    out->timed = evaluation->record.entry;
    *step = (struct pc_try_step){PC_STEP_PASSED, out->timed.id};
    if (evaluation->outcome.passed)
        return 0;
    *err = evaluation->outcome.failure;
    step->state = err->status == PC_EKERNEL ? PC_STEP_FAILED : PC_STEP_NOT_RUN;
    out->failed = &evaluation->outcome;
    return -1;
}

/* The history never costs a result: without it there is only nothing to compare with. */
static void compare_times(struct pc_try *out)
{
    const struct pc_selection all = {.benchmark_index = PC_ALL_BENCHMARKS};
    struct pc_arena *arena = &out->card.arena;
    struct pc_error ignored;

    if (!out->history ||
        pc_history_baseline(&out->baseline, out->history, &out->timed, &ignored) <= 0)
        return;

    const char *const runs[] = {pc_arena_printf(arena, "@%lld", out->baseline.id),
                                pc_arena_printf(arena, "@%lld", out->timed.id)};

    out->tried.has_baseline = true;
    if (pc_flow_compare(&out->times, runs, &all, &ignored) < 0)
        return;
    out->tried.times = &out->times.diff;
    out->tried.change = pc_diff_score(&out->times.diff, out->card.ranking);
    out->tried.is_same_source = pc_equal(out->baseline.sha256, out->timed.sha256);
}

static int score(const struct course *run, struct pc_error *err)
{
    struct pc_try *out = run->out;
    struct pc_error ignored;

    if (out->timed.id && pc_history_open(&out->history, PC_HISTORY_READ, &ignored) < 0)
        out->history = NULL;
    if (pc_score_begin(&out->card, out->history, &out->timed, err) < 0)
        return -1;
    if (run->venue->task)
        pc_score_use_task(&out->card, run->venue->task);
    if (out->history)
        pc_score_floors_from_profiles(&out->card, out->history, &out->timed);
    pc_scorecard_total(&out->card);
    if (!out->card.most_to_gain)
        return pc_fail(err, PC_EKERNEL, "the evaluator reported no times");
    out->tried.card = &out->card;
    compare_times(out);
    return 0;
}

/* The service times every shape, so there the user's choice limits only the profile. */
static const struct pc_shape *choose_shape(const struct course *run)
{
    const struct pc_scorecard *card = &run->out->card;
    const struct pc_shape *chosen = &card->most_to_gain->benchmark;

    for (size_t i = 0; !pc_venue_wants_shape(run->venue, chosen->index) && i < card->shape_count;
         i++)
        chosen = &card->shapes[i].benchmark;
    return chosen;
}

/* The service numbers what it times, which for a board that ranks by its last shape is only that.
 */
static int index_in_task(const struct pc_venue *venue, const struct pc_shape *shape,
                         struct pc_arena *arena)
{
    const char *key = pc_spec_key(arena, shape->spec);

    for (size_t i = 0; key && venue->task && i < venue->task->benchmarks.count; i++)
        if (pc_equal(key, pc_spec_key(arena, venue->task->benchmarks.specs[i])))
            return (int)i;
    return shape->index;
}

static int profile(const struct course *run, const struct pc_shape *shape, struct pc_error *err)
{
    struct pc_try *out = run->out;
    struct pc_job job = next_job(run, PC_MODE_PROFILE);
    const struct pc_past_run *earlier =
        run->is_fresh
            ? NULL
            : pc_reusable_profile(&out->earlier, job.request.submission->sha256, shape->spec);

    if (earlier) {
        out->tried.profile = (struct pc_try_step){PC_STEP_REUSED, earlier->id};
        out->tried.run_dir = earlier->run_dir;
        return 0;
    }
    job.request.origin.capture.benchmark_index = shape->index;

    int result = pc_flow_profile(&out->profile, &job, NULL, run->observer, err);
    out->tried.run_dir = out->profile.directory;
    if (result < 0 && err->status == PC_EUSAGE) {
        out->tried.no_profile = pc_arena_printf(&out->card.arena, "%s%s%s", err->message,
                                                err->hint[0] ? "; " : "", err->hint);
        return 0;
    }
    out->tried.profile = (struct pc_try_step){result == 0 ? PC_STEP_PASSED : PC_STEP_FAILED,
                                              out->profile.record.entry.id};
    return result;
}

static int explain(struct pc_try *out, const struct pc_shape *shape, struct pc_error *err)
{
    const struct pc_selection selection = {.benchmark_index = shape->index};
    const char *run_dir = out->tried.run_dir;
    struct pc_error ignored;

    out->is_inspecting = true;
    out->diagnosis.path = run_dir;
    if (pc_inspection_open(&out->inspection, run_dir, &selection, PC_LOAD_ALL, err) < 0 ||
        pc_flow_diagnose(&out->diagnosis, &out->inspection, err) < 0)
        return -1;
    out->tried.diagnosis = &out->diagnosis;
    if (!out->tried.times || out->tried.is_same_source)
        return 0;

    const struct pc_past_run *before =
        pc_reusable_profile(&out->earlier, out->baseline.sha256, shape->spec);
    if (before && pc_flow_compare(&out->causes, (const char *[]){before->run_dir, run_dir},
                                  &selection, &ignored) == 0)
        out->tried.causes = &out->causes.diff;
    return 0;
}

int pc_flow_try(struct pc_try *out, const struct pc_venue *venue, bool is_fresh,
                struct pc_observer *observer, struct pc_error *err)
{
    const struct course run = {out, venue, is_fresh, observer};

    *out = (struct pc_try){.tried.file_name = venue->job.request.submission->name};
    pc_reusable_open(&out->earlier, venue);
    if (evaluate(&run, PC_MODE_TEST, err) < 0 || evaluate(&run, PC_MODE_BENCHMARK, err) < 0 ||
        score(&run, err) < 0)
        return -1;

    struct pc_shape shape = *choose_shape(&run);
    shape.index = index_in_task(venue, &shape, &out->card.arena);
    if (profile(&run, &shape, err) < 0 || (out->tried.run_dir && explain(out, &shape, err) < 0))
        return -1;
    return pc_arena_check(&out->card.arena, err);
}

void pc_try_release(struct pc_try *result)
{
    pc_diagnosis_release(&result->diagnosis);
    if (result->is_inspecting)
        pc_inspection_close(&result->inspection);
    pc_compared_release(&result->causes);
    pc_compared_release(&result->times);
    pc_arena_release(&result->card.arena);
    pc_history_close(result->history);
    pc_reusable_close(&result->earlier);
    pc_profile_release(&result->profile);
    pc_evaluation_release(&result->benchmark);
    pc_evaluation_release(&result->test);
}
