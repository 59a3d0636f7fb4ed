/* Quoting for a POSIX shell: for commands that we print, and for those that ssh passes on. */
#ifndef PC_BASE_QUOTE_H
#define PC_BASE_QUOTE_H

#include "base/arena.h"
#include "base/buf.h"

/* Appends text that a shell reads back as exactly this one word. Plain words stay bare. */
void pc_shell_quote(struct pc_buf *out, const char *word);
const char *pc_shell_quoted(struct pc_arena *arena, const char *word);

#endif
