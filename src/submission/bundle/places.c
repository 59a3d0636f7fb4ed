#include "submission/bundle/places.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define MARK_START "#line "
#define MARK_END "\" // popcorn"
/* The name under which a mark sets off the lines that we add. */
#define OWN_LINES ""

enum { LINES_AFTER_PART = 2 };

bool pc_is_bundle(const char *text)
{
    const char *banner = strstr(text, PC_BUNDLE_BANNER);

    if (!banner)
        return false;
    while (banner > text && (banner[-1] == '#' || banner[-1] == '/'))
        banner--;
    return banner == text || banner[-1] == '\n';
}

void pc_bundle_mark(struct pc_buf *out, const char *file, size_t line)
{
    if (out->size > 0 && out->data[out->size - 1] != '\n')
        pc_buf_add_char(out, '\n');
    pc_buf_printf(out, MARK_START "%zu \"%s" MARK_END "\n", line, file ? file : OWN_LINES);
}

static bool read_mark(struct pc_part_place *out, const char *line)
{
    char *rest;

    if (!pc_starts_with(line, MARK_START))
        return false;

    size_t number = strtoul(line + strlen(MARK_START), &rest, 10);
    if (!pc_starts_with(rest, " \""))
        return false;

    const char *name = rest + 2;
    size_t length = strcspn(name, "\"\n");
    if (length >= sizeof out->file || !pc_starts_with(name + length, MARK_END))
        return false;
    pc_format(out->file, sizeof out->file, "%.*s", (int)length, name);
    out->line = number;
    return true;
}

bool pc_has_bundle_mark(const char *text)
{
    struct pc_part_place place;

    for (const char *at = text; (at = strstr(at, MARK_START)); at++)
        if ((at == text || at[-1] == '\n' || at[-1] == '\r') && read_mark(&place, at))
            return true;
    return false;
}

const char *pc_part_name_in_path(const char *path)
{
    const char *folder = strstr(path, PC_PARTS_FOLDER), *end = folder ? strchr(folder, '/') : NULL;

    return end ? end + 1 : NULL;
}

/* The first mark names the main file, whose first lines come before it. */
static void begin(struct pc_bundle_walk *walk)
{
    for (const char *line = walk->next; line && !read_mark(&walk->coming, line);) {
        line = strchr(line, '\n');
        line = line ? line + 1 : NULL;
    }

    walk->coming.line = 1;
}

bool pc_bundle_next_line(struct pc_bundle_walk *walk)
{
    if (!*walk->next)
        return false;
    if (walk->line++ == 0)
        begin(walk);

    const char *start = walk->next;
    walk->next += strcspn(walk->next, "\n");
    walk->next += *walk->next == '\n';
    walk->place = walk->coming;
    walk->coming.line++;
    if (read_mark(&walk->coming, start) || pc_equal(walk->place.file, OWN_LINES))
        walk->place.line = 0;

    return true;
}

bool pc_bundle_locate(struct pc_part_place *out, const char *text, size_t line)
{
    struct pc_bundle_walk walk = {.next = text};

    if (!pc_is_bundle(text))
        return false;
    while (walk.line < line && pc_bundle_next_line(&walk))
        continue;
    *out = walk.place;
    return walk.line == line && walk.place.line > 0;
}

const char *pc_submission_place(struct pc_arena *arena, const struct pc_submission *submission,
                                size_t line)
{
    struct pc_part_place place;

    /* Python blames a statement that a part leaves unfinished on our own line after it. */
    for (size_t back = 0; back <= LINES_AFTER_PART && back < line; back++)
        if (pc_bundle_locate(&place, pc_buf_text(&submission->text), line - back))
            return pc_arena_printf(arena, "%s:%zu", place.file, place.line);
    return pc_arena_printf(arena, "%s:%zu", submission->name, line);
}
