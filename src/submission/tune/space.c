#include "submission/tune/space.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/unicode.h"
#include "submission/bundle/bundle.h"
#include "submission/python_tokens.h"

enum { LONGEST_VALUE = 200, LARGEST_FILE_MIB = 17 };

static int fail_setting(const char *setting, const char *why, struct pc_error *err)
{
    pc_error_set(err, PC_EUSAGE, "--set '%s' %s", setting, why);
    return pc_hint(err, "write it as --set TILE=16,64,128 or --set STAGES=1..3");
}

static const char *own_value(struct pc_space *space, const struct pc_knob *knob)
{
    const struct pc_constant *constant = &knob->constant;

    return pc_arena_copy_span(&space->arena,
                              space->sources->files[constant->file].text + constant->offset,
                              constant->size);
}

size_t pc_knob_position(const struct pc_knob *knob, const char *value)
{
    size_t position = 0;

    while (position < knob->value_count && !pc_equal(knob->values[position], value))
        position++;
    return position;
}

/* False if there are too many. */
static bool add_value(struct pc_knob *knob, const char *value)
{
    if (pc_knob_position(knob, value) < knob->value_count)
        return true;
    if (knob->value_count == PC_MOST_VALUES)
        return false;
    knob->values[knob->value_count++] = value;
    return true;
}

/* Up to a comma that is in no brackets or quotes. NULL if those do not close, or it has a comment.
 */
static const char *item_end(const char *text)
{
    struct pc_python_lexer lexer = {.at = text};

    for (;;) {
        if (lexer.at[strspn(lexer.at, " ")] == '#')
            return NULL;

        struct pc_python_token token = pc_python_next(&lexer);
        if (token.kind == PC_PYTHON_STRING && token.end == token.body_end)
            return NULL;
        if (token.kind == PC_PYTHON_END)
            return lexer.depth == 0 ? token.start : NULL;
        if (token.depth == 0 && pc_python_token_is(&token, ","))
            return token.start;
    }
}

/* Returns NULL, or what is wrong with the item. */
static const char *add_item(struct pc_space *space, struct pc_knob *knob, char *item)
{
    static const char too_many[] = "has more than 1024 values";
    const char *own = own_value(space, knob);
    bool is_quoted = *item == '"' || *item == '\'';
    char *dots = is_quoted ? NULL : strstr(item, "..");
    long long first, last;

    if (!*item)
        return "has an empty value";
    /* The shell has taken the quotes off a value for a string. */
    if (!is_quoted && (*own == '"' || *own == '\'') && !pc_equal(item, "None"))
        return add_value(knob, pc_arena_printf(&space->arena, "%c%s%c", *own, item, *own))
                   ? NULL
                   : too_many;
    if (!dots)
        return add_value(knob, pc_arena_copy(&space->arena, item)) ? NULL : too_many;
    *dots = '\0';
    if (!pc_parse_integer(pc_trim(item), &first) || !pc_parse_integer(pc_trim(dots + 2), &last) ||
        first > last)
        return "has a range that is not from a whole number up to another";
    for (long long value = first;; value++) {
        if (!add_value(knob, pc_arena_printf(&space->arena, "%lld", value)) || space->arena.failed)
            return too_many;
        if (value == last)
            return NULL;
    }
}

static int read_values(struct pc_space *space, struct pc_knob *knob, const char *setting,
                       struct pc_error *err)
{
    const char *end = strchr(setting, '=');

    knob->values = (const char **)pc_arena_array(&space->arena, PC_MOST_VALUES + 1, sizeof(char *));
    if (!knob->values)
        return pc_fail_memory(err);
    do {
        const char *start = end + 1;
        char item[LONGEST_VALUE];

        if (!(end = item_end(start)))
            return fail_setting(setting, "has a comment, or an open bracket or quote", err);
        if (!pc_format(item, sizeof item, "%.*s", (int)(end - start), start))
            return fail_setting(setting, "has too long a value", err);

        const char *fault = add_item(space, knob, pc_trim(item));
        if (fault)
            return fail_setting(setting, fault, err);
    } while (*end);
    return pc_arena_check(&space->arena, err);
}

static bool overlap(const struct pc_constant *a, const struct pc_constant *b)
{
    return a->file == b->file && a->offset < b->offset + b->size && b->offset < a->offset + a->size;
}

