/* Gives each distinct text a number, counting from 0. A zeroed table is empty. */
#ifndef PC_CAPTURE_NAMES_H
#define PC_CAPTURE_NAMES_H

#include <stdint.h>

#include "base/arena.h"

#define PC_NO_NAME UINT32_MAX

struct pc_name {
    const char *text;
    const void *data; /* the user's; NULL at first */
    uint32_t size, hash;
};

struct pc_names {
    struct pc_name *items; /* by id */
    uint32_t count;
    uint32_t *slots, slot_count;
};

/* The text's id, or PC_NO_NAME. */
uint32_t pc_names_find(const struct pc_names *names, const char *text, size_t size);
/* Adds a copy if the text is new. All memory is the arena's; PC_NO_NAME when that fails. */
uint32_t pc_names_add(struct pc_names *names, struct pc_arena *arena, const char *text,
                      size_t size);

#endif
