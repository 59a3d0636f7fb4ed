/* The options of a `tune` command that popcorn proposes: which constants, and with what values. */
#ifndef PC_ANALYSIS_TUNE_SUGGESTION_H
#define PC_ANALYSIS_TUNE_SUGGESTION_H

#include "analysis/tune/knob_list.h"

enum pc_knob_direction { PC_AROUND, PC_LARGER, PC_SMALLER };

struct pc_knob_move {
    enum pc_knob_direction direction;
    long long most; /* 0, or a limit for the values that are above its own */
    int doublings;  /* 0, or for PC_LARGER, how many the best value is expected to be away */
};

enum { PC_MOST_SUGGESTED = 5, PC_MOST_SUGGESTED_VALUES = 4 };

struct pc_suggested_knob {
    const struct pc_listed_knob *knob;
    long long values[PC_MOST_SUGGESTED_VALUES]; /* rising; the file's own is among them */
    size_t value_count;
};

/* Start with zeroes. */
struct pc_suggestion {
    struct pc_suggested_knob knobs[PC_MOST_SUGGESTED];
    size_t count;
};

/*
 * Adds nothing, and returns false, if the suggestion is full or has that name or that value, or if
 * the knob has no other value in that direction that suits its role.
 */
bool pc_suggestion_add(struct pc_suggestion *suggestion, const struct pc_listed_knob *knob,
                       struct pc_knob_move move);
/* As written, or for a keyword that a launch lacks, Triton's default. */
double pc_knob_own_number(const struct pc_listed_knob *knob);
/* " --set BM=64,128 --set num_warps=4,8", quoted for a shell. */
const char *pc_suggestion_options(struct pc_arena *arena, const struct pc_suggestion *suggestion);

/* A first search: the likeliest constant, and those that go with it. It may be empty. */
struct pc_suggestion pc_suggest_start(const struct pc_knob_list *list);

#endif
