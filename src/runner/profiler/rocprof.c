#include "runner/profiler/rocprof.h"

#include <string.h>

#include "base/json.h"
#include "base/text.h"

#define FORMAT_OPTION "--output-format"

enum { PASSES = 3, CLEANING_LIMIT_S = 60 };

/* A pass may hold 8 counters of SQ, 4 of TCP, 4 of TCC, 2 of TA and 2 of GRBM. */
static const char *const common_counters[PASSES] = {
    "GRBM_GUI_ACTIVE SQ_WAVE_CYCLES SQ_WAIT_ANY SQ_ACTIVE_INST_VALU SQ_THREAD_CYCLES_VALU "
    "SQ_VALU_MFMA_BUSY_CYCLES SQ_LDS_IDX_ACTIVE SQ_LDS_BANK_CONFLICT SQ_LDS_UNALIGNED_STALL "
    "TA_TOTAL_WAVEFRONTS_sum TCP_TOTAL_CACHE_ACCESSES_sum TCC_REQ_sum TCC_HIT_sum TCC_MISS_sum",
    "SQ_INSTS_VALU SQ_INSTS_VALU_ADD_F32 SQ_INSTS_VALU_MUL_F32 SQ_INSTS_VALU_FMA_F32 "
    "SQ_INSTS_VALU_ADD_F64 SQ_INSTS_VALU_MUL_F64 SQ_INSTS_VALU_FMA_F64 SQ_INSTS_VALU_TRANS_F32 "
    "TCP_TCC_READ_REQ_sum TCP_TCC_WRITE_REQ_sum TCP_TCC_ATOMIC_WITH_RET_REQ_sum "
    "TCP_TCC_ATOMIC_WITHOUT_RET_REQ_sum",
    "SQ_INSTS_VALU_ADD_F16 SQ_INSTS_VALU_MUL_F16 SQ_INSTS_VALU_FMA_F16 SQ_INSTS_VALU_INT32 "
    "SQ_INSTS_VALU_MFMA_MOPS_F16 SQ_INSTS_VALU_MFMA_MOPS_BF16 SQ_INSTS_VALU_MFMA_MOPS_F32 "
    "SQ_INSTS_VALU_MFMA_MOPS_F64"};

/* The first stands for a GPU that rocminfo does not name. */
static const struct chip {
    const char *arch, *counters[PASSES];
} chips[] = {
    {"gfx942",
     {"", "TCC_EA0_RDREQ_sum TCC_EA0_RDREQ_32B_sum TCC_BUBBLE_sum",
      "TCC_EA0_WRREQ_sum TCC_EA0_WRREQ_64B_sum"}},
    {"gfx950",
     {"", "TCC_EA0_RDREQ_sum TCC_EA0_RDREQ_32B_sum TCC_EA0_RDREQ_128B_sum",
      "TCC_EA0_WRREQ_sum TCC_EA0_WRREQ_64B_sum"}},
    {"gfx90a",
     {"", "TCC_EA_RDREQ_sum TCC_EA_RDREQ_32B_sum", "TCC_EA_WRREQ_sum TCC_EA_WRREQ_64B_sum"}},
};

/* A wrapped command: what comes before the profiler, and what it runs. */
struct command {
    const char *const *before, *const *profiler, *const *program;
    const char *folder;
    bool has_formats; /* false for a rocprofv3 that writes only its database */
};

static void add_trace_options(struct pc_words *argv, const char *folder, bool has_formats)
{
    pc_words_add(argv, "--hip-trace", "--kernel-trace", "--marker-trace", "--memory-copy-trace",
                 NULL);
    if (has_formats)
        pc_words_add(argv, FORMAT_OPTION, "pftrace", "csv", NULL);
    pc_words_add(argv, "-d", folder, "-o", "%pid%", NULL);
}

void pc_rocprof_wrap(struct pc_words *argv, const char *folder)
{
    add_trace_options(argv, folder, true);
}

static const char *const *find_word(const char *const *words, const char *wanted)
{
    while (*words && !pc_equal(*words, wanted))
        words++;
    return words;
}

static struct command take_apart(const char *const *argv)
{
    const char *const *profiler = find_word(argv, pc_tool_program(PC_TOOL_ROCPROF));

    return (struct command){argv, profiler, find_word(profiler, "--"), find_word(profiler, "-d")[1],
                            true};
}

static void add_up_to_profiler(struct pc_words *argv, const struct command *command)
{
    for (const char *const *word = command->before; word <= command->profiler; word++)
        pc_words_add(argv, *word, NULL);
}

