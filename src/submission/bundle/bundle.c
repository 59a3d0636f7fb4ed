#include "submission/bundle/bundle.h"

#include <string.h>

#include "base/os/file.h"
#include "base/text.h"
#include "submission/bundle/places.h"
#include "submission/python_tokens.h"

static const unsigned char unpacker[] = {
#include "popcorn_unpack.py.inc"
};

enum { LARGEST_BUNDLE_MIB = 16, DIGEST_LETTERS = 12 };

struct bundler {
    struct pc_buf text;
    const struct pc_input_file *files;
    size_t count;
    bool *is_included; /* for each file */
    struct pc_arena arena;
};

static size_t lines_in(const char *start, const char *end)
{
    size_t count = 0;

    for (; start < end; start++)
        count += *start == '\n';
    return count;
}

/* Where our code may go: after the leading comments, the docstring and any __future__ imports. */
static const char *python_header_end(const char *text)
{
    struct pc_python_lexer lexer = {.at = text};

    for (bool is_first = true;;) {
        const char *line = lexer.at;
        struct pc_python_token token = pc_python_next(&lexer);

        if (token.kind == PC_PYTHON_NEWLINE)
            continue;

        struct pc_python_token second = pc_python_next(&lexer);
        bool is_docstring =
            is_first && token.kind == PC_PYTHON_STRING && second.kind == PC_PYTHON_NEWLINE;
        if (!is_docstring &&
            !(pc_python_token_is(&token, "from") && pc_python_token_is(&second, "__future__")))
            return line;
        while (second.kind != PC_PYTHON_NEWLINE && second.kind != PC_PYTHON_END)
            second = pc_python_next(&lexer);
        is_first = false;
    }
}

/*
 * A raw string, with each line of the text on a line of its own. Only a run of quotes and
 * backslashes that would end it is set apart, as an ordinary string between two raw ones.
 */
static void add_raw_string(struct pc_buf *out, const char *text)
{
    const char *fence = strstr(text, "'''") && !strstr(text, "\"\"\"") ? "\"\"\"" : "'''";
    const char troublesome[] = {fence[0], '\\', '\0'};

    pc_buf_printf(out, "r%s\n", fence);
    while (*text) {
        size_t plain = strcspn(text, troublesome), run = strspn(text + plain, troublesome);
        const char *start = text + plain;

        pc_buf_add(out, text, plain);
        text = start + run;
        if (run == 0 || (*text && !pc_find_any_case(start, run, fence))) {
            pc_buf_add(out, start, run);
            continue;
        }
        pc_buf_printf(out, "%s %c", fence, fence[0]);
        for (size_t i = 0; i < run; i++)
            pc_buf_printf(out, "\\%c", start[i]);
        pc_buf_printf(out, "%c r%s", fence[0], fence);
    }
    pc_buf_add_text(out, fence);
}

static int bundle_python(struct bundler *bundler, struct pc_error *err)
{
    const struct pc_input_file *main_file = &bundler->files[0];
    const char *body = python_header_end(main_file->text);
    size_t body_line = lines_in(main_file->text, body) + 1;
    struct pc_buf *out = &bundler->text, parts = PC_BUF(out->limit);
    char digest[PC_SHA256_HEX_SIZE];

    for (size_t i = 1; i < bundler->count; i++) {
        pc_bundle_mark(&parts, bundler->files[i].name, 0);
        pc_buf_printf(&parts, "\"%s\": ", bundler->files[i].name);
        add_raw_string(&parts, bundler->files[i].text);
        pc_buf_add_text(&parts, ",\n");
    }

    int result = pc_buf_check(&parts, PC_EINPUT, "the bundle", err);
    if (result == 0)
        result = pc_sha256_hex(digest, pc_buf_text(&parts), parts.size, err);
    if (result == 0) {
        pc_buf_add(out, main_file->text, (size_t)(body - main_file->text));
        pc_bundle_mark(out, main_file->name, body_line);
        pc_bundle_mark(out, NULL, 0);
        pc_buf_printf(out, "#" PC_BUNDLE_BANNER "\n%s\n\n", unpacker);
        pc_buf_printf(out, "__file__ = _popcorn_unpack(\"" PC_PARTS_FOLDER "%.*s\", \"%s\", {\n%s",
                      DIGEST_LETTERS, digest, main_file->name, pc_buf_text(&parts));
        pc_bundle_mark(out, NULL, 0);
        pc_buf_add_text(out, "})\n");
        pc_bundle_mark(out, main_file->name, body_line);
        pc_buf_add_text(out, body);
    }
    pc_buf_release(&parts);
    return result;
}

