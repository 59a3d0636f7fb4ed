#include "render/loop/try_result.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/amounts.h"
#include "render/diff/diff.h"
#include "render/loop/scorecard.h"
#include "render/page/units.h"
#include "render/report/report.h"
#include "render/report/verdict.h"

enum { SCREEN_BYTES = 2700, MOST_SHAPES = 3, MOST_CAUSES = 3, NAME_BYTES = 60 };

static const char *const state_names[] = {"not run", "passed", "reused", "failed"};
static const char *const answer_names[] = {"first", "same", "faster", "slower"};

static const char *short_name(struct pc_arena *arena, const char *name)
{
    size_t size = name ? strlen(name) : 0;

    if (size <= NAME_BYTES)
        return name ? name : "-";
    for (size = NAME_BYTES; size > 0 && ((unsigned char)name[size] & 0xc0) == 0x80;)
        size--;
    return pc_arena_printf(arena, "%.*s...", (int)size, name);
}

enum pc_answer pc_try_answer(const struct pc_try_result *tried)
{
    const struct pc_time_change *change = &tried->change;

    if (!tried->times)
        return PC_ANSWER_FIRST;
    if (tried->is_same_source || change->certainty == PC_WITHIN_NOISE || change->ratio == 1)
        return PC_ANSWER_SAME;
    return change->ratio < 1 ? PC_ANSWER_FASTER : PC_ANSWER_SLOWER;
}

static void print_answer(struct pc_term *term, const struct pc_try_result *tried,
                         struct pc_arena *arena)
{
    const struct pc_scorecard *card = tried->card;

    pc_print(term, "\n");
    pc_print_styled(term, PC_BOLD, "%s", pc_duration_text(card->time_ns).text);
    pc_print(term, " (%s): ", pc_scorecard_basis(arena, card));
    if (!tried->times) {
        pc_print(term, "%s\n",
                 tried->has_baseline ? "it could not be compared with the best so far"
                                     : "the first result for these shapes, and so the one to beat");
        if (tried->changed)
            pc_print_labelled(
                term, 2, PC_PLAIN, "",
                pc_arena_printf(arena, "Earlier runs do not count: %s has changed since @%lld.",
                                tried->changed, tried->changed_since));
        return;
    }

    const struct pc_diff_source *baseline = &tried->times->sources[PC_BEFORE];
    const struct pc_time_change *change = &tried->change;
    if (tried->is_same_source) {
        pc_print(term, "no change; it is the same source as @%lld\n", baseline->run_id);
        return;
    }
    if (pc_try_answer(tried) == PC_ANSWER_SAME)
        pc_print(term, "within noise (%s) of", pc_change_text(change->ratio).text);
    else
        pc_print_styled(term, pc_speedup_style(change->ratio), "%s than",
                        pc_speedup_text(change->ratio).text);
    pc_print(term, " the best so far\n  @%lld, ", baseline->run_id);
    pc_print_inline(term, short_name(arena, baseline->origin.file_name));
    pc_print(term, ", took %s\n", pc_duration_text(change->ns[PC_BEFORE]).text);
}

static bool has_moved(const struct pc_shape_change *shape)
{
    return shape->time.certainty != PC_WITHIN_NOISE && shape->time.ratio > 0 &&
           shape->time.ratio != 1;
}

static int by_movement(const void *first, const void *second)
{
    double a = fabs(log((*(const struct pc_shape_change *const *)first)->time.ratio));
    double b = fabs(log((*(const struct pc_shape_change *const *)second)->time.ratio));

    return (a < b) - (a > b);
}

/* Those that got slower, or those that got faster: the ones that moved most. */
static void print_moved_shapes(struct pc_term *term, const struct pc_diff *times, bool slower,
                               struct pc_arena *arena)
{
    const struct pc_shape_change **moved = pc_arena_array(arena, times->shape_count, sizeof *moved);
    size_t count = 0;

    if (!moved || times->shape_count == 1)
        return;
    for (size_t i = 0; i < times->shape_count; i++)
        if (has_moved(&times->shapes[i]) && (times->shapes[i].time.ratio > 1) == slower)
            moved[count++] = &times->shapes[i];
    qsort(moved, count, sizeof *moved, by_movement);
    for (size_t i = 0; i < count && i < MOST_SHAPES; i++) {
        const struct pc_shape_change *shape = moved[i];

        pc_print(term, "  shape %d: %s → %s, %s (", shape->index,
                 pc_duration_text(shape->time.ns[PC_BEFORE]).text,
                 pc_duration_text(shape->time.ns[PC_AFTER]).text,
                 pc_speedup_text(shape->time.ratio).text);
        pc_print_inline(term, short_name(arena, shape->spec));
        pc_print(term, ")\n");
    }
    if (count > MOST_SHAPES)
        pc_print(term, "  and %zu more got %s\n", count - MOST_SHAPES,
                 slower ? "slower" : "faster");
}

