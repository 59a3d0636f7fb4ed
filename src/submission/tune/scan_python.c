#include <string.h>

#include "submission/python_tokens.h"
#include "submission/tune/definitions.h"

/* A longer statement is a table, of which only the start matters. */
enum { MOST_TOKENS = 512, MOST_ITEMS = 64 };

struct tokens {
    const struct pc_python_token *first, *end;
};

struct scanner {
    const struct pc_definition_sink *sink;
    const char *obstacle; /* to every assignment of the current statement */
    bool is_local;
};

static size_t count_of(struct tokens tokens)
{
    return (size_t)(tokens.end - tokens.first);
}

/* The first such token at the depth at which the tokens start, or their end. */
static const struct pc_python_token *find(struct tokens tokens, const char *text)
{
    const struct pc_python_token *token = tokens.first;

    while (token < tokens.end &&
           !(token->depth == tokens.first->depth && pc_python_token_is(token, text)))
        token++;
    return token;
}

/* Splits "a, b", "(a, b)" or "[a, b]". Returns 0 for anything that is no such list. */
static size_t split_items(struct tokens tokens, struct tokens items[MOST_ITEMS])
{
    size_t count = 0;

    if (count_of(tokens) > 2 && strchr("([", *tokens.first->start) &&
        find(tokens, *tokens.first->start == '(' ? ")" : "]") == tokens.end - 1)
        tokens = (struct tokens){tokens.first + 1, tokens.end - 1};
    if (find(tokens, ",") == tokens.end)
        return 0;
    while (tokens.first < tokens.end && count < MOST_ITEMS) {
        const struct pc_python_token *comma = find(tokens, ",");

        items[count++] = (struct tokens){tokens.first, comma};
        tokens.first = comma + (comma < tokens.end);
    }
    return count;
}

/* In "tl.constexpr(64)" the value is 64: Triton needs the rest. */
static struct tokens unwrapped(struct tokens value)
{
    const struct pc_python_token *open = find(value, "(");

    if (open > value.first && open + 2 < value.end && pc_python_token_is(open - 1, "constexpr") &&
        find(value, ")") == value.end - 1)
        return (struct tokens){open + 1, value.end - 1};
    return value;
}

static void assign(const struct scanner *scanner, struct tokens target, struct tokens value,
                   const char *obstacle)
{
    struct tokens targets[MOST_ITEMS], values[MOST_ITEMS];
    size_t count = split_items(target, targets);

    if (count_of(target) == 1 && target.first->kind == PC_PYTHON_WORD && count_of(value) > 0) {
        value = unwrapped(value);

        const struct pc_definition definition = {.name = {target.first->start, target.first->end},
                                                 .value = {value.first->start, value.end[-1].end},
                                                 .obstacle = obstacle,
                                                 .is_local = scanner->is_local};
        scanner->sink->take(scanner->sink->context, &definition);
        return;
    }

    bool pairs_up = count > 0 && split_items(value, values) == count;
    for (size_t i = 0; pairs_up && i < count; i++)
        pairs_up = !pc_python_token_is(values[i].first, "*");
    for (size_t i = 0; i < count; i++)
        assign(scanner, targets[i], pairs_up ? values[i] : value,
               pairs_up || obstacle ? obstacle : "is unpacked from another value");
}

static bool is_update(const struct pc_python_token *token)
{
    return token->kind == PC_PYTHON_OPERATOR && token->end - token->start > 1 &&
           token->end[-1] == '=' && !pc_python_token_is(token, "==");
}

static void scan_statement(const struct scanner *scanner, struct tokens tokens)
{
    const char *obstacle = scanner->obstacle;

    if (count_of(tokens) > 2 && is_update(tokens.first + 1)) {
        assign(scanner, (struct tokens){tokens.first, tokens.first + 1},
               (struct tokens){tokens.first + 2, tokens.end}, "is updated");
        return;
    }
    for (const struct pc_python_token *sign; (sign = find(tokens, "=")) < tokens.end;) {
        struct tokens target = {tokens.first, sign}, value = {sign + 1, tokens.end};
        bool is_chained = find(value, "=") < find(value, "lambda");

        target.end = find(target, ":"); /* an annotation follows it */
        if (is_chained && !obstacle)
            obstacle = "shares its value with another name";
        assign(scanner, target, value, obstacle);
        if (!is_chained)
            return;
        tokens = value;
    }
}

static bool starts_with_any(struct tokens line, const char *const *words)
{
    while (*words && !pc_python_token_is(line.first, *words))
        words++;
    return *words != NULL;
}

/* `definition_indent` is that of the outermost def or class that the last line was in, or -1. */
static void scan_line(struct tokens line, long indent, long *definition_indent, bool is_whole,
                      const struct pc_definition_sink *sink)
{
    static const char *const definitions[] = {"def", "class", "async", NULL};
    static const char *const blocks[] = {"if",  "elif",   "else",    "for",  "while",
                                         "try", "except", "finally", "with", NULL};
    struct scanner scanner = {.sink = sink};
    bool opens_block = starts_with_any(line, blocks);

    if (indent <= *definition_indent)
        *definition_indent = -1;
    if (starts_with_any(line, definitions)) {
        if (*definition_indent < 0)
            *definition_indent = indent;
        return;
    }
    scanner.is_local = *definition_indent >= 0;
    if (scanner.is_local)
        scanner.obstacle = "is set inside a function or class";
    else if (indent > 0 || opens_block)
        scanner.obstacle = "is set inside a block";
    else if (!is_whole)
        scanner.obstacle = "has too long a value";
    if (opens_block && find(line, ":") < line.end)
        line.first = find(line, ":") + 1;
    while (line.first < line.end) {
        const struct pc_python_token *end = find(line, ";");

        scan_statement(&scanner, (struct tokens){line.first, end});
        line.first = end + (end < line.end);
    }
}

void pc_scan_python(const char *text, const struct pc_definition_sink *sink)
{
    struct pc_python_token line[MOST_TOKENS], token;
    struct pc_python_lexer lexer = {.at = text};
    const char *line_start = text;
    long definition_indent = -1;
    size_t count = 0, strings = 0;

    do {
        token = pc_python_next(&lexer);
        if (token.kind != PC_PYTHON_NEWLINE && token.kind != PC_PYTHON_END) {
            if (count < MOST_TOKENS)
                line[count] = token;
            count++;
            strings += token.kind == PC_PYTHON_STRING;
            /* A string that starts a statement is a docstring. */
            if (token.kind == PC_PYTHON_STRING && strings < count)
                pc_scan_cuda((struct pc_stretch){token.body, token.body_end},
                             token.is_formatted ? PC_CUDA_IN_F_STRING : PC_CUDA_IN_STRING, sink);
            continue;
        }
        if (count > 0)
            scan_line((struct tokens){line, line + (count < MOST_TOKENS ? count : MOST_TOKENS)},
                      line[0].start - line_start, &definition_indent, count <= MOST_TOKENS, sink);
        line_start = token.end;
        count = strings = 0;
    } while (token.kind != PC_PYTHON_END);
}
