/*
 * A case that does not pass is only a suspicion. It becomes a problem once the reference has passed
 * it, and it has been repeated in a fresh process. What it takes to repeat it tells its kind.
 */
#include "flow/verify/verifier.h"

#include <string.h>

#include "analysis/commands/next_command.h"
#include "analysis/verify/pattern.h"
#include "analysis/verify/times.h"
#include "base/text.h"

/* What it means if a kernel that is right on an input fails a probe on it. */
static const struct {
    const char *id, *message;
} probe_faults[PC_VERIFY_CHECKS] = {
    [PC_CHECK_UNWRITTEN] = {"unwritten_memory",
                            "it relies on memory that nothing has written: it fails when its "
                            "output and newly allocated memory start out as NaN or huge numbers"},
    [PC_CHECK_REFILL] = {"stale_result",
                         "it fails when the same buffers get new contents, so it keeps something "
                         "of an earlier input, such as a result cached by its address"},
    [PC_CHECK_OVERWRITE] = {"overwritten_output",
                            "a later call overwrites the output that it has returned"},
    [PC_CHECK_AGAIN] =
        {"second_call",
         "it fails when it is called again on the same buffers, as a benchmark does"},
    [PC_CHECK_REPEATS] = {"unstable",
                          "of many calls on one input, some are wrong: look for a race, "
                          "or for state that builds up"},
    [PC_CHECK_QUEUE] =
        {"untimed_work",
         "some of its work is not ordered with the caller's CUDA queue, or is done after it "
         "returns, so it is not timed, or may read or leave unfinished data"},
};

static bool has_failed(const struct pc_verify_case *item)
{
    enum pc_case_verdict verdict = item->result.verdict;

    return verdict == PC_CASE_WRONG || verdict == PC_CASE_CRASHED || verdict == PC_CASE_HUNG;
}

static bool mentions(const struct pc_case_result *result, const char *words)
{
    return (result->message && strstr(result->message, words)) ||
           (result->output && strstr(result->output, words));
}

/* A library that cannot get the memory for its handle reports an internal error. */
bool pc_ran_out_of_memory(const struct pc_case_result *result)
{
    return mentions(result, "out of memory") || mentions(result, "_STATUS_ALLOC_FAILED") ||
           mentions(result, "Create(handle)");
}

/* A rerun that lacked memory shows nothing about the kernel. */
static bool has_failed_again(const struct pc_verify_case *rerun)
{
    return has_failed(rerun) && !pc_ran_out_of_memory(&rerun->result);
}

static void excuse(struct pc_verifier *verifier, struct pc_verify_case *item, const char *reason)
{
    item->result.verdict = PC_CASE_REFUSED;
    pc_verification_remark(verifier->out, pc_arena_printf(verifier->arena, "Not judged: %s (%s).",
                                                          item->spec, reason));
}

/* After such a problem, any other case could fail by it and be misread. */
static void drop_all(struct pc_verifier *verifier)
{
    for (int check = 0; check < PC_CHECK_MEMCHECK; check++)
        verifier->is_dropped[check] = true;
}

/* `seen` is the run that shows it best. */
static void add_problem(struct pc_verifier *verifier, struct pc_verify_problem problem,
                        const struct pc_verify_case *seen)
{
    const struct pc_case_result *result = &seen->result;
    struct pc_arena *arena = verifier->arena;
    const char *evidence = result->output ? result->output : result->message;

    problem.spec = seen->spec;
    problem.evidence = evidence && *evidence ? pc_arena_copy(arena, evidence) : NULL;
    problem.output =
        pc_wrong_output_explain(arena, seen->spec, pc_json_object(result->facts, "mismatch"));
    if (problem.output && problem.output->pattern)
        problem.message = pc_arena_printf(arena, "%s; %s is %s", problem.message,
                                          problem.output->name, problem.output->pattern);
    pc_verification_add_problem(verifier->out, &problem);
    verifier->is_dropped[problem.check] = true;
    if (problem.check != PC_CHECK_OVERWRITE && problem.check != PC_CHECK_AGAIN &&
        problem.check != PC_CHECK_CHANGES)
        drop_all(verifier);
}

