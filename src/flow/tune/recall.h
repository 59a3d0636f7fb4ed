/* What the history knows of a search's variants. */
#ifndef PC_FLOW_TUNE_RECALL_H
#define PC_FLOW_TUNE_RECALL_H

#include "analysis/tune/tuning.h"
#include "flow/session.h"

/* Fills the variant's result, if the history has one. Its texts belong to the history. */
bool pc_recall_variant(struct pc_variant *variant, struct pc_session *session,
                       struct pc_arena *arena);

/* A point's values, as the history keeps them. */
const char *pc_point_json(struct pc_arena *arena, const struct pc_space *space,
                          const struct pc_point *point);
/* Reads them back, if the space has that point. */
bool pc_point_from_json(struct pc_point *out, const struct pc_space *space, const char *json);

#endif
