#include "submission/bundle/cuda.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "submission/bundle/includes.h"
#include "submission/bundle/places.h"

#define ONCE_MACRO "POPCORN_ONCE_%zu"

enum { DEEPEST_INCLUDE = 64 };

struct header {
    bool has_pragma_once;
    bool has_guard;  /* an #ifndef around all of it */
    bool owns_guard; /* and nothing else can define or undefine that macro */
    size_t identity; /* the first of the files that is the same one */
    bool is_used;
    bool is_spent;       /* the compiler has surely read it, and would skip it from now on */
    unsigned open_count; /* how often it is among the files that are being added */
};

struct bundler {
    struct pc_buf *out;
    const struct pc_input_file *files;
    struct header *headers;
    size_t count, depth;
    struct pc_include include; /* the latest; too large for each level's stack */
};

/* One file as it is being added. */
struct reader {
    const struct pc_input_file *file;
    struct header *header;
    struct pc_cuda_lexer lexer;
    const char *copied; /* all before this is in the bundle */
    int open_conditions;
    bool is_certain; /* no condition is open in the files that include it */
    bool has_marks;  /* which the compiler misses if it skips the lines around them */
};

static struct pc_cuda_lexer lexer_for(const struct pc_input_file *file)
{
    return (struct pc_cuda_lexer){.at = file->text, .end = file->text + file->size};
}

static int condition_change(struct pc_cuda_token word)
{
    if (pc_cuda_token_is(word, "if") || pc_cuda_token_is(word, "ifdef") ||
        pc_cuda_token_is(word, "ifndef"))
        return 1;
    return -pc_cuda_token_is(word, "endif");
}

static bool starts_branch(struct pc_cuda_token word)
{
    return word.kind == PC_CUDA_WORD &&
           (pc_cuda_token_is(word, "else") || pc_starts_with(word.start, "elif"));
}

static struct pc_cuda_token next_on_any_line(struct pc_cuda_lexer *lexer)
{
    while (pc_cuda_peek(lexer).kind == PC_CUDA_NEWLINE)
        pc_cuda_next(lexer);
    return pc_cuda_next(lexer);
}

static bool take_directive(struct pc_cuda_lexer *lexer, const char *word)
{
    return next_on_any_line(lexer).kind == PC_CUDA_DIRECTIVE &&
           pc_cuda_token_is(pc_cuda_next(lexer), word);
}

/* The NAME of a file that is all one "#ifndef NAME, #define NAME ... #endif". */
static bool read_guard(char name[PC_PART_NAME_MAX], const struct pc_input_file *file)
{
    struct pc_cuda_lexer lexer = lexer_for(file);

    if (!take_directive(&lexer, "ifndef"))
        return false;

    struct pc_cuda_token token = pc_cuda_next(&lexer);
    pc_format(name, PC_PART_NAME_MAX, "%.*s", (int)(token.end - token.start), token.start);
    if (!take_directive(&lexer, "define") || !pc_cuda_token_is(pc_cuda_next(&lexer), name))
        return false;
    for (int open = 1; open > 0;) {
        token = pc_cuda_next(&lexer);
        if (token.kind == PC_CUDA_END)
            return false;
        if (token.kind != PC_CUDA_DIRECTIVE)
            continue;
        token = pc_cuda_next(&lexer);
        if (open == 1 && starts_branch(token))
            return false;
        open += condition_change(token);
    }
    return next_on_any_line(&lexer).kind == PC_CUDA_END;
}

static int refuse(const struct pc_input_file *file, const char *at, const char *reason,
                  struct pc_error *err)
{
    return pc_fail(err, PC_EINPUT, "%s:%zu: %s", file->path, pc_input_file_line(file, at), reason);
}

/* A compiler refuses a file that leaves something open. In a bundle it would run on. */
static int survey(struct header *header, const struct pc_input_file *file, struct pc_error *err)
{
    struct pc_cuda_lexer lexer = lexer_for(file);
    const char *outermost = NULL;
    int open = 0;

    for (struct pc_cuda_token token; (token = pc_cuda_next(&lexer)).kind != PC_CUDA_END;) {
        if (pc_cuda_token_is(token, "_Pragma") && pc_cuda_is_sign(pc_cuda_next(&lexer), "(") &&
            pc_cuda_token_is(pc_cuda_next(&lexer), "\"once\""))
            return refuse(file, token.start, "in a bundle, write this as #pragma once", err);
        if (token.kind != PC_CUDA_DIRECTIVE)
            continue;

        struct pc_cuda_token word = pc_cuda_next(&lexer);
        if (open == 0 && (starts_branch(word) || condition_change(word) < 0))
            return refuse(file, token.start, "this line has no #if in its own file", err);
        if (open == 0)
            outermost = token.start;
        open += condition_change(word);
        header->has_pragma_once |=
            pc_cuda_token_is(word, "pragma") && pc_cuda_token_is(pc_cuda_peek(&lexer), "once");
    }
    if (lexer.unclosed)
        return refuse(file, lexer.unclosed, "this comment or string is never closed", err);
    return open > 0 ? refuse(file, outermost, "this #if has no #endif in its own file", err) : 0;
}

