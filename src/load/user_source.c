#include "load/user_source.h"

#include "base/buf.h"
#include "base/os/file.h"
#include "base/text.h"
#include "submission/bundle/places.h"
#include "submission/user_lines.h"
#include <string.h>

/* One file that was made from the submission's strings. */
struct translation {
    const struct pc_source_file *generated, *user;
    const uint32_t *lines;           /* for each of its lines; NULL if the report lacks its text */
    struct pc_line_span span;        /* then, where it probably is */
    const struct pc_location *parts; /* for a bundle, in place of all those: each line's place */
};

/* The capture owns its locations. One that is shared is moved once, since its file changes. */
static void translate(const struct translation *translation, const struct pc_location *shared)
{
    struct pc_location *location = (struct pc_location *)shared;
    uint32_t line = 0;

    if (location->file != translation->generated || location->line < 1)
        return;
    if (translation->parts) {
        if (location->line <= translation->generated->line_count &&
            translation->parts[location->line - 1].file)
            *location = translation->parts[location->line - 1];
        return;
    }
    if (!translation->lines)
        line = pc_line_in_span(translation->span, location->line);
    else if (location->line <= translation->generated->line_count)
        line = translation->lines[location->line - 1];
    if (line > 0)
        *location = (struct pc_location){translation->user, line};
}

static void translate_calls(const struct translation *translation, const struct pc_frame *frame)
{
    for (; frame; frame = frame->caller)
        translate(translation, &frame->location);
}

static void translate_launch(const struct translation *translation, const struct pc_launch *launch)
{
    for (size_t i = 0; i < launch->instruction_count; i++) {
        const struct pc_instruction *instruction = &launch->instructions[i];

        for (size_t k = 0; k < instruction->location_count; k++)
            translate(translation, &instruction->locations[k]);
        translate_calls(translation, instruction->call);
    }
    for (size_t i = 0; launch->code && launch->code->calls && i < launch->code->count; i++)
        translate_calls(translation, launch->code->calls[i]);
}

static void translate_file(struct pc_capture *capture, const struct pc_source_file *generated,
                           const struct pc_source_file *submission, const char *text)
{
    struct pc_source_file *user = pc_arena_copy_array(&capture->arena, submission, 1, sizeof *user);
    struct translation translation = {.generated = generated, .user = user};

    if (!user)
        return;
    user->path = generated->path;
    user->next = capture->files;
    capture->files = user;
    if (generated->line_count > 0)
        translation.lines = pc_user_lines(
            &capture->arena, (struct pc_text_lines){generated->lines, generated->line_count},
            (struct pc_text_lines){user->lines, user->line_count});
    else if (!pc_ends_with(generated->path, ".cpp"))
        translation.span = pc_inline_kernel_span(text);
    for (size_t i = 0; i < capture->launch_count; i++)
        translate_launch(&translation, &capture->launches[i]);
}

static void name_traced_lines(struct pc_timeline *timeline, const char *name)
{
    for (size_t i = 0; i < timeline->site_count; i++)
        if (timeline->sites[i].file && pc_is_submission_path(timeline->sites[i].file))
            timeline->sites[i].file = name;
}

/* A file that went into a bundle. */
struct part {
    struct pc_source_file *file;
    const char **lines;
    struct part *next;
};

static struct part *part_named(struct part **parts, const char *name, size_t most_lines,
                               struct pc_arena *arena)
{
    struct part *part = *parts;

    while (part && !pc_equal(part->file->name, name))
        part = part->next;
    if (part)
        return part;
    part = pc_arena_array(arena, 1, sizeof *part);
    struct pc_source_file *file = pc_arena_array(arena, 1, sizeof *file);
    const char **lines = pc_arena_array(arena, most_lines, sizeof *lines);
    if (!part || !file || !lines)
        return NULL;
    for (size_t i = 0; i < most_lines; i++)
        lines[i] = "";
    file->path = file->name = pc_arena_copy(arena, name);
    file->lines = lines;
    *part = (struct part){file, lines, *parts};
    *parts = part;
    return part;
}

/* Takes a bundle apart, and returns the place of each of its lines. NULL if the arena fails. */
static struct pc_location *split_bundle(struct part **parts, const char *text,
                                        struct pc_text_lines lines, struct pc_arena *arena)
{
    struct pc_location *places = pc_arena_array(arena, lines.count, sizeof *places);
    struct pc_bundle_walk walk = {.next = text};

