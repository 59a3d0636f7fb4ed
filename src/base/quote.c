#include "base/quote.h"

#include <string.h>

void pc_shell_quote(struct pc_buf *out, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+./:,@";

    if (*word && word[strspn(word, plain)] == '\0') {
        pc_buf_add_text(out, word);
        return;
    }
    pc_buf_add_char(out, '\'');
    for (; *word; word++) {
        if (*word == '\'')
            pc_buf_add_text(out, "'\\''");
        else
            pc_buf_add_char(out, *word);
    }
    pc_buf_add_char(out, '\'');
}

const char *pc_shell_quoted(struct pc_arena *arena, const char *word)
{
    struct pc_buf quoted = PC_BUF(4 * strlen(word) + 2);

    pc_shell_quote(&quoted, word);
    if (quoted.state != PC_BUF_OK)
        arena->failed = true;

    const char *copy = pc_arena_copy(arena, pc_buf_text(&quoted));
    pc_buf_release(&quoted);
    return copy;
}
