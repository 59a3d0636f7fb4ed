#include "flow/tune/tuner.h"

#include <math.h>
#include <string.h>

#include "analysis/tune/search.h"
#include "base/amounts.h"
#include "submission/tune/space.h"

static int make_variant(struct pc_variant **out, struct pc_tuner *tuner,
                        const struct pc_point *point, struct pc_error *err)
{
    struct pc_tuning *tuning = tuner->tuning;
    struct pc_variant *variant = pc_arena_array(&tuning->arena, 1, sizeof *variant);
    struct pc_submission submission;

    if (!variant)
        return pc_fail_memory(err);
    *variant = (struct pc_variant){.point = *point, .time_ns = NAN};

    int result = pc_space_submission(&submission, tuning->space, point, err);
    memcpy(variant->sha256, submission.sha256, sizeof variant->sha256);
    pc_submission_release(&submission);
    if (result == 0 && pc_journal_recall(variant, &tuner->journal, &tuning->arena))
        pc_variant_score(variant, tuning->ranking);
    *out = variant;
    return result;
}

static int add_variant(struct pc_tuning *tuning, struct pc_variant *variant, struct pc_error *err)
{
    if (pc_array_reserve(&tuning->variants, &tuning->capacity, tuning->count + 1,
                         sizeof(struct pc_variant *), err) < 0)
        return -1;
    tuning->variants[tuning->count++] = variant;
    tuning->recalled += variant->result.status != PC_VARIANT_UNDER_WAY;
    return 0;
}

static void give_up_journal(struct pc_tuner *tuner, const struct pc_error *fault)
{
    tuner->has_warned = true;
    pc_observe_notice(tuner->observer, "note: this search cannot be resumed: %s", fault->message);
}

int pc_tuner_begin(struct pc_tuner *tuner, bool is_fresh, struct pc_error *err)
{
    struct pc_tuning *tuning = tuner->tuning;
    const struct pc_space *space = tuning->space;
    const cJSON *entry;
    struct pc_error fault;

    if (pc_journal_open(&tuner->journal, tuner->venue, is_fresh, &fault) < 0)
        give_up_journal(tuner, &fault);
    if (make_variant(&tuning->original, tuner, &space->original, err) < 0 ||
        (space->holds_original && add_variant(tuning, tuning->original, err) < 0))
        return -1;
    cJSON_ArrayForEach (entry, tuner->journal.results) {
        struct pc_variant *variant;
        struct pc_point point;

        if (!pc_journal_point(&point, entry, space) || pc_same_point(&point, &space->original))
            continue;
        if (make_variant(&variant, tuner, &point, err) < 0)
            return -1;
        /* Another constant may have been set too. */
        if (strcmp(variant->sha256, entry->string) == 0 &&
            variant->result.status != PC_VARIANT_UNDER_WAY && add_variant(tuning, variant, err) < 0)
            return -1;
    }
    return 0;
}

int pc_tuner_next(struct pc_variant **out, struct pc_tuner *tuner, struct pc_error *err)
{
    struct pc_tuning *tuning = tuner->tuning;
    struct pc_proposal next;

    *out = NULL;
    while (tuning->count < tuner->most_variants) {
        struct pc_variant *variant;
        int found = pc_search_next(&next, tuning, err);

        if (found <= 0)
            return found;
        if (tuning->count >= tuner->least_variants && !next.is_promising)
            return 0;
        if (make_variant(&variant, tuner, &next.point, err) < 0 ||
            add_variant(tuning, variant, err) < 0)
            return -1;
        if (variant->result.status == PC_VARIANT_UNDER_WAY) {
            *out = variant;
            return 0;
        }
    }
    return 0;
}

int pc_tuner_run(struct pc_evaluation *out, const struct pc_tuner *tuner,
                 const struct pc_variant *variant, struct pc_job job, struct pc_observer *observer,
                 struct pc_error *err)
{
    struct pc_arena arena = {0};
    struct pc_submission submission;
    int result = pc_space_submission(&submission, tuner->tuning->space, &variant->point, err);

