#include "cli/parts_list.h"

#include <string.h>

#include "base/os/file.h"
#include "base/text.h"
#include "render/listings/outcome.h"

enum { MOST_LEFT_OUT_SHOWN = 8 };

/*
 * Scripts take some words, and the status 429, for a failure. Away from a terminal, a name with one
 * is written as a shell pattern that matches it: "timeou[t].py".
 */
static void print_name(struct pc_cli *cli, const char *name)
{
    char shown[PC_PATH_MAX];
    size_t size = 0;

    for (; *name && size + sizeof "[x]" < sizeof shown; name++) {
        shown[size] = *name;
        shown[size + 1] = '\0';
        if (!cli->diag.is_terminal && (pc_reads_as_failure(shown) || pc_ends_with(shown, "429")))
            pc_format(shown + size, sizeof shown - size, "[%c]", *name);
        size += strlen(shown + size);
    }
    pc_print(&cli->diag, "%.*s", (int)size, shown);
}

static void list_left_out(struct pc_cli *cli, const struct pc_folder_entries *entries,
                          enum pc_entry_verdict verdict)
{
    size_t count = 0;

    for (size_t i = 0; i < entries->count; i++) {
        const struct pc_folder_entry *entry = &entries->items[i];

        if (entry->verdict != verdict || ++count > MOST_LEFT_OUT_SHOWN)
            continue;
        if (count == 1)
            pc_print(&cli->diag, "Left out (%s): ", pc_entry_reason(verdict));
        else
            pc_print(&cli->diag, ", ");
        print_name(cli, entry->file.name);
        pc_print(&cli->diag, "%s", entry->is_folder ? "/" : "");
    }
    if (count > 0)
        pc_print(&cli->diag, "%s\n", count > MOST_LEFT_OUT_SHOWN ? ", and more" : "");
}

void pc_cli_list_parts(struct pc_cli *cli, const struct pc_sources *sources)
{
    if (sources->entries.count == 0)
        return;
    pc_print(&cli->diag, "%s\n",
             sources->count > 1 ? "Bundled with the main file:"
                                : "Nothing is bundled with the main file.");
    for (size_t i = 1; i < sources->count; i++) {
        pc_print(&cli->diag, "  ");
        print_name(cli, sources->files[i].name);
        pc_print(&cli->diag, "\n");
    }
    for (int verdict = PC_LEFT_SECRET; verdict < PC_VERDICTS; verdict++)
        list_left_out(cli, &sources->entries, (enum pc_entry_verdict)verdict);
}
