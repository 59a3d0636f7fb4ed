#ifndef PC_FLOW_TUNE_TUNER_H
#define PC_FLOW_TUNE_TUNER_H

/* The state of a search, for the files that implement tune.h. */

#include "analysis/tune/tuning.h"
#include "flow/evaluate.h"
#include "flow/tune/journal.h"
#include "flow/venue.h"

struct pc_tuner {
    struct pc_tuning *tuning;
    const struct pc_venue *venue;
    struct pc_observer *observer;
    struct pc_journal journal;
    bool has_warned;                      /* that the journal cannot be kept */
    size_t least_variants, most_variants; /* between them it stops when no more is promised */
    size_t runs, most_runs;               /* on the service, by this command */
};

/* Opens the journal, makes the original, and takes in what the journal has of the space. */
int pc_tuner_begin(struct pc_tuner *tuner, bool is_fresh, struct pc_error *err);

/* The next variant to time, marked as under way; or NULL if there is none for now. */
int pc_tuner_next(struct pc_variant **out, struct pc_tuner *tuner, struct pc_error *err);

/* Runs a variant by this job, which needs no submission. Release the evaluation even on failure. */
int pc_tuner_run(struct pc_evaluation *out, const struct pc_tuner *tuner,
                 const struct pc_variant *variant, struct pc_job job, struct pc_observer *observer,
                 struct pc_error *err);

/* Fills the variant's result and score. Fails for a fault that is not the variant's. */
int pc_tuner_judge(struct pc_tuner *tuner, struct pc_variant *variant,
                   const struct pc_outcome *outcome, struct pc_error *err);

/* Keeps its result in the journal. */
void pc_tuner_keep(struct pc_tuner *tuner, const struct pc_variant *variant);

/* Keeps it, and tells the user. */
void pc_tuner_announce(struct pc_tuner *tuner, const struct pc_variant *variant);

/* Times variants on the user's own compute until there is no next one. */
int pc_tuner_search_in_pool(struct pc_tuner *tuner, size_t worker_count, struct pc_error *err);

#endif
