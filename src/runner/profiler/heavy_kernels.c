#include "runner/profiler/heavy_kernels.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/buf.h"
#include "base/text.h"
#include "capture/kernel_name.h"

/* ncu replays each launch some forty times, so kernels that change little are left out. */
#define ENOUGH_SHARE 0.95
#define NEEDED_SHARE 0.9 /* until then, however small they are */
#define LEAST_SHARE 0.02

struct word {
    const char *text;
    size_t size;
};

static struct word function_of(const struct pc_kernel *kernel)
{
    struct word function;

    function.text = pc_kernel_function(kernel->name, &function.size);
    return function;
}

static bool is_same(struct word a, struct word b)
{
    return a.size == b.size && memcmp(a.text, b.text, a.size) == 0;
}

/* The first word after `word`; its size is 0 if there is none. */
static struct word next_word(struct word word)
{
    struct word next = {word.text + word.size, 0};

    while (*next.text && !pc_is_word_char(*next.text))
        next.text++;
    while (pc_is_word_char(next.text[next.size]))
        next.size++;
    return next;
}

static bool has_word(const char *name, struct word wanted)
{
    for (struct word word = next_word((struct word){name, 0}); word.size; word = next_word(word))
        if (is_same(word, wanted))
            return true;
    return false;
}

/* ncu writes "(unsigned long)2" and "[lambda() (instance 1)]" where a tracer has no such words. */
static bool may_be_added_by_ncu(struct word word)
{
    static const char added[] =
        "bool char const instance lambda long operator short signed unnamed unsigned void";

    return word.size < strlen("bool") || isdigit((unsigned char)*word.text) ||
           has_word(added, word);
}

/* A word that only this light kernel's name has, and none of the heavy ones'; or an empty one. */
static struct word telling_word(const struct pc_kernel *light, const struct pc_heavy_kernels *heavy)
{
    struct word function = function_of(light), word;

    for (word = next_word(function); word.size; word = next_word(word)) {
        /* ncu leaves namespaces out. */
        bool tells = !may_be_added_by_ncu(word) && word.text[word.size] != ':';

        for (size_t i = 0; tells && i < heavy->count; i++)
            tells = !is_same(function_of(heavy->items[i]), function) ||
                    !has_word(heavy->items[i]->name, word);
        if (tells)
            break;
    }
    return word;
}

/* Whether its template's arguments are all numbers from 0 up, or truth values: "<32, true, 2ul>".
 */
static bool has_only_numbers(struct word function)
{
    const char *at = function.text + function.size;

    if (*at != '<')
        return false;
    do {
        at += 1 + strspn(at + 1, " ");
        if (pc_starts_with(at, "true") || pc_starts_with(at, "false"))
            at += strcspn(at, "e") + 1;
        else if (isdigit((unsigned char)*at))
            at += strspn(at, "0123456789ul");
        else
            return false;
    } while (*at == ',');
    return *at == '>';
}

/* For such a template. ncu may write "<(int)32, (bool)1, (unsigned long)2>". */
static void exclude_by_numbers(struct pc_buf *pattern, struct word function)
{
    const char *end = strchr(function.text, '>');

    pc_buf_add_text(pattern, "(?!<");
    for (struct word word = next_word(function); word.size && word.text < end;
         word = next_word(word)) {
        if (isdigit((unsigned char)*word.text))
            pc_buf_printf(pattern, "\\D*\\b%.*s\\b", (int)strspn(word.text, "0123456789"),
                          word.text);
        else
            pc_buf_printf(pattern, "\\D*\\b%d\\b", *word.text == 't');
    }
    pc_buf_add_text(pattern, ">)");
}

/* Whether a heavy kernel is this one, or an overload with the same arguments to its template. */
static bool shares_arguments(const struct pc_kernel *kernel, const struct pc_heavy_kernels *heavy)
{
    struct word function = function_of(kernel);
    size_t size = strcspn(function.text, ">") + 1;

    for (size_t i = 0; i < heavy->count; i++)
        if (strncmp(function_of(heavy->items[i]).text, function.text, size) == 0)
            return true;
    return false;
}

