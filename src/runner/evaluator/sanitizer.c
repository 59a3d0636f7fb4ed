#include "runner/evaluator/sanitizer.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "capture/kernel_name.h"
#include "submission/bundle/places.h"
#include "submission/compile_error.h"
#include "submission/user_lines.h"

#define MARK "========= "

enum { SLOWDOWN = 5, READ_LIMIT_S = 60 };

void pc_sanitizer_prepare(struct pc_evaluator_pass *pass, const struct pc_task *task)
{
    /*
     * PyTorch's allocator would hide an overrun inside one of its large blocks. A lost context
     * aborts an evaluator's worker, whose parent then waits for ever, so only the kernel is ended.
     */
    static const char *const words[] = {"PYTORCH_NO_CUDA_MEMORY_CACHING=1",
                                        "compute-sanitizer",
                                        "--target-processes=all",
                                        "--destroy-on-device-error=kernel",
                                        "--report-api-errors=no",
                                        "--show-backtrace=device",
                                        "--strip-paths=no",
                                        "--print-limit=3",
                                        NULL};

    pass->prefix = words;
    pass->time_limit_s = SLOWDOWN * task->test_limit_s;
}

/* "hist(const unsigned char *, int)+0x150 in /path/cuda.cu:8" */
struct frame {
    const char *function;
    const char *path; /* NULL without line information */
    unsigned long line;
};

static struct frame read_frame(struct pc_arena *arena, const char *text)
{
    const char *in = strstr(text, " in "), *colon = in ? strrchr(in, ':') : NULL;
    const char *offset = strstr(text, "+0x"), *end = in ? in : text + strlen(text);
    struct frame frame = {
        .function = pc_arena_copy_span(arena, text, (size_t)((offset ? offset : end) - text))};

    if (colon) {
        in += strlen(" in ");
        frame.path = pc_arena_copy_span(arena, in, (size_t)(colon - in));
        frame.line = strtoul(colon + 1, NULL, 10);
    }
    return frame;
}

/* What follows `label` in an indented line of the sanitizer's, or NULL. */
static const char *detail(const char *line, const char *label)
{
    if (!pc_starts_with(line, MARK " "))
        return NULL;
    line += strlen(MARK);
    line += strspn(line, " ");
    return pc_starts_with(line, label) ? line + strlen(label) : NULL;
}

static bool is_users(const struct frame *frame)
{
    return frame->path && (pc_is_generated_source(frame->path) ||
                           pc_is_submission_path(frame->path) || pc_part_name_in_path(frame->path));
}

/* A generated file is still on the target, so its whole text can be matched. */
static const char *place_of(const struct frame *frame, struct pc_arena *arena,
                            struct pc_evaluator *evaluator)
{
    const struct pc_submission *submission = evaluator->job->request->submission;
    const char *argv[] = {"cat", "--", frame->path, NULL};
    const struct pc_step step = {.argv = argv, .time_limit_s = READ_LIMIT_S};
    struct pc_step_result file = {0};
    struct pc_error ignored;
    uint32_t line = 0;

    if (pc_is_generated_source(frame->path) &&
        pc_workspace_run(&evaluator->host.workspace, &step, &file, &ignored) == 0) {
        struct pc_text_lines generated = pc_split_lines(arena, pc_buf_text(&file.out));
        const uint32_t *lines =
            pc_user_lines(arena, generated, pc_split_lines(arena, pc_buf_text(&submission->text)));

        if (lines && frame->line >= 1 && frame->line <= generated.count)
            line = lines[frame->line - 1];
    }
    pc_step_result_release(&file);
    if (line)
        return pc_user_place(arena, submission, "submission.py", line, NULL);
    return pc_user_place(arena, submission, frame->path, frame->line, NULL);
}

/* `lines` start with what went wrong. Its frames follow, the innermost first and the kernel last.
 */
static const char *describe(struct pc_text_lines lines, struct pc_arena *arena,
                            struct pc_evaluator *evaluator)
{
    struct frame kernel = read_frame(arena, detail(lines.items[1], "at ")), blamed = kernel;
    const char *thread = NULL, *text;
    size_t size;

    for (size_t i = 2; i < lines.count && detail(lines.items[i], ""); i++) {
        if ((text = detail(lines.items[i], "by ")))
            thread = text;
        if (!(text = detail(lines.items[i], "Device Frame:")))
            continue;
        kernel = read_frame(arena, text + strspn(text, " "));
        if (!is_users(&blamed) && is_users(&kernel))
            blamed = kernel;
    }

    const char *name = pc_kernel_function(kernel.function, &size);
    return pc_arena_printf(arena, "%s%s%s in kernel '%.*s'%s%s",
                           blamed.path ? place_of(&blamed, arena, evaluator) : "",
                           blamed.path ? ": " : "", lines.items[0] + strlen(MARK), (int)size, name,
                           thread ? ", by " : "", thread ? thread : "");
}

int pc_sanitizer_finding(const char **finding, struct pc_arena *arena,
                         struct pc_evaluator *evaluator, const struct pc_execution *execution,
                         struct pc_error *err)
{
    struct pc_text_lines lines = pc_split_lines(arena, execution->out ? execution->out : "");

    *finding = NULL;
    for (size_t i = 0; !*finding && i < lines.count; i++) {
        const char *line = lines.items[i];

        if (pc_starts_with(line, MARK "Error: ") && execution->exit_code != 0 &&
            !strstr(line, "terminate") && !strstr(line, "Target application")) {
            pc_error_set(err, PC_EPROFILER, "compute-sanitizer cannot work here: %s",
                         line + strlen(MARK "Error: "));
            return pc_hint(err, "this is not the kernel's fault; run the tests without --sanitize");
        }
        if (pc_starts_with(line, MARK) && i + 1 < lines.count && detail(lines.items[i + 1], "at "))
            *finding = describe((struct pc_text_lines){lines.items + i, lines.count - i}, arena,
                                evaluator);
    }
    return pc_arena_check(arena, err);
}