/* What follows "#word" on a line, or NULL. */
static const char *directive_argument(const char *line, const char *word)
{
    line += strspn(line, " \t");
    if (*line++ != '#')
        return NULL;
    line += strspn(line, " \t");
    return pc_starts_with(line, word) ? line + strlen(word) + strspn(line + strlen(word), " \t")
                                      : NULL;
}

/* `name` as seen from the folder of `from`. */
static const char *relative_to(struct pc_arena *arena, const char *from, const char *name)
{
    size_t folder = (size_t)(pc_path_base(from) - from);

    while (pc_starts_with(name, "./") || pc_starts_with(name, "../")) {
        if (name[1] == '.' && folder > 0)
            for (folder--; folder > 0 && from[folder - 1] != '/';)
                folder--;
        name = strchr(name, '/') + 1;
    }
    return pc_arena_printf(arena, "%.*s%s", (int)folder, from, name);
}

/* The position of the part that this line includes, or 0. */
static size_t included_part(struct bundler *bundler, const char *from, const char *line)
{
    const char *argument = directive_argument(line, "include");

    if (!argument || *argument++ != '"')
        return 0;

    const char *name = pc_arena_copy_span(&bundler->arena, argument, strcspn(argument, "\"\n"));
    /* A part from another folder goes by its base name. */
    const char *meanings[] = {relative_to(&bundler->arena, from, name), name,
                              name[0] == '.' || name[0] == '/' ? pc_path_base(name) : NULL};
    for (size_t meaning = 0; meaning < PC_COUNT(meanings); meaning++)
        for (size_t i = 1; i < bundler->count; i++)
            if (pc_equal(bundler->files[i].name, meanings[meaning]))
                return i;
    return 0;
}

static bool is_pragma_once(const char *line)
{
    const char *argument = directive_argument(line, "pragma");

    return argument && pc_starts_with(argument, "once");
}

struct inclusion {
    size_t position;
    const struct inclusion *outer;
};

static bool is_being_included(const struct inclusion *chain, size_t position)
{
    while (chain && chain->position != position)
        chain = chain->outer;
    return chain != NULL;
}

/* Adds a file from `start` on, with each part in the place of the line that includes it. */
static void add_with_includes(struct bundler *bundler, const struct inclusion *self,
                              const char *start)
{
    const struct pc_input_file *file = &bundler->files[self->position];
    struct pc_buf *out = &bundler->text;
    size_t line = lines_in(file->text, start) + 1;
    bool has_guard = false;

    bundler->is_included[self->position] = true;
    pc_bundle_mark(out, file->name, line);
    for (const char *at = start, *next; *at && out->state == PC_BUF_OK; at = next, line++) {
        size_t part = included_part(bundler, file->name, at);

        next = at + strcspn(at, "\n");
        next += *next == '\n';
        if (part && !is_being_included(self, part)) {
            add_with_includes(bundler, &(struct inclusion){part, self}, bundler->files[part].text);
            pc_bundle_mark(out, file->name, line + 1);
        } else if (part) {
            pc_buf_add_char(out, '\n');
        } else if (is_pragma_once(at) && !has_guard) {
            /* It means nothing within one file, so a guard takes its place. */
            pc_buf_printf(out, "#ifndef POPCORN_PART_%zu\n#define POPCORN_PART_%zu\n",
                          self->position, self->position);
            pc_bundle_mark(out, file->name, line + 1);
            has_guard = true;
        } else {
            pc_buf_add(out, at, (size_t)(next - at));
        }
    }
    if (has_guard)
        pc_buf_add_text(out, "\n#endif\n");
}