static int trace_to_database(struct pc_trial *trial, struct pc_host *host, struct pc_step step,
                             const struct command *command, struct pc_error *err)
{
    struct pc_arena arena = {0};
    struct pc_words argv = {.arena = &arena};

    add_up_to_profiler(&argv, command);
    add_trace_options(&argv, command->folder, false);
    pc_words_add_list(&argv, command->program);
    step.argv = argv.items;
    pc_trial_release(trial);
    *trial = (struct pc_trial){0};

    int result = pc_arena_check(&arena, err) < 0 ? -1 : pc_trial_run(trial, host, &step, err);
    pc_arena_release(&arena);
    return result;
}

static void add_names(struct pc_words *argv, const char *names)
{
    for (size_t size; (size = strcspn(names, " ")) > 0; names += size + (names[size] == ' '))
        pc_words_add(argv, pc_arena_copy_span(argv->arena, names, size), NULL);
}

/* The user has seen what the program prints, and it has had its input. */
static void build_pass(struct pc_words *argv, const struct command *command,
                       const struct chip *chip, int pass)
{
    pc_words_add(argv, "sh", "-c", "exec \"$@\" </dev/null >/dev/null 2>&1", "sh", NULL);
    add_up_to_profiler(argv, command);
    pc_words_add(argv, "--pmc", NULL);
    add_names(argv, common_counters[pass]);
    add_names(argv, chip->counters[pass]);
    if (command->has_formats)
        pc_words_add(argv, FORMAT_OPTION, "csv", NULL);
    pc_words_add(argv, "-d", command->folder, "-o",
                 pc_arena_printf(argv->arena, "pass%d_%%pid%%", pass + 1), NULL);
    pc_words_add_list(argv, command->program);
}

/* Returns 1 if the pass ran to its end. Otherwise what it wrote is removed. */
static int run_pass(struct pc_host *host, struct pc_step step, const struct command *command,
                    const struct chip *chip, int pass, struct pc_error *err)
{
    struct pc_arena arena = {0};
    struct pc_words argv = {.arena = &arena};
    struct pc_step_result ended = {0};

    build_pass(&argv, command, chip, pass);
    step.argv = argv.items;

    const char *remove = pc_arena_printf(&arena, "rm -f \"$1\"/*/pass%d_*", pass + 1);
    int result = pc_arena_check(&arena, err) < 0
                     ? -1
                     : pc_workspace_run(&host->workspace, &step, &ended, err);
    if (result == 0 && ended.status == 0)
        result = 1;
    else if (result == 0)
        result = pc_workspace_script(&host->workspace, remove, CLEANING_LIMIT_S, &ended, err);
    pc_step_result_release(&ended);
    pc_arena_release(&arena);
    return result;
}

static int take_counters(struct pc_host *host, const struct pc_step *step,
                         const struct command *command, struct pc_error *err)
{
    struct pc_observer *observer = host->workspace.channel.observer;
    const char *arch = pc_json_text(host->system, "arch", chips[0].arch);
    const struct chip *chip = chips;
    int status = 1;

    while (chip < chips + PC_COUNT(chips) && !pc_equal(chip->arch, arch))
        chip++;
    if (chip == chips + PC_COUNT(chips)) {
        pc_observe_notice(
            observer,
            "note: there is only a trace, since popcorn does not know the counters of a %s", arch);
        return 0;
    }
    for (int pass = 0; pass < PASSES && status > 0 && !pc_observer_stopped(observer); pass++) {
        pc_observe_stage(observer, "running it again for counters (%d of %d)", pass + 1, PASSES);
        status = run_pass(host, *step, command, chip, pass, err);
        if (status == 0 && !pc_observer_stopped(observer))
            pc_observe_notice(
                observer,
                "note: run %d of %d for counters failed; the trace is kept. Counters need a "
                "rocprofv3 that has --pmc, and a program that can run again without input",
                pass + 1, PASSES);
    }
    return status < 0 ? -1 : 0;
}

int pc_rocprof_run(struct pc_trial *trial, const struct pc_profiler *profiler, struct pc_host *host,
                   const struct pc_step *step, struct pc_error *err)
{
    struct command command = take_apart(step->argv);

    if (pc_trial_run(trial, host, step, err) < 0)
        return -1;

    /* Its parser of options says so before it has started the program. */
    const char *complaint = strstr(pc_buf_text(&trial->step.errors), "rocprofv3: error:");
    if (trial->step.status == 2 && complaint && strstr(complaint, FORMAT_OPTION)) {
        command.has_formats = false;
        if (trace_to_database(trial, host, *step, &command, err) < 0)
            return -1;
    }
    if (trial->step.status != 0 || profiler->only_traces)
        return 0;
    return take_counters(host, step, &command, err);
}
