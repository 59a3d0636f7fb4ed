#include "flow/tune/tune.h"
#include "base/os/interrupt.h"
#include "cli/checks.h"
#include "cli/output.h"
#include "cli/session.h"
#include "render/loop/tuning.h"
#include "submission/bundle/bundle.h"
#include "submission/tune/write.h"

struct tune_args {
    struct pc_strings settings;
    struct pc_given_integer max_runs, jobs;
    bool write, fresh;
    struct pc_place_args place;
    struct pc_output output;
};

#define AT(field) offsetof(struct tune_args, field)

enum { MOST_JOBS = 64 };

static const struct pc_option options[] = {
    {.name = "set",
     .kind = PC_OPT_LIST,
     .placeholder = "NAME=VALUES",
     .offset = AT(settings),
     .help = "the values to try for a constant, as in 16,64,128 or 1..3; repeatable"},
    {.name = "max-runs",
     .kind = PC_OPT_INTEGER,
     .placeholder = "N",
     .offset = AT(max_runs),
     .minimum = 1,
     .help = "time N variants; on the service, make at most N runs (needed beyond six)"},
    {.name = "jobs",
     .kind = PC_OPT_INTEGER,
     .placeholder = "N",
     .offset = AT(jobs),
     .minimum = 1,
     .help = "compile N variants at once, or on Slurm and Modal use N GPUs (default up to 4)"},
    {.name = "write",
     .kind = PC_OPT_FLAG,
     .offset = AT(write),
     .help = "put the winner's values into the file, if it is better"},
    {.name = "fresh",
     .kind = PC_OPT_FLAG,
     .offset = AT(fresh),
     .help = "time every variant again, even those that the history has"},
    {.kind = PC_OPT_GROUP, .group = pc_place_options, .offset = AT(place)},
    PC_FORMAT_OPTION(AT(output), pc_sheet_formats),
    {.name = "output",
     .letter = 'o',
     .kind = PC_OPT_OUTPUT,
     .placeholder = "FILE",
     .offset = AT(output.path),
     .help = "also write the result to FILE; tune.html has a plot"},
    {0},
};

struct order {
    const struct tune_args *args;
    struct pc_space space;
    struct pc_output to;
};

static int render(const struct pc_page *page, void *subject, struct pc_error *err)
{
    const struct pc_tuning *tuning = subject;

    if (!page->json)
        return pc_tuning_print(page->term, tuning, pc_page_sheet(page), err);
    pc_tuning_json(page->json, tuning);
    return 0;
}

static int show(struct pc_cli *cli, const struct pc_output *to, const struct pc_result *result,
                struct pc_error *err)
{
    if (to->path && !cli->json && pc_output_print(cli, result, err) < 0)
        return -1;
    return pc_output_write(cli, to, result, err);
}

static int tune_in(struct pc_cli *cli, struct pc_session *session, const void *context,
                   struct pc_error *err)
{
    const struct order *order = context;
    const struct tune_args *args = order->args;
    const struct pc_tune_options chosen = {.max_runs = (size_t)args->max_runs.value,
                                           .workers = (size_t)args->jobs.value,
                                           .is_fresh = args->fresh,
                                           .writes = args->write};
    struct pc_progress progress;
    struct pc_tuning tuning;
    struct pc_error unprinted;

    if (args->jobs.given && !session->target)
        return pc_fail(err, PC_EUSAGE, "--jobs needs --local: the service gets one run at a time");
    pc_interrupt_catch();
    pc_progress_start(&progress, &cli->diag, !cli->no_tui);

    int result = pc_flow_tune(&tuning, &order->space, session, &chosen, &progress.observer, err);
    pc_progress_clear(&progress);
    if (result == 0)
        pc_attempt_recorded(&cli->attempt);
    if (result < 0 && !err->hint[0] && err->status != PC_EKERNEL && tuning.count > 0)
        pc_error_set_hint(err, "the same command goes on from here");
    else if (result < 0 && err->status == PC_ERATE_LIMIT && tuning.count > 0 && session->history)
        pc_error_set_hint(err, "the same command goes on from here; %s", err->hint);

    const struct pc_result shown = {
        .render = render, .subject = &tuning, .failure = result < 0 ? err : NULL};
    if (tuning.count > 0 && show(cli, &order->to, &shown, result == 0 ? err : &unprinted) < 0)
        result = -1;
    pc_tuning_release(&tuning);
    return result;
}

static int tune(struct pc_cli *cli, const struct order *order, struct pc_error *err)
{
    const struct pc_sources *sources = order->space.sources;
    struct pc_submission original;
    int result = pc_bundle(&original, sources->files, sources->count, err);

    if (result == 0 && order->args->write)
        result = pc_space_probe_files(&order->space, err);
    if (result == 0)
        result = pc_with_loop_session(cli, &original, &order->args->place, NULL,
                                      &(struct pc_session_work){tune_in, order}, err);
    pc_submission_release(&original);
    return result;
}

static int run(struct pc_cli *cli, const void *parsed, struct pc_error *err)
{
    const struct tune_args *args = parsed;
    const struct pc_source_paths paths = {cli->operands.items[0], args->place.with.items};
    struct order order = {.args = args};
    struct pc_sources sources;

    if (args->settings.count == 0) {
        pc_error_set(err, PC_EUSAGE, "tune needs --set");
        return pc_hint(err, "name a constant and its values, as in --set TILE=16,64,128");
    }
    if (args->jobs.value > MOST_JOBS)
        return pc_fail(err, PC_EUSAGE, "--jobs takes at most %d", MOST_JOBS);
    if (pc_output_choose(&order.to, cli, &args->output, pc_sheet_formats, err) < 0 ||
        pc_output_probe(order.to.path, err) < 0)
        return -1;

    int result = pc_cli_load_sources(cli, &sources, &paths, err);
    if (result == 0)
        result = pc_space_make(&order.space, &sources, args->settings.items, err);
    if (result == 0)
        result = tune(cli, &order, err);
    pc_space_release(&order.space);
    pc_sources_release(&sources);
    return result;
}

const struct pc_command pc_cmd_tune = {
    .name = "tune",
    .group = PC_GROUP_SUBMIT,
    .summary = "find the fastest values for a file's constants",
    .operands = "FILE",
    .description =
        "Times FILE with other values of its constants, and confirms the winner against the "
        "original. "
        "A constant is a top-level assignment in Python, or a #define or constexpr in CUDA. "
        "A variant that is wrong, crashes, hangs or does not compile cannot win.\n"
        "Of more than 12 variants it times the most promising. The same command resumes a search "
        "that was stopped. It never ranks.",
    .examples =
        "popcorn tune submission.py --local --set TILE=16,64,128 --set STAGES=1..3 --write\n"
        "popcorn tune submission.py --set WARPS=4,8 --benchmark-index 2 -o tune.html",
    .least_operands = 1,
    .most_operands = 1,
    .options = options,
    .args_size = sizeof(struct tune_args),
    .run = run,
};