static int describe(struct bundler *bundler, size_t index, struct pc_error *err)
{
    const struct pc_input_file *file = &bundler->files[index];
    struct header *header = &bundler->headers[index];
    char guard[PC_PART_NAME_MAX];

    while (header->identity < index &&
           !pc_is_same_file(file->path, bundler->files[header->identity].path))
        header->identity++;
    header->has_guard = read_guard(guard, file);
    header->owns_guard = header->has_guard && !strstr(file->text, "undef");
    for (size_t i = 0; header->owns_guard && i < bundler->count; i++)
        header->owns_guard = i == index || !strstr(bundler->files[i].text, guard);
    return survey(header, file, err);
}

static void copy_up_to(struct bundler *bundler, struct reader *reader, const char *end)
{
    pc_buf_add(bundler->out, reader->copied, (size_t)(end - reader->copied));
    reader->copied = end;
}

static void skip_line(struct reader *reader)
{
    while (!pc_cuda_ends_line(pc_cuda_next(&reader->lexer)))
        continue;
}

/* Goes on from where the lexer is, at the start of a line, and tells the compiler so. */
static void resume(struct bundler *bundler, struct reader *reader)
{
    reader->copied = reader->lexer.at;
    pc_bundle_mark(bundler->out, reader->file->name,
                   pc_input_file_line(reader->file, reader->copied));
    reader->has_marks = true;
}

static bool is_surely_read(const struct reader *reader)
{
    return reader->is_certain && reader->open_conditions <= (int)reader->header->owns_guard;
}

static int add_file(struct bundler *bundler, size_t index, bool is_certain, struct pc_error *err);

/* An include that stays as it is would be sought from the main file's folder. */
static int check_kept_include(const struct bundler *bundler, const struct reader *reader,
                              const char *hash, struct pc_error *err)
{
    const struct pc_include *include = &bundler->include;
    const char *main_path = bundler->files->path;
    char beside_main[PC_PATH_MAX];

    if (include->kind == PC_INCLUDE_COMPUTED) {
        refuse(reader->file, hash, "a bundle cannot tell which file a macro includes", err);
        return pc_hint(err, "name the file in quotes");
    }
    if (include->kind == PC_INCLUDE_ANGLED || !pc_exists(include->path))
        return 0;
    pc_format(beside_main, sizeof beside_main, "%.*s%s", (int)(pc_path_base(main_path) - main_path),
              main_path, include->name);
    /* One in the main file's own folder may be a copy of the task's. */
    if (pc_is_same_file(include->path, beside_main))
        return 0;
    pc_error_set(err, PC_EINPUT, "%s:%zu: this includes '%s', which is not in the bundle",
                 reader->file->path, pc_input_file_line(reader->file, hash), include->path);
    return pc_hint(err, "add it with --with");
}

/* The lexer is past the word "include". */
static int add_include(struct bundler *bundler, struct reader *reader, const char *hash,
                       struct pc_error *err)
{
    pc_include_read(&bundler->include, &reader->lexer, reader->file);

    const struct pc_input_file *part =
        pc_include_find(&bundler->include, bundler->files, bundler->count);
    if (!part)
        return check_kept_include(bundler, reader, hash, err);
    if (bundler->include.kind == PC_INCLUDE_ANGLED) {
        refuse(reader->file, hash, "a compiler does not look for <...> among your own files", err);
        return pc_hint(err, "write #include \"%s\"", bundler->include.name);
    }

    size_t index = (size_t)(part - bundler->files);
    struct header *header = &bundler->headers[index];
    bool is_guarded = header->has_guard || header->has_pragma_once;
    /* One without a guard may come up once more, through another that has one. */
    if (bundler->depth == DEEPEST_INCLUDE || (!is_guarded && header->open_count == 2)) {
        refuse(reader->file, hash, "these files include each other without end", err);
        return pc_hint(err, "put #pragma once at the top of '%s'", part->path);
    }
    copy_up_to(bundler, reader, hash);
    skip_line(reader);
    if (!header->is_spent && !(is_guarded && header->open_count > 0) &&
        add_file(bundler, index, is_surely_read(reader), err) < 0)
        return -1;
    resume(bundler, reader);
    return 0;
}

/* The lexer is past the "#". */
static int add_directive(struct bundler *bundler, struct reader *reader, const char *hash,
                         struct pc_error *err)
{
    struct pc_cuda_token word = pc_cuda_next(&reader->lexer);

