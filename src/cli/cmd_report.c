#include <stdint.h>

#include "base/outfile.h"
#include "base/text.h"
#include "cli/destination.h"
#include "cli/diagnose.h"
#include "cli/reading.h"
#include "render/report.h"

struct report_args {
    struct pc_reading_args reading;
    struct pc_destination destination;
    struct pc_given_integer top;
};

static const struct pc_option options[] = {
    {.kind = PC_OPT_GROUP,
     .offset = offsetof(struct report_args, reading),
     .group = pc_reading_options},
    {.kind = PC_OPT_GROUP,
     .offset = offsetof(struct report_args, destination),
     .group = pc_destination_options},
    {.name = "top",
     .kind = PC_OPT_INTEGER,
     .offset = offsetof(struct report_args, top),
     .placeholder = "N",
     .minimum = 1,
     .help = "explain the N heaviest kernels (default: up to 5, with 90% of the time)"},
    {0},
};

static int diagnose(struct pc_diagnosis *diagnosis, const char *path,
                    const struct report_args *args, struct pc_error *err)
{
    struct pc_reading reading;
    int result = pc_reading_open(&reading, path, &args->reading, PC_LOAD_ALL, err);

    while (result >= 0 && (result = pc_reading_next(&reading, err)) > 0)
        result = pc_diagnose_shape(diagnosis, reading.input, reading.shape, reading.capture,
                                   &reading.problem, err);
    pc_reading_close(&reading);
    return result;
}

static void render(struct pc_term *term, const struct pc_diagnosis *diagnosis, const char *format,
                   const struct report_args *args)
{
    /* Kernels that were asked for by name are all explained. */
    size_t top = args->top.given                   ? (size_t)args->top.value
                 : args->reading.kernels.count > 0 ? SIZE_MAX
                                                   : 0;
    struct pc_jsonw w = {.stream = term->stream};

    if (pc_equal(format, "json")) {
        pc_jsonw_document(&w, "report");
        pc_report_json(&w, diagnosis);
        pc_jsonw_object_end(&w);
    } else if (pc_equal(format, "markdown")) {
        pc_report_markdown(term, diagnosis, top);
    } else if (pc_equal(format, "html")) {
        pc_report_html(term, diagnosis, top);
    } else if (pc_equal(format, "kv")) {
        pc_report_kv(term, diagnosis);
    } else {
        pc_report_text(term, diagnosis, top);
    }
}

static int save(const struct pc_diagnosis *diagnosis, const char *format,
                const struct report_args *args, struct pc_error *err)
{
    struct pc_outfile file;

    if (pc_outfile_open(&file, args->destination.path, PC_OUTFILE_TYPED, err) < 0)
        return -1;
    render(&(struct pc_term){.stream = file.stream, .width = PC_DEFAULT_WIDTH}, diagnosis, format,
           args);
    return pc_outfile_commit(&file, err);
}

static int run(struct pc_cli *cli, const void *parsed, struct pc_error *err)
{
    const struct report_args *args = parsed;
    const char *path = cli->operands.count > 0 ? cli->operands.items[0] : NULL;
    struct pc_diagnosis diagnosis = {0};
    struct pc_destination to;

    if (pc_destination_choose(&to, cli, &args->destination, err) < 0)
        return -1;

    const char *format = to.format;
    if (args->top.given && (pc_equal(format, "json") || pc_equal(format, "kv")))
        return pc_fail(err, PC_EUSAGE, "--top does not apply to the %s format", format);
    diagnosis.with_detail = args->reading.kernels.count > 0 || pc_equal(format, "html");

    int result = diagnose(&diagnosis, path, args, err);
    if (result == 0 && to.path)
        result = save(&diagnosis, format, args, err);
    if (result == 0 && cli->json)
        pc_report_json(pc_cli_json(cli), &diagnosis);
    else if (result == 0 && !to.path)
        render(&cli->out, &diagnosis, format, args);
    pc_diagnosis_release(&diagnosis);
    return result;
}

const struct pc_command pc_cmd_report = {
    .name = "report",
    .group = PC_GROUP_READ,
    .summary = "say why each kernel is slow, where, and what to do",
    .operands = "[PATH]",
    .most_operands = 1,
    .description = "Gives each kernel's share of the time, what bounds it, and findings ranked by "
                   "the time at stake. With --kernel it goes deep: throughput, pipes, stalls, "
                   "occupancy, caches, hot lines and ncu's own messages.\n" PC_READING_PATH_HELP,
    .examples = "popcorn report\n"
                "popcorn report profile.ncu-rep --kernel gemm\n"
                "popcorn report --benchmark-index 2 -o report.html",
    .options = options,
    .args_size = sizeof(struct report_args),
    .run = run,
};
