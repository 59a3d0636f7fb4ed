#include "submission/compile_error.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/os/file.h"
#include "base/text.h"
#include "submission/bundle/places.h"
#include "submission/user_lines.h"

/* One output of an execution, and the line in it that is being read. */
struct reader {
    struct pc_arena *arena;
    const struct pc_submission *submission;
    struct pc_text_lines lines;
    size_t at;
};

static const char *line_after(const struct reader *reader, size_t distance)
{
    size_t at = reader->at + distance;

    return at < reader->lines.count ? reader->lines.items[at] : "";
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

const char *pc_user_place(struct pc_arena *arena, const struct pc_submission *submission,
                          const char *path, unsigned long line, const char *text)
{
    const char *name = pc_part_name_in_path(path);

    if (!name)
        name = pc_path_base(path);
    if (pc_is_submission_path(path) && pc_ends_with(path, ".py"))
        return pc_submission_place(arena, submission, line);
    /* A C compiler has followed a bundle's #line marks. */
    if (pc_is_submission_path(path)) {
        name = submission->name;
    } else if (pc_is_generated_source(path) && line <= UINT32_MAX &&
               (text || !pc_ends_with(path, ".cpp"))) {
        uint32_t own = pc_user_line(arena, pc_buf_text(&submission->text), (uint32_t)line, text);

        if (own)
            return pc_submission_place(arena, submission, own);
    }
    return pc_arena_printf(arena, "%s:%lu", name, line);
}

/* A compiler repeats the line, with a caret under it. GCC puts "   8 | " before both. */
static const char *echoed_source(const struct reader *reader)
{
    enum { MOST_NOTES = 12 };

    for (size_t distance = 1; distance <= MOST_NOTES; distance++) {
        const char *text = line_after(reader, distance), *below = line_after(reader, distance + 1);
        const char *bar = text + strspn(text, " 0123456789");

        if (strstr(text, ": error"))
            break;
        if (below[strspn(below, " \t|~")] == '^')
            return *skip_spaces(below) == '|' && *bar == '|' ? bar + 1 : text;
    }
    return NULL;
}

/* nvcc's "PATH(8): error #20011-D: TEXT", or GCC's and Clang's "PATH:8:5: fatal error: TEXT". */
static const char *read_c_error(const struct reader *reader)
{
    static const char *const kinds[] = {": error", ": fatal error", ": catastrophic error"};
    const char *line = line_after(reader, 0), *kind = NULL;

    for (size_t i = 0; !kind && i < PC_COUNT(kinds); i++)
        kind = strstr(line, kinds[i]);

    const char *message = kind ? strchr(kind + 1, ':') : NULL, *number = kind;
    if (!message)
        return NULL;
    while (number > line && strchr("0123456789:)", number[-1]))
        number--;
    if (number > line && number[-1] == '(')
        number--;
    if (number == line || !strchr("(:", *number) || !isdigit((unsigned char)number[1]))
        return NULL;

    const char *path = pc_arena_copy_span(reader->arena, line, (size_t)(number - line));
    const char *place = pc_user_place(reader->arena, reader->submission, path,
                                      strtoul(number + 1, NULL, 10), echoed_source(reader));
    return pc_arena_printf(reader->arena, "%s: %s", place, skip_spaces(message + 1));
}

/* `  File "PATH/submission.py", line 7`, with no ", in NAME": the line, a caret, and the error. */
static const char *read_syntax_error(const struct reader *reader)
{
    static const char opening[] = "File \"", mark[] = "\", line ";
    const char *start = strstr(line_after(reader, 0), opening);
    const char *number = start ? strstr(start + strlen(opening), mark) : NULL;
    char *end;

    if (!number)
        return NULL;
    start += strlen(opening);

    const char *path = pc_arena_copy_span(reader->arena, start, (size_t)(number - start));
    if (!pc_is_submission_path(path) && !pc_part_name_in_path(path))
        return NULL;

    unsigned long line = strtoul(number + strlen(mark), &end, 10);
    for (size_t distance = 1; !*end && distance <= 3; distance++) {
        const char *text = line_after(reader, distance);

        if (pc_starts_with(text, "SyntaxError: ") || pc_starts_with(text, "IndentationError: ") ||
            pc_starts_with(text, "TabError: "))
            return pc_arena_printf(
                reader->arena, "%s: %s",
                pc_user_place(reader->arena, reader->submission, path, line, NULL), text);
    }
    return NULL;
}

/* Triton numbers a function's lines from its def, and quotes up to twelve of them. */
static size_t find_quoted_lines(const struct reader *reader, size_t quoted)
{
    struct pc_text_lines user =
        pc_split_lines(reader->arena, pc_buf_text(&reader->submission->text));

    for (size_t start = 0; start + quoted <= user.count; start++) {
        size_t same = 0;

        while (same < quoted && pc_equal(skip_spaces(user.items[start + same]),
                                         skip_spaces(line_after(reader, same + 1))))
            same++;
        if (same == quoted)
            return start + quoted;
    }
    return 0;
}

/* "...CompilationError: at 5:8:", the lines up to the faulty one, a caret, and what is wrong. */
static const char *read_triton_error(const struct reader *reader)
{
    enum { MOST_QUOTED = 40 };
    const char *line = line_after(reader, 0);

    if (!pc_starts_with(line, "triton.") || !strstr(line, ": at "))
        return NULL;
    for (size_t quoted = 1; quoted <= MOST_QUOTED; quoted++) {
        if (!pc_equal(skip_spaces(line_after(reader, quoted + 1)), "^"))
            continue;

        size_t own = find_quoted_lines(reader, quoted);
        const char *message = line_after(reader, quoted + 2);
        if (!own)
            return NULL;
        return pc_arena_printf(reader->arena, "%s: %s",
                               pc_submission_place(reader->arena, reader->submission, own),
                               *message ? message : "Triton cannot compile this line");
    }
    return NULL;
}

bool pc_first_compile_error(char *out, size_t size, const struct pc_execution *execution,
                            const struct pc_submission *submission)
{
    const char *outputs[] = {execution->compile_failed ? execution->compiler_errors : NULL,
                             execution->compile_failed ? execution->compiler_out : NULL,
                             execution->errors, execution->out};
    struct pc_arena arena = {0};
    const char *error = NULL;

    /* A submission may catch a failed build, and go on to fail for another reason. */
    if (!submission || execution->exit_code == PC_EXIT_WRONG_OUTPUT ||
        execution->exit_code == PC_EXIT_TIME_LIMIT)
        return false;
    for (size_t i = 0; !error && i < PC_COUNT(outputs); i++) {
        struct reader reader = {&arena, submission,
                                pc_split_lines(&arena, outputs[i] ? outputs[i] : ""), 0};

        for (; !error && reader.at < reader.lines.count; reader.at++) {
            error = read_c_error(&reader);
            if (!error)
                error = read_syntax_error(&reader);
            if (!error)
                error = read_triton_error(&reader);
        }
    }

    bool found = error && !arena.failed;
    if (found)
        pc_copy(out, size, error);
    pc_arena_release(&arena);
    return found;
}

void pc_blame_compile_error(struct pc_error *failure, const char *error)
{
    pc_error_set(failure, PC_EKERNEL, "compilation failed: %s", error);
    pc_error_set_hint(failure, "fix that line first; later errors may follow from it");
}
