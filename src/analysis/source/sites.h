/* A launch's instructions, each with the line that the user would look at. */
#ifndef PC_ANALYSIS_SOURCE_SITES_H
#define PC_ANALYSIS_SOURCE_SITES_H

#include "capture/model.h"

/* Why samples are blamed on an instruction. */
enum pc_cause {
    PC_CAUSE_ITSELF,   /* they were taken there, and did not move: issuing, a busy pipe, ... */
    PC_CAUSE_MEMORY,   /* long scoreboard: warps wait for its global or local access */
    PC_CAUSE_SHORT,    /* short scoreboard: for its shared access, shuffle, MUFU, ... */
    PC_CAUSE_QUEUE,    /* mio_throttle, lg_throttle and drain: it fills the queue */
    PC_CAUSE_BARRIER,  /* warps wait at this barrier or fence */
    PC_CAUSE_TENSOR,   /* warps wait for this wgmma, which ncu reports as a barrier */
    PC_CAUSE_MBARRIER, /* warps wait on this mbarrier; see `role` */
    PC_CAUSE_COUNT
};

/* What a wait on an mbarrier holds up, judged by the first work that follows it. */
enum pc_wait_role {
    PC_ROLE_UNKNOWN,
    PC_ROLE_MATH,     /* a multiply waits for its operands */
    PC_ROLE_LOADER,   /* the loader waits for a free stage, which is harmless */
    PC_ROLE_EPILOGUE, /* the epilogue waits for the accumulator */
    PC_ROLE_COUNT
};

/* An instruction that ran or was sampled. */
struct pc_code_site {
    uint64_t offset;
    const struct pc_sass *sass;  /* never NULL; nameless and PC_OP_OTHER when not decoded */
    struct pc_location location; /* the user's calling line; its file is NULL without lines */
    const struct pc_frame *call; /* its innermost line and all the callers, or NULL */
    const struct pc_instruction *sampled; /* NULL when it has no samples and no traffic */
    const struct pc_counts *counts;       /* never NULL; but take the next two from here */
    double executed, threads_executed;
    double blamed, blamed_for[PC_CAUSE_COUNT]; /* samples */
    enum pc_wait_role role;
    const struct pc_code_site *target; /* of a branch or a call, if that ran too */
    /* For a barrier: where the warps that come late spend the most time. Else NULL. */
    const struct pc_code_site *late;
};

/* Lists them by offset, in the arena, with nothing blamed yet. */
int pc_sites_list(struct pc_code_site **sites, size_t *count, const struct pc_launch *launch,
                  struct pc_arena *arena, struct pc_error *err);

bool pc_site_loads_global(const struct pc_code_site *site);
bool pc_site_stores_global(const struct pc_code_site *site);
bool pc_op_is_tensor(enum pc_op op);

#endif
