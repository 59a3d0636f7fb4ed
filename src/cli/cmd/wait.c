#include "cli/output.h"
#include "cli/service.h"
#include "cli/submit.h"
#include "hosted/brev.h"

static const struct pc_option options[] = {
    {.name = "profile-brev",
     .kind = PC_OPT_FLAG,
     .offset = offsetof(struct pc_submit_args, profile_brev),
     .help = "ID is a Brev job's, even if it is a number"},
    PC_SUBMIT_OUTPUT_OPTION,
    PC_ARTIFACTS_OPTION(offsetof(struct pc_submit_args, capture.artifacts_dir)),
    {.kind = PC_OPT_GROUP,
     .group = pc_wait_options,
     .offset = offsetof(struct pc_submit_args, place.wait)},
    {0},
};

static int wait_online(struct pc_cli *cli, struct pc_connection *connection, const void *parsed,
                       struct pc_error *err)
{
    static const struct pc_request brev_job = {.origin.gpu = "B200_Brev",
                                               .mode = PC_MODE_PROFILE,
                                               .origin.capture.benchmark_index = PC_ALL_BENCHMARKS};
    const struct pc_submit_args *args = parsed;
    const char *job = cli->operands.items[0];
    long long id;

    if (!*job)
        return pc_fail(err, PC_EUSAGE, "the id is empty");
    if (args->profile_brev ||
        (pc_brev_is_configured() && pc_parse_submission_id(job, &id, err) < 0))
        return pc_submit_brev(cli, connection, args, &brev_job, job, err);
    if (pc_parse_submission_id(job, &id, err) < 0)
        return pc_hint(err, "%s; a Brev job needs POPCORN_BREV_PROFILER_URL", err->hint);
    if (args->capture.artifacts_dir)
        return pc_fail(err, PC_EUSAGE, "--artifacts-dir applies only to a Brev job");
    return pc_await_submission(cli, connection, args, id, err);
}

static int run(struct pc_cli *cli, const void *args, struct pc_error *err)
{
    const struct pc_submit_args *given = args;

    if (pc_output_expect(cli, given->output, true, err) < 0)
        return -1;
    return pc_with_service(cli, PC_ID_REQUIRED, wait_online, args, err);
}

const struct pc_command pc_cmd_wait = {
    .name = "wait",
    .group = PC_GROUP_SUBMIT,
    .summary = "pick up a detached or interrupted submission",
    .operands = "ID",
    .description =
        "Waits for a submission, or a Brev job, and prints what 'popcorn submit' would have.",
    .examples = "popcorn wait \"$(popcorn submit kernel.py --mode benchmark --detach)\"",
    .least_operands = 1,
    .most_operands = 1,
    .options = options,
    .args_size = sizeof(struct pc_submit_args),
    .run = run,
};
