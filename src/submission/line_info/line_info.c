#include "submission/line_info/line_info.h"

#include <string.h>

#include "base/text.h"
#include "submission/bundle/places.h"
#include "submission/input_file.h"
#include "submission/line_info/module.h"
#include "submission/line_info/preludes.h"

#define MOST_ADDED (16 * PC_MIB)

static int add_part(struct pc_buf *out, const char *start, const char *end,
                    const struct pc_module_context *context, struct pc_error *err)
{
    struct pc_buf part = PC_BUF(out->limit);

    pc_buf_add(&part, start, (size_t)(end - start));

    int result = pc_buf_check(&part, PC_EINPUT, "a bundled file", err);
    if (result == 0)
        result = pc_module_add_line_info(out, pc_buf_text(&part), context, err);
    pc_buf_release(&part);
    return result;
}

/* Each Python file of a bundle runs as a module of its own. */
static int add_bundle(struct pc_buf *out, const char *text, const struct pc_module_context *context,
                      struct pc_error *err)
{
    struct pc_bundle_walk walk = {.next = text};
    const char *part = text;

    for (const char *line = text; pc_bundle_next_line(&walk); line = walk.next) {
        if (walk.place.line > 0 && pc_is_python_file(walk.place.file))
            continue;
        if (part < line && add_part(out, part, line, context, err) < 0)
            return -1;
        pc_buf_add(out, line, (size_t)(walk.next - line));
        part = walk.next;
    }
    pc_buf_add_text(out, part);
    return 0;
}

static int write_copy(struct pc_submission *copy, const char *text, struct pc_error *err)
{
    const struct pc_module_context context = pc_module_context_of(text);
    int result = pc_is_bundle(text) ? add_bundle(&copy->text, text, &context, err)
                                    : pc_module_add_line_info(&copy->text, text, &context, err);

    if (result < 0 || pc_buf_check(&copy->text, PC_EINPUT, "the profiled copy", err) < 0)
        return -1;
    if (copy->text.size == strlen(text))
        return 0;
    return pc_sha256_hex(copy->sha256, copy->text.data, copy->text.size, err) < 0 ? -1 : 1;
}

int pc_add_line_info(struct pc_submission *copy, const struct pc_submission *submission,
                     struct pc_error *err)
{
    const char *text = pc_buf_text(&submission->text);
    int result = 0;

    *copy = *submission;
    copy->text = PC_BUF(submission->text.size + MOST_ADDED);
    /* A text with a NUL in it is no Python. */
    if (pc_is_python_file(submission->name) && strlen(text) == submission->text.size)
        result = write_copy(copy, text, err);
    if (result <= 0) {
        pc_submission_release(copy);
        *copy = (struct pc_submission){0};
    }
    return result;
}

bool pc_line_info_needs_nvcc(const struct pc_submission *copy)
{
    return strstr(pc_buf_text(&copy->text), pc_preludes[PC_PRELUDE_NVCC]) != NULL;
}

/* Inductor's comments are part of the text by which it caches, shares and numbers its kernels. */
bool pc_line_info_changes_kernels(const struct pc_submission *copy)
{
    return strstr(pc_buf_text(&copy->text), pc_preludes[PC_PRELUDE_INDUCTOR]) != NULL;
}
