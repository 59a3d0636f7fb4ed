#include "load/user_source.h"

#include <string.h>

#include "base/buf.h"
#include "base/os/file.h"
#include "base/text.h"
#include "capture/code/callers.h"
#include "load/made_from.h"
#include "submission/bundle/places.h"
#include "submission/user_lines.h"

/* One file that was made from the submission's strings. */
struct translation {
    const struct pc_source_file *generated, *user;
    const uint32_t *lines;           /* for each of its lines; NULL if the report lacks its text */
    struct pc_line_span span;        /* then, where it probably is */
    const struct pc_location *parts; /* in place of all those: each line's place */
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

static void translate_all(const struct translation *translation, const struct pc_capture *capture)
{
    for (size_t i = 0; i < capture->launch_count; i++)
        translate_launch(translation, &capture->launches[i]);
}

static bool is_mostly_found(const uint32_t *lines, size_t count)
{
    size_t found = 0;

    for (size_t i = 0; lines && i < count; i++)
        found += lines[i] > 0;
    return found > count / 2;
}

/* torch.compile copies the text of the user's own Triton kernels into files of its own. */
static bool is_copied_kernel(const struct pc_source_file *file)
{
    for (size_t i = 0; i < file->line_count; i++)
        if (pc_starts_with(file->lines[i], "@triton_heuristics.user_autotune("))
            return true;
    return false;
}

/* A submission may also write its strings to a file of any name, and compile that. */
static void translate_file(struct pc_capture *capture, const struct pc_source_file *generated,
                           const struct pc_source_file *submission, const char *text)
{
    struct translation translation = {.generated = generated};

    if (generated->line_count > 0)
        translation.lines = pc_user_lines(
            &capture->arena, (struct pc_text_lines){generated->lines, generated->line_count},
            (struct pc_text_lines){submission->lines, submission->line_count});
    else if (pc_is_extension_kernels(generated->path))
        translation.span = pc_inline_kernel_span(text);
    if (!pc_is_generated_source(generated->path) && !is_copied_kernel(generated) &&
        !is_mostly_found(translation.lines, generated->line_count))
        return;

    struct pc_source_file *user = pc_arena_copy_array(&capture->arena, submission, 1, sizeof *user);
    if (!user)
        return;
    user->path = generated->path;
    user->next = capture->files;
    translation.user = capture->files = user;
    translate_all(&translation, capture);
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

/* The submission as a whole, and its parts if it is a bundle. */
struct submitted {
    const char *text;
    struct pc_source_file whole;
    bool is_python;
    struct part *parts;
    const struct pc_location *places; /* of each line of a bundle; else NULL */
};

static const struct pc_source_file *find_user_file(const void *self, const char *path)
{
    const struct submitted *submitted = self;
    const struct pc_source_file file = {.path = path, .name = pc_path_base(path)};

    for (const struct part *part = submitted->parts; part; part = part->next)
        if (is_file_of(&file, part))
            return part->file;
    if (pc_is_submission_path(path) || (submitted->is_python && !pc_part_name_in_path(path) &&
                                        pc_equal(file.name, submitted->whole.name)))
        return &submitted->whole;
    return NULL;
}

/* Triton's cache names the file that it first compiled, which may be gone or edited. */
static void use_texts(struct pc_capture *capture, const struct submitted *submitted)
{
    for (struct pc_source_file *file = capture->files; file; file = file->next) {
        const struct pc_source_file *own = find_user_file(submitted, file->path);

        if (submitted->is_python && pc_is_submission_path(file->path))
            own = &submitted->whole;
        if (own == &submitted->whole)
            file->name = own->name;
        if (own && own->line_count > 0) {
            file->lines = own->lines;
            file->line_count = own->line_count;
        }
    }
}

static void translate_generated(struct pc_capture *capture, const struct submitted *submitted)
{
    const struct pc_user_files users = {find_user_file, submitted};

    /* Translation adds files only before the one in hand. */
    for (struct pc_source_file *file = capture->files; file; file = file->next) {
        if (file->is_library || pc_part_name_in_path(file->path) ||
            find_user_file(submitted, file->path))
            continue;
        if (!pc_ends_with(file->path, ".py") || is_copied_kernel(file)) {
            translate_file(capture, file, &submitted->whole, submitted->text);
            continue;
        }

        const struct translation helion = {.generated = file,
                                           .parts = pc_helion_lines(file, users, &capture->arena)};
        if (helion.parts)
            translate_all(&helion, capture);
        else
            pc_note_made_from(file, users, &capture->arena);
    }
}

/* Python counts the lines of the whole bundle. A C compiler has followed its #line marks. */
static void translate_to_parts(struct pc_capture *capture, const struct submitted *submitted)
{
    for (struct pc_source_file *file = capture->files; file; file = file->next)
        if (file->lines == submitted->whole.lines)
            translate_all(&(struct translation){.generated = file, .parts = submitted->places},
                          capture);
    for (const struct part *part = submitted->parts; part; part = part->next) {
        part->file->next = capture->files;
        capture->files = part->file;
    }
}

static int use_submitted(struct pc_capture *capture, const char *name, const char *text,
                         struct pc_error *err)
{
    struct pc_arena *arena = &capture->arena;
    struct pc_timeline *timeline = capture->trace ? &capture->trace->timeline : &capture->timeline;
    struct pc_text_lines lines = pc_split_lines(arena, text);
    /* Locations may point into it, so it lasts as long as the capture. */
    struct submitted *submitted = pc_arena_array(arena, 1, sizeof *submitted);

    if (!submitted)
        return pc_fail_memory(err);
    name = pc_arena_copy(arena, name);
    *submitted = (struct submitted){
        .text = text,
        .whole = {.path = name, .name = name, .lines = lines.items, .line_count = lines.count},
        .is_python = pc_ends_with(name, ".py")};
    name_traced_lines(timeline, name);
    if (pc_is_bundle(text))
        submitted->places = split_bundle(&submitted->parts, text, lines, arena);
    if (submitted->places)
        place_traced_lines(timeline, name, submitted->places, lines.count);
    use_texts(capture, submitted);
    if (pc_find_callers(capture->files, err) < 0)
        return -1;
    if (submitted->is_python && lines.count > 0)
        translate_generated(capture, submitted);
    if (submitted->is_python && submitted->places)
        translate_to_parts(capture, submitted);
    return pc_arena_check(arena, err);
}

int pc_use_submitted_source(struct pc_capture *capture, const char *name, const char *copy,
                            struct pc_error *err)
{
    const struct pc_capture *traced = capture->trace ? capture->trace : capture;
    struct pc_buf text = PC_BUF(16 * PC_MIB);
    struct pc_error ignored;

    if ((capture->files || traced->timeline.site_count > 0) &&
        pc_read_file(&text, copy, &ignored) < 0)
        pc_buf_clear(&text);

    int result = use_submitted(capture, name, pc_buf_text(&text), err);
    pc_buf_release(&text);
    return result;
}
