#include "analysis/call/own_kernels.h"

#include <string.h>

#include "base/text.h"
#include "submission/cuda_tokens.h"
#include "submission/python_tokens.h"

#define KERNEL_MARK "__global__"

/* A declaration's start is no longer than this. */
enum { MOST_HEAD_TOKENS = 100 };

/* The first word that is followed by a bracket, and is no attribute such as __launch_bounds__. */
static void add_cuda_kernel(struct pc_names *out, struct pc_cuda_lexer head, struct pc_arena *arena)
{
    for (int count = 0, depth = 0; count < MOST_HEAD_TOKENS; count++) {
        struct pc_cuda_token token = pc_cuda_next(&head);

        if (token.kind == PC_CUDA_END || pc_cuda_is_sign(token, ";{"))
            return;
        depth += pc_cuda_is_sign(token, "(") - pc_cuda_is_sign(token, ")");
        if (token.kind != PC_CUDA_WORD || depth != 0 || pc_starts_with(token.start, "__"))
            continue;
        while (pc_cuda_peek(&head).kind == PC_CUDA_NEWLINE)
            pc_cuda_next(&head);
        if (pc_cuda_is_sign(pc_cuda_peek(&head), "(")) {
            pc_names_add(out, arena, token.start, (size_t)(token.end - token.start));
            return;
        }
    }
}

static void add_cuda_kernels(struct pc_names *out, struct pc_cuda_lexer lexer,
                             struct pc_arena *arena)
{
    bool in_directive = false;

    for (struct pc_cuda_token token; (token = pc_cuda_next(&lexer)).kind != PC_CUDA_END;) {
        if (token.kind == PC_CUDA_DIRECTIVE || token.kind == PC_CUDA_NEWLINE)
            in_directive = token.kind == PC_CUDA_DIRECTIVE;
        else if (!in_directive && pc_cuda_token_is(token, KERNEL_MARK))
            add_cuda_kernel(out, lexer, arena);
    }
}

static bool decorates_kernel(const char *text)
{
    static const char *const decorators[] = {"@triton.jit", "@gluon.jit", "@cute.kernel",
                                             "@helion.kernel", "@jit"};

    for (size_t i = 0; i < PC_COUNT(decorators); i++)
        if (pc_starts_with(text, decorators[i]))
            return true;
    return false;
}

/* Python has the mark only in its strings. */
static bool is_cuda(const char *source)
{
    struct pc_python_lexer lexer = {.at = source};

    for (struct pc_python_token token; (token = pc_python_next(&lexer)).kind != PC_PYTHON_END;)
        if (pc_python_token_is(&token, KERNEL_MARK))
            return true;
    return false;
}

void pc_find_own_kernels(struct pc_names *out, const char *source, struct pc_arena *arena)
{
    struct pc_python_lexer lexer = {.at = source};
    bool is_decorated = false;

    if (is_cuda(source)) {
        add_cuda_kernels(out, (struct pc_cuda_lexer){.at = source, .end = source + strlen(source)},
                         arena);
        return;
    }
    for (struct pc_python_token token; (token = pc_python_next(&lexer)).kind != PC_PYTHON_END;) {
        if (token.kind == PC_PYTHON_STRING) {
            const struct pc_cuda_lexer body = {
                .at = token.body, .end = token.body_end, .in_python = true};

            add_cuda_kernels(out, body, arena);
        } else if (decorates_kernel(token.start)) {
            is_decorated = true;
        } else if (is_decorated && pc_python_token_is(&token, "def")) {
            token = pc_python_next(&lexer);
            if (token.kind == PC_PYTHON_WORD)
                pc_names_add(out, arena, token.start, (size_t)(token.end - token.start));
            is_decorated = false;
        }
    }
}
