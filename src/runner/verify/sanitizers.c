#include "runner/verify/sanitizers.h"

#include <string.h>

#include "base/text.h"
#include "capture/kernel_name.h"
#include "runner/evaluator/sanitizer.h"
#include "runner/evaluator/sanitizer_log.h"

static const unsigned char script[] = {
#include "sanitizers.sh.inc"
};

enum { READ_LIMIT_S = 60 };

/* One record of a tool's, as it is being judged. */
struct record {
    struct pc_case_runner *runner;
    enum pc_check tool;
    const struct pc_sanitizer_record *raw;
    struct pc_sanitizer_frame frames[PC_MOST_FRAMES];
    const struct pc_sanitizer_frame *users; /* the innermost that is, or NULL */
};

static bool source_has(const struct record *record, const char *const *signs)
{
    for (; *signs; signs++)
        if (strstr(pc_buf_text(&record->runner->request.submission->text), *signs))
            return true;
    return false;
}

static const char *kernel_name(const struct record *record)
{
    size_t place = record->raw->is_race ? 0 : record->raw->frame_count - 1, size;
    const char *name = pc_kernel_function(record->frames[place].function, &size);

    return pc_arena_copy_span(&record->runner->arena, name, size);
}

/* A kernel that was built without line numbers, as by NVRTC, is known by its name. */
static bool is_defined_by_user(const struct record *record)
{
    const struct pc_sanitizer_frame *frame = &record->frames[0];
    const char *name = pc_arena_printf(&record->runner->arena, " %s(", kernel_name(record));

    return !frame->path && frame->function && !strstr(frame->function, "::") &&
           source_has(record, (const char *const[]){"__global__", NULL}) &&
           source_has(record, (const char *const[]){name, NULL});
}

static bool has_only_writes(const struct pc_sanitizer_record *race)
{
    for (size_t i = 0; i < race->frame_count; i++)
        if (!pc_equal(race->accesses[i], "Write"))
            return false;
    return true;
}

/* The tools are known to report right code in these cases. */
static const char *doubt_about(const struct record *record)
{
    static const char *const asynchronous[] = {"cp.async.bulk", "mbarrier",          "tcgen05",
                                               "wgmma",         "TensorDescriptor",  "cutlass",
                                               "cute::",        "tensor_descriptor", NULL};
    static const char *const products[] = {" @ ",    "torch.matmul", ".mm(",    "bmm(",
                                           "addmm(", "einsum(",      "linear(", "Linear(",
                                           "F.conv", "cublas",       "linalg.", NULL};
    const char *headline = record->raw->headline;
    bool is_generated = record->users && pc_ends_with(record->users->path, ".py");
    bool is_of_global_memory = strstr(headline, "__global__") != NULL;

    if (is_generated && !is_of_global_memory)
        return "shared memory and barriers are up to the compiler in such a kernel";
    if (record->tool == PC_CHECK_MEMCHECK)
        return pc_starts_with(headline, "Invalid ") ? NULL : "it is no access out of bounds";
    if (source_has(record, asynchronous))
        return "the tool does not follow every asynchronous copy and barrier";
    if (record->tool == PC_CHECK_INITCHECK && source_has(record, products))
        return "the tool may have missed a library's asynchronous stores";
    if (record->raw->is_race && pc_equal(headline, "Warning") && has_only_writes(record->raw))
        return "the threads may all write the same value";
    return NULL;
}

static const char *access_text(const struct record *record, size_t index)
{
    const char *place = record->frames[index].place;

    return pc_arena_printf(&record->runner->arena, "a %s%s%s",
                           pc_equal(record->raw->accesses[index], "Read") ? "read" : "write",
                           place ? " at " : "", place ? place : "");
}

static const char *describe(const struct record *record)
{
    const struct pc_sanitizer_record *raw = record->raw;
    struct pc_arena *arena = &record->runner->arena;
    int size = (int)strlen(raw->headline) - pc_ends_with(raw->headline, ".");

    if (raw->is_race)
        return pc_arena_printf(arena, "%s races with %s in the shared memory of kernel '%s'%s",
                               access_text(record, 0), access_text(record, raw->frame_count > 1),
                               kernel_name(record),
                               pc_equal(raw->headline, "Warning") ? ", within a warp" : "");
    return pc_arena_printf(arena, "%s%s%.*s in kernel '%s'%s%s",
                           record->users ? record->users->place : "", record->users ? ": " : "",
                           size, raw->headline, kernel_name(record), raw->thread ? ", by " : "",
                           raw->thread ? raw->thread : "");
}

