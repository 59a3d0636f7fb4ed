#include "analysis/tune/kernel_knobs.h"

#include <string.h>

#include "analysis/tune/table_rows.h"
#include "base/text.h"

enum { MOST_USES = 16, MOST_EXAMINED = 4096 };

/* A launch of the kernel, or in CUDA also its definition. */
struct use {
    struct pc_stretch text;
    size_t file;
    struct pc_stretch function; /* that a Triton launch is in */
};

struct kernel {
    const struct pc_literals *literals;
    const char *name;
    struct use uses[MOST_USES];
    size_t use_count;
    bool is_triton;
    bool is_only_one;      /* of the sources' CUDA kernels */
    bool has_every_config; /* it is their only Helion kernel */
};

static void add_use(struct kernel *kernel, struct use use)
{
    for (size_t i = 0; i < kernel->use_count; i++)
        if (kernel->uses[i].text.start == use.text.start)
            return;
    if (kernel->use_count < MOST_USES)
        kernel->uses[kernel->use_count++] = use;
}

/* Every launch lacks some keyword, whose place is the end of its arguments. */
static void find_triton_launches(struct kernel *kernel)
{
    for (size_t i = 0; i < kernel->literals->count; i++) {
        const struct pc_literal *absent = &kernel->literals->items[i];

        if (absent->kind == PC_LITERAL_ABSENT && pc_stretch_is(absent->owner, kernel->name))
            add_use(kernel, (struct use){{absent->owner.start, absent->value.start},
                                         absent->file,
                                         absent->function});
    }
    kernel->is_triton = kernel->use_count > 0;
}

/* Its constants are in its decorator, or in a Config that is handed to that. */
static void find_helion_decorator(struct kernel *kernel, const char *name)
{
    const struct pc_sources *sources = kernel->literals->sources;
    size_t kernels = 0;

    for (size_t file = 0; file < sources->count; file++) {
        for (const char *at = sources->files[file].text;
             kernels < MOST_USES && (at = strstr(at, "@helion.")); at++) {
            const char *definition = strstr(at, "def ");

            kernels++;
            if (definition && pc_starts_with(definition + 4, name) &&
                definition[4 + strlen(name)] == '(')
                add_use(kernel, (struct use){.text = {at, definition}, .file = file});
        }
    }
    kernel->is_triton = true;
    kernel->has_every_config = kernels == 1;
}

static const char *end_of_body(const char *at)
{
    for (int depth = 0; *at; at++) {
        depth += (*at == '{') - (*at == '}');
        if (depth == 0)
            break;
    }
    return at;
}

/* From a mention of the name to the end of its launch's configuration or of its body; or NULL. */
static const char *end_of_cuda_use(const char *name)
{
    const char *stop = name + strcspn(name, ";{");

    for (const char *at = name; at < stop; at++)
        if (pc_starts_with(at, ">>>"))
            return at;
    return *stop == '{' ? end_of_body(stop) : NULL;
}

static void find_cuda_uses(struct kernel *kernel)
{
    const struct pc_sources *sources = kernel->literals->sources;
    size_t kernels = 0;

    for (size_t file = 0; file < sources->count; file++) {
        const char *text = sources->files[file].text;
        struct pc_stretch rest = {text, text + strlen(text)};

        for (size_t seen = 0;
             seen < MOST_EXAMINED && (rest.start = pc_stretch_find_word(rest, kernel->name));
             seen++) {
            const char *after = rest.start + strlen(kernel->name);
            const char *end =
                strchr("(<", after[strspn(after, " \r\n")]) ? end_of_cuda_use(after) : NULL;

            if (end)
                add_use(kernel, (struct use){.text = {rest.start, end}, .file = file});
            rest.start = end ? end : after;
        }
        for (const char *at = text; (at = strstr(at, "__global__")); at++)
            kernels++;
    }
    kernel->is_only_one = kernels == 1 && kernel->use_count > 0;
}

