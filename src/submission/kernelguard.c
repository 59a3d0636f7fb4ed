#include "submission/kernelguard.h"

#include <string.h>

#include "base/json.h"
#include "base/os/process.h"
#include "base/text.h"

enum { TIME_LIMIT_S = 300, LARGEST_REPLY_MIB = 4 };

const char *pc_kernelguard_program(void)
{
    if (pc_is_installed("kernelguard"))
        return "kernelguard";
    return pc_is_installed("kguard") ? "kguard" : NULL;
}

static void describe(struct pc_problem *problem, const cJSON *reply)
{
    const cJSON *matches = pc_json_array(reply, "matched_patterns"), *match;
    const char *separator = ": ";

    *problem = (struct pc_problem){
        .id = "kernelguard",
        .line = 1,
        .column = 1,
        .hint = "the service runs this checker before it times, ranks or profiles a kernel"};
    pc_format(problem->message, sizeof problem->message, "KernelGuard refuses this file (%s)",
              pc_json_text(reply, "filter_reason", pc_json_text(reply, "classification", "?")));
    cJSON_ArrayForEach (match, matches) {
        size_t used = strlen(problem->message);

        pc_format(problem->message + used, sizeof problem->message - used, "%s%s, %s", separator,
                  pc_json_text(match, "pattern", "?"), pc_json_text(match, "evidence", "?"));
        separator = "; ";
    }
}

/* The reply is the last line. */
static int read_reply(struct pc_problem *problem, struct pc_buf *out, struct pc_error *err)
{
    const char *text = out->data ? pc_trim(out->data) : "";
    const char *line = strrchr(text, '\n') ? strrchr(text, '\n') + 1 : text;
    cJSON *reply;

    if (pc_json_parse(&reply, line, strlen(line), err) < 0)
        return pc_context(err, "cannot read its reply");

    int result = pc_json_true(reply, "should_filter");
    if (!cJSON_IsBool(pc_json_get(reply, "should_filter")))
        result = pc_fail(err, PC_EINPUT, "its reply has no 'should_filter'");
    else if (result)
        describe(problem, reply);
    cJSON_Delete(reply);
    return result;
}

int pc_kernelguard_check(struct pc_problem *problem, const char *program, const char *text,
                         size_t size, struct pc_error *err)
{
    const char *const argv[] = {program, "--api-mode", NULL};
    const struct pc_filter filter = {
        .argv = argv, .input = text, .input_size = size, .time_limit_s = TIME_LIMIT_S};
    struct pc_buf out = PC_BUF(LARGEST_REPLY_MIB * PC_MIB);
    int result = pc_process_filter(&out, &filter, err);

    if (result == 0)
        result = read_reply(problem, &out, err);
    pc_buf_release(&out);
    if (result >= 0)
        return result;
    pc_error_prefix(err, "KernelGuard gave no verdict");
    return pc_hint(err, "install it again, or take '%s' off the PATH", program);
}
