/* Goes through the shapes of a run or a capture, with one capture in memory at a time. */
#ifndef PC_FLOW_INSPECT_H
#define PC_FLOW_INSPECT_H

#include "analysis/diagnosis.h"
#include "analysis/shape_facts.h"
#include "capture/filter.h"
#include "load/input.h"
#include "store/history/history.h"

/* Which part of an input to look at. The patterns are borrowed. */
struct pc_selection {
    long long benchmark_index; /* or PC_ALL_BENCHMARKS */
    const char *const *kernels;
    size_t kernel_count;
};

struct pc_shape_warning {
    int benchmark; /* -1 for the whole input */
    struct pc_warning warning;
    struct pc_shape_warning *next;
};

struct pc_inspection {
    struct pc_input *input; /* holds only the shapes that were asked for */
    /* The shape that pc_inspection_next last moved to. Its capture's kernels are marked `selected`.
     */
    struct pc_shape_facts facts;
    bool is_last;
    struct pc_warnings run_warnings; /* that it is partial, or not the latest */
    /* Those, and for the shapes so far: each one's assessment, or why it could not be read. */
    struct pc_shape_warning *warnings, *last_warning;

    struct pc_selection selection;
    struct pc_kernel_filter *filter;
    struct pc_capture *capture;
    struct pc_history *history, *own_history; /* for benchmarks of the same source; or NULL */
    struct pc_conditions conditions;
    struct pc_buf benchmarked_source;
    struct pc_error problem;
    unsigned flags;
    size_t position;
    bool any_loaded, any_selected;
    char kernels_seen[400];
    struct pc_arena arena;
};

/*
 * A NULL `path` is the newest run in the working directory. `flags` are pc_load_flag bits. Close
 * the inspection whether or not this succeeds.
 */
int pc_inspection_open(struct pc_inspection *inspection, const char *path,
                       const struct pc_selection *selection, unsigned flags, struct pc_error *err);
/* The same for one shape of a profile in this history, with all that a diagnosis needs. */
int pc_inspection_open_run(struct pc_inspection *inspection, struct pc_history *history,
                           const struct pc_past_run *run, long long index, struct pc_error *err);
/*
 * Frees the current capture and loads the next. Returns 1 for a shape and 0 after the last. It
 * fails on the last shape, rather than yield it, when no shape could be read or no kernel matched.
 */
int pc_inspection_next(struct pc_inspection *inspection, struct pc_error *err);
/* Starts again from the first shape, with no warnings. */
void pc_inspection_rewind(struct pc_inspection *inspection);
/* Adds a warning of the caller's own. A lack of memory fails the next pc_inspection_next. */
void pc_inspection_warn(struct pc_inspection *inspection, int benchmark, enum pc_warning_id id,
                        const char *format, ...) PC_PRINTF(4, 5);
/* After the last shape: a pattern that matched no kernel, beside one that did; or NULL. */
const char *pc_inspection_unmatched(const struct pc_inspection *inspection);
/* Harmless on a zeroed one. */
void pc_inspection_close(struct pc_inspection *inspection);

/* Adds every shape that is left. The inspection must load PC_LOAD_ALL, and outlive the diagnosis.
 */
int pc_flow_diagnose(struct pc_diagnosis *diagnosis, struct pc_inspection *inspection,
                     struct pc_error *err);

#endif