/* Adds what turns a heavy kernel's namesake away, and returns whether there is such a thing. */
static bool exclude(struct pc_buf *pattern, const struct pc_kernel *namesake,
                    const struct pc_heavy_kernels *heavy)
{
    struct word function = function_of(namesake);

    if (has_only_numbers(function)) {
        if (shares_arguments(namesake, heavy))
            return false;
        exclude_by_numbers(pattern, function);
        return true;
    }

    struct word word = telling_word(namesake, heavy);
    if (word.size > 0)
        pc_buf_printf(pattern, "(?!.*\\b%.*s\\b)", (int)word.size, word.text);
    return word.size > 0;
}

static void add_function(struct pc_buf *pattern, struct word function)
{
    pc_buf_add_text(pattern, pattern->size > 0 ? "|\\b" : "\\b");
    /* torch.profiler gives "kernel" a capital, so a trace does not tell the two apart. */
    if (is_same(function, (struct word){"kernel", strlen("kernel")}))
        pc_buf_add_text(pattern, "[Kk]ernel");
    else
        for (size_t i = 0; i < function.size; i++)
            pc_buf_add_char(pattern, pc_is_word_char(function.text[i]) ? function.text[i] : '.');
    pc_buf_add_text(pattern, "\\b");
}

static bool has_heavier_namesake(const struct pc_heavy_kernels *heavy, size_t position)
{
    for (size_t i = 0; i < position; i++)
        if (is_same(function_of(heavy->items[i]), function_of(heavy->items[position])))
            return true;
    return false;
}

static double time_in_kernels(const struct pc_capture *trace)
{
    double total_ns = 0;

    for (size_t i = 0; i < trace->kernel_count; i++)
        total_ns += fmax(trace->kernels[i].total_ns, 0);
    return total_ns;
}

struct pc_heavy_kernels pc_choose_heavy_kernels(const struct pc_capture *trace)
{
    struct pc_heavy_kernels heavy = {0};
    double total_ns = time_in_kernels(trace), chosen_share = 0;

    for (size_t i = 0; total_ns > 0 && i < trace->kernel_count && i < PC_MOST_HEAVY_KERNELS; i++) {
        double share = trace->kernels[i].total_ns / total_ns;

        if (heavy.count > 0 && (chosen_share >= ENOUGH_SHARE ||
                                (chosen_share >= NEEDED_SHARE && !(share >= LEAST_SHARE))))
            break;
        chosen_share += share;
        if (!pc_is_drivers_kernel(trace->kernels[i].name))
            heavy.items[heavy.count++] = &trace->kernels[i];
    }
    return heavy;
}

double pc_heavy_share(const struct pc_heavy_kernels *heavy, const struct pc_capture *trace)
{
    double ns = 0;

    for (size_t i = 0; i < heavy->count; i++)
        ns += heavy->items[i]->total_ns;
    return ns / time_in_kernels(trace);
}

/*
 * The tracer and ncu spell template arguments differently, so the pattern asks only for the
 * function's name, and turns away the namesakes that can be told from the heavy ones.
 */
struct pc_kernel_filter pc_filter_for(const struct pc_heavy_kernels *heavy,
                                      const struct pc_capture *trace, struct pc_arena *arena)
{
    struct pc_kernel_filter filter = {0};
    struct pc_buf pattern = PC_BUF(64 * PC_KIB);

    for (size_t i = 0; i < heavy->count; i++) {
        struct word function = function_of(heavy->items[i]);

        if (has_heavier_namesake(heavy, i))
            continue;
        add_function(&pattern, function);
        for (size_t j = 0; j < trace->kernel_count; j++) {
            const struct pc_kernel *kernel = &trace->kernels[j];

            if (is_same(function_of(kernel), function) && !exclude(&pattern, kernel, heavy)) {
                filter.kernels++;
                filter.launches += kernel->count;
            }
        }
    }

    const char *text = pc_arena_copy(arena, pc_buf_text(&pattern));
    if (pattern.state == PC_BUF_OK && pattern.size > 0 && !arena->failed)
        filter.pattern = text;
    pc_buf_release(&pattern);
    return filter;
}
