#include "analysis/ranking.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/call/library.h"
#include "base/text.h"
#include "capture/kernel_name.h"

enum { LONGEST_KEY = 4096 };

const struct pc_kernel_template *pc_template_led_by(const struct pc_kernel_diagnosis *kernel)
{
    const struct pc_kernel_template *family = kernel->instance_of;

    return family && family->leader == kernel->position ? family : NULL;
}

double pc_ranked_ns(const struct pc_kernel_diagnosis *kernel)
{
    return pc_template_led_by(kernel) ? kernel->instance_of->duration_ns : kernel->duration_ns;
}

double pc_ranked_share(const struct pc_kernel_diagnosis *kernel)
{
    return pc_template_led_by(kernel) ? kernel->instance_of->time_share : kernel->time_share;
}

bool pc_is_covered_by_first(const struct pc_shape_diagnosis *shape, size_t count,
                            const struct pc_kernel_diagnosis *kernel)
{
    for (size_t i = 0; kernel->instance_of && i < count; i++)
        if (pc_template_led_by(&shape->kernels[i]) == kernel->instance_of)
            return true;
    return kernel < shape->kernels + count;
}

/* Leaves out each word that is a number, true or false. */
static void copy_without_values(char key[LONGEST_KEY], const char *text, size_t size)
{
    size_t used = 0;

    for (const char *at = text; at < text + size && used + 1 < LONGEST_KEY;) {
        bool starts_word = at == text || !pc_is_word_char(at[-1]);

        if (!starts_word || !(isdigit((unsigned char)*at) || pc_starts_with(at, "true") ||
                              pc_starts_with(at, "false"))) {
            key[used++] = *at++;
            continue;
        }
        while (pc_is_word_char(*at))
            at++;
    }
    key[used] = '\0';
}

/* What a template's instances have in common. False for a kernel that stands alone. */
static bool find_key(char key[LONGEST_KEY], const struct pc_kernel_diagnosis *kernel)
{
    size_t size;
    const char *function = pc_kernel_function(kernel->name, &size);
    size_t head = (size_t)(function - kernel->name) + size;
    size_t arguments = pc_template_arguments_size(function + size);

    /* PyTorch has one template for all its elementwise operations, which are unrelated. */
    if (arguments == 0 || isnan(kernel->duration_ns) || pc_equal(kernel->library, PC_LIBRARY_TORCH))
        return false;
    /* A library's launcher, such as CUTLASS's, takes the real kernel as a type. */
    if (kernel->library || pc_find_any_case(kernel->name, head, "cutlass::") ||
        pc_starts_with(function, "device_kernel<"))
        copy_without_values(key, kernel->name, head + arguments);
    else
        pc_format(key, LONGEST_KEY, "%.*s", (int)head, kernel->name);
    return true;
}

struct group {
    struct pc_kernel_template family;
    bool has_counters;
};

/* Kernels come the longest first. */
static void add_instance(struct group *group, struct pc_kernel_diagnosis *kernel,
                         struct pc_arena *arena)
{
    struct pc_kernel_template *family = &group->family;

    if (family->instances == 0 || (kernel->has_counters && !group->has_counters)) {
        family->leader = kernel->position;
        group->has_counters = kernel->has_counters;
    }
    if (family->instances == 1) {
        size_t size;
        const char *function = pc_kernel_function(kernel->name, &size);
        char name[PC_SHORT_NAME_COLUMNS + 1 - (sizeof "<...>" - 1)];

        pc_format(name, sizeof name, "%.*s", (int)size, function);
        family->name = pc_arena_printf(arena, "%s<...>", name);
    }
    family->instances++;
    family->launches += kernel->launches;
    family->duration_ns += kernel->duration_ns;
    family->time_share += kernel->time_share;
    kernel->instance_of = family;
}

static void group_instances(struct pc_shape_diagnosis *shape, struct pc_arena *arena)
{
    struct pc_arena scratch = {0};
    struct pc_names keys = {0};
    char key[LONGEST_KEY];

    for (size_t i = 0; i < shape->kernel_count; i++) {
        if (!find_key(key, &shape->kernels[i]))
            continue;

        uint32_t id = pc_names_add(&keys, &scratch, key, strlen(key));
        if (id != PC_NO_NAME && !keys.items[id].data)
            keys.items[id].data = pc_arena_array(arena, 1, sizeof(struct group));
        if (id != PC_NO_NAME && keys.items[id].data)
            add_instance((struct group *)keys.items[id].data, &shape->kernels[i], arena);
    }
    for (size_t i = 0; i < shape->kernel_count; i++)
        if (shape->kernels[i].instance_of && shape->kernels[i].instance_of->instances == 1)
            shape->kernels[i].instance_of = NULL;
    arena->failed |= scratch.failed;
    pc_arena_release(&scratch);
}

static double weight_of(const struct pc_kernel_diagnosis *kernel)
{
    if (kernel->is_cache_flush)
        return -2;
    return isnan(kernel->duration_ns) ? -1 : pc_ranked_ns(kernel);
}

static int heaviest_first(const void *a, const void *b)
{
    const struct pc_kernel_diagnosis *x = a, *y = b;

    if (weight_of(x) != weight_of(y))
        return weight_of(x) < weight_of(y) ? 1 : -1;
    if (!pc_template_led_by(x) != !pc_template_led_by(y))
        return pc_template_led_by(x) ? -1 : 1;
    return (x->position > y->position) - (x->position < y->position);
}

void pc_rank_kernels(struct pc_shape_diagnosis *shape, struct pc_arena *arena)
{
    if (shape->kernel_count < 2)
        return;
    group_instances(shape, arena);
    qsort(shape->kernels, shape->kernel_count, sizeof *shape->kernels, heaviest_first);
}

struct pc_headline pc_headline_of(const struct pc_shape_diagnosis *shape)
{
    const struct pc_call *call = &shape->assessment.call;
    struct pc_headline out = {.kernel = shape->kernel_count > 0 ? shape->kernels : NULL};

    if (out.kernel && out.kernel->finding_count > 0) {
        double busy = call->total_ns > 0 ? call->busy_ns / call->total_ns : 1;

        out.finding = out.kernel->findings;
        out.saving =
            fmax(out.finding->saving * pc_ranked_share(out.kernel) * busy, PC_LEAST_SAVING);
    }
    if (shape->finding_count > 0 && fmax(shape->findings->saving, PC_LEAST_SAVING) > out.saving)
        return (struct pc_headline){NULL, shape->findings,
                                    fmax(shape->findings->saving, PC_LEAST_SAVING)};
    return out;
}
