#include "submission/tune/constants.h"

#include <string.h>

#include "base/text.h"
#include "submission/tune/definitions.h"

enum { LONGEST_NAME = 128, LONGEST_SHOWN_VALUE = 24 };

struct sighting {
    struct pc_constant place;
    const char *obstacle;
};

struct search {
    const struct pc_sources *sources;
    const char *name;
    size_t file;
    struct sighting found[2], local;
    size_t found_count;
    bool has_local;
    struct pc_nearest nearest;
    char others[300]; /* the names that could be set */
    struct pc_arena arena;
};

static void note_other(struct search *search, const struct pc_definition *definition,
                       const char *name)
{
    size_t used = strlen(search->others);

    if (definition->obstacle)
        return;
    pc_nearest_offer(&search->nearest, pc_arena_copy(&search->arena, name));
    if (definition->value.end - definition->value.start <= LONGEST_SHOWN_VALUE &&
        used + strlen(name) + 2 < sizeof search->others)
        pc_format(search->others + used, sizeof search->others - used, "%s%s", used ? ", " : "",
                  name);
}

static void take(void *context, const struct pc_definition *definition)
{
    struct search *search = context;
    const char *text = search->sources->files[search->file].text;
    struct pc_stretch value = definition->value;
    char name[LONGEST_NAME];

    if (!pc_format(name, sizeof name, "%.*s", (int)(definition->name.end - definition->name.start),
                   definition->name.start))
        return;
    if (!pc_equal(name, search->name)) {
        note_other(search, definition, name);
        return;
    }

    struct sighting sighting = {
        {search->file, (size_t)(value.start - text), (size_t)(value.end - value.start), 1},
        definition->obstacle};
    for (const char *at = text; at < definition->name.start; at++)
        sighting.place.line += *at == '\n';
    if (definition->is_local) {
        search->local = sighting;
        search->has_local = true;
    } else if (search->found_count < PC_COUNT(search->found)) {
        search->found[search->found_count++] = sighting;
    }
}

static int fail_unknown(const struct search *search, struct pc_error *err)
{
    pc_error_set(err, PC_EUSAGE, "'%s'%s has no constant called %s", search->sources->files->path,
                 search->sources->count > 1 ? " with its parts" : "", search->name);
    if (search->nearest.best)
        return pc_hint(err, "did you mean %s?", search->nearest.best);
    if (search->others[0])
        return pc_hint(err, "it has %s", search->others);
    return pc_hint(err, "add a line such as '%s = 64' at the top level, and use that name",
                   search->name);
}

static int conclude(struct pc_constant *out, const struct search *search, struct pc_error *err)
{
    const struct pc_input_file *files = search->sources->files;
    const struct sighting *first = search->found_count > 0 ? &search->found[0] : &search->local;
    const struct pc_constant *second = &search->found[1].place;

    if (search->found_count == 0 && !search->has_local)
        return fail_unknown(search, err);
    if (search->found_count > 1) {
        pc_error_set(err, PC_EUSAGE, "%s is ambiguous: it gets a value at %s:%zu and at %s:%zu",
                     search->name, files[first->place.file].path, first->place.line,
                     files[second->file].path, second->line);
        return pc_hint(err, "give it its value in one place, or rename one of them");
    }
    if (first->obstacle) {
        pc_error_set(err, PC_EUSAGE, "%s:%zu: %s %s, so it cannot be tuned",
                     files[first->place.file].path, first->place.line, search->name,
                     first->obstacle);
        return pc_hint(err, "make it a top-level '%s = VALUE', a plain #define or a constexpr",
                       search->name);
    }
    *out = first->place;
    return 0;
}

int pc_constant_find(struct pc_constant *out, const struct pc_sources *sources, const char *name,
                     struct pc_error *err)
{
    struct search search = {.sources = sources, .name = name, .nearest = {.typed = name}};
    const struct pc_definition_sink sink = {take, &search};

    for (; search.file < sources->count; search.file++) {
        const struct pc_input_file *file = &sources->files[search.file];

        if (pc_is_cuda_file(file->name))
            pc_scan_cuda((struct pc_stretch){file->text, file->text + strlen(file->text)},
                         PC_CUDA_IN_FILE, &sink);
        else if (search.file == 0 || pc_ends_with(file->name, ".py"))
            pc_scan_python(file->text, &sink);
    }

    int result = conclude(out, &search, err);
    pc_arena_release(&search.arena);
    return result;
}
