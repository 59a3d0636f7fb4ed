/* Tells a library's kernel from the user's own, and says what its caller can do about it. */
#ifndef PC_ANALYSIS_CALL_LIBRARY_H
#define PC_ANALYSIS_CALL_LIBRARY_H

#include "capture/model.h"
#include "job/precision.h"

/* What a library's kernel is for, as far as that changes what its caller can do. */
enum pc_routine {
    PC_ROUTINE_OTHER,
    PC_ROUTINE_MATMUL,
    PC_ROUTINE_CONVOLUTION,
    PC_ROUTINE_ATTENTION,
    PC_ROUTINE_SOLVER,
    PC_ROUTINE_COPY,         /* or a cast */
    PC_ROUTINE_WORKING_COPY, /* see pc_copies_its_input */
    PC_ROUTINE_CAT,
    PC_ROUTINE_ELEMENTWISE,
    PC_ROUTINE_REDUCTION,    /* or a scan, a small sort, a norm or a softmax */
    PC_ROUTINE_SORT,         /* a radix sort of a whole array */
    PC_ROUTINE_INDEXED_SORT, /* PyTorch's, which moves an index with each key */
    PC_ROUTINE_COLLECTIVE,
    PC_ROUTINE_GENERATED, /* by torch.compile */
    PC_ROUTINE_CACHE_FLUSH,
};

#define PC_LIBRARY_TORCH "PyTorch"
#define PC_LIBRARY_DRIVER "CUDA" /* see pc_is_drivers_kernel */

struct pc_library {
    const char *name;  /* "cuBLAS"; NULL for a kernel that may be the user's */
    const char *label; /* "sgemm"; NULL where the kernel's own name says it better */
    enum pc_routine routine;
};

/* What decides which advice a caller can follow. */
struct pc_library_call {
    bool is_only_launch;
    int compute_capability;
    const struct pc_precision_trial *precisions;
};

/* For the fill with which a timer empties the cache. Its name alone does not show that. */
extern const struct pc_library pc_cache_flush_library;

/* Whether the operator there works in place on a copy, which no argument can spare it. */
bool pc_copies_its_input(const struct pc_site *site);
/* `site` is where a trace saw the kernel launched, or NULL. The texts are static. */
struct pc_library pc_library_of(const struct pc_kernel *kernel, const struct pc_site *site);
/*
 * What its caller can do about a finding, whose `qualifier` may be NULL. With a NULL `finding`,
 * what a caller can do about such a kernel in general.
 */
const char *pc_library_advice(struct pc_arena *arena, const struct pc_library *library,
                              const char *finding, const char *qualifier,
                              const struct pc_library_call *call);

bool pc_only_copies(enum pc_routine routine);
bool pc_has_source_lines(const struct pc_kernel *kernel);

#endif
