#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "submission/python_tokens.h"
#include "submission/tune/definitions.h"

struct scanner {
    const char *at, *end;
    enum pc_cuda_setting setting;
    const struct pc_definition_sink *sink;
};

static bool sees(const struct scanner *scanner, const char *text)
{
    return (size_t)(scanner->end - scanner->at) >= strlen(text) &&
           pc_starts_with(scanner->at, text);
}

/* In a Python string, a line may end with the two characters \n. */
static bool at_line_end(const struct scanner *scanner)
{
    return scanner->at == scanner->end || *scanner->at == '\n' || *scanner->at == '\r' ||
           (scanner->setting != PC_CUDA_IN_FILE && sees(scanner, "\\n"));
}

static bool at_comment(const struct scanner *scanner)
{
    return sees(scanner, "//") || sees(scanner, "/*");
}

static void skip_comment(struct scanner *scanner)
{
    if (sees(scanner, "//")) {
        while (!at_line_end(scanner))
            scanner->at++;
        return;
    }
    scanner->at += 2;
    while (scanner->at < scanner->end && !sees(scanner, "*/"))
        scanner->at++;
    if (scanner->at < scanner->end)
        scanner->at += 2;
}

static void skip_string(struct scanner *scanner)
{
    for (scanner->at++; !at_line_end(scanner) && *scanner->at != '"'; scanner->at++)
        scanner->at += sees(scanner, "\\\"");
    scanner->at += sees(scanner, "\"");
}

static void skip_spaces(struct scanner *scanner)
{
    while (sees(scanner, " ") || sees(scanner, "\t"))
        scanner->at++;
}

static struct pc_stretch take_name(struct scanner *scanner)
{
    const char *start = scanner->at;

    while (scanner->at < scanner->end && pc_is_name_byte(*scanner->at))
        scanner->at++;
    return (struct pc_stretch){start, scanner->at};
}

static bool is_word(struct pc_stretch span, const char *word)
{
    return (size_t)(span.end - span.start) == strlen(word) && pc_starts_with(span.start, word);
}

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
    struct pc_stretch *value = &definition.value;

    while (value->start < value->end && isspace((unsigned char)*value->start))
        value->start++;
    while (value->end > value->start && isspace((unsigned char)value->end[-1]))
        value->end--;
    if (is_placeholder(scanner, *value)) {
        definition.is_local = true;
        definition.obstacle = "is filled in by Python";
    } else if (value->start == value->end && !definition.obstacle) {
        definition.obstacle = "has no value";
    }
    scanner->sink->take(scanner->sink->context, &definition);
}

/* The scanner is past the "#". */
static void scan_define(struct scanner *scanner)
{
    struct pc_definition definition = {0};

    skip_spaces(scanner);
    if (!is_word(take_name(scanner), "define"))
        return;
    skip_spaces(scanner);
    definition.name = take_name(scanner);
    if (sees(scanner, "("))
        definition.obstacle = "is a macro with parameters";
    definition.value.start = scanner->at;
    while (!at_line_end(scanner) && !at_comment(scanner)) {
        if (sees(scanner, "\\\n") || sees(scanner, "\\\r"))
            definition.obstacle = "is a macro of several lines";
        if (sees(scanner, "\""))
            skip_string(scanner);
        else
            scanner->at++;
    }
    definition.value.end = scanner->at;
    report(scanner, definition);
}

/* Up to a comma, semicolon, comment or closing bracket that is not within brackets. */
static struct pc_stretch take_value(struct scanner *scanner)
{
    const char *start = scanner->at;

    for (int depth = 0; scanner->at < scanner->end; scanner->at++) {
        if (depth == 0 && (strchr(",;)]}", *scanner->at) || at_comment(scanner)))
            break;
        depth += (strchr("([{", *scanner->at) != NULL) - (strchr(")]}", *scanner->at) != NULL);
    }
    return (struct pc_stretch){start, scanner->at};
}

/* The scanner is past the word: "int A = 1, B{2};". A function or an `if` defines nothing. */
static void scan_constexpr(struct scanner *scanner)
{
    struct pc_stretch name = {0};

    while (scanner->at < scanner->end && !strchr("(;[#", *scanner->at)) {
        if (at_comment(scanner)) {
            skip_comment(scanner);
        } else if (pc_is_name_byte(*scanner->at)) {
            name = take_name(scanner);
        } else if (name.start && (sees(scanner, "=") || sees(scanner, "{"))) {
            bool is_doubled = scanner->setting == PC_CUDA_IN_F_STRING && sees(scanner, "{{");

            scanner->at += is_doubled ? 2 : 1;
            report(scanner, (struct pc_definition){.name = name, .value = take_value(scanner)});
            name.start = NULL;
        } else {
            scanner->at++;
        }
    }
}

void pc_scan_cuda(struct pc_stretch text, enum pc_cuda_setting setting,
                  const struct pc_definition_sink *sink)
{
    struct scanner scanner = {text.start, text.end, setting, sink};

    while (scanner.at < scanner.end) {
        if (at_comment(&scanner)) {
            skip_comment(&scanner);
        } else if (sees(&scanner, "\"")) {
            skip_string(&scanner);
        } else if (sees(&scanner, "\\n")) {
            scanner.at += 2;
        } else if (pc_is_name_byte(*scanner.at)) {
            if (is_word(take_name(&scanner), "constexpr"))
                scan_constexpr(&scanner);
        } else if (*scanner.at++ == '#') {
            scan_define(&scanner);
        }
    }
}
