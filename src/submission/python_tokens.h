/* Python source as tokens: enough to tell statements, names, strings and comments apart. */
#ifndef PC_SUBMISSION_PYTHON_TOKENS_H
#define PC_SUBMISSION_PYTHON_TOKENS_H

#include <stdbool.h>
#include <stddef.h>

enum pc_python_token_kind {
    PC_PYTHON_END,
    PC_PYTHON_NEWLINE, /* that ends a logical line, which may be blank */
    PC_PYTHON_WORD,    /* a name, a keyword or a number */
    PC_PYTHON_STRING,
    PC_PYTHON_OPERATOR,
};

struct pc_python_token {
    enum pc_python_token_kind kind;
    int depth; /* of brackets; a bracket itself is outside its pair */
    const char *start, *end;
    const char *body, *body_end; /* of a string, between its quotes */
    bool is_formatted;           /* an f-string */
};

/* Start with {.at = text}. Comments are skipped. */
struct pc_python_lexer {
    const char *at;
    int depth;
};

struct pc_python_token pc_python_next(struct pc_python_lexer *lexer);
bool pc_python_token_is(const struct pc_python_token *token, const char *text);
/* Part of a name in Python or C. */
bool pc_is_name_byte(char c);

#endif
