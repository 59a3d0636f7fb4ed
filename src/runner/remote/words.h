/* An argument vector under construction. Its arena remembers a failed allocation. */
#ifndef PC_RUNNER_REMOTE_WORDS_H
#define PC_RUNNER_REMOTE_WORDS_H

#include "base/arena.h"

/* Start with {.arena = ...}. The words are borrowed. */
struct pc_words {
    struct pc_arena *arena;
    const char **items; /* followed by a NULL */
    size_t count, capacity;
};

/* Adds each word, up to a NULL. */
void pc_words_add(struct pc_words *words, ...) __attribute__((sentinel));
/* `list` ends with NULL, or is NULL. */
void pc_words_add_list(struct pc_words *words, const char *const *list);
/* The first word that ends so, or NULL. */
const char *pc_words_find_ending(const struct pc_words *words, const char *ending);

#endif
