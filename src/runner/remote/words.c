#include "runner/remote/words.h"

#include <stdarg.h>
#include <string.h>

#include "base/text.h"

static void add(struct pc_words *words, const char *word)
{
    if (words->count + 2 > words->capacity) {
        size_t capacity = 2 * words->capacity + 32;
        const char **items = pc_arena_array(words->arena, capacity, sizeof *items);

        if (!items)
            return;
        if (words->items)
            memcpy(items, words->items, words->count * sizeof *items);
        words->items = items;
        words->capacity = capacity;
    }
    words->items[words->count++] = word;
}

void pc_words_add(struct pc_words *words, ...)
{
    va_list args;

    va_start(args, words);
    for (const char *word; (word = va_arg(args, const char *));)
        add(words, word);
    va_end(args);
}

void pc_words_add_list(struct pc_words *words, const char *const *list)
{
    while (list && *list)
        add(words, *list++);
}

const char *pc_words_find_ending(const struct pc_words *words, const char *ending)
{
    for (size_t i = 0; i < words->count; i++)
        if (pc_ends_with(words->items[i], ending))
            return words->items[i];
    return NULL;
}