static void blame_probe(struct pc_verifier *verifier, const struct pc_verify_case *item)
{
    add_problem(
        verifier,
        (struct pc_verify_problem){.check = item->check,
                                   .id = probe_faults[item->check].id,
                                   .message = probe_faults[item->check].message,
                                   .next = pc_verifier_next(verifier, "verify", item->spec)},
        item);
}

static const char *input_words(enum pc_check check)
{
    if (check == PC_CHECK_TESTS)
        return "on a test";
    if (check == PC_CHECK_BENCHMARKS)
        return "on a benchmark's input";
    if (check == PC_CHECK_KINDS)
        return "on a test's kind of input at a benchmark's size";
    return "with a new seed";
}

/* It fails on this input, whatever came before. `alone` is the evaluator's own run, or NULL. */
static void blame_input(struct pc_verifier *verifier, const struct pc_verify_case *item,
                        const struct pc_verify_case *alone)
{
    struct pc_arena *arena = verifier->arena;
    struct pc_verify_case seen = *item;
    struct pc_case_result *result = &seen.result;
    bool is_own = item->check < PC_CHECK_SEEDS || item->check == PC_CHECK_KINDS;
    struct pc_verify_problem problem = {
        .check = is_own ? item->check : PC_CHECK_SEEDS,
        .next = pc_verifier_next(verifier, alone ? "submit" : "verify", item->spec)};
    const char *input = input_words(problem.check);
    const char *place = pc_python_place(arena, verifier->job.request.submission,
                                        pc_json_text(result->facts, "place", NULL));

    verifier->cannot_run = result->verdict == PC_CASE_HUNG || pc_equal(result->phase, "import") ||
                           verifier->runner.evaluator.compile_failed;
    if (result->verdict == PC_CASE_WRONG) {
        problem.id = "wrong_output";
        problem.message = pc_arena_printf(arena, "the output is wrong %s", input);
    } else if (result->verdict == PC_CASE_HUNG) {
        problem.id = "hang";
        problem.message = pc_arena_printf(
            arena, "it hangs %s: it was stopped after %.0f s, on a shape that it had passed", input,
            result->stuck_s);
    } else {
        /* The evaluator's run has a compiler's first error, in the user's terms. */
        if (alone && alone->result.verdict == PC_CASE_CRASHED) {
            result->output = alone->result.output;
            if (mentions(&alone->result, "compil"))
                result->message = alone->result.message;
        }
        if (!result->message)
            result->message = "no reason is known";
        problem.id = "crash";
        problem.message = pc_arena_printf(arena, "it fails %s%s%s: %.*s", input,
                                          place ? ", at " : "", place ? place : "",
                                          (int)strcspn(result->message, "\n"), result->message);
    }
    add_problem(verifier, problem, &seen);
}

/* Returns 1 if the evaluator fails it after the case before it, or after the first one. */
static int blame_order(struct pc_verifier *verifier, const struct pc_case_batch *batch,
                       const struct pc_verify_case *item, struct pc_error *err)
{
    const struct pc_verify_case *earlier[2] = {NULL, NULL};

    for (size_t i = 0; i < batch->count && batch->cases[i] != item; i++) {
        if (batch->cases[i]->result.verdict != PC_CASE_PASSED)
            continue;
        if (!earlier[1])
            earlier[1] = batch->cases[i];
        else
            earlier[0] = batch->cases[i];
    }
    for (size_t i = 0; i < PC_COUNT(earlier); i++) {
        if (!earlier[i])
            continue;

        struct pc_verify_case pair[] = {
            pc_plan_variant(&verifier->planner, earlier[i], PC_CHECK_ORDER),
            pc_plan_variant(&verifier->planner, item, PC_CHECK_ORDER)};
        const char *const specs[] = {pair[0].spec, pair[1].spec};
        if (pc_verifier_rerun(verifier, PC_WAY_DIRECT, pair, PC_COUNT(pair), err) < 0)
            return -1;
        if (!has_failed_again(&pair[1]))
            continue;
        add_problem(verifier,
                    (struct pc_verify_problem){
                        .check = PC_CHECK_ORDER,
                        .id = "order",
                        .message = pc_arena_printf(verifier->arena,
                                                   "it is right alone, and fails after '%s': it "
                                                   "keeps something from one call to the next",
                                                   specs[0]),
                        .next = pc_next_on_specs(verifier->arena, &verifier->job.request.origin,
                                                 "submit", specs, PC_COUNT(specs))},
                    item);
        return 1;
    }
    return 0;
}

