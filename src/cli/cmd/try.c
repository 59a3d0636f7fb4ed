#include "flow/try/try.h"
#include "base/os/interrupt.h"
#include "base/text.h"
#include "cli/checks.h"
#include "cli/output.h"
#include "cli/session.h"
#include "cli/show.h"
#include "render/listings/outcome.h"

struct try_args {
    struct pc_try_options options;
    struct pc_place_args place;
    struct pc_capture_args capture;
};

#define AT(field) offsetof(struct try_args, field)

static const struct pc_option options[] = {
    {.name = "profile",
     .kind = PC_OPT_FLAG,
     .offset = AT(options.always_profiles),
     .help = "on the service, profile an edit even if it is not faster"},
    {.name = "no-profile",
     .kind = PC_OPT_FLAG,
     .offset = AT(options.never_profiles),
     .help = "do not profile"},
    {.name = "fresh",
     .kind = PC_OPT_FLAG,
     .offset = AT(options.is_fresh),
     .help = "measure again, even what has not changed"},
    {.kind = PC_OPT_GROUP, .group = pc_place_options, .offset = AT(place)},
    {.kind = PC_OPT_GROUP, .group = pc_capture_options, .offset = AT(capture)},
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
    const struct pc_try *tried = subject;

    if (page->json) {
        pc_try_result_json(page->json, &tried->result);
        if (tried->failed) {
            pc_jsonw_object(page->json, "failure");
            pc_render_outcome_json(page->json, tried->failed);
            pc_jsonw_object_end(page->json);
        }
        return 0;
    }
    if (pc_try_result_print(page->term, &tried->result, err) < 0)
        return -1;
    if (tried->failed)
        print_failure(page->term, tried->failed);
    return 0;
}

static void show_records(struct pc_cli *cli, const struct pc_try *tried)
{
    const struct pc_record *records[] = {&tried->test.record, &tried->benchmark.record,
                                         &tried->profile.record};

    for (size_t i = 0; i < PC_COUNT(records); i++) {
        pc_show_record(cli, records[i]);
        if (records[i]->fault.status != PC_OK)
            return;
    }
}

static int try_in(struct pc_cli *cli, struct pc_session *session, const void *context,
                  struct pc_error *err)
{
    const struct try_args *args = context;
    struct pc_progress progress;
    struct pc_error unprinted;
    struct pc_try tried;
    struct pc_try_options chosen = args->options;

    chosen.is_aimed = args->capture.kernel_name || args->capture.kernel_name_base ||
                      args->capture.launch_count.given;
    pc_interrupt_catch();
    pc_progress_start(&progress, &cli->diag, !cli->no_tui);

    int result = pc_flow_try(&tried, session, &chosen, &progress.observer, err);
    pc_progress_clear(&progress);
    show_records(cli, &tried);
    if (result == 0)
        pc_attempt_recorded(&cli->attempt);
    if (result < 0 && err->status == PC_ERATE_LIMIT && tried.result.card && session->history)
        pc_error_set_hint(err, "the same command goes on from here; %s", err->hint);

    bool has_result = tried.result.test.state != PC_STEP_NOT_RUN ||
                      tried.result.benchmark.state != PC_STEP_NOT_RUN;
    if (has_result && pc_output_print(cli, &(struct pc_result){.render = render, .subject = &tried},
                                      result == 0 ? err : &unprinted) < 0)
        result = -1;
    pc_try_release(&tried);
    return result;
}

static int run(struct pc_cli *cli, const void *parsed, struct pc_error *err)
{
    const struct try_args *args = parsed;
    const struct pc_source_paths paths = {.main = cli->operands.items[0],
                                          .with = args->place.with.items};
    const char *capture = pc_capture_args_first(&args->capture);
    struct pc_submission submission;

    if (args->options.never_profiles && (args->options.always_profiles || capture))
        return pc_fail(err, PC_EUSAGE, "%s cannot be combined with --no-profile",
                       capture ? capture : "--profile");
    if (pc_show_begin(cli, paths.main, NULL, err) < 0)
        return -1;

    int result = pc_cli_load_submission(cli, &submission, &paths, err);
    if (result == 0)
        result = pc_with_loop_session(cli, &submission, &args->place, &args->capture,
                                      &(struct pc_session_work){try_in, args}, err);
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
        "reuses what an unchanged source has passed, and never ranks.\n"
        "On the service it times FILE first, and tests and profiles only a new best, so an edit "
        "that is not faster costs one run of the quota. "
        "The --ncu options are remembered for the shape; --ncu-kernel-name '' forgets them.",
    .examples = "popcorn try submission.py --note 'tiles of 128'\n"
                "popcorn try submission.py --local --benchmark-index 2",
    .least_operands = 1,
    .most_operands = 1,
    .options = options,
    .args_size = sizeof(struct try_args),
    .run = run,
};
