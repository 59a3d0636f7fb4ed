#include "submission/python_blocks.h"

#include <string.h>

static enum pc_python_block_kind kind_of(const struct pc_python_token *first)
{
    if (pc_python_token_is(first, "for"))
        return PC_BLOCK_FOR;
    if (pc_python_token_is(first, "while"))
        return PC_BLOCK_WHILE;
    if (pc_python_token_is(first, "def") || pc_python_token_is(first, "class") ||
        pc_python_token_is(first, "async"))
        return PC_BLOCK_DEFINITION;
    return PC_BLOCK_OTHER;
}

struct pc_python_token pc_python_blocks_next(struct pc_python_blocks *blocks)
{
    const char *line = blocks->lexer.at;
    struct pc_python_token token = pc_python_next(&blocks->lexer);
    bool starts_line = !blocks->is_mid_line;

    blocks->is_mid_line = token.kind != PC_PYTHON_NEWLINE && token.kind != PC_PYTHON_END;
    blocks->is_else_of_for = false;
    if (!starts_line || !blocks->is_mid_line)
        return token;

    size_t indent = strspn(line, " \t");
    while (blocks->depth > 0 && blocks->open[blocks->depth - 1].indent >= indent) {
        blocks->depth--;
        blocks->is_else_of_for =
            blocks->open[blocks->depth].kind == PC_BLOCK_FOR && pc_python_token_is(&token, "else");
    }
    if (blocks->depth < PC_PYTHON_DEEPEST_BLOCK) {
        blocks->open[blocks->depth].indent = indent;
        blocks->open[blocks->depth++].kind = kind_of(&token);
    }
    return token;
}

bool pc_python_is_module_level(const struct pc_python_blocks *blocks)
{
    for (size_t i = 0; i < blocks->depth; i++)
        if (blocks->open[i].kind == PC_BLOCK_DEFINITION)
            return false;
    return true;
}

size_t pc_python_innermost_loop(const struct pc_python_blocks *blocks)
{
    for (size_t depth = blocks->depth; depth > 0; depth--)
        if (blocks->open[depth - 1].kind == PC_BLOCK_FOR ||
            blocks->open[depth - 1].kind == PC_BLOCK_WHILE)
            return depth;
    return 0;
}
