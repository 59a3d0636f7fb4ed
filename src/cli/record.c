#include "cli/record.h"

void pc_record_outcome(struct pc_cli *cli, const struct pc_outcome *outcome,
                       const struct pc_delivery *delivery)
{
    (void)cli, (void)outcome, (void)delivery;
}

struct pc_recorder *pc_recorder_new(struct pc_cli *cli, const struct pc_profile_job *job)
{
    (void)cli, (void)job;
    return NULL;
}

void pc_recorder_add_shape(struct pc_recorder *recorder, const char *run_dir,
                           const struct pc_run_shape *shape, struct pc_term *term)
{
    (void)recorder, (void)run_dir, (void)shape, (void)term;
}

void pc_recorder_finish(struct pc_recorder *recorder, const struct pc_run *run,
                        const struct pc_error *failure)
{
    (void)recorder, (void)run, (void)failure;
}

void pc_recorder_free(struct pc_recorder *recorder)
{
    (void)recorder;
}
