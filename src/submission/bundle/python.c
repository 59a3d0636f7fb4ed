#include "submission/bundle/python.h"

#include <string.h>

#include "base/sha256.h"
#include "base/text.h"
#include "submission/bundle/places.h"
#include "submission/bundle/python_checks.h"
#include "submission/python_blocks.h"
#include "submission/python_modules.h"

static const unsigned char runner[] = {
#include "popcorn_run.py.inc"
};

enum { DIGEST_LETTERS = 12 };

static bool has_only_crlf(const char *text)
{
    for (const char *at = text; *at; at++)
        if ((*at == '\r' && at[1] != '\n') || (*at == '\n' && (at == text || at[-1] != '\r')))
            return false;
    return strchr(text, '\r') != NULL;
}

/*
 * A raw string, with each line of the text on a line of its own. Only what it cannot hold is set
 * apart, as an ordinary string between two raw ones: a CR, and quotes and backslashes that end it.
 */
static void add_raw_string(struct pc_buf *out, const char *text, bool drops_cr)
{
    const char *fence = strstr(text, "'''") && !strstr(text, "\"\"\"") ? "\"\"\"" : "'''";
    const char troublesome[] = {fence[0], '\\', drops_cr ? '\0' : '\r', '\0'};

    pc_buf_printf(out, "r%s\n", fence);
    while (*text) {
        const char *start = text;
        size_t run = strspn(text, troublesome);

        if (run == 0) {
            if (*text != '\r')
                pc_buf_add_char(out, *text);
            text++;
            continue;
        }
        text += run;
        if (*text && !memchr(start, '\r', run) && !pc_find_any_case(start, run, fence)) {
            pc_buf_add(out, start, run);
            continue;
        }
        pc_buf_printf(out, "%s %c", fence, fence[0]);
        for (size_t i = 0; i < run; i++)
            pc_buf_printf(out, "\\%c", start[i] == '\r' ? 'r' : start[i]);
        pc_buf_printf(out, "%c r%s", fence[0], fence);
    }
    pc_buf_add_text(out, fence);
}

/*
 * KernelGuard pairs triple quotes without parsing, and its text rules skip what lies between two.
 * An odd one from `start` on would make them skip the code of the next file.
 */
static void pair_triple_quotes(struct pc_buf *out, size_t start)
{
    bool is_open = false;

    for (const char *at = pc_buf_text(out) + start; *at; at++)
        if (pc_starts_with(at, "'''") || pc_starts_with(at, "\"\"\"")) {
            is_open = !is_open;
            at += 2;
        }
    if (is_open)
        pc_buf_add_text(out, "# ''' pairs with a triple quote above.\n");
}

/* An entry of a dict, whose value is the file's own bytes. */
static void add_data(struct pc_buf *out, const struct pc_input_file *file)
{
    static const char *const encodings[] = {
        [PC_UTF8] = "utf-8", [PC_UTF16_LE] = "utf-16-le", [PC_UTF16_BE] = "utf-16-be"};
    bool is_crlf = has_only_crlf(file->text);
    size_t start = out->size;

    pc_bundle_mark(out, file->name, 0);
    pc_buf_printf(out, "\"%s\": (%s", file->name, file->has_mark ? "\"\\ufeff\" + " : "");
    add_raw_string(out, file->text, is_crlf);
    pc_buf_add_char(out, '\n');
    pc_bundle_mark(out, NULL, 0);
    pc_buf_printf(out, "[1:])%s.encode(\"%s\"),\n", is_crlf ? ".replace(\"\\n\", \"\\r\\n\")" : "",
                  encodings[file->encoding]);
    pair_triple_quotes(out, start);
}

static void add_text(struct pc_buf *out, const char *at, const char *end)
{
    for (; at < end; at++) {
        if (*at == '\r' && at[1] != '\n')
            pc_buf_add_char(out, '\n'); /* as Python reads it */
        else
            pc_buf_add_char(out, *at);
    }
}

/*
 * Some words would keep the bundle from running, and get a prefix that popcorn_run.py takes off.
 * Python takes __future__ only at the top of a file. Python 3.9 and 3.10 cannot skip past a for
 * loop that has a break, unless it is in a function. Without that break, the loop's else must be
 * optional too, or one that raises would make the rest unreachable.
 */
