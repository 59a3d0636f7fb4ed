#include <string.h>

#include "base/text.h"
#include "cli/ask.h"
#include "cli/checks.h"
#include "cli/service.h"
#include "cli/show.h"
#include "cli/submit.h"
#include "cli/venue.h"

#define AT(field) offsetof(struct pc_submit_args, field)
#define BREV_GPU "B200_Brev"
#define PROFILE_GPU "B200"

enum { LONGEST_KERNEL_FILTER = 1024 };

static const char *const name_bases[] = {"function", "demangled", "mangled", NULL};

static const struct pc_option options[] = {
    {.name = "leaderboard",
     .kind = PC_OPT_TEXT,
     .placeholder = "NAME",
     .offset = AT(leaderboard),
     .help = "the leaderboard (default: the file's #!POPCORN leaderboard line)"},
    {.name = "gpu",
     .kind = PC_OPT_TEXT,
     .placeholder = "NAME",
     .offset = AT(gpu),
     .help = "the GPU (default: the file's #!POPCORN gpu line, else B200 for a profile)"},
    {.name = "mode",
     .kind = PC_OPT_TEXT,
     .placeholder = "MODE",
     .offset = AT(mode),
     .choices = pc_mode_names,
     .keeps_spelling = true,
     .help = "what to run"},
    {.kind = PC_OPT_GROUP, .group = pc_with_options, .offset = AT(with)},
    {.name = "profile",
     .kind = PC_OPT_FLAG,
     .offset = AT(profile),
     .help = "capture each shape with Nsight Compute; the same as --mode profile"},
    {.name = "profile-brev",
     .kind = PC_OPT_FLAG,
     .offset = AT(profile_brev),
     .help = "profile on the Brev service at POPCORN_BREV_PROFILER_URL"},
    {.name = "benchmark-index",
     .kind = PC_OPT_INTEGERS,
     .placeholder = "N",
     .offset = AT(shapes),
     .help =
         "profile only this shape; with --local, benchmark only those given; see 'popcorn shapes'"},
    {.name = "ncu-kernel-name",
     .kind = PC_OPT_TEXT,
     .placeholder = "NAME",
     .offset = AT(kernel_name),
     .help = "capture only this kernel, or those that match regex:PATTERN"},
    {.name = "ncu-kernel-name-base",
     .kind = PC_OPT_TEXT,
     .placeholder = "BASE",
     .offset = AT(kernel_name_base),
     .choices = name_bases,
     .help = "which form of the name to match"},
    {.name = "ncu-launch-count",
     .kind = PC_OPT_INTEGER,
     .placeholder = "N",
     .offset = AT(launch_count),
     .minimum = 1,
     .help = "capture up to N launches of each shape (default 10)"},
    {.name = "warmup",
     .kind = PC_OPT_INTEGER,
     .placeholder = "N",
     .offset = AT(warmup),
     .help = "call the kernel N times before the captured call (default 1 where popcorn opens the "
             "range)"},
    {.name = "no-wrap",
     .kind = PC_OPT_FLAG,
     .offset = AT(no_wrap),
     .help = "profile the file as it is, even if the evaluator opens no NVTX range"},
    {.kind = PC_OPT_GROUP, .group = pc_wait_options, .offset = AT(wait)},
    {.name = "wait-for-quota",
     .kind = PC_OPT_FLAG,
     .offset = AT(wait_for_quota),
     .help = "if the hourly quota is used up, sleep until it clears and submit then"},
    {.name = "detach",
     .kind = PC_OPT_FLAG,
     .offset = AT(detach),
     .help = "print the job's id and return; see 'popcorn wait'"},
    {.name = "no-check",
     .kind = PC_OPT_FLAG,
     .offset = AT(no_check),
     .help = "upload without the checks of 'popcorn check', or for a profile mode"},
    {.name = "local",
     .kind = PC_OPT_FLAG,
     .offset = AT(local),
     .help = "run on your own GPU, with no account and no ranking"},
    {.kind = PC_OPT_GROUP, .group = pc_local_options, .offset = AT(own)},
    {0},
};

/* The request as it is pieced together from flags, directives and answers. */
struct draft {
    const struct pc_submit_args *args;
    struct pc_request request;
    bool has_mode;
};

static bool is_profile(const struct draft *draft)
{
    return draft->has_mode && draft->request.mode == PC_MODE_PROFILE;
}

static bool is_brev(const struct draft *draft)
{
    return draft->args->profile_brev || (is_profile(draft) && !draft->args->local &&
                                         pc_equal(draft->request.origin.gpu, BREV_GPU));
}

