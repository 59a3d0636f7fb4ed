#include "cli/destination.h"

#include <sys/stat.h>

#include "base/text.h"

const struct pc_option pc_destination_options[] = {
    {.name = "format",
     .kind = PC_OPT_TEXT,
     .offset = offsetof(struct pc_destination, format),
     .placeholder = "FORMAT",
     .help = "how to print it",
     .choices = (const char *const[]){"text", "json", "markdown", "kv", "html", NULL}},
    {.name = "output",
     .letter = 'o',
     .kind = PC_OPT_PATH,
     .offset = offsetof(struct pc_destination, path),
     .placeholder = "FILE",
     .help = "write to FILE; .html, .md or .json sets the format"},
    {0},
};

static const char *format_of_name(const char *path)
{
    static const char *const endings[][2] = {
        {".html", "html"}, {".htm", "html"}, {".md", "markdown"}, {".json", "json"}};

    for (size_t i = 0; i < PC_COUNT(endings); i++)
        if (pc_ends_with(path, endings[i][0]))
            return endings[i][1];
    return "text";
}

static bool is_same_file(const char *first, const char *second)
{
    struct stat a, b;

    return stat(first, &a) == 0 && stat(second, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

int pc_destination_choose(struct pc_destination *out, struct pc_cli *cli,
                          const struct pc_destination *asked, struct pc_error *err)
{
    const char *format = asked->format, *output = asked->path;

    out->path = pc_equal(output, "-") ? NULL : output;
    if (pc_cli_format(cli, &out->format, format, err) < 0)
        return -1;
    if (!out->path)
        return 0;
    for (size_t i = 0; i < cli->operands.count; i++)
        if (is_same_file(cli->operands.items[i], output))
            return pc_fail(err, PC_EUSAGE, "--output '%s' would replace the capture", output);
    if (!format && !cli->json)
        out->format = format_of_name(output);
    return 0;
}
