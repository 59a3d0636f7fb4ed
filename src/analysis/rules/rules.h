/*
 * What a rule is, and what rules share. docs/findings.md lists them for users. No text in a rule
 * may hold the word that the service bans from submissions.
 */
#ifndef PC_ANALYSIS_RULES_RULES_H
#define PC_ANALYSIS_RULES_RULES_H

#include "analysis/rules/estimate.h"
#include "analysis/rules/floor.h"
#include "analysis/rules/machine.h"
#include "analysis/rules/room.h"
#include "analysis/source/blame.h"
#include "job/precision.h"

/* What is known of the call that a kernel is a part of. Zeroed, nothing is. */
struct pc_surroundings {
    bool is_only_launch;
    bool has_tests; /* a task's, which decide whether a narrower type will do */
    struct pc_precision_trial precisions;
    bool is_library_product; /* the kernel is a library's matrix product or convolution */
    double given_bytes; /* for its first launch, which has nothing else to read: its tensors' */
    double launches_at_once; /* on average while it runs, itself included */
};

/* One launch, which stands for its kernel. */
struct pc_rule_input {
    const struct pc_signals *signals;
    const struct pc_workload *workload;
    struct pc_phases phases;
    struct pc_surroundings call;
    struct pc_floor floor; /* the judge fills this in */
};

enum pc_rule_result {
    PC_NOT_JUDGED, /* the counters that it needs are missing */
    PC_NOT_FOUND,
    PC_FOUND,
};

/* A finding while its rule writes it. A rule says what a fix removes, and never what that saves. */
struct pc_draft {
    struct pc_finding finding;
    char summary[400], action[400];
    struct pc_fix fix;
    /* For a roof. */
    enum pc_load unit;
    double reached;
    enum pc_blame blame; /* starts as the rule's */
    bool is_hint;        /* a possibility with no estimate, told after everything else */
    bool is_conditional; /* priced, but told there too, since it may not be allowed */
};

enum pc_rule_kind {
    PC_RULE_FIXED_COST, /* time that no change to the kernel's code can save */
    PC_RULE_FAULT,

    PC_RULE_LAST_RESORT, /* explains a kernel that is at no roof, however little is at stake */
    PC_RULE_MEMORY_ROOF,
    PC_RULE_COMPUTE_ROOF,
};

struct pc_rule {
    const char *id;
    enum pc_rule_kind kind;
    enum pc_rule_result (*test)(const struct pc_rule_input *input, struct pc_draft *draft);
    /* In its place on an AMD GPU, whose counters tell other things; or NULL. */
    enum pc_rule_result (*test_on_amd)(const struct pc_rule_input *input, struct pc_draft *draft);
    enum pc_blame blame;

    bool needs_code;   /* it is judged only on decoded instructions */
    bool lowers_floor; /* its gain does not rest on the floor, and may go below it */

    bool is_redesign; /* a large fault that a small edit cures is told first */
    unsigned fills;   /* a bit for each pc_load that it can fill with work that is not needed */
};

/* What is wrong, and what to do about it. */
void pc_draft_summary(struct pc_draft *draft, const char *format, ...) PC_PRINTF(2, 3);
void pc_draft_action(struct pc_draft *draft, const char *format, ...) PC_PRINTF(2, 3);
/* Adds to the end of the action. */
void pc_draft_more(struct pc_draft *draft, const char *text);
/* The same advice in each language. `triton` stands in for `helion`, and `any` for any other. */
struct pc_advice {
    const char *any, *cuda, *triton, *helion, *cute, *hip;
};

void pc_draft_advice(struct pc_draft *draft, const struct pc_rule_input *input,
                     struct pc_advice advice);

/* Whether atomics come to a few addresses nearly as fast as L2 can serve those. */
bool pc_atomics_fill_a_slice(const struct pc_signals *s);

/* Advises more work for each block: `least` times as much, or more if starting blocks takes it. */
void pc_advise_growth(struct pc_draft *draft, const struct pc_rule_input *input, int least);

/* Each ends a test that has found something. */
enum pc_rule_result pc_draft_fix(struct pc_draft *draft, struct pc_fix fix);
enum pc_rule_result pc_draft_roof(struct pc_draft *draft, enum pc_load unit, double reached);
enum pc_rule_result pc_draft_hint(struct pc_draft *draft);

/* Each adds evidence, unless it is missing or fails its threshold. */
enum pc_comparison { PC_AT_LEAST, PC_AT_MOST };
/* Takes shares, and shows them as percentages. */
void pc_cite_share(struct pc_draft *draft, const char *metric, const char *label, double share,
                   enum pc_comparison comparison, double threshold);
void pc_cite_count(struct pc_draft *draft, const char *metric, const char *label, double count,
                   enum pc_comparison comparison, double threshold);
void pc_cite(struct pc_draft *draft, struct pc_figure figure, enum pc_comparison comparison,
             double threshold);

/* How much a unit this busy decides the time: 1 from its roof up. NAN stays NAN. */
double pc_pressure(double load);
/* The busiest unit of any kind; NAN unless both memory and compute were measured. */
double pc_busiest_unit(const struct pc_signals *s);
/* Turns a load over the whole duration into one over the time that an SM is at work. */
double pc_while_active(const struct pc_signals *s, double load);

/* The part of L1's load that is shared memory's. On AMD that is a unit of its own. */
double pc_shared_part_of_l1(const struct pc_signals *s);
/* The rest of L1's load; all of it, if that part is not known. */
double pc_global_part_of_l1(const struct pc_signals *s);
/* Whether it hides latency with stages of asynchronous copies, and not with other warps. */
bool pc_is_staged(const struct pc_rule_input *input);

/* Whether each block runs a long chain of steps on its own data, which more blocks would not
 * shorten. */
bool pc_is_serial_chain(const struct pc_rule_input *input);
/* Whether they mostly wait for one another, so that more of them would wait longer. */
bool pc_blocks_take_turns(const struct pc_rule_input *input);
/* The phase in which the most warps wait for the fewest, or NULL if all work in each. */
const struct pc_phase *pc_narrowest_phase(const struct pc_phases *phases);

/* What goes when multiply-adds, this share of the instructions, move to the tensor cores. */
struct pc_fix pc_fix_by_tensor_cores(double multiply_adds);

/* Whether shared atomics replay no more than 32 random addresses in 32 banks would. */
bool pc_atomics_only_share_banks(const struct pc_rule_input *input);

/* A sentence on the work that keeps a kernel at this roof, though it is far from its floor. */
const char *pc_what_fills_roof(const struct pc_finding *roof, const struct pc_rule_input *input,
                               struct pc_arena *arena);

#endif
