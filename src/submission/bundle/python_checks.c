#include "submission/bundle/python_checks.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "submission/python_blocks.h"
#include "submission/python_modules.h"

/* The name in a comment such as "# -*- coding: latin-1 -*-" on this line, or NULL. */
static const char *declared_encoding(const char *line)
{
    const char *end = line + strcspn(line, "\r\n");

    if (line[strspn(line, " \t\f")] != '#')
        return NULL;
    for (const char *at = line; at < end; at++)
        if (pc_starts_with(at, "coding:") || pc_starts_with(at, "coding=")) {
            const char *name = at + strlen("coding:") + strspn(at + strlen("coding:"), " \t");

            if (pc_is_name_byte(*name) || *name == '-' || *name == '.')
                return name;
        }
    return NULL;
}

/* In UTF-7, Shift JIS and others, Python may find code where UTF-8 has a comment or a string. */
static bool keeps_ascii(const char *encoding)
{
    static const char *const families[] = {"utf-8",    "utf_8", "utf8",       "ascii",
                                           "us-ascii", "latin", "iso-8859",   "iso_8859",
                                           "iso8859",  "cp125", "windows-125"};

    for (size_t i = 0; i < PC_COUNT(families); i++)
        if (strncasecmp(encoding, families[i], strlen(families[i])) == 0)
            return true;
    return false;
}

static int check_encoding(const struct pc_input_file *file, struct pc_error *err)
{
    const char *second = file->text + strcspn(file->text, "\r\n");
    const char *name = declared_encoding(file->text);

    second += pc_starts_with(second, "\r\n") ? 2 : *second != '\0';
    if (!name)
        name = declared_encoding(second);
    if (!name || keeps_ascii(name))
        return 0;
    pc_error_set(err, PC_EINPUT,
                 "%s:%zu: the encoding '%.*s' cannot be bundled: the service's checks read UTF-8",
                 file->path, pc_input_file_line(file, name), (int)strcspn(name, " \t\r\n"), name);
    return pc_hint(err, "save the file as UTF-8, and remove that line");
}

static bool starts_line(const struct pc_input_file *file, const struct pc_python_token *token)
{
    return token->start == file->text || token->start[-1] == '\n' || token->start[-1] == '\r';
}

/* For a loop at the top level. */
static bool loop_has_break(const char *loop)
{
    struct pc_python_blocks blocks = {.lexer = {.at = loop}};

    pc_python_blocks_next(&blocks);
    for (;;) {
        bool was_mid_line = blocks.is_mid_line;
        struct pc_python_token token = pc_python_blocks_next(&blocks);

        if (token.kind == PC_PYTHON_END ||
            (!was_mid_line && blocks.is_mid_line && blocks.depth == 1))
            return false;
        if (pc_python_token_is(&token, "break") && pc_python_innermost_loop(&blocks) == 1)
            return true;
    }
}

/* Python drops the code after such a statement, and with it the line that a bundle skips to. */
static bool never_ends(const struct pc_python_token *first, struct pc_python_lexer lexer)
{
    struct pc_python_token second = pc_python_next(&lexer);

    if (pc_python_token_is(first, "assert"))
        return pc_python_token_is(&second, "False") || pc_python_token_is(&second, "0");
    if (pc_python_token_is(first, "while"))
        return (pc_python_token_is(&second, "True") || pc_python_token_is(&second, "1")) &&
               !loop_has_break(first->start);
    return pc_python_token_is(first, "raise");
}

static int check_statements(const struct pc_input_file *file, bool is_main, struct pc_error *err)
{
    struct pc_python_lexer lexer = {.at = file->text};

    for (struct pc_python_token token; (token = pc_python_next(&lexer)).kind != PC_PYTHON_END;) {
        /* It would take in the files after it. */
        if (token.kind == PC_PYTHON_STRING && token.end == token.body_end && !*token.end)
            return pc_fail(err, PC_EINPUT, "%s:%zu: this string is never closed", file->path,
                           pc_input_file_line(file, token.start));
        if (!is_main && starts_line(file, &token) && never_ends(&token, lexer)) {
            pc_error_set(err, PC_EINPUT,
                         "%s:%zu: a file that never gets past this line cannot be bundled",
                         file->path, pc_input_file_line(file, token.start));
            return pc_hint(err, "put the statement under 'if __name__ == \"__main__\":'");
        }
    }
    return 0;
}

enum { TOKENS_BEFORE = 3 };