static void judge(struct pc_sanitizer_result *result, struct record *record,
                  const struct pc_case_batch *batch)
{
    struct pc_case_runner *runner = record->runner;
    const struct pc_sanitizer_record *raw = record->raw;

    for (size_t i = 0; i < raw->frame_count; i++) {
        record->frames[i] =
            pc_sanitizer_read_frame(&runner->arena, &runner->evaluator, raw->frames[i]);
        if (!record->users && record->frames[i].place)
            record->users = &record->frames[i];
    }

    bool is_users = record->users || is_defined_by_user(record);
    /* Libraries race and read unwritten memory on purpose. A wild access may be by bad arguments.
     */
    if (!is_users && record->tool != PC_CHECK_MEMCHECK)
        return;

    const char *doubt = is_users ? doubt_about(record) : "that kernel is not in your source";
    if (result->finding && doubt)
        return;
    result->finding = describe(record);
    result->doubt = doubt;
    result->spec = batch->cases[raw->step < batch->count ? raw->step : 0]->spec;
}

static int read_log(struct pc_sanitizer_result *result, struct pc_case_runner *runner,
                    const struct pc_case_batch *batch, enum pc_check tool, bool was_cut,
                    struct pc_error *err)
{
    struct pc_arena *arena = &runner->arena;
    const char *argv[] = {"cat", pc_arena_printf(arena, "../%s.log", pc_checks[tool].name), NULL};
    const struct pc_step step = {.argv = argv, .time_limit_s = READ_LIMIT_S};
    struct pc_step_result file = {0};
    struct pc_sanitizer_log log;
    int status = pc_workspace_run(&runner->evaluator.host.workspace, &step, &file, err);
    const struct pc_execution execution = {.ran = true, .out = pc_buf_text(&file.out)};
    struct pc_error ending;

    pc_sanitizer_log_read(&log, arena, execution.out);
    for (size_t i = 0; status == 0 && i < log.count && (!result->finding || result->doubt); i++)
        judge(result, &(struct record){.runner = runner, .tool = tool, .raw = &log.records[i]},
              batch);
    pc_quote_ending(&ending, &execution);
    if (!log.fault && !log.has_summary && log.passes > 0)
        log.fault = "it did not report on its run";
    if (log.fault && !was_cut)
        result->obstacle = log.fault;
    else if (log.crash && !was_cut)
        result->obstacle = pc_arena_printf(arena, "the program stopped under it: %s", log.crash);
    else if (log.passes == 0 && !was_cut && log.has_summary)
        result->obstacle = "the program did not get through a case under it";
    else if (log.passes == 0 && !was_cut)
        result->obstacle = pc_arena_printf(arena, "it did not get through: %s", ending.message);
    if (!log.fault || was_cut)
        result->passes += log.passes;
    pc_step_result_release(&file);
    return status;
}

int pc_sanitizers_run(struct pc_sanitizer_result results[PC_SANITIZER_COUNT],
                      struct pc_case_runner *runner, const struct pc_case_batch *batch,
                      struct pc_error *err)
{
    struct pc_words words = {.arena = &runner->arena};
    struct pc_evaluator_pass pass;
    struct pc_trial trial = {0};

    pc_add_cache_settings(&words, runner);
    pc_words_add(&words, "sh", "-c", (const char *)script, "sh", NULL);

    int result = pc_batch_pass(&pass, &words, runner, batch, err);
    if (result == 0)
        result = pc_evaluator_run(&runner->evaluator, &pass, &trial, err);
    for (int i = 0; result == 0 && i < PC_SANITIZER_COUNT; i++)
        result = read_log(&results[i], runner, batch, (enum pc_check)(PC_CHECK_MEMCHECK + i),
                          trial.step.timed_out, err);
    pc_trial_release(&trial);
    return result < 0 ? -1 : pc_arena_check(&runner->arena, err);
}
