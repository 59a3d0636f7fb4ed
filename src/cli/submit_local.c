#include "cli/submit_local.h"

#include "analysis/values/quantity.h"
#include "base/os/clock.h"
#include "base/os/interrupt.h"
#include "cli/show.h"
#include "cli/submit.h"
#include "cli/venue.h"
#include "flow/backend_local.h"
#include "flow/evaluate.h"
#include "render/listings/outcome.h"
#include "render/page/units.h"
#include "render/report/roofline.h"

#define AT(field) offsetof(struct pc_local_args, field)

const struct pc_option pc_local_options[] = {
    {.name = "task",
     .kind = PC_OPT_PATH,
     .placeholder = "DIR",
     .offset = AT(task),
     .help = "with --local: the folder of a task.yml, in place of the leaderboard's own task"},
    {.kind = PC_OPT_GROUP, .group = pc_target_options, .offset = AT(target)},
    {.name = "sanitize",
     .kind = PC_OPT_FLAG,
     .offset = AT(sanitize),
     .help = "with --local: run the tests under compute-sanitizer, and name the faulty line"},
    {.name = "flops",
     .kind = PC_OPT_TEXT,
     .placeholder = "N",
     .offset = AT(flops),
     .help =
         "with --local --profile: the shape's FLOPs, for an analytical verdict if ncu cannot run"},
    {.name = "bytes",
     .kind = PC_OPT_TEXT,
     .placeholder = "N",
     .offset = AT(bytes),
     .help = "with --flops: the bytes that the shape must move"},
    {.name = "dtype",
     .kind = PC_OPT_TEXT,
     .placeholder = "TYPE",
     .offset = AT(dtype),
     .choices = pc_roofline_dtypes,
     .help = "with --flops: their type (default fp32)"},
    {0},
};

struct submission {
    struct pc_cli *cli;
    const struct pc_submit_args *args;
    struct pc_request request;

    struct pc_task task;
    struct pc_target target;
    struct pc_local_backend backend;
    struct pc_roofline_query query;
};

static const char *first_roofline_option(const struct pc_local_args *args)
{
    if (args->flops)
        return "--flops";
    if (args->bytes)
        return "--bytes";
    return args->dtype ? "--dtype" : NULL;
}

const char *pc_local_args_first(const struct pc_local_args *args)
{
    const char *flag = args->task ? "--task" : pc_target_args_first(&args->target);

    if (!flag && args->sanitize)
        return "--sanitize";
    return flag ? flag : first_roofline_option(args);
}

static int read_roofline_options(struct submission *local, struct pc_error *err)
{
    const struct pc_local_args *own = &local->args->own;
    const char *flag = first_roofline_option(own);

    if (!flag)
        return 0;
    if (local->request.mode != PC_MODE_PROFILE)
        return pc_fail(err, PC_EUSAGE, "%s applies only to a profile; see 'popcorn roofline'",
                       flag);
    if (!own->flops || !own->bytes)
        return pc_fail(err, PC_EUSAGE, "%s needs %s", flag, own->flops ? "--bytes" : "--flops");
    if (local->request.origin.capture.benchmark_index == PC_ALL_BENCHMARKS &&
        local->task.benchmarks.count > 1)
        return pc_fail(err, PC_EUSAGE,
                       "--flops and --bytes describe one shape: choose it with --benchmark-index");
    local->query.dtype = own->dtype;
    if (pc_parse_amount(&local->query.flops, own->flops, "FLOP", "--flops", err) < 0 ||
        pc_parse_amount(&local->query.bytes, own->bytes, "B", "--bytes", err) < 0)
        return -1;
    if (local->query.flops + local->query.bytes <= 0)
        return pc_fail(err, PC_EUSAGE, "--flops and --bytes cannot both be zero");
    return 0;
}

struct estimate {
    long long index;
    const char *spec;
    struct pc_error cause; /* of the profiler's failure */
    struct pc_roofline roofline;
};

