#ifndef PC_FLOW_TUNE_JOURNAL_H
#define PC_FLOW_TUNE_JOURNAL_H

/* The results of one file's variants at one venue, kept in the state folder so that a search can
 * resume. */

#include "analysis/tune/tuning.h"
#include "base/json.h"
#include "base/os/file.h"
#include "flow/venue.h"

struct pc_journal {
    char path[PC_PATH_MAX];
    cJSON *results; /* by each variant's SHA-256 */
};

/* One that is damaged, or more than a day old, is empty; so is any with `is_fresh`. Close it even
 * on failure. */
int pc_journal_open(struct pc_journal *journal, const struct pc_venue *venue, bool is_fresh,
                    struct pc_error *err);

/* Fills the variant's result, if the journal has it. */
bool pc_journal_recall(struct pc_variant *variant, const struct pc_journal *journal,
                       struct pc_arena *arena);

int pc_journal_keep(struct pc_journal *journal, const struct pc_variant *variant,
                    const struct pc_space *space, struct pc_error *err);

/* Finds the point of one of the results, if the space has it. */
bool pc_journal_point(struct pc_point *out, const cJSON *entry, const struct pc_space *space);

void pc_journal_close(struct pc_journal *journal);

#endif