/* As a value, and not as the keyword of "BM=other". */
static bool mentions(struct pc_stretch text, const char *name)
{
    while ((text.start = pc_stretch_find_word(text, name))) {
        text.start += strlen(name);

        const char *next = text.start + strspn(text.start, " ");
        if (*next != '=' || next[1] == '=')
            return true;
    }
    return false;
}

/* C++ has no scopes here, so a name means the last value that it got before the use. */
static bool is_latest_before(const struct kernel *kernel, const struct pc_literal *literal,
                             const struct use *use)
{
    const struct pc_literal *next = literal + 1;

    if (literal->file != use->file)
        return literal->kind != PC_LITERAL_VARIABLE;
    return literal->value.start < use->text.start &&
           (literal->kind == PC_LITERAL_MACRO ||
            next == kernel->literals->items + kernel->literals->count ||
            !pc_equal(next->name, literal->name) || next->file != use->file ||
            next->value.start > use->text.start || next->line <= literal->line + 1);
}

static bool is_visible(const struct kernel *kernel, const struct pc_literal *literal,
                       const struct use *use)
{
    if (literal->is_cuda)
        return literal->kind != PC_LITERAL_ARGUMENT && is_latest_before(kernel, literal, use);
    if (literal->kind == PC_LITERAL_KEYWORD && !literal->row.start)
        return false;
    return !literal->function.start || literal->function.start == use->function.start ||
           literal->kind == PC_LITERAL_ENTRY || literal->kind == PC_LITERAL_RESULT;
}

static bool bears_on(const struct kernel *kernel, const struct pc_literal *literal)
{
    if (literal->is_cuda == kernel->is_triton || literal->is_in_config)
        return false;
    if (kernel->has_every_config && pc_is_helion_setting(literal))
        return true;
    if (kernel->is_only_one || pc_stretch_is(literal->owner, kernel->name) ||
        pc_stretch_is(literal->function, kernel->name))
        return true;
    for (const struct use *use = kernel->uses; use < kernel->uses + kernel->use_count; use++) {
        bool is_inside = literal->file == use->file && literal->value.start >= use->text.start &&
                         literal->value.start < use->text.end;

        if (is_inside || (is_visible(kernel, literal, use) && mentions(use->text, literal->name)))
            return true;
    }
    return false;
}

static void drop_namesakes(struct pc_kernel_knobs *knobs)
{
    const struct pc_kernel_knobs all = *knobs;

    knobs->count = 0;
    for (size_t i = 0; i < all.count; i++) {
        size_t namesakes = 0;

        for (size_t k = 0; k < all.count; k++)
            namesakes += pc_equal(all.items[i]->literal->name, all.items[k]->literal->name);
        if (namesakes == 1)
            knobs->items[knobs->count++] = all.items[i];
    }
}

void pc_kernel_knobs_find(struct pc_kernel_knobs *out, const struct pc_knob_list *list,
                          const char *name, const char *spec)
{
    static const char helion_prefix[] = "_helion_";
    struct kernel kernel = {.literals = &list->literals, .name = name};

    find_triton_launches(&kernel);
    if (!kernel.is_triton && pc_starts_with(name, helion_prefix))
        find_helion_decorator(&kernel, name + strlen(helion_prefix));
    if (!kernel.is_triton)
        find_cuda_uses(&kernel);
    *out = (struct pc_kernel_knobs){.is_triton = kernel.is_triton};
    for (size_t i = 0; kernel.use_count > 0 && i < list->count && i < MOST_EXAMINED; i++) {
        const struct pc_listed_knob *knob = &list->items[i];
        const struct pc_stretch row = knob->literal->row;

        if (!pc_knob_is_likely(knob) || (row.start && !(spec && pc_row_fits_shape(row, spec))) ||
            !bears_on(&kernel, knob->literal))
            continue;
        /* With no room for the rest, none is known to have no namesake. */
        if (out->count == PC_MOST_KERNEL_KNOBS) {
            out->count = 0;
            return;
        }
        out->items[out->count++] = knob;
    }
    drop_namesakes(out);
}
