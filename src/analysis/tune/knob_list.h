/* A submission's constants, by how likely each is to be worth tuning. */
#ifndef PC_ANALYSIS_TUNE_KNOB_LIST_H
#define PC_ANALYSIS_TUNE_KNOB_LIST_H

#include "submission/tune/literals.h"
#include "submission/tune/roles.h"

struct pc_listed_knob {
    const struct pc_literal *literal;
    const char *address; /* for --set */
    const char *value;   /* as written; NULL for a launch keyword that can be added */
    double number;       /* or NAN */
    enum pc_knob_role role;
    int likelihood; /* only its order means anything */
};

struct pc_knob_list {
    struct pc_literals literals;
    struct pc_listed_knob *items; /* the likeliest first */
    size_t count, capacity;
    size_t written_count; /* the rest are keywords that can be added */
    struct pc_arena arena;
};

/* The sources are borrowed. Release the list whether or not this succeeds. */
int pc_knob_list_make(struct pc_knob_list *out, const struct pc_sources *sources,
                      struct pc_error *err);
void pc_knob_list_release(struct pc_knob_list *list);

/* Whether its name or its place suggests that it bears on speed. */
bool pc_knob_is_likely(const struct pc_listed_knob *knob);
/* Whether it is a keyword of a helion.Config, or one of its block_sizes. */
bool pc_is_helion_setting(const struct pc_literal *literal);

#endif