static int read_mode(struct draft *draft, struct pc_error *err)
{
    const struct pc_submit_args *args = draft->args;
    const char *spelling = args->profile ? "--profile" : "--profile-brev";
    const char *flag = args->profile || args->profile_brev ? spelling : NULL;
    const char *implied = args->own.sanitize && !flag ? "test" : "profile";
    char name[16];

    draft->has_mode = flag || args->mode || args->own.sanitize;
    draft->request.sanitize = args->own.sanitize;
    draft->request.unchecked = args->no_check;
    pc_copy(name, sizeof name, args->mode ? args->mode : implied);
    pc_lower(name);
    pc_mode_parse(name, &draft->request.mode);
    if (flag && draft->request.mode != PC_MODE_PROFILE)
        return pc_fail(err, PC_EUSAGE, "%s cannot be combined with --mode %s", flag, name);
    if (draft->request.mode == PC_MODE_LEADERBOARD && !pc_equal(name, args->mode)) {
        pc_error_set(err, PC_EUSAGE, "write --mode leaderboard in lower case");
        return pc_hint(err, "safety hooks look for that exact text before a ranked submission");
    }
    return 0;
}

static int read_capture_options(struct draft *draft, struct pc_error *err)
{
    const struct pc_submit_args *args = draft->args;

    draft->request.origin.capture = (struct pc_capture_options){
        .benchmark_index = args->shapes.count > 0 ? args->shapes.items[0] : PC_ALL_BENCHMARKS,
        .kernel_name = args->kernel_name && *args->kernel_name ? args->kernel_name : NULL,
        .kernel_name_base = args->kernel_name_base,
        .launch_count = args->launch_count.value,
    };
    draft->request.origin.range = (struct pc_range_options){
        .no_wrap = args->no_wrap, .has_warmup = args->warmup.given, .warmup = args->warmup.value};
    if (args->kernel_name && strlen(args->kernel_name) > LONGEST_KERNEL_FILTER)
        return pc_fail(err, PC_EUSAGE, "--ncu-kernel-name takes at most %d characters",
                       LONGEST_KERNEL_FILTER);
    return 0;
}

static const char *first_result_option(const struct pc_wait_args *wait)
{
    if (wait->output)
        return "--output";
    if (wait->artifacts_dir)
        return "--artifacts-dir";
    return wait->note ? "--note" : NULL;
}

static const char *first_range_option(const struct pc_submit_args *args)
{
    if (args->warmup.given)
        return "--warmup";
    return args->no_wrap ? "--no-wrap" : NULL;
}

/* Only a benchmark of our own can be limited: the service times every shape. */
static void limit_benchmark(struct draft *draft)
{
    const struct pc_submit_args *args = draft->args;

    if (!args->local || !draft->has_mode || draft->request.mode != PC_MODE_BENCHMARK)
        return;
    draft->request.origin.capture.benchmark_index = PC_ALL_BENCHMARKS;
    draft->request.shapes = args->shapes.items;
    draft->request.shape_count = args->shapes.count;
}

static int refuse_misfits(const struct draft *draft, struct pc_error *err)
{
    const struct pc_submit_args *args = draft->args;
    const char *capture = pc_capture_options_first(&draft->request.origin.capture);
    const char *range = first_range_option(args);
    const char *own = pc_local_args_first(&args->own);
    const char *for_wait = first_result_option(&args->wait);
    bool no_profile = draft->has_mode && !is_profile(draft);
    const struct {
        bool applies;
        const char *option, *reason;
    } misfits[] = {
        {args->profile && args->profile_brev, "--profile",
         "cannot be combined with --profile-brev"},
        {args->local && args->profile_brev, "--profile-brev", "cannot be combined with --local"},
        {args->local && args->detach, "--detach", "cannot be combined with --local"},
        {args->local && args->wait_for_quota, "--wait-for-quota",
         "cannot be combined with --local"},
        {args->local && args->wait.idle_timeout.given, "--idle-timeout",
         "cannot be combined with --local"},
        {args->no_check && (args->local || is_brev(draft)), "--no-check",
         "applies only to the hosted API"},
        {own && !args->local, own, "needs --local"},
        {args->shapes.count > 1 && draft->has_mode && is_profile(draft), "--benchmark-index",
         "is given twice, and a profile takes one shape or all of them"},
        {capture && no_profile, capture, "applies only to a profile; use --profile"},
        {range && no_profile, range, "applies only to a profile; use --profile"},
        {range && is_brev(draft), range, "does not apply to the Brev profiler"},
        {args->no_wrap && args->warmup.value > 0, "--warmup", "cannot be combined with --no-wrap"},
        {args->own.sanitize && draft->request.mode != PC_MODE_TEST, "--sanitize",
         "applies only to --mode test"},
        {args->wait.artifacts_dir && no_profile, "--artifacts-dir", "applies only to a profile"},
        {args->detach && is_profile(draft) && !is_brev(draft), "--detach",
         "cannot apply to a hosted profile: the service cancels it when popcorn hangs up"},
        {args->detach && for_wait, for_wait,
         "cannot be combined with --detach; give it to 'popcorn wait'"},
    };

    for (size_t i = 0; i < PC_COUNT(misfits); i++)
        if (misfits[i].applies)
            return pc_fail(err, PC_EUSAGE, "%s %s", misfits[i].option, misfits[i].reason);
    return 0;
}

