/* Runs the planned cases, as many as possible in each process, and hands on what they show. */
#include "flow/verify/verifier.h"

#include <math.h>

#include "analysis/verify/specs.h"
#include "base/text.h"

/* A case that is under way at the end may finish, within this share of the time. */
#define GRACE 0.05
/* A process that is started with less time left would get nothing done. */
#define LEAST_TIME_S 0.2
/* A call that is cut after so long, and so many times any other, may be a hang. */
#define SUSPECT_S 10.0
#define SUSPECT_FACTOR 50

enum { MOST_DIRECT_CASES = 32, DIRECT_REPEATS = 4 };

static const char *const direct_obstacle =
    "popcorn cannot step between this evaluator and the kernel";

static void tell_progress(void *context, const struct pc_verify_case *item)
{
    const struct pc_verifier *verifier = context;

    pc_observe_stage(verifier->observer, "checking %s",
                     pc_check_is_plain(item->check) ? pc_checks[item->check].title
                                                    : "state, memory and queues");
}

/* By itself, an evaluator can only repeat an input, or time two. */
static bool is_possible(const struct pc_verifier *verifier, const struct pc_verify_case *item)
{
    return !verifier->is_direct || pc_check_is_plain(item->check) ||
           item->check == PC_CHECK_REPEATS ||
           (item->check == PC_CHECK_TIMING && pc_spec_has_seed(item->spec));
}

static bool is_waiting(const struct pc_verifier *verifier, const struct pc_verify_case *item)
{
    return item->result.verdict == PC_CASE_NOT_RUN && !verifier->is_dropped[item->check] &&
           !verifier->cannot_run && is_possible(verifier, item);
}

/* verify.py looks at the clock for each case. An evaluator by itself gets few, and of one check. */
static size_t gather(const struct pc_verifier *verifier, struct pc_verify_case **listed,
                     double now_s)
{
    const struct pc_verify_plan *plan = &verifier->planner.plan;
    double end_s = now_s;
    size_t count = 0;

    for (size_t i = 0; i < plan->count; i++) {
        struct pc_verify_case *item = &plan->cases[i];
        double run_s = plan->shapes[item->shape].run_s;

        if (!is_waiting(verifier, item) || end_s + run_s > item->until_s)
            continue;
        if (verifier->is_direct && count > 0 &&
            (item->check != listed[0]->check || count >= MOST_DIRECT_CASES || run_s == 0))
            break;
        listed[count++] = item;
        for (int again = 1;
             verifier->is_direct && item->check == PC_CHECK_REPEATS && again < DIRECT_REPEATS;
             again++)
            listed[count++] = item;
        if (verifier->is_direct)
            end_s += run_s;
    }
    return count;
}

static void learn_shape(struct pc_verifier *verifier, const struct pc_verify_case *item)
{
    struct pc_verify_shape *shape = &verifier->planner.plan.shapes[item->shape];
    const cJSON *facts = item->result.facts;

    if (!pc_check_is_plain(item->check) || item->check == PC_CHECK_KINDS)
        return;
    shape->run_s = fmax(pc_json_number(facts, "run_s"), 0);
    shape->call_s = fmin(fmax(pc_json_number(facts, "call_s"), 0), shape->run_s);
    shape->sizes = pc_json_text(facts, "sizes", NULL);
}

static const char *unfit_words(struct pc_verifier *verifier, const struct pc_case_result *result)
{
    static const struct {
        const char *reason, *words;
    } reasons[] = {{"buffers", "the kernel is given no tensor, array or list"},
                   {"seed", "the generator has only one input for the shape"},
                   {"layout", "two inputs of the shape differ in more than their buffers"}};

    for (size_t i = 0; i < PC_COUNT(reasons); i++)
        if (pc_equal(pc_json_text(result->facts, "reason", NULL), reasons[i].reason))
            return reasons[i].words;
    return pc_arena_printf(verifier->arena, "%.200s", result->message ? result->message : "");
}

/*
 * The very first case also shows whether verify.py can run this evaluator. If it cannot and the
 * evaluator works by itself, all goes through that. Returns 1 then.
 */
static int check_first_case(struct pc_verifier *verifier, struct pc_error *err)
{
    struct pc_verify_case *first = &verifier->planner.plan.cases[0], alone = *first;
    const struct pc_case_result *result = &first->result;
    bool has_verdict = result->verdict == PC_CASE_PASSED || result->verdict == PC_CASE_WRONG;

    if (verifier->is_direct || result->verdict == PC_CASE_CUT || pc_case_ended_its_process(first) ||
        pc_ran_out_of_memory(result) || (has_verdict && pc_json_true(result->facts, "was_called")))
        return 0;
    /* The tests have just been passed, so the fault is ours, and there is no time to go round. */
    if (verifier->options->is_quick)
        return pc_fail(err, PC_EPROFILER, "%s", direct_obstacle);
    if (pc_verifier_rerun(verifier, PC_WAY_DIRECT, &alone, 1, err) < 0)
        return -1;
    /* A verdict with no call that we saw comes from an evaluator that uses another process. */
    bool is_elsewhere = !pc_json_true(result->facts, "was_called") &&
                        !pc_equal(result->phase, "import") &&
                        pc_equal(pc_json_text(result->facts, "verdict", NULL), "fail");
    if (alone.result.verdict != PC_CASE_PASSED && !is_elsewhere)
        return 0;
    verifier->is_direct = true;
    for (size_t i = 0; i < verifier->planner.plan.count; i++)
        verifier->planner.plan.cases[i].result = (struct pc_case_result){0};
    return 1;
}