static int add_knob(struct pc_space *space, const char *setting, struct pc_error *err)
{
    struct pc_knob *knob = &space->knobs[space->knob_count];
    size_t length = 0;

    while (pc_is_name_byte(setting[length]))
        length++;
    if (length == 0 || setting[length + strspn(setting + length, " ")] != '=')
        return fail_setting(setting, "is not NAME=VALUES", err);
    if (strpbrk(setting, "\r\n") ||
        pc_utf8_valid_prefix(setting, strlen(setting)) < strlen(setting))
        return fail_setting(setting, "is not one line of text", err);
    if (space->knob_count == PC_MOST_KNOBS)
        return pc_fail(err, PC_EUSAGE, "at most %d constants can be tuned at once", PC_MOST_KNOBS);
    knob->name = pc_arena_copy_span(&space->arena, setting, length);
    if (pc_constant_find(&knob->constant, space->sources, knob->name, err) < 0)
        return -1;
    for (const struct pc_knob *other = space->knobs; other < knob; other++)
        if (overlap(&other->constant, &knob->constant))
            return pc_fail(err, PC_EUSAGE, "--set gives %s its values twice", knob->name);
    if (read_values(space, knob, setting, err) < 0)
        return -1;

    const char *own = own_value(space, knob);
    size_t position = pc_knob_position(knob, own);
    knob->values[position] = own;
    space->original.choices[space->knob_count++] = (uint16_t)position;
    space->holds_original &= position < knob->value_count;
    space->size *= (double)knob->value_count;
    return pc_arena_check(&space->arena, err);
}

int pc_space_make(struct pc_space *space, const struct pc_sources *sources,
                  const char *const *settings, struct pc_error *err)
{
    *space = (struct pc_space){.sources = sources, .size = 1, .holds_original = true};
    for (; *settings; settings++)
        if (add_knob(space, *settings, err) < 0)
            return -1;
    return 0;
}

void pc_space_release(struct pc_space *space)
{
    pc_arena_release(&space->arena);
}

bool pc_same_point(const struct pc_point *a, const struct pc_point *b)
{
    return memcmp(a->choices, b->choices, sizeof a->choices) == 0;
}

const char *pc_point_value(const struct pc_space *space, const struct pc_point *point, size_t knob)
{
    return space->knobs[knob].values[point->choices[knob]];
}

const char *pc_point_text(struct pc_arena *arena, const struct pc_space *space,
                          const struct pc_point *point)
{
    const char *text = "";

    for (size_t i = 0; i < space->knob_count; i++)
        text = pc_arena_printf(arena, "%s%s%s=%s", text, i ? " " : "", space->knobs[i].name,
                               pc_point_value(space, point, i));
    return text;
}

/* The first knob in that file from this offset on, or the count of knobs. */
static size_t next_knob(const struct pc_space *space, size_t file, size_t offset)
{
    size_t next = space->knob_count;

    for (size_t i = 0; i < space->knob_count; i++) {
        const struct pc_constant *constant = &space->knobs[i].constant;

        if (constant->file == file && constant->offset >= offset &&
            (next == space->knob_count || constant->offset < space->knobs[next].constant.offset))
            next = i;
    }
    return next;
}

void pc_space_fill(struct pc_buf *out, const struct pc_space *space, const struct pc_point *point,
                   size_t position, enum pc_encoding encoding)
{
    const struct pc_input_file *file = &space->sources->files[position];
    size_t done = 0;

    for (size_t i; (i = next_knob(space, position, done)) < space->knob_count;) {
        const struct pc_constant *constant = &space->knobs[i].constant;
        const char *value = pc_point_value(space, point, i);

        pc_text_encode(out, file->text + done, constant->offset - done, encoding);
        pc_text_encode(out, value, strlen(value), encoding);
        done = constant->offset + constant->size;
    }
    pc_text_encode(out, file->text + done, file->size - done, encoding);
}

static void set_values(struct pc_input_file *file, struct pc_arena *arena,
                       const struct pc_space *space, const struct pc_point *point, size_t position)
{
    struct pc_buf text = PC_BUF(LARGEST_FILE_MIB * PC_MIB);

    pc_space_fill(&text, space, point, position, PC_UTF8);
    arena->failed |= text.state != PC_BUF_OK;
    file->text = pc_arena_copy_span(arena, pc_buf_text(&text), text.size);
    file->size = text.size;
    pc_buf_release(&text);
}

int pc_space_submission(struct pc_submission *out, const struct pc_space *space,
                        const struct pc_point *point, struct pc_error *err)
{
    const struct pc_sources *sources = space->sources;
    struct pc_arena arena = {0};
    struct pc_input_file *files =
        pc_arena_copy_array(&arena, sources->files, sources->count, sizeof *files);

    *out = (struct pc_submission){0};
    for (size_t i = 0; files && i < sources->count; i++)
        set_values(&files[i], &arena, space, point, i);

    int result = pc_arena_check(&arena, err);
    if (result == 0)
        result = pc_bundle(out, files, sources->count, err);
    pc_arena_release(&arena);
    return result;
}