static int bundle_cuda(struct bundler *bundler, struct pc_error *err)
{
    const struct pc_input_file *main_file = &bundler->files[0];
    const char *body = main_file->text;

    /* The service reads directives only in the comments at the top. */
    while (pc_starts_with(body, "//") && strchr(body, '\n'))
        body = strchr(body, '\n') + 1;
    bundler->is_included = pc_arena_array(&bundler->arena, bundler->count, sizeof(bool));
    if (!bundler->is_included)
        return pc_fail_memory(err);
    pc_buf_add(&bundler->text, main_file->text, (size_t)(body - main_file->text));
    pc_buf_add_text(&bundler->text, "//" PC_BUNDLE_BANNER "\n");
    add_with_includes(bundler, &(struct inclusion){0}, body);
    for (size_t i = 1; i < bundler->count; i++)
        if (!bundler->is_included[i] && bundler->text.state == PC_BUF_OK) {
            pc_error_set(err, PC_EINPUT, "nothing includes '%s'", bundler->files[i].path);
            return pc_hint(err, "a CUDA submission gets a part through #include \"%s\"",
                           bundler->files[i].name);
        }
    return pc_arena_check(&bundler->arena, err);
}

static int check_file(const struct pc_input_file *file, struct pc_error *err)
{
    bool is_plain = strlen(file->name) < PC_PART_NAME_MAX;

    for (const char *c = file->name; *c; c++)
        is_plain &= (unsigned char)*c >= ' ' && *c != '"' && *c != '\\';
    if (!is_plain) {
        pc_error_set(err, PC_EINPUT, "the name of '%s' cannot go into a bundle", file->path);
        return pc_hint(err, "rename it: under %d bytes, with no quote, backslash or control",
                       PC_PART_NAME_MAX);
    }
    if (strlen(file->text) < file->size)
        return pc_fail(err, PC_EINPUT, "'%s' holds a NUL, so it cannot be bundled", file->path);
    if (!pc_is_bundle(file->text))
        return 0;
    pc_error_set(err, PC_EINPUT, "'%s' is a bundle already", file->path);
    return pc_hint(err, "name the files that it was made from");
}

static int join(struct bundler *bundler, struct pc_error *err)
{
    const struct pc_input_file *main_file = &bundler->files[0];

    if (bundler->count == 1) {
        pc_buf_add(&bundler->text, main_file->text, main_file->size);
        return 0;
    }
    for (size_t i = 0; i < bundler->count; i++)
        if (check_file(&bundler->files[i], err) < 0)
            return -1;
    return pc_is_cuda_file(main_file->name) ? bundle_cuda(bundler, err)
                                            : bundle_python(bundler, err);
}

int pc_bundle(struct pc_submission *out, const struct pc_input_file *files, size_t count,
              struct pc_error *err)
{
    struct bundler bundler = {
        .text = PC_BUF(LARGEST_BUNDLE_MIB * PC_MIB), .files = files, .count = count};
    int result = join(&bundler, err);

    pc_arena_release(&bundler.arena);
    *out = (struct pc_submission){.path = files->path,
                                  .name = pc_path_base(files->path),
                                  .text = bundler.text,
                                  .was_utf16 = files->was_utf16};
    if (result < 0 || pc_buf_check(&out->text, PC_EINPUT, "the bundle", err) < 0)
        return -1;
    return pc_sha256_hex(out->sha256, pc_buf_text(&out->text), out->text.size, err);
}
