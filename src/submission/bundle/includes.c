#include "submission/bundle/includes.h"

#include <string.h>

#include "base/os/system.h"
#include "base/text.h"

void pc_include_read(struct pc_include *out, struct pc_cuda_lexer *lexer,
                     const struct pc_input_file *from)
{
    struct pc_cuda_token first = pc_cuda_peek(lexer);
    const char *end = NULL;

    out->kind = PC_INCLUDE_COMPUTED;
    out->name[0] = out->path[0] = '\0';
    if (first.kind == PC_CUDA_LITERAL && *first.start == '"') {
        out->kind = PC_INCLUDE_QUOTED;
        end = first.end - 1;
    } else if (pc_cuda_is_sign(first, "<") && first.end[strcspn(first.end, ">\r\n")] == '>') {
        out->kind = PC_INCLUDE_ANGLED;
        end = strchr(first.end, '>');
    }
    if (!end)
        return;
    lexer->at = end + 1;
    pc_format(out->name, sizeof out->name, "%.*s", (int)(end - first.start - 1), first.start + 1);

    int folder = pc_path_root(out->name) > 0 ? 0 : (int)(pc_path_base(from->path) - from->path);
    pc_format(out->path, sizeof out->path, "%.*s%s", folder, from->path, out->name);
}

const struct pc_input_file *pc_include_find(const struct pc_include *include,
                                            const struct pc_input_file *files, size_t count)
{
    const struct pc_input_file *found = NULL;
    const char *name = include->name;

    if (include->kind == PC_INCLUDE_QUOTED && pc_exists(include->path)) {
        /* A file may be there under two names, and its own includes start from the one used. */
        for (size_t i = 0; i < count; i++)
            if (pc_is_same_file(include->path, files[i].path) &&
                (!found || pc_equal(include->path, files[i].path)))
                found = &files[i];
        return found;
    }
    while (pc_starts_with(name, "./"))
        name += 2;
    for (size_t i = 0; i < count; i++)
        if (pc_equal(files[i].name, name))
            return &files[i];
    return NULL;
}

bool pc_include_next(struct pc_include *out, struct pc_cuda_lexer *lexer,
                     const struct pc_input_file *from)
{
    for (struct pc_cuda_token token; (token = pc_cuda_next(lexer)).kind != PC_CUDA_END;) {
        bool is_include =
            token.kind == PC_CUDA_DIRECTIVE && pc_cuda_token_is(pc_cuda_peek(lexer), "include");
        bool is_test =
            pc_cuda_token_is(token, "__has_include") && pc_cuda_is_sign(pc_cuda_peek(lexer), "(");

        if (is_include || is_test) {
            pc_cuda_next(lexer);
            pc_include_read(out, lexer, from);
            return true;
        }
    }
    return false;
}
