/*
 * Writes submissions to the history. History never costs a result, so nothing here fails: a fault
 * is one notice on stderr.
 */
#ifndef PC_CLI_RECORD_H
#define PC_CLI_RECORD_H

#include "cli/profile.h"
#include "cli/submit.h"

void pc_record_outcome(struct pc_cli *cli, const struct pc_outcome *outcome,
                       const struct pc_delivery *delivery);

struct pc_recorder;

/* NULL when there is no history to keep; the other functions accept that. */
struct pc_recorder *pc_recorder_new(struct pc_cli *cli, const struct pc_profile_job *job);
/*
 * On the worker thread, after a shape's verdict: notes its time, and prints one indented line on
 * how it compares with the previous profile of that shape on that GPU.
 */
void pc_recorder_add_shape(struct pc_recorder *recorder, const char *run_dir,
                           const struct pc_run_shape *shape, struct pc_term *term);
/* Records the finished run. `failure` is NULL if it went well. */
void pc_recorder_finish(struct pc_recorder *recorder, const struct pc_run *run,
                        const struct pc_error *failure);
void pc_recorder_free(struct pc_recorder *recorder);

#endif
