/* Where work runs, and the command that starts a POSIX shell there. */
#ifndef PC_RUNNER_REMOTE_TARGET_H
#define PC_RUNNER_REMOTE_TARGET_H

#include "runner/remote/words.h"

enum pc_target_kind {
    PC_TARGET_HERE,
    PC_TARGET_SSH,
    PC_TARGET_CONTAINER,
    PC_TARGET_SLURM,
    PC_TARGET_MODAL,
};

enum { PC_PLACE_MAX = 256 };

struct pc_host;

struct pc_target {
    enum pc_target_kind kind;
    const char *name;           /* as typed, or "this machine" */
    char place[PC_PLACE_MAX];   /* [user@]host, the image, the GPU, or the partition (or empty) */
    char port[8];               /* or empty */
    const char *engine;         /* "podman", or NULL for Docker if it is installed */
    const char *const *options; /* for ssh, the engine or srun; ends with NULL, or is NULL */
    const char *setup;          /* a shell command to run there first, or NULL */
    bool shares_directory;      /* a container gets our working directory, under the same path */
    double deadline;            /* by pc_now(), after which all work is given up; 0 for none */
    /*
     * If not NULL, a zeroed host in which a job leaves its own for the next: so they queue
     * once, and run on one GPU. Such jobs must run in turn. See pc_host_let_go.
     */
    struct pc_host *kept;
    bool outlasts_stop; /* a stop ends the job, but leaves that host fit for another */
};

/* `text` is NULL for this machine, and is borrowed. Failure is PC_EUSAGE. */
int pc_target_parse(struct pc_target *target, const char *text, struct pc_error *err);
/* `scratch` is an absolute folder of ours that a container may write to. */
int pc_target_command(struct pc_words *command, const struct pc_target *target, const char *scratch,
                      struct pc_error *err);
/* Whether each job there gets a GPU to itself, so that several can be timed at once. */
bool pc_target_has_many_gpus(const struct pc_target *target);
/* What the history calls it. */
const char *pc_target_service(const struct pc_target *target);

#endif