/* Whether a string after these tokens, the nearest first, is a path from the working directory. */
static bool is_opened(const struct pc_python_token before[TOKENS_BEFORE])
{
    static const char *const readers[] = {"open",     "Path",       "load",     "loadtxt",
                                          "fromfile", "genfromtxt", "read_csv", "abspath"};

    if (pc_python_token_is(&before[0], "[") && pc_python_token_is(&before[1], "="))
        return pc_python_token_is(&before[2], "sources");
    if (!pc_python_token_is(&before[0], "(") || pc_python_token_is(&before[2], "/"))
        return false;
    for (size_t i = 0; i < PC_COUNT(readers); i++)
        if (pc_python_token_is(&before[1], readers[i]))
            return true;
    return false;
}

/* The part that a string names after this prefix, itself or by a folder that holds it; or NULL. */
static const char *part_named(const struct pc_python_token *string, const char *prefix,
                              const struct pc_input_file *files, size_t count)
{
    if (!pc_starts_with(string->body, prefix))
        return NULL;

    const char *path = string->body + strlen(prefix);
    if (pc_starts_with(path, "./"))
        path += strlen("./");

    size_t size = path < string->body_end ? (size_t)(string->body_end - path) : 0;
    for (size_t i = 1; size > 0 && i < count; i++)
        if (strncmp(files[i].name, path, size) == 0 &&
            (files[i].name[size] == '\0' || files[i].name[size] == '/'))
            return files[i].name;
    return NULL;
}

static int refuse_path(const struct pc_input_file *file, const struct pc_python_token *string,
                       const char *part, const char *place, struct pc_error *err)
{
    pc_error_set(err, PC_EINPUT, "%s:%zu: '%s' is sought %s, where a bundle does not put it",
                 file->path, pc_input_file_line(file, string->start), part, place);
    return pc_hint(err, "from the main file, it is at Path(__file__).parent / \"%s\"", part);
}

static int check_paths(const struct pc_input_file *file, const struct pc_input_file *files,
                       size_t count, struct pc_error *err)
{
    struct pc_python_lexer lexer = {.at = file->text};
    struct pc_python_token before[TOKENS_BEFORE], token;
    bool is_beside_main = !strchr(file->name, '/');

    for (size_t i = 0; i < TOKENS_BEFORE; i++)
        before[i] = (struct pc_python_token){.start = file->text, .end = file->text};
    while ((token = pc_python_next(&lexer)).kind != PC_PYTHON_END) {
        bool is_string = token.kind == PC_PYTHON_STRING;
        const char *part;

        if (is_string && is_opened(before) && (part = part_named(&token, "", files, count)))
            return refuse_path(file, &token, part, "in the working directory", err);
        if (is_string && is_beside_main && (part = part_named(&token, "../", files, count)))
            return refuse_path(file, &token, part, "above the main file's folder", err);
        memmove(before + 1, before, (TOKENS_BEFORE - 1) * sizeof *before);
        before[0] = token;
    }
    return 0;
}

/* KernelGuard's text rules read only the first definition, and none that is in a long string. */
static int check_kernels(const struct pc_input_file *files, size_t count, struct pc_error *err)
{
    const struct pc_input_file *first = NULL;

    for (size_t i = 0; i < count; i++) {
        const char *definition = pc_python_kernel_definition(files[i].text);

        if (!definition)
            continue;
        if (i > 0 && !pc_is_python_file(files[i].name)) {
            pc_error_set(err, PC_EINPUT,
                         "%s:%zu: custom_kernel is defined in a file that would be bundled as "
                         "data, which the service does not check as code",
                         files[i].path, pc_input_file_line(&files[i], definition));
            return pc_hint(err, "give the file a name that ends in .py");
        }
        if (first) {
            pc_error_set(err, PC_EINPUT,
                         "%s:%zu: '%s' defines custom_kernel too, and the service checks only one "
                         "function of that name",
                         files[i].path, pc_input_file_line(&files[i], definition), first->path);
            return pc_hint(err, "rename the one that the evaluator does not call");
        }
        first = &files[i];
    }
    return 0;
}

int pc_python_check_part(const struct pc_input_file *file, const struct pc_input_file *files,
                         size_t count, struct pc_error *err)
{
    const char *reserved = strstr(file->text, PC_INERT_PREFIX);

    if (reserved)
        return pc_fail(err, PC_EINPUT, "%s:%zu: a bundle keeps the word '%s' for itself",
                       file->path, pc_input_file_line(file, reserved), PC_INERT_PREFIX);
    if (check_encoding(file, err) < 0 || check_statements(file, file == files, err) < 0)
        return -1;
    return check_paths(file, files, count, err);
}

int pc_python_check_parts(const struct pc_input_file *files, size_t count, struct pc_error *err)
{
    for (size_t i = 0; i < count; i++)
        if ((i == 0 || pc_is_python_file(files[i].name)) &&
            pc_python_check_part(&files[i], files, count, err) < 0)
            return -1;
    return check_kernels(files, count, err);
}