static bool may_hang(const struct pc_verifier *verifier, const struct pc_case_result *cut)
{
    const struct pc_verify_plan *plan = &verifier->planner.plan;
    double longest_s = 0;

    for (size_t i = 0; i < plan->shape_count; i++)
        longest_s = fmax(longest_s, plan->shapes[i].call_s);
    return pc_equal(cut->phase, "kernel") &&
           cut->stuck_s >= fmax(SUSPECT_S, SUSPECT_FACTOR * longest_s);
}

static int take_results(struct pc_verifier *verifier, const struct pc_case_batch *batch,
                        struct pc_error *err)
{
    for (size_t i = 0; i < batch->count; i++) {
        struct pc_verify_case *item = batch->cases[i];
        const struct pc_case_result *result = &item->result;

        if (i > 0 && item == batch->cases[i - 1])
            continue;
        if (result->verdict == PC_CASE_PASSED) {
            learn_shape(verifier, item);
            pc_verifier_judge_pass(verifier, item);
        } else if (result->verdict == PC_CASE_UNFIT) {
            verifier->out->coverage[item->check].obstacle = unfit_words(verifier, result);
        } else if (result->verdict == PC_CASE_CUT) {
            if (pc_json_true(result->watch, "is_compiling"))
                verifier->cannot_run = true;
            else if (may_hang(verifier, result))
                verifier->stuck = item;
        } else if (verifier->is_dropped[item->check]) {
            item->result = (struct pc_case_result){0};
        } else if (result->verdict != PC_CASE_NOT_RUN && result->verdict != PC_CASE_REFUSED &&
                   pc_verifier_blame(verifier, batch, item, err) < 0) {
            return -1;
        }
    }
    return 0;
}

/* Returns 1 if any case was run. */
static int run_batch(struct pc_verifier *verifier, struct pc_verify_case **listed,
                     struct pc_error *err)
{
    const struct pc_verify_options *options = verifier->options;
    struct pc_verify_case *first = &verifier->planner.plan.cases[0];
    bool is_first = first->result.verdict == PC_CASE_NOT_RUN;
    struct pc_case_batch batch = {.way = verifier->is_direct ? PC_WAY_DIRECT : PC_WAY_PROBED,
                                  .cases = listed,
                                  .shapes = verifier->planner.plan.shapes,
                                  .now_s = pc_verifier_clock_s(verifier),
                                  .is_strict = options->is_quick,
                                  .is_timed_alike = verifier->is_direct,
                                  .on_case = options->is_quick ? NULL : tell_progress,
                                  .context = verifier};

    batch.count = gather(verifier, listed, batch.now_s);
    batch.limit_s = options->time_s * (1 + GRACE - verifier->reserve) - batch.now_s;
    /* With no verdict at all there would be nothing to say. */
    if (is_first && !options->is_quick)
        batch.limit_s =
            fmax(batch.limit_s,
                 verifier->is_direct ? verifier->job.backend->task->test_limit_s : SUSPECT_S);
    if (batch.count == 0 || batch.limit_s < LEAST_TIME_S)
        return 0;
    if (pc_cases_run(&verifier->runner, &batch, err) < 0)
        return -1;

    int has_switched = is_first ? check_first_case(verifier, err) : 0;
    if (has_switched != 0)
        return has_switched;

    bool has_run = false;
    for (size_t i = 0; i < batch.count; i++)
        has_run |= listed[i]->result.verdict != PC_CASE_NOT_RUN;
    return take_results(verifier, &batch, err) < 0 ? -1 : has_run;
}

int pc_verifier_run_cases(struct pc_verifier *verifier, struct pc_error *err)
{
    const struct pc_verify_plan *plan = &verifier->planner.plan;
    struct pc_verify_case **listed =
        pc_arena_array(&verifier->runner.arena, plan->count + DIRECT_REPEATS + MOST_DIRECT_CASES,
                       sizeof(struct pc_verify_case *));
    int result = listed ? pc_arena_check(verifier->arena, err) : pc_fail_memory(err);

    while (result == 0 && (result = run_batch(verifier, listed, err)) > 0)
        result = 0;
    return result;
}

void pc_verifier_count_cases(struct pc_verifier *verifier)
{
    const struct pc_verify_plan *plan = &verifier->planner.plan;

    for (size_t i = 0; i < plan->count; i++) {
        const struct pc_verify_case *item = &plan->cases[i];
        struct pc_coverage *coverage = &verifier->out->coverage[item->check];
        enum pc_case_verdict verdict = item->result.verdict;

        if (verdict == PC_CASE_PASSED)
            coverage->passed++;
        else if (verdict == PC_CASE_REFUSED)
            coverage->excused++;
        else if (!is_possible(verifier, item))
            coverage->obstacle = direct_obstacle;
        else if ((verdict == PC_CASE_NOT_RUN || verdict == PC_CASE_CUT) && !item->is_extra)
            coverage->left++;
    }
}
