/* Finds what a target has, and tries each thing on its GPU. */
#ifndef PC_RUNNER_DOCTOR_H
#define PC_RUNNER_DOCTOR_H

#include "runner/remote/host.h"

enum pc_check_id {
    PC_CHECK_GPU,
    PC_CHECK_PYTHON,
    PC_CHECK_TORCH,
    PC_CHECK_TRITON,
    PC_CHECK_NVCC,
    PC_CHECK_NVTX,
    PC_CHECK_NCU,
    PC_CHECK_NSYS,
    PC_CHECK_ROCPROF,
    PC_CHECK_COUNT
};

/* Indexed by pc_check_id; ends with NULL. */
extern const char *const pc_check_names[];

enum pc_health {
    PC_HEALTH_MISSING,
    PC_HEALTH_PRESENT, /* but there was no way to try it */
    PC_HEALTH_WORKS,
    PC_HEALTH_BROKEN,
};

const char *pc_health_name(enum pc_health health);

struct pc_tool_health {
    enum pc_health health;
    char version[160];       /* for the GPU, its name; or empty */
    struct pc_error problem; /* with PC_HEALTH_BROKEN */
};

/*
 * Fills one diagnosis for each check. `wanted` has the bit 1 << id for those that matter: the
 * others may be left untried. Fails only if the target cannot be used at all.
 */
int pc_doctor(struct pc_tool_health diagnoses[PC_CHECK_COUNT], unsigned wanted,
              const struct pc_target *target, struct pc_observer *observer, struct pc_error *err);

#endif