static void print_findings(struct pc_term *term, const char *label,
                           const struct pc_finding_list *findings)
{
    for (size_t i = 0; i < findings->count && i < MOST_CAUSES; i++)
        pc_print(term, "%s %s", i == 0 ? label : ",", findings->items[i]->id);
    if (findings->count > 0)
        pc_print(term, "\n");
}

/* Its findings were left out there, and so have neither gone nor come. */
static bool has_minor_side(const struct pc_kernel_change *kernel)
{
    const struct pc_kernel_diagnosis *before = pc_faced_kernel(kernel),
                                     *after = kernel->sides[PC_AFTER];

    return (before && before->is_minor) || (after && after->is_minor);
}

static void print_causes(struct pc_term *term, const struct pc_shape_change *shape)
{
    const struct pc_kernel_change *kernel = NULL;

    if (pc_diff_has_calls(shape)) {
        const struct pc_call *before = &shape->sides[PC_BEFORE]->assessment.call,
                             *after = &shape->sides[PC_AFTER]->assessment.call;

        if (before->launches != after->launches ||
            fabs(after->idle_ns - before->idle_ns) > 0.05 * before->span_ns)
            pc_print(term, "  call: %lld → %lld launches, GPU idle %s → %s\n",
                     (long long)before->launches, (long long)after->launches,
                     pc_duration_text(before->idle_ns).text, pc_duration_text(after->idle_ns).text);
    }
    for (size_t i = 0; !kernel && i < shape->kernel_count; i++)
        if (shape->kernels[i].gone.count + shape->kernels[i].come.count > 0 &&
            !has_minor_side(&shape->kernels[i]))
            kernel = &shape->kernels[i];
    if (kernel) {
        print_findings(term, "  went:", &kernel->gone);
        print_findings(term, "  came:", &kernel->come);
    }
}

static void print_aim(struct pc_term *term, const struct pc_try_result *tried,
                      struct pc_arena *arena)
{
    const struct pc_capture_options *capture = &tried->diagnosis->origin.capture;
    const char *name = capture->kernel_name,
               *text = "This profile looked further than the first launches.";

    if (tried->aim == PC_AIM_GIVEN)
        return;
    if (tried->aim == PC_AIM_REMEMBERED)
        text = pc_arena_printf(arena,
                               "Captured as you last asked: %s%sup to %lld launches. "
                               "--ncu-kernel-name '' forgets that.",
                               name ? short_name(arena, name) : "", name ? ", " : "",
                               pc_origin_launch_cap(&tried->diagnosis->origin));
    pc_print_labelled(term, 2, PC_PLAIN, "", text);
}

/* The warning's own command would do what the next `try` does anyway. */
static int print_partial_verdict(struct pc_term *term, const struct pc_diagnosis *diagnosis,
                                 const struct pc_shape_diagnosis *shape, struct pc_error *err)
{
    struct pc_shape_diagnosis shown = *shape;
    struct pc_diagnosis alone = *diagnosis;
    struct pc_verdict verdict;

    for (size_t i = 0; i < shown.warnings.count; i++)
        if (shown.warnings.items[i].id == PC_WARN_PARTIAL_COVERAGE)
            shown.warnings.items[i].next = NULL;
    alone.first = alone.last = &shown;
    verdict = pc_verdict_start(&alone, true);

    int result = pc_verdict_print_shape(term, &verdict, &shown, err);
    pc_print_labelled(term, 2, PC_PLAIN, "",
                      "The next profile of this shape looks further by itself: try again, with or "
                      "without an edit.");
    return result;
}

static int print_verdict(struct pc_term *term, const struct pc_try_result *tried,
                         struct pc_arena *arena, struct pc_error *err)
{
    const struct pc_shape_diagnosis *shape = tried->diagnosis->first;
    struct pc_verdict verdict = pc_verdict_start(tried->diagnosis, true);

    pc_print(term, "\n");
    pc_print_styled(term, PC_BOLD, "Next: shape %d", shape->benchmark.index);
    pc_print(term, " (");
    pc_print_inline(term, short_name(arena, shape->benchmark.spec));
    pc_print(term, ")%s\n",
             tried->card->shape_count > 1 &&
                     shape->benchmark.index == tried->card->most_to_gain->benchmark.index
                 ? " has most to gain"
                 : "");
    print_aim(term, tried, arena);
    if (tried->will_look_further)
        return print_partial_verdict(term, tried->diagnosis, shape, err);
    return pc_verdict_print_shape(term, &verdict, shape, err);
}