static int choose_mode(struct pc_cli *cli, struct draft *draft, struct pc_error *err)
{
    bool may_rank = draft->args->local || !pc_env_flag("POPCORN_FORBID_RANKED");

    if (!draft->has_mode && pc_ask_mode(cli, may_rank, &draft->request.mode, err) < 0)
        return -1;
    draft->has_mode = true;
    if (draft->request.mode == PC_MODE_LEADERBOARD && !may_rank) {
        pc_error_set(err, PC_EUSAGE, "POPCORN_FORBID_RANKED forbids a ranked submission");
        return pc_hint(err, "--mode benchmark gives the times without ranking them");
    }
    limit_benchmark(draft);
    return refuse_misfits(draft, err);
}

static int submit_online(struct pc_cli *cli, struct pc_connection *connection, const void *context,
                         struct pc_error *err)
{
    struct draft draft = *(const struct draft *)context;
    struct pc_request *request = &draft.request;

    if (pc_cli_can_prompt(cli) && pc_account_require(&connection->identity, err) < 0)
        return -1;
    if (pc_ask_destination(cli, &connection->service, request, !is_profile(&draft), err) < 0 ||
        choose_mode(cli, &draft, err) < 0)
        return -1;
    if (is_brev(&draft)) {
        if (draft.args->gpu &&
            !pc_starts_with(request->origin.gpu ? request->origin.gpu : "", PROFILE_GPU))
            pc_cli_note(cli, "the Brev profiler has only B200s, so --gpu changes nothing");
        request->origin.gpu = BREV_GPU;
    } else if (!request->origin.gpu) {
        request->origin.gpu = PROFILE_GPU;
    }
    if (!is_brev(&draft) && !draft.args->no_check &&
        pc_cli_check(cli, request->submission, request->origin.leaderboard, err) < 0)
        return -1;
    if (pc_account_require(&connection->identity, err) < 0)
        return -1;
    return is_brev(&draft) ? pc_submit_brev(cli, connection, draft.args, request, NULL, err)
                           : pc_submit_hosted(cli, connection, draft.args, request, err);
}

/* The Rust client pins its runs on Modal with these. Whoever sets one expects that revision. */
static void warn_of_revisions(struct pc_cli *cli)
{
    static const char *const variables[] = {"POPCORN_REFERENCE_KERNELS_REF",
                                            "POPCORN_KERNELBOT_REF"};

    for (size_t i = 0; i < PC_COUNT(variables); i++)
        if (pc_env(variables[i]))
            pc_cli_warn(cli,
                        "%s has no effect; to pin a problem, check that revision out and use "
                        "--local --task DIR",
                        variables[i]);
}

static int submit(struct pc_cli *cli, struct draft *draft, struct pc_error *err)
{
    const struct pc_submit_args *args = draft->args;
    const struct pc_venue_args place = {.leaderboard = args->leaderboard,
                                        .gpu = args->gpu,
                                        .with = args->with,
                                        .local = args->local || args->profile_brev,
                                        .target = args->own.target};

    limit_benchmark(draft);
    if (pc_note_invocation(cli, &draft->request, &place, args->no_check ? "--no-check" : NULL,
                           err) < 0 ||
        pc_read_destination(cli, &draft->request, &place, err) < 0 ||
        refuse_misfits(draft, err) < 0)
        return -1;
    warn_of_revisions(cli);
    if (!draft->args->local)
        return pc_with_service(cli, PC_ID_IF_ANY, submit_online, draft, err);
    if (choose_mode(cli, draft, err) < 0)
        return -1;
    return pc_submit_local(cli, draft->args, &draft->request, err);
}

static int run(struct pc_cli *cli, const void *args, struct pc_error *err)
{
    struct pc_submission submission;
    struct draft draft = {.args = args, .request = {.submission = &submission}};

    if (pc_show_begin(cli, cli->operands.items[0], draft.args->wait.output, err) < 0 ||
        read_mode(&draft, err) < 0 || read_capture_options(&draft, err) < 0)
        return -1;

    const struct pc_source_paths paths = {.main = cli->operands.items[0],
                                          .with = draft.args->with.items};
    int result = pc_cli_load_submission(cli, &submission, &paths, err);
    if (result == 0)
        result = submit(cli, &draft, err);
    pc_submission_release(&submission);
    return result;
}

const struct pc_command pc_cmd_submit = {
    .name = "submit",
    .group = PC_GROUP_SUBMIT,
    .summary = "test, time, rank or profile a kernel",
    .operands = "FILE",
    .description =
        "Sends FILE to a hosted GPU and waits. A profile leaves a popcorn-profile-* folder "
        "with each shape's capture, and prints why the kernel is slow. Only --mode "
        "leaderboard is ranked.\n"
        "On a terminal, popcorn asks for a leaderboard, GPU or mode that is missing.",
    .examples = "popcorn submit kernel.py --leaderboard qr_v2 --gpu B200 --mode test\n"
                "popcorn submit kernel.py --leaderboard qr_v2 --profile --benchmark-index 0\n"
                "popcorn submit kernel.py --local --task problems/transpose --profile",
    .least_operands = 1,
    .most_operands = 1,
    .options = options,
    .args_size = sizeof(struct pc_submit_args),
    .run = run,
};
