#include <string.h>

#include "submission/cuda_tokens.h"
#include "submission/tune/definitions.h"

struct scanner {
    struct pc_cuda_lexer lexer;
    enum pc_cuda_setting setting;
    const struct pc_definition_sink *sink;
};

/* "{TILE}", "%d" or "$TILE": Python fills it in, so the constant is Python's. */
static bool is_placeholder(const struct scanner *scanner, struct pc_stretch value)
{
    size_t size = (size_t)(value.end - value.start);

    if (scanner->setting == PC_CUDA_IN_FILE)
        return false;
    if (size == 0 || strchr("%$@", *value.start))
        return true;
    return *value.start == '{' ||
           (scanner->setting == PC_CUDA_IN_F_STRING && memchr(value.start, '{', size));
}

static void report(const struct scanner *scanner, struct pc_definition definition)
{
    if (is_placeholder(scanner, definition.value)) {
        definition.is_local = true;
        definition.obstacle = "is filled in by Python";
    } else if (definition.value.start == definition.value.end && !definition.obstacle) {
        definition.obstacle = "has no value";
    }
    scanner->sink->take(scanner->sink->context, &definition);
}

static void extend(struct pc_stretch *value, struct pc_cuda_token token)
{
    if (value->start == value->end)
        value->start = token.start;
    value->end = token.end;
}

/* The lexer is past the word "define". */
static void scan_define(struct scanner *scanner)
{
    struct pc_cuda_token name = pc_cuda_next(&scanner->lexer);
    struct pc_definition definition = {.name = {name.start, name.end},
                                       .value = {name.end, name.end}};

    if (name.kind != PC_CUDA_WORD)
        return;
    while (!pc_cuda_ends_line(pc_cuda_peek(&scanner->lexer)))
        extend(&definition.value, pc_cuda_next(&scanner->lexer));
    if (memchr(name.end, '\n', (size_t)(definition.value.end - name.end)))
        definition.obstacle = "is a macro of several lines";
    else if (definition.value.end > name.end && *name.end == '(')
        definition.obstacle = "is a macro with parameters";
    report(scanner, definition);
}

/* Up to a comma, semicolon or closing bracket that is not within brackets. */
static struct pc_stretch take_value(struct pc_cuda_lexer *lexer)
{
    struct pc_stretch value = {lexer->at, lexer->at};

    for (int depth = 0;;) {
        struct pc_cuda_token token = pc_cuda_peek(lexer);

        if (token.kind == PC_CUDA_END || (depth == 0 && pc_cuda_is_sign(token, ",;)]}")))
            return value;
        depth += pc_cuda_is_sign(token, "([{") - pc_cuda_is_sign(token, ")]}");
        if (pc_cuda_next(lexer).kind != PC_CUDA_NEWLINE)
            extend(&value, token);
    }
}

/* The lexer is past the word: "int A = 1, B{2};". A function or an `if` defines nothing. */
static void scan_constexpr(struct scanner *scanner)
{
    struct pc_cuda_lexer *lexer = &scanner->lexer;
    struct pc_stretch name = {0};

    while (pc_cuda_peek(lexer).kind != PC_CUDA_DIRECTIVE) {
        struct pc_cuda_token token = pc_cuda_next(lexer);

        if (token.kind == PC_CUDA_END || pc_cuda_is_sign(token, "(;["))
            return;
        if (token.kind == PC_CUDA_WORD) {
            name = (struct pc_stretch){token.start, token.end};
        } else if (name.start && pc_cuda_is_sign(token, "={")) {
            /* An f-string doubles the braces that are C++'s own. */
            if (scanner->setting == PC_CUDA_IN_F_STRING && *token.start == '{' &&
                lexer->at < lexer->end && *lexer->at == '{')
                pc_cuda_next(lexer);
            report(scanner, (struct pc_definition){.name = name, .value = take_value(lexer)});
            name.start = NULL;
        }
    }
}

void pc_scan_cuda(struct pc_stretch text, enum pc_cuda_setting setting,
                  const struct pc_definition_sink *sink)
{
    struct scanner scanner = {
        {.at = text.start, .end = text.end, .in_python = setting != PC_CUDA_IN_FILE},
        setting,
        sink};

    for (struct pc_cuda_token token; (token = pc_cuda_next(&scanner.lexer)).kind != PC_CUDA_END;) {
        /* In an f-string, a field before the "#" may stand for whole lines. */
        bool is_hash = token.kind == PC_CUDA_DIRECTIVE || pc_cuda_is_sign(token, "#");

        if (pc_cuda_token_is(token, "constexpr"))
            scan_constexpr(&scanner);
        else if (is_hash && pc_cuda_token_is(pc_cuda_next(&scanner.lexer), "define"))
            scan_define(&scanner);
    }
}
