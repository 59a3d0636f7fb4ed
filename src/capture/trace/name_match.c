/*
 * ncu writes "(bool)1, (unsigned long)2, [lambda(int) (instance 1)], T1" where a tracer has "true,
 * 2ul, {lambda(int)#1}" and the whole of that type. Its exports also leave namespaces out. So names
 * are compared by the words that both write.
 */
#include "capture/trace/name_match.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "capture/kernel_name.h"

#define DIGITS "0123456789"

enum { MOST_WORDS = 128, LONGEST_CAST = 256, LONGEST_ARGUMENT = 4096 };

struct span {
    const char *text;
    size_t size;
};

static bool are_equal(struct span a, struct span b)
{
    return a.size == b.size && memcmp(a.text, b.text, a.size) == 0;
}

static bool is(struct span word, const char *text)
{
    return are_equal(word, (struct span){text, strlen(text)});
}

static bool is_noise(struct span word)
{
    static const char *const noise[] = {"instance",  "anonymous", "unnamed",
                                        "namespace", "void",      "const"};

    for (size_t i = 0; i < PC_COUNT(noise); i++)
        if (is(word, noise[i]))
            return true;
    if (pc_starts_with(word.text + word.size, "::"))
        return true;
    return *word.text == 'T' && word.size > 1 && strspn(word.text + 1, DIGITS) == word.size - 1;
}

/* Of the "(type)" before a number, or 0. */
static size_t cast_size(struct span text)
{
    size_t size = 1;

    if (*text.text != '(')
        return 0;
    for (int depth = 1; depth > 0; size++) {
        if (size >= text.size || size == LONGEST_CAST)
            return 0;
        depth += (text.text[size] == '(') - (text.text[size] == ')');
    }
    return isdigit((unsigned char)text.text[size]) || text.text[size] == '-' ? size : 0;
}

/*
 * Of the "bool " in an argument such as "bool f<int>(int)::[lambda()]", or 0. Only ncu writes the
 * return type of the function that a lambda is in.
 */
static size_t return_type_size(struct span text)
{
    size_t size = 0;
    int depth = 0;

    for (size_t at = 0; at < text.size && at < LONGEST_ARGUMENT && depth >= 0; at++) {
        const char *next = text.text + at;

        if (pc_lacks_its_bracket(text.text, at))
            depth++;
        depth += (*next == '<') - (*next == '>');
        if (depth == 0 && *next == ',')
            break;
        if (depth == 0 && *next == '(')
            return size < at ? size : 0;
        if (depth == 0 && *next == ' ')
            size = at + 1;
    }
    return 0;
}

static void advance(struct span *text, size_t size)
{
    text->text += size;
    text->size -= size;
}

/* Takes the next word from `rest`. It is empty if there is none. */
static struct span take_word(struct span *rest)
{
    while (rest->size > 0) {
        struct span word = {rest->text, 0};

        while (word.size < rest->size && pc_is_word_char(word.text[word.size]))
            word.size++;
        if (word.size == 0) {
            size_t cast = cast_size(*rest);
            bool starts_argument = *rest->text == '<' || *rest->text == ',';

            advance(rest, cast > 0 ? cast : 1);
            if (starts_argument)
                advance(rest, return_type_size(*rest));
            continue;
        }
        advance(rest, word.size);
        if (is(word, "true") || is(word, "false"))
            return (struct span){*word.text == 't' ? "1" : "0", 1};
        if (isdigit((unsigned char)*word.text))
            return (struct span){word.text, strspn(word.text, DIGITS)};
        if (!is_noise(word))
            return word;
    }
    return *rest;
}

static struct span function_of(const char *name)
{
    struct span function;

    function.text = pc_kernel_function(name, &function.size);
    return function;
}

/* Empty if it has none, or the profiler left them out. */
static struct span template_arguments_of(const char *name)
{
    struct span function = function_of(name);
    const char *rest = function.text + function.size;

    return (struct span){rest, pc_template_arguments_size(rest)};
}

/* Whether `whole` has all the words of `part`, in their order. */
static bool has_words_of(struct span whole, struct span part)
{
    for (struct span wanted; (wanted = take_word(&part)).size > 0;) {
        struct span word;

        do
            word = take_word(&whole);
        while (word.size > 0 && !are_equal(word, wanted));
        if (word.size == 0)
            return false;
    }
    return true;
}

static size_t split(struct span words[MOST_WORDS], const char *name)
{
    struct span rest = {name, strlen(name)};
    size_t count = 0;

    while (count < MOST_WORDS && (words[count] = take_word(&rest)).size > 0)
        count++;
    return count;
}

/* By the longest sequence of words that the two have in common. */
static double share_in_common(const char *first, const char *second)
{
    struct span a[MOST_WORDS], b[MOST_WORDS];
    size_t a_count = split(a, first), b_count = split(b, second), common[MOST_WORDS + 1] = {0};

    for (size_t i = 0; i < a_count; i++) {
        size_t diagonal = 0;

        for (size_t j = 0; j < b_count; j++) {
            size_t above = common[j + 1];

            if (are_equal(a[i], b[j]))
                common[j + 1] = diagonal + 1;
            else if (common[j] > above)
                common[j + 1] = common[j];
            diagonal = above;
        }
    }
    return 2.0 * (double)common[b_count] / (double)(a_count + b_count + 1);
}

bool pc_is_same_function(const char *counted, const char *traced)
{
    /* torch.profiler writes these two alike. */
    if (pc_equal(counted, "Kernel") && pc_equal(traced, "kernel"))
        return true;
    return are_equal(function_of(counted), function_of(traced));
}

double pc_name_likeness(const char *counted, const char *traced)
{
    if (!pc_is_same_function(counted, traced))
        return -1;

    struct span a = template_arguments_of(counted), b = template_arguments_of(traced);
    if (!has_words_of(a, b) && !has_words_of(b, a))
        return -1;
    return share_in_common(counted, traced);
}
