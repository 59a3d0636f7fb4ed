#include "flow/score.h"

#include <math.h>

#include "base/text.h"
#include "cli/output.h"
#include "cli/service.h"
#include "load/reference.h"
#include "render/loop/scorecard.h"
#include "store/history/attempt.h"
#include "store/history/best.h"
#include "store/run/manifest.h"

struct score_args {
    const char *gpu, *flops, *bytes, *dtype, *peak_flops, *peak_bandwidth, *task;
    struct pc_output output;
};

#define AT(field) offsetof(struct score_args, field)

static const struct pc_option options[] = {
    {.name = "flops",
     .kind = PC_OPT_TEXT,
     .placeholder = "FORMULA",
     .offset = AT(flops),
     .help = "a shape's operations, from its keys: '2*m*n*k'"},
    {.name = "bytes",
     .kind = PC_OPT_TEXT,
     .placeholder = "FORMULA",
     .offset = AT(bytes),
     .help = "the bytes that it must read and write"},
    {.name = "dtype",
     .kind = PC_OPT_TEXT,
     .placeholder = "TYPE",
     .offset = AT(dtype),
     .choices = pc_roofline_dtypes,
     .help = "the type of the arithmetic (default fp32)"},
    {.name = "gpu",
     .kind = PC_OPT_TEXT,
     .placeholder = "GPU",
     .offset = AT(gpu),
     .help = "the model for the peaks (default: the run's); a local run needs it for first place"},
    {.name = "peak-flops",
     .kind = PC_OPT_TEXT,
     .placeholder = "N",
     .offset = AT(peak_flops),
     .help = "FLOP/s, in place of the published peak"},
    {.name = "peak-bandwidth",
     .kind = PC_OPT_TEXT,
     .placeholder = "N",
     .offset = AT(peak_bandwidth),
     .help = "bytes/s, in place of the published peak"},
    {.name = "task",
     .kind = PC_OPT_PATH,
     .placeholder = "DIR",
     .offset = AT(task),
     .help = "rank as this folder's task.yml does, in place of the leaderboard's own task"},
    PC_FORMAT_OPTION(AT(output), pc_sheet_formats),
    PC_OUTPUT_OPTION(AT(output)),
    {0},
};

enum { RUNS_SEARCHED = 500, BRIEF_WAIT_S = 2 };

static bool has_times(const struct pc_past_run *run)
{
    for (size_t i = 0; !run->run_dir && i < run->shape_count; i++)
        if (!isnan(run->shapes[i].time_ns))
            return true;
    return false;
}

static bool is_same_run(const char *first, const char *second)
{
    char manifests[2][PC_PATH_MAX];
    struct pc_error ignored;

    return pc_path(manifests[0], &ignored, "%s/" PC_MANIFEST, first) == 0 &&
           pc_path(manifests[1], &ignored, "%s/" PC_MANIFEST, second) == 0 &&
           pc_is_same_file(manifests[0], manifests[1]);
}

/* The latest run that left this directory; or with NULL, that has times and is of a real file. */
static int search_runs(struct pc_past_run *out, struct pc_history *history, const char *run_dir,
                       struct pc_error *err)
{
    struct pc_past_runs runs;

    if (pc_history_list(&runs, history, &(struct pc_history_view){0}, RUNS_SEARCHED, err) < 0)
        return -1;
    for (const struct pc_past_run *run = runs.items; run < runs.items + runs.count; run++) {
        if (run_dir ? run->run_dir && is_same_run(run->run_dir, run_dir)
                    : has_times(run) && !run->variant) {
            *out = *run;
            return 1;
        }
    }
    return 0;
}

/* A test or a profile stands for the benchmark of the same source. */
static int find_times(struct pc_past_run *run, struct pc_history *history, struct pc_error *err)
{
    return has_times(run) ? 1 : pc_reference_times_of(run, history, run, err);
}

static int find_latest(struct pc_past_run *out, struct pc_history *history, struct pc_error *err)
{
    int found = pc_history_latest(out, history, err);

    if (found > 0)
        found = out->variant ? 0 : find_times(out, history, err);
    if (found == 0)
        found = search_runs(out, history, NULL, err);
    if (found != 0)
        return found;
    pc_error_set(err, PC_EINPUT, "there is no benchmark in the history of this folder");
    return pc_hint(err, "run 'popcorn try FILE' or 'popcorn submit FILE --mode benchmark' first");
}

static int find_named(struct pc_past_run *out, struct pc_history *history, const char *typed,
                      struct pc_error *err)
{
    bool is_reference = pc_is_reference(typed);
    int found = is_reference ? pc_reference_find(out, history, typed, err)
                             : search_runs(out, history, typed, err);

    if (found == 0 && !is_reference) {
        pc_error_set(err, PC_EINPUT, "'%s' is not a run in the history", typed);
        return pc_hint(err, "name one as @last, @best or @ID; 'popcorn history' lists them");
    }
    if (found >= 0)
        found = find_times(out, history, err);
    if (found != 0)
        return found;
    pc_error_set(err, PC_EINPUT, "the source of '%s' has no benchmark with times", typed);
    return pc_hint(err, "run 'popcorn try FILE' or 'popcorn submit FILE --mode benchmark' first");
}

struct inquiry {
    struct pc_scorecard *card;
    const char *gpu;
    bool is_patient;
};

