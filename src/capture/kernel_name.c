#include "capture/kernel_name.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "capture/model.h"

enum { LEAST_HINT = 14, NUMBER_ROOM = 8 };

static bool is_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

const char *pc_kernel_function(const char *name, size_t *size)
{
    static const char *const nameless[] = {"<unnamed>::", "(anonymous namespace)::"};
    const char *start = name, *at = name;

    for (; *at; at++) {
        for (size_t i = 0; at == start && i < PC_COUNT(nameless); i++)
            if (pc_starts_with(at, nameless[i]))
                at += strlen(nameless[i]) - 1;
        /* nsys puts the NVTX range and a slash first, and a range's name can hold anything. */
        if (*at == '(' && at == start && strchr(at, '/'))
            at = strchr(at, '/');
        if (at > start && (*at == '<' || *at == '('))
            break;
        if (*at == ' ' || *at == ':' || *at == '/')
            start = at + 1;
    }
    if (at == start || *name == '[')
        start = name, at = name + strlen(name);
    *size = (size_t)(at - start);
    return start;
}

/* Appends at most `room` bytes. The middle is what goes, since generated names differ at the end.
 */
static void add_fitted(char *out, const char *text, size_t size, size_t room)
{
    size_t used = strlen(out), head = size, tail = size;

    if (size > room) {
        head = (room - 2) * 2 / 3;
        tail = size - (room - 2 - head);
        while (head > 0 && ((unsigned char)text[head] & 0xc0) == 0x80)
            head--;
        while (tail < size && ((unsigned char)text[tail] & 0xc0) == 0x80)
            tail++;
    }
    pc_format(out + used, PC_SHORT_NAME_COLUMNS + 1 - used, "%.*s%s%.*s", (int)head, text,
              size > room ? ".." : "", (int)(size - tail), text + tail);
}

struct shortener {
    struct pc_arena scratch;
    struct pc_names functions; /* see claim */
    struct pc_names words;     /* keyed by function and word */
    struct pc_names taken;
};

static const char *next_word(const char *at, size_t *size)
{
    while (*at && !is_word(*at))
        at++;
    for (*size = 0; is_word(at[*size]);)
        ++*size;
    return *size ? at : NULL;
}

/* Records that `owner` has the key, and returns whether it is the only one so far. */
static bool claim(struct shortener *s, struct pc_names *table, const char *key, size_t size,
                  const char *owner)
{
    uint32_t id = pc_names_add(table, &s->scratch, key, size);

    if (id == PC_NO_NAME)
        return false;

    const void **data = &table->items[id].data;
    *data = !*data || *data == owner ? owner : (const void *)table;
    return *data == owner;
}

/* Claims the long words of a name, and returns the first that no namesake has. */
static const char *own_word(struct shortener *s, const char *name, size_t *size)
{
    size_t function_size, word_size;
    const char *function = pc_kernel_function(name, &function_size), *found = NULL;
    uint32_t id = pc_names_find(&s->functions, function, function_size);
    char key[128];

    memcpy(key, &id, sizeof id);
    for (const char *at = function + function_size; (at = next_word(at, &word_size));
         at += word_size) {
        size_t kept = word_size < sizeof key - sizeof id ? word_size : sizeof key - sizeof id;

        memcpy(key + sizeof id, at + word_size - kept, kept);
        /* A namespace or a short type such as "int" says little about a kernel. */
        if (claim(s, &s->words, key, sizeof id + kept, name) && !found && word_size > 8) {
            found = at;
            *size = word_size;
        }
    }
    return found;
}

/* The template arguments with their brackets, or the parameters when there are none. */
static size_t arguments_size(const char *at)
{
    size_t size = 0;

    if (*at != '<')
        return strlen(at);
    for (int depth = 0; at[size] && (size == 0 || depth > 0); size++)
        depth += (at[size] == '<') - (at[size] == '>');
    return size;
}

static void describe(struct shortener *s, const char *name, char *out)
{
    size_t size, word_size = 0;
    const char *function = pc_kernel_function(name, &size), *rest = function + size;
    bool alone = claim(s, &s->functions, function, size, name);
    const char *word = own_word(s, name, &word_size);
    size_t arguments = arguments_size(rest);

    /* A library's launcher, such as cutlass::Kernel2<gemm_name>, is known by its argument. */
    bool is_wrapper = *rest == '<' && word_size > size * 2 && word_size + 2 == arguments;
    if (alone && !is_wrapper) {
        add_fitted(out, function, size, PC_SHORT_NAME_COLUMNS);
    } else if (size + arguments <= PC_SHORT_NAME_COLUMNS || !word) {
        add_fitted(out, function, size, PC_SHORT_NAME_COLUMNS - (arguments ? LEAST_HINT : 0));
        add_fitted(out, rest, arguments, PC_SHORT_NAME_COLUMNS - strlen(out));
    } else {
        add_fitted(out, function, size, PC_SHORT_NAME_COLUMNS - LEAST_HINT - 2);
        add_fitted(out, "<", 1, 1);
        add_fitted(out, word, word_size, PC_SHORT_NAME_COLUMNS - strlen(out) - 1);
        add_fitted(out, ">", 1, 1);
    }
}

/* Numbers a name that is taken: "gemm #2". Each name remembers the last number that it gave. */
static void make_distinct(struct shortener *s, char *out)
{
    char stem[PC_SHORT_NAME_COLUMNS + 1] = "";

    if (pc_names_find(&s->taken, out, strlen(out)) != PC_NO_NAME)
        add_fitted(stem, out, strlen(out), PC_SHORT_NAME_COLUMNS - NUMBER_ROOM - 2);

    uint32_t id = *stem ? pc_names_add(&s->taken, &s->scratch, stem, strlen(stem)) : PC_NO_NAME;
    if (id != PC_NO_NAME) {
        const unsigned *last = s->taken.items[id].data;
        unsigned *number = pc_arena_array(&s->scratch, 1, sizeof *number);

        if (!number)
            return;
        for (*number = last ? *last : 1; pc_names_find(&s->taken, out, strlen(out)) != PC_NO_NAME;)
            pc_format(out, PC_SHORT_NAME_COLUMNS + 1, "%s #%u", stem, ++*number);
        s->taken.items[id].data = number;
    }
    pc_names_add(&s->taken, &s->scratch, out, strlen(out));
}

int pc_shorten_kernel_names(const char **names, size_t count, struct pc_arena *arena,
                            struct pc_error *err)
{
    struct shortener s = {0};
    size_t size;

    for (size_t i = 0; i < count; i++) {
        const char *function = pc_kernel_function(names[i], &size);

        claim(&s, &s.functions, function, size, names[i]);
        own_word(&s, names[i], &size);
    }
    for (size_t i = 0; i < count; i++) {
        char text[PC_SHORT_NAME_COLUMNS + 1] = "";

        describe(&s, names[i], text);
        make_distinct(&s, text);
        names[i] = pc_arena_copy(arena, text);
    }

    int result = pc_arena_check(&s.scratch, err) < 0 ? -1 : pc_arena_check(arena, err);
    pc_arena_release(&s.scratch);
    return result;
}
