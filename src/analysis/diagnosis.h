/*
 * Why each kernel is slow, where, and what to do. A diagnosis copies what it needs, so a capture
 * can be freed as soon as it has been added. Shares are from 0 to 1, a number that is not known is
 * NAN, and a text that is not known is NULL.
 */
#ifndef PC_ANALYSIS_DIAGNOSIS_H
#define PC_ANALYSIS_DIAGNOSIS_H

#include "analysis/assessment.h"
#include "analysis/bound.h"
#include "base/arena.h"
#include "capture/model.h"
#include "job/origin.h"
#include "job/precision.h"
#include "job/shape.h"

enum pc_figure_unit {
    PC_FIGURE_PLAIN,
    PC_FIGURE_PERCENT, /* from 0 to 100 */
    PC_FIGURE_NS,
    PC_FIGURE_BYTES,
    PC_FIGURE_BYTES_PER_S,
    PC_FIGURE_FLOPS_PER_S,
};

/* A measured value. `metric` is ncu's name for it, or without "__", one of docs/json.md. */
struct pc_figure {
    const char *metric, *label;
    enum pc_figure_unit unit;
    double value;
};

struct pc_evidence {
    struct pc_figure figure;
    double threshold;
    bool fires_below;
};

struct pc_blamed_instruction {
    const char *opcode, *remark;
    double share; /* of the samples, that it caused */
};

struct pc_source_line {
    const char *file, *source; /* `file` is NULL for an instruction with no line */
    long long line;            /* or that instruction's offset */
    double share;              /* of what the list is about: samples, wasted sectors, ... */
    double samples;
    const char *top_stall;
    /* In a listing. */
    const char *waits_on;
    struct pc_blamed_instruction *instructions; /* the most blamed first */
    size_t instruction_count;
};

enum { PC_MOST_EVIDENCE = 3, PC_MOST_FINDING_LINES = 3 };

struct pc_finding {
    const char *id, *summary, *action;
    const char *next; /* the tune command that tests the action, or NULL */
    /* "pipe", "limiter" or "unit" and its value, for the findings that have one. */
    const char *qualifier_key, *qualifier;
    double saving; /* of the kernel's time, that a fix should save; NAN without an estimate */
    int growth;    /* how many times as much work the action gives a block, or 0 */
    bool is_roof;
    bool is_at_best;        /* of a roof: needed work fills it as the best kernels do */
    const char *symptom_of; /* the id of the finding that explains this one */
    struct pc_evidence evidence[PC_MOST_EVIDENCE];
    size_t evidence_count;
    struct pc_source_line lines[PC_MOST_FINDING_LINES];
    size_t line_count;
};

/* A stretch of a kernel between barriers, or the ends of an outer loop. */
struct pc_phase {
    struct pc_source_line hottest;   /* or with no lines, the offset at which it starts */
    long long first_line, last_line; /* in that file; 0 with no lines */
    double share;                    /* of a block's time */
    double working_warps;            /* on average; the others wait at a barrier, or have left */
    double spinning;                 /* of its time: waiting in a loop for another block */
    double barriers, global_loads;   /* that each warp executes in it */
    bool is_loop;
};

struct pc_phases {
    struct pc_phase *items; /* in the order of the code */
    size_t count;
    double block_warps;
};

/* A titled list of figures: throughput, pipes, stalls, occupancy or caches. */
struct pc_panel {
    const char *id, *title;
    struct pc_figure *figures;
    size_t figure_count;
};

enum { PC_MOST_PANELS = 5 };

/* A level of memory, and the link to it from the level above. */
struct pc_memory_level {
    double load, read_bytes, written_bytes;
};

enum { PC_LEVEL_SHARED, PC_LEVEL_L1, PC_LEVEL_L2, PC_LEVEL_DRAM, PC_LEVEL_COUNT };

struct pc_kernel_detail {
    struct pc_memory_level levels[PC_LEVEL_COUNT];
    struct pc_panel panels[PC_MOST_PANELS];
    size_t panel_count;
    double samples;
    struct pc_source_line *hot_lines; /* the most samples first */
    size_t hot_line_count;
    struct pc_source_line *listing; /* the sampled lines and those around them, by file and line */
    size_t listing_count;
    struct pc_message *messages; /* ncu's own, the largest estimated gain first */
    size_t message_count;
};

/* A kernel's place under the roofs of the GPU that ran it, at the measured clocks. */
struct pc_roof_point {
    const char *dtype; /* the arithmetic that is nearest to its peak */
    double flops_per_s, peak_flops_per_s, bytes_per_s, peak_bytes_per_s;
};

/* Two or more instances of one template, which one edit changes together. */
struct pc_kernel_template {
    const char *name; /* "panel<...>" */
    size_t instances;
    long long launches;
    double duration_ns, time_share;
    /* The position in the capture of the instance to explain: the heaviest that has counters. */
    size_t leader;
};

