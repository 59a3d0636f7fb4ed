#include "submission/directives.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "submission/bundle/places.h"

struct words {
    const char *line, *at, *end;
};

/* Returns the word's column, or 0 at the end of the line. */
static size_t next_word(struct words *words, char *out, size_t size)
{
    while (words->at < words->end && isspace((unsigned char)*words->at))
        words->at++;

    const char *start = words->at;
    while (words->at < words->end && !isspace((unsigned char)*words->at))
        words->at++;
    pc_format(out, size, "%.*s", (int)(words->at - start), start);
    return words->at > start ? (size_t)(start - words->line) + 1 : 0;
}

static enum pc_directive_key key_named(const char *name)
{
    if (strcasecmp(name, "leaderboard") == 0)
        return PC_DIRECTIVE_LEADERBOARD;
    if (strcasecmp(name, "gpu") == 0 || strcasecmp(name, "gpus") == 0)
        return PC_DIRECTIVE_GPU;
    return PC_DIRECTIVE_UNKNOWN;
}

static bool read_directive(struct words *words, struct pc_directive *out)
{
    char word[16];

    if (next_word(words, word, sizeof word) != 1 ||
        (strcmp(word, "#!POPCORN") != 0 && strcmp(word, "//!POPCORN") != 0))
        return false;
    out->key_column = next_word(words, out->key_text, sizeof out->key_text);
    out->key = key_named(out->key_text);
    out->value_column = next_word(words, out->value, sizeof out->value);
    out->value_count = out->value_column > 0;
    while (next_word(words, word, sizeof word))
        out->value_count++;
    return true;
}

bool pc_directive_next(struct pc_directive_reader *reader, struct pc_directive *out)
{
    const char *text = pc_buf_text(reader->text), *end = text + reader->text->size;

    while (reader->offset < reader->text->size) {
        const char *line = text + reader->offset, *stop = line;

        while (stop < end && *stop != '\n' && *stop != '\r')
            stop++;
        reader->offset = (size_t)(stop - text) + (pc_starts_with(stop, "\r\n") ? 2 : 1);
        reader->line++;
        if (line[0] != '#' && !pc_starts_with(line, "//")) {
            reader->past_header = true;
        } else if (read_directive(&(struct words){line, line, stop}, out)) {
            out->line = reader->line;
            out->offset = (size_t)(line - text);
            out->leading = !reader->past_header;
            return true;
        }
    }
    return false;
}

/* Only the main file of a bundle says where it goes. The first line is always that file's. */
static bool is_in_part(const char *text, size_t line)
{
    struct pc_part_place first, place;

    return pc_bundle_locate(&first, text, 1) && pc_bundle_locate(&place, text, line) &&
           !pc_equal(first.file, place.file);
}

struct pc_directive pc_directive_find(const struct pc_buf *text, enum pc_directive_key key)
{
    struct pc_directive_reader reader = {.text = text};
    struct pc_directive found = {0}, next;

    while (pc_directive_next(&reader, &next))
        if (next.key == key && next.value_count > 0 && !is_in_part(pc_buf_text(text), next.line) &&
            !(key == PC_DIRECTIVE_LEADERBOARD && found.leading && !next.leading))
            found = next;
    return found;
}
