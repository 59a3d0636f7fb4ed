#include "submission/check.h"

#include <string.h>

#include "base/text.h"
#include "base/unicode.h"
#include "submission/directives.h"

struct position {
    size_t offset, line, column;
};

#define START ((struct position){.line = 1, .column = 1})

PC_PRINTF(5, 6)
static void add(struct pc_problems *problems, const char *id, struct position at, const char *hint,
                const char *format, ...)
{
    va_list args;

    if (problems->total++ >= PC_MOST_PROBLEMS)
        return;

    struct pc_problem *problem = &problems->items[problems->count++];
    *problem = (struct pc_problem){.id = id, .line = at.line, .column = at.column, .hint = hint};
    va_start(args, format);
    pc_vformat(problem->message, sizeof problem->message, format, args);
    va_end(args);
}

static struct position advance(struct position at, const char *text, size_t offset)
{
    for (; at.offset < offset; at.offset++) {
        char c = text[at.offset];

        if (c == '\n' || (c == '\r' && text[at.offset + 1] != '\n')) {
            at.line++;
            at.column = 1;
        } else if ((c & 0xc0) != 0x80) {
            at.column++;
        }
    }
    return at;
}

static void check_bytes(struct pc_problems *problems, const char *text, size_t size)
{
    size_t valid = pc_utf8_valid_prefix(text, size);

    if (size == 0)
        add(problems, "empty", START, "save the kernel in the file first", "the file is empty");
    if (size > PC_SUBMISSION_LIMIT)
        add(problems, "too_large", advance(START, text, PC_SUBMISSION_LIMIT),
            "generate large tables in code in place of embedding them",
            "the file is too large: %zu bytes, and the service takes at most 1,000,000", size);
    if (valid < size)
        add(problems, "not_utf8", advance(START, text, valid), "save the file as UTF-8",
            "the byte 0x%02x is not valid UTF-8", (unsigned char)text[valid]);
}

static void check_name(struct pc_problems *problems, const char *name)
{
    static const char *const extensions[] = {".py", ".cu", ".cuh", ".cpp"};

    for (size_t i = 0; i < PC_COUNT(extensions); i++)
        if (pc_ends_with(name, extensions[i]))
            return;
    add(problems, "extension", START, "rename the file",
        "the name must end in .py, .cu, .cuh or .cpp");
}

static void check_banned_word(struct pc_problems *problems, const char *text, size_t size)
{
    static const char word[] = "stream";
    struct position at = START;
    size_t earlier = problems->count;

    for (const char *match = text;
         (match = pc_find_any_case(match, size - (size_t)(match - text), word)); match++) {
        at = advance(at, text, (size_t)(match - text));
        add(problems, "banned_word", at,
            "the ban is a text match in any letter case, and includes comments and longer words; "
            "keep all work on the default CUDA stream, and reword comments",
            "the service refuses any file that contains \"%s\" (here \"%.6s\")", word, match);
    }
    if (problems->count > earlier)
        problems->items[problems->count - 1].service_words =
            "Your code contains work on another stream. This is not allowed and may result in your "
            "disqualification. If you think this is a mistake, please contact us.";
}

static struct position column_of(const struct pc_directive *directive, size_t column)
{
    return (struct position){.line = directive->line, .column = column ? column : 1};
}

static void check_leaderboard(struct pc_problems *problems, const struct pc_directive *directive,
                              const char *leaderboard)
{
    struct position at = column_of(directive, directive->value_column);
    char lowered[sizeof directive->value];

    pc_copy(lowered, sizeof lowered, directive->value);
    pc_lower(lowered);
    if (leaderboard && strcmp(leaderboard, lowered) != 0)
        add(problems, "directive", at,
            "the service refuses the conflict; change or remove the line, or drop --leaderboard",
            "this line names the leaderboard '%s', but --leaderboard is '%s'", directive->value,
            leaderboard);
    else if (strcmp(lowered, directive->value) != 0)
        add(problems, "directive", at, "the service compares this name letter for letter",
            "write the leaderboard '%s' in lower case, as '%s'", directive->value, lowered);
}

static void check_directives(struct pc_problems *problems, const struct pc_buf *text,
                             const char *leaderboard)
{
    static const char form[] = "write '#!POPCORN leaderboard NAME' or '#!POPCORN gpu NAME', once";
    struct pc_directive_reader reader = {.text = text};
    size_t seen_on_line[PC_DIRECTIVE_UNKNOWN + 1] = {0};
    struct pc_directive directive;

    while (pc_directive_next(&reader, &directive) && directive.leading) {
        struct position at = column_of(&directive, directive.key_column);

        if (!directive.key_text[0])
            add(problems, "directive", at, form, "the directive has no key");
        else if (directive.key == PC_DIRECTIVE_UNKNOWN)
            add(problems, "directive", at, form, "unknown directive '%s'", directive.key_text);
        else if (directive.value_count == 0)
            add(problems, "directive", at, form, "the directive '%s' has no value",
                directive.key_text);
        else if (seen_on_line[directive.key])
            add(problems, "directive", at, form, "the directive '%s' repeats line %zu",
                directive.key_text, seen_on_line[directive.key]);
        else if (directive.key == PC_DIRECTIVE_LEADERBOARD)
            check_leaderboard(problems, &directive, leaderboard);
        seen_on_line[directive.key] = directive.line;
    }
}

void pc_check(struct pc_problems *problems, const struct pc_submission *submission,
              const char *leaderboard)
{
    const char *text = pc_buf_text(&submission->text);

    problems->count = problems->total = 0;
    check_name(problems, submission->name);
    check_bytes(problems, text, submission->text.size);
    check_directives(problems, &submission->text, leaderboard);
    check_banned_word(problems, text, submission->text.size);
}