struct pc_kernel_diagnosis {
    const char *name, *short_name;
    size_t position;                              /* among the capture's kernels */
    const struct pc_kernel_template *instance_of; /* or NULL */
    long long launches;
    double duration_ns, time_share; /* of all its launches, with any overlap counted once */
    double summed_ns;               /* their lengths, added up */
    bool is_share_of_call;          /* and not of the capture, which holds little of it */
    bool is_minor;                  /* it cannot matter then, and has no findings */
    /* The rest is about one launch: the one of median length, when weighted by time. */
    size_t launch_position; /* among the kernel's launches */
    long long launch_id, grid[3], block[3];
    enum pc_bound bound;
    double floor_ratio;      /* its time over that of the work which cannot be avoided */
    double floor_ns;         /* that work's time, for all its launches */
    double arithmetic_share; /* of its time, that its arithmetic alone would take */
    const char *floor_work;  /* that work: "DRAM traffic" */
    double dram, l2, l1, compute, occupancy, l1_hit_rate, l2_hit_rate;
    const char *top_stall;
    double top_stall_share;
    struct pc_source_line hottest_line; /* of a kernel with no finding; else its file is NULL */
    /* On AMD: the load on the units that NVIDIA counts with others, and the limit of occupancy. */
    double lds, valu, mfma, occupancy_limit;
    struct pc_roof_point roof;
    struct pc_phases phases;
    struct pc_finding *findings; /* the most important first */
    size_t finding_count;
    const char **not_judged; /* the findings whose counters are missing */
    size_t not_judged_count;

    const struct pc_kernel_detail *detail; /* NULL unless it was asked for */

    int compute_capability; /* 90 for 9.0 */
    bool has_counters, is_amd;
    bool is_cache_flush;                  /* a timer's, and no work of the user's */
    bool needs_passes;                    /* a library's routine that cannot do with one */
    bool is_plain_pass;                   /* a library's elementwise operation or reduction */
    const char *library;                  /* "cuBLAS"; NULL for a kernel that may be the user's */
    const char *library_advice;           /* then, what its caller can do in general */
    struct pc_source_line *launched_from; /* lines of the host's program, the costliest first */
    size_t launched_from_count;
};

/* A line of the host's program, or an operator, and the GPU's time that it accounts for. */
struct pc_call_place {
    struct pc_source_line line; /* its file is NULL in a trace without lines */
    const char *function;       /* set when the line is only where this function starts */
    const char *operation;
    const char *work;            /* its heaviest: "cuBLAS sgemm" */
    long long work_count, count; /* of that, and of all its launches and copies */
    double work_ns, idle_ns;
};

/* What a call moves through DRAM, against its inputs and outputs. Zeroed, that is not known. */
struct pc_call_traffic {
    double needed_bytes, moved_bytes;
    double floor_ns;    /* of those bytes or of its arithmetic, whichever takes longer */
    bool is_arithmetic; /* the second does, and another version may need less of it */
};

struct pc_shape_diagnosis {
    struct pc_shape benchmark;
    const char *error; /* why there is no capture; then the rest is empty */
    const char *path, *format, *device;
    struct pc_assessment assessment;
    struct pc_kernel_diagnosis *kernels; /* the selected ones, in the order of ranking.h */
    size_t kernel_count;
    struct pc_transfer *transfers;
    size_t transfer_count;
    struct pc_call_traffic traffic;
    struct pc_precision_trial precisions;
    struct pc_finding *findings; /* about the call as a whole */
    size_t finding_count;
    struct pc_call_place *places; /* the costliest first */
    size_t place_count;
    const struct pc_timeline_plot *plot; /* of the timeline; only with detail */
    struct pc_warnings warnings;         /* the assessment's, and then the diagnosis's own */
    struct pc_shape_diagnosis *next;
};

/* A file whose text a capture holds. */
struct pc_source_text {
    const char *name;
    const char *const *lines;
    size_t line_count;
    bool is_users; /* else it is a library's, or generated */
    struct pc_source_text *next;
};

/* Start with a zeroed one, and set `path`, which is borrowed, and `with_detail`. */
struct pc_diagnosis {
    const char *path;        /* as typed */
    struct pc_origin origin; /* that of the first shape */
    bool with_detail;
    bool with_sources;              /* keep the whole text of each file, in `sources` */
    struct pc_source_text *sources; /* one of each name */
    bool is_narrowed;            /* the user named kernels, and gets findings even for minor ones */
    const char *run_status;      /* as in a manifest, or NULL */
    struct pc_warnings warnings; /* about the run as a whole; the caller adds them */
    struct pc_shape_diagnosis *first, *last;
    struct pc_arena arena;
};

/* The one of its sources with this name, or NULL. */
const struct pc_source_text *pc_diagnosis_source(const struct pc_diagnosis *diagnosis,
                                                 const char *name);
void pc_diagnosis_release(struct pc_diagnosis *diagnosis);

#endif