    while (places && pc_bundle_next_line(&walk) && walk.line <= lines.count) {
        size_t line = walk.place.line;
        struct part *part = line > 0 && line <= lines.count
                                ? part_named(parts, walk.place.file, lines.count, arena)
                                : NULL;

        if (!part)
            continue;
        part->lines[line - 1] = lines.items[walk.line - 1];
        if (line > part->file->line_count)
            part->file->line_count = line;
        places[walk.line - 1] = (struct pc_location){part->file, (uint32_t)line};
    }
    return places;
}

static void place_traced_lines(struct pc_timeline *timeline, const char *name,
                               const struct pc_location *places, size_t count)
{
    for (size_t i = 0; i < timeline->site_count; i++) {
        struct pc_site *site = &timeline->sites[i];

        if (!pc_equal(site->file, name) || site->line < 1 || (size_t)site->line > count ||
            !places[site->line - 1].file)
            continue;
        site->file = places[site->line - 1].file->name;
        site->line = places[site->line - 1].line;
    }
}

static bool is_file_of(const struct pc_source_file *file, const struct part *part)
{
    const char *name = pc_part_name_in_path(file->path);

    if (name)
        return pc_equal(part->file->name, name);
    return pc_equal(pc_path_base(part->file->name), file->name);
}

/* Python counts the lines of the whole bundle. A C compiler has followed its #line marks. */
static void use_parts(struct pc_capture *capture, struct pc_timeline *timeline, const char *name,
                      const char *text, struct pc_text_lines lines)
{
    struct part *parts = NULL;
    const struct pc_location *places = split_bundle(&parts, text, lines, &capture->arena);
    bool is_python = pc_ends_with(name, ".py");

    if (!places)
        return;
    place_traced_lines(timeline, name, places, lines.count);
    for (struct pc_source_file *file = capture->files; file; file = file->next) {
        const struct translation translation = {.generated = file, .parts = places};
        bool is_whole = is_python && file->lines == lines.items;

        for (size_t i = 0; is_whole && i < capture->launch_count; i++)
            translate_launch(&translation, &capture->launches[i]);
        for (const struct part *part = parts; part && !is_whole; part = part->next)
            if (is_file_of(file, part)) {
                file->lines = part->lines;
                file->line_count = part->file->line_count;
            }
    }
    for (const struct part *part = parts; part && is_python; part = part->next) {
        part->file->next = capture->files;
        capture->files = part->file;
    }
}

int pc_use_submitted_source(struct pc_capture *capture, const char *name, const char *copy,
                            struct pc_error *err)
{
    struct pc_buf text = PC_BUF(16 * PC_MIB);
    struct pc_error ignored;
    struct pc_text_lines lines = {0};
    struct pc_timeline *timeline = capture->trace ? &capture->trace->timeline : &capture->timeline;

    if ((capture->files || timeline->site_count > 0) && pc_read_file(&text, copy, &ignored) == 0)
        lines = pc_split_lines(&capture->arena, pc_buf_text(&text));

    const struct pc_source_file submission = {.name = pc_arena_copy(&capture->arena, name),
                                              .lines = lines.items,
                                              .line_count = lines.count};
    name_traced_lines(timeline, submission.name);
    for (struct pc_source_file *file = capture->files; file; file = file->next) {
        bool is_submission = pc_is_submission_path(file->path);

        if (is_submission)
            file->name = submission.name;
        if (lines.count == 0 || pc_part_name_in_path(file->path))
            continue;
        /* Triton's cache names the file that it first compiled, which may be gone or edited. */
        if (is_submission || (pc_ends_with(name, ".py") && pc_equal(file->name, name))) {
            file->lines = lines.items;
            file->line_count = lines.count;
        } else if (pc_is_generated_source(file->path) && pc_ends_with(name, ".py")) {
            translate_file(capture, file, &submission, pc_buf_text(&text));
        }
    }
    if (lines.count > 0 && pc_is_bundle(pc_buf_text(&text)))
        use_parts(capture, timeline, submission.name, pc_buf_text(&text), lines);
    pc_buf_release(&text);
    return pc_arena_check(&capture->arena, err);
}