    *out = (struct pc_evaluation){0};
    job.request.submission = &submission;
    job.note = pc_arena_printf(&arena, "%s: %s", job.note ? job.note : "tune",
                               pc_point_text(&arena, tuner->tuning->space, &variant->point));
    if (result == 0)
        result = pc_flow_evaluate(out, &job, observer, err);
    out->record.submission = NULL;
    out->record.entry.note = out->record.entry.sha256 = NULL;
    pc_submission_release(&submission);
    pc_arena_release(&arena);
    return result;
}

static enum pc_variant_status status_of(const struct pc_outcome *outcome)
{
    if (outcome->passed)
        return PC_VARIANT_OK;
    if (outcome->first_error || outcome->failed.compile_failed)
        return PC_VARIANT_COMPILE_ERROR;
    if (outcome->failed.exit_code == PC_EXIT_TIME_LIMIT)
        return PC_VARIANT_TIMEOUT;
    if (outcome->failed.exit_code == PC_EXIT_WRONG_OUTPUT ||
        (outcome->failed.ran && outcome->failed.exit_code == 0))
        return PC_VARIANT_WRONG_OUTPUT;
    return PC_VARIANT_CRASHED;
}

static int take_times(struct pc_tuner *tuner, struct pc_cases *shapes, const struct pc_cases *timed,
                      struct pc_error *err)
{
    struct pc_arena *arena = &tuner->tuning->arena;

    *shapes =
        (struct pc_cases){.items = pc_arena_array(arena, timed->count + 1, sizeof *shapes->items)};
    for (size_t i = 0; shapes->items && i < timed->count; i++) {
        struct pc_case item = timed->items[i];

        if (!pc_venue_wants_shape(tuner->venue, item.index))
            continue;
        if (!(item.mean_ns > 0))
            return pc_fail(err, PC_EKERNEL, "the evaluator reported no time for shape %d",
                           item.index);
        item.spec = pc_arena_copy(arena, item.spec ? item.spec : "");
        item.detail = NULL;
        shapes->items[shapes->count++] = item;
    }
    if (shapes->items && shapes->count == 0)
        return pc_fail(err, PC_EUSAGE,
                       "the benchmark timed none of the shapes that were asked for");
    return pc_arena_check(arena, err);
}

int pc_tuner_judge(struct pc_tuner *tuner, struct pc_variant *variant,
                   const struct pc_outcome *outcome, struct pc_error *err)
{
    struct pc_variant_result *result = &variant->result;

    if (pc_observer_stopped(tuner->observer) && !outcome->passed)
        return pc_observer_check(tuner->observer, err);
    if (!outcome->passed && outcome->failure.status != PC_EKERNEL) {
        *err = outcome->failure;
        return -1;
    }
    if (!outcome->passed)
        result->detail =
            pc_arena_copy(&tuner->tuning->arena,
                          outcome->first_error ? outcome->first_error : outcome->failure.message);
    else if (outcome->mode == PC_MODE_TEST)
        result->is_tested = true;
    else if (take_times(tuner, &result->shapes, &outcome->benchmarks, err) < 0)
        return -1;
    result->status = status_of(outcome);
    pc_variant_score(variant, tuner->tuning->ranking);
    return 0;
}

void pc_tuner_keep(struct pc_tuner *tuner, const struct pc_variant *variant)
{
    struct pc_error fault;

    if (!tuner->has_warned &&
        pc_journal_keep(&tuner->journal, variant, tuner->tuning->space, &fault) < 0)
        give_up_journal(tuner, &fault);
}

void pc_tuner_announce(struct pc_tuner *tuner, const struct pc_variant *variant)
{
    struct pc_arena arena = {0};
    struct pc_short_text time = pc_duration_text(variant->time_ns);

    pc_tuner_keep(tuner, variant);
    pc_observe_notice(tuner->observer, "  %s: %s",
                      pc_point_text(&arena, tuner->tuning->space, &variant->point),
                      variant->result.status == PC_VARIANT_OK ? time.text : "did not pass");
    pc_arena_release(&arena);
}