    reader->open_conditions += condition_change(word);
    if (pc_cuda_token_is(word, "include"))
        return add_include(bundler, reader, hash, err);
    if (pc_cuda_token_is(word, "pragma") &&
        pc_cuda_token_is(pc_cuda_peek(&reader->lexer), "once")) {
        /* It means nothing within one file, so a guard takes its place. */
        copy_up_to(bundler, reader, hash);
        pc_buf_printf(bundler->out, "#define " ONCE_MACRO "\n", reader->header->identity);
        reader->header->is_spent |= is_surely_read(reader);
        skip_line(reader);
        resume(bundler, reader);
    }
    return 0;
}

/* The lexer is past "__has_include". A part is no longer a file, but the answer must stay. */
static void add_include_test(struct bundler *bundler, struct reader *reader, const char *start)
{
    if (!pc_cuda_is_sign(pc_cuda_peek(&reader->lexer), "("))
        return;
    pc_cuda_next(&reader->lexer);
    pc_include_read(&bundler->include, &reader->lexer, reader->file);

    const struct pc_input_file *part =
        pc_include_find(&bundler->include, bundler->files, bundler->count);
    if (!part || bundler->include.kind != PC_INCLUDE_QUOTED)
        return;
    bundler->headers[part - bundler->files].is_used = true;
    copy_up_to(bundler, reader, start);
    pc_buf_add_text(bundler->out, "(1");
    reader->copied = reader->lexer.at;
}

static int add_lines(struct bundler *bundler, struct reader *reader, struct pc_error *err)
{
    bool ends_branch = false;

    for (struct pc_cuda_token token; (token = pc_cuda_next(&reader->lexer)).kind != PC_CUDA_END;) {
        if (token.kind == PC_CUDA_DIRECTIVE) {
            struct pc_cuda_token word = pc_cuda_peek(&reader->lexer);

            ends_branch = starts_branch(word) || condition_change(word) < 0;
            if (add_directive(bundler, reader, token.start, err) < 0)
                return -1;
        } else if (pc_cuda_token_is(token, "__has_include")) {
            add_include_test(bundler, reader, token.start);
        } else if (token.kind == PC_CUDA_NEWLINE && ends_branch) {
            ends_branch = false;
            copy_up_to(bundler, reader, token.end);
            if (reader->has_marks)
                resume(bundler, reader);
        }
    }
    copy_up_to(bundler, reader, reader->lexer.end);
    return 0;
}

static int add_file(struct bundler *bundler, size_t index, bool is_certain, struct pc_error *err)
{
    const struct pc_input_file *file = &bundler->files[index];
    struct header *header = &bundler->headers[index];
    struct reader reader = {
        .file = file, .header = header, .lexer = lexer_for(file), .is_certain = is_certain};

    if (pc_buf_check(bundler->out, PC_EINPUT, "the bundle", err) < 0)
        return -1;
    header->is_used = true;
    header->is_spent |= is_certain && header->owns_guard;
    if (header->has_pragma_once)
        pc_buf_printf(bundler->out, "#ifndef " ONCE_MACRO "\n", header->identity);
    pc_bundle_mark(bundler->out, file->name, 1);
    reader.copied = file->text;
    header->open_count++;
    bundler->depth++;
    if (add_lines(bundler, &reader, err) < 0)
        return -1;
    bundler->depth--;
    header->open_count--;
    /* A backslash at the end of the file must not take in the line after it. */
    pc_buf_add_text(bundler->out, pc_ends_with(file->text, "\n") ? "\n" : "\n\n");
    if (header->has_pragma_once)
        pc_buf_add_text(bundler->out, "#endif\n");
    return 0;
}

static int join(struct bundler *bundler, struct pc_error *err)
{
    for (size_t i = 0; i < bundler->count; i++)
        if (describe(bundler, i, err) < 0)
            return -1;
    if (add_file(bundler, 0, true, err) < 0)
        return -1;
    for (size_t i = 1; i < bundler->count; i++)
        if (!bundler->headers[i].is_used) {
            pc_error_set(err, PC_EINPUT, "nothing includes '%s'", bundler->files[i].path);
            return pc_hint(err, "a CUDA submission gets a part through #include \"%s\"",
                           bundler->files[i].name);
        }
    return 0;
}

int pc_bundle_cuda(struct pc_buf *out, const struct pc_input_file *files, size_t count,
                   struct pc_error *err)
{
    struct bundler bundler = {.out = out,
                              .files = files,
                              .headers = calloc(count, sizeof(struct header)),
                              .count = count};

    if (!bundler.headers)
        return pc_fail_memory(err);

    int result = join(&bundler, err);
    free(bundler.headers);
    return result;
}
