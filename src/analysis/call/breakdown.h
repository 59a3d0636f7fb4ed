/* Adds a trace's work up by kernel and by the place in the host's program that asked for it. */
#ifndef PC_ANALYSIS_CALL_BREAKDOWN_H
#define PC_ANALYSIS_CALL_BREAKDOWN_H

#include "analysis/call/account.h"
#include "analysis/call/library.h"
#include "analysis/diagnosis.h"

/* One kernel, or one kind of copy, from one place. */
struct pc_breakdown_entry {
    uint32_t name, place;
    const struct pc_site *site; /* the first */
    long long count;
    double ns; /* here and below, work that overlaps is counted once */
};

/* A line of Python, or in a trace without lines, an operator. */
struct pc_breakdown_place {
    const struct pc_site *site;
    double work_ns, idle_ns;
    long long count;
    const struct pc_breakdown_entry *heaviest; /* NULL if it only waited */
};

struct pc_call_breakdown {
    const struct pc_capture *capture; /* the one with the times */
    const struct pc_timeline *timeline;
    const struct pc_call *call;
    const struct pc_kernel *cache_flush; /* a timer's, between its trials; or NULL */
    struct pc_library *libraries;        /* by the position of a kernel in that capture */
    struct pc_breakdown_entry *entries;  /* the longest first; none without sites */
    size_t entry_count;
    struct pc_breakdown_place *places; /* the first stands for all work of unknown origin */
    size_t place_count;
    uint32_t *site_places; /* by site */
    bool *copies_input;    /* by site: see pc_copies_its_input */
    double lead_ns;        /* from the start of the call to its first work, where that is known */
    double idle_scale;     /* what is left of a gap without the tracer, from 0 to 1 */
    struct pc_arena arena;
};

/* Borrows from both. Release the breakdown whether or not this succeeds. */
int pc_breakdown_build(struct pc_call_breakdown *breakdown, const struct pc_capture *capture,
                       const struct pc_call *call, struct pc_error *err);
void pc_breakdown_release(struct pc_call_breakdown *breakdown);

/* The kernel that a timeline's name stands for, or NULL for a copy. */
const struct pc_kernel *pc_breakdown_kernel(const struct pc_call_breakdown *breakdown,
                                            uint32_t name);
/* The idle time before the walk's work, as it would be with no tracer. */
double pc_breakdown_gap(const struct pc_call_breakdown *breakdown, const struct pc_walk *walk);
/* Copies a site's file, line and text into the arena. */
struct pc_source_line pc_line_of_site(const struct pc_site *site, double share,
                                      struct pc_arena *arena);

#endif
