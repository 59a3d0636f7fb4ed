#include "capture/kernel_name.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "capture/model.h"

enum { LEAST_HINT = 14, SHORTEST_HINT = 9 };

static bool is_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

/* In "_ZN7cutlass13device_kernelI...", it is the last of the names that follow their lengths. */
static const char *function_in_mangled(const char *name, size_t *size)
{
    const char *function = name, *at = name + strspn(name, "_ZNL");

    *size = strlen(name);
    while (isdigit((unsigned char)*at)) {
        char *word;
        size_t length = strtoul(at, &word, 10);

        if (length == 0 || strnlen(word, length) < length)
            break;
        function = word;
        *size = length;
        at = word + length;
    }
    return function;
}

bool pc_lacks_its_bracket(const char *arguments, size_t at)
{
    if (!pc_starts_with(arguments + at, "unnamed>::"))
        return false;
    /* A bracket that follows a name opens that template's arguments. */
    return at == 0 || arguments[at - 1] != '<' || (at > 1 && is_word(arguments[at - 2]));
}

/* An expression in parentheses may compare, as in "enable_if<((8)>(0))>". */
size_t pc_template_arguments_size(const char *at)
{
    size_t size = 0;
    int parentheses = 0;

    if (*at != '<')
        return 0;
    for (int depth = 0; at[size] && (size == 0 || depth > 0); size++) {
        parentheses += (at[size] == '(') - (at[size] == ')');
        if (size > 0 && pc_lacks_its_bracket(at + 1, size - 1))
            size += strlen("unnamed>");
        if (parentheses == 0)
            depth += (at[size] == '<') - (at[size] == '>');
    }
    return size;
}

const char *pc_kernel_function(const char *name, size_t *size)
{
    static const char *const nameless[] = {"<unnamed>::", "(anonymous namespace)::"};
    const char *start = name, *at = name, *slash = strrchr(name, '/');

    if (pc_starts_with(name, "_Z"))
        return function_in_mangled(name, size);
    for (; *at; at++) {
        for (size_t i = 0; at == start && i < PC_COUNT(nameless); i++)
            if (pc_starts_with(at, nameless[i]))
                at += strlen(nameless[i]) - 1;
        /* nsys puts the NVTX range and a slash first, and a range's name can hold anything. */
        if (*at == '(' && at == start && slash && slash > at)
            at = strchr(at, '/');
        /* Such a template is a return type: "std::enable_if<true, void>::type gemv<float>(...)". */
        if (at > start && *at == '<' && pc_starts_with(at + pc_template_arguments_size(at), "::"))
            at += pc_template_arguments_size(at);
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

struct tally {
    const char *last;
    size_t count;
};

struct shortener {
    struct pc_arena scratch;
    struct pc_names functions, words; /* words are keyed with their function; `data` is a tally */
    bool closed;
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

/* Counts `owner` among the names that have the key, until the census is closed. Returns the count.
 */
static size_t census(struct shortener *s, struct pc_names *table, const char *key, size_t size,
                     const char *owner)
{
    uint32_t id = pc_names_add(table, &s->scratch, key, size);

    if (id != PC_NO_NAME && !table->items[id].data)
        table->items[id].data = pc_arena_array(&s->scratch, 1, sizeof(struct tally));
    if (s->scratch.failed)
        return 0;

    struct tally *tally = (struct tally *)table->items[id].data;
    tally->count += !s->closed && tally->last != owner;
    tally->last = owner;
    return tally->count;
}

/* The first of the words that the fewest namesakes have; NULL if all of them have every word. */
static const char *rarest_word(struct shortener *s, const char *name, size_t *size)
{
    size_t function_size, word_size;
    const char *function = pc_kernel_function(name, &function_size), *found = NULL;
    size_t fewest = census(s, &s->functions, function, function_size, name);
    uint32_t id = pc_names_find(&s->functions, function, function_size);
    char key[128];

    memcpy(key, &id, sizeof id);
    for (const char *at = function + function_size; (at = next_word(at, &word_size));
         at += word_size) {
        size_t kept = word_size < sizeof key - sizeof id ? word_size : sizeof key - sizeof id;

        /* A namespace, or a short type such as "int", says little about a kernel. */
        if (word_size < SHORTEST_HINT || at[word_size] == ':' || pc_starts_with(at, "anonymous ") ||
            pc_starts_with(at, "namespace)"))
            continue;
        memcpy(key + sizeof id, at + word_size - kept, kept);

        size_t count = census(s, &s->words, key, sizeof id + kept, name);
        if (count < fewest) {
            fewest = count;
            found = at;
            *size = word_size;
        }
    }
    return found;
}

static void describe(struct shortener *s, const char *name, char *out)
{
    size_t size, word_size = 0;
    const char *function = pc_kernel_function(name, &size), *rest = function + size;
    /* Without template arguments, the parameters must do. */
    size_t arguments = *rest == '<' ? pc_template_arguments_size(rest) : strlen(rest);
    const char *word = next_word(rest, &word_size);

    /* A library's launcher, such as cutlass::Kernel2<gemm_name>, is known by its argument. */
    if (*rest == '<' && word && word_size > size * 2 && word_size + 2 == arguments) {
        add_fitted(out, word, word_size, PC_SHORT_NAME_COLUMNS);
        return;
    }
    word = rarest_word(s, name, &word_size);
    if (census(s, &s->functions, function, size, name) == 1) {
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
    uint32_t id = pc_names_find(&s->taken, out, strlen(out));

    if (id != PC_NO_NAME) {
        struct pc_name *stem = &s->taken.items[id];
        unsigned *number = pc_arena_array(&s->scratch, 1, sizeof *number);
        char suffix[16];

        if (!number)
            return;
        *number = stem->data ? *(const unsigned *)stem->data : 1;
        stem->data = number;
        do {
            pc_format(suffix, sizeof suffix, " #%u", ++*number);
            out[0] = '\0';
            add_fitted(out, stem->text, stem->size, PC_SHORT_NAME_COLUMNS - strlen(suffix));
            add_fitted(out, suffix, strlen(suffix), sizeof suffix);
        } while (pc_names_find(&s->taken, out, strlen(out)) != PC_NO_NAME);
    }
    pc_names_add(&s->taken, &s->scratch, out, strlen(out));
}

int pc_shorten_kernel_names(const char **names, size_t count, struct pc_arena *arena,
                            struct pc_error *err)
{
    struct shortener s = {0};
    size_t size;

    for (size_t i = 0; i < count; i++)
        rarest_word(&s, names[i], &size);
    s.closed = true;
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

bool pc_is_drivers_kernel(const char *name)
{
    if (!pc_starts_with(name, "memcpy") && !pc_starts_with(name, "memset"))
        return false;

    const char *bits = name + strlen("memcpy"), *rest = bits + strspn(bits, "0123456789");
    return rest > bits && (!*rest || pc_equal(rest, "_post"));
}