static int render_estimate(const struct pc_page *page, void *subject, struct pc_error *err)
{
    const struct estimate *estimate = subject;
    struct pc_jsonw *w = page->json;

    (void)err;
    if (!w) {
        pc_print(page->term, "benchmark.%lld: %s (timed locally, not profiled)\n", estimate->index,
                 estimate->spec);
        pc_roofline_print(page->term, &estimate->roofline, 2);
        return 0;
    }
    pc_jsonw_object(w, "analytical");
    pc_jsonw_integer(w, "index", estimate->index);
    pc_jsonw_text(w, "spec", estimate->spec);
    pc_jsonw_text(w, "profiler_error", estimate->cause.message);
    pc_roofline_json(w, &estimate->roofline);
    pc_jsonw_object_end(w);
    return 0;
}

/* `err` holds the profiler's failure. */
static int fall_back(struct submission *local, const struct pc_job *job, struct pc_error *err)
{
    struct pc_cli *cli = local->cli;
    long long asked = local->request.origin.capture.benchmark_index;
    struct estimate estimate = {.index = asked == PC_ALL_BENCHMARKS ? 0 : asked, .cause = *err};
    const struct pc_result shown = {.render = render_estimate, .subject = &estimate};
    struct pc_progress progress;
    struct pc_outcome outcome;

    pc_cli_warn(cli, "%s", estimate.cause.message);
    pc_cli_note(cli, "timing the shape instead, for an analytical verdict");
    estimate.spec = local->task.benchmarks.specs[estimate.index];
    /* A name that was typed, unlike one in a directive, may stand in for one that is not known. */
    local->query.gpu = local->args->gpu;
    pc_interrupt_catch();
    pc_progress_start(&progress, &cli->diag, !cli->no_tui);

    int result =
        pc_flow_estimate(&estimate.roofline, &outcome, job, &local->query, &progress.observer, err);
    pc_progress_clear(&progress);
    pc_render_program_output(&cli->diag, &outcome.failed);
    if (result == 0)
        result = pc_output_print(cli, &shown, err);
    if (result == 0)
        result = pc_output_save(cli, local->args->wait.output, &shown, err);
    pc_outcome_release(&outcome);
    return result;
}

static int profile(struct submission *local, struct pc_job *job, struct pc_error *err)
{
    const struct pc_local_args *own = &local->args->own;
    const struct pc_profile_view view = {
        .title = pc_arena_printf(&local->cli->arena, "Local profile: %s on %s",
                                 local->request.origin.leaderboard, local->target.name),
        .output = local->args->wait.output,
    };

    job->request.origin.target = own->target.on;
    job->request.counts_flops = own->flops != NULL;
    if (pc_show_profile(local->cli, job, &view, err) == 0)
        return 0;
    return own->flops && err->status == PC_EPROFILER ? fall_back(local, job, err) : -1;
}

static int run_job(struct submission *local, struct pc_error *err)
{
    const struct pc_wait_args *wait = &local->args->wait;
    struct pc_job job = pc_submit_job(&local->backend.backend, &local->request, local->args);

    pc_local_backend_init(&local->backend, &local->task, &local->target);
    local->backend.expected_gpu = job.request.origin.gpu;
    job.request.origin.gpu = NULL;
    if (wait->timeout.given)
        local->target.deadline = pc_now() + wait->timeout.value;
    if (job.request.mode == PC_MODE_PROFILE)
        return profile(local, &job, err);
    return pc_show_evaluation(local->cli, &job, wait->output, err);
}

int pc_submit_local(struct pc_cli *cli, const struct pc_submit_args *args,
                    const struct pc_request *request, struct pc_error *err)
{
    struct submission local = {.cli = cli, .args = args, .request = *request};
    int result = -1;

    if (pc_target_from_args(&local.target, &args->own.target, err) == 0 &&
        pc_cli_load_task(cli, &local.task, &local.request.origin, args->own.task, err) == 0 &&
        pc_local_check(&local.request, &local.task, err) == 0 &&
        read_roofline_options(&local, err) == 0)
        result = run_job(&local, err);
    pc_task_release(&local.task);
    return result;
}