static const char *prefix_for(const struct pc_python_blocks *blocks,
                              const struct pc_python_token *token)
{
    if (pc_python_token_is(token, "__future__"))
        return PC_INERT_PREFIX;
    if (!pc_python_is_module_level(blocks))
        return NULL;
    if (blocks->is_else_of_for)
        return "if " PC_INERT_PREFIX;

    size_t loop = pc_python_token_is(token, "break") ? pc_python_innermost_loop(blocks) : 0;
    return loop > 0 && blocks->open[loop - 1].kind == PC_BLOCK_FOR ? PC_INERT_PREFIX : NULL;
}

static void add_code(struct pc_buf *out, const struct pc_input_file *file)
{
    bool lacks_line_end = file->size > 0 && !strchr("\r\n", file->text[file->size - 1]);
    struct pc_python_blocks blocks = {.lexer = {.at = file->text}};
    const char *copied = file->text;
    size_t start = out->size;

    pc_bundle_mark(out, file->name, 1);
    for (struct pc_python_token token;
         (token = pc_python_blocks_next(&blocks)).kind != PC_PYTHON_END;) {
        const char *prefix = prefix_for(&blocks, &token);

        if (prefix) {
            add_text(out, copied, token.start);
            pc_buf_add_text(out, prefix);
            copied = token.start;
        }
    }
    add_text(out, copied, file->text + file->size);
    pc_bundle_mark(out, NULL, 0);
    /* The statement keeps one file from continuing another. popcorn_run.py reads the comment. */
    pc_buf_printf(out, "pass%s\n", lacks_line_end ? "  # that file has no last line break" : "");
    pair_triple_quotes(out, start);
}

enum position { DATA, HELPER, MAIN, ASSIGNS_KERNEL, DEFINES_KERNEL };

/* Of two functions with one name, KernelGuard follows the later. So the kernel's file is last. */
static enum position position_of(const struct pc_input_file *files, size_t index)
{
    if (index > 0 && !pc_is_python_file(files[index].name))
        return DATA;
    if (pc_python_kernel_definition(files[index].text))
        return DEFINES_KERNEL;
    if (index == 0)
        return MAIN;
    return pc_python_assigns_kernel(files[index].text) ? ASSIGNS_KERNEL : HELPER;
}

static void add_files(struct pc_buf *out, const struct pc_input_file *files, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (position_of(files, i) == DATA)
            add_data(out, &files[i]);
    pc_buf_add_text(out,
                    "}, globals())\n"
                    "if __name__:\n"
                    "    raise ImportError(\"a bundle cannot be imported by a trace function\")\n");
    for (int position = HELPER; position <= DEFINES_KERNEL; position++)
        for (size_t i = 0; i < count; i++)
            if ((int)position_of(files, i) == position)
                add_code(out, &files[i]);
    /*
     * Python skips only to a line where it knows what is on its stack. It loses count at a depth of
     * 21, which a function with many annotations reaches, and starts afresh in an except clause.
     */
    pc_buf_add_text(out, "try:\n    raise ImportError\nexcept ImportError:\n    pass\n"
                         "del _popcorn_run\n");
}

int pc_bundle_python(struct pc_buf *out, const struct pc_input_file *files, size_t count,
                     struct pc_error *err)
{
    struct pc_buf body = PC_BUF(out->limit);
    char digest[PC_SHA256_HEX_SIZE];

    if (pc_python_check_parts(files, count, err) < 0)
        return -1;
    add_files(&body, files, count);

    int result = pc_buf_check(&body, PC_EINPUT, "the bundle", err);
    if (result == 0)
        result = pc_sha256_hex(digest, pc_buf_text(&body), body.size, err);
    if (result == 0) {
        pc_bundle_mark(out, NULL, 0);
        pc_buf_printf(out, "%s\n\n_popcorn_run(\"" PC_PARTS_FOLDER "%.*s\", \"%s\", {\n%s",
                      (const char *)runner, DIGEST_LETTERS, digest, files->name,
                      pc_buf_text(&body));
    }
    pc_buf_release(&body);
    return result;
}