static int print_body(struct pc_term *term, const struct pc_try_result *tried,
                      struct pc_arena *arena, struct pc_error *err)
{
    pc_print_inline(term, short_name(arena, tried->file_name));
    pc_print(term, ": test %s, benchmark %s, profile %s\n", state_names[tried->test.state],
             state_names[tried->benchmark.state], state_names[tried->profile.state]);
    /* On the service, a time can come before the test that the source then fails. */
    if (!tried->card || tried->test.state == PC_STEP_FAILED)
        return 0;
    print_answer(term, tried, arena);
    if (tried->failure)
        pc_print_labelled(
            term, 2, PC_RED, "It cannot be the best: ",
            pc_arena_printf(arena, "it failed in @%lld (%.200s).", tried->failure->id,
                            tried->failure->error ? tried->failure->error : "wrong output"));
    if (tried->times && !tried->is_same_source) {
        print_moved_shapes(term, tried->times, true, arena);
        print_moved_shapes(term, tried->times, false, arena);
    }
    if (tried->causes && tried->causes->shape_count > 0)
        print_causes(term, &tried->causes->shapes[0]);
    if (pc_try_answer(tried) == PC_ANSWER_SLOWER)
        pc_print(term, "  To go back: popcorn history show %lld --code\n",
                 tried->times->sources[PC_BEFORE].run_id);
    if (tried->is_untested)
        pc_print_labelled(
            term, 2, PC_PLAIN, "",
            tried->diagnosis
                ? "It was not tested, since it is not faster."
                : "It was not tested, since it is not faster. --profile would say why.");
    if (tried->no_profile) {
        pc_print(term, "\n");
        pc_print_labelled(term, 0, PC_PLAIN, "No profile: ", tried->no_profile);
    }
    return tried->diagnosis && tried->diagnosis->first ? print_verdict(term, tried, arena, err) : 0;
}

int pc_try_result_print(struct pc_term *term, const struct pc_try_result *tried,
                        struct pc_error *err)
{
    struct pc_arena arena = {0};
    struct pc_term draft = *term;
    char *text = NULL;
    size_t size = 0;

    draft.stream = open_memstream(&text, &size);
    if (!draft.stream)
        return pc_fail_memory(err);

    int result = print_body(&draft, tried, &arena, err);
    if (fclose(draft.stream) != 0 || arena.failed)
        result = pc_fail_memory(err);
    /* What matters most comes first, so whole lines go from the end. */
    while (size > SCREEN_BYTES || (size > 0 && text[size - 1] != '\n'))
        size--;
    if (result == 0)
        fwrite(text, 1, size, term->stream);
    if (result == 0 && tried->diagnosis && tried->profile.run_id)
        pc_print(term, "Go deeper: popcorn report @%lld\n", tried->profile.run_id);
    free(text);
    pc_arena_release(&arena);
    return result;
}

static void write_step(struct pc_jsonw *w, const char *key, const struct pc_try_step *step)
{
    pc_jsonw_object(w, key);
    pc_jsonw_text(w, "status",
                  step->state == PC_STEP_NOT_RUN ? "not_run" : state_names[step->state]);
    pc_jsonw_number(w, "run_id", step->run_id ? (double)step->run_id : NAN);
    pc_jsonw_object_end(w);
}

void pc_try_result_json(struct pc_jsonw *w, const struct pc_try_result *tried)
{
    bool has_answer = tried->card && tried->test.state != PC_STEP_FAILED;

    write_step(w, "test", &tried->test);
    write_step(w, "benchmark", &tried->benchmark);
    write_step(w, "profile", &tried->profile);
    pc_jsonw_text(w, "answer", has_answer ? answer_names[pc_try_answer(tried)] : NULL);
    pc_jsonw_text(w, "changed", tried->changed);
    pc_jsonw_number(w, "failed_in", tried->failure ? (double)tried->failure->id : NAN);
    if (tried->card)
        pc_scorecard_json(w, tried->card);
    if (tried->times) {
        pc_jsonw_object(w, "diff");
        pc_diff_json(w, tried->times);
        pc_jsonw_object_end(w);
    }
    pc_jsonw_text(w, "run_dir", tried->run_dir);
    pc_jsonw_text(w, "no_profile", tried->no_profile);
    pc_jsonw_bool(w, "looked_further", tried->diagnosis && tried->aim == PC_AIM_FURTHER);
    pc_jsonw_bool(w, "will_look_further", tried->will_look_further);
    if (tried->diagnosis)
        pc_report_document(w, "report", tried->diagnosis);
}
