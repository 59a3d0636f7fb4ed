#include "flow/try.h"
#include "base/text.h"
#include "cli/checks.h"
#include "cli/output.h"
#include "cli/show.h"
#include "cli/venue.h"
#include "render/listings/outcome.h"

static const struct pc_option options[] = {
    {.kind = PC_OPT_GROUP, .group = pc_venue_options},
    {0},
};

enum { EVIDENCE_BYTES = 1200 };

static const struct pc_case *first_failure(const struct pc_outcome *outcome)
{
    const struct pc_cases *cases =
        outcome->mode == PC_MODE_TEST ? &outcome->tests : &outcome->benchmarks;

    for (size_t i = 0; i < cases->count; i++)
        if (!cases->items[i].passed && cases->items[i].detail)
            return &cases->items[i];
    return NULL;
}

static void print_failure(struct pc_term *term, const struct pc_outcome *outcome)
{
    const struct pc_case *item = first_failure(outcome);
    const char *evidence = item ? item->detail : pc_execution_evidence(&outcome->failed);

    if (item && item->spec)
        pc_print(term, "  on %.200s\n", item->spec);
    if (*evidence && !outcome->first_error)
        pc_print_quoted(term, pc_last_lines(evidence, EVIDENCE_BYTES));
}

static int render(const struct pc_page *page, void *subject, struct pc_error *err)
{
    const struct pc_try *result = subject;

    if (page->json) {
        pc_try_result_json(page->json, &result->tried);
        if (result->failed) {
            pc_jsonw_object(page->json, "failure");
            pc_render_outcome_json(page->json, result->failed);
            pc_jsonw_object_end(page->json);
        }
        return 0;
    }
    if (pc_try_result_print(page->term, &result->tried, err) < 0)
        return -1;
    if (result->failed)
        print_failure(page->term, result->failed);
    return 0;
}

static int try_at(struct pc_cli *cli, const struct pc_venue *venue, struct pc_progress *progress,
                  const void *context, struct pc_error *err)
{
    const struct pc_venue_args *args = context;
    struct pc_error unprinted;
    struct pc_try tried;
    int result = pc_flow_try(&tried, venue, args->fresh, &progress->observer, err);

    pc_progress_clear(progress);
    pc_show_record(cli, tried.benchmark.record.entry.mode ? &tried.benchmark.record
                                                          : &tried.test.record);
    if (result == 0)
        pc_attempt_recorded(&cli->attempt);
    if (tried.tried.test.state != PC_STEP_NOT_RUN &&
        pc_output_print(cli, &(struct pc_result){.render = render, .subject = &tried},
                        result == 0 ? err : &unprinted) < 0)
        result = -1;
    pc_try_release(&tried);
    return result;
}

static int run(struct pc_cli *cli, const void *parsed, struct pc_error *err)
{
    const struct pc_venue_args *args = parsed;
    const struct pc_source_paths paths = {.main = cli->operands.items[0], .with = args->with.items};
    struct pc_submission submission;

    if (pc_show_begin(cli, paths.main, NULL, err) < 0)
        return -1;

    int result = pc_cli_load_submission(cli, &submission, &paths, err);
    if (result == 0)
        result = pc_with_venue(cli, args, &submission, try_at, args, err);
    pc_submission_release(&submission);
    return result;
}

const struct pc_command pc_cmd_try = {
    .name = "try",
    .group = PC_GROUP_SUBMIT,
    .summary = "test, time and profile a change, and compare it with the best so far",
    .operands = "FILE",
    .description =
        "Tests FILE, times it, and profiles the shape with most to gain. One screen says whether "
        "it is "
        "faster than the best so far, why, and what to do next. It stops at the first failure, "
        "reuses what an unchanged source has passed, and never ranks.",
    .examples = "popcorn try submission.py --note 'tiles of 128'\n"
                "popcorn try submission.py --local --benchmark-index 2",
    .least_operands = 1,
    .most_operands = 1,
    .options = options,
    .args_size = sizeof(struct pc_venue_args),
    .run = run,
};
