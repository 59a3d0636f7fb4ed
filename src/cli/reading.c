#include "cli/reading.h"

#include <string.h>

#include "base/text.h"

const struct pc_option pc_reading_options[] = {
    {.name = "benchmark-index",
     .kind = PC_OPT_INTEGER,
     .offset = offsetof(struct pc_reading_args, benchmark_index),
     .placeholder = "N",
     .help = "only this benchmark of a run"},
    {.name = "kernel",
     .kind = PC_OPT_LIST,
     .offset = offsetof(struct pc_reading_args, kernels),
     .placeholder = "PATTERN",
     .help = "only kernels whose name has this text, or matches regex:...; repeatable"},
    {0},
};

int pc_reading_open(struct pc_reading *reading, struct pc_cli *cli,
                    const struct pc_reading_args *args, unsigned flags, struct pc_error *err)
{
    const char *path = cli->operands.count > 0 ? cli->operands.items[0] : NULL;
    char newest[PC_PATH_MAX];

    *reading = (struct pc_reading){.cli = cli, .args = args, .flags = flags};
    if (pc_kernel_filter_new(&reading->filter, args->kernels.items, args->kernels.count, err) < 0)
        return -1;
    if (!path && pc_newest_run(newest, err) < 0)
        return -1;
    if (pc_input_open(&reading->input, path ? path : newest, err) < 0)
        return -1;
    if (!args->benchmark_index.given)
        return 0;
    return pc_input_keep_benchmark(reading->input, args->benchmark_index.value, err);
}

static void note_kernels(struct pc_reading *reading)
{
    char *seen = reading->kernels_seen;

    for (size_t i = 0; i < reading->capture->kernel_count && !pc_ends_with(seen, "..."); i++) {
        const char *name = reading->capture->kernels[i].short_name;
        size_t used = strlen(seen), room = sizeof reading->kernels_seen - used;

        if (!strstr(seen, name))
            pc_format(seen + used, room, "%s%s", used ? ", " : "",
                      room > 2 * PC_SHORT_NAME_COLUMNS ? name : "...");
    }
}

static int fail_unmatched(const struct pc_reading *reading, struct pc_error *err)
{
    const struct pc_strings *patterns = &reading->args->kernels;

    pc_error_set(err, PC_EUSAGE, "no kernel in '%s' matches '%s'%s", reading->input->path,
                 patterns->items[0], patterns->count > 1 ? " or the other patterns" : "");
    if (!reading->kernels_seen[0])
        return pc_hint(err, "it has only transfers");
    return pc_hint(err, "it has: %s", reading->kernels_seen);
}

static void warn_of_idle_pattern(const struct pc_reading *reading)
{
    const char *pattern = pc_kernel_filter_unmatched(reading->filter);

    if (pattern)
        pc_cli_warn(reading->cli, "--kernel '%s' matches no kernel", pattern);
}

int pc_reading_next(struct pc_reading *reading, struct pc_error *err)
{
    const struct pc_input *input = reading->input;

    pc_capture_free(reading->capture);
    reading->capture = NULL;
    if (reading->position == input->shape_count) {
        warn_of_idle_pattern(reading);
        return 0;
    }
    reading->shape = &input->shapes[reading->position];
    if (pc_input_load_with(&reading->capture, input, reading->position++, reading->flags,
                           &reading->problem) == 0) {
        reading->any_loaded = true;
        if (pc_kernel_filter_apply(reading->filter, reading->capture))
            reading->any_selected = true;
        else
            note_kernels(reading);
    }
    if (reading->position < input->shape_count || reading->any_selected)
        return 1;
    if (reading->any_loaded)
        return fail_unmatched(reading, err);
    *err = reading->problem;
    return -1;
}

void pc_reading_close(struct pc_reading *reading)
{
    pc_capture_free(reading->capture);
    pc_kernel_filter_free(reading->filter);
    pc_input_free(reading->input);
    *reading = (struct pc_reading){0};
}

size_t pc_choice_of(const char *const *choices, const char *value)
{
    for (size_t i = 0; choices[i]; i++)
        if (pc_equal(choices[i], value))
            return i;
    return 0;
}