static int ask_service(struct pc_cli *cli, struct pc_connection *connection, const void *context,
                       struct pc_error *err)
{
    const struct inquiry *inquiry = context;

    (void)cli;
    if (!inquiry->is_patient) {
        connection->service.http.timeout_s = BRIEF_WAIT_S;
        pc_http_restart_clock(&connection->service.http);
    }
    return pc_score_ask_service(inquiry->card, &connection->service, inquiry->gpu, err);
}

static int use_formulas(struct pc_scorecard *card, const struct score_args *args,
                        struct pc_error *err)
{
    const struct pc_formula flops = {args->flops, "FLOP", "--flops"},
                            bytes = {args->bytes, "B", "--bytes"};
    struct pc_roofline_query peaks = {.gpu = args->gpu, .dtype = args->dtype};

    if (pc_parse_peak(&peaks.peak_flops, args->peak_flops, "FLOP/s", "--peak-flops", err) < 0 ||
        pc_parse_peak(&peaks.peak_bandwidth, args->peak_bandwidth, "B/s", "--peak-bandwidth", err) <
            0)
        return -1;
    return pc_score_floors_from_formulas(card, &flops, &bytes, &peaks, err);
}

static int use_task(struct pc_scorecard *card, const char *path, struct pc_error *err)
{
    struct pc_task task = {0};
    int result = pc_task_load(&task, path, err);

    if (result == 0)
        pc_score_use_task(card, &task);
    pc_task_release(&task);
    return result;
}

static int fill(struct pc_cli *cli, struct pc_scorecard *card, struct pc_history *history,
                const struct score_args *args, struct pc_error *err)
{
    const char *typed = cli->operands.count > 0 ? cli->operands.items[0] : NULL;
    struct pc_unfinished later;
    struct pc_past_run run, failure;
    struct pc_error offline;

    if ((typed ? find_named(&run, history, typed, err) : find_latest(&run, history, err)) < 0 ||
        pc_score_begin(card, history, &run, err) < 0 ||
        (args->task && use_task(card, args->task, err) < 0))
        return -1;
    if (!args->flops && !args->bytes)
        pc_score_floors_from_profiles(card, history, &run);
    else if (use_formulas(card, args, err) < 0)
        return -1;
    if (!typed && pc_attempt_find_unfinished(&later, &cli->arena))
        pc_cli_warn(cli, "%s", pc_stale_warning(&cli->arena, &later).message);
    if (!pc_equal(run.outcome, "passed"))
        pc_cli_warn(cli, "@%lld did not pass: %s", run.id, run.error ? run.error : run.outcome);
    else if (pc_history_failure_of(&failure, history, &run.conditions, run.sha256, &offline) > 0)
        pc_cli_warn(cli, "this source failed in @%lld: %s", failure.id,
                    failure.error ? failure.error : failure.outcome);

    bool is_hosted = run.conditions.backend == PC_BACKEND_HOSTED;
    /* A time from the user's own GPU faces the ranking only if --gpu says which. */
    if ((is_hosted || args->gpu) &&
        pc_with_service(cli, PC_ANONYMOUS, ask_service,
                        &(struct inquiry){card, args->gpu, is_hosted}, &offline) < 0)
        pc_cli_note(cli, "first place is not known: %s", offline.message);
    pc_scorecard_total(card);
    if (!pc_equal(run.outcome, "passed"))
        card->score_ns = card->time_ns = NAN;
    return pc_arena_check(&card->arena, err);
}

static int render(const struct pc_page *page, void *card, struct pc_error *err)
{
    if (!page->json)
        return pc_scorecard_print(page->term, card, pc_page_sheet(page), err);
    pc_scorecard_json(page->json, card);
    return 0;
}

static int run(struct pc_cli *cli, const void *parsed, struct pc_error *err)
{
    const struct score_args *args = parsed;
    struct pc_scorecard card = {0};
    struct pc_history *history = NULL;
    struct pc_output to;
    int result = -1;

    if ((args->dtype || args->peak_flops || args->peak_bandwidth) && !args->flops && !args->bytes)
        return pc_fail(err, PC_EUSAGE, "--dtype and the --peak options need --flops or --bytes");
    if (pc_output_choose(&to, cli, &args->output, pc_sheet_formats, err) == 0 &&
        pc_history_open(&history, PC_HISTORY_PATIENT, err) == 0 &&
        fill(cli, &card, history, args, err) == 0)
        result =
            pc_output_write(cli, &to, &(struct pc_result){.render = render, .subject = &card}, err);
    pc_arena_release(&card.arena);
    pc_history_close(history);
    return result;
}

const struct pc_command pc_cmd_score = {
    .name = "score",
    .group = PC_GROUP_READ,
    .summary = "say which shape to work on, and what first place needs",
    .operands = "[RUN]",
    .description =
        "Lists each shape of a benchmark with its best time so far, its floor, and what halving it "
        "would do to the score. RUN is @last, @best, @ID or a run directory; the default is the "
        "benchmark of the file that you last ran.\n"
        "A floor comes from the shape's latest profile, or from --flops and --bytes.",
    .examples = "popcorn score\n"
                "popcorn score @best --flops 'batch*n^3/3' --bytes '8*batch*n^2' --gpu B200",
    .most_operands = 1,
    .options = options,
    .args_size = sizeof(struct score_args),
    .run = run,
};
