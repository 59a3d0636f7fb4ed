#include "flow/reuse.h"

#include <math.h>
#include <string.h>

#include "base/os/clock.h"
#include "base/text.h"
#include "store/history/best.h"
#include "store/run/manifest.h"

/* The service's image may be mended, and nothing tells us. */
enum { FAILURE_LIFE_S = 24 * 3600 };

static bool is_settled_failure(const struct pc_past_runs *runs, const struct pc_past_run *failure)
{
    time_t when;

    if (failure->conditions.backend != PC_BACKEND_HOSTED ||
        failure->conditions.kind == PC_KIND_PROFILE ||
        pc_equal(failure->mode, pc_mode_names[PC_MODE_LEADERBOARD]) ||
        !pc_parse_time(failure->created, &when) || difftime(time(NULL), when) > FAILURE_LIFE_S)
        return false;
    for (size_t i = 0; i < runs->count; i++) {
        const struct pc_past_run *run = &runs->items[i];

        if (pc_equal(run->outcome, "passed") && (run->ranked || pc_equal(run->mode, failure->mode)))
            return false;
    }
    return true;
}

struct pc_known pc_known_of(struct pc_session *session, const char *sha256)
{
    struct pc_known known = {0};
    struct pc_past_runs runs;
    struct pc_error ignored;
    size_t since = 0;

    if (!session->can_reuse ||
        pc_history_runs_of(&runs, session->history, &session->conditions, sha256, &ignored) < 0)
        return known;
    while (since < runs.count && !runs.items[since].fault)
        since++;
    if (since < runs.count && is_settled_failure(&runs, &runs.items[since]))
        known.failure = &runs.items[since];
    known.passes.items = runs.items;
    for (size_t i = 0; i < since; i++)
        if (pc_equal(runs.items[i].outcome, "passed") &&
            pc_equal_or_absent(runs.items[i].variables, session->variables))
            known.passes.items[known.passes.count++] = runs.items[i];
    return known;
}

const struct pc_past_run *pc_known_test(const struct pc_known *known)
{
    for (size_t i = 0; i < known->passes.count; i++) {
        const struct pc_past_run *run = &known->passes.items[i];

        if (pc_equal(run->mode, pc_mode_names[PC_MODE_TEST]) ||
            pc_equal(run->mode, pc_mode_names[PC_MODE_LEADERBOARD]))
            return run;
    }
    return NULL;
}

static bool has_shape(const struct pc_past_run *run, long long index)
{
    for (size_t i = 0; i < run->shape_count; i++)
        if (run->shapes[i].benchmark.index == index)
            return true;
    return false;
}

static bool has_all_shapes(const struct pc_past_run *run, const struct pc_request *request)
{
    for (long long index = 0; index < (long long)run->conditions.shape_count; index++)
        if (pc_request_times_shape(request, &run->conditions, index) && !has_shape(run, index))
            return false;
    return true;
}

const struct pc_past_run *pc_known_times(const struct pc_known *known, enum pc_run_kind kind,
                                         const struct pc_request *request)
{
    for (size_t i = 0; i < known->passes.count; i++) {
        const struct pc_past_run *run = &known->passes.items[i];

        if (run->conditions.kind == kind && pc_past_run_is_timed(run) &&
            has_all_shapes(run, request))
            return run;
    }
    return NULL;
}

double pc_known_usual_run_s(struct pc_session *session)
{
    const struct pc_best_query query = {
        .like = &(struct pc_past_run){.conditions = session->conditions}};
    struct pc_past_run best;
    struct pc_error ignored;

    if (!session->can_reuse || pc_history_best(&best, session->history, &query, &ignored) <= 0)
        return 0;

    const struct pc_known known = pc_known_of(session, best.sha256);
    const struct pc_past_run *test = pc_known_test(&known);
    const struct pc_past_run *timed = pc_known_times(&known, PC_KIND_BENCHMARK, &session->request);
    return timed && timed->run_s > 0 ? fmax(timed->run_s, test ? test->run_s : 0) : 0;
}

static bool was_captured_as(const char *run_dir, const struct pc_origin *wanted)
{
    struct pc_arena arena = {0};
    struct pc_manifest manifest;
    struct pc_error ignored;
    const struct pc_origin *made = &manifest.origin;
    bool is_same =
        pc_manifest_read(&manifest, &arena, run_dir, &ignored) == 0 &&
        pc_equal_or_absent(made->capture.kernel_name, wanted->capture.kernel_name) &&
        pc_equal_or_absent(made->capture.kernel_name_base, wanted->capture.kernel_name_base) &&
        pc_origin_launch_cap(made) == pc_origin_launch_cap(wanted) &&
        made->range.no_wrap == wanted->range.no_wrap &&
        made->range.has_warmup == wanted->range.has_warmup &&
        made->range.warmup == wanted->range.warmup;

    pc_arena_release(&arena);
    return is_same;
}

const struct pc_past_run *pc_known_profile(const struct pc_known *known,
                                           const struct pc_origin *origin)
{
    for (size_t i = 0; i < known->passes.count; i++) {
        const struct pc_past_run *run = &known->passes.items[i];

        if (run->run_dir && has_shape(run, origin->capture.benchmark_index) &&
            was_captured_as(run->run_dir, origin))
            return run;
    }
    return NULL;
}
