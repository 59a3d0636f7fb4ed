/* Python's tokens, each with the compound statements around it. */
#ifndef PC_SUBMISSION_PYTHON_BLOCKS_H
#define PC_SUBMISSION_PYTHON_BLOCKS_H

#include "submission/python_tokens.h"

enum { PC_PYTHON_DEEPEST_BLOCK = 100 }; /* as in Python */

enum pc_python_block_kind { PC_BLOCK_OTHER, PC_BLOCK_FOR, PC_BLOCK_WHILE, PC_BLOCK_DEFINITION };

/* Start with {.lexer = {.at = text}}. */
struct pc_python_blocks {
    struct pc_python_lexer lexer;
    bool is_mid_line;
    bool is_else_of_for; /* the latest token is the "else" of a for loop */
    size_t depth;        /* 1 on a top-level line: the last block is the current line's own */
    struct {
        size_t indent;
        enum pc_python_block_kind kind;
    } open[PC_PYTHON_DEEPEST_BLOCK];
};

struct pc_python_token pc_python_blocks_next(struct pc_python_blocks *blocks);
/* False within a function or a class. */
bool pc_python_is_module_level(const struct pc_python_blocks *blocks);
/* The depth of the loop that a break here would leave, or 0. */
size_t pc_python_innermost_loop(const struct pc_python_blocks *blocks);

#endif