/* Returns 1 if it fails this check on the same input in a fresh process, and the reference not. */
static int blame_if_it_fails(struct pc_verifier *verifier, const struct pc_verify_case *item,
                             enum pc_check check, struct pc_error *err)
{
    struct pc_verify_case again = pc_plan_variant(&verifier->planner, item, check), control = again;

    if (pc_verifier_rerun(verifier, PC_WAY_PROBED, &again, 1, err) < 0)
        return -1;
    if (!has_failed_again(&again))
        return 0;
    if (check != item->check && pc_verifier_control(verifier, &control, 1, err) < 0)
        return -1;
    if (has_failed(&control))
        return 0;
    if (pc_check_is_plain(check))
        blame_input(verifier, &again, NULL);
    else
        blame_probe(verifier, &again);
    return 1;
}

/* The input alone does not make it fail. */
static int find_cause(struct pc_verifier *verifier, const struct pc_case_batch *batch,
                      struct pc_verify_case *item, struct pc_error *err)
{
    static const enum pc_check suspects[] = {PC_CHECK_UNWRITTEN, PC_CHECK_REFILL, PC_CHECK_QUEUE};
    int found = 0;

    for (size_t i = 0; found == 0 && !verifier->is_direct && i < PC_COUNT(suspects); i++)
        if (suspects[i] != item->check)
            found = blame_if_it_fails(verifier, item, suspects[i], err);
    if (found == 0)
        found = blame_order(verifier, batch, item, err);
    if (found != 0)
        return found < 0 ? -1 : 0;

    /* A verdict of the checker's stands. A crash that does not recur may be the machine's. */
    if (item->result.verdict != PC_CASE_WRONG && !mentions(&item->result, "illegal")) {
        excuse(verifier, item,
               pc_arena_printf(verifier->arena, "it stopped once, and not again: %.200s",
                               item->result.message ? item->result.message : "a hang"));
        return 0;
    }
    add_problem(verifier,
                (struct pc_verify_problem){.check = PC_CHECK_REPEATS,
                                           .id = probe_faults[PC_CHECK_REPEATS].id,
                                           .message =
                                               "it failed once, and not when that was repeated: "
                                               "look for a race, or for state that builds up",
                                           .next = pc_verifier_next(verifier, "verify", NULL)},
                item);
    return 0;
}

/* Whether the reference's run of the case takes the blame off the kernel. */
static bool is_excused_by(struct pc_verifier *verifier, struct pc_verify_case *item,
                          const struct pc_verify_case *control)
{
    enum pc_case_verdict verdict = control->result.verdict;
    bool has_no_control = verdict == PC_CASE_UNFIT;

    if (verdict == PC_CASE_PASSED)
        return false;
    if (has_no_control && item->check == PC_CHECK_AGAIN) {
        excuse(verifier, item,
               "a second call on the same buffers fails, and no reference shows whether it may");
    } else if (has_no_control && verifier->is_direct && item->check == PC_CHECK_KINDS &&
               item->result.verdict == PC_CASE_CRASHED) {
        excuse(verifier, item, "the program stopped, perhaps in the task's generator");
    } else if (has_no_control) {
        return false;
    } else if (verdict == PC_CASE_CUT || verdict == PC_CASE_NOT_RUN) {
        excuse(verifier, item, "it failed, but there was no time to try the reference");
    } else {
        item->result.verdict = PC_CASE_REFUSED;
    }
    if (!pc_check_is_plain(item->check))
        verifier->is_dropped[item->check] = true;
    return true;
}

