/* What the commands that use the user's own compute share: --on and its companions. */
#ifndef PC_CLI_TARGET_ARGS_H
#define PC_CLI_TARGET_ARGS_H

#include "base/arena.h"
#include "cli/parse/options.h"
#include "runner/remote/target.h"

struct pc_target_args {
    const char *on, *setup;
    struct pc_strings options;
};

/* For a PC_OPT_GROUP row. */
extern const struct pc_option pc_target_options[];

/* The flag of the first of them that was given, or NULL. */
const char *pc_target_args_first(const struct pc_target_args *args);
/* Those but --on as they would be typed, and then `more`. Both lists end with NULL. */
const char *const *pc_target_args_words(struct pc_arena *arena, const struct pc_target_args *args,
                                        const char *const *more);
/* The target borrows from `args`. */
int pc_target_from_args(struct pc_target *target, const struct pc_target_args *args,
                        struct pc_error *err);

#endif
