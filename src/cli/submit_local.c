#include "cli/submit_local.h"

#include "cli/submit.h"

#define AT(member) offsetof(struct pc_local_args, member)

const struct pc_option pc_local_options[] = {
    {.name = "task",
     .kind = PC_OPT_PATH,
     .offset = AT(task),
     .placeholder = "DIR",
     .help = "with --local: the folder of a task.yml, in place of the leaderboard's own task"},
    {.name = "on",
     .kind = PC_OPT_TEXT,
     .offset = AT(on),
     .placeholder = "TARGET",
     .help = "with --local: ssh://[USER@]HOST[:PORT], docker://IMAGE or slurm://[PARTITION]"},
    {.name = "flops",
     .kind = PC_OPT_NUMBER,
     .offset = AT(flops),
     .placeholder = "N",
     .help = "with --local: the shape's operations, for a verdict if ncu cannot run"},
    {.name = "bytes",
     .kind = PC_OPT_NUMBER,
     .offset = AT(bytes),
     .placeholder = "N",
     .help = "with --flops: the bytes that the shape must move"},
    {0},
};

const char *pc_local_args_first(const struct pc_local_args *args)
{
    return args->task          ? "--task"
           : args->on          ? "--on"
           : args->flops.given ? "--flops"
           : args->bytes.given ? "--bytes"
                               : NULL;
}

int pc_submit_local(struct pc_cli *cli, const struct pc_submit_args *args,
                    const struct pc_request *request, struct pc_error *err)
{
    (void)cli, (void)args, (void)request;
    return pc_fail(err, PC_EUSAGE, "--local is not available yet");
}