int pc_verifier_blame(struct pc_verifier *verifier, const struct pc_case_batch *batch,
                      struct pc_verify_case *item, struct pc_error *err)
{
    struct pc_verify_case control = *item;
    struct pc_verify_case alone = pc_plan_variant(&verifier->planner, item, PC_CHECK_SEEDS);
    bool is_plain = pc_check_is_plain(item->check);

    pc_observe_stage(verifier->observer, "looking into a case that did not pass");
    if (pc_ran_out_of_memory(&item->result)) {
        excuse(verifier, item, "the GPU's memory ran out");
        return 0;
    }
    if (!pc_equal(item->result.phase, "import")) {
        if (pc_verifier_control(verifier, &control, 1, err) < 0)
            return -1;
        if (is_excused_by(verifier, item, &control))
            return 0;
    }
    if (is_plain && item->result.verdict == PC_CASE_HUNG && !verifier->is_direct) {
        blame_input(verifier, item, item);
        return 0;
    }
    if (!pc_case_ended_its_process(item) &&
        pc_verifier_rerun(verifier, PC_WAY_DIRECT, &alone, 1, err) < 0)
        return -1;
    if (has_failed_again(&alone)) {
        blame_input(verifier, is_plain || item->result.facts ? item : &alone, &alone);
        return 0;
    }
    if (item->check == PC_CHECK_REPEATS && item->result.verdict == PC_CASE_WRONG) {
        blame_probe(verifier, item);
        return 0;
    }

    /* The evaluator by itself may have had another input, if it draws part of that by chance. */
    int found = 0;
    if (!verifier->is_direct &&
        (item->result.verdict == PC_CASE_WRONG || alone.result.verdict != PC_CASE_PASSED))
        found = blame_if_it_fails(verifier, item, is_plain ? item->check : PC_CHECK_SEEDS, err);
    if (found == 0 && !verifier->is_direct && probe_faults[item->check].id)
        found = blame_if_it_fails(verifier, item, item->check, err);
    if (found != 0)
        return found < 0 ? -1 : 0;
    return find_cause(verifier, batch, item, err);
}

static void blame_change(struct pc_verifier *verifier, const struct pc_verify_case *item,
                         const char *name)
{
    struct pc_arena *arena = verifier->arena;

    verifier->is_dropped[PC_CHECK_AGAIN] = verifier->is_dropped[PC_CHECK_TIMING] = true;
    if (!pc_json_text(item->result.facts, "reference", NULL)) {
        pc_verification_remark(
            verifier->out,
            pc_arena_printf(arena, "It changes %s. No reference shows whether that is meant.",
                            name));
        return;
    }
    add_problem(verifier,
                (struct pc_verify_problem){
                    .check = PC_CHECK_CHANGES,
                    .id = "changed_input",
                    .message = pc_arena_printf(arena,
                                               "it changes its input %s, which the reference "
                                               "leaves as it is, so a benchmark's later calls get "
                                               "other data",
                                               name),
                    .next = pc_verifier_next(verifier, "verify", item->spec)},
                item);
}

void pc_verifier_judge_pass(struct pc_verifier *verifier, struct pc_verify_case *item)
{
    const cJSON *facts = item->result.facts;
    size_t before = verifier->out->problem_count;

    if (pc_json_text(facts, "changed", NULL))
        blame_change(verifier, item, pc_json_text(facts, "changed", NULL));
    if (pc_json_true(facts, "is_lazy"))
        add_problem(
            verifier,
            (struct pc_verify_problem){.check = PC_CHECK_QUEUE,
                                       .id = probe_faults[PC_CHECK_QUEUE].id,
                                       .message = "it returns a tensor class of its own, whose "
                                                  "code runs after the call and is not timed",
                                       .next = pc_verifier_next(verifier, "verify", item->spec)},
            item);
    if (pc_json_true(facts, "differs"))
        pc_verification_remark(verifier->out,
                               "Calls on one input do not all give the same bits, as "
                               "with atomics. The checker passes the furthest.");
    if (verifier->out->problem_count > before)
        item->result.verdict = PC_CASE_WRONG;
}
